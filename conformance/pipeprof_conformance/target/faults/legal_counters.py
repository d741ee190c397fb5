"""Legal variants with unusual counters, periods and captures."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from pipeprof_conformance.target.reference import SimulatedBackend, initialise
from pipeprof_ref.target import Handler, Reading, Service
from pipeprof_ref.wire import CounterDirectory, Packet, PacketType, PeriodicCounterCapture

from .parts import Parts
from .registry import variant


@variant
def high_uids(parts: Parts) -> None:
    """Has its counters at the top of the range of uids, up to 65535."""
    reference = Service()
    initialise(reference)
    parts.configure(first_counter_uid=2**16 - len(reference.counters))


@variant
def records_reversed(parts: Parts) -> None:
    """Lists its categories and their counters backwards."""

    def backwards(directory: CounterDirectory) -> CounterDirectory:
        categories = (replace(each, counters=each.counters[::-1]) for each in directory.categories)
        return replace(directory, categories=tuple(categories)[::-1])

    parts.rewrite(CounterDirectory, backwards)


@variant
def no_counters(parts: Parts) -> None:
    """Has an empty category, and no counter at all."""
    parts.initialiser = lambda service: service.counters.add_category("Empty")


@variant
def one_counter(parts: Parts) -> None:
    """Has a single counter, without units."""
    parts.initialiser = lambda service: service.counters.publish("Temperature", absolute=True)


@variant
def counters_start_high(parts: Parts) -> None:
    """Has counted to almost 2^31, the most that an adapter may, before any host comes."""

    def register(service: Service) -> None:
        initialise(service)
        for counter in service.counters.directory().counters:
            service.counters.value(counter.uid).set(2**31 - 3)

    parts.initialiser = register


@variant
def late_counter(parts: Parts) -> None:
    """Registers one more counter after its first echo, and declares it unasked."""

    def select(service: Service, packet: Packet, obey: Handler) -> None:
        obey(service, packet)
        if all(each.name != "Late" for each in service.counters.directory().categories):
            service.counters.publish("Latecomer", category="Late")
            service.send_counter_directory()

    parts.around(PacketType.PERIODIC_COUNTER_SELECTION, select)


@variant
def tight_counter_set(parts: Parts) -> None:
    """Has a counter set of which only two can run at once, and so echoes fewer uids."""
    parts.configure(enforce_set_limits=True)


@variant
def high_period_floor(parts: Parts) -> None:
    """Samples at most four times a second."""
    parts.configure(min_period=250_000)


@variant
def very_high_period_floor(parts: Parts) -> None:
    """Samples at most every five seconds."""
    parts.configure(min_period=5_000_000)


@variant
def no_period_floor(parts: Parts) -> None:
    """Samples at any period that it is asked for."""
    parts.configure(min_period=1)


@variant
def capture_per_counter(parts: Parts) -> None:
    """Sends each sample in a capture of its own."""
    parts.rewrite(
        PeriodicCounterCapture, lambda old: [replace(old, samples=(one,)) for one in old.samples]
    )


class BufferingBackend(SimulatedBackend):
    """Takes four readings in each period, and hands them over together."""

    last_report: int | None = None

    def select(self, period: int, ids: Sequence[int]) -> None:
        super().select(period, ids)
        self.last_report = None

    def report(self, now: int) -> Iterable[Reading]:
        since, self.last_report = self.last_report or now, now
        ((_, values),) = super().report(now)
        return [Reading(since + (now - since) * quarter // 4, values) for quarter in (1, 2, 3, 4)]


@variant
def backend_with_several_timestamps(parts: Parts) -> None:
    """Has a backend that reports four timestamps in each round, earlier than the target's own."""
    parts.backend = BufferingBackend


@variant
def backend_that_reports_seldom(parts: Parts) -> None:
    """Has a backend that keeps its readings, and hands them over in every third round."""

    class Hoarding(SimulatedBackend):
        kept: tuple[Reading, ...] = ()

        def select(self, period: int, ids: Sequence[int]) -> None:
            super().select(period, ids)
            self.kept = ()

        def report(self, now: int) -> Iterable[Reading]:
            self.kept += tuple(super().report(now))
            if len(self.kept) < 3 and self._period < 500_000:
                return ()
            readings, self.kept = self.kept, ()
            return readings

    parts.backend = Hoarding
