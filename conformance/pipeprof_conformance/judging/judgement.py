"""The evidence of a run: the observations in each transcript, grouped by the script that ran."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable
from dataclasses import dataclass, field
from typing import Any, Generic, NamedTuple, TypeVar

from pipeprof_conformance.model.behaviour import CommandKind, ModelState
from pipeprof_conformance.model.requirements import REQUIREMENTS

from .observations import Breach, Held, NotApplicable, Observation, Pending, Undecided
from .provenance import Capabilities, FileDigest, Metadata
from .reach import Pair, Reach
from .report import StreamSummary
from .trace import ConnectionTrace
from .transcript import Stalled, Transcript

Step = TypeVar("Step")

NO_REQUIREMENT = ""
"""Stands in for the requirement of a death that the application itself, or a bridge, can explain."""


class Charge(NamedTuple):
    """A breach, with the requirement that it is charged to and the connection that it is on."""

    requirement: str
    breach: Breach
    trace: ConnectionTrace

    @property
    def is_to_a_should(self) -> bool:
        return bool(self.requirement) and REQUIREMENTS[self.requirement].level == "SHOULD"


class UndoneStep(NamedTuple):
    """A step of a script that wasn't done."""

    text: str
    """Names the step, and says why."""
    ended_the_script: bool
    number: int
    """Its place in the script, from 1."""


@dataclass(eq=False)
class Judgement:
    """All that the rules observed in one transcript."""

    transcript: Transcript
    charges: list[Charge] = field(default_factory=list)
    held: Counter[str] = field(default_factory=Counter)
    remarks: defaultdict[str, list[Undecided | Pending | NotApplicable]] = field(
        default_factory=lambda: defaultdict(list)
    )
    overloads: list[str] = field(default_factory=list)
    """The requirements about overload that the case put to the test."""
    coverage: Counter[tuple[ModelState, CommandKind]] = field(default_factory=Counter)
    reach: Reach = field(default_factory=Reach)
    pairs_met: set[Pair] = field(default_factory=set)
    stream: StreamSummary | None = None
    metadata: Metadata | None = None
    capabilities: list[Capabilities] = field(default_factory=list)
    """The target's capabilities, as each connection showed them."""
    libraries: set[FileDigest] = field(default_factory=set)
    """The files that a local subject had mapped as code."""
    problems: list[str] = field(default_factory=list)
    """Failures that no requirement is charged with. They make the run incomplete."""
    undone: list[UndoneStep] = field(default_factory=list)
    lines_refused: set[str] = field(default_factory=set)
    """The first word of each line that an adapter refused, or that a driven host didn't print."""
    lines_done: set[str] = field(default_factory=set)
    """The first word of each line that this try shows to be supported, which outweighs a refusal."""
    aims: tuple[str, ...] = field(init=False)
    """The requirements that are in doubt if this transcript doesn't show that they held."""

    def __post_init__(self) -> None:
        self.aims = self.transcript.setting.aims

    def add(
        self, requirement: str, observations: Iterable[Observation], trace: ConnectionTrace
    ) -> None:
        for each in observations:
            if isinstance(each, Breach):
                self.charges.append(Charge(requirement, each, trace))
            elif isinstance(each, Held):
                self.held[requirement] += each.times
            else:
                self.remarks[requirement].append(each)

    def add_unreached_aims(self) -> None:
        """If the case was abandoned, add the reason as a remark on each aim that it didn't reach."""
        if end := self.transcript.abandonment:
            in_case = f"in case {self.transcript.setting.case}, {end.abandoned}"
            why = NotApplicable(end.abandoned) if end.unsupported else Undecided(in_case)
            for aim in self.aims:
                if not (self.held[aim] or aim in self.broken):
                    self.remarks[aim].append(why)

    @property
    def broken(self) -> set[str]:
        """The requirements with a breach, whatever the policy will make of it."""
        return {each.requirement for each in self.charges} - {NO_REQUIREMENT}

    @property
    def is_complete(self) -> bool:
        """Whether the script was performed to its last step."""
        return not self.transcript.abandonment

    @property
    def longest_stall(self) -> int:
        return max((each.duration for each in self.transcript.all_of(Stalled)), default=0)

    @property
    def is_pending(self) -> bool:
        """Whether listening for longer could decide more."""
        return any(isinstance(each, Pending) for some in self.remarks.values() for each in some)


@dataclass(frozen=True)
class Script(Generic[Step]):
    """Concrete steps, which depend on nothing but the order in which they are performed."""

    name: str
    aims: tuple[str, ...]
    """The requirements that it is meant to exercise."""
    steps: tuple[Step, ...]
    stretches: tuple[tuple[str, range], ...] = ()
    """The places of steps that show nothing new unless the subject meets this requirement."""

    def steps_worth_doing(self, violated: Container[str]) -> tuple[Step, ...]:
        """The steps, less the stretches that rely on a requirement that is violated."""
        idle = {n for id_, stretch in self.stretches if id_ in violated for n in stretch}
        return tuple(step for n, step in enumerate(self.steps) if n not in idle)

    @property
    def is_generated(self) -> bool:
        return self.name.startswith("search-")


@dataclass(eq=False)
class Trial:
    """A script, and the judgement of each try at it."""

    script: Script[Any]
    tries: list[Judgement] = field(default_factory=list)
    controls: "dict[str, Trial | None]" = field(default_factory=dict)
    """By a stressor's requirement, the same script without that stressor. None if there is none."""
    origin: "Trial | None" = None
    """The trial that this one is a control for, or was shrunk from."""
    planned_tries: int = 1
    """How often the user asked for it to be tried."""
    thresholds: list[str] = field(default_factory=list)
    """For each magnitude that its failure depends on: the least that failed, and the most that passed."""

    @classmethod
    def of(cls, judgement: Judgement) -> "Trial":
        """A trial of one try whose steps aren't known, as for a file."""
        return cls(Script(judgement.transcript.setting.case, (), ()), [judgement])
