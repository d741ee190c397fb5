"""Shows on standard error what is going on."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from pipeprof_conformance.support.console import rich_console
from pipeprof_conformance.support.text import printable

LONG_FILE = 20 * 1024 * 1024


@contextmanager
def announcing() -> Iterator[Callable[[str], None]]:
    """A way to say what is being done: one line that changes on a terminal, else a line each."""
    if not sys.stderr.isatty():
        yield lambda text: print(printable(text), file=sys.stderr, flush=True)
        return
    from rich.text import Text

    with rich_console(stderr=True).status("starting", refresh_per_second=4) as status:
        yield lambda text: status.update(Text(printable(text)))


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
