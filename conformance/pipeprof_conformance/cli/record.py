"""`pipeprof record`."""

from pathlib import Path
from typing import Annotated

import typer

from .app import app
from .options import (
    AddressOption,
    ForceOption,
    StartsAProgram,
    command_in,
    output_option,
    parse_period,
    seconds_option,
)


@app.command(cls=StartsAProgram)
def record(
    output: Annotated[
        Path,
        output_option(
            "-o",
            "--output",
            help="Where to write the capture. Further targets go to FILE.2, FILE.3 and so on.",
        ),
    ],
    command: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[-- COMMAND...]", help="The program to start. Without one, wait for targets."
        ),
    ] = None,
    force: ForceOption = False,
    address: AddressOption = None,
    period: Annotated[
        int,
        typer.Option(
            metavar="MICROSECONDS",
            parser=parse_period,
            help="The time between counter samples, such as 10000 or 10ms.",
        ),
    ] = 10_000,
    duration: Annotated[
        float | None,
        seconds_option("Stop, as on Ctrl-C, after recording or waiting this long."),
    ] = None,
    no_timeline: Annotated[
        bool,
        typer.Option("--no-timeline", help="Record only counters, and turn the timeline off."),
    ] = False,
) -> None:
    """Record each target's counters and timeline as a capture file."""
    from pipeprof_conformance.harness.address import parse_address
    from pipeprof_conformance.tools import recording

    status = recording.record(
        output,
        parse_address(address),
        command_in(command),
        period,
        duration,
        timeline=not no_timeline,
        force=force,
    )
    raise typer.Exit(status)
