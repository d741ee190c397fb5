"""`pipeprof target`."""

from enum import StrEnum
from typing import Annotated

import typer

from .app import AddressOption, app


class _Order(StrEnum):
    LITTLE = "little"
    BIG = "big"


@app.command()
def target(
    driven: Annotated[
        bool,
        typer.Option("--driven", help="Obey adapter lines on standard input, until it ends."),
    ] = False,
    address: AddressOption = None,
    byte_order: Annotated[
        _Order, typer.Option(case_sensitive=False, help="The byte order to speak.")
    ] = _Order.LITTLE,
) -> None:
    """Run the reference target, with a small simulated workload, until it is stopped."""
    from pipeprof_conformance.reference import parse_address, reference_service, run_target
    from pipeprof_ref.target import Options
    from pipeprof_ref.transport import socket_connector

    options = Options(
        byte_order="big" if byte_order is _Order.BIG else "little", process_name="pipeprof"
    )
    service = reference_service(options, connect=socket_connector(parse_address(address)))
    run_target(service, driven=driven)
