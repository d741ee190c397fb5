"""`pipeprof target`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from pipeprof_conformance.support.errors import UsageError

from .app import AddressOption, FaultOption, app, parse_address


class _Order(StrEnum):
    LITTLE = "little"
    BIG = "big"


@app.command()
def target(
    driven: Annotated[
        bool,
        typer.Option("--driven", help="Obey adapter lines on standard input, until it ends."),
    ] = False,
    fault: FaultOption = None,
    play: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Send the target's stream in a capture or a transcript, and exit."
        ),
    ] = None,
    address: AddressOption = None,
    byte_order: Annotated[
        _Order | None,
        typer.Option(
            case_sensitive=False, metavar="ORDER", help="`little`, the default, or `big`."
        ),
    ] = None,
) -> None:
    """Run the reference target, with a small simulated workload, until it is stopped."""
    if play is not None:
        if driven or fault is not None:
            other = "--driven" if driven else "--fault"
            raise UsageError(f"--play sends a recording as it is, so it doesn't go with {other}")
        _play(play, address, byte_order)
    elif fault == "list":
        from pipeprof_conformance.harness.faults import listing
        from pipeprof_conformance.target.faults.program import SPECIMENS

        print("\n".join(listing(SPECIMENS)))
    else:
        _run(fault, address, byte_order, driven=driven)


def _run(fault: str | None, address: str | None, order: _Order | None, *, driven: bool) -> None:
    from pipeprof_conformance.target.reference import reference_service
    from pipeprof_conformance.tools.programs.target import run_target
    from pipeprof_ref.target import Options
    from pipeprof_ref.transport import socket_connector

    options = Options(
        byte_order="big" if order is _Order.BIG else "little", process_name="pipeprof"
    )
    connect = socket_connector(parse_address(address))
    if fault is None:
        run_target(reference_service(options, connect=connect), driven=driven)
        return

    from pipeprof_conformance.harness.faults import find
    from pipeprof_conformance.target.faults.program import SPECIMENS, parts_of

    parts = parts_of(find(fault, SPECIMENS, "target"), options, connect)
    if order and order != parts.options.byte_order:
        raise UsageError(f"--fault {fault} contradicts --byte-order {order}")
    run_target(*parts.assemble(), driven=driven)


def _play(path: Path, address: str | None, order: _Order | None) -> None:
    from pipeprof_conformance.tools.playback import Recording, play

    recording = Recording.load(path)
    if order and order != recording.byte_order:
        raise UsageError(
            f"{path} is {recording.byte_order}-endian, and is sent as it is: "
            f"leave out --byte-order {order}"
        )
    play(recording, parse_address(address))
