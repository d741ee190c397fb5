"""The harness's interface to an application that runs in our own process."""

from typing import Protocol


class Application(Protocol):
    def obey(self, line: str) -> str:
        """Act on one adapter line, and answer `ok`, `unsupported` or `error TEXT`."""
