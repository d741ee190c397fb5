"""The harness's interface to an application that runs in our own process."""

from collections.abc import Callable
from typing import Protocol


class Application(Protocol):
    sleep: Callable[[float], object]
    """Lets so many seconds pass. The harness replaces it, to advance its virtual clock instead."""

    def obey(self, line: str) -> str:
        """Act on one adapter line, and answer `ok`, `unsupported` or `error TEXT`."""
