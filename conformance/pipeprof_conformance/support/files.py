"""Reads and writes users' files."""

import os
import re
import shutil
from collections.abc import Iterable
from io import FileIO
from pathlib import Path
from typing import BinaryIO

from .errors import UsageError

STANDARD_STREAM = Path("-")
"""Stands for standard output among a command's outputs, and standard input among its inputs."""

_descriptors = {STANDARD_STREAM: 1, Path("/dev/stdout"): 1, Path("/dev/stderr"): 2}


def reserve_standard_output() -> None:
    """Keep standard output for `-`. All else that we or our programs print goes to standard error."""
    _descriptors[STANDARD_STREAM] = os.dup(1)
    os.dup2(2, 1)


def open_input(path: Path) -> BinaryIO:
    return open(0, "rb", closefd=False) if path == STANDARD_STREAM else path.open("rb")


def read_file(path: Path) -> bytes:
    try:
        with open_input(path) as file:
            return file.read()
    except OSError as error:
        raise UsageError(f"can't read {path}: {error.strerror}") from None
    except MemoryError:
        raise UsageError(f"{path} doesn't fit in memory") from None


def read_text(path: Path) -> str:
    try:
        return read_file(path).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise UsageError(f"{path} isn't UTF-8 text, at byte {error.start}") from None


def is_stream(path: Path) -> bool:
    """Whether the path is a pipe, a device or one of our descriptors, which can't be replaced."""
    is_special = os.path.exists(path) and not (path.is_file() or path.is_dir())  # noqa: PTH110 (never raises)
    return is_special or _descriptor_of(path) is not None


def open_stream(path: Path) -> FileIO:
    """Open a path for which `is_stream` holds, for writing. A FIFO waits for its reader."""
    descriptor = _descriptor_of(path)
    return FileIO(path if descriptor is None else os.dup(descriptor), "w")


def _descriptor_of(path: Path) -> int | None:
    """The number of our open descriptor that a path such as /dev/stdout or /dev/fd/3 names."""
    numbered = re.fullmatch(r"/(?:dev|proc/self)/fd/([0-9]{1,9})", str(path))
    return int(numbered[1]) if numbered else _descriptors.get(path)


def check_writable(path: Path) -> None:
    """Raise UsageError unless `write_file` can write this path, which is left as it is."""
    try:
        if not is_stream(path):
            if path.exists():
                path.open("ab").close()
            (probe := _temporary_name(_real(path))).touch()
            probe.unlink()
        elif not path.is_fifo():  # Opening and closing a FIFO would end its reader's input.
            open_stream(path).close()
    except OSError as error:
        raise UsageError(f"can't write {path}: {error.strerror}") from None


def is_same_file(path: Path, other: Path) -> bool:
    """Whether two paths lead to the same file, which need not exist yet."""
    both_exist = os.path.exists(path) and os.path.exists(other)  # noqa: PTH110 (never raises)
    return path.samefile(other) if both_exist else _real(path) == _real(other)


def write_text(path: Path, text: str | Iterable[str]) -> None:
    """Write a text, which may come in pieces, as `write_file` does."""
    write_file(path, map(str.encode, [text] if isinstance(text, str) else text))


def write_file(path: Path, pieces: Iterable[bytes]) -> None:
    """Write a regular file whole or not at all, and anything else as a stream. Raises UsageError."""
    try:
        if is_stream(path):
            with open_stream(path) as stream:
                for piece in pieces:
                    write_all(stream, piece)
        else:
            _replace(_real(path), pieces)
    except BrokenPipeError:
        pass  # The reader has all that it wants.
    except OSError as error:
        raise UsageError(f"can't write {path}: {error.strerror}") from None


def write_all(file: FileIO, data: bytes | bytearray | memoryview) -> None:
    """Write without a buffer, which would have to be flushed even after Ctrl-C."""
    written = 0
    while written < len(data):
        written += os.write(file.fileno(), memoryview(data)[written:])


def _replace(path: Path, pieces: Iterable[bytes]) -> None:
    """Write a new file beside `path`, and then give it that name and its permissions."""
    new = _temporary_name(path)
    try:
        with new.open("xb") as file:
            if path.exists():
                shutil.copymode(path, new)
            file.writelines(pieces)
        new.replace(path)
    finally:
        new.unlink(missing_ok=True)


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))  # Unlike Path.resolve, it raises nothing for a loop.


def _temporary_name(path: Path) -> Path:
    return path.with_name(f".pipeprof-{os.urandom(8).hex()}")


def remove_files(paths: Iterable[Path]) -> None:
    for path in paths:
        try:
            path.unlink(missing_ok=True)
        except OSError as error:
            raise UsageError(f"can't remove {path}: {error.strerror}") from None


def make_folder(path: Path) -> None:
    """Make sure that the folder exists, and that files can be written in it."""
    if path == STANDARD_STREAM:
        raise UsageError("`-` is standard output, which can't stand for a folder")
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(f"can't use {path} as a folder: {error.strerror}") from None
    check_writable(path / ".pipeprof-probe")
