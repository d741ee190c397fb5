"""Passes one target's connection on to the host, so that neither end can tell.

No byte is held here. It is looked at in the sender's socket, and taken from there only once the
receiver's has accepted it. So a receiver that stops reading holds its sender up, and a byte has just
one time in the transcript.
"""

import select
import socket
from bisect import bisect_right
from contextlib import suppress

from pipeprof_conformance.harness.host_link import unread_by_peer
from pipeprof_conformance.harness.keeper import let_go
from pipeprof_conformance.judging.transcript import MILLISECOND, Blocked, Closed, HeldUp, Wrote
from pipeprof_conformance.model.requirements import Role
from pipeprof_ref import wire
from pipeprof_ref.transport import SocketConnection

from .log import Log

STALL = 50 * MILLISECOND
"""A shorter delay is the ordinary scheduling of a machine."""

_ATOMIC_WRITE = 32 * 1024
"""A Unix socket takes a write of up to this size whole, or not at all."""
_HARMLESS_BACKLOG = {"target": 4096, "host": 48}
"""So many bytes can wait out a stall, and neither fill a socket nor reach a target as a burst."""
_HALF_FULL = 64 * 1024

_window = memoryview(bytearray(1 << 20))


class _End:
    """Our socket towards the target, or towards the host."""

    def __init__(self, role: Role, connection: socket.socket) -> None:
        connection.setblocking(False)
        self.role, self.socket = role, connection
        self.has_stopped_writing = self.has_closed = self.has_left_bytes_unread = False
        self._poll = select.poll()
        self._poll.register(connection, select.POLLRDHUP)

    def look(self) -> None:
        for _, events in self._poll.poll(0):
            self.has_stopped_writing = True
            self.has_closed |= bool(events & select.POLLHUP)
            self.has_left_bytes_unread |= bool(events & select.POLLERR)

    def peek(self) -> memoryview:
        """The bytes that wait in the socket. The view is valid until the next call on any `_End`."""
        try:
            return _window[: self.socket.recv_into(_window, 0, socket.MSG_PEEK)]
        except BlockingIOError:
            pass
        except OSError:
            self.has_closed = self.has_stopped_writing = self.has_left_bytes_unread = True
        return _window[:0]

    def discard(self, size: int) -> None:
        with suppress(OSError):
            while size and (taken := self.socket.recv_into(_window, size)):
                size -= taken


class _PacketEnds:
    """Where a target's packets end. Some hosts fail on a packet in pieces, so we cut none."""

    def __init__(self) -> None:
        self.metadata: wire.Frame | None = None
        self._framer: wire.Framer | None = wire.Framer()
        self._ends: list[int] = []
        self._seen = 0

    def see(self, offset: int, data: memoryview) -> None:
        """Take in the bytes from `offset` on, of which the first may have been seen before."""
        del self._ends[: bisect_right(self._ends, offset)]
        new, self._seen = data[self._seen - offset :], offset + len(data)
        try:
            for frame in self._framer.feed(bytes(new)) if self._framer else ():
                self.metadata = self.metadata or frame
                self._ends.append(frame.end)
        except wire.ProtocolError:
            self._framer = None

    def one_write(self, offset: int) -> int:
        """How many of the bytes from `offset` on to send in one write."""
        first, fitting = (bisect_right(self._ends, offset + more) for more in (0, _ATOMIC_WRITE))
        if self._seen - offset <= _ATOMIC_WRITE or first == len(self._ends):
            return self._seen - offset
        return self._ends[max(fitting - 1, first)] - offset


class _RelayedDirection:
    """Passes on the bytes that one end sends to the other."""

    def __init__(self, source: _End, sink: _End, number: int, log: Log, patience: int) -> None:
        self.source, self._sink, self._number, self._log = source, sink, number, log
        self.packets = _PacketEnds()
        self.passed = 0
        self.is_drained = True
        """Whether all that the source had sent has been passed on, or never can be."""
        self._is_shut = False
        self._kept = 0
        """1 while the last byte that was passed on is also still in the source's socket.

        It stays until the sink has read it. If the sink closes first, our close then resets the
        source's connection, as the sink's would have. gatord dies of that.
        """
        self._patience = patience
        self._unread, self._read_at = 0, log.now()
        self._drained_at = log.now()
        self._backlog, self._was_refused = 0, False

    def pump(self) -> None:
        self._follow_reading()
        if self._is_shut or self._sink.has_closed:
            self.is_drained = True
            return
        self.source.look()  # First, so that whatever it wrote before it closed is seen below.
        waiting = self.source.peek()[self._kept :]
        self._backlog = max(self._backlog, len(waiting))
        self.is_drained = self._pass(waiting) == len(waiting)
        if self.is_drained:
            self.note_delay()
        if self.is_drained and self.source.has_stopped_writing and not self.source.has_closed:
            self._shut(self.source, self._sink, socket.SHUT_WR)

    def note_delay(self) -> None:
        """Record a `HeldUp` if the sender may have had to wait since its socket was last empty."""
        now, sender = self._log.now(), self.source.role
        is_piled_up = self._was_refused or self._backlog > _HARMLESS_BACKLOG[sender]
        if self._backlog >= _HALF_FULL or (is_piled_up and now - self._drained_at > STALL):
            self._log.record(
                HeldUp, now - self._drained_at, sender, self._number, self._was_refused
            )
        self._drained_at, self._backlog, self._was_refused = now, 0, False

    def _pass(self, waiting: memoryview) -> int:
        """Send what the sink takes, and return how much that is."""
        self.packets.see(self.passed, waiting)
        done = 0
        try:
            if not waiting:  # This sends nothing, and fails if the sink has shut its reading side.
                self._sink.socket.send(b"", socket.MSG_NOSIGNAL)
            while data := waiting[done : done + self.packets.one_write(self.passed)]:
                before = self._log.now()
                sent = self._sink.socket.send(data, socket.MSG_NOSIGNAL)
                self._log.record(
                    Wrote, self.source.role, bytes(data[:sent]), self._number, at=before
                )
                done, self.passed = done + sent, self.passed + sent
        except BlockingIOError:
            self._was_refused = True
        except OSError:
            self._sink.look()
            if not self._sink.has_closed:
                self._shut(self._sink, self.source, socket.SHUT_RD)
        if done:
            self.source.discard(self._kept + done - 1)
            self._kept, self._unread = 1, unread_by_peer(self._sink.socket)
        return done

    def _shut(self, by: _End, other: _End, how: int) -> None:
        """One end has shut its side of this direction. Let the other see that."""
        self._is_shut = True
        self._log.record(
            Closed, by.role, self._number, how == socket.SHUT_RD, how == socket.SHUT_WR
        )
        with suppress(OSError):
            other.socket.shutdown(how)

    def _follow_reading(self) -> None:
        unread, now = unread_by_peer(self._sink.socket), self._log.now()
        self._sink.look()  # Afterwards, since a close also empties its socket.
        if not (unread or self._sink.has_left_bytes_unread):
            self.source.discard(self._kept)
            self._kept = 0
        if not unread or unread < self._unread:
            self._read_at = now
        elif self._sink.role == "host" and now - self._read_at > self._patience:
            self._log.record(Blocked, now - self._read_at, self._number)
            self._read_at = now
        self._unread = unread


class Relay:
    """A target's connection, and the one that we have made to the host for it."""

    def __init__(
        self, target: socket.socket, host: socket.socket, number: int, log: Log, patience: int
    ) -> None:
        """A host that reads nothing for longer than `patience` is recorded as blocking."""
        self.number, self._log = number, log
        self._target, self._host = _End("target", target), _End("host", host)
        self.to_target = _RelayedDirection(self._host, self._target, number, log, patience)
        self.to_host = _RelayedDirection(self._target, self._host, number, log, patience)
        self.is_open = True

    @property
    def has_ended_abruptly(self) -> bool:
        return self._target.has_left_bytes_unread or not self.to_target.passed

    def pump(self) -> None:
        """Pass on all that can be passed on now."""
        # The host comes first, so that what it wrote unprompted doesn't look like an answer.
        for direction in (self.to_target, self.to_host):
            direction.pump()
        for direction, other in ((self.to_target, self._target), (self.to_host, self._host)):
            if direction.source.has_closed:
                direction.pump()
                if direction.is_drained:
                    self._pass_close(direction.source, other)
                    return

    def note_delays(self) -> None:
        for direction in (self.to_target, self.to_host):
            direction.note_delay()

    def _pass_close(self, closed: _End, other: _End) -> None:
        self.note_delays()
        is_reset = closed.has_left_bytes_unread
        self._log.record(Closed, closed.role, self.number, False, False, is_reset)
        closed.socket.close()
        (other.socket if is_reset else SocketConnection(other.socket)).close()
        self.is_open = False

    def leave(self) -> str:
        """Close the host's connection, and let go of the target's. Returns the notice of `let_go`."""
        frame, metadata = self.to_host.packets.metadata, None
        with suppress(wire.ProtocolError):
            metadata = wire.decode(frame) if frame else None
        SocketConnection(self._host.socket).close()
        self.is_open = False
        return let_go(self._target.socket, metadata)
