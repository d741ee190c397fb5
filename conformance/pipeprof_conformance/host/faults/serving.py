"""Faults in how a host keeps serving."""

import sys

from pipeprof_ref import wire
from pipeprof_ref.host import Session

from .parts import Withholding, Wrapper
from .registry import fault


def _die(reason: str) -> None:
    print(f"fatal: {reason}", file=sys.stderr)
    raise SystemExit(1)


@fault("H-DRAIN")
class StopsReading(Withholding):
    """Reads no more from a target once it has 100 KiB from it."""

    def is_deaf(self) -> bool:
        return self.received > 100 * 1024


@fault("H-DRAIN")
class ReadsOnlyTheMetadata(Withholding):
    """Reads nothing once it has acknowledged."""

    _has_sent = False

    def send(self, data: bytes) -> int:
        self._has_sent = True
        return super().send(data)

    def is_deaf(self) -> bool:
        return self._has_sent


@fault("H-SURVIVE")
class ExitsOnReset(Wrapper):
    """Exits when a target closes with commands unread, as gatord does."""

    def receive(self) -> bytes:
        try:
            return super().receive()
        except ConnectionResetError:
            _die("connection reset by a target")
            raise


@fault("H-SURVIVE")
class ExitsWhenATargetLeaves(Wrapper):
    """Takes the end of any target's stream for an error, and exits."""

    def close(self) -> None:
        super().close()
        _die("a target has gone")


@fault("H-SURVIVE")
class CrashesOnUndeclaredMessage(Session):
    """Dies on a message id that the timeline directory lacks, as GatordMock does."""

    def read(self, frame: wire.Frame) -> wire.Packet | None:
        packet = super().read(frame)
        if packet is None and frame.header.packet_type is wire.PacketType.TIMELINE_MESSAGES:
            _die("no such declaration")
        return packet


@fault("H-CONCURRENT")
class WaitsForMetadata(Withholding):
    """Serves nobody else while it waits for one target's metadata, as gatord does."""

    def is_deaf(self) -> bool:
        return any(not each.received for each in self.connections[: self.connections.index(self)])


@fault("H-CONCURRENT")
class OneTargetAtATime(Withholding):
    """Serves a target only when the one before has left."""

    def is_deaf(self) -> bool:
        return self is not self.connections[0]
