"""What rules write their results in."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from pipeprof_conformance.model.behaviour import CommandKind, State
from pipeprof_conformance.model.requirements import Role

from .report import Finding, StreamSummary, Verdict

MAX_FINDINGS = 5
"""Findings kept in full for one requirement. The rest are only counted."""


@dataclass(frozen=True)
class Breach:
    """A broken rule, as the rule states it."""

    message: str
    offset: int | None = None
    sender: Role = "target"
    position: int | None = None
    """The offending byte, where that is more exact than `offset`."""
    window: tuple[int, int] | None = None
    """The times between which something failed to happen, if the breach rests on timing."""
    stderr: str = ""


@dataclass
class Tally:
    """How one requirement fared in one transcript."""

    applied: int = 0
    violations: int = 0
    breaches: list[Breach] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    """The breaches, with their evidence."""
    doubt: str = ""
    """Why it can't be called held, though it may have applied."""
    is_firm: bool = False
    """Whether the doubt stands even if the requirement holds in other transcripts."""
    stalled: bool = False
    """Whether a breach was withdrawn because the machine stalled."""
    open_question: str = ""
    """Something that was due, and not yet late, when the transcript ended."""
    note: str = ""
    """Why it didn't apply."""

    def held(self, times: int = 1) -> None:
        self.applied += times

    def broken(self, breach: Breach) -> None:
        self.applied += 1
        self.violations += 1
        if len(self.breaches) < MAX_FINDINGS:
            self.breaches.append(breach)

    def check(self, is_right: object, message: str, offset: int | None = None) -> None:
        if is_right:
            self.held()
        else:
            self.broken(Breach(message, offset))

    def check_all(self, total: int, wrong: Collection[Any], state: Callable[[Any], Breach]) -> None:
        """Of `total` things, these are `wrong`. Only the first few are put into words."""
        self.applied += max(total, len(wrong))
        self.violations += len(wrong)
        self.breaches += map(state, islice(wrong, MAX_FINDINGS - len(self.breaches)))

    def unsure(self, reason: str, *, firmly: bool = False) -> None:
        self.doubt = self.doubt or reason
        self.is_firm |= firmly

    def waiting(self, question: str) -> None:
        self.open_question = self.open_question or question

    def withdraw(self, reason: str) -> None:
        """Turn the violations into a doubt."""
        self.violations, self.breaches, self.findings = 0, [], []
        self.unsure(reason, firmly=True)

    def add(self, other: "Tally") -> None:
        """Take in how the same requirement fared on another connection."""
        self.applied += other.applied
        self.violations += other.violations
        self.breaches = (self.breaches + other.breaches)[:MAX_FINDINGS]
        self.findings = (self.findings + other.findings)[:MAX_FINDINGS]
        self.unsure(other.doubt, firmly=other.is_firm)
        self.stalled |= other.stalled
        self.waiting(other.open_question)
        self.note = self.note or other.note

    @property
    def rests_on_timing(self) -> bool:
        return bool(self.breaches) and all(breach.window for breach in self.breaches)

    @property
    def verdict(self) -> Verdict:
        if self.violations:
            return "violated"
        if self.doubt or (self.open_question and not self.applied):
            return "inconclusive"
        return "held" if self.applied else "not_exercised"


@dataclass
class Judgement:
    """All that one transcript shows."""

    tallies: defaultdict[str, Tally] = field(default_factory=lambda: defaultdict(Tally))
    coverage: Counter[tuple[State, CommandKind]] = field(default_factory=Counter)
    stream: StreamSummary | None = None
    software: str = ""
    problems: list[str] = field(default_factory=list)
    """What went wrong without being any one requirement's violation."""

    @property
    def violated(self) -> set[str]:
        return {id_ for id_, tally in self.tallies.items() if tally.violations}

    @property
    def is_waiting(self) -> bool:
        """Whether listening for longer could decide more."""
        return any(tally.open_question for tally in self.tallies.values())
