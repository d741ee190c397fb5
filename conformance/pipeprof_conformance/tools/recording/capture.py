"""The file that a recording goes to."""

import os
from contextlib import suppress
from io import FileIO
from pathlib import Path

from pipeprof_conformance.support.errors import UsageError
from pipeprof_conformance.support.files import check_writable


class CaptureFile:
    """Unbuffered, so that it is readable whenever we stop. It is untouched until the first write."""

    def __init__(self, path: Path, *, force: bool = False) -> None:
        check_writable(path)
        if path.is_file() and not force:
            raise UsageError(f"{path} exists already: choose another name, or give --force")
        self.path = path
        self.size = 0
        self._mode = "w" if force or os.path.lexists(path) else "x"
        self._file: FileIO | None = None

    def append(self, packets: bytes | bytearray) -> None:
        """Write all of these packets, or else none, and raise UsageError."""
        try:
            self._file = self._file or FileIO(self.path, self._mode)
            written = 0
            while written < len(packets):
                written += self._file.write(packets[written:])
        except OSError as error:
            if self._file:
                with suppress(OSError):
                    self._file.truncate(self.size)
            raise UsageError(f"can't write {self.path}: {error.strerror}") from None
        self.size += written

    def close(self) -> None:
        if self._file:
            self._file.close()
