"""What both ends need of whatever carries their bytes."""

from collections.abc import Callable
from typing import Protocol, TypeAlias


class Connection(Protocol):
    """A two-way stream of bytes. Only `linger` may block.

    `receive` and `send` raise OSError once the peer is gone. A subclass inherits the last three
    methods, which suit a connection that is held in memory.
    """

    def receive(self) -> bytes:
        """What has arrived, which may be nothing. Every poll calls this."""

    def send(self, data: bytes) -> int:
        """Take as much of `data` as there is room for, and say how many bytes that was."""

    def close(self) -> None:
        """End the connection. This never raises."""

    def linger(self) -> bool:
        """Just before closing, wait a short while for room to send. Say whether there is any."""
        return False

    def fileno(self) -> int | None:
        """The descriptor to wait on."""
        return None

    def deadline(self) -> int | None:
        """When it needs a poll though nothing arrives, as one that delays bytes does."""
        return None


Connector: TypeAlias = Callable[[], Connection]
"""Makes a target's connection, or raises OSError if no host is there."""


class ConnectionWrapper(Connection):
    """Passes everything on to `inner`. Subclass it to watch, change or delay the bytes."""

    def __init__(self, inner: Connection) -> None:
        self.inner = inner

    def receive(self) -> bytes:
        return self.inner.receive()

    def send(self, data: bytes) -> int:
        return self.inner.send(data)

    def close(self) -> None:
        self.inner.close()

    def linger(self) -> bool:
        return self.inner.linger()

    def fileno(self) -> int | None:
        return self.inner.fileno()

    def deadline(self) -> int | None:
        return self.inner.deadline()
