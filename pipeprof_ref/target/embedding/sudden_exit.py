"""Gives a child process a last word before `os._exit` or SIGTERM, which run no exit handlers.

Every forked process of `multiprocessing` ends with the first, and a pool ends its workers with the
second.

SIGTERM is caught with `faulthandler`, which writes to a pipe that a thread is reading. A handler
from `signal.signal` would have to be set on the main thread, and would never run while that thread
is blocked in native code, so that the pool would wait for ever.
"""

import faulthandler
import os
import signal
import threading
from functools import partial
from typing import NoReturn

from .turns import Work

_pipes: dict[int, int] = {}
"""By pid, the descriptor to which a caught SIGTERM is written."""
_is_wanted = False


def call_before_the_end(last_word: Work) -> None:
    """Have this process call `last_word` before it ends. SIGTERM is left to any other handler."""
    if os.getpid() not in _pipes:
        reader, _pipes[os.getpid()] = os.pipe()
        real_exit = os._exit

        def exit_afterwards(status: int) -> NoReturn:
            try:
                last_word()
            finally:
                real_exit(status)

        def await_sigterm() -> None:
            os.read(reader, 1)
            try:
                last_word()
            finally:
                want_sigterm(False)
                os.kill(os.getpid(), signal.SIGTERM)

        os._exit = exit_afterwards
        threading.Thread(target=await_sigterm, name="pipeprof-sigterm", daemon=True).start()
    want_sigterm(True)


def want_sigterm(is_wanted: bool) -> None:
    global _is_wanted
    _is_wanted = is_wanted
    _catch_sigterm(True)


def _catch_sigterm(may_catch: bool) -> None:
    if os.getpid() in _pipes and signal.getsignal(signal.SIGTERM) is signal.SIG_DFL:
        faulthandler.unregister(signal.SIGTERM)
        if may_catch and _is_wanted:
            faulthandler.register(signal.SIGTERM, _pipes[os.getpid()], all_threads=False)


# Otherwise a new child's SIGTERM would be written to its parent's pipe.
os.register_at_fork(
    before=partial(_catch_sigterm, False), after_in_parent=partial(_catch_sigterm, True)
)
