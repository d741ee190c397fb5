"""Faults in how a host reads a good target."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from pipeprof_ref import wire
from pipeprof_ref.host import Session
from pipeprof_ref.wire import PacketType

from .parts import Rewriting, Wrapper
from .registry import fault
from .variants import KeepsToSetLimits, PrintsNoOptionalLine, PrintsTraits


def _with_counters(
    packet: wire.Packet, edit: Callable[[wire.Counter], wire.Counter]
) -> wire.Packet:
    if not isinstance(packet, wire.CounterDirectory):
        return packet
    categories = (replace(c, counters=tuple(map(edit, c.counters))) for c in packet.categories)
    return replace(packet, categories=tuple(categories))


def _swapped(counter: wire.Counter) -> wire.Counter:
    return replace(
        counter,
        device_uid=counter.counter_set_uid,
        counter_set_uid=counter.device_uid,
        counter_class=counter.interpolation,
        interpolation=counter.counter_class,
    )


@fault("H-READ-SPLIT")
class LosesPartialPackets(Wrapper):
    """Forgets the start of a packet whose rest hasn't come yet. GatordMock loses data so too."""

    _byte_order: wire.ByteOrder | None = None

    def receive(self) -> bytes:
        data = super().receive()
        while data and not self._is_whole(data):
            if not (more := super().receive()):
                return b""
            data += more
        return data

    def _is_whole(self, data: bytes) -> bool:
        framer = wire.Framer(self._byte_order)
        for _ in framer.feed(data):
            self._byte_order = framer.byte_order
        return not framer.pending


@fault("H-READ-UNKNOWN")
class HangsUpOnUnknown(Session):
    """Hangs up on an unknown packet, as gatord and GatordMock do."""

    def read(self, frame: wire.Frame) -> wire.Packet | None:
        if frame.header.packet_type is None:
            raise wire.ProtocolError(f"it sent {frame.header.label}")
        return super().read(frame)


@fault("H-READ-UNKNOWN")
class ReadsEightBitIds(Session):
    """Drops the top two bits of a packet's id, and so takes an unknown packet for a known one."""

    def read(self, frame: wire.Frame) -> wire.Packet | None:
        header = replace(frame.header, type_word=frame.header.type_word & ~0x0300_0000)
        return super().read(replace(frame, header=header))


@fault("H-READ-LARGE")
class ReadsSixteenBitLengths(Session):
    """Keeps only as much of a body as the low 16 bits of its length say."""

    def read(self, frame: wire.Frame) -> wire.Packet | None:
        return super().read(replace(frame, body=frame.body[: len(frame.body) & 0xFFFF]))


@fault("H-DIRECTORY")
class ReadsEightBitDevices(Rewriting):
    """Drops the high byte of a counter's device uid."""

    def rewrite(self, packet: wire.Packet) -> wire.Packet:
        return _with_counters(packet, lambda each: replace(each, device_uid=each.device_uid & 0xFF))


@fault("H-DIRECTORY")
class WholeMultipliers(Rewriting):
    """Keeps a multiplier in an integer."""

    def rewrite(self, packet: wire.Packet) -> wire.Packet:
        return _with_counters(packet, lambda each: replace(each, multiplier=int(each.multiplier)))


@fault("H-DIRECTORY")
class InventsUnits(Rewriting):
    """Follows the offset 0, which means that a counter has no units."""

    def rewrite(self, packet: wire.Packet) -> wire.Packet:
        return _with_counters(packet, lambda each: replace(each, units=each.units or "x"))


@fault("H-DIRECTORY")
class AssumesTheUsualLayout(Session):
    """Takes the device table to follow the first six words, whatever its offset says."""

    def read(self, frame: wire.Frame) -> wire.Packet | None:
        if frame.header.packet_type is PacketType.COUNTER_DIRECTORY:
            offset = (24).to_bytes(4, frame.byte_order)
            frame = replace(frame, body=frame.body[:4] + offset + frame.body[8:])
        return super().read(frame)


@fault("H-DIRECTORY")
class IgnoresMaxUid(Rewriting):
    """Sees only the first core of a per-core counter, as GatordMock does."""

    def rewrite(self, packet: wire.Packet) -> wire.Packet:
        return _with_counters(packet, lambda each: replace(each, max_uid=each.uid))


@fault("H-DIRECTORY")
class MisreadsDevices(Rewriting):
    """Gets device uids wrong, as GatordMock does, and hangs up when a counter's isn't found."""

    def rewrite(self, packet: wire.Packet) -> wire.Packet:
        if isinstance(packet, wire.CounterDirectory):
            believed = {0, *(device.cores for device in packet.devices)}
            if any(counter.device_uid not in believed for counter in packet.counters):
                raise wire.ProtocolError("a counter names an undeclared device")
        return packet


@fault("H-DIRECTORY")
class SwapsHalves(Rewriting, KeepsToSetLimits, PrintsNoOptionalLine):
    """Swaps device with set and class with interpolation, and so keeps to the wrong limits."""

    def rewrite(self, packet: wire.Packet) -> wire.Packet:
        return _with_counters(packet, _swapped)


@fault("H-DIRECTORY")
class PrintsSwappedHalves(Rewriting, PrintsTraits):
    """Swaps device with set and class with interpolation, which its `traits` lines show."""

    def rewrite(self, packet: wire.Packet) -> wire.Packet:
        return _with_counters(packet, _swapped)


@fault("H-DIRECTORY")
class RefusesAnEmptyDirectory(Rewriting):
    """Hangs up on a target that has no counters yet."""

    def rewrite(self, packet: wire.Packet) -> wire.Packet:
        if packet == wire.CounterDirectory():
            raise wire.ProtocolError("it has no counters")
        return packet


@fault("H-DIRECTORY H-TIMELINE")
class DiscardsEverything(Session):
    """Acknowledges, and throws the rest away. It selects nothing, so it has no sample to lose."""

    def receive(self, data: bytes) -> Iterator[wire.Packet]:
        packets: Iterable[wire.Packet] = () if self.metadata else super().receive(data)
        return (each for each in packets if isinstance(each, wire.StreamMetadata))


@fault("H-CAPTURE")
class SignedValues(Rewriting):
    """Reads counter values as signed."""

    def rewrite(self, packet: wire.Packet) -> wire.Packet:
        if not isinstance(packet, wire.PeriodicCounterCapture):
            return packet
        samples = (wire.Sample(uid, (value ^ 2**31) - 2**31) for uid, value in packet.samples)
        return replace(packet, samples=tuple(samples))


@fault("H-CAPTURE")
class SignedSampleTimes(Rewriting):
    """Reads the time of a capture as signed."""

    def rewrite(self, packet: wire.Packet) -> wire.Packet:
        if not isinstance(packet, wire.PeriodicCounterCapture):
            return packet
        return replace(packet, timestamp=(packet.timestamp ^ 2**63) - 2**63)


@fault("H-CAPTURE")
class DropsEarlierCaptures(Rewriting):
    """Drops a capture that is stamped before the last one, though it is of other counters."""

    _latest = 0

    def rewrite(self, packet: wire.Packet) -> wire.Packet:
        if not isinstance(packet, wire.PeriodicCounterCapture):
            return packet
        self._latest = max(self._latest, packet.timestamp)
        return packet if packet.timestamp == self._latest else replace(packet, samples=())
