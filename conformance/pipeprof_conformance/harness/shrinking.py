"""Makes a generated script that violates a requirement as short, and as mild, as it can be.

Hypothesis's own shrinker needs a deterministic subject and hundreds of runs. This one works on the
concrete steps, within a time limit.
"""

import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations, islice, tee
from typing import Any, Generic, NamedTuple

from msgspec.structs import replace

from pipeprof_conformance.judging.judgement import Judgement, Script, Step, Trial
from pipeprof_conformance.judging.policy import Policy

from .run import Run
from .steps import Repetition, with_body

_SLOW_SECONDS = 1
_CANDIDATES_AHEAD = 8


class Magnitude(NamedTuple):
    """A number in a step, of which a failure may need a certain amount."""

    value: int
    words: str
    """Such as `a silence of {:,} ms`."""
    at: Callable[[int], Any]
    """Gives the step with another number."""
    precision: float = 0
    """The share of the number by which its threshold may be off, where each try takes long."""


@dataclass(frozen=True)
class Simplifications(Generic[Step]):
    """The ways in which one role's steps can be made simpler."""

    simpler: Callable[[Step], Iterable[Step]]
    magnitude: Callable[[Step], Magnitude | None]


class Shrinker(Generic[Step]):
    def __init__(
        self, run: Run[Step], ways: Simplifications[Step], origin: Trial, requirement: str
    ) -> None:
        self._run, self._ways, self._origin, self._requirement = run, ways, origin, requirement
        self._steps: tuple[Step, ...] = origin.script.steps
        self._evidence: Judgement | None = None
        self._known = run.policy.violated
        self._outcomes = {self._steps: True}
        self._passes_at: dict[Step, int] = {}
        """By a step, the largest of its lower magnitudes with which the script has passed."""
        self._deadline = 0.0

    def shrink(self, seconds: float) -> None:
        """Add a trial of the smallest script that still fails, and the thresholds that it shows."""
        self._deadline = time.monotonic() + seconds
        # What saves most time in all later tries comes first.
        self._take_first_failing(self._quicker)
        self._lower_magnitudes()
        self._take_first_failing(self._smaller)
        self._lower_magnitudes()
        self._run.likely_next = []
        trial = (
            Trial(self._script(self._steps), origin=self._origin)
            if self._evidence
            else self._origin
        )
        trial.thresholds = list(self._thresholds())
        if self._evidence:
            self._run.add(trial, self._evidence)
        self._run.follow_up()

    def _script(self, steps: tuple[Step, ...]) -> Script[Step]:
        return Script(self._origin.script.name, (), steps)

    @property
    def _has_time(self) -> bool:
        return time.monotonic() < self._deadline

    def _fails(self, steps: tuple[Step, ...]) -> bool:
        """Try the steps. If they violate the requirement, they are the ones to shrink from now on."""
        if steps not in self._outcomes:
            judgement = self._run.attempt(script := self._script(steps))
            policy = Policy([Trial.of(judgement)], is_live=False)
            self._outcomes[steps] = self._requirement in policy.violated
            if others := {each.requirement for each in judgement.charges} - self._known:
                self._known |= others  # Another fault has turned up, and gets its own trial.
                self._run.add(Trial(script, origin=self._origin), judgement)
            if self._outcomes[steps]:
                self._evidence = None if others else judgement
        if self._outcomes[steps]:
            self._steps = steps
        return self._outcomes[steps]

    def _take_first_failing(
        self, candidates_for: Callable[[tuple[Step, ...]], Iterable[tuple[Step, ...]]]
    ) -> None:
        """Go on to the first candidate that fails, until none does."""

        def untried() -> Iterator[tuple[Step, ...]]:
            allowed = map(self._run.capabilities.allowed, candidates_for(self._steps))
            return (each for each in allowed if each and each not in self._outcomes)

        candidates = untried()
        while self._has_time and (steps := next(candidates, None)):
            candidates, ahead = tee(candidates)
            self._run.likely_next = [*map(self._script, islice(ahead, _CANDIDATES_AHEAD))]
            if self._fails(steps):
                candidates = untried()

    def _quicker(self, steps: tuple[Step, ...]) -> Iterator[tuple[Step, ...]]:
        """The script up to the step that failed, and then without each of its slow steps."""
        failed = self._evidence or next(
            e for e in self._origin.tries if self._requirement in e.broken
        )
        for undone in [each for each in failed.undone if each.ended_the_script][:1]:
            yield steps[: undone.number]
        seconds = [self._run.capabilities.expected_seconds([step]) for step in steps]
        for index in sorted(range(len(steps)), key=lambda index: -seconds[index]):
            if seconds[index] >= _SLOW_SECONDS:
                yield steps[:index] + steps[index + 1 :]

    def _smaller(self, steps: tuple[Step, ...]) -> Iterator[tuple[Step, ...]]:
        """Candidates for a smaller script, largest cuts first. The step that opens it is cut last."""
        halvings = (len(steps) >> shift for shift in range(1, len(steps).bit_length()))
        for size in sorted({*halvings, 3, 2, 1}, reverse=True):
            for start in range(len(steps) - size, 0, -max(size // 2, 1)):
                yield steps[:start] + steps[start + size :]
        yield steps[1:]
        for index, step in enumerate(steps):
            for simpler in self._in_place_of(step):
                yield (*steps[:index], *simpler, *steps[index + 1 :])
        # Steps that undo each other, such as a load and its unload, can only go together.
        for first, second in combinations(range(len(steps)), 2):
            yield steps[:first] + steps[first + 1 : second] + steps[second + 1 :]

    def _in_place_of(self, step: Step) -> Iterator[Iterable[Step]]:
        if isinstance(step, Repetition):
            yield step.steps
            for smaller in self._smaller(step.steps):
                yield with_body(step, lambda _: smaller)  # noqa: B023 (it is called at once)
        else:
            yield from ([each] for each in self._ways.simpler(step))

    def _magnitude(self, step: Step) -> Magnitude | None:
        if isinstance(step, Repetition):
            return Magnitude(step.times, "{:,} repeats", lambda times: replace(step, times=times))
        return self._ways.magnitude(step)

    def _lower_magnitudes(self) -> None:
        """Find the threshold of each magnitude by bisection, those of the slowest steps first."""
        seconds = self._run.capabilities.expected_seconds
        is_short = len(self._steps) <= 2 * _CANDIDATES_AHEAD
        for index in sorted(
            range(len(self._steps)), key=lambda n: -seconds(self._steps[n : n + 1])
        ):
            if is_short or seconds(self._steps[index : index + 1]) >= _SLOW_SECONDS:
                self._bisect(index)

    def _bisect(self, index: int) -> None:
        passes = 0
        # A threshold that a longer script had is likely to be this one's too.
        first = self._passes_at.get(self._steps[index], 1)
        while self._has_time and (magnitude := self._magnitude(self._steps[index])):
            if magnitude.value - passes <= max(1, magnitude.precision * magnitude.value):
                return
            value, first = first or (passes + magnitude.value) // 2, 0
            steps = (*self._steps[:index], magnitude.at(value), *self._steps[index + 1 :])
            if not self._fails(steps):
                passes = value
            self._passes_at[self._steps[index]] = passes

    def _thresholds(self) -> Iterator[str]:
        for step in self._steps:
            if (passes := self._passes_at.get(step)) and (magnitude := self._magnitude(step)):
                yield f"it fails with {magnitude.words.format(magnitude.value)}, and not with {passes:,}"
