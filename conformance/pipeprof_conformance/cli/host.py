"""`pipeprof host`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from pipeprof_conformance.support.errors import UsageError

from .app import AddressOption, FaultOption, app, parse_address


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
    from pipeprof_conformance.host import reference
    from pipeprof_conformance.tools.programs.console import say
    from pipeprof_conformance.tools.programs.host import run_faulty_host, run_host

    if name is not None and address is not None:
        raise UsageError("-n and --address both say where to listen: give only one")
    where = parse_address(address if name is None else name)
    if fault is not None:
        from pipeprof_conformance.harness.faults import find, listing
        from pipeprof_conformance.host.faults import HOST_FAULTS, HOST_VARIANTS

        if file is not None:
            raise UsageError("a host with a --fault chooses its own commands, so it takes no -f")
        if fault == "list":
            print("\n".join(listing(HOST_FAULTS | HOST_VARIANTS)))
        else:
            run_faulty_host(
                find(fault, HOST_FAULTS | HOST_VARIANTS, "host"), where, driven=driven, echo=echo
            )
        return
    steps = None if file is None else reference.read_command_file(file)
    observer = partial(reference.host_observer, steps, driven=driven, echo=echo, show=say)
    run_host(observer, where, driven=driven)
