"""Faults that show where a SHOULD is tested, and go beyond what that SHOULD excuses."""

from pipeprof_ref import wire
from pipeprof_ref.host import Session

from .parts import Wrapper
from .registry import fault


@fault("H-READ-LARGE")
class RefusesTheAnnouncedMaximum(Session):
    """Hangs up on any body of exactly the announced maximum."""

    _maximum = -1

    def read(self, frame: wire.Frame) -> wire.Packet | None:
        if len(frame.body) == self._maximum:
            raise wire.ProtocolError("it sent too long a body")
        if isinstance(packet := super().read(frame), wire.StreamMetadata):
            self._maximum = packet.max_body_length
        return packet


@fault("H-READ-UNKNOWN H-SURVIVE")
class DiesOfAnUnknownPacket(Session):
    """Exits at a packet of a type that it doesn't know."""

    def read(self, frame: wire.Frame) -> wire.Packet | None:
        if frame.header.packet_type is None:
            raise SystemExit(1)
        return super().read(frame)


@fault("H-SEPARATE H-SELECT-KNOWN")
class KnowsTargetsByPid(Wrapper):
    """Finds a target's connection by its pid, and so sends its selections to the first with that pid."""

    pid = b""

    def receive(self) -> bytes:
        data = super().receive()
        self.pid = self.pid or data[20:24]
        return data

    def send(self, data: bytes) -> int:
        same = (e for e in self.connections if self.pid and getattr(e, "pid", b"") == self.pid)
        is_selection = data[2:3] == b"\x04"
        return (next(same, self) if is_selection else self).inner.send(data)
