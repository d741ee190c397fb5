"""Passes a program's standard error on to ours, and looks in it for the cause of an abort."""

import os
import termios
import threading
import tty
from contextlib import suppress
from typing import Self

_STDERR = 2
_NO_BUFFERS = b"No free buffers left"
"""The message of Arm NN's exception `BufferExhaustion`."""
_LAST_WORDS_SECONDS = 5


class StandardError:
    """Give `descriptor` to the program. It is a terminal if our own standard error is one.

    A thread does the copying, so that a slow reader holds up the program, and not the recording.
    Leave the `with` block after the program has ended.
    """

    def __init__(self) -> None:
        self.is_empty = True
        self.shows_buffer_exhaustion = False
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
        recent = b""
        with suppress(OSError):  # Which is how a terminal's input ends.
            while data := os.read(self._ours, 1 << 16):
                recent = recent[-len(_NO_BUFFERS) :] + data
                self.is_empty = False
                self.shows_buffer_exhaustion |= _NO_BUFFERS in recent
                with suppress(OSError):  # A closed terminal is no reason to lose the recording.
                    while data:
                        data = data[os.write(_STDERR, data) :]
        os.close(self._ours)
