"""Faults in how a host keeps serving."""

import fcntl
import sys
import termios

from pipeprof_conformance.harness.memory_host import HostEnd
from pipeprof_ref import wire
from pipeprof_ref.host import Session

from .parts import Withholding, Wrapper
from .registry import fault

_LEAKED: list[object] = []
"""Keeps connections from the garbage collector, which would close them."""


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


@fault("H-DRAIN")
class LeavesALoneHeader(Withholding):
    """Reads only when more than a header is waiting, as GatordMock does."""

    def is_deaf(self) -> bool:
        if isinstance(self.inner, HostEnd):
            return len(self.inner.incoming) == wire.HEADER_SIZE
        descriptor = self.inner.fileno()
        waiting = fcntl.ioctl(descriptor, termios.FIONREAD, bytes(4)) if descriptor else b""
        return int.from_bytes(waiting, sys.byteorder) == wire.HEADER_SIZE


@fault("H-SURVIVE")
class DiesOfABrokenPipe(Wrapper):
    """Dies when it writes to a target that doesn't read any more, as GatordMock does."""

    def send(self, data: bytes) -> int:
        try:
            return super().send(data)
        except BrokenPipeError:
            _die("broken pipe")
            raise


@fault("H-SURVIVE")
class HangsUpOnAll(Wrapper):
    """Ends every connection when it gives up on one target."""

    _has_left = _is_condemned = False

    def receive(self) -> bytes:
        if self._is_condemned:
            raise ConnectionError
        self._has_left = True
        data = super().receive()  # It raises once the target has left.
        self._has_left = False
        return data

    def close(self) -> None:
        for other in self.connections if not self._has_left else ():
            if isinstance(other, HangsUpOnAll):
                other._is_condemned = True
        super().close()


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


@fault("H-CLOSE")
class LeaksConnections(Wrapper):
    """Forgets a target that has left, and never closes its connection."""

    def close(self) -> None:
        self.connections.remove(self)
        _LEAKED.append(self.inner)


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


@fault("H-SEPARATE")
class SharesOneByteOrder(Wrapper):
    """Reads every target in the byte order of the newest, and so gives up on an older one."""

    byte_order: wire.ByteOrder | None = None

    def receive(self) -> bytes:
        data = super().receive()
        self.byte_order = self.byte_order or wire.byte_order_of(data)
        newest = getattr(self.connections[-1], "byte_order", None)
        if data and newest and self.byte_order not in (None, newest):
            raise ConnectionError
        return data
