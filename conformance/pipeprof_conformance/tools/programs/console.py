"""What the reference target and host share as programs."""

import logging
import sys
from collections.abc import Iterator
from contextlib import suppress

from pipeprof_conformance.support.console import abandon_stdout
from pipeprof_conformance.support.text import printable


def input_lines() -> Iterator[str]:
    """Standard input's lines, each as soon as it comes. If it is closed, there are none."""
    if sys.stdin is not None:
        # A reader of its own, because Python can't exit while a thread waits in sys.stdin.
        with suppress(OSError), open(0, encoding="utf-8-sig", errors="replace", closefd=False) as f:
            yield from f


def say(text: str) -> None:
    """Print at once. Raises BrokenPipeError if nobody reads the output any more."""
    try:
        print(text, flush=True)
    except BrokenPipeError:
        abandon_stdout()
        raise


class _Escaping(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return f"pipeprof: {printable(record.getMessage())}"


def log_to_stderr(level: int) -> None:
    logger = logging.getLogger("pipeprof_ref")
    if not logger.handlers:
        handler = logging.StreamHandler()
        handler.setFormatter(_Escaping())
        logger.addHandler(handler)
    logger.setLevel(level)
