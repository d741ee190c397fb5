"""The files of one recording: FILE for the first target, then FILE.2, FILE.3 and so on."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from io import FileIO
from itertools import chain, count
from pathlib import Path
from typing import Protocol

from pipeprof_conformance.judging.outputs import refusal
from pipeprof_conformance.support.errors import UsageError
from pipeprof_conformance.support.files import remove_files, write_all
from pipeprof_ref.wire import HEADER_SIZE, byte_order_of


class TargetRecording(Protocol):
    """Where one target's packets go."""

    path: Path
    size: int

    def append(self, packets: bytes | bytearray) -> None:
        """Take all of these packets, or else none, and raise UsageError."""

    def close(self) -> None: ...


class FileSet:
    """Names a recording's files, and keeps them from mixing with an earlier recording's."""

    def __init__(self, path: Path, *, force: bool = False) -> None:
        """Raises UsageError if a file of an earlier recording exists, unless `force`."""
        self.path, self._force = path, force
        self._earlier = _numbered_captures(path)
        if path.exists() and not force:
            raise refusal(f"{path} exists already")
        if self._earlier and not force:
            raise refusal(f"{self._earlier[0]} is part of an earlier recording to {path}")
        further = (Path(f"{path}.{number}") for number in count(2))
        self._names: Iterator[Path] = chain([path], (e for e in further if not os.path.lexists(e)))

    def new_capture(self) -> TargetRecording:
        return _RecordingFile(self)

    def next_name(self) -> Path:
        """The name of the next target's file. The first call removes the earlier recording."""
        earlier, self._earlier = self._earlier, []
        remove_files(earlier)
        return next(self._names)

    def open(self, name: Path) -> FileIO:
        return FileIO(name, "w" if self._force or name.is_symlink() else "x")


def _numbered_captures(path: Path) -> list[Path]:
    """The files that are named as further captures of `path` are, and that start as one does."""
    numbered = re.compile(rf"{re.escape(path.name)}\.([2-9]|[1-9][0-9]+)")
    try:
        named = sorted(each for each in path.parent.iterdir() if numbered.fullmatch(each.name))
        return [each for each in named if each.is_file() and _starts_with_metadata(each)]
    except OSError as error:
        raise UsageError(f"can't read {error.filename}: {error.strerror}") from None


def _starts_with_metadata(path: Path) -> bool:
    with path.open("rb") as file:
        return byte_order_of(file.read(HEADER_SIZE + 4)) is not None


class _RecordingFile:
    """It is unbuffered, so that it is readable whenever we stop.

    It takes its name at the first write, so a connection that isn't a target's uses no name.
    """

    def __init__(self, files: FileSet) -> None:
        self.path, self.size = files.path, 0
        self._files = files
        self._file: FileIO | None = None

    def append(self, packets: bytes | bytearray) -> None:
        try:
            if not self._file:
                self.path = self._files.next_name()
                self._file = self._files.open(self.path)
            write_all(self._file, packets)
        except OSError as error:
            if self._file:
                with suppress(OSError):
                    self._file.truncate(self.size)
            raise UsageError(f"can't write {self.path}: {error.strerror}") from None
        self.size += len(packets)

    def close(self) -> None:
        if self._file:
            self._file.close()
