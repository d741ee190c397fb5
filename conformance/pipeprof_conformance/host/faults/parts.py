"""The reference host's exchangeable parts, and bases for their replacements."""

from collections.abc import Callable
from dataclasses import dataclass, field

from pipeprof_conformance.host.reference import host_observer
from pipeprof_ref import wire
from pipeprof_ref.host import Observer, Session
from pipeprof_ref.transport import Clock, Connection, ConnectionWrapper, earliest

_RETRY = 5_000_000


class Wrapper(ConnectionWrapper):
    """A connection that knows the time, and the host's other connections."""

    def __init__(self, inner: Connection, clock: Clock, connections: list["Wrapper"]) -> None:
        super().__init__(inner)
        self.clock, self.connections = clock, connections
        self.opened = clock()
        self.received = 0
        connections.append(self)

    def receive(self) -> bytes:
        data = super().receive()
        self.received += len(data)
        return data

    def close(self) -> None:
        self.connections.remove(self)
        super().close()


class Withholding(Wrapper):
    """Leaves what has arrived unread for as long as `is_deaf`."""

    def is_deaf(self) -> bool:
        return False

    def receive(self) -> bytes:
        return b"" if self.is_deaf() else super().receive()

    def fileno(self) -> int | None:
        return None if self.is_deaf() else super().fileno()

    def deadline(self) -> int | None:
        return earliest(self.clock() + _RETRY, super().deadline())


class Rewriting(Session):
    """A session that misreads: it takes each packet to hold what `rewrite` makes of it."""

    def rewrite(self, packet: wire.Packet) -> wire.Packet:
        return packet

    def read(self, frame: wire.Frame) -> wire.Packet | None:
        if (packet := super().read(frame)) is None:
            return None
        packet = self.rewrite(packet)
        if isinstance(packet, wire.CounterDirectory):
            self.directory, self.counters = packet, packet.by_uid()
        return packet


@dataclass
class HostParts:
    clock: Clock
    show: Callable[[str], object]
    driven: bool = True
    echo: bool = False
    session: type[Session] = Session
    connection: type[Wrapper] = Wrapper
    printed: Callable[[str], str | None] = lambda line: line
    """What it prints in place of each of the reference's lines, if anything."""
    connections: list[Wrapper] = field(default_factory=list)

    def wrap(self, inner: Connection) -> Connection:
        return self.connection(inner, self.clock, self.connections)

    def observer(self) -> Observer:
        return host_observer(driven=self.driven, echo=self.echo, show=self._show)

    def _show(self, text: str) -> None:
        if lines := list(filter(None, map(self.printed, text.split("\n")))):
            self.show("\n".join(lines))
