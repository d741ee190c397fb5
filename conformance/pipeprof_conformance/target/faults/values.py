"""Faults in the values of samples, and in the periods at which they are taken.

The legal variants here come close to them.
"""

import struct
from collections.abc import Callable, Sequence
from dataclasses import replace

from pipeprof_conformance.judging.transcript import MILLISECOND
from pipeprof_conformance.target.reference import SimulatedApplication, initialise
from pipeprof_ref.target import Backend, Counters, CounterValue, Handler, Reading, Service
from pipeprof_ref.wire import (
    Counter,
    CounterClass,
    Packet,
    PacketType,
    PeriodicCounterCapture,
    Sample,
)

from .connections import delay_by
from .edits import Selection, change_selection, on_selection, send_round
from .parts import Parts
from .registry import fault, variant

_BOTH_CLASSES = "T-CAP-DELTA T-CAP-ABSOLUTE"


def _change_samples(parts: Parts, change: Callable[[Sample], int]) -> None:
    def changed(capture: PeriodicCounterCapture) -> Packet:
        samples = tuple(Sample(each.uid, change(each) % 2**32) for each in capture.samples)
        return replace(capture, samples=samples)

    parts.rewrite(PeriodicCounterCapture, changed)


def _is_delta(parts: Parts, uid: int) -> bool:
    return parts.service.counters.counter(uid).counter_class == CounterClass.DELTA


def clear_deltas(parts: Parts, *, but: tuple[int, ...] = ()) -> None:
    """Forget what the delta counters hold."""
    counters = parts.service.counters
    for uid in counters.directory().by_uid():
        if _is_delta(parts, uid) and uid not in but:
            counters.value(uid).set(0)


@fault(_BOTH_CLASSES)
def values_in_31_bits(parts: Parts) -> None:
    """Drops bit 31 of each value."""
    _change_samples(parts, lambda sample: sample.value % 2**31)


@fault(_BOTH_CLASSES)
def values_through_a_float(parts: Parts) -> None:
    """Keeps its values in a 32-bit float, which loses the low bits of large ones."""
    single = struct.Struct("f")
    _change_samples(parts, lambda sample: int(single.unpack(single.pack(sample.value))[0]))


@fault("T-CAP-DELTA")
def deltas_one_too_high(parts: Parts) -> None:
    """Adds 1 to each delta that is not 0."""
    _change_samples(parts, lambda old: old.value + bool(old.value and _is_delta(parts, old.uid)))


@fault("T-CAP-DELTA")
def first_delta_doubled(parts: Parts) -> None:
    """Counts twice what a delta counter held before its first sample."""
    sampled = parts.per_connection(set[int]())

    def doubled(sample: Sample) -> int:
        is_first = sample.uid not in sampled and _is_delta(parts, sample.uid)
        sampled.add(sample.uid)
        return sample.value * (2 if is_first else 1)

    _change_samples(parts, doubled)


@fault("T-CAP-DELTA")
def round_clears_unselected_deltas(parts: Parts) -> None:
    """Clears every delta counter in each round, selected or not."""

    def clearing(capture: PeriodicCounterCapture) -> Packet:
        clear_deltas(parts, but=parts.service.selection.uids)
        return capture

    parts.rewrite(PeriodicCounterCapture, clearing)


@fault("T-CAP-DELTA")
def new_period_clears_deltas(parts: Parts) -> None:
    """Forgets the counts since the last round when only the period changes."""

    def clearing(request: Selection, granted: Selection) -> Selection:
        old = parts.service.selection
        if old.is_running and granted.is_running and old.uids == granted.uids and old != granted:
            clear_deltas(parts)
        return granted

    change_selection(parts, sample=clearing)


@fault("T-CAP-ABSOLUTE")
def absolute_read_at_selection(parts: Parts) -> None:
    """Reads an absolute counter once after each selection, and repeats that value."""
    kept = parts.per_connection(dict[int, int]())

    def select(service: Service, packet: Packet, obey: Handler) -> None:
        kept.clear()
        obey(service, packet)

    parts.around(PacketType.PERIODIC_COUNTER_SELECTION, select)
    _change_samples(
        parts, lambda old: old.value if _is_delta(parts, old.uid) else kept.setdefault(*old)
    )


@variant
def replies_overtake_captures(parts: Parts) -> None:
    """Keeps each capture for 70 ms. Only an echo waits its turn behind them."""
    delays = {
        PacketType.PERIODIC_COUNTER_CAPTURE: 70 * MILLISECOND,
        PacketType.PERIODIC_COUNTER_SELECTION: None,
    }
    delay_by(parts, lambda frame: delays.get(PacketType(frame.header.type_word >> 16), 0))


@variant
def last_sample_at_a_stop(parts: Parts) -> None:
    """Takes one more round when capture is stopped, so that no count is left behind."""

    def obey(service: Service, request: Selection, granted: Selection) -> None:
        if not granted.is_running:
            send_round(service, service.selection)
        service.capture.select(granted)
        service.link.send(granted)

    on_selection(parts, obey)


@variant
def carries_deltas(parts: Parts) -> None:
    """Doesn't wrap a delta counter at `add`, and carries what a sample can't hold into the next."""

    class Carrying(SimulatedApplication):
        def add(self, uid: int, amount: int) -> None:
            if not _is_delta(parts, uid):
                return super().add(uid, amount)
            return self.value(uid).add(amount)

    parts.application = Carrying


@variant
def application_counts_per_core(parts: Parts) -> None:
    """Has a counter of each class with three cores, which `add` and `set` can change."""

    def register(service: Service) -> None:
        initialise(service)
        service.counters.add_category("Cores")
        for each in CounterClass:
            service.counters.add_counter("Cores", each.name, "By core", counter_class=each, cores=3)

    parts.initialiser = register


@variant
def application_counts_for_a_backend(parts: Parts) -> None:
    """Has a second backend, whose counters `add` and `set` can change."""

    values: dict[int, CounterValue] = {}

    class Counting(Backend):
        name = "Counting"

        def register_counters(self, counters: Counters) -> dict[int, Counter]:
            counters.add_category(self.name)
            added = [
                counters.add_counter(self.name, each.name, "By core", counter_class=each, cores=2)
                for each in CounterClass
            ]
            values.update((n, CounterValue(n, c.counter_class)) for c in added for n in c.uids)
            return {each.uid: each for each in added}

        def select(self, period: int, ids: Sequence[int]) -> None:
            self.ids = ids

        def report(self, now: int) -> list[Reading]:
            return [Reading(now, {each: values[each].sample() for each in self.ids})]

    class CountingForIt(SimulatedApplication):
        def value(self, uid: int) -> CounterValue:
            return values.get(uid) or super().value(uid)

    def register(service: Service) -> None:
        initialise(service)
        service.backends.add(Counting())

    parts.initialiser, parts.application = register, CountingForIt


@fault(_BOTH_CLASSES)
def first_cores_swapped(parts: Parts) -> None:
    """Reports the values of a counter's first two cores under each other's uid."""
    application_counts_per_core(parts)

    def swapped(capture: PeriodicCounterCapture) -> Packet:
        values = dict(capture.samples)
        for uid in values:
            counter = parts.service.counters.counter(uid)
            if uid == counter.uid < counter.max_uid and uid + 1 in values:
                values[uid], values[uid + 1] = values[uid + 1], values[uid]
        return replace(capture, samples=tuple(Sample(*each) for each in values.items()))

    parts.rewrite(PeriodicCounterCapture, swapped)


def _sample_at(parts: Parts, change: Callable[[int], int]) -> None:
    """Echo the right period, and sample at another."""
    change_selection(
        parts, sample=lambda _, old: replace(old, period=old.period and change(old.period))
    )


@fault("T-CAP-RATE")
def period_overflows_in_nanoseconds(parts: Parts) -> None:
    """Converts the period to nanoseconds in 32 bits."""
    _sample_at(parts, lambda period: period * 1000 % 2**32 // 1000)


@fault("T-CAP-COMPLETE")
def period_negative_in_nanoseconds(parts: Parts) -> None:
    """Takes a period of 2.15 to 4.29 s for negative, and then waits for ever."""
    _sample_at(parts, lambda period: 2**32 - 1 if period * 1000 >> 31 == 1 else period)


@fault("T-CAP-RATE")
def period_without_its_seconds(parts: Parts) -> None:
    """Sleeps only for the period's fraction of a second, if it has one."""
    _sample_at(parts, lambda period: period % 1_000_000 or period)


@fault("T-CAP-RATE")
def floor_only_in_the_echo(parts: Parts) -> None:
    """Echoes its floor for a shorter period, and samples ten times as fast."""

    def faster(request: Selection, granted: Selection) -> Selection:
        is_raised = granted.period and request.period != granted.period
        return replace(granted, period=(granted.period or 0) // 10) if is_raised else granted

    change_selection(parts, sample=faster)


@fault("T-CAP-RATE")
def request_puts_off_the_round(parts: Parts) -> None:
    """Starts its period again whenever the directory is requested."""

    def request(service: Service, packet: Packet, obey: Handler) -> None:
        obey(service, packet)
        if service.capture.deadline is not None:
            service.capture.deadline = service.clock() + 1000 * (service.selection.period or 0)

    parts.around(PacketType.REQUEST_COUNTER_DIRECTORY, request)


@fault("T-CAP-RATE")
def period_never_lengthened(parts: Parts) -> None:
    """Keeps its old period when a running capture is given a longer one."""

    def shorter(period: int) -> int:
        old = parts.service.selection
        return min(period, old.period or 0) if old.is_running else period

    _sample_at(parts, shorter)


@fault("T-CAP-DELTA")
def never_counts_loads(parts: Parts) -> None:
    """Declares `Network loads` and `Network unloads`, and never counts in them, as Arm NN once did."""

    class Uncounted(SimulatedApplication):
        def _count(self, name: str) -> None:
            if not name.startswith("Network"):
                super()._count(name)

    parts.application = Uncounted
