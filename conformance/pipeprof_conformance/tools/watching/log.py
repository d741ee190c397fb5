"""The transcript of a watch, which goes to its file as things happen."""

import time
from collections.abc import Callable
from contextlib import suppress
from io import FileIO
from pathlib import Path
from typing import Any

import msgspec

from pipeprof_conformance.judging.inputs import load_transcript, parse_transcript
from pipeprof_conformance.judging.transcript import Connected, Ended, Event, Setting, Transcript
from pipeprof_conformance.support.errors import UsageError
from pipeprof_conformance.support.files import write_all


class Log:
    """Writes a transcript's events. After its end it ignores events, and the relaying goes on.

    Its file is opened only when a target has connected, so a watch in vain replaces nothing.
    """

    def __init__(self, path: Path, setting: Setting) -> None:
        self._start, self._last = time.monotonic_ns(), -1
        self.path, self._encoder = path, msgspec.json.Encoder()
        self._unwritten = bytearray(self._encoder.encode(setting) + b"\n")
        self._file: FileIO | None = None
        self.has_connection = self.has_ended = False
        self.problem = ""
        """Why the file lacks the rest, if it does."""

    def now(self) -> int:
        """Nanoseconds from the start."""
        return time.monotonic_ns() - self._start

    def record(self, kind: Callable[..., Event], *fields: Any, at: int | None = None) -> None:
        if not self.has_ended:
            self._last = max(self.now() if at is None else at, self._last + 1)
            self._encoder.encode_into(kind(self._last, *fields), self._unwritten, -1)
            self._unwritten += b"\n"
            self.has_connection |= kind is Connected

    def flush(self) -> None:
        if not (self.has_connection and self._unwritten):
            return
        try:
            self._file = self._file or FileIO(self.path, "w")
            write_all(self._file, self._unwritten)
        except OSError as error:
            self.problem = f"can't write {self.path}: {error.strerror}, so the rest isn't judged"
            self.has_ended = True
        self._unwritten.clear()

    def end(self, reason: str = "") -> None:
        """`reason` says why the transcript doesn't have all that it should."""
        self.record(Ended, reason)
        self.has_ended = True
        self.flush()
        with suppress(OSError):
            if self._file:
                self._file.close()

    def transcript(self) -> Transcript:
        """All that was kept. Raises UsageError if the file couldn't be written at all."""
        if not self.has_connection:
            return parse_transcript(bytes(self._unwritten), self.path)
        if not (self._file and self.path.stat().st_size):
            raise UsageError(self.problem)
        return load_transcript(self.path)
