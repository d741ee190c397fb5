"""The files that a recording goes to: FILE for the first target, then FILE.2, FILE.3 and so on."""

import os
from collections.abc import Iterator
from contextlib import suppress
from copy import copy
from io import FileIO
from itertools import chain, count, takewhile
from pathlib import Path

from pipeprof_conformance.support.errors import UsageError
from pipeprof_conformance.support.files import check_writable


class CaptureFile:
    """One target's capture. It is unbuffered, so that it is readable whenever we stop.

    It takes its name at the first write, so a connection that is no target uses none up.
    """

    def __init__(self, path: Path, *, force: bool = False) -> None:
        check_writable(path)
        if path.is_file() and not force:
            raise UsageError(f"{path} exists already: choose another name, or give --force")
        self.path = path
        self.size = 0
        self.is_special = path.exists() and not path.is_file()
        """Whether it is a pipe or a device, beside which no further file belongs."""
        self._force = force
        self._unused_names: Iterator[Path] = chain([path], (Path(f"{path}.{n}") for n in count(2)))
        self._file: FileIO | None = None

    def another(self) -> "CaptureFile":
        """The file for a further target. Without `force`, names that exist are passed over."""
        other = copy(self)
        other.size, other._file = 0, None
        return other

    def append(self, packets: bytes | bytearray) -> None:
        """Write all of these packets, or else none, and raise UsageError."""
        try:
            self._file = self._file or self._open()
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

    def leftovers(self) -> list[Path]:
        """The files of an earlier recording that continue the numbers of this one."""
        return list(takewhile(Path.is_file, self._unused_names))

    def _open(self) -> FileIO:
        self.path = next(each for each in self._unused_names if self._force or not each.is_file())
        return FileIO(self.path, "w" if self._force or os.path.lexists(self.path) else "x")
