"""`summary` and `export`: what captures say about the programs that they were taken from."""

import os
import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pipeprof_conformance.judging.outputs import check_outputs
from pipeprof_conformance.support.console import rich_console
from pipeprof_conformance.support.errors import UsageError
from pipeprof_conformance.support.files import write_text
from pipeprof_conformance.support.progress import reading_progress
from pipeprof_conformance.support.text import plural, printable

from .app import app
from .options import ForceOption, output_option

if TYPE_CHECKING:
    from pipeprof_conformance.tools.profiles import Profile

CapturesArgument = Annotated[
    list[Path],
    typer.Argument(metavar="FILE...", help="Targets' capture files, transcripts, or .apc folders."),
]


class Sort(StrEnum):
    ORDER = "order"
    MEAN = "mean"
    TOTAL = "total"


@app.command()
def summary(
    files: CapturesArgument,
    csv: Annotated[Path | None, output_option("--csv", help="Also write it as CSV.")] = None,
    json: Annotated[Path | None, output_option("--json", help="Also write it as JSON.")] = None,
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
    force: ForceOption = False,
) -> None:
    """Show the time per layer and backend, and the counters' totals."""
    from pipeprof_conformance.tools import profiles

    files, against = _on_their_sides(files, against or [])
    check_outputs([csv, json], [*files, *against], force=force)
    result = profiles.summarise(
        *_read(files),
        sort=sort.value if sort else None,
        top=top,
        skip_first=skip_first,
        against=_read(against),
    )
    if csv:
        write_text(csv, profiles.summary_csv(result))
    if json:
        write_text(json, profiles.summary_json(result))
    profiles.print_summary(result, rich_console())
    _warn(result.warnings, [*files, *against])


@app.command()
def export(
    files: CapturesArgument,
    output: Annotated[Path, output_option("-o", "--output", help="Where to write the trace.")],
    force: ForceOption = False,
) -> None:
    """Write a Chrome trace, which Perfetto opens."""
    from pipeprof_conformance.tools import profiles

    check_outputs([output], files, force=force)
    runs = _read(files)
    warnings = profiles.warnings_of(runs)
    inferences = sum(len(each.inferences.guid) for each in runs)
    counters = sum(len(each.series) for each in runs)
    spans = sum(len(each.backend_spans.names) for each in runs)
    processes = sum(each.is_process for each in runs)
    if not (inferences or counters or spans):
        subject = f"{files[0]} has" if len(files) == 1 else "these files have"
        problem = f"{subject} no inference and no counter sample, so there is nothing to export."
        raise UsageError("\n".join([problem, *warnings]))
    write_text(output, profiles.trace_text(*runs))
    contents = f"{plural(inferences, 'inference')} and {plural(counters, 'counter')}"
    contents += f", with {plural(spans, 'span')} of a backend's own," if spans else ""
    contents += f" of {processes:,} processes" if processes > 1 else ""
    print(
        printable(f"Wrote {contents} to {output}. Open it at https://ui.perfetto.dev"),
        file=sys.stderr,
    )
    _warn(warnings, files)


def _read(files: list[Path]) -> list["Profile"]:
    from pipeprof_conformance.judging.folders import folder_of
    from pipeprof_conformance.tools.profiles import read_profiles

    profiles = []
    # Patterns such as `run.bin* *.bin` name a file twice, which mustn't double its figures.
    for file in {os.path.realpath(folder_of(each) or each): each for each in files}.values():
        with reading_progress(file) as progress:
            profiles += read_profiles(file, progress)
    return profiles


def _on_their_sides(files: list[Path], against: list[Path]) -> tuple[list[Path], list[Path]]:
    """Keep each recording whole: of `--against old.bin*`, the option gets only the first file."""
    earlier = [
        each for each in files if each.suffix[1:].isdigit() and each.with_suffix("") in against
    ]
    if earlier == files:  # The processes of one recording are being compared.
        return files, against
    return [each for each in files if each not in earlier], list(dict.fromkeys(against + earlier))


def _warn(warnings: list[str], files: list[Path]) -> None:
    for warning in warnings:
        print(f"warning: {printable(warning)}", file=sys.stderr)
    for file in files:
        if (second := Path(f"{file}.2")) not in files and os.path.isfile(second):  # noqa: PTH113 (never raises)
            note = f"note: {second} wasn't given. `record` writes a second target there."
            print(printable(note), file=sys.stderr)
