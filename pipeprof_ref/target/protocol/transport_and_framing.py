"""One connection to a host: packets into the buffer, the buffer out, and commands in."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from pipeprof_ref import wire
from pipeprof_ref.transport.interface import Connection, earliest

from .buffers import BufferPool
from .log import ProblemLog
from .options import ProtocolOptions

_TIMELINE_BODY = 4096
"""The body size at which timeline messages go on in a new packet, as in Arm NN (T-FRAME-LARGE)."""

_INPUT_PER_POLL = 64 * 1024
"""After this much input, capture and sending get their turn."""

_MAX_EXCESS = 64 * 1024 * 1024
"""How far replies and declarations may go past the buffer limit before the host is given up."""


class Channel:
    """A target's connection to one host, with its send buffer."""

    def __init__(
        self, connection: Connection, options: ProtocolOptions, buffers: BufferPool
    ) -> None:
        self.connection = connection
        self.options = options
        self.buffers = buffers
        self.declared_uids: frozenset[int] = frozenset()
        """The counters in the latest directory that this host was sent."""
        self.has_had_the_timeline = False
        self.is_blocked = False
        """Whether the connection had no room at the last flush."""
        self.is_in_a_write = False
        """Stays True if a write raises. How much it sent is unknown, so nothing can follow it."""
        self.problems = ProblemLog()
        self._framer = wire.Framer(options.byte_order)
        self._has_more_input = False

    def encode(self, packet: wire.Packet) -> bytes:
        return wire.encode(
            packet, self.options.byte_order, thread_id_size=self.options.thread_id_size
        )

    def encode_messages(self, messages: Iterable[wire.Message]) -> bytes:
        """Return `messages` in as many packets as they need (T-TL-STRUCTURE-LARGE)."""
        order, thread_id_size = self.options.byte_order, self.options.thread_id_size
        bodies = _bodies(
            wire.encode_message(m, order, thread_id_size=thread_id_size) for m in messages
        )
        word = wire.PacketType.TIMELINE_MESSAGES.word
        return b"".join(wire.Header(word, len(body)).to_bytes(order) + body for body in bodies)

    def send(self, packet: wire.Packet) -> None:
        """Queue a packet, however full the buffer is. Each is of a specified type (T-FRAME-KNOWN)."""
        self.send_bytes(self.encode(packet))
        if isinstance(packet, wire.CounterDirectory):
            self.declared_uids = frozenset(uid for each in packet.counters for uid in each.uids)

    def send_messages(self, messages: Iterable[wire.Message]) -> None:
        """Queue timeline messages, however full the buffer is."""
        self.send_bytes(self.encode_messages(messages))

    def send_bytes(self, packets: bytes, *, essential: bool = True) -> bool:
        """Queue encoded packets, and say whether there was room. Essential ones always have room."""
        if not self.buffers.reserve(len(packets), essential=essential):
            return False
        self.buffers.commit(packets)
        return True

    def commands(self) -> Iterator[wire.Frame]:
        """Yield the commands that have arrived whole. The framer keeps the rest (T-READ-SPLIT).

        Raises OSError if the host has gone. Raises ProtocolError if a header announces more than
        16 MiB, or if the host goes on sending commands and leaves too many replies unread.
        """
        budget = _INPUT_PER_POLL
        while budget > 0 and (data := self.connection.receive()):
            budget -= len(data)
            for frame in self._framer.feed(data):
                yield frame
                self._check_backlog()
        self._has_more_input = budget <= 0

    def flush(self) -> None:
        """Send what is buffered now, as far as the connection has room."""
        if self.is_in_a_write:
            raise ConnectionError("a write was interrupted, so it isn't known how much was sent")
        self.is_blocked = False
        left = self.buffers.backlog
        while left > 0 and not self.is_blocked:
            self.is_in_a_write = True
            sent = self.connection.send(self.buffers.read())
            self.buffers.mark_read(sent)
            self.is_in_a_write = False
            left -= sent
            self.is_blocked = sent == 0
        self._check_backlog()

    def deadline(self, now: int) -> int | None:
        """When to poll even if the connection doesn't become ready."""
        is_busy = self._has_more_input or (self.buffers.backlog > 0 and not self.is_blocked)
        return earliest(now if is_busy else None, self.connection.deadline())

    def close(self, *, linger: bool) -> None:
        """Send what can be sent, with `linger` waiting a little for a slow host, and hang up."""
        try:
            with suppress(OSError, wire.LimitExceeded):
                self.flush()
                while linger and self.buffers.backlog and self.connection.linger():
                    self.flush()
            if linger and (lost := self.buffers.backlog):
                self.problems.warn("unsent", f"the host didn't take the last {lost:,} bytes")
        finally:
            self.connection.close()

    def _check_backlog(self) -> None:
        if self.buffers.backlog > self.buffers.limit + _MAX_EXCESS:
            raise wire.LimitExceeded(f"the host has left {self.buffers.backlog:,} bytes unread")


def _bodies(messages: Iterable[bytes]) -> Iterator[bytearray]:
    """Group messages into bodies. No message is split between two packets (T-TL-LAYOUT)."""
    body = bytearray()
    for message in messages:
        if body and len(body) + len(message) > _TIMELINE_BODY:
            yield body
            body = bytearray()
        body += message
    if body:
        yield body
