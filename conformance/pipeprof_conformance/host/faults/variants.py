"""Hosts that are unusual and legal. None may be blamed for anything."""

from collections.abc import Iterable
from dataclasses import replace

from pipeprof_conformance.host.lines import REQUIRED_KINDS, kind_of
from pipeprof_conformance.host.scripted_target import within_limits
from pipeprof_conformance.judging.transcript import MILLISECOND
from pipeprof_ref import wire
from pipeprof_ref.host import Session

from .parts import Rewriting, Withholding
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
        directory = self.directory or wire.CounterDirectory()
        super().select(period, within_limits(directory, self.counters))


@variant()
class PrintsNoOptionalLine(Session):
    """Prints only the four lines that every driven host prints."""

    @staticmethod
    def printed(line: str) -> str | None:
        return line if kind_of(line) in REQUIRED_KINDS else None


@variant()
class PrintsTraits(Session):
    """Prints `traits` and no other optional line, with a log of its own between them."""

    @staticmethod
    def printed(line: str) -> str | None:
        if kind_of(line) == "traits":
            return f"{line}\ncounter record read"
        return PrintsNoOptionalLine.printed(line)


@variant()
class RoundsMultipliers(Session):
    """Prints multipliers to six digits with an exponent, as C's `%.5e` does."""

    @staticmethod
    def printed(line: str) -> str | None:
        start, _, number = line.rpartition(" ")
        return f"{start} {float(number):.5e}" if kind_of(line) == "multiplier" else line


@variant()
class DropsWhatItMay(Rewriting):
    """Drops per-job captures, samples that the latest echo lacks, and repeated declarations."""

    def __init__(self) -> None:
        super().__init__()
        self._seen: set[wire.Message] = set()

    def rewrite(self, packet: wire.Packet) -> wire.Packet:
        match packet:
            case wire.PerJobCounterCapture():
                return replace(packet, samples=())
            case wire.PeriodicCounterCapture(_, samples):
                echoed = set(self.selection.uids)
                return replace(packet, samples=tuple(e for e in samples if e.uid in echoed))
            case wire.TimelineMessages(messages):
                new = tuple(each for each in messages if each not in self._seen)
                self._seen.update(new)
                return wire.TimelineMessages(new)
        return packet


@variant()
class SelectsOneThenAll(Session):
    """Follows each selection with one of a single counter, and then makes it again."""

    def select(self, period: int, uids: Iterable[int] | None = None) -> None:
        for some in (None, list(self.counters)[:1], None):
            super().select(period, some)


@variant()
class SlowToAck(Withholding):
    """Takes a second to turn to a new target."""

    def is_deaf(self) -> bool:
        return self.clock() < self.opened + 1000 * MILLISECOND
