"""`pipeprof watch`."""

from pathlib import Path
from typing import Annotated

import typer

from .app import app
from .options import (
    AddressOption,
    StartsAProgram,
    TimeScaleOption,
    command_in,
    output_option,
    seconds_option,
)
from .reporting import ReportFlags, option_groups, print_and_exit


@app.command(cls=StartsAProgram)
@option_groups
def watch(
    options: ReportFlags,
    command: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[-- COMMAND...]", help="The target to start. Without one, wait for targets."
        ),
    ] = None,
    to: Annotated[
        str | None,
        typer.Option(
            "--to",
            metavar="ADDRESS",
            help="Where the host listens. By default, the protocol's own name.",
        ),
    ] = None,
    output: Annotated[
        Path | None,
        output_option(
            "-o", "--output", metavar="TRANSCRIPT", help="Keep the transcript, for `check`."
        ),
    ] = None,
    address: AddressOption = None,
    duration: Annotated[
        float | None, seconds_option("Stop, as on Ctrl-C, after this long.")
    ] = None,
    time_scale: TimeScaleOption = 1.0,
) -> None:
    """Pass bytes unchanged between targets and their host, and judge both."""
    from pipeprof_conformance.library import watching

    where = {"to": to, "address": address, "duration": duration, "time_scale": time_scale}
    where |= options.for_the_library()
    print_and_exit(lambda: watching.watch(command_in(command), output, where), options)
