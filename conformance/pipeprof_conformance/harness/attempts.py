"""Tries scripts on a subject, one after another."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeAlias

from pipeprof_conformance.judging.ending import describe_exit
from pipeprof_conformance.judging.judgement import Judgement, Script, Step, Trial
from pipeprof_conformance.judging.transcript import Setting, Transcript

from .cases import ScriptedCase, SubjectCapabilities
from .late_failures import LateFailures, Waiting
from .libraries import Libraries
from .link import Link, Subject
from .performer import Performer

Priority: TypeAlias = Literal["alone", "shared", "low"]
"""Whether a try has the machine to itself, shares it with others, or gives way to them."""


@dataclass(frozen=True)
class Suite(Generic[Step]):
    """The parts of a run that differ between testing a target and testing a host."""

    step_type: Any
    """The union of the steps' classes, by which saved steps are read."""
    cases: Sequence[ScriptedCase]
    capabilities: Callable[[Setting], SubjectCapabilities[Step]]
    performer: Callable[[Link], Performer[Step]]
    judge: Callable[[Transcript], Judgement]
    waiting: Waiting[Step] | None = None
    """How to wait for a late failure, in a role whose subjects serve case after case."""


class Attempts(Generic[Step]):
    def __init__(
        self, suite: Suite[Step], subject: Subject, announce: Callable[[str], object]
    ) -> None:
        self.suite, self.subject, self.announce = suite, subject, announce
        self.has_late_failures = bool(suite.waiting and subject.serves_many_cases)
        self.priority: Priority = "alone"
        self._libraries = Libraries()
        self._late = None
        if suite.waiting and self.has_late_failures:
            self._late = LateFailures(subject, self._perform, suite.waiting)

    def attempt(self, script: Script[Step], *, alone: bool = False) -> Judgement:
        """Perform a script once and judge it. If `alone`, nothing else may run. Raises StartError."""
        return self._late.attempt(script) if self._late else self._perform(script)

    def repeat_of(self, trial: Trial) -> Script[Step]:
        """The script for a further try."""
        waiting = self._late and self.suite.waiting
        return waiting.for_repeat(trial) if waiting else trial.script

    def finish(self) -> None:
        """Wait for a late failure that the last scripts may still cause. Raises StartError."""
        if self._late:
            self._late.finish()

    def take_late_failures(self) -> list[Trial]:
        """The tries that have traced a late failure to its script since the last call."""
        return self._late.take_found() if self._late else []

    def _perform(self, script: Script[Step]) -> Judgement:
        with self.subject.start() as link:
            if self.priority != "alone":
                link.share_the_machine(gives_way=self.priority == "low")
            performer = self.suite.performer(link)
            self._libraries.note(link.local_pids())
            performer.run(script.steps)
            self._libraries.note(link.local_pids())  # It may have loaded a backend meanwhile.
            judgement = performer.finish(script, self.suite.judge)
        judgement.libraries = self._libraries.digests()
        if link.exit and self._late:
            self.announce(f"the host {describe_exit(link.exit.status)}, and will be started again")
        if any(each.breach.symptom for each in judgement.charges):
            self.subject.stop()  # So that a later case isn't blamed for the state that it is in.
        return judgement
