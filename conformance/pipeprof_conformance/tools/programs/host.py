"""`pipeprof host`: the reference host, as a program."""

import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from pipeprof_conformance.harness.address import parse_address
from pipeprof_conformance.host.reference import host_observer, read_command_file
from pipeprof_conformance.support.errors import UsageError
from pipeprof_ref.host import Observer, Server
from pipeprof_ref.transport import Address, SocketConnection, monotonic_raw

from .console import input_lines, log_to_stderr, say
from .sparing import sparing_server


def main(
    address: str | None, file: Path | None, fault: str | None, *, driven: bool, echo: bool
) -> None:
    """Serve with the commands in `file`, or with a planted `fault`, or else as a profiler."""
    where = parse_address(address)
    if fault is None:
        steps = None if file is None else read_command_file(file)
        observer = partial(host_observer, steps, driven=driven, echo=echo, show=say)
        _serve(observer, where, driven=driven)
    elif file is not None:
        raise UsageError("a host with a --fault chooses its own commands, so it takes no -f")
    else:
        _serve_with_fault(fault, where, driven=driven, echo=echo)


def _serve_with_fault(name: str, address: Address, *, driven: bool, echo: bool) -> None:
    from pipeprof_conformance.harness.faults import find, listing
    from pipeprof_conformance.host.faults import HOST_FAULTS, HOST_VARIANTS

    if name == "list":
        print("\n".join(listing(HOST_FAULTS | HOST_VARIANTS)))
        return
    modified = find(name, HOST_FAULTS | HOST_VARIANTS, "host")
    if driven and not modified.can_be_driven:
        raise UsageError(f"--fault {modified.name} selects no counter, so it can't be --driven")
    parts = modified.parts(monotonic_raw, say)
    parts.driven, parts.echo = driven, echo
    _serve(
        parts.observer,
        address,
        driven=driven,
        session=parts.session,
        connection=lambda accepted: parts.wrap(SocketConnection(accepted)),
    )


def _serve(
    observer: Callable[[], Observer], address: Address, *, driven: bool, **parts: Any
) -> None:
    """Serve until interrupted or, if `driven`, until standard input ends.

    `parts` are Server's keyword arguments.
    """
    log_to_stderr(logging.INFO)
    with (
        suppress(KeyboardInterrupt, BrokenPipeError),
        sparing_server(observer, address, **parts) as server,
    ):
        if driven:
            threading.Thread(target=_stop_at_end_of_input, args=(server,), daemon=True).start()
        logging.getLogger("pipeprof_ref.host").info("listening on %s", address)
        server.serve()


def _stop_at_end_of_input(server: Server) -> None:
    for _ in input_lines():
        pass
    server.stop()
