"""`summary` and `export`: what captures say about the programs that they were taken from."""

import os
import sys
from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pipeprof_conformance.support.console import rich_console
from pipeprof_conformance.support.errors import UsageError
from pipeprof_conformance.support.files import check_outputs, write_text
from pipeprof_conformance.support.text import numbers, plural, printable

from .app import app
from .progress import reading_progress

if TYPE_CHECKING:
    from pipeprof_conformance.tools.profiles import Profile

CapturesArgument = Annotated[
    list[Path], typer.Argument(metavar="FILE...", help="Targets' capture files, or transcripts.")
]


class Sort(StrEnum):
    ORDER = "order"
    MEAN = "mean"
    TOTAL = "total"


@app.command()
def summary(
    files: CapturesArgument,
    csv: Annotated[
        Path | None, typer.Option("--csv", metavar="FILE", help="Also write it as CSV.")
    ] = None,
    json: Annotated[
        Path | None, typer.Option("--json", metavar="FILE", help="Also write it as JSON.")
    ] = None,
    sort: Annotated[
        Sort | None,
        typer.Option(
            metavar="ORDER",
            case_sensitive=False,
            help="List the layers by `order` of running, or by `mean` or `total` time. "
            "By default `order`, or with --top `total`.",
        ),
    ] = None,
    top: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Keep each network's first N rows.")
    ] = None,
    skip_first: Annotated[
        int, typer.Option(metavar="N", min=0, help="Leave out each network's first N inferences.")
    ] = 0,
    against: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Show the change from this capture. It may be repeated."),
    ] = None,
) -> None:
    """Show the time per layer and backend, and the counters' totals."""
    from pipeprof_conformance.tools import profiles

    check_outputs([csv, json], [*files, *(against or [])])
    result = profiles.summarise(
        *_read(files),
        sort=sort.value if sort else None,
        top=top,
        skip_first=skip_first,
        against=_read(against or []),
    )
    if csv:
        write_text(csv, profiles.summary_csv(result))
    if json:
        write_text(json, profiles.summary_json(result))
    profiles.print_summary(result, rich_console())
    _warn([*result.warnings, *_on_the_wrong_side(files, against or [])], [*files, *(against or [])])


@app.command()
def export(
    files: CapturesArgument,
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="FILE", help="Where to write the trace.")
    ],
) -> None:
    """Write a Chrome trace, which Perfetto opens."""
    from pipeprof_conformance.tools import profiles

    check_outputs([output], files)
    runs = _read(files)
    warnings = profiles.warnings_of(runs)
    inferences = sum(len(each.inferences.guid) for each in runs)
    counters = sum(len(each.series) for each in runs)
    if not (inferences or counters):
        subject = f"{files[0]} has" if len(files) == 1 else "these files have"
        problem = f"{subject} no inference and no counter sample, so there is nothing to export."
        raise UsageError("\n".join([problem, *warnings]))
    write_text(output, profiles.trace_text(*runs))
    contents = f"{plural(inferences, 'inference')} and {plural(counters, 'counter')}"
    contents += f" of {len(runs):,} processes" if len(runs) > 1 else ""
    print(
        printable(f"Wrote {contents} to {output}. Open it at https://ui.perfetto.dev"),
        file=sys.stderr,
    )
    _warn(warnings, files)


def _read(files: list[Path]) -> list["Profile"]:
    from pipeprof_conformance.tools.profiles import read_profiles

    profiles = []
    for file in files:
        with reading_progress(file) as progress:
            profiles += read_profiles(file, progress)
    return profiles


def _on_the_wrong_side(files: list[Path], against: list[Path]) -> Iterator[str]:
    """A shell makes `--against old.bin*` into one earlier capture, and further current ones."""
    strays = [
        each for each in files if each.suffix[1:].isdigit() and each.with_suffix("") in against
    ]
    if strays and strays != files:
        yield (
            f"{numbers(strays)} counted as now, and not as before. "
            "--against takes one file, so repeat it for each."
        )


def _warn(warnings: list[str], files: list[Path]) -> None:
    for warning in warnings:
        print(f"warning: {printable(warning)}", file=sys.stderr)
    for file in files:
        if (second := Path(f"{file}.2")) not in files and os.path.isfile(second):  # noqa: PTH113 (never raises)
            note = f"note: {second} wasn't given. `record` writes a second target there."
            print(printable(note), file=sys.stderr)
