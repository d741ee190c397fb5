"""Finds the script that made a host fail, when the failure showed only after that script's end.

A host serves script after script, and may die up to a deadline after what killed it. Waiting that
long after each script would take minutes. So the next one starts at once, and only the last is
followed by a whole deadline. If the host fails on the way, the script under way is tried on a fresh
instance. If it passes there, the scripts just before it are the suspects. They are tried again with
the wait, half of them at a time, until one is left. That try is the evidence.
"""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Generic

from pipeprof_conformance.judging.judgement import Judgement, Script, Step, Trial
from pipeprof_conformance.judging.transcript import Exited, Transcript
from pipeprof_conformance.model.thresholds import MAX_SEARCHES

from .connecting import HostGone
from .link import Subject


@dataclass(frozen=True)
class Waiting(Generic[Step]):
    """How a script is made to wait for a late failure."""

    plain: Script[Step]
    """A script that does nothing unusual."""
    with_wait: Callable[[Sequence[Step]], tuple[Step, ...]]
    """Adds the wait, and then a check that the host still serves, to steps that lack them."""

    def added_to(self, script: Script[Step]) -> Script[Step]:
        return replace(script, steps=self.with_wait(script.steps))

    def for_repeat(self, trial: Trial) -> Script[Step]:
        """The script for a trial's next try, with the wait if a try without it could miss the death.

        One try that passed with the wait is enough, since no later try's death goes unseen either.
        """
        seen = (each.transcript for one in (trial, trial.origin) if one for each in one.tries)
        is_late = any(each.all_of(Exited) and len(each.connections()) > 1 for each in seen)
        has_passed = not all(map(_has_failed, trial.tries))
        return self.added_to(trial.script) if is_late and not has_passed else trial.script


class LateFailures(Generic[Step]):
    """Performs scripts on a subject that serves one after another. `perform` does one try."""

    def __init__(
        self, subject: Subject, perform: Callable[[Script[Step]], Judgement], waiting: Waiting[Step]
    ) -> None:
        self._subject, self._perform, self._with_wait = subject, perform, waiting.added_to
        self._plain = self._with_wait(waiting.plain)
        self._recent: list[tuple[int, Script[Step]]] = []
        """The scripts that may still make the running instance fail, each with the time of its end."""
        self._uncleared: list[Script[Step]] = []
        """The scripts whose instance was stopped before their deadline had passed."""
        self._fails_when_plain: bool | None = None
        self._searches = 0
        self._found: list[Trial] = []

    def attempt(self, script: Script[Step]) -> Judgement:
        """One try of a script, unspoilt by the late failure of an earlier one. Raises StartError."""
        suspects = self._suspects()
        try:
            judgement = self._try(script)
        except HostGone as gone:
            if not self._find_cause(suspects):
                self._add_problem(
                    f"{gone}\nIt didn't do that again when the last cases were repeated."
                )
            return self._try(script)
        if not (suspects and _has_failed(judgement)) or judgement.problems:
            return judgement
        if _has_failed(afresh := self._try(script)):
            self._uncleared += suspects
            return afresh
        self._uncleared += self._suspects()
        return afresh if self._find_cause(suspects) else judgement

    def finish(self) -> None:
        """Give every script so far its whole deadline. Raises StartError."""
        if self._recent or not self._subject.setting.watched:
            self._fails_when_plain = self._keep_if_failed(self._plain, self.attempt(self._plain))
        while suspects := list(dict.fromkeys(self._uncleared)):
            self._uncleared = []
            self._find_cause(suspects)

    def take_found(self) -> list[Trial]:
        """The tries that showed a late failure, since the last call."""
        found, self._found = self._found, []
        return found

    def _suspects(self) -> list[Script[Step]]:
        return [script for _, script in self._recent]

    def _try(self, script: Script[Step]) -> Judgement:
        recent, self._recent = self._recent, []
        judgement = self._perform(script)
        if _has_failed(judgement) or not self._subject.setting.watched:
            return judgement
        if not judgement.transcript.setting.earlier_cases:
            self._uncleared += [each for _, each in recent]
            recent = []
        if script != self._with_wait(script):
            now, deadline = time.monotonic_ns(), judgement.transcript.deadline
            self._recent = [*(each for each in recent if each[0] > now - deadline), (now, script)]
        return judgement

    def _find_cause(self, suspects: list[Script[Step]]) -> bool:
        """Look for the script that makes the subject fail, and return whether there is one."""
        self._searches += 1
        self._recent = []
        if self._fails_when_plain is None:
            self._fails_when_plain = self._fails_on(self._plain)
        return self._fails_when_plain or (self._searches <= MAX_SEARCHES and self._bisect(suspects))

    def _bisect(self, suspects: list[Script[Step]]) -> bool:
        if len(suspects) == 1:
            return self._fails_on(self._with_wait(suspects[0]))
        if not suspects or self._survives(suspects):
            return False
        older, newer = suspects[: len(suspects) // 2], suspects[len(suspects) // 2 :]
        if self._bisect(newer):
            self._uncleared += older
            return True
        return self._bisect(older)

    def _survives(self, scripts: list[Script[Step]]) -> bool:
        """Whether a fresh instance survives these scripts, and the deadline after them."""
        self._subject.stop()
        with suppress(HostGone):
            return not any(_has_failed(self._perform(each)) for each in (*scripts, self._plain))
        return False

    def _fails_on(self, script: Script[Step]) -> bool:
        self._subject.stop()
        return self._keep_if_failed(script, self._perform(script))

    def _keep_if_failed(self, script: Script[Step], judgement: Judgement) -> bool:
        if has_failed := _has_failed(judgement):
            self._found.append(Trial(script, [judgement]))
        return has_failed

    def _add_problem(self, problem: str) -> None:
        nothing = Transcript(self._subject.setting, ())
        self._found.append(Trial.of(Judgement(nothing, problems=[problem])))


def _has_failed(judgement: Judgement) -> bool:
    """Whether the host failed. An uncharged exit counts, since an earlier script may have caused it."""
    has_exited = bool(judgement.transcript.all_of(Exited))
    return has_exited or any(each.breach.symptom for each in judgement.charges)
