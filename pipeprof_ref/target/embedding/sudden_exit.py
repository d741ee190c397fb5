import faulthandler
import os
import signal
import threading
from collections.abc import Callable
from functools import partial

from .turns import Work

_pipes: dict[int, int] = {}
"""By pid, the descriptor to which a caught SIGTERM is written."""
_last_word: Work | None = None


def call_before_the_end(last_word: Work | None) -> None:
    """Have this process call `last_word`, if any, before it ends. Its own SIGTERM handler stays."""
    global _last_word
    _last_word = last_word
    if last_word and os.getpid() not in _pipes:
        reader, _pipes[os.getpid()] = os.pipe()
        os._exit = partial(_end, os._exit)  # type: ignore[assignment]
        threading.Thread(target=_await_sigterm, args=[reader], name="pipeprof", daemon=True).start()
    _catch_sigterm(True)


def _await_sigterm(reader: int) -> None:
    os.read(reader, 1)
    _end(partial(os.kill, os.getpid()), signal.SIGTERM)


def _end(die: Callable[[int], object], status: int) -> None:
    try:
        if last_word := _last_word:
            last_word()
    finally:
        call_before_the_end(None)
        die(status)


def _catch_sigterm(may_catch: bool) -> None:
    if os.getpid() in _pipes and signal.getsignal(signal.SIGTERM) is signal.SIG_DFL:
        faulthandler.unregister(signal.SIGTERM)
        if may_catch and _last_word:
            faulthandler.register(signal.SIGTERM, _pipes[os.getpid()], all_threads=False)


# Otherwise a new child's SIGTERM would be written to its parent's pipe.
os.register_at_fork(
    before=partial(_catch_sigterm, False), after_in_parent=partial(_catch_sigterm, True)
)
