"""Faults in periodic captures."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from pipeprof_conformance.judging.transcript import SECOND
from pipeprof_conformance.target.reference import SimulatedBackend, initialise
from pipeprof_ref.target import BufferPool, Reading, Service
from pipeprof_ref.wire import CounterClass, Packet, PacketType, PeriodicCounterCapture, Sample

from .edits import Selection, change_selection, on_selection, send_round
from .parts import Parts, bytes_of
from .registry import fault

_UNIX_TIME_AT_BOOT = 1_600_000_000 * SECOND


def _change_times(parts: Parts, change: Callable[[int], int]) -> None:
    parts.rewrite(PeriodicCounterCapture, lambda old: replace(old, timestamp=change(old.timestamp)))


@fault("T-CAP-LAYOUT")
def padded_captures(parts: Parts) -> None:
    """Pads the body of each capture to a multiple of 4 bytes."""
    parts.filters[PacketType.PERIODIC_COUNTER_CAPTURE] = lambda frame: bytes_of(
        frame, frame.body + bytes(-len(frame.body) % 4)
    )


@fault("T-CAP-SELECTED")
def selections_accumulate(parts: Parts) -> None:
    """Adds a selection's counters to those that it samples already."""

    def both(request: Selection, granted: Selection) -> Selection:
        uids = tuple(sorted({*granted.uids, *parts.service.selection.uids}))
        return replace(granted, uids=uids) if granted.is_running else Selection(0)

    change_selection(parts, sample=both)


@fault("T-CAP-SELECTED T-SEL-STOP")
def two_stale_rounds(parts: Parts) -> None:
    """Sends two rounds of the old selection after the echo, where one is allowed."""

    def obey(service: Service, request: Selection, granted: Selection) -> None:
        service.link.send(granted)
        if (old := service.selection) != granted:
            send_round(service, old)
            send_round(service, old)
        service.capture.select(granted)

    on_selection(parts, obey)


@fault("T-CAP-COMPLETE")
def backend_silent_after_pause(parts: Parts) -> None:
    """Never wakes a backend that was given period 0, as in Arm NN 23.08."""
    paused = parts.per_connection(set[int]())

    def sampled(request: Selection, granted: Selection) -> Selection:
        service = parts.service
        if not granted.period and service.selection.is_running:
            paused.update(uid for uid in service.selection.uids if service.backends.owner_of(uid))
        return replace(granted, uids=tuple(uid for uid in granted.uids if uid not in paused))

    change_selection(parts, sample=sampled)


@fault("T-CAP-COMPLETE")
def backend_slow_to_start(parts: Parts) -> None:
    """Has a backend whose first report comes 3.1 s after it is first selected."""

    class Slow(SimulatedBackend):
        ready: int | None = None

        def report(self, now: int) -> Iterable[Reading]:
            self.ready = self.ready or now + 31 * SECOND // 10
            return super().report(now) if now >= self.ready else ()

    parts.backend = Slow


@fault("T-CAP-COMPLETE")
def backend_dries_up(parts: Parts) -> None:
    """Has a backend that reports ten rounds after each selection, and then nothing."""

    class Drying(SimulatedBackend):
        left = 0

        def select(self, period: int, ids: Sequence[int]) -> None:
            super().select(period, ids)
            self.left = 10

        def report(self, now: int) -> Iterable[Reading]:
            self.left -= 1
            return super().report(now) if self.left >= 0 else ()

    parts.backend = Drying


@fault("T-CAP-RATE")
def samples_twice_as_often(parts: Parts) -> None:
    """Samples at half the period that it echoes."""
    change_selection(parts, sample=lambda _, old: replace(old, period=(old.period or 0) // 2))


@fault("T-CAP-ORDER")
def clock_steps_back(parts: Parts) -> None:
    """Stamps every fifth capture a quarter of a second too early."""
    times = parts.per_connection(list[int]())

    def unsteady(timestamp: int) -> int:
        times[:] = [*times[: len(times) % 5], timestamp]
        return timestamp - SECOND // 4 if len(times) == 5 else timestamp

    _change_times(parts, unsteady)


@fault("T-READ-BATCH T-TL-ACTIVATE T-TL-DIRECTORY-FIRST")
def buffers_newest_first(parts: Parts) -> None:
    """Sends the packets that wait in its buffers newest first.

    Replies to commands that came together are reversed, and labels overtake their directory.
    A burst is reversed too, and isn't tried once a mere batch has failed.
    """

    class Stack(BufferPool):
        def __init__(self, limit: int) -> None:
            super().__init__(limit)
            self.waiting: list[bytes] = []

        @property
        def backlog(self) -> int:
            return super().backlog + sum(map(len, self.waiting))

        def commit(self, packets: bytes) -> None:
            self.waiting.append(packets)

        def read(self) -> bytes:
            while self.waiting:
                super().commit(self.waiting.pop())
            return super().read()

    parts.buffers = Stack


@fault("T-CAP-CLOCK")
def wall_clock(parts: Parts) -> None:
    """Stamps samples with the time since 1970."""
    _change_times(parts, lambda timestamp: timestamp + _UNIX_TIME_AT_BOOT)


@fault("T-CAP-CLOCK T-CAP-TIME")
def microsecond_timestamps(parts: Parts) -> None:
    """Stamps samples in microseconds."""
    _change_times(parts, lambda timestamp: timestamp // 1000)


@fault("T-CAP-CLOCK T-CAP-ORDER T-CAP-TIME")
def period_as_timestamp(parts: Parts) -> None:
    """Sends the period in place of the timestamp, so a shorter period goes back in time."""
    _change_times(parts, lambda timestamp: parts.service.selection.period or 0)


@fault("T-CAP-DELTA")
def running_totals(parts: Parts) -> None:
    """Reports running totals in its delta counters."""
    totals: Counter[int] = Counter()

    def accumulate(capture: PeriodicCounterCapture) -> Packet:
        for uid, value in capture.samples:
            is_delta = parts.service.counters.counter(uid).counter_class == CounterClass.DELTA
            totals[uid] = (totals[uid] * is_delta + value) % 2**32
        return replace(
            capture, samples=tuple(Sample(uid, totals[uid]) for uid, _ in capture.samples)
        )

    parts.rewrite(PeriodicCounterCapture, accumulate)


@fault("T-CAP-DELTA")
def selection_clears_deltas(parts: Parts) -> None:
    """Forgets what a delta counter counted before it was selected."""

    def clearing(request: Selection, granted: Selection) -> Selection:
        counters, before = parts.service.counters, parts.service.selection
        for uid in granted.uids if not before.is_running else ():
            if counters.counter(uid).counter_class == CounterClass.DELTA:
                counters.value(uid).set(0)
        return granted

    change_selection(parts, sample=clearing)


@fault("T-CAP-ABSOLUTE")
def absolute_cleared_on_reading(parts: Parts) -> None:
    """Clears an application's absolute counter when it samples it, as Arm NN 23.08 does."""

    def register(service: Service) -> None:
        initialise(service)
        for counter in service.counters.directory().counters:
            value = service.counters.value(counter.uid)
            value.source = value.read_and_clear

    parts.initialiser = register
