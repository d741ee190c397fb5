"""The bytes that wait for room in the connection."""

_READ_SIZE = 256 * 1024


class BufferPool:
    """A bounded queue of bytes, which lets the application run on while the host isn't reading.

    A producer calls `reserve`, and then `commit` or `release`. The sender calls `read`, and then
    `mark_read` for as much as the connection took. Below the limit, nothing is dropped (T-SLOW-HOST,
    T-TL-BUSY). Above it, inferences are dropped and rounds skipped, and only replies still queue.
    """

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self._committed = bytearray()
        self._reserved = 0

    @property
    def backlog(self) -> int:
        """How many committed bytes are still to be sent."""
        return len(self._committed)

    @property
    def is_full(self) -> bool:
        return self.backlog + self._reserved > self.limit

    def reserve(self, size: int, *, essential: bool = False) -> bool:
        """Reserve `size` bytes, and return whether they fit. `essential` ignores the limit."""
        granted = essential or self.backlog + self._reserved + size <= self.limit
        if granted:
            self._reserved += size
        return granted

    def release(self, size: int) -> None:
        """Give back reserved room unused."""
        self._reserved -= size

    def commit(self, packets: bytes) -> None:
        """Fill reserved room. Only whole packets are committed, so no two mix (T-FRAME-WHOLE)."""
        self._reserved -= len(packets)
        self._committed += packets

    def read(self) -> bytes:
        """Return the oldest committed bytes. They stay queued until `mark_read`."""
        return bytes(self._committed[:_READ_SIZE])

    def mark_read(self, size: int) -> None:
        del self._committed[:size]
