"""`summary` and `export`: what a capture says about the program that it was taken from."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pipeprof_conformance.support.errors import UsageError
from pipeprof_conformance.support.files import check_outputs, write_text
from pipeprof_conformance.support.text import plural, printable

from .app import app
from .progress import reading_progress

if TYPE_CHECKING:
    from pipeprof_ref.stream import Stream

CaptureArgument = Annotated[
    Path, typer.Argument(metavar="FILE", help="A target's capture file, or a transcript.")
]


@app.command()
def summary(
    file: CaptureArgument,
    csv: Annotated[
        Path | None, typer.Option("--csv", metavar="FILE", help="Also write it as CSV.")
    ] = None,
    json: Annotated[
        Path | None, typer.Option("--json", metavar="FILE", help="Also write it as JSON.")
    ] = None,
) -> None:
    """Show the time per layer and backend, and the counters' totals."""
    from rich.console import Console

    from pipeprof_conformance.tools import profiles

    check_outputs([csv, json], [file])
    result = profiles.summarise(profiles.read_profile(_load(file)))
    if csv:
        write_text(csv, profiles.summary_csv(result))
    if json:
        write_text(json, profiles.summary_json(result))
    profiles.print_summary(result, Console(highlight=False))
    _warn(result.warnings)


@app.command()
def export(
    file: CaptureArgument,
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="FILE", help="Where to write the trace.")
    ],
) -> None:
    """Write a Chrome trace, which Perfetto opens."""
    from pipeprof_conformance.tools import profiles

    check_outputs([output], [file])
    profile = profiles.read_profile(_load(file))
    inferences = len(profile.inferences.guid)
    if not (inferences or profile.series):
        problem = f"{file} has no inference and no counter sample, so there is nothing to export."
        raise UsageError("\n".join([problem, *profile.warnings]))
    write_text(output, profiles.trace_text(profile))
    contents = f"{plural(inferences, 'inference')} and {plural(len(profile.series), 'counter')}"
    print(
        printable(f"Wrote {contents} to {output}. Open it at https://ui.perfetto.dev"),
        file=sys.stderr,
    )
    _warn(profile.warnings)


def _load(file: Path) -> "Stream":
    from pipeprof_conformance.judging.inputs import load_stream

    with reading_progress(file) as progress:
        return load_stream(file, progress)


def _warn(warnings: list[str]) -> None:
    for warning in warnings:
        print(f"warning: {printable(warning)}", file=sys.stderr)
