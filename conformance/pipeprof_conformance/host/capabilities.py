"""A host's faults as the probes find them, so that later cases can avoid those faults."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from pipeprof_conformance.harness.cases import ScriptedCase, SubjectCapabilities, relies_on
from pipeprof_conformance.harness.steps import unrolled
from pipeprof_conformance.judging.judgement import Judgement
from pipeprof_conformance.judging.observations import NotApplicable, Undecided

from .controls import has_two_at_once, in_turn, with_good_targets, with_known_types, without
from .directories import NEXT
from .situation import HostSituation
from .steps import (
    CLOSE,
    CONNECT,
    STOP_WRITING,
    WAIT_OUT,
    KeepSilent,
    Repeat,
    SendBulk,
    SendDirectory,
    SendMany,
    SendMetadata,
    SplitWrites,
    Step,
    Wait,
)

PLAIN_TARGET: tuple[Step, ...] = (SendMetadata(), SendDirectory(NEXT), CLOSE)

GOOD_TARGET = (CLOSE, CONNECT, *PLAIN_TARGET)
"""The last steps of every script, which check that the host still serves."""

_LATE_GOOD_TARGET = (WAIT_OUT, CONNECT, *PLAIN_TARGET)

_NEEDED_FOR_LARGE = {"H-READ-SPLIT", "H-DRAIN"}
"""A large packet always comes in pieces, and only to a host that keeps reading."""


def with_wait(steps: Sequence[Step]) -> tuple[Step, ...]:
    """The steps, and then a good target that comes a whole deadline later."""
    if WAIT_OUT in steps:
        return tuple(steps)
    return (*steps, *[CLOSE] * (CLOSE not in steps[-1:]), *_LATE_GOOD_TARGET)


@dataclass
class HostCapabilities(SubjectCapabilities[Step]):
    SITUATION = HostSituation

    _failed_when_plain: set[str] = field(default_factory=set)

    @property
    def fails_plain_use(self) -> set[str]:
        """The requirements that it breaks even with a target that does nothing unusual."""
        return self._failed_when_plain & self.violated

    def learn(self, judgement: Judgement) -> None:
        is_plainest = judgement.transcript.setting.case == "plain-target"
        for requirement, breach, _ in judgement.charges:
            if breach.symptom and (is_plainest or requirement == "H-TIMELINE"):
                self._failed_when_plain.add(requirement)

    def steps_of(self, case: ScriptedCase) -> tuple[Step, ...] | NotApplicable | Undecided:
        if self.violated.issuperset(case.aims) and not case.is_probe:
            return NotApplicable("it is violated already")
        steps = (*case.build(self), *GOOD_TARGET)
        if "H-SURVIVE" in case.aims and not self.setting.watched:  # There is no second try.
            steps = with_wait(case.build(self))
        needed = {"H-ACK", "H-DRAIN", *("H-TIMELINE" for e in steps if isinstance(e, SendBulk))}
        needed.update("H-TIMELINE" for aim in case.aims if aim.startswith("H-TIMELINE-"))
        if "H-READ-LARGE" in case.aims and (known := _NEEDED_FOR_LARGE & self.violated):
            return NotApplicable(f"a large packet would only show {min(known)} again")
        if STOP_WRITING in steps:
            needed.add("H-SURVIVE")
        builds_on = {"H-CONCURRENT"} if has_two_at_once(steps) else set()
        if broken := needed & self.fails_plain_use | builds_on & self.violated:
            return relies_on(min(broken))
        if "H-SURVIVE" in self.fails_plain_use:  # No target may leave.
            steps = (*steps[: steps.index(CLOSE)], Wait(100))
        return self.without(steps, self.violated)

    def without(self, steps: Sequence[Step], requirements: Collection[str]) -> tuple[Step, ...]:
        return tuple(without(steps, requirements, self.fails_plain_use))

    def generated(self, steps: Sequence[Step], known: Collection[str]) -> tuple[Step, ...]:
        if "H-SURVIVE" in known:
            steps = tuple(with_good_targets(steps))
        if "H-CONCURRENT" in known or "H-SEPARATE" in known:
            steps = in_turn(steps)
        return super().generated(steps, known)

    def is_overload(self, steps: Sequence[Step]) -> bool:
        return self.expected_seconds([e for e in steps if isinstance(e, SendMany)]) >= 1

    def expected_seconds(self, steps: Sequence[Step]) -> float:
        waits = (each.ms for each in steps if isinstance(each, Wait | KeepSilent))
        gaps = (each.gap_ms for each in steps if isinstance(each, SplitWrites))
        repeats = (each.times * len(each.steps) for each in steps if isinstance(each, Repeat))
        many = (each.count / 20 for each in steps if isinstance(each, SendMany))
        return sum((*waits, *gaps, *repeats, *many)) / 1000 + len(steps) / 100

    def control(self, steps: Sequence[Step], stressor: str, failure: Judgement) -> tuple[Step, ...]:
        if tuple(steps[-len(_LATE_GOOD_TARGET) :]) == _LATE_GOOD_TARGET:
            return with_wait(self.control(steps[: -len(_LATE_GOOD_TARGET)], stressor, failure))
        if stressor == "H-SURVIVE":
            if (well_behaved := tuple(with_good_targets(steps))) != tuple(steps):
                return well_behaved
            # As many targets, all plain and in turn.
            return PLAIN_TARGET + (CONNECT, *PLAIN_TARGET) * list(unrolled(steps)).count(CONNECT)
        if stressor in ("H-CONCURRENT", "H-SEPARATE"):
            steps = in_turn(steps)
        elif stressor == "H-READ-UNKNOWN":
            steps = tuple(with_known_types(steps))
        return tuple(without(steps, {stressor}, {stressor}))
