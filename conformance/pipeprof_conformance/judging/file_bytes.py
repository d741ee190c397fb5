"""A long file's bytes, which are read when they are asked for and aren't kept.

Mapping the file would do the same, but its pages would count as our memory, and a file that shrank
would end the process with SIGBUS.
"""

import os
import weakref
from collections.abc import Iterator
from pathlib import Path

from pipeprof_conformance.support.errors import UsageError
from pipeprof_conformance.support.files import read_file
from pipeprof_ref.stream import Bytes

_LONG = 16 * 1024 * 1024


def open_bytes(path: Path) -> Bytes:
    """A file's bytes. Those of a short file, or of a pipe, are read at once."""
    try:
        is_long = path.is_file() and path.stat().st_size >= _LONG
        return FileBytes(path) if is_long else read_file(path)
    except OSError as error:
        raise UsageError(f"can't read {path}: {error.strerror}") from None


class FileBytes:
    """The bytes that a file had when it was opened. What is appended later is left out."""

    def __init__(self, path: Path) -> None:
        self._path, self._descriptor = path, os.open(path, os.O_RDONLY)
        weakref.finalize(self, os.close, self._descriptor)
        self._size = os.fstat(self._descriptor).st_size

    def lines(self) -> Iterator[bytes]:
        left = self._size
        with open(self._descriptor, "rb", buffering=1 << 20, closefd=False) as file:
            file.seek(0)
            while line := file.readline(left):
                left -= len(line)
                yield line

    def __len__(self) -> int:
        return self._size

    def __getitem__(self, span: slice) -> bytes:
        """Raises UsageError if those bytes can't be read any more."""
        start, stop, _ = span.indices(self._size)
        pieces = []
        while start < stop:  # One read gives at most 2 GB.
            try:
                pieces.append(os.pread(self._descriptor, stop - start, start))
            except OSError as error:
                raise UsageError(f"can't read {self._path}: {error.strerror}") from None
            if not pieces[-1]:
                raise UsageError(
                    f"{self._path} had {self._size:,} bytes, and shrank while it was being read. "
                    "Is something still writing to it?"
                )
            start += len(pieces[-1])
        return b"".join(pieces)
