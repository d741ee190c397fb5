"""Reads and writes users' files. An output path is checked before the work that would fill it."""

import errno
import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from .errors import UsageError

_MAX_LINKS = 40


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
    existed = os.path.exists(path)  # noqa: PTH110 (never raises)
    # Opening a FIFO would end its reader's input, and a socket can't be opened again.
    if existed and (path.is_fifo() or _descriptor_of(path) in (1, 2)):
        return
    try:
        path.open("ab").close()
    except OSError as error:
        raise UsageError(f"can't write {path}: {error.strerror}") from None
    if not existed:
        path.resolve().unlink()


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
    """Write a text, which may come in pieces, as `write_file` does."""
    write_file(path, map(str.encode, [text] if isinstance(text, str) else text))


def write_file(path: Path, pieces: Iterable[bytes]) -> None:
    """Write a regular file whole or not at all, and anything else as a stream. Raises UsageError."""
    try:
        if (descriptor := _descriptor_of(path)) is not None:
            with open(descriptor, "wb", closefd=False) as file:
                file.writelines(pieces)
        elif _can_be_replaced(real := Path(os.path.realpath(path))):
            _replace(real, pieces)
        else:
            with path.open("wb") as file:
                file.writelines(pieces)
    except BrokenPipeError:
        pass  # The reader has all that it wants.
    except OSError as error:
        raise UsageError(f"can't write {path}: {error.strerror}") from None


def _descriptor_of(path: Path) -> int | None:
    """The open descriptor of ours that a path such as /dev/stdout or /dev/fd/3 stands for."""
    for _ in range(_MAX_LINKS):
        if not path.is_symlink():
            break
        if path.parent.resolve() == Path("/proc/self/fd").resolve():
            return int(path.name)
        path = path.parent / path.readlink()
    return None


def _can_be_replaced(path: Path) -> bool:
    return (path.is_file() or not os.path.lexists(path)) and os.access(path.parent, os.W_OK)


def _replace(path: Path, pieces: Iterable[bytes]) -> None:
    """Write a new file beside this one, and give it this one's name, owner and permissions."""
    new = path.with_name(f".pipeprof-{os.urandom(8).hex()}")
    try:
        with new.open("xb") as file:
            if path.exists():
                with suppress(OSError):
                    os.chown(new, path.stat().st_uid, path.stat().st_gid)
                shutil.copymode(path, new)
            file.writelines(pieces)
        try:
            new.replace(path)
        except OSError as error:  # A file that is mounted into a container can only be overwritten.
            if error.errno not in (errno.EBUSY, errno.EPERM):
                raise
            shutil.copyfile(new, path)
    finally:
        new.unlink(missing_ok=True)


def make_folder(path: Path) -> None:
    """Make sure that the folder exists, and that files can be written in it."""
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(f"can't use {path} as a folder: {error.strerror}") from None
    check_writable(path / ".pipeprof-probe")
