"""The person at the terminal: what we tell them, and how they tell us to stop."""

import signal
import sys
import time
from contextlib import ExitStack, suppress
from typing import Self

from pipeprof_conformance.support.text import printable_lines

_ERASE = "\x1b[K"


class User:
    """Inside its `with` block Ctrl-C is only counted, so it can't land in the middle of a write."""

    def __init__(self) -> None:
        self.interruptions = 0
        self._is_terminal = sys.stderr.isatty()
        self._progress_seconds = 0.5 if self._is_terminal else 10
        self._progress_at = time.monotonic() + self._progress_seconds
        self._handlers = ExitStack()

    def __enter__(self) -> Self:
        for ending in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            is_nohup = ending == signal.SIGHUP and signal.getsignal(ending) is signal.SIG_IGN
            if not is_nohup:
                self._handlers.callback(signal.signal, ending, signal.signal(ending, self._count))
        return self

    def __exit__(self, *_: object) -> None:
        self._handlers.close()

    def say(self, text: str) -> None:
        self._write(f"{_ERASE * self._is_terminal}pipeprof: {printable_lines(text)}\n")

    def wants_progress(self) -> bool:
        return time.monotonic() >= self._progress_at

    def show_progress(self, text: str) -> None:
        """On a terminal the cursor goes back, so that whatever is printed next takes the line."""
        self._progress_at = time.monotonic() + self._progress_seconds
        self._write(f"{text}{_ERASE}\r" if self._is_terminal else f"pipeprof: {text}\n")

    def _count(self, *_: object) -> None:
        self.interruptions += 1

    @staticmethod
    def _write(text: str) -> None:
        with suppress(OSError):  # A closed terminal is no reason to lose the recording.
            sys.stderr.write(text)
            sys.stderr.flush()
