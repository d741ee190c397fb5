"""The search, for either role: generate scripts, perform them, and shrink what fails.

A real program isn't deterministic, and Hypothesis refuses rules that depend on what it did. So
the rules build a script from the model's state alone, and only then is it performed and judged.
For the same reason, shrinking works on the concrete steps.
"""

import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations, count, islice
from tempfile import TemporaryDirectory
from typing import Generic

from hypothesis import HealthCheck, Phase, Verbosity, seed, settings
from hypothesis.configuration import set_hypothesis_home_dir
from hypothesis.stateful import RuleBasedStateMachine, run_state_machine_as_test

from .performer import Attempt, Bench, Script, Step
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
        """Add the steps that bring the effects of the others to light."""


@dataclass(frozen=True)
class Search(Generic[Step]):
    bench: Bench[Step]
    machine: Callable[[], ScriptMachine[Step]]
    simpler: Callable[[Step], Iterable[Step]]
    """What the shrinker may put in a step's place."""
    avoiding: Callable[[Step, set[str]], Step | None]
    """A step without the stimuli whose requirements are violated, or None if nothing is left."""
    rules_per_script: int = 14

    def explore(self, run: Run, examples: int, shrink_seconds: float) -> None:
        """Add `examples` generated scripts to the run, in place of each failing one its shrunk form."""
        scripts = islice(self.scripts(run.seed or 0), examples)
        for number, generated in enumerate(scripts, 1):
            run.announce(f"generated script {number} of {examples}")
            usable = (self.avoiding(step, run.violated) for step in generated)
            steps = tuple(step for step in usable if step is not None)
            script = Script(f"search-seed-{run.seed}-script-{number}", (), steps)
            attempt = self.bench.confirmed(script, known=run.violated)
            run.examples += 1
            for requirement in sorted(attempt.judgement.violated & run.selected):
                if requirement not in run.violated:
                    run.announce(f"shrinking a violation of {requirement}")
                    started = time.monotonic()
                    # Half of what is left, so that later failures get their turn.
                    shrunk = self.shrink(attempt, requirement, started + shrink_seconds / 2)
                    shrink_seconds = max(shrink_seconds - (time.monotonic() - started), 0)
                    if shrunk is not attempt:
                        shrunk = self.bench.confirmed(shrunk.script, shrunk, run.violated)
                        run.add(shrunk)
                        if requirement in shrunk.judgement.violated:
                            del attempt.judgement.tallies[requirement]
            run.add(attempt)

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
        with TemporaryDirectory() as folder:  # Or it leaves its caches in the user's folder.
            set_hypothesis_home_dir(folder)
            try:
                run_state_machine_as_test(new_machine, settings=options)  # type: ignore[arg-type]
            finally:
                set_hypothesis_home_dir(None)
        for machine in machines:
            machine.close()
        return [tuple(machine.steps) for machine in machines if machine.steps]

    def shrink(self, attempt: Attempt[Step], requirement: str, deadline: float) -> Attempt[Step]:
        """An attempt that violates it with steps of which none can go, if there is time for that."""
        tried = {attempt.script.steps}
        while True:
            for steps in self._smaller(attempt.script.steps):
                if time.monotonic() >= deadline:
                    return attempt
                if steps not in tried:
                    tried.add(steps)
                    candidate = self.bench.attempt(Script(attempt.script.name, (), steps))
                    if requirement in candidate.judgement.violated:
                        attempt = candidate
                        break
            else:
                return attempt

    def _smaller(self, steps: tuple[Step, ...]) -> Iterator[tuple[Step, ...]]:
        """The boldest cuts first. The first step, which opens the conversation, goes last."""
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
