"""`pipeprof watch`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from .app import AddressOption, app
from .reporting import ReportOptions, option_groups, print_and_exit


@app.command()
@option_groups
def watch(
    options: ReportOptions,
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
        typer.Option(
            "-o", "--output", metavar="TRANSCRIPT", help="Keep the transcript, for `check`."
        ),
    ] = None,
    address: AddressOption = None,
    duration: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="Stop, as on Ctrl-C, after this long.")
    ] = None,
    time_scale: Annotated[
        float,
        typer.Option(
            metavar="FACTOR", help="Multiply all time-outs, for slow boards and emulators."
        ),
    ] = 1.0,
) -> None:
    """Pass bytes unchanged between targets and their host, and judge both."""
    from pipeprof_conformance.library import watching

    where = {"to": to, "address": address, "duration": duration, "time_scale": time_scale}
    print_and_exit(lambda: watching.watch(command or [], output, where | asdict(options)))
