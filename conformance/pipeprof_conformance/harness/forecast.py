"""Guesses which scripts a run will ask for, so that workers can try them ahead of time."""

from collections import Counter
from collections.abc import Callable, Iterator
from copy import copy
from functools import partial
from itertools import islice, tee
from typing import Generic

from pipeprof_conformance.judging.judgement import Judgement, Script, Step, Trial
from pipeprof_conformance.judging.policy import Policy

from .cases import ScriptedCase
from .run import Run

_SLOW_SECONDS = 6
_SCRIPTS_AHEAD, _FEW = 100, 8
"""How far to look ahead among the generated scripts, and among those that `--duration` adds."""


class Forecast(Generic[Step]):
    """A run's likely next scripts. `judged` gives a script's finished tries that the run hasn't used."""

    def __init__(self, run: Run[Step], judged: Callable[[Script[Step]], list[Judgement]]) -> None:
        self._run, self._judged = run, judged
        self._probed = run.probed
        self._seconds: dict[str, float] = {}
        self._built: dict[object, Script[Step] | None] = {}
        self._generated: dict[object, Script[Step]] = {}
        self._has_been_offered: set[str] = set()
        self._has_generated = False
        self._further: dict[object, tuple[list[Script[Step]], set[str]]] = {}

    def scripts(self, needed: Script[Step]) -> Iterator[Script[Step]]:
        """The script that is `needed` now, and then the likely ones, once for each try."""
        run = self._run
        tries = [e for trial in run.trials if trial.script is needed for e in trial.tries]
        # A script with many tries is a rare failure or its control, and will need many more.
        yield from [needed] * max(run.min_tries - len(tries), 1 + len(tries) // 3 * 3)
        yield from run.likely_next
        if not run.trials:
            return  # Nothing is known of the subject yet.
        if self._probed is not run.probed:
            self._probed, self._built = run.probed, {}
        violated = set(run.capabilities.violated)  # It grows by what the finished tries show.
        if run.under_way:
            yield from self._rest_of(run.under_way, needed, violated)
        untried, undecided = list[Script[Step]](), set[str]()
        yield from self._cases(violated, untried, undecided)
        known = frozenset(run.policy.violated | violated)
        generated = self.generated() if self._has_generated else []  # Give the workers work first.
        for script in (each for each in generated if each.name in self._has_been_offered):
            built = self._of_generated(script, known)
            yield from self._repeats_and_controls(built, self._judged(built), violated)
        # The first case for each requirement, since later scripts avoid it if it is violated.
        first = {aim: each.name for each in reversed(untried) for aim in each.aims}
        order = partial(
            self._start_order, deciding={first[aim] for aim in undecided & first.keys()}
        )
        for script in sorted([*untried, *generated], key=order):
            built = self._of_generated(script, known) if script.is_generated else script
            # Don't start a script that a case which is still to come may yet change.
            if built is script or built == self._of_generated(script, known | undecided):
                self._has_been_offered.add(script.name)
                yield from [built] * run.min_tries

    def _rest_of(
        self, trial: Trial, needed: Script[Step], violated: set[str]
    ) -> list[Script[Step]]:
        """The repeats and controls of the trial under way that are neither made nor `needed` now."""
        tries = [*trial.tries, *self._judged(trial.script)]
        further = self._repeats_and_controls(trial.script, tries, violated)
        made = [trial.script] * (len(trial.tries) - 1)
        made += [each.script for each in trial.controls.values() if each and each.tries]
        return list((Counter(further) - Counter([*made, needed])).elements())

    def _cases(
        self, violated: set[str], untried: list[Script[Step]], undecided: set[str]
    ) -> Iterator[Script[Step]]:
        """The further tries of the cases that workers have tried.

        Adds the other cases to `untried`, and their aims to `undecided` unless a try has held them.
        """
        run = self._run
        judgements = [each for trial in run.trials for each in trial.tries]
        open_aims: set[str] = set()  # An earlier case may yet be the first to break these.
        for case in run.cases_to_come:
            if not (script := self._of_case(case, frozenset(violated))):
                continue
            if (tries := self._judged(script)) or case.is_probe:
                judgements += tries
                yield from [script] * run.min_tries
                if not (tries and open_aims & tries[0].broken & set(case.aims)):
                    yield from self._repeats_and_controls(script, tries, violated)
            else:
                open_aims.update(case.aims)
                untried.append(script)
        if run.under_way and not run.under_way.tries:
            open_aims.update(run.under_way.script.aims)
        undecided |= {aim for aim in open_aims if not any(each.held[aim] for each in judgements)}

    def generated(self) -> list[Script[Step]]:
        """The next generated scripts, once the probes are over. Generating them takes a while."""
        run = self._run
        if run.is_probing or any(case.is_probe for case in run.cases_to_come):
            return []
        self._has_generated = True
        run.scripts_to_come, ahead = tee(run.scripts_to_come)
        return list(islice(ahead, min(run.examples_planned - run.examples + _FEW, _SCRIPTS_AHEAD)))

    def _start_order(self, script: Script[Step], deciding: set[str]) -> tuple[int, float]:
        """A sort key: slow scripts, the `deciding` cases, other cases, and then generated scripts.

        A quick case that fails needs repeats and controls, so it mustn't be the last to start.
        """
        if script.name not in self._seconds:
            self._seconds[script.name] = self._run.capabilities.expected_seconds(script.steps)
        seconds = self._seconds[script.name]
        if seconds >= _SLOW_SECONDS:
            return 0, -seconds
        return 3 if script.is_generated else 1 if script.name in deciding else 2, -seconds

    def _repeats_and_controls(
        self, script: Script[Step], tries: list[Judgement], violated: set[str]
    ) -> list[Script[Step]]:
        """The tries that follow the first. Adds the requirements that every try broke to `violated`."""
        if not tries or tries[0].broken <= violated:
            return []
        if (key := (tries[0], frozenset(violated & tries[0].broken))) not in self._further:
            self._further[key] = self._ask_the_policy(script, tries[0], violated)
        further, failing = self._further[key]
        violated |= failing.intersection(*(each.broken for each in tries))
        return further

    def _ask_the_policy(
        self, script: Script[Step], first: Judgement, settled: set[str]
    ) -> tuple[list[Script[Step]], set[str]]:
        """The policy's further tries and its violations, if repeats fail alike and controls pass."""
        trial, further = Trial(script, [first]), []
        while wanted := (policy := Policy([trial], is_live=True)).next_try(settled):
            if not wanted.without:
                trial.tries.append(copy(first))
                further.append(script)
            elif control := self._run.control_of(script, wanted.without, first):
                trial.controls[wanted.without] = Trial(control, [Judgement(first.transcript)])
                further.append(control)
            else:
                trial.controls[wanted.without] = None
        return further, policy.violated

    def _of_case(self, case: ScriptedCase, violated: frozenset[str]) -> Script[Step] | None:
        if (key := (case.name, violated)) not in self._built:
            capabilities = copy(self._run.capabilities)
            capabilities.violated = set(violated)
            steps = capabilities.steps_of(case)
            self._built[key] = None
            if isinstance(steps, tuple):
                self._built[key] = Script(case.name, case.aims, steps)
        return self._built[key]

    def _of_generated(self, script: Script[Step], known: frozenset[str]) -> Script[Step]:
        if (key := (script.name, known)) not in self._generated:
            self._generated[key] = self._run.adapted(script, known)
        return self._generated[key]
