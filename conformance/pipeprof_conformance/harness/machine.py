"""The Hypothesis machine whose rules are the moves from which the scripts of one role are made.

A real program isn't deterministic, and Hypothesis refuses rules that depend on what it did. So the
moves build a script from the situation alone, and only then is it performed and judged.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from random import Random
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from pipeprof_conformance.judging.judgement import Script, Step

from .situation import Situation
from .steps import Repetition

_Method = TypeVar("_Method", bound=Callable[..., None])

_SHARE_CHECKED = 0.4
"""In a random script, this share of the moves is followed by a check of their effect."""


class Move(NamedTuple):
    name: str
    """The stimulus that it gives, the condition that it brings about, or else what it does."""
    model: tuple[str, ...]
    """The moves of the formal model that it stands for."""
    needs: tuple[str, ...]
    make: Callable[[Any], None]


def move(name: str, model: str = "", *needs: str) -> Callable[[_Method], _Method]:
    """A decorator that makes a method a move, and so a rule for subjects that have what it `needs`."""

    def declare(method: _Method) -> _Method:
        as_rule: Any = precondition(lambda machine: machine.can_make(name))(rule()(method))
        as_rule.move = Move(name, tuple(model.split()), needs, method)
        return as_rule  # type: ignore[no-any-return]

    return declare


class ScriptMachine(RuleBasedStateMachine, Generic[Step]):
    """Hypothesis makes a random script from a random subset of the moves. A plan calls `meet`."""

    MOVES: ClassVar[dict[str, Move]] = {}
    REPEAT: ClassVar[type[Repetition]]

    def __init_subclass__(cls) -> None:
        found = (getattr(each, "move", None) for each in vars(cls).values())
        cls.MOVES = cls.MOVES | {each.name: each for each in found if each}

    def __init__(self, situation: Situation[Step], seed: str, scale: int) -> None:
        """`scale` multiplies the largest magnitudes."""
        super().__init__()
        self.situation, self.scale = situation, scale
        self.random = Random(seed)
        self.steps: list[Step] = []
        self.stretches: list[tuple[str, range]] = []
        """As in `Script`."""
        self.features: set[str] = set()
        """What the subject has, in the words of the moves' `needs`."""

    def begin(self) -> None:
        """Add the steps with which a random script starts."""

    def check(self) -> None:
        """End the conditions that hide the subject from us, and add steps that show how it is."""

    def must_check(self) -> bool:
        """Whether the last move has left a situation in which few others can be made."""
        return False

    def close(self) -> None:
        """Add the final steps, which show all that the earlier ones have done to the subject."""

    @initialize(drawn=st.integers(0, 2**32))
    def start_at_random(self, drawn: int) -> None:
        self.random.seed(f"{self.random.random()}/{drawn}")
        self.begin()

    @invariant()
    def check_now_and_then(self) -> None:
        if self.must_check() or self.random.random() < _SHARE_CHECKED:
            self.check()

    def add(self, *steps: Step) -> None:
        """Add those of the steps that the situation allows."""
        self.steps += self.situation.take_allowed(steps)

    def can_make(self, *names: str) -> bool:
        return all(self.features.issuperset(self.MOVES[name].needs) for name in names)

    def make(self, *names: str) -> None:
        """Make those of these moves that the subject has the features for."""
        for name in filter(self.can_make, names):
            self.MOVES[name].make(self)

    def meet(self, *names: str) -> None:
        """Bring some conditions about, give a stimulus under them, and check its effect."""
        if self.can_make(*names):
            earlier = len(self.stretches)
            self.make(*names)
            self.check()
            # Without its condition, the stimulus would only be given once more.
            self.stretches += [
                (id_, range(e.start, len(self.steps))) for id_, e in self.stretches[earlier:]
            ]

    @contextmanager
    def relying_on(self, requirement: str) -> Iterator[None]:
        """Have the steps that are added in this block left out, if the requirement is violated."""
        start = len(self.steps)
        yield
        self.stretches.append((requirement, range(start, len(self.steps))))

    def script(self, name: str) -> Script[Step]:
        self.close()
        return Script(name, (), tuple(self.steps), tuple(self.stretches))

    @contextmanager
    def repeated(self, times: int, within_ms: int) -> Iterator[None]:
        """Have the steps that are added in this block done so many times."""
        start = len(self.steps)
        yield
        steps = tuple(self.steps[start:])
        del self.steps[start:]
        self.situation = type(self.situation)()
        self.situation.take_allowed(self.steps)
        self.add(self.REPEAT(times, steps, within_ms))  # type: ignore[arg-type]
        inside = [id_ for id_, each in self.stretches if each.start >= start]
        self.stretches = [each for each in self.stretches if each[1].start < start]
        self.stretches += [(id_, range(start, len(self.steps))) for id_ in inside]

    def magnitude(self, least: int, most: int, *limits: int) -> int:
        """A number on a log scale, or next to a power of two or to one of the `limits`."""
        drawn = round(math.exp(self.random.uniform(math.log(least + 1), math.log(most + 1)))) - 1
        if self.random.random() < 0.5:
            boundary = self.random.choice([1 << drawn.bit_length(), *limits])
            drawn = boundary + self.random.choice((-1, 0, 1))
        return min(max(drawn, least), most)

    def chance(self, share: float = 0.5) -> bool:
        return self.random.random() < share
