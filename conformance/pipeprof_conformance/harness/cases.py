"""Scripted cases, and the capabilities from which their steps are built for one subject."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Generic, Literal, TypeAlias, TypeVar

from pipeprof_conformance.judging.judgement import Judgement, Step
from pipeprof_conformance.judging.observations import NotApplicable, Undecided
from pipeprof_conformance.judging.transcript import Setting

from .situation import Situation

Need: TypeAlias = Literal["counters", "timeline", "adapter", "own workload", "busy application"]

_Build = TypeVar("_Build", bound=Callable[[Any], Sequence[Any]])


@dataclass(frozen=True)
class ScriptedCase:
    """Something to do to a subject, so that the requirements that it aims at apply."""

    name: str
    aims: tuple[str, ...]
    build: Callable[[Any], Sequence[Any]]
    """Gives the steps, from the subject's capabilities."""
    needs: tuple[Need, ...]
    is_probe: bool
    """Whether later cases build on what this case shows, so that it always runs."""
    is_harmless: bool
    """Whether it does only what gatord does, and so suits a target that we can't restart."""


class Cases(list[ScriptedCase]):
    """The scripted cases of one role, in the order in which they are declared and run."""

    def declare(
        self, aims: str, *needs: Need, probe: bool = False, harmless: bool = False
    ) -> Callable[[_Build], _Build]:
        """A decorator that makes a function a case. `aims` are ids, with spaces between them."""

        def register(build: _Build) -> _Build:
            name = build.__name__.replace("_", "-")
            self.append(ScriptedCase(name, tuple(aims.split()), build, needs, probe, harmless))
            return build

        return register


@dataclass
class SubjectCapabilities(ABC, Generic[Step]):
    """The subject's features and violations, as far as the run has found them."""

    SITUATION: ClassVar[type[Situation[Any]]]

    setting: Setting
    violated: set[str] = field(default_factory=set)
    """The requirements that it breaks every time. A case that relies on one would show nothing."""

    @abstractmethod
    def learn(self, judgement: Judgement) -> None:
        """Update the capabilities from the judgement of a probe."""

    @abstractmethod
    def steps_of(self, case: ScriptedCase) -> tuple[Step, ...] | NotApplicable | Undecided:
        """A case's steps for this subject, or why it can't be run."""

    @abstractmethod
    def without(self, steps: Sequence[Step], requirements: Collection[str]) -> tuple[Step, ...]:
        """The steps without whatever puts these requirements to the test."""

    def generated(self, steps: Sequence[Step], known: Collection[str]) -> tuple[Step, ...]:
        """A generated script's steps, without those that test the `known` violations."""
        return self.allowed(self.without(steps, known))

    def allowed(self, steps: Sequence[Step]) -> tuple[Step, ...]:
        """The steps, less those that make no sense where they are, as after others were cut out."""
        return self.SITUATION().take_allowed(steps)

    def is_overload(self, steps: Sequence[Step]) -> bool:
        """Whether the steps can keep the subject so busy that it starves other processes."""
        return False

    def expected_seconds(self, steps: Sequence[Step]) -> float:
        """About how long the steps take. It decides the order in which jobs take them."""
        return 0

    def control(self, steps: Sequence[Step], stressor: str, failure: Judgement) -> tuple[Step, ...]:
        """The control for a `failure` of these steps: the same without a requirement's stressor."""
        return self.without(steps, {stressor})


def relies_on(requirement: str) -> Undecided:
    """The remark for a case that is skipped, since it would only fail on a known violation."""
    return Undecided(f"its case relies on {requirement}, which is violated")
