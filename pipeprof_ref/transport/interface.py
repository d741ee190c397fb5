"""How the protocol's code sees the world: a connection, a clock and ids. Nothing here does I/O."""

from collections.abc import Callable
from typing import NamedTuple, Protocol, TypeAlias

Clock: TypeAlias = Callable[[], int]
"""A function that returns the time in nanoseconds, and never goes back."""


class System(NamedTuple):
    """The facts that a target needs from the operating system."""

    clock: Clock
    """Stamps both samples and events (T-TL-CLOCK), in nanoseconds (T-CAP-TIME, T-TL-TIME)."""
    pid: Callable[[], int]
    thread_id: Callable[[], int]


def earliest(*deadlines: int | None) -> int | None:
    """Return the earliest of the deadlines that aren't None, or None if there is none."""
    return min((each for each in deadlines if each is not None), default=None)


class Connection(Protocol):
    """A two-way stream of bytes. Only `linger` may block.

    `receive` and `send` raise OSError once the peer is gone. A subclass inherits the last three
    methods, which suit a connection that is held in memory.
    """

    def receive(self) -> bytes:
        """Return the bytes that have arrived, which may be none. Every poll calls this."""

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
        """Return the time at which to poll even if nothing arrives, or None.

        A connection that delays bytes needs this.
        """
        return None


Connector: TypeAlias = Callable[[], Connection]
"""A function that connects a target to a host, or raises OSError if none is listening."""


class ConnectionWrapper(Connection):
    """A connection that delegates to `inner`. Subclass it to watch, change or delay bytes."""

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
