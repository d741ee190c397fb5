"""Shows on standard error what is going on."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from pipeprof_conformance.support.console import rich_console
from pipeprof_conformance.support.stage import Stage
from pipeprof_conformance.support.text import printable

LONG_FILE = 20 * 1024 * 1024


@contextmanager
def announcing() -> Iterator[Callable[[str], None]]:
    """A way to say what is being done: one bar on a terminal, and elsewhere a line for each stage."""
    if not sys.stderr.isatty():
        yield lambda text: print(printable(text), file=sys.stderr, flush=True)
        return
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    columns = (BarColumn(24), TimeElapsedColumn(), TextColumn("{task.description}", markup=False))
    console = rich_console(stderr=True)
    with Progress(*columns, console=console, transient=True, refresh_per_second=4) as bar:
        task = bar.add_task("starting", total=1)

        def announce(text: str) -> None:
            if isinstance(text, Stage):
                bar.update(task, completed=min(text.done, 0.99), description=printable(text))
            else:
                console.print(printable(text), markup=False, highlight=False, emoji=False)

        yield announce


@contextmanager
def reading_progress(path: Path) -> Iterator[Callable[[int], None] | None]:
    """A way to say how many bytes of a file are done, if it is long and there is a terminal."""
    size = os.path.getsize(path) if os.path.isfile(path) else 0  # noqa: PTH113, PTH202 (never raises)
    if size < LONG_FILE or not sys.stderr.isatty():
        yield None
        return
    from rich.progress import Progress

    with Progress(console=rich_console(stderr=True), transient=True) as bar:
        task = bar.add_task("reading", total=size)
        yield lambda done: bar.update(task, completed=done)
