"""What the probes learn about a target, from which the later cases build their steps."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from itertools import takewhile

from msgspec.structs import replace

from pipeprof_conformance.harness.cases import ScriptedCase, SubjectCapabilities, relies_on
from pipeprof_conformance.harness.steps import unrolled
from pipeprof_conformance.judging.judgement import Judgement
from pipeprof_conformance.judging.observations import NotApplicable, Undecided
from pipeprof_conformance.judging.transcript import Exited, InputEnded
from pipeprof_conformance.model.behaviour import CommandKind
from pipeprof_conformance.model.commands import classify
from pipeprof_conformance.model.thresholds import LARGEST_STREAMED, MOST_SELECTED
from pipeprof_ref import wire

from .controls import is_accept, is_ending, is_overload, relied_on, with_timeline_off, without
from .judge import traces_of
from .rules.busy import BUSY
from .situation import OVERFILL, TargetSituation
from .steps import (
    EXIT,
    SETTLE,
    Ack,
    Await,
    Barrier,
    Command,
    KeepSilent,
    Repeat,
    Select,
    Send,
    Step,
    Wait,
    packet_of,
)
from .trace.actions import COUNTED_LINES, INFERENCES_RUN
from .trace.activations import activation_by_the_ack
from .trace.pace import has_timeline_from_the_ack, is_busy

_METADATA_WAITS = ("metadata", "silence")
"""The kinds of `Await` that count repeats of the metadata, which take about a second each."""


@dataclass
class TargetCapabilities(SubjectCapabilities[Step]):
    counters: dict[int, wire.Counter] = field(default_factory=dict)
    has_directory: bool = False
    has_timeline: bool = False
    floor: int = 0
    """The shortest period that the target samples at, in microseconds."""
    longest_body: int = 0
    """The maximum body length that the metadata announces."""
    connections: int = 1
    """How many connections the target has open at once."""
    is_timeline_on_from_the_ack: bool = False
    race_tries: int = 8
    """How often a case repeats a step that only sometimes brings a race out."""

    SITUATION = TargetSituation

    def learn(self, judgement: Judgement) -> None:
        traces = traces_of(judgement.transcript)
        traces = traces[0].concurrent if traces else []
        spoken = [each for each in traces if each.metadata]
        if with_directory := [each for each in traces if each.directories]:
            with_directory.sort(key=lambda each: len(each.counters))  # The largest directory wins.
            self.counters = {uid: c for each in with_directory for uid, c in each.counters.items()}
            self.has_directory = True
        if spoken:
            self.has_timeline = any(each.has_timeline and not each.is_old for each in spoken)
        announced = (one.packet.max_body_length for each in spoken for one in each.metadata)
        self.longest_body = max(self.longest_body, *announced, 0)
        self.connections = max(self.connections, sum(not each.ending.closes for each in spoken))
        self.is_timeline_on_from_the_ack |= any(
            activation_by_the_ack(each) or has_timeline_from_the_ack(each) for each in traces
        )
        awaits_activation = self.has_directory and not self.is_timeline_on_from_the_ack
        self.setting = replace(self.setting, awaits_activation=awaits_activation)
        if not self.setting.driven and any(map(is_busy, traces)):
            self.setting = replace(self.setting, busy=True)
        self.floor = max([self.floor, *(each.lowest_period for each in traces)])

    def steps_of(self, case: ScriptedCase) -> tuple[Step, ...] | NotApplicable | Undecided:
        self.has_timeline &= "T-DIALECT" not in self.violated
        if "adapter" in case.needs and not self.setting.driven:
            return NotApplicable("it needs --driven")
        if "own workload" in case.needs and (self.setting.driven or self.setting.busy):
            return NotApplicable("it is known whether the application is busy")
        if "timeline" in case.needs and not self.has_timeline:
            return NotApplicable("the target doesn't offer the specified timeline")
        if "busy application" in case.needs and not self.setting.busy:
            return NotApplicable("it needs --driven, or an application that is busy by itself")
        may_be_busy = self.setting.busy or case.is_probe
        if "timeline" in case.needs and may_be_busy and not self.setting.watched:
            return NotApplicable(
                "a busy application can die of its timeline, and we didn't start it"
            )
        if "counters" in case.needs and not self.has_directory:
            return Undecided("no counter directory could be read")
        if "counters" in case.needs and not self.counters:
            return NotApplicable("the target has no counters")
        if "T-READ-LONG" in case.aims and "T-READ-SPLIT" in self.violated:
            return NotApplicable("a long body arrives in pieces, and T-READ-SPLIT is violated")
        may_exceed_gatord = wire.HEADER_SIZE + self.longest_body > LARGEST_STREAMED
        if "T-FRAME-LARGE" in case.aims and not case.is_probe and not may_exceed_gatord:
            return NotApplicable(
                "the target announces a lower maximum, which a shorter report tests"
            )
        steps = tuple(case.build(self))
        # A surviving application must still be able to exit, unless it awaits an announced body.
        must_exit = {"T-SURVIVE", "T-HANGUP"} & {*case.aims} and "T-READ-OVERSIZE" not in case.aims
        if must_exit and self.setting.driven and EXIT not in steps:
            steps += (SETTLE, EXIT)
        broken = relied_on(steps, self.kind_of) & self.violated - set(case.aims)
        if broken:
            return relies_on(min(broken))
        if self.setting.driven or "timeline" in case.needs:
            return self.without(steps, ())
        # Until the probes are over, the application may yet turn out to be busy.
        return self.without(steps, {BUSY} if case.is_probe else self._overloads_to_avoid)

    def generated(self, steps: Sequence[Step], known: Collection[str]) -> tuple[Step, ...]:
        if "T-HANGUP" in known:
            # Every ending leads to a hang-up, and the rest to the next connection.
            steps = _up_to(is_ending, steps)
        if self.connections > 1:
            # One that is made just as we hang up can be closed with the others.
            steps = _up_to(is_accept, steps)
        in_pieces = ["T-READ-LONG"] * ("T-READ-SPLIT" in known)  # A long body always comes so.
        return super().generated(steps, {*known, *in_pieces, *self._overloads_to_avoid})

    @property
    def _overloads_to_avoid(self) -> set[str]:
        """A busy application can die of its timeline, so only the timeline's cases turn it on."""
        return {BUSY} if self.setting.busy or BUSY in self.violated else set()

    def control(self, steps: Sequence[Step], stressor: str, failure: Judgement) -> tuple[Step, ...]:
        """An exit can take a second, and is left out if the failure came before it."""
        control = super().control(steps, stressor, failure)
        has_died_first = failure.transcript.all_of(Exited) and not failure.transcript.all_of(
            InputEnded
        )
        if control != tuple(steps) and control[-2:] == (SETTLE, EXIT) and has_died_first:
            return control[:-2]
        return control

    def is_overload(self, steps: Sequence[Step]) -> bool:
        return any(is_overload(each) for each in steps if each not in OVERFILL)

    def expected_seconds(self, steps: Sequence[Step]) -> float:
        waits = sum(each.ms for each in steps if isinstance(each, Wait | KeepSilent)) / 1000
        waits += sum(each.within_ms for each in steps if isinstance(each, Repeat)) / 1000
        repeats = sum(e.count for e in steps if isinstance(e, Await) and e.what in _METADATA_WAITS)
        # An overload is likely to fail, and then takes its deadline, and the repeats after that.
        return waits + repeats + 3 * self.is_overload(steps) + len(steps) / 150

    def without(self, steps: Sequence[Step], requirements: Collection[str]) -> tuple[Step, ...]:
        remaining = without(steps, requirements, self.kind_of, self.period)
        if BUSY in requirements and not self.setting.driven:
            is_on = self.is_timeline_on_from_the_ack
            remaining = with_timeline_off(list(remaining), is_on_from_the_ack=is_on)
        kept = list(remaining)
        acks = (n for n, e in enumerate(kept, 1) if isinstance(e, Send) and Ack() in e.commands)
        # A program may make its second connection only once its first is acknowledged.
        awaited = Await("connections", self.connections)
        if self.connections > 1 and awaited not in kept and (place := next(acks, None)):
            kept.insert(place, awaited)
        return tuple(kept)

    def kind_of(self, command: Command) -> CommandKind:
        """The command's kind in the behaviour model, given this target's counters and timeline."""
        return classify(packet_of(command), self.counters, has_timeline=self.has_timeline)[0]

    @property
    def uids(self) -> tuple[int, ...]:
        """The uids that a case selects when it selects everything."""
        return tuple(sorted(self.counters)[:MOST_SELECTED])

    @property
    def unknown_uid(self) -> int:
        """The highest uid that the target lacks."""
        return next((uid for uid in range(0xFFFF, -1, -1) if uid not in self.counters), 0)

    @property
    def period(self) -> int:
        """A short period in microseconds that the target won't raise to its floor."""
        return max(self.floor, 20_000)

    @property
    def everything(self) -> Select:
        """The selection of all the target's counters."""
        return Select(self.period, self.uids)

    @property
    def inference_counter(self) -> Select:
        """The selection of the counter `Inferences run`, or of nothing if it has none."""
        uids = (uid for uid, each in self.counters.items() if each.name == INFERENCES_RUN)
        return Select(self.period, tuple(uids)[:1])

    @property
    def barrier(self) -> Barrier:
        """A barrier that works. A request is second choice, since it brings a timeline directory."""
        return Barrier("request" if "T-SEL-ECHO" in self.violated else "selection")

    @property
    def passive_barrier(self) -> Barrier:
        """A barrier that sends no selection, since a selection would revive a capture that has died."""
        return Barrier("selection" if "T-DIR-REQUEST" in self.violated else "request")

    def one_by_one(self, *commands: Command) -> list[Step]:
        """The steps that send each command by itself, with a barrier behind it."""
        return [step for command in commands for step in (Send((command,)), self.barrier)]

    def counts_by_itself(self, uid: int) -> bool:
        """Whether a counter counts loads, unloads or inferences, so that `add` can't be used on it."""
        return self.counters[uid].name in COUNTED_LINES

    def of_class(self, counter_class: wire.CounterClass, most: int = 48) -> tuple[int, ...]:
        """A counter class's uids, one for each core. Beyond `most`, the middle ones are dropped."""
        found = sorted(uid for uid, c in self.counters.items() if c.counter_class == counter_class)
        return tuple(found if len(found) <= most else found[: most // 2] + found[-most // 2 :])


def _up_to(is_last: Callable[[Step], bool], steps: Sequence[Step]) -> list[Step]:
    return list(takewhile(lambda step: not any(map(is_last, unrolled([step], 1))), steps))
