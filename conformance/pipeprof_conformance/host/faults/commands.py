"""Faults in a host's commands."""

from collections.abc import Iterable

from pipeprof_conformance.judging.transcript import MILLISECOND
from pipeprof_ref import wire
from pipeprof_ref.host import Session

from .parts import Wrapper
from .registry import fault


@fault("H-COMMANDS")
class SendsAnUnknownCommand(Session):
    """Follows its ack with a packet of its own invention."""

    def greet(self, metadata: wire.StreamMetadata) -> None:
        super().greet(metadata)
        self.send(wire.RawPacket(0, 42, b"ping"))


@fault("H-COMMANDS")
class ActivateWithABody(Session):
    """Gives activate_timeline a flag, which it doesn't have."""

    def activate_timeline(self) -> None:
        self.send(wire.RawPacket(0, wire.PacketType.ACTIVATE_TIMELINE.packet_id, b"\1\0\0\0"))


@fault("H-COMMANDS")
class OddSelection(Session):
    """Ends each selection with a stray byte."""

    def send(self, command: wire.Packet) -> None:
        super().send(command)
        if isinstance(command, wire.PeriodicCounterSelection):
            super().send(wire.RawPacket(0, 4, self.outbox.pop()[wire.HEADER_SIZE :] + b"\0"))


@fault("H-WHOLE-WRITE")
class HeaderThenBody(Wrapper):
    """Writes a command's header, and its body 50 ms later."""

    _body_due: int | None = None

    def send(self, data: bytes) -> int:
        if self._body_due is None:
            if len(data) > wire.HEADER_SIZE:
                self._body_due = self.clock() + 50 * MILLISECOND
            return super().send(data[: wire.HEADER_SIZE])
        if self.clock() < self._body_due:
            return 0
        self._body_due = None
        return super().send(data)

    def fileno(self) -> int | None:
        return None if self._body_due else super().fileno()

    def deadline(self) -> int | None:
        return self._body_due


@fault("H-SELECT-KNOWN")
class SelectsAnUndeclaredUid(Session):
    """Selects the lowest uid that the target doesn't have, with all that it has."""

    def select(self, period: int, uids: Iterable[int] | None = None) -> None:
        extra = min(set(range(len(self.counters) + 1)) - self.counters.keys())
        self.send(wire.PeriodicCounterSelection(period, tuple(sorted({*self.counters, extra}))))
