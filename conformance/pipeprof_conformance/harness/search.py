"""The search, for either role: generate scripts, perform them, and shrink what fails.

Random scripts come from Hypothesis. Planned ones are made of the same moves: they meet every pair
of conditions and stimuli whatever the seed, and go to the largest magnitudes.
"""

import re
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from itertools import count, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Generic, TypeAlias
from unittest.mock import patch

from hypothesis import HealthCheck, Phase, Verbosity, configuration, seed, settings
from hypothesis.internal.conjecture.providers import HypothesisProvider
from hypothesis.stateful import run_state_machine_as_test

from pipeprof_conformance.judging.judgement import Script, Step
from pipeprof_conformance.model.thresholds import EXAMPLES

from .machine import ScriptMachine
from .run import Run
from .shrinking import Shrinker, Simplifications

_BATCH = 10
"""Past its tenth example, Hypothesis mostly makes small changes to the one before. Performing a
script costs too much for that, so each batch starts afresh from a seed of its own."""

_LARGEST_SCALE = 16
"""`--duration` doubles the magnitudes up to this factor, at which a try still fits in memory."""

Plan: TypeAlias = Callable[[Callable[[str], Any]], Iterable[tuple[str, ScriptMachine[Any]]]]
"""Is given a function that makes a machine from a name, and gives machines with their names."""


@dataclass(frozen=True)
class Search(Generic[Step]):
    """How the scripts for one subject are generated, and made simpler."""

    machine: Callable[[str, int], ScriptMachine[Step]]
    """Makes a machine from a seed and a scale."""
    plan: Plan
    simplifications: Simplifications[Step]
    only_shown_by: Mapping[str, str]
    """By globs of requirements, globs of the only scripts that can bear on them."""
    moves_per_script: int = 25

    def scripts(self, first_seed: int, examples: int, scale: int = 1) -> Iterator[Script[Step]]:
        """So many random scripts and, unless that is fewer than the default, the planned ones."""
        for number, script in enumerate(
            islice(self.random_scripts(first_seed, scale), examples), 1
        ):
            yield replace(script, name=_name(first_seed, scale, f"script-{number}"))
        if examples >= EXAMPLES:
            yield from self.planned(first_seed, scale)

    def planned(self, first_seed: int, scale: int = 1) -> Iterator[Script[Step]]:
        for name, machine in self.plan(lambda name: self.machine(f"{first_seed}/{name}", scale)):
            yield machine.script(_name(first_seed, scale, name))

    def bears_on(self, script: Script[Step], requirement: str) -> bool:
        """Whether a generated script can show anything of a requirement that others can't."""
        name = re.sub(r"search-seed--?\d+(-scale-\d+)?-", "", script.name)
        for ids, scripts in self.only_shown_by.items():
            if any(fnmatchcase(requirement, glob) for glob in ids.split()):
                return any(fnmatchcase(name, glob) for glob in scripts.split())
        return True

    def for_selected(self, scripts: Iterable[Script[Step]], run: Run[Step]) -> list[Script[Step]]:
        """The scripts that can bear on a requirement that the filters leave."""
        return [e for e in scripts if any(self.bears_on(e, id_) for id_ in run.selected)]

    def further_scripts(
        self, run: Run[Step], first_seed: int, seconds: float
    ) -> Iterator[Script[Step]]:
        """The scripts for `--duration`: rounds with ever larger magnitudes, while they fit the time."""
        end = time.monotonic() + seconds
        for number in count(1):
            scale = min(2**number, _LARGEST_SCALE)
            scripts = self.for_selected(self.scripts(first_seed + number - 1, EXAMPLES, scale), run)
            for script in sorted(
                scripts, key=lambda e: -run.capabilities.expected_seconds(e.steps)
            ):
                if (left := end - time.monotonic()) <= 0:
                    return
                if run.capabilities.expected_seconds(script.steps) <= left:
                    yield script

    def explore(self, run: Run[Step], shrink_seconds: float) -> None:
        """Perform the run's generated scripts, and shrink each that violates a new requirement.

        It stops once all the requirements that the filters leave are violated.
        """
        while run.selected - run.policy.violated and (generated := next(run.scripts_to_come, None)):
            run.examples_planned = max(run.examples_planned, run.examples + 1)
            run.begin(f"generated script {run.examples + 1} of {run.examples_planned}")
            known = run.policy.violated
            run.examples += 1
            run.perform(run.adapted(generated, known))
            policy = run.policy
            for requirement in sorted(
                policy.always_violated & run.selected - known - run.in_baseline
            ):
                trial, started = policy.standing[requirement][-1].trial, time.monotonic()
                if any(trial.script.name == each.name for each in run.suite.cases):
                    continue  # A host has only now died of a scripted case, which is short enough.
                run.begin(f"shrinking a violation of {requirement}")
                # Half of what is left, so that later failures get their turn.
                Shrinker(run, self.simplifications, trial, requirement).shrink(shrink_seconds / 2)
                shrink_seconds = max(shrink_seconds - (time.monotonic() - started), 0)

    def random_scripts(self, first_seed: int, scale: int = 1) -> Iterator[Script[Step]]:
        """Distinct scripts, for as long as new ones turn up. The same seed gives the same ones."""
        seen: set[Script[Step]] = set()
        for number in count():
            generated = self._generate(f"{first_seed}/{number}", scale)
            # Hypothesis starts with its simplest example, which the scripted cases cover.
            fresh = [each for each in dict.fromkeys(generated[1:]) if each not in seen]
            if not fresh:
                return
            seen.update(fresh)
            yield from fresh

    def _generate(self, batch_seed: str, scale: int) -> list[Script[Step]]:
        machines: list[ScriptMachine[Step]] = []

        @seed(batch_seed)
        def new_machine() -> ScriptMachine[Step]:
            machines.append(self.machine(batch_seed, scale))
            return machines[-1]

        options = settings(
            max_examples=_BATCH,
            stateful_step_count=self.moves_per_script,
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
        return [machine.script("") for machine in machines if machine.steps]


def _name(first_seed: int, scale: int, script: str) -> str:
    return f"search-seed-{first_seed}{f'-scale-{scale}' * (scale > 1)}-{script}"
