"""The transcript of a watch, which goes to its file as things happen."""

import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from pipeprof_conformance.judging.transcript import Ended, Event, Setting
from pipeprof_conformance.support.errors import UsageError


class Log:
    """Once it has ended, it takes no more events. The bytes go on passing without it."""

    def __init__(self, path: Path, setting: Setting) -> None:
        """Raises UsageError."""
        self._start, self._last = time.monotonic_ns(), -1
        self._path, self._encoder = path, msgspec.json.Encoder()
        self._unwritten = bytearray(self._encoder.encode(setting) + b"\n")
        self.has_ended = False
        self.problem = ""
        """Why the file lacks the rest, if it does."""
        try:
            self._file = path.open("wb", buffering=0)
        except OSError as error:
            raise UsageError(f"can't write {path}: {error.strerror}") from None

    def now(self) -> int:
        """Nanoseconds from the start."""
        return time.monotonic_ns() - self._start

    def record(self, kind: Callable[..., Event], *fields: Any, at: int | None = None) -> None:
        if not self.has_ended:
            self._last = max(self.now() if at is None else at, self._last + 1)
            self._encoder.encode_into(kind(self._last, *fields), self._unwritten, -1)
            self._unwritten += b"\n"

    def flush(self) -> None:
        try:
            while self._unwritten:
                del self._unwritten[: self._file.write(self._unwritten)]
        except OSError as error:
            self.problem = f"can't write {self._path}: {error.strerror}, so the rest isn't judged"
            self.has_ended = True
            self._unwritten.clear()

    def end(self, reason: str = "") -> None:
        """`reason` says why the transcript doesn't have all that it should."""
        self.record(Ended, reason)
        self.has_ended = True
        self.flush()
        with suppress(OSError):
            self._file.close()
