"""One run of the suite on a subject of either role: its cases, their repeats and controls."""

from collections import deque
from collections.abc import Callable, Collection, Iterator, Sequence
from copy import copy
from typing import Generic

from msgspec.structs import replace

from pipeprof_conformance.judging.judgement import Judgement, Script, Step, Trial
from pipeprof_conformance.judging.observations import NotApplicable, Undecided
from pipeprof_conformance.judging.policy import Policy
from pipeprof_conformance.judging.reach import Reach, furthest, with_pairs
from pipeprof_conformance.judging.report import Report
from pipeprof_conformance.judging.results import Again, report_of
from pipeprof_conformance.judging.transcript import Transcript
from pipeprof_conformance.model.thresholds import MAX_FLOODS
from pipeprof_conformance.support.stage import Stage

from .attempts import Attempts, Suite
from .cases import ScriptedCase
from .link import StartError, Subject

_UNREACHABLE = "the subject couldn't be reached any more"


class Run(Generic[Step]):
    def __init__(
        self,
        suite: Suite[Step],
        subject: Subject,
        selected: set[str],
        announce: Callable[[str], object] | None = None,
    ) -> None:
        self.suite, self.subject = suite, subject
        self.selected = selected
        """The requirements that the filters leave."""
        self.in_baseline: set[str] = set()
        """The user knows of these violations, so no time is spent on shrinking them."""
        self.capabilities = suite.capabilities(subject.setting)
        self.probed = self.capabilities
        """The capabilities as they were after the latest probe. The search builds on those alone."""
        self.announce = announce or (lambda _: None)
        """Called with each stage, and anything else that the user should know at once."""
        self.attempts = Attempts(suite, subject, self.announce)
        self.keep: Callable[[Transcript], object] = lambda _: None
        """Called with the transcript of each try, as soon as it is made."""
        self.min_tries = 1
        """How often each script is tried at least."""
        self.notes = Judgement(Transcript(subject.setting, ()))
        """Why cases were left out, and what went wrong with the run itself."""
        self.trials: list[Trial] = []
        self.cases = self.examples = 0
        """How many scripted cases, and how many generated scripts, have been run."""
        self.under_way: Trial | None = None
        self.is_probing = False
        self.cases_to_come: deque[ScriptedCase] = deque()
        self.scripts_to_come: Iterator[Script[Step]] = iter(())
        """The generated scripts that are still to run, with all their stressors in them."""
        self.likely_next: list[Script[Step]] = []
        """The scripts that the shrinker will try if the present one passes."""
        self.examples_planned = 0
        self._cases_planned = self._floods = 0
        self._flood = ""
        self._policy: Policy | None = None

    @property
    def policy(self) -> Policy:
        """The verdicts so far."""
        self._policy = self._policy or Policy(self.trials, is_live=True)
        return self._policy

    def run_cases(self, cases: Sequence[ScriptedCase]) -> None:
        """Run each case that can be run. Raises StartError."""
        for case, script in self.scripts(cases):
            try:
                self.perform(script, is_probe=case.is_probe)
            except StartError:
                why = self._flood if self._floods >= MAX_FLOODS else _UNREACHABLE
                for left in (case, *self.cases_to_come) if self.trials else ():
                    self.remark(left.aims, Undecided(why))
                raise

    def cases_for_selected(self) -> list[ScriptedCase]:
        """The cases that aim at a selected requirement, and the probes."""
        return [e for e in self.suite.cases if e.is_probe or self.selected.intersection(e.aims)]

    def scripts(self, cases: Sequence[ScriptedCase]) -> Iterator[tuple[ScriptedCase, Script[Step]]]:
        """The cases that can be run, each built from the capabilities known by its turn."""
        self.cases_to_come, self._cases_planned = deque(cases), len(cases)
        while self.cases_to_come:
            case = self.cases_to_come.popleft()
            steps = self.capabilities.steps_of(case)
            if isinstance(steps, tuple):
                self.begin(f"case {self.cases + 1}: {case.name}")
                self.cases += 1
                yield case, Script(case.name, case.aims, steps)
            else:
                self.remark(case.aims, steps)

    def adapted(self, generated: Script[Step], known: Collection[str]) -> Script[Step]:
        """A generated script, without what would only show the `known` violations again."""
        steps = self.capabilities.generated(generated.steps_worth_doing(known), known)
        return Script(generated.name, (), steps)

    def begin(self, stage: str) -> None:
        """Announce the stage that begins now, and the run's progress."""
        left = len(self.cases_to_come) + self.examples_planned - self.examples
        planned = self._cases_planned + self.examples_planned
        self.announce(Stage(stage, 1 - left / planned if planned > 1 else 0))

    def remark(self, aims: Sequence[str], why: NotApplicable | Undecided) -> None:
        """Note why a case wasn't run."""
        for aim in aims:
            self.notes.remarks[aim].append(why)

    def perform(self, script: Script[Step], *, is_probe: bool = False) -> Trial:
        """Try a script, and then make every further try that the policy asks for."""
        trial = Trial(script, planned_tries=self.min_tries)
        self.under_way, self.is_probing = trial, is_probe
        for _ in range(self.min_tries):
            self.add(trial, self.attempt(script))
        if is_probe:
            self.learn(trial.tries[0])
        self.follow_up()
        for judgement in trial.tries[1:] if is_probe else ():
            self.learn(judgement)
        self.under_way, self.is_probing = None, False
        return trial

    def learn(self, probe: Judgement) -> None:
        """Learn from a probe. If it shows that the subject is busy, judge earlier tries again."""
        self.capabilities.learn(probe)
        self.probed = copy(self.capabilities)
        was_busy, self.subject.setting = self.subject.setting.busy, self.capabilities.setting
        if self.subject.setting.busy and not was_busy:
            for trial in self.trials:
                trial.tries[:] = (self.suite.judge(_as_busy(e.transcript)) for e in trial.tries)
            self._policy = None
            self.capabilities.violated = self.policy.always_violated

    def attempt(self, script: Script[Step], *, alone: bool = False) -> Judgement:
        """Perform a script once and judge it. It counts only when it is added to a trial."""
        if self._floods >= MAX_FLOODS:
            raise StartError(f"the run was given up, because {self._flood} in {MAX_FLOODS} tries")
        try:
            judgement = self.attempts.attempt(script, alone=alone)
        finally:
            self._add_late_failures()
        if (
            (end := judgement.transcript.abandonment)
            and end.flooded
            and not self.subject.setting.busy
        ):
            self._floods, self._flood = self._floods + 1, end.abandoned
        return judgement

    def finish(self) -> None:
        """Wait for a late failure that the last scripts may still cause. Raises StartError."""
        if self.attempts.has_late_failures and self.trials:
            self.begin("waiting for a late failure")
            try:
                self.attempts.finish()
            finally:
                self._add_late_failures()
            self.follow_up()

    def _add_late_failures(self) -> None:
        for each in self.attempts.take_late_failures():
            self.add(Trial(each.script), each.tries[0])

    def add(self, trial: Trial, judgement: Judgement) -> None:
        if not trial.tries:
            self.trials.append(trial)
        trial.tries.append(judgement)
        self._policy = None
        self.keep(judgement.transcript)

    def follow_up(self) -> None:
        """Repeat scripts, and run their controls, until the policy has what it needs."""
        while wanted := (policy := self.policy).next_try():
            trial = self._control(*wanted) if wanted.without else wanted.trial
            if trial:
                self.begin(f"try {len(trial.tries) + 1} of {trial.script.name}")
                alone = policy.needs_the_machine(trial)
                self.add(trial, self.attempt(self.attempts.repeat_of(trial), alone=alone))
        self.capabilities.violated = policy.always_violated

    def control_of(
        self, script: Script[Step], stressor: str, failure: Judgement
    ) -> Script[Step] | None:
        """The script without a stressor, or None if taking the stressor out changes nothing."""
        steps = self.capabilities.control(script.steps, stressor, failure)
        if script.is_generated:
            steps = self.capabilities.allowed(steps)
        control = Script(f"{script.name}-without-{stressor}", (), steps)
        return control if steps != script.steps else None

    def _control(self, trial: Trial, stressor: str) -> Trial | None:
        if stressor not in trial.controls:
            script = self.control_of(trial.script, stressor, trial.tries[0])
            trial.controls[stressor] = Trial(script, origin=trial) if script else None
        return trial.controls[stressor]

    def reach(self) -> Reach:
        """How far the tries went. A line that the adapter refused has met nothing."""
        tries = [each for trial in self.trials for each in trial.tries]
        met = {
            pair
            for each in tries
            for pair in each.pairs_met
            if pair[1].strip("`") not in each.lines_refused - each.lines_done
        }
        return with_pairs(
            furthest(e.reach for e in tries), self.capabilities.SITUATION.pairs(), met
        )

    def report(self, again: Again | None = None) -> Report:
        """The verdicts, however far the run got."""
        trials, cases = [*self.trials, Trial.of(self.notes)], {e.name for e in self.suite.cases}
        role = self.subject.setting.role
        return report_of(trials, role, self.selected, is_live=True, again=again, cases=cases)


def _as_busy(transcript: Transcript) -> Transcript:
    return Transcript(replace(transcript.setting, busy=True), transcript.events)
