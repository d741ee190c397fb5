"""`pipeprof host`."""

from pathlib import Path
from typing import Annotated

import typer

from pipeprof_conformance.support.errors import UsageError

from .app import app
from .options import AddressOption, FaultOption


@app.command()
def host(
    driven: Annotated[
        bool,
        typer.Option(
            "--driven",
            help="Print each counter, sample, label and event, until standard input ends.",
        ),
    ] = False,
    file: Annotated[
        Path | None,
        typer.Option(
            "-f",
            "--file",
            metavar="FILE",
            help="Run these commands against each target, and then hang up on it. One a line: "
            "LIST, SET PERIOD UID..., ENABLE, DISABLE, WAIT MICROSECONDS.",
        ),
    ] = None,
    name: Annotated[
        str | None,
        typer.Option("-n", "--name", metavar="NAME", help="GatordMock's name for --address."),
    ] = None,
    echo: Annotated[bool, typer.Option("-e", "--echo", help="Print every packet.")] = False,
    fault: FaultOption = None,
    address: AddressOption = None,
) -> None:
    """Run the reference host until it is stopped.

    Without -f, it selects every counter of each target, and turns its timeline on.
    """
    from pipeprof_conformance.tools.programs import host as program

    if name is not None and address is not None:
        raise UsageError("-n and --address both say where to listen: give only one")
    program.main(address if name is None else name, file, fault, driven=driven, echo=echo)
