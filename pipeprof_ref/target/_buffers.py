"""The bytes that wait between their producers and the connection."""

import threading

_READ_SIZE = 256 * 1024


class BufferPool:
    """A bounded queue of bytes. Any thread may produce, and one thread sends.

    A producer calls `reserve`, and then `commit` or `release`. The sender calls `read`, and then
    `mark_read` for as much as the connection took.
    """

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self._lock = threading.Lock()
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
        with self._lock:
            granted = essential or self.backlog + self._reserved + size <= self.limit
            if granted:
                self._reserved += size
            return granted

    def release(self, size: int) -> None:
        """Give back reserved room unused."""
        with self._lock:
            self._reserved -= size

    def commit(self, packets: bytes) -> bool:
        """Fill reserved room with whole packets. Say whether the sender may need waking."""
        with self._lock:
            was_empty = not self._committed
            self._reserved -= len(packets)
            self._committed += packets
            return was_empty

    def read(self) -> bytes:
        """Return the oldest committed bytes. They stay queued until `mark_read`."""
        with self._lock:
            return bytes(self._committed[:_READ_SIZE])

    def mark_read(self, size: int) -> None:
        with self._lock:
            del self._committed[:size]
