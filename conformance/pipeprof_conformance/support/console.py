"""Standard output and error, for every command: closed, broken, ASCII, piped or without colour."""

import codecs
import io
import os
import select
import sys
from typing import TYPE_CHECKING, Any

from .text import printable_lines

if TYPE_CHECKING:
    from rich.console import Console

_LOOKALIKES = str.maketrans("µ×…", "ux~")
_ENDLESS = 1 << 20
"""The width of a file or a pipe, which has no edge to wrap at."""
_STALL_SECONDS = 1


class _Forgiving(io.FileIO):
    """A file that drops the bytes which can't be written, and raises nothing."""

    def write(self, data: Any, /) -> int:
        try:
            return super().write(data) or len(data)
        except OSError:
            return len(data)


def prepare_streams() -> None:
    """Make sure that no text, and nothing that happens to standard error, can end the command."""
    codecs.register_error("lookalike", _lookalike)
    for number, stream in ((1, sys.stdout), (2, sys.stderr)):
        if stream is None:  # It is closed, so the next file to be opened would take its place.
            _discard(number)
    encoding = (sys.stdout or sys.stderr or io.StringIO()).encoding
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="lookalike")
    elif sys.stdout is None:
        sys.stdout = io.TextIOWrapper(io.FileIO(1, "w", closefd=False), encoding, "lookalike")
    errors = io.BufferedWriter(_Forgiving(2, "w", closefd=False))
    sys.stderr = io.TextIOWrapper(errors, encoding, "lookalike", line_buffering=True)


def _lookalike(error: UnicodeError) -> tuple[str, int]:
    """Replace the characters that the terminal's encoding lacks."""
    assert isinstance(error, UnicodeEncodeError)
    text = error.object[error.start : error.end].translate(_LOOKALIKES)
    return text.encode("ascii", "backslashreplace").decode(), error.end


def _discard(number: int) -> None:
    null = os.open(os.devnull, os.O_WRONLY)
    if null != number:
        os.dup2(null, number)
        os.close(null)
    os.set_inheritable(number, True)


def abandon_stdout() -> None:
    """Drop all further output. After a failed write, Python would try again as it exits, and fail."""
    _discard(1)


def abandon_stalled_streams() -> None:
    """Drop all further output to a reader that has stopped reading, so that no write waits for it."""
    for number in (1, 2):
        if not select.select([], [number], [], _STALL_SECONDS)[1]:
            _discard(number)


def wants_colour() -> bool:
    """Whether standard output is a terminal whose user hasn't set NO_COLOR."""
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR")


def rich_console(*, stderr: bool = False) -> "Console":
    """A console for tables and progress bars."""
    from rich.console import Console

    return Console(
        stderr=stderr,
        highlight=False,
        color_system=None if os.environ.get("NO_COLOR") else "auto",
        width=None if (sys.stderr if stderr else sys.stdout).isatty() else _ENDLESS,
    )


def complain(message: str) -> None:
    print(f"pipeprof: {printable_lines(message)}", file=sys.stderr)
