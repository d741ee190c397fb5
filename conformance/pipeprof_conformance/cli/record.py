"""`pipeprof record`."""

from pathlib import Path
from typing import Annotated

import typer

from pipeprof_conformance.support.errors import UsageError

from .app import AddressOption, app


@app.command()
def record(
    output: Annotated[
        Path,
        typer.Option(
            "-o",
            "--output",
            metavar="FILE",
            help="Where to write the capture. Further targets go to FILE.2, FILE.3 and so on.",
        ),
    ],
    command: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[-- COMMAND...]", help="The program to start. Without one, wait for targets."
        ),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Overwrite files that exist.")] = False,
    address: AddressOption = None,
    period: Annotated[
        int,
        typer.Option(
            metavar="MICROSECONDS", min=1, max=2**32 - 1, help="The time between counter samples."
        ),
    ] = 10_000,
    duration: Annotated[
        float | None,
        typer.Option(
            metavar="SECONDS", help="Stop, as on Ctrl-C, after recording or waiting this long."
        ),
    ] = None,
    no_timeline: Annotated[
        bool,
        typer.Option("--no-timeline", help="Record only counters, and turn the timeline off."),
    ] = False,
) -> None:
    """Record each target's counters and timeline as a capture file."""
    from pipeprof_conformance.harness.address import parse_address
    from pipeprof_conformance.tools import recording

    if duration is not None and not duration > 0:
        raise UsageError(f"--duration is a number of seconds above 0, not {duration:g}")
    parsed = parse_address(address)
    file = recording.CaptureFile(output, force=force)
    raise typer.Exit(
        recording.record(file, parsed, command or [], period, duration, timeline=not no_timeline)
    )
