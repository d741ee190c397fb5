"""Shows on standard error what is going on."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from .console import rich_console
from .stage import Stage
from .text import printable, printable_lines

LONG_FILE = 20 * 1024 * 1024


@contextmanager
def announcing(
    prefix: str = "", every: float = 0, *, at_once: bool = False
) -> Iterator[Callable[[str], None]]:
    """Give a function that prints a notice as a line, and shows a `Stage` as progress.

    On a terminal, the stages share one bar. Elsewhere each is a line, at most `every` so many seconds.
    With `at_once`, the first doesn't wait that long.
    """
    shown_at = time.monotonic() - every * at_once

    def print_line(text: str) -> None:
        nonlocal shown_at
        if isinstance(text, Stage):
            if time.monotonic() - shown_at < every:
                return
            share = f"{text.done:.0%} done, " * bool(text.done)
            shown_at, text = time.monotonic(), share + printable(text)
        print(prefix + printable_lines(text), file=sys.stderr, flush=True)

    if not sys.stderr.isatty():
        yield print_line
        return
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    columns = (BarColumn(24), TimeElapsedColumn(), TextColumn("{task.description}", markup=False))
    bar = Progress(
        *columns, console=rich_console(stderr=True), transient=True, refresh_per_second=4
    )
    task = bar.add_task("", total=None)

    def announce(text: str) -> None:
        if not isinstance(text, Stage):
            bar.console.out(prefix + printable_lines(text))
            return
        done = min(text.done, 0.99)
        bar.update(task, total=1 if done else None, completed=done, description=printable(text))
        bar.start()

    try:
        yield announce
    finally:
        bar.stop()


@contextmanager
def reading_progress(path: Path) -> Iterator[Callable[[int], None] | None]:
    """Give a function that shows how many bytes have been read, for a long file on a terminal."""
    size = os.path.getsize(path) if os.path.isfile(path) else 0  # noqa: PTH113, PTH202 (never raises)
    if size < LONG_FILE or not sys.stderr.isatty():
        yield None
        return
    from rich.progress import Progress

    with Progress(console=rich_console(stderr=True), transient=True) as bar:
        task = bar.add_task("reading", total=size)
        yield lambda done: bar.update(task, completed=done)
