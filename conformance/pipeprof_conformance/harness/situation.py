"""Follows a script step by step, to know which conditions hold and which steps can come next.

A **condition** lasts, as a running capture does. A **stimulus** happens, as a command does. Bugs hide
where two of those meet, so the search tries every pair, and the report says which it has met.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from copy import deepcopy
from itertools import combinations, product
from typing import Any, ClassVar, Generic

from msgspec.structs import replace

from pipeprof_conformance.judging.judgement import Step
from pipeprof_conformance.judging.reach import Pair

from .steps import Repetition

LONG_SILENCE = "a long silence"
LONG_SILENCE_MS = 6000
"""The stimulus that both roles have, and how long it lasts at least."""

_REPEATS_FOLLOWED = 3


class Situation(ABC, Generic[Step]):
    CONDITIONS: ClassVar[tuple[str, ...]]
    STIMULI: ClassVar[tuple[str, ...]]
    IMPOSSIBLE: ClassVar[frozenset[Pair]] = frozenset()

    def __init__(self) -> None:
        self.pairs_met: set[Pair] = set()

    @classmethod
    def pairs(cls) -> list[Pair]:
        """Every stimulus under every condition, and every two conditions together."""
        pairs = (*product(cls.CONDITIONS, cls.STIMULI), *combinations(cls.CONDITIONS, 2))
        return [each for each in pairs if each not in cls.IMPOSSIBLE]

    @property
    @abstractmethod
    def conditions(self) -> list[str]:
        """The conditions that hold now, in the order of `CONDITIONS`."""

    @abstractmethod
    def allows(self, step: Step) -> bool:
        """Whether the step makes sense now, and a conforming subject is sure to get through it."""

    @abstractmethod
    def apply(self, step: Step) -> Iterable[str]:
        """Change as the step changes things, and return the stimuli that it holds."""

    def take(self, step: Step) -> None:
        """Follow a step, and note the pairs that it meets."""
        before = self.conditions
        self.pairs_met.update(product(before, self.apply(step)))
        self.pairs_met.update(combinations(self.conditions, 2))

    def take_allowed(self, steps: Iterable[Step]) -> tuple[Step, ...]:
        """Apply those of the steps that are allowed, and return them."""
        kept: list[Step] = []
        for step in steps:
            if isinstance(step, Repetition):
                kept += self._take_repetition(step)
            elif self.allows(step):
                self.apply(step)
                kept.append(step)
        return tuple(kept)

    def _take_repetition(self, repetition: Any) -> tuple[Step, ...]:
        """The repetition of its allowed steps. If they can't be done again, they are done once."""
        repeats = min(repetition.times, _REPEATS_FOLLOWED) - 1 if self.allows(repetition) else 0
        steps = self.take_allowed(repetition.steps)
        ahead = deepcopy(self)
        if not (
            steps and repeats and all(ahead.take_allowed(steps) == steps for _ in range(repeats))
        ):
            return steps
        vars(self).update(vars(ahead))
        return (replace(repetition, steps=steps),)
