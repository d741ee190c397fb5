"""Sets a live run up, and reports on it, for `test` and `replay`."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import msgspec

from pipeprof_conformance.harness.attempts import Suite
from pipeprof_conformance.harness.link import StartError
from pipeprof_conformance.harness.run import Run
from pipeprof_conformance.host import suite as host
from pipeprof_conformance.judging.judgement import Script, Trial
from pipeprof_conformance.judging.outputs import files_of_command
from pipeprof_conformance.judging.report import Report
from pipeprof_conformance.model.requirements import Role
from pipeprof_conformance.support.errors import UsageError
from pipeprof_conformance.support.files import make_folder
from pipeprof_conformance.support.text import printable
from pipeprof_conformance.target import suite as target
from pipeprof_ref.wire import EncodingError

from .again import FailureStore
from .jobs import side_by_side
from .options import (
    MAX_JOBS,
    File,
    RunOptions,
    listed,
)
from .provenance import Origin
from .reporting import Interrupted, Reporter, path_of
from .subjects import SubjectPlan
from .transcripts import TranscriptFolder

Command = File | Sequence[File] | None

SUITES: dict[Role, Suite[Any]] = {"target": target.SUITE, "host": host.SUITE}


def report_on_run(
    role: Role,
    command: Command,
    options: RunOptions,
    perform: Callable[[Run[Any]], None],
    replayed: Sequence[Path] = (),
    amend: Callable[[Report], Report] = lambda report: report,
) -> Report:
    """Set a run up, have it performed, and report what was judged, however far it got.

    `amend` can change the results before the baseline and the exit status are applied to them.
    """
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
        run = Run(SUITES[role], subject, reporter.selected, options.get("progress"))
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
    report = reporter.finish(amend(report))
    if is_interrupted:
        raise Interrupted("", report)
    return report


def perform_given(run: Run[Any], script: Script[Any], source: str, *, may_skip: bool) -> Trial:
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
    return trial
