"""Applies the report options: checks them before any work is done, and writes the files after it."""

from pathlib import Path

import msgspec

from pipeprof_conformance.judging.conclusion import conclude
from pipeprof_conformance.judging.report import Report
from pipeprof_conformance.model.requirements import Scope, matching
from pipeprof_conformance.support.errors import UsageError
from pipeprof_conformance.support.files import check_outputs, is_same_file, write_text
from pipeprof_conformance.support.text import quoted

from .options import File, ReportOptions, listed


class ErrorWithReport(BaseException):
    """The base of the errors that come after verdicts were reached, and carry them."""

    def __init__(self, message: str, report: Report) -> None:
        super().__init__(message)
        self.report = report


class NotWritten(ErrorWithReport, UsageError):
    """A file of the report couldn't be written."""


class Interrupted(ErrorWithReport, KeyboardInterrupt):
    """Ctrl-C ended the run. The report's files have been written."""


def path_of(file: File | None) -> Path | None:
    return None if file is None else Path(file)


class Reporter:
    def __init__(self, options: ReportOptions, role: Scope, *inputs: Path | None) -> None:
        """Raises UsageError. `inputs` are the files that no output may overwrite."""
        self._strict = options.get("strict", False)
        self.selected = matching("--only", listed(options.get("only")) or ["*"], role)
        self.selected -= matching("--skip", listed(options.get("skip")), role)
        required = listed(options.get("require"))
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
            [self._json, self._junit, self._html, new], [*inputs, None if is_update else old]
        )
        self._new_baseline, self._baseline = new, None
        if old:
            from pipeprof_conformance.reports.baseline import load_baseline

            self._baseline = load_baseline(old)

    def finish(self, report: Report) -> Report:
        """The report with the baseline applied and its exit status, after its files are written."""
        if self._baseline is not None:
            report = self._baseline.applied_to(report)
        report = conclude(report, strict=self._strict, required=self._required)
        try:
            self._write_files(report)
        except UsageError as error:
            raise NotWritten(str(error), report) from None
        return report

    def _write_files(self, report: Report) -> None:
        """Each format is loaded only if it is wanted, since that takes longer than a short check."""
        if self._json:
            write_text(self._json, msgspec.json.format(msgspec.json.encode(report)).decode() + "\n")
        if self._junit:
            from pipeprof_conformance.reports.junit import render_junit

            write_text(self._junit, render_junit(report))
        if self._html:
            from pipeprof_conformance.reports.html import render_html

            write_text(self._html, render_html(report))
        if self._new_baseline:
            from pipeprof_conformance.reports.baseline import render_baseline

            write_text(self._new_baseline, render_baseline(report, self._baseline))
