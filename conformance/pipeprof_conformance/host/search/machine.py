"""Generates a good target's directories, captures and timelines, and ways to send them."""

import operator
import string
from itertools import count

from hypothesis import strategies as st
from hypothesis.stateful import initialize, precondition, rule

from pipeprof_conformance.harness.search import ScriptMachine
from pipeprof_conformance.host.capabilities import GOOD_TARGET
from pipeprof_conformance.host.steps import (
    CLOSE,
    CONNECT,
    REPEAT,
    AnswerSelections,
    SendDirectory,
    SendJob,
    SendMessages,
    SendMetadata,
    SendSamples,
    SendUnknown,
    SplitWrites,
    Step,
)
from pipeprof_ref import wire
from pipeprof_ref.timeline import STATIC_GUID_BIT

_NAMES = st.text(string.ascii_letters + string.digits + "_", min_size=1, max_size=12)
_TEXTS = st.text(string.ascii_letters + string.digits + " %()+,-./:_", max_size=40).map(
    lambda text: " ".join(text.split()) or "x"
)
_METADATA = st.builds(
    SendMetadata,
    byte_order=st.sampled_from(["little", "big"]),
    thread_id_size=st.sampled_from([4, 8, 0]),
    is_short=st.booleans(),
    copies=st.sampled_from([1, 1, 1, 2]),
    max_body_length=st.just(32_768),
    magic=st.just(wire.MAGIC),
    major=st.just(1),
    minor=st.just(0),
    patch=st.just(0),
    info_length=st.none(),
)
_ANSWERS = st.builds(
    AnswerSelections,
    floor=st.sampled_from([0, 100_000]),
    drops_and_reorders=st.booleans(),
    may_be_empty=st.booleans(),
    has_races=st.booleans(),
    echoes_per_job=st.booleans(),
)
_VALUES = st.lists(st.integers(0, 2**32 - 1), min_size=1, max_size=4).map(tuple)
_UNKNOWN = st.builds(
    SendUnknown, st.sampled_from([0, 2, 3, 63]), st.integers(16, 1023), st.integers(0, 300)
)


class HostMachine(ScriptMachine[Step]):
    """A good target, whose state is what it has declared on this connection."""

    def __init__(self) -> None:
        super().__init__()
        self.metadata_step = SendMetadata()
        self.directory = wire.CounterDirectory()
        self.next_uid = self.time = 0
        self.guids = count(0, 3)
        self.label_guids = count(STATIC_GUID_BIT + 0x1000, 0x0101_0101_0101)

    def close(self) -> None:
        if self.steps:
            self.report([], [(1, 1)] * bool(self.metadata_step.thread_id_size))
            self.steps += [SendSamples((1, 2, 3)), *GOOD_TARGET]

    @initialize(metadata_step=_METADATA, data=st.data())
    def connect(self, metadata_step: SendMetadata, data: st.DataObject) -> None:
        self.metadata_step, self.directory = metadata_step, wire.CounterDirectory()
        self.next_uid = data.draw(st.sampled_from([300, 5000, 40_000]))
        self.steps.append(metadata_step)
        self.register(data)

    @rule(metadata_step=_METADATA, data=st.data())
    def give_way_to_another_target(self, metadata_step: SendMetadata, data: st.DataObject) -> None:
        if CONNECT not in self.steps:  # A second target is enough to show state that a host keeps.
            self.steps += [CLOSE, CONNECT]
            self.connect(metadata_step, data)

    @rule(data=st.data())
    def register(self, data: st.DataObject) -> None:
        """Add a category, and maybe a device and a set. Nothing that is declared changes."""
        old = self.directory
        number = len(old.categories) + 1
        devices, sets = old.devices, old.counter_sets
        if data.draw(st.booleans()):
            name, cores = f"{data.draw(_TEXTS)} {number}", data.draw(st.integers(1, 4))
            devices += (wire.Device(len(devices) + 1, name, cores),)
        if data.draw(st.booleans()):
            name, limit = f"{data.draw(_NAMES)}_{number}", data.draw(st.integers(1, 20))
            sets += (wire.CounterSet(len(sets) + 1, name, limit),)
        counters = [self._counter(data, devices, sets) for _ in range(data.draw(st.integers(0, 4)))]
        category = wire.Category(
            f"{data.draw(_NAMES)}_{number}", tuple(data.draw(st.permutations(counters)))
        )
        self.directory = wire.CounterDirectory((*old.categories, category), devices, sets)
        self.steps.append(SendDirectory(self.directory, data.draw(st.booleans())))

    def _counter(
        self,
        data: st.DataObject,
        devices: tuple[wire.Device, ...],
        sets: tuple[wire.CounterSet, ...],
    ) -> wire.Counter:
        device = data.draw(st.sampled_from([wire.Device(0, "", 1), *devices]))
        uid = self.next_uid + data.draw(st.sampled_from([0, 0, 1, 255]))
        self.next_uid = uid + device.cores
        return wire.Counter(
            uid,
            self.next_uid - 1,
            f"{data.draw(_TEXTS)} {uid}",
            data.draw(_TEXTS),
            data.draw(st.none() | _NAMES),
            data.draw(st.integers(0, 1)),
            data.draw(st.integers(0, 1)),
            data.draw(st.sampled_from([1.0, 0.001, 1e9])),
            device.uid,
            data.draw(st.integers(0, len(sets))),
        )

    @precondition(lambda self: self.directory.counters)
    @rule(values=_VALUES, one_by_one=st.booleans(), job=st.none() | st.integers(0, 2**64 - 1))
    def sample(self, values: tuple[int, ...], one_by_one: bool, job: int | None) -> None:
        self.steps.append(SendSamples(values, one_by_one=one_by_one))
        if job is not None:
            self.steps.append(SendJob(job, values))

    @rule(answers=_ANSWERS, data=st.data())
    def answer_differently(self, answers: AnswerSelections, data: st.DataObject) -> None:
        self.steps.append(answers)
        self.register(data)  # A new directory makes a host select again.

    @precondition(lambda self: self.metadata_step.thread_id_size)
    @rule(
        texts=st.lists(st.builds(operator.mul, _TEXTS, st.integers(1, 9)), max_size=4),
        moments=st.lists(st.tuples(st.integers(1, 2**50), st.integers(0, 2**64 - 1)), max_size=4),
        links_first=st.booleans(),
        has_further=st.booleans(),
    )
    def report(
        self,
        texts: list[str],
        moments: list[tuple[int, int]],
        links_first: bool = False,
        has_further: bool = False,
    ) -> None:
        events = []
        for later_by, thread_id in moments:
            self.time += later_by
            events.append(wire.Event(self.time, thread_id, next(self.guids)))
        labels = tuple(wire.Label(next(self.label_guids), text) for text in texts)
        if labels or events:
            self.steps.append(SendMessages(labels, tuple(events), (), links_first, has_further))

    @rule(cuts=st.sets(st.integers(-8, 48), max_size=3))
    def split(self, cuts: set[int]) -> None:
        self.steps.append(SplitWrites(tuple(sorted(cuts - {0}))))

    @rule(step=_UNKNOWN)
    def send_an_unknown_packet(self, step: SendUnknown) -> None:
        self.steps.append(step)

    @precondition(
        lambda self: isinstance(self.steps[-2], SendMetadata) and self.metadata_step.copies == 1
    )
    @rule()
    def cross_the_ack(self) -> None:
        self.steps.insert(-1, REPEAT)
