"""What the probes learn about a target, from which the later cases build their steps."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from pipeprof_conformance.harness.cases import Capabilities, ScriptedCase, relies_on
from pipeprof_conformance.judging.judgement import Judgement
from pipeprof_conformance.judging.observations import NotApplicable, Undecided
from pipeprof_conformance.model.behaviour import CommandKind
from pipeprof_conformance.model.commands import classify
from pipeprof_ref import wire

from .controls import relied_on, without
from .steps import Barrier, Command, Select, Step, packet_of
from .trace import TargetTrace

_MOST_SELECTED = 1000


@dataclass
class TargetCapabilities(Capabilities[Step]):
    counters: dict[int, wire.Counter] = field(default_factory=dict)
    has_directory: bool = False
    has_timeline: bool = False
    floor: int = 0
    """The shortest period that it samples at, in microseconds."""
    race_tries: int = 8
    """How often a case repeats a step that only sometimes brings a race out."""

    def learn(self, judgement: Judgement) -> None:
        for connection in judgement.transcript.connections()[:1]:
            trace = TargetTrace(judgement.transcript, connection)
            if trace.directories:
                self.counters, self.has_directory = trace.counters, True
            if trace.metadata:
                self.has_timeline = trace.has_timeline and not trace.is_old
            echoes = trace.stream.all_of(wire.PeriodicCounterSelection)
            periods = [each.packet.period for each in echoes if each.packet.period]
            self.floor = min(periods, default=self.floor)

    def steps_of(self, case: ScriptedCase) -> tuple[Step, ...] | NotApplicable | Undecided:
        self.has_timeline &= "T-DIALECT" not in self.violated
        if "adapter" in case.needs and not self.setting.driven:
            return NotApplicable("it needs --driven")
        if "timeline" in case.needs and not self.has_timeline:
            return NotApplicable("the target doesn't offer the specified timeline")
        if "counters" in case.needs and not self.has_directory:
            return Undecided("no counter directory could be read")
        if "counters" in case.needs and not self.counters:
            return NotApplicable("the target has no counters")
        steps = tuple(case.build(self))
        broken = relied_on(steps, self.kind_of) & self.violated - set(case.aims)
        return relies_on(min(broken)) if broken else steps

    def without(self, steps: Sequence[Step], requirements: Collection[str]) -> tuple[Step, ...]:
        return tuple(without(steps, requirements, self.kind_of, self.period))

    def kind_of(self, command: Command) -> CommandKind:
        """Which command of the behaviour model it is to this target."""
        return classify(packet_of(command), self.counters, has_timeline=self.has_timeline)[0]

    @property
    def uids(self) -> tuple[int, ...]:
        """The uids that a case selects when it selects everything."""
        return tuple(sorted(self.counters)[:_MOST_SELECTED])

    @property
    def unknown_uid(self) -> int:
        """The highest uid that the target lacks."""
        return next((uid for uid in range(0xFFFF, -1, -1) if uid not in self.counters), 0)

    @property
    def period(self) -> int:
        """A period that is quick, and that the target keeps as it is."""
        return max(self.floor, 20_000)

    @property
    def everything(self) -> Select:
        """The selection of all its counters."""
        return Select(self.period, self.uids)

    @property
    def barrier(self) -> Barrier:
        """A barrier that works on it. A request is second choice: it brings a timeline directory."""
        return Barrier("request" if "T-SEL-ECHO" in self.violated else "selection")

    def of_class(self, counter_class: wire.CounterClass, most: int = 32) -> tuple[int, ...]:
        """The last uid of each of the first so many counters of a class."""
        found = {c.max_uid for c in self.counters.values() if c.counter_class == counter_class}
        return tuple(sorted(found)[:most])
