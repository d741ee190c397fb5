"""Reads and writes users' files. An output path is checked before the work that would fill it."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path

from .errors import UsageError
from .text import printable_lines


def read_file(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise UsageError(f"can't read {path}: {error.strerror}") from None
    except MemoryError:
        raise UsageError(f"{path} doesn't fit in memory") from None


def read_text(path: Path) -> str:
    try:
        return read_file(path).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise UsageError(f"{path} isn't UTF-8 text, at byte {error.start}") from None


def check_writable(path: Path) -> None:
    """Make sure that the file can be written, and leave it as it is."""
    if path.is_fifo():  # Opening it would end its reader's input.
        return
    existed = os.path.lexists(path)
    try:
        path.open("ab").close()
    except OSError as error:
        raise UsageError(f"can't write {path}: {error.strerror}") from None
    if not existed:
        path.unlink()


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[Path | None]) -> None:
    """Make sure that each output can be written, and is neither an input nor another output."""
    taken = list(filter(None, inputs))
    for path in filter(None, outputs):
        check_writable(path)
        if any(is_same_file(path, other) for other in taken) and not path.is_char_device():
            raise UsageError(f"{path} is named twice, so one use would overwrite the other")
        taken.append(path)


def is_same_file(path: Path, other: Path) -> bool:
    """Whether writing to one would change the other. Neither need exist."""
    try:
        return path.samefile(other)
    except OSError:
        return os.path.realpath(path) == os.path.realpath(other)


def write_text(path: Path, text: str | Iterable[str]) -> None:
    """Write a text, which may come in pieces."""
    try:
        with path.open("w", encoding="utf-8", newline="") as file:
            file.writelines([text] if isinstance(text, str) else text)
    except OSError as error:
        raise UsageError(f"can't write {path}: {error.strerror}") from None


def make_folder(path: Path) -> None:
    """Make sure that the folder exists, and that files can be written in it."""
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(f"can't use {path} as a folder: {error.strerror}") from None
    check_writable(path / ".pipeprof-probe")


def complain(message: str) -> None:
    print(f"pipeprof: {printable_lines(message)}", file=sys.stderr)


def abandon_stdout() -> None:
    """After a failed write. Otherwise Python tries the unsent text again as it exits, and fails."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
