"""The signals that tell a command to stop: Ctrl-C, SIGTERM and SIGHUP."""

import math
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Self

from .console import abandon_stalled_streams
from .errors import UsageError

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_SAME_REQUEST_SECONDS = 0.1
"""Signals that come this close together are one request: `timeout` sends its signal twice."""


@contextmanager
def interrupting() -> Iterator[None]:
    """In this block each request to stop raises KeyboardInterrupt, which runs the clean-ups."""
    received: list[int] = []

    def interrupt(number: int) -> None:
        received.append(number)
        raise KeyboardInterrupt

    def interrupt_again(dropped: "sys.UnraisableHookArgs") -> None:
        if dropped.exc_type is KeyboardInterrupt and received:  # It was raised in a finaliser.
            again = (threading.get_ident(), received[-1])
            threading.Timer(_SAME_REQUEST_SECONDS, signal.pthread_kill, again).start()
        else:
            sys.__unraisablehook__(dropped)

    sys.unraisablehook = interrupt_again
    try:
        with _handling(interrupt):
            yield
    except Exception as error:
        # An import that is interrupted can fail with any error.
        if received and not isinstance(error, UsageError):
            raise KeyboardInterrupt from None
        raise


class StopRequests:
    """In its `with` block a stop signal is only noted, so it can't land in the middle of a write."""

    def __init__(self) -> None:
        self._noted: list[tuple[float, signal.Signals]] = []
        self._handlers = ExitStack()

    def __enter__(self) -> Self:
        # A shell starts a background job with SIGINT ignored, and scripts still stop it with that.
        self._handlers.enter_context(_handling(self._note, even_if_ignored=signal.SIGINT))
        return self

    def __exit__(self, *_: object) -> None:
        self._handlers.close()

    @property
    def signals(self) -> list[signal.Signals]:
        """One signal for each request so far. A request shows once no repeat of it can come."""
        settled = time.monotonic() - _SAME_REQUEST_SECONDS
        return [number for at, number in self._noted if at <= settled]

    def _note(self, number: int) -> None:
        self._noted.append((time.monotonic(), signal.Signals(number)))


@contextmanager
def _handling(handler: Callable[[int], None], even_if_ignored: int = 0) -> Iterator[None]:
    """Call `handler` once for each request to stop. An ignored signal stays so, as under `nohup`."""
    latest = -math.inf

    def handle(number: int, _: object) -> None:
        nonlocal latest
        if time.monotonic() - latest >= _SAME_REQUEST_SECONDS:
            latest = time.monotonic()
            abandon_stalled_streams()
            handler(number)

    with ExitStack() as restore:
        for each in STOP_SIGNALS:
            if signal.getsignal(each) is not signal.SIG_IGN or each == even_if_ignored:
                restore.callback(signal.signal, each, signal.signal(each, handle))
        yield
