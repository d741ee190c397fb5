"""The bytes that wait between their producers and the connection."""

from ..embedding.counters import Total

_READ_SIZE = 256 * 1024


class BufferPool:
    """A bounded queue of bytes. Any thread may produce, and one thread sends. None ever waits.

    A producer calls `reserve`, and then `commit` or `release`. The sender calls `read`, and then
    `mark_read` for as much as the connection took.
    """

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self._committed = bytearray()
        self._reserved = Total()

    @property
    def backlog(self) -> int:
        """How many committed bytes are still to be sent."""
        return len(self._committed)

    @property
    def is_full(self) -> bool:
        return self.backlog + self._reserved.total() > self.limit

    def reserve(self, size: int, *, essential: bool = False) -> bool:
        """Reserve `size` bytes, and return whether they fit. `essential` ignores the limit."""
        granted = essential or self.backlog + self._reserved.total() + size <= self.limit
        if granted:
            self._reserved.add(size)
        return granted

    def release(self, size: int) -> None:
        """Give back reserved room unused."""
        self._reserved.add(-size)

    def commit(self, packets: bytes) -> bool:
        """Fill reserved room with whole packets. Say whether the sender may need waking."""
        was_empty = not self._committed
        self._reserved.add(-len(packets))
        self._committed.extend(packets)
        return was_empty or len(self._committed) <= len(packets)  # It may have emptied meanwhile.

    def read(self) -> bytes:
        """Return the oldest committed bytes. They stay queued until `mark_read`."""
        return bytes(self._committed[:_READ_SIZE])

    def mark_read(self, size: int) -> None:
        del self._committed[:size]
