"""The options that `check`, `test` and `replay` share, and the printing of their report."""

import inspect
import sys
from collections.abc import Callable
from dataclasses import asdict, dataclass, fields
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NoReturn

import typer

from pipeprof_conformance.support.console import abandon_stdout, complain

from .options import ForceOption, output_option

if TYPE_CHECKING:
    from pipeprof_conformance.judging.report import Report


def _globs(flag: str, help_: str) -> Any:
    return typer.Option(flag, metavar="GLOB", help=f"{help_} Takes commas, and can be repeated.")


@dataclass
class ReportFlags:
    name: Annotated[
        str | None,
        typer.Option("--name", metavar="TEXT", help="What the report calls the subject."),
    ] = None
    json: Annotated[Path | None, output_option("--json", help="Write the report as JSON.")] = None
    junit: Annotated[
        Path | None, output_option("--junit", help="Write the report as JUnit XML.")
    ] = None
    html: Annotated[
        Path | None, output_option("--html", help="Write the report as one HTML file.")
    ] = None
    baseline: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Don't fail on the violations listed here.")
    ] = None
    write_baseline: Annotated[
        Path | None, output_option(help="Write a baseline, or bring the one in FILE up to date.")
    ] = None
    force: ForceOption = False
    verbose: Annotated[
        bool,
        typer.Option(
            "--verbose", "-v", help="Print all findings, what held, and what didn't count."
        ),
    ] = False
    strict: Annotated[bool, typer.Option("--strict", help="Fail on a violated SHOULD too.")] = False
    only: Annotated[list[str] | None, _globs("--only", "Judge only these requirements.")] = None
    skip: Annotated[list[str] | None, _globs("--skip", "Leave these requirements out.")] = None
    require: Annotated[
        list[str] | None, _globs("--require", "Exit with 2 unless these are exercised.")
    ] = None

    def for_the_library(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if name != "verbose"}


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


def print_and_exit(judge: Callable[[], "Report"], flags: ReportFlags) -> NoReturn:
    """Print the report that a call to the library gives, and exit with its status."""
    from pipeprof_conformance.library.reporting import Interrupted, NotWritten

    try:
        report = judge()
    except Interrupted as interruption:
        report = interruption.report
    except NotWritten as error:
        _print(error.report, flags)
        raise
    _print(report, flags)
    raise typer.Exit(report.exit_status)


def _print(report: "Report", flags: ReportFlags) -> None:
    from pipeprof_conformance.reports import terminal

    if report.count("not_exercised") < len(report.requirements) or not report.problems:
        try:
            terminal.show(report, verbose=flags.verbose, json_file=flags.json)
        except BrokenPipeError:  # The exit status is the verdict, read or not.
            abandon_stdout()
    for warning in report.warnings:
        print(f"warning: {warning}", file=sys.stderr)
    for problem in report.problems:
        complain(problem)
