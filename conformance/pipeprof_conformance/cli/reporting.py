"""The options that `check`, `test` and `replay` share, and the delivery of their report."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NoReturn

import typer

from pipeprof_conformance.support.errors import UsageError
from pipeprof_conformance.support.files import (
    abandon_stdout,
    check_outputs,
    complain,
    is_same_file,
    write_text,
)
from pipeprof_conformance.support.text import quoted

if TYPE_CHECKING:
    from pipeprof_conformance.judging.report import Report
    from pipeprof_conformance.model.requirements import Role


def _file(flag: str, help_: str) -> Any:
    return typer.Option(flag, metavar="FILE", help=help_)


def _globs(flag: str, help_: str) -> Any:
    return typer.Option(flag, metavar="GLOB", help=f"{help_} Repeatable.")


@dataclass
class ReportOptions:
    json: Annotated[Path | None, _file("--json", "Write the report as JSON.")] = None
    junit: Annotated[Path | None, _file("--junit", "Write the report as JUnit XML.")] = None
    html: Annotated[Path | None, _file("--html", "Write the report as one HTML file.")] = None
    baseline: Annotated[
        Path | None, _file("--baseline", "Don't fail on the violations listed here.")
    ] = None
    write_baseline: Annotated[
        Path | None, _file("--write-baseline", "Write this run's violations as a baseline.")
    ] = None
    strict: Annotated[bool, typer.Option("--strict", help="Fail on a violated SHOULD too.")] = False
    only: Annotated[list[str] | None, _globs("--only", "Judge only these requirements.")] = None
    skip: Annotated[list[str] | None, _globs("--skip", "Leave these requirements out.")] = None
    require: Annotated[
        list[str] | None, _globs("--require", "Exit with 2 unless these are exercised.")
    ] = None


def option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Let a command take a dataclass of options as one parameter, which Typer can't by itself."""
    signature = inspect.signature(command)
    groups = {
        name: parameter.annotation
        for name, parameter in signature.parameters.items()
        if hasattr(parameter.annotation, "__dataclass_fields__")
    }
    parameters = [each for name, each in signature.parameters.items() if name not in groups]
    for group in groups.values():
        parameters += inspect.signature(group).parameters.values()

    @wraps(command)
    def flattened(**values: Any) -> None:
        for name, group in groups.items():
            values[name] = group(**{each.name: values.pop(each.name) for each in fields(group)})
        command(**values)

    keywords = [each.replace(kind=inspect.Parameter.KEYWORD_ONLY) for each in parameters]
    flattened.__signature__ = signature.replace(parameters=keywords)  # type: ignore[attr-defined]
    flattened.__annotations__ = {each.name: each.annotation for each in parameters}
    return flattened


class Reporter:
    """Checks the options before any work is done, and delivers the report after it."""

    def __init__(self, options: ReportOptions, role: "Role", *inputs: Path | None) -> None:
        from pipeprof_conformance.model.requirements import matching

        self._options = options
        self.selected = matching("--only", options.only or ["*"], role)
        self.selected -= matching("--skip", options.skip or [], role)
        self._required = matching("--require", options.require or [], role) & self.selected
        if not self.selected:
            raise UsageError("--only and --skip together leave no requirement")
        for pattern in options.require or []:
            if not matching("--require", [pattern], role) & self.selected:
                raise UsageError(f"--only and --skip leave nothing of --require {quoted(pattern)}")
        old, new = options.baseline, options.write_baseline
        is_update = old and new and is_same_file(old, new)
        check_outputs(
            [options.json, options.junit, options.html, new], [*inputs, None if is_update else old]
        )
        self._baseline = None
        if options.baseline:
            from pipeprof_conformance.reports.baseline import load_baseline

            self._baseline = load_baseline(options.baseline)

    def deliver(self, report: "Report") -> NoReturn:
        from pipeprof_conformance.judging.verdicts import conclude
        from pipeprof_conformance.reports import terminal

        if self._baseline is not None:
            report = self._baseline.applied_to(report)
        report = conclude(report, strict=self._options.strict, required=self._required)
        try:
            self._write_files(report)
        finally:
            if report.count("not_exercised") < len(report.requirements) or not report.problems:
                try:
                    terminal.show(report)
                except BrokenPipeError:  # The exit status is the verdict, read or not.
                    abandon_stdout()
            for problem in report.problems:
                complain(problem)
        raise typer.Exit(report.exit_status)

    def _write_files(self, report: "Report") -> None:
        import msgspec

        options = self._options
        if options.json:
            write_text(
                options.json, msgspec.json.format(msgspec.json.encode(report)).decode() + "\n"
            )
        if options.junit:
            from pipeprof_conformance.reports.junit import render_junit

            write_text(options.junit, render_junit(report))
        if options.html:
            from pipeprof_conformance.reports.html import render_html

            write_text(options.html, render_html(report))
        if options.write_baseline:
            from pipeprof_conformance.reports.baseline import render_baseline

            write_text(options.write_baseline, render_baseline(report, self._baseline))
