"""One target, served over one connection."""

from pipeprof_ref.transport.interface import Connection, earliest
from pipeprof_ref.wire import LimitExceeded, ProtocolError

from .observer import Observer
from .session import Session, log

_INPUT_PER_POLL = 64 * 1024
"""After this much input, other targets get their turn (H-DRAIN)."""

_MAX_UNSENT_COMMANDS = 100_000


class Conversation:
    """The host's end of one connection, which moves bytes to and from a `Session`.

    It passes the target's packets to an `Observer`. It never blocks, and reads no clock.
    """

    def __init__(
        self, connection: Connection, observer: Observer, session: Session | None = None
    ) -> None:
        self.connection = connection
        self.observer = observer
        self.session = session or Session()

    @property
    def is_closed(self) -> bool:
        return self.session.state == "Closed"

    @property
    def is_blocked(self) -> bool:
        """Whether commands wait for room in the connection."""
        return bool(self.session.outbox)

    def poll(self, now: int) -> int | None:
        """Read and write without blocking. Return the time at which to poll again, or None.

        A target's fault ends only this conversation (H-SURVIVE), and so does the end of its stream
        (H-CLOSE). An observer's exception goes to the caller.
        """
        if self.is_closed:
            return None
        try:
            has_more = self._read()
            deadline = self.observer.poll(self.session, now)
            self._write()
        except (_TargetGone, ProtocolError) as error:
            if isinstance(error, ProtocolError):
                log.warning("hanging up on a target: %s", error)
            self.close()
            return None
        if self.observer.is_finished and not self.is_blocked:
            self.close()
            return None
        return earliest(now if has_more else None, deadline, self.connection.deadline())

    def close(self) -> None:
        if not self.is_closed:
            self.session.close()
            self.connection.close()
            self.observer.on_close(self.session)

    def _read(self) -> bool:
        """Pass the packets that have arrived to the observer. Return whether more may wait."""
        budget = _INPUT_PER_POLL
        while budget > 0:
            try:
                data = self.connection.receive()
            except OSError as error:
                raise _TargetGone from error
            if not data:
                return False
            budget -= len(data)
            for packet in self.session.receive(data):
                self.observer.on_packet(self.session, packet)
                self._write()
        return True

    def _write(self) -> None:
        """Pass each command to the connection in one call (H-WHOLE-WRITE)."""
        outbox = self.session.outbox
        try:
            while outbox and (sent := self.connection.send(outbox[0])):
                if rest := outbox.popleft()[sent:]:
                    outbox.appendleft(rest)
        except OSError:
            # The target has stopped reading, and what it sent before that is still worth having.
            outbox.clear()
        if len(outbox) > _MAX_UNSENT_COMMANDS:
            raise LimitExceeded(f"it has left {len(outbox):,} commands unread")


class _TargetGone(Exception):
    """The target has closed the connection."""
