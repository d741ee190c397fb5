"""Tests a live target or host."""

import math
import random
from collections.abc import Callable, Iterator
from dataclasses import replace
from fnmatch import fnmatchcase
from importlib import import_module
from typing import Any, Unpack, cast

import msgspec

from pipeprof_conformance.harness.cases import ScriptedCase
from pipeprof_conformance.harness.run import Run
from pipeprof_conformance.harness.steps import read_steps
from pipeprof_conformance.judging.judgement import Script, Trial
from pipeprof_conformance.judging.report import Report
from pipeprof_conformance.model.requirements import Role, matching, nearest
from pipeprof_conformance.model.thresholds import EXAMPLES
from pipeprof_conformance.support.errors import UsageError
from pipeprof_conformance.support.text import quoted
from pipeprof_conformance.target.attached import run_on_one_connection

from .attached_host import without_fatal_cases
from .live import SUITES, Command, perform_given, report_on_run
from .options import (
    SHRINK_SECONDS,
    Case,
    RunOptions,
    globs,
    listed,
    refuse_unknown,
)
from .received import Received


def run_target(command: Command = None, **options: Unpack[RunOptions]) -> Report:
    """Play host to a program, as `pipeprof test target` does. With no command, to the reference.

    `command` is the program and its arguments. Raises UsageError if an option is wrong. A program
    that can't be started or reached gives a report with `problems` and the exit status 2.
    """
    return _test("target", command, options)


def run_host(command: Command = None, **options: Unpack[RunOptions]) -> Report:
    """Play target to a program, as `pipeprof test host` does. Otherwise it is like `run_target`."""
    return _test("host", command, options)


def run_case(case: Case, command: Command = None, **options: Unpack[RunOptions]) -> Received:
    """Perform one case of your own, and return what came back, with the report.

    The case's steps show whether `command` is a target or a host.
    """
    steps = tuple(case.steps)
    role: Role = "host" if steps and isinstance(steps[0], SUITES["host"].step_type) else "target"
    trials: list[Trial] = []
    report = _test(role, command, {**options, "cases": [replace(case, steps=steps)]}, trials.append)
    return Received(report, trials[0].tries[0].transcript if trials else None)


def _test(
    role: Role,
    command: Command,
    options: RunOptions,
    keep: Callable[[Trial], object] = lambda _: None,
) -> Report:
    """`keep` is given the trial of each case of the user's own."""
    refuse_unknown(options, RunOptions)
    wanted = listed(options.get("cases"))
    own = [_script_of(each, role) for each in wanted if not isinstance(each, str)]
    named = _named_cases(globs(wanted), role)
    if (examples := options.get("examples")) is None:
        examples = 0 if wanted else EXAMPLES
    if examples < 0:
        raise UsageError(f"--examples is 0 or more, not {examples}")
    if not 0 <= (duration := options.get("duration") or 0) < math.inf:
        raise UsageError(f"--duration is 0 or more seconds, not {duration}")
    seed = options.get("seed")
    seed = (
        None
        if not (examples or duration)
        else random.randrange(1_000_000)
        if seed is None
        else seed
    )

    def search_for(run: Run[Any]) -> Any:
        """The role's search. Hypothesis is slow to import, so it is imported only here."""
        return import_module(f"pipeprof_conformance.{role}.search").search_for(run)

    def generated(run: Run[Any], seed: int) -> Iterator[Script[Any]]:
        if search := search_for(run):
            scripts = search.for_selected(search.scripts(seed, examples), run)
            run.examples_planned = len(scripts)
            yield from scripts

    def perform(run: Run[Any]) -> None:
        cases = run.cases_for_selected()
        if wanted:
            needs_probes = bool(named or examples or duration)
            cases = [e for e in run.suite.cases if e in named or (e.is_probe and needs_probes)]
        else:
            cases = without_fatal_cases(run, cases, options)
        run.examples_planned = examples
        if cases and run_on_one_connection(run, cases):
            return
        if seed is not None:
            run.scripts_to_come = generated(run, seed)
        run.run_cases(cases)
        for script in own:
            keep(perform_given(run, script, f"the case {quoted(script.name)}", may_skip=False))
        if seed is not None and (search := search_for(run)):
            shrink_seconds = options.get("shrink_seconds", SHRINK_SECONDS)
            search.explore(run, shrink_seconds)
            if duration:
                run.scripts_to_come = search.further_scripts(run, seed, duration)
                search.explore(run, shrink_seconds)

    settled = cast(RunOptions, {**options, "examples": examples, "seed": seed})
    return report_on_run(role, command, settled, perform)


def _named_cases(patterns: list[str], role: Role) -> list[ScriptedCase]:
    cases, found = SUITES[role].cases, []
    for glob in patterns:
        if not (matches := [e for e in cases if fnmatchcase(e.name, glob.strip().lower())]):
            closest = nearest(glob, (each.name.upper() for each in cases)).lower()
            raise UsageError(
                f"--cases {quoted(glob)} matches no {role} case. The nearest is {closest}, "
                "and --cases list lists them all."
            )
        found += matches
    return found


def _script_of(case: Case, role: Role) -> Script[Any]:
    """A user's own case, if its steps and aims are of this role."""
    step_type, where = SUITES[role].step_type, f"the case {quoted(case.name)}"
    given = tuple(case.steps)
    for number, step in enumerate(given, 1):
        if not isinstance(step, step_type):
            raise UsageError(
                f"step {number} of {where} is no step of pipeprof_conformance.{role}.steps: {step!r:.100}"
            )
    try:  # As if it were saved and read again, which checks each field and makes lists tuples.
        steps = read_steps(msgspec.to_builtins(given), step_type, where)
    except TypeError as error:
        raise UsageError(f"{where} has a step that can't be performed: {error}") from None
    return Script(case.name, tuple(sorted(matching("the aim", listed(case.aims), role))), steps)
