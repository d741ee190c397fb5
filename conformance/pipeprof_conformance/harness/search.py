"""The search, for either role: generate scripts, perform them, and shrink what fails.

A real program isn't deterministic, and Hypothesis refuses rules that depend on what it did. So
the rules build a script from the model's state alone, and only then is it performed and judged.
For the same reason, shrinking works on the concrete steps.
"""

import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations, count, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Generic
from unittest.mock import patch

from hypothesis import HealthCheck, Phase, Verbosity, configuration, seed, settings
from hypothesis.internal.conjecture.providers import HypothesisProvider
from hypothesis.stateful import RuleBasedStateMachine, run_state_machine_as_test

from pipeprof_conformance.judging.judgement import Script, Step, Trial
from pipeprof_conformance.judging.policy import Policy

from .run import Run

_BATCH = 10
"""Past its tenth example, Hypothesis mostly makes small changes to the one before. Performing a
script costs too much for that, so each batch starts afresh from a seed of its own."""


class ScriptMachine(RuleBasedStateMachine, Generic[Step]):
    """A state machine whose rules only add to `steps`."""

    def __init__(self) -> None:
        super().__init__()
        self.steps: list[Step] = []

    def close(self) -> None:
        """Add the final steps, which make the effects of the earlier steps visible."""


@dataclass(frozen=True)
class Search(Generic[Step]):
    """How the scripts for one subject are generated, and made simpler."""

    machine: Callable[[], ScriptMachine[Step]]
    simpler: Callable[[Step], Iterable[Step]]
    """Gives the simpler steps that the shrinker may put in a step's place."""
    rules_per_script: int = 14

    def named(self, first_seed: int, examples: int) -> Iterator[Script[Step]]:
        """The first `examples` generated scripts, each named after the seed and its number."""
        for number, steps in enumerate(islice(self.scripts(first_seed), examples), 1):
            yield Script(f"search-seed-{first_seed}-script-{number}", (), steps)

    def explore(self, run: Run[Step], shrink_seconds: float) -> None:
        """Perform the run's generated scripts, and shrink each that violates a new requirement."""
        while generated := next(run.scripts_to_come, None):
            run.begin(f"generated script {run.examples + 1} of {run.examples_planned}")
            known = run.policy.violated
            run.examples += 1
            run.perform(
                Script(generated.name, (), run.capabilities.generated(generated.steps, known))
            )
            policy = run.policy
            for requirement in sorted(policy.always_violated & run.selected - known):
                trial, started = policy.standing[requirement][-1].trial, time.monotonic()
                if any(trial.script.name == each.name for each in run.suite.cases):
                    continue  # A host has only now died of a scripted case, which is short enough.
                run.begin(f"shrinking a violation of {requirement}")
                # Half of what is left, so that later failures get their turn.
                self._shrink(run, trial, requirement, started + shrink_seconds / 2)
                shrink_seconds = max(shrink_seconds - (time.monotonic() - started), 0)

    def scripts(self, first_seed: int) -> Iterator[tuple[Step, ...]]:
        """Distinct scripts, for as long as new ones turn up. The same seed gives the same ones."""
        seen: set[tuple[Step, ...]] = set()
        for number in count():
            generated = self._generate(f"{first_seed}/{number}")
            # Hypothesis starts with its simplest example, which the scripted cases cover.
            fresh = [steps for steps in dict.fromkeys(generated[1:]) if steps not in seen]
            if not fresh:
                return
            seen.update(fresh)
            yield from fresh

    def _generate(self, batch_seed: str) -> list[tuple[Step, ...]]:
        machines: list[ScriptMachine[Step]] = []

        @seed(batch_seed)
        def new_machine() -> ScriptMachine[Step]:
            machines.append(self.machine())
            return machines[-1]

        options = settings(
            max_examples=_BATCH,
            stateful_step_count=self.rules_per_script,
            phases=[Phase.generate],
            derandomize=False,
            database=None,
            deadline=None,
            suppress_health_check=list(HealthCheck),
            verbosity=Verbosity.quiet,
        )
        # Hypothesis also draws the constants in whatever source code the process has imported, and
        # has no setting against that. A seed would then give other scripts to another caller.
        no_constants = patch.object(
            HypothesisProvider, "_maybe_draw_constant", lambda *_, **__: None, create=True
        )
        with (
            no_constants,
            TemporaryDirectory() as folder,
            # Its caches stay out of the caller's home for Hypothesis, which comes back afterwards.
            patch.object(configuration, "__hypothesis_home_directory", Path(folder)),
        ):
            run_state_machine_as_test(new_machine, settings=options)  # type: ignore[arg-type]
        for machine in machines:
            machine.close()
        return [tuple(machine.steps) for machine in machines if machine.steps]

    def _shrink(self, run: Run[Step], origin: Trial, requirement: str, deadline: float) -> None:
        """Remove and simplify steps while the requirement is still broken, until the deadline."""
        known = run.policy.violated
        script, shrunk = origin.script, None
        candidates, tried = self._smaller(script.steps), {script.steps}
        while (steps := next(candidates, None)) is not None and time.monotonic() < deadline:
            if steps in tried:
                continue
            tried.add(steps)
            candidate = Script(script.name, (), steps)
            judgement = run.attempt(candidate)
            if requirement in Policy([Trial.of(judgement)], is_live=False).violated:
                script, shrunk, candidates = candidate, judgement, self._smaller(steps)
            if others := {each.requirement for each in judgement.charges} - known:
                known |= others  # Another fault has turned up on the way, and gets its own trial.
                run.add(Trial(candidate, origin=origin), judgement)
                shrunk = None if shrunk is judgement else shrunk
        if shrunk:
            run.add(Trial(script, origin=origin), shrunk)
        run.follow_up()

    def _smaller(self, steps: tuple[Step, ...]) -> Iterator[tuple[Step, ...]]:
        """Candidates for a smaller script, largest cuts first. The step that opens it is cut last."""
        for size in sorted({len(steps) // 2, len(steps) // 4, 3, 2, 1} - {0}, reverse=True):
            for start in range(len(steps) - size, 0, -max(size // 2, 1)):
                yield steps[:start] + steps[start + size :]
        yield steps[1:]
        for index, step in enumerate(steps):
            for simpler in self.simpler(step):
                yield (*steps[:index], simpler, *steps[index + 1 :])
        # Steps that undo each other, such as a load and its unload, can only go together.
        for first, second in combinations(range(len(steps)), 2):
            yield steps[:first] + steps[first + 1 : second] + steps[second + 1 :]
