"""Applies the report options: checks them before any work is done, and writes the files after it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from pipeprof_conformance.judging.conclusion import conclude
from pipeprof_conformance.judging.outputs import BASELINE, check_outputs, irreplaceable_contents
from pipeprof_conformance.judging.report import Report
from pipeprof_conformance.judging.statement import with_statement
from pipeprof_conformance.model.requirements import Scope, matching
from pipeprof_conformance.support.errors import UsageError
from pipeprof_conformance.support.files import is_same_file, is_stream, write_text
from pipeprof_conformance.support.text import plural, quoted

from .options import File, ReportOptions, globs, selected_by
from .provenance import Origin

if TYPE_CHECKING:
    from pipeprof_conformance.reports.baseline import Baseline


class ErrorWithReport(BaseException):
    """The base of the errors that come after verdicts were reached, and carry them."""

    def __init__(self, message: str, report: Report) -> None:
        super().__init__(message)
        self.report = report


class NotWritten(ErrorWithReport, UsageError):
    """A file that was asked for couldn't be written. All the others have been."""


class Interrupted(ErrorWithReport, KeyboardInterrupt):
    """Ctrl-C ended the run. The report's files have been written."""


def path_of(file: File | None) -> Path | None:
    return None if file is None else Path(file)


class Reporter:
    def __init__(
        self,
        options: ReportOptions,
        role: Scope,
        *inputs: Path | None,
        origin: Origin,
        transcript: Path | None = None,
    ) -> None:
        """Raises UsageError, also if an output would replace one of the command's `inputs`.

        `transcript` is a further output, which the caller writes.
        """
        self._origin = origin
        self._strict = options.get("strict", False)
        self.selected = selected_by(options, role)
        required = globs(options.get("require"))
        self._required = matching("--require", required, role) & self.selected
        if not self.selected:
            raise UsageError("--only and --skip together leave no requirement")
        for pattern in required:
            if not matching("--require", [pattern], role) & self.selected:
                raise UsageError(f"--only and --skip leave nothing of --require {quoted(pattern)}")
        self._json, self._junit = path_of(options.get("json")), path_of(options.get("junit"))
        self._html = path_of(options.get("html"))
        old, new = path_of(options.get("baseline")), path_of(options.get("write_baseline"))
        is_update = old and new and is_same_file(old, new)
        check_outputs(
            [self._json, self._junit, self._html, transcript],
            [*inputs, None if is_update else old],
            force=options.get("force", False),
            baseline=new,
        )
        self._unwritten: list[str] = []
        self._baseline = _load_baseline(old) if old else None
        origin.add_files([old])
        self._new_baseline, self._baseline_to_update = new, self._baseline
        # Any other kind of file that gets this far is one that --force replaces.
        exists = new and not is_stream(new) and new.exists()
        if new and exists and irreplaceable_contents(new) in ("", BASELINE):
            self._baseline_to_update = _load_baseline(new).with_entries_of(self._baseline)

    @property
    def in_baseline(self) -> set[str]:
        return set(self._baseline.entries if self._baseline else ())

    @contextmanager
    def writing(self) -> Iterator[None]:
        """In this block, a file that can't be written doesn't end the run. `finish` reports it."""
        try:
            yield
        except UsageError as error:
            self._unwritten.append(str(error))

    def finish(self, report: Report) -> Report:
        """The report with its baseline, statement and exit status, after its files are written."""
        if self._baseline is not None:
            report = self._baseline.applied_to(report)
        report = with_statement(self._origin.recorded_in(report))
        report = conclude(report, strict=self._strict, required=self._required)
        earlier, self._unwritten = self._unwritten, []
        for path, text in self._files(report):
            with self.writing():
                write_text(path, text)
        if others := earlier[1:]:  # A full disk refuses every transcript.
            earlier = [f"{earlier[0]} (and {plural(len(others), 'more file')})"]
        if messages := earlier + self._unwritten:
            raise NotWritten("\n".join(messages), report)
        return report

    def _files(self, report: Report) -> Iterator[tuple[Path, str]]:
        """The files to write. Formats are imported lazily: that takes longer than a short check."""
        if self._json:
            yield self._json, msgspec.json.format(msgspec.json.encode(report)).decode() + "\n"
        if self._junit:
            from pipeprof_conformance.reports.junit import render_junit

            yield self._junit, render_junit(report)
        if self._html:
            from pipeprof_conformance.reports.html import render_html

            yield self._html, render_html(report)
        if self._new_baseline:
            from pipeprof_conformance.reports.baseline import render_baseline

            yield self._new_baseline, render_baseline(report, self._baseline_to_update)


def _load_baseline(path: Path) -> "Baseline":
    from pipeprof_conformance.reports.baseline import load_baseline

    return load_baseline(path)
