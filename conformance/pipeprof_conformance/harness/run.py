"""One run of the suite on a subject of either role: its cases, their repeats and controls."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Generic

from msgspec.structs import replace

from pipeprof_conformance.judging.ending import describe_exit
from pipeprof_conformance.judging.judgement import Judgement, Script, Step, Trial
from pipeprof_conformance.judging.observations import NotApplicable, Undecided
from pipeprof_conformance.judging.policy import Policy
from pipeprof_conformance.judging.report import Report
from pipeprof_conformance.judging.results import Again, report_of
from pipeprof_conformance.judging.transcript import Setting, Transcript

from .cases import Capabilities, ScriptedCase
from .late_failures import LateFailures, Waiting
from .link import Link, StartError, Subject
from .performer import Performer


@dataclass(frozen=True)
class Suite(Generic[Step]):
    """The parts of a run that differ between testing a target and testing a host."""

    step_type: Any
    """The union of the steps' classes, by which saved steps are read."""
    cases: Sequence[ScriptedCase]
    capabilities: Callable[[Setting], Capabilities[Step]]
    performer: Callable[[Link], Performer[Step]]
    judge: Callable[[Transcript], Judgement]
    waiting: Waiting[Step] | None = None
    """For a role whose subjects serve case after case."""


class Run(Generic[Step]):
    def __init__(self, suite: Suite[Step], subject: Subject, selected: set[str]) -> None:
        self.suite, self.subject = suite, subject
        self.selected = selected
        """The requirements that the filters leave."""
        self.capabilities = suite.capabilities(subject.setting)
        self.announce: Callable[[str], object] = lambda _: None
        """Is told what is being done now."""
        self.keep: Callable[[Transcript], object] = lambda _: None
        """Is given the transcript of each try, as soon as it is made."""
        self._planned_repeats = 0
        self.min_tries = 1
        """How often each script is tried at least."""
        self.notes = Judgement(Transcript(subject.setting, ()))
        """Why cases were left out, and what went wrong with the run itself."""
        self.trials: list[Trial] = []
        self.cases = self.examples = 0
        """How many scripted cases, and how many generated scripts, have been run."""
        self._late = None
        if suite.waiting and subject.serves_many_cases:
            self._late = LateFailures(subject, self._attempt, suite.waiting)

    @property
    def policy(self) -> Policy:
        """The verdicts so far."""
        return Policy(self.trials, is_live=True)

    def run_cases(self, cases: Sequence[ScriptedCase]) -> None:
        """Run each case that can be run. Raises StartError."""
        for case, script in self.scripts(cases):
            try:
                self.perform(script, is_probe=case.is_probe)
            except StartError:
                for left in cases[cases.index(case) :] if self.trials else ():
                    self.remark(left.aims, Undecided("the subject couldn't be reached any more"))
                raise

    def cases_for_selected(self) -> list[ScriptedCase]:
        """The cases that aim at a selected requirement, and the probes."""
        return [e for e in self.suite.cases if e.is_probe or self.selected.intersection(e.aims)]

    def scripts(self, cases: Sequence[ScriptedCase]) -> Iterator[tuple[ScriptedCase, Script[Step]]]:
        """The cases that can be run, each built from what is known by then."""
        for number, case in enumerate(cases, 1):
            steps = self.capabilities.steps_of(case)
            if isinstance(steps, tuple):
                self.announce(f"case {number} of {len(cases)}: {case.name}")
                self.cases += 1
                yield case, Script(case.name, case.aims, steps)
            else:
                self.remark(case.aims, steps)

    def remark(self, aims: Sequence[str], why: NotApplicable | Undecided) -> None:
        """Note why a case wasn't run."""
        for aim in aims:
            self.notes.remarks[aim].append(why)

    def perform(self, script: Script[Step], *, is_probe: bool = False) -> Trial:
        """Try a script, and then make every further try that the policy asks for."""
        trial = Trial(script)
        self._planned_repeats += self.min_tries - 1
        for _ in range(self.min_tries):
            self.add(trial, self.attempt(script))
        if is_probe:
            self.learn(trial.tries[0])
        self.follow_up()
        for judgement in trial.tries[1:] if is_probe else ():
            self.learn(judgement)
        return trial

    def learn(self, probe: Judgement) -> None:
        """Take in what a probe showed. If the subject is busy, so it was in the earlier tries."""
        self.capabilities.learn(probe)
        if self.capabilities.setting.busy and not self.subject.setting.busy:
            self.subject.setting = self.capabilities.setting
            for trial in self.trials:
                trial.tries[:] = (self.suite.judge(_as_busy(e.transcript)) for e in trial.tries)
            self.capabilities.violated = self.policy.always_violated

    def attempt(self, script: Script[Step]) -> Judgement:
        """Perform a script once and judge it. It counts only when it is added to a trial."""
        if not self._late:
            return self._attempt(script)
        try:
            return self._late.attempt(script)
        finally:
            self._add_late_failures(self._late)

    def finish(self) -> None:
        """Wait for a failure that the last scripts may yet bring about. Raises StartError."""
        if self._late and self.trials:
            self.announce("waiting for a late failure")
            try:
                self._late.finish()
            finally:
                self._add_late_failures(self._late)
            self.follow_up()

    def _add_late_failures(self, late: LateFailures[Step]) -> None:
        for each in late.take_found():
            self.add(Trial(each.script), each.tries[0])

    def _attempt(self, script: Script[Step]) -> Judgement:
        with self.subject.start() as link:
            performer = self.suite.performer(link)
            performer.run(script.steps)
            judgement = performer.finish(script, self.suite.judge)
        if link.exit and self._late:
            self.announce(f"the host {describe_exit(link.exit.status)}, and will be started again")
        if any(each.breach.symptom for each in judgement.charges):
            self.subject.stop()  # So that a later case isn't blamed for the state that it is in.
        return judgement

    def add(self, trial: Trial, judgement: Judgement) -> None:
        if not trial.tries:
            self.trials.append(trial)
        trial.tries.append(judgement)
        self.keep(judgement.transcript)

    def follow_up(self) -> None:
        """Repeat scripts, and run their controls, until the policy has what it needs."""
        while wanted := (policy := self.policy).next_try(self._planned_repeats):
            trial = self._control(*wanted) if wanted.without else wanted.trial
            if trial:
                self.announce(f"try {len(trial.tries) + 1} of {trial.script.name}")
                waiting = self._late and self.suite.waiting
                script = waiting.for_repeat(trial) if waiting else trial.script
                self.add(trial, self.attempt(script))
        self.capabilities.violated = policy.always_violated

    def _control(self, trial: Trial, stressor: str) -> Trial | None:
        if stressor not in trial.controls:
            steps = self.capabilities.control(trial.script.steps, stressor)
            script = Script(f"{trial.script.name}-without-{stressor}", (), steps)
            differs = steps != trial.script.steps
            trial.controls[stressor] = Trial(script, origin=trial) if differs else None
        return trial.controls[stressor]

    def report(self, again: Again | None = None) -> Report:
        """The verdicts, however far the run got."""
        trials = [*self.trials, Trial.of(self.notes)]
        return report_of(
            trials, self.subject.setting.role, self.selected, is_live=True, again=again
        )


def _as_busy(transcript: Transcript) -> Transcript:
    return Transcript(replace(transcript.setting, busy=True), transcript.events)
