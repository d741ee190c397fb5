"""Faults in how a host meets a target."""

from dataclasses import replace

from pipeprof_conformance.judging.transcript import MILLISECOND
from pipeprof_ref import wire
from pipeprof_ref.host import Session

from .parts import Withholding, Wrapper
from .registry import fault

_ACK = wire.encode(wire.ConnectionAck())


@fault("H-ACK")
class NeverAcks(Session):
    """Reads the metadata, and says nothing."""

    def send(self, command: wire.Packet) -> None:
        pass


@fault("H-ACK")
class AcksTwice(Session):
    """Sends two acks for one metadata packet."""

    def greet(self, metadata: wire.StreamMetadata) -> None:
        super().greet(metadata)
        self.send(wire.ConnectionAck())


@fault("H-ACK")
class CommandBeforeAck(Session):
    """Asks for the directory, and only then acknowledges."""

    def greet(self, metadata: wire.StreamMetadata) -> None:
        super().greet(metadata)
        self.request_directory()
        self.outbox.reverse()


@fault("H-ACK")
class AcksLate(Withholding):
    """Turns to a new target 50 ms after the deadline for its ack."""

    def is_deaf(self) -> bool:
        return self.clock() < self.opened + 3050 * MILLISECOND


@fault("H-ACK")
class NeedsVersionOneExactly(Session):
    """Hangs up on any stream version but 1.0.0."""

    def greet(self, metadata: wire.StreamMetadata) -> None:
        if metadata.version != wire.Version():
            raise wire.ProtocolError(f"its version is {metadata.version}")
        super().greet(metadata)


@fault("H-META-REJECT")
class ReadsAnEightBitMajor(Session):
    """Drops the top two bits of the major version."""

    def greet(self, metadata: wire.StreamMetadata) -> None:
        super().greet(replace(metadata, version=wire.Version(metadata.version.major & 0xFF)))


@fault("H-ACK-WAIT")
class AcksOnTimeout(Wrapper):
    """Stops waiting for the metadata after 300 ms, and acknowledges without it."""

    _has_acked = False

    def receive(self) -> bytes:
        data = super().receive()
        if (due := self.deadline()) and self.clock() >= due:
            self._has_acked = bool(super().send(_ACK))
        return data

    def send(self, data: bytes) -> int:
        return len(data) if self._has_acked and data == _ACK else super().send(data)

    def deadline(self) -> int | None:
        return None if self.received or self._has_acked else self.opened + 300 * MILLISECOND


@fault("H-META-REPEAT")
class RefusesRepeatedMetadata(Session):
    """Hangs up on a second metadata packet."""

    def read(self, frame: wire.Frame) -> wire.Packet | None:
        if self.metadata and frame.header.packet_type is wire.PacketType.STREAM_METADATA:
            raise wire.ProtocolError("it sent its metadata again")
        return super().read(frame)


@fault("H-META-REJECT")
class AcceptsAnyVersion(Session):
    """Acknowledges stream version 2, as GatordMock does."""

    def greet(self, metadata: wire.StreamMetadata) -> None:
        super().greet(replace(metadata, version=wire.Version()))


@fault("H-META-REJECT")
class IgnoresTheMagic(Wrapper):
    """Takes any magic number that isn't the big-endian one for the little-endian one."""

    def receive(self) -> bytes:
        data = super().receive()
        if self.received == len(data) >= 12 and not wire.byte_order_of(data):
            return data[:8] + wire.MAGIC.to_bytes(4, "little") + data[12:]
        return data


@fault("H-BYTE-ORDER")
class LittleEndianOnly(Session):
    """Hangs up on a big-endian target, which GatordMock can't serve either."""

    def read(self, frame: wire.Frame) -> wire.Packet | None:
        if frame.byte_order == "big":
            raise wire.ProtocolError("it is big-endian")
        return super().read(frame)


@fault("H-BYTE-ORDER")
class AnswersLittleEndian(Session):
    """Reads both byte orders, and always writes its own."""

    def send(self, command: wire.Packet) -> None:
        self.outbox.append(wire.encode(command, "little"))
