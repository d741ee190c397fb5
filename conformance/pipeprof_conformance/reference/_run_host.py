"""`pipeprof host`: the reference host, as a program."""

import errno
import logging
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from pipeprof_conformance.errors import UsageError
from pipeprof_ref.host import Observer, Profiler, Server, Session
from pipeprof_ref.transport import Address
from pipeprof_ref.wire import Packet

from ._command_file import Script, Step
from ._printing import driven_lines, echo_lines, progress_lines
from ._process import input_lines, log_to_stderr, say


def host_observer(
    steps: Sequence[Step] | None = None,
    *,
    driven: bool = False,
    echo: bool = False,
    show: Callable[[str], object] = say,
) -> Observer:
    """Runs `steps` against one target, or else profiles all that it has, and shows what comes."""
    views = [driven_lines if driven else progress_lines, *([echo_lines] if echo else [])]

    def consume(session: Session, packet: Packet) -> None:
        if lines := [line for view in views for line in view(packet)]:
            show("\n".join(lines))

    return Profiler(consume) if steps is None else Script(steps, consume)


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
