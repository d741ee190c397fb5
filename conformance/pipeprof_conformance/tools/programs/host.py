"""`pipeprof host`: the reference host, as a program."""

import errno
import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from pipeprof_conformance.host.faults import ModifiedHost
from pipeprof_conformance.support.errors import UsageError
from pipeprof_ref.host import Observer, Server
from pipeprof_ref.transport import Address, SocketConnection, monotonic_raw

from .console import input_lines, log_to_stderr, say


def run_host(
    observer: Callable[[], Observer], address: Address, *, driven: bool, **parts: Any
) -> None:
    """Serve until interrupted or, if `driven`, until standard input ends.

    `parts` are Server's keyword arguments.
    """
    log_to_stderr(logging.INFO)
    try:
        server = Server(observer, address, **parts)
    except OSError as error:
        advice = ": stop the other host, or use --address" * (error.errno == errno.EADDRINUSE)
        raise UsageError(f"can't listen on {address}: {error.strerror}{advice}") from None
    with suppress(KeyboardInterrupt, BrokenPipeError), server:
        if driven:
            threading.Thread(target=_stop_at_end_of_input, args=(server,), daemon=True).start()
        logging.getLogger("pipeprof_ref.host").info("listening on %s", address)
        server.serve()


def _stop_at_end_of_input(server: Server) -> None:
    for _ in input_lines():
        pass
    server.stop()


def run_faulty_host(modified: ModifiedHost, address: Address, *, driven: bool, echo: bool) -> None:
    if driven and not modified.can_be_driven:
        raise UsageError(f"--fault {modified.name} selects no counter, so it can't be --driven")
    parts = modified.parts(monotonic_raw, say)
    parts.driven, parts.echo = driven, echo
    run_host(
        parts.observer,
        address,
        driven=driven,
        session=parts.session,
        connection=lambda accepted: parts.wrap(SocketConnection(accepted)),
    )
