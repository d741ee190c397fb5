"""Hosts that are unusual and legal. None may be blamed for anything."""

from collections import Counter
from collections.abc import Iterable, Iterator

from pipeprof_conformance.judging.transcript import MILLISECOND
from pipeprof_ref import wire
from pipeprof_ref.host import Session

from .parts import Withholding
from .registry import variant

_GATORD_PERIOD = 1000


@variant()
class GatordCapturing(Session):
    """Sends what gatord sends to a target that connects during a capture."""

    def greet(self, metadata: wire.StreamMetadata) -> None:
        super().greet(metadata)
        self.send(wire.ActivateTimeline())
        self.send(wire.PeriodicCounterSelection())

    def activate_timeline(self) -> None:
        pass

    def select(self, period: int, uids: Iterable[int] | None = None) -> None:
        if self.counters:
            super().select(_GATORD_PERIOD)
        else:
            self.send(wire.PeriodicCounterSelection())


@variant(can_be_driven=False)
class GatordIdle(Session):
    """Sends what gatord sends to a target while it isn't capturing."""

    def greet(self, metadata: wire.StreamMetadata) -> None:
        super().greet(metadata)
        self.deactivate_timeline()
        self.send(wire.PeriodicCounterSelection())
        self.send(wire.PerJobCounterSelection())

    def activate_timeline(self) -> None:
        pass

    def select(self, period: int, uids: Iterable[int] | None = None) -> None:
        pass


@variant()
class AsksForTheDirectory(Session):
    """Requests the directory right behind its ack, though one comes unasked."""

    def greet(self, metadata: wire.StreamMetadata) -> None:
        super().greet(metadata)
        self.request_directory()


@variant()
class AcksEveryCopy(Session):
    """Acknowledges repeated metadata again."""

    def read(self, frame: wire.Frame) -> wire.Packet | None:
        if self.metadata and frame.header.packet_type is wire.PacketType.STREAM_METADATA:
            self.send(wire.ConnectionAck())
        return super().read(frame)


@variant()
class JoinsCommands(Session):
    """Writes its ack and its first commands together, and selects per job too."""

    def greet(self, metadata: wire.StreamMetadata) -> None:
        super().greet(metadata)
        self.deactivate_timeline()
        self.select_per_job(1)
        joined = b"".join(self.outbox)
        self.outbox.clear()
        self.outbox.append(joined)


@variant()
class IgnoresWrongVersions(Session):
    """Neither acknowledges a wrong stream version, nor hangs up on it."""

    def greet(self, metadata: wire.StreamMetadata) -> None:
        if metadata.version.major == 1:
            super().greet(metadata)


@variant()
class KeepsToSetLimits(Session):
    """Selects no more counters of a set than can run at once."""

    def select(self, period: int, uids: Iterable[int] | None = None) -> None:
        sets = self.directory.counter_sets if self.directory else ()
        limits, taken = {each.uid: each.count for each in sets}, Counter[int]()
        chosen = []
        for uid, counter in self.counters.items():
            taken[counter.counter_set_uid] += 1
            if taken[counter.counter_set_uid] <= limits.get(counter.counter_set_uid, 1 << 16):
                chosen.append(uid)
        super().select(period, chosen)


@variant()
class PrintsTraits(Session):
    """Prints the optional `traits` lines, and a log of its own between the others."""

    @staticmethod
    def more_lines(packet: wire.Packet) -> Iterator[str]:
        if isinstance(packet, wire.CounterDirectory):
            yield "counter directory read"
            for uid, each in packet.by_uid().items():
                traits = (
                    each.device_uid,
                    each.counter_set_uid,
                    each.counter_class,
                    each.interpolation,
                )
                yield f"traits {uid} {' '.join(map(str, traits))}"


@variant()
class SlowToAck(Withholding):
    """Takes a second to turn to a new target."""

    def is_deaf(self) -> bool:
        return self.clock() < self.opened + 1000 * MILLISECOND
