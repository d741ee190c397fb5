"""Tests a live target or host."""

import math
import os
import random
from collections.abc import Callable, Iterator, Sequence
from fnmatch import fnmatchcase
from importlib import import_module
from pathlib import Path
from typing import Any, Unpack, cast

import msgspec

from pipeprof_conformance.harness.attempts import Suite
from pipeprof_conformance.harness.cases import ScriptedCase
from pipeprof_conformance.harness.failures import load_failures
from pipeprof_conformance.harness.link import StartError
from pipeprof_conformance.harness.run import Run
from pipeprof_conformance.host import suite as host
from pipeprof_conformance.judging.judgement import Script
from pipeprof_conformance.judging.outputs import files_of_command
from pipeprof_conformance.judging.report import Report
from pipeprof_conformance.model.requirements import Role, matching, nearest
from pipeprof_conformance.model.thresholds import EXAMPLES
from pipeprof_conformance.support.errors import UsageError
from pipeprof_conformance.support.files import make_folder
from pipeprof_conformance.support.text import printable, quoted
from pipeprof_conformance.target import suite as target
from pipeprof_conformance.target.attached import run_on_one_connection
from pipeprof_ref.wire import EncodingError

from .again import FailureStore
from .attached_host import without_fatal_cases
from .jobs import side_by_side
from .options import (
    MAX_JOBS,
    SHRINK_SECONDS,
    Case,
    File,
    RunOptions,
    SubjectOptions,
    listed,
    refuse_unknown,
)
from .provenance import Origin
from .reporting import Interrupted, Reporter, path_of
from .subjects import SubjectPlan
from .transcripts import TranscriptFolder

Command = File | Sequence[File] | None

_SUITES: dict[Role, Suite[Any]] = {"target": target.SUITE, "host": host.SUITE}


def run_target(command: Command = None, **options: Unpack[RunOptions]) -> Report:
    """Play host to a program, as `pipeprof test target` does. With no command, to the reference.

    `command` is the program and its arguments. Raises UsageError if an option is wrong. A program
    that can't be started or reached gives a report with `problems` and the exit status 2.
    """
    return _test("target", command, options)


def run_host(command: Command = None, **options: Unpack[RunOptions]) -> Report:
    """Play target to a program, as `pipeprof test host` does. Otherwise it is like `run_target`."""
    return _test("host", command, options)


def replay(
    file: File | Sequence[File], command: Command = None, **options: Unpack[SubjectOptions]
) -> Report:
    """Perform the steps of saved failures on a program, as `pipeprof replay` does.

    `file` is a saved failure, a folder of them, or a list of those.
    """
    refuse_unknown(options, SubjectOptions)
    failures = load_failures(map(Path, listed(file)))
    role = next(iter(failures.values())).role
    scripts = {path: each.script(_SUITES[role].step_type, path) for path, each in failures.items()}

    def perform(run: Run[Any]) -> None:
        for path, script in scripts.items():
            _perform_given(run, script, str(path), may_skip=True)

    driven = any(each.driven for each in failures.values())
    as_saved = cast(RunOptions, {**options, "driven": driven})
    return _report_on(role, command, as_saved, perform, list(failures))


def _test(role: Role, command: Command, options: RunOptions) -> Report:
    refuse_unknown(options, RunOptions)
    wanted = listed(options.get("cases"))
    own = [_script_of(each, role) for each in wanted if not isinstance(each, str)]
    named = _named_cases([each for each in wanted if isinstance(each, str)], role)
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
            scripts = list(search.scripts(seed, examples))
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
            _perform_given(run, script, f"the case {quoted(script.name)}", may_skip=False)
        if seed is not None and (search := search_for(run)):
            shrink_seconds = options.get("shrink_seconds", SHRINK_SECONDS)
            search.explore(run, shrink_seconds)
            if duration:
                run.scripts_to_come = search.further_scripts(run, seed, duration)
                search.explore(run, shrink_seconds)

    settled = cast(RunOptions, {**options, "examples": examples, "seed": seed})
    return _report_on(role, command, settled, perform)


def _report_on(
    role: Role,
    command: Command,
    options: RunOptions,
    perform: Callable[[Run[Any]], None],
    replayed: Sequence[Path] = (),
) -> Report:
    """Set a run up, have it performed, and report what was judged, however far it got."""
    words = [os.fspath(word) for word in listed(command)]
    if command is not None and not (words and all("\0" not in word for word in words)):
        raise UsageError("the command is empty, or has a NUL in it. For the reference, give None.")
    if options.get("tries", 1) < 1:
        raise UsageError(f"--tries is 1 or more, not {options['tries']}")
    if (jobs := options.get("jobs")) is not None and not 1 <= jobs <= MAX_JOBS:
        raise UsageError(f"--jobs is from 1 to {MAX_JOBS}, not {jobs}")
    plan = SubjectPlan(role, words, options, driven=options.get("driven", False))
    origin = Origin("replay" if replayed else "test", options, words)
    origin.is_reference = not (words or options.get("attach"))
    origin.add_files(replayed)
    reporter = Reporter(options, role, *replayed, *files_of_command(words), origin=origin)
    if folder := path_of(options.get("save_failures")):
        make_folder(folder)
    keep = None
    if folder := path_of(options.get("save_transcripts")):
        keep = reporter.writing()(TranscriptFolder(folder, force=options.get("force", False)).save)
    is_interrupted = False
    with plan.subject() as subject:
        run = Run(_SUITES[role], subject, reporter.selected, options.get("progress"))
        run.min_tries = options.get("tries", 1)
        run.in_baseline = reporter.in_baseline
        run.keep = keep or run.keep
        try:
            with side_by_side(run, plan, 1 if replayed else jobs):
                perform(run)
                run.finish()
        except StartError as error:
            run.notes.problems.append(str(error))
        except KeyboardInterrupt:
            is_interrupted = True
            run.notes.problems.append("the run was interrupted")
    report = msgspec.structs.replace(
        run.report(FailureStore(words, options, replayed, reporter.writing).again),
        subject=printable(plan.name),
        cases=run.cases,
        examples=run.examples,
        seed=options.get("seed"),
        reach=run.reach() if run.trials and not replayed else None,
    )
    report = reporter.finish(report)
    if is_interrupted:
        raise Interrupted("", report)
    return report


def _named_cases(globs: list[str], role: Role) -> list[ScriptedCase]:
    cases, found = _SUITES[role].cases, []
    for glob in globs:
        if not (matches := [e for e in cases if fnmatchcase(e.name, glob.strip().lower())]):
            closest = nearest(glob, (each.name.upper() for each in cases)).lower()
            raise UsageError(
                f"--cases {quoted(glob)} matches no {role} case. The nearest is {closest}."
            )
        found += matches
    return found


def _script_of(case: Case, role: Role) -> Script[Any]:
    """A user's own case, if its steps and aims are of this role."""
    step_type, where = _SUITES[role].step_type, f"the case {quoted(case.name)}"
    given = tuple(case.steps)
    for number, step in enumerate(given, 1):
        if not isinstance(step, step_type):
            raise UsageError(
                f"step {number} of {where} is no step of pipeprof_conformance.{role}.steps: {step!r:.100}"
            )
    try:  # As if it were saved and read again, which checks each field and makes lists tuples.
        steps = msgspec.convert(msgspec.to_builtins(given), tuple[step_type, ...])  # type: ignore[valid-type]
    except (msgspec.ValidationError, TypeError) as error:
        raise UsageError(f"{where} has a step that can't be performed: {error}") from None
    return Script(case.name, tuple(sorted(matching("the aim", listed(case.aims), role))), steps)


def _perform_given(run: Run[Any], script: Script[Any], source: str, *, may_skip: bool) -> None:
    """Perform steps that a user gave, on a subject of which nothing may be known yet.

    A step that is never done makes the run incomplete, unless a failure of the subject explains
    it. The suite's own scripts `may_skip` steps that have nothing to act on.
    """
    run.begin(f"performing {source}")
    run.cases += 1
    try:
        trial = run.perform(script, is_probe=not run.trials)
    except EncodingError as error:
        raise UsageError(f"{source} has a step that can't be sent: {error}") from None
    undone = [
        [e.text for e in each.undone if e.ended_the_script or not may_skip] for each in trial.tries
    ]
    breaches = (charge.breach for each in trial.tries for charge in each.charges)
    if all(undone) and not any(each.symptom or each.window for each in breaches):
        run.notes.problems.append(f"in {source}, {undone[0][0]}")
