"""Refuses an output path before any work is done that would be lost."""

import os
from pathlib import Path

from .errors import UsageError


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


def write_text(path: Path, text: str) -> None:
    try:
        path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise UsageError(f"can't write {path}: {error.strerror}") from None


def make_folder(path: Path) -> None:
    """Make sure that the folder exists, and that files can be written in it."""
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(f"can't use {path} as a folder: {error.strerror}") from None
    check_writable(path / ".pipeprof-probe")
