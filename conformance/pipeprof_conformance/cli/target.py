"""`pipeprof target`."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pipeprof_conformance.support.errors import UsageError

from .app import app
from .options import AddressOption, FaultOption

if TYPE_CHECKING:
    from pipeprof_ref.wire import ByteOrder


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
    per_job: Annotated[
        bool,
        typer.Option(
            "--per-job", help="Echo per-job selections, and sample before and after each inference."
        ),
    ] = False,
    enforce_set_limits: Annotated[
        bool,
        typer.Option(
            "--enforce-set-limits",
            help="Have a counter set with room for two of its five uids, and grant no more.",
        ),
    ] = False,
) -> None:
    """Run the reference target, with a small simulated workload, until it is stopped."""
    order: ByteOrder | None = byte_order.value if byte_order else None
    given = {
        "--driven": driven,
        "--fault": fault is not None,
        "--per-job": per_job,
        "--enforce-set-limits": enforce_set_limits,
    }
    if play is None:
        from pipeprof_conformance.tools.programs import target as program

        program.main(
            address, fault, order, driven=driven, per_job=per_job, set_limits=enforce_set_limits
        )
    elif other := next(filter(given.get, given), None):
        raise UsageError(f"--play sends a recording as it is, so it doesn't go with {other}")
    else:
        from pipeprof_conformance.tools.playback import play_file

        play_file(play, address, order)
