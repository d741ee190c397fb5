"""Passes a program's standard error on to ours, and looks in it for known messages."""

import os
import termios
import threading
import tty
from collections.abc import Collection
from contextlib import suppress
from typing import Self

_STDERR = 2
_LAST_WORDS_SECONDS = 5


class StandardError:
    """Give `descriptor` to the program. It is a terminal if our own standard error is one.

    A thread does the copying, so that a slow reader holds up the program, and not the recording.
    Leave the `with` block after the program has ended.
    """

    def __init__(self, messages: Collection[bytes]) -> None:
        self.is_empty = True
        self.found: set[bytes] = set()
        """Those of `messages` that the program has written."""
        self._messages = messages
        if os.isatty(_STDERR):
            self._ours, self.descriptor = os.openpty()
            tty.setraw(self.descriptor)
            termios.tcsetwinsize(self.descriptor, termios.tcgetwinsize(_STDERR))
        else:
            self._ours, self.descriptor = os.pipe()
        self._thread = threading.Thread(target=self._copy, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        os.close(self.descriptor)
        self._thread.join(_LAST_WORDS_SECONDS)

    def _copy(self) -> None:
        recent, longest = b"", max(map(len, self._messages))
        with suppress(OSError):  # Which is how a terminal's input ends.
            while data := os.read(self._ours, 1 << 16):
                recent = recent[-longest:] + data
                self.is_empty = False
                self.found.update(each for each in self._messages if each in recent)
                with suppress(OSError):  # A closed terminal is no reason to lose the recording.
                    while data:
                        data = data[os.write(_STDERR, data) :]
        os.close(self._ours)
