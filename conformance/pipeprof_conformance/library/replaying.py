"""Answers "is it fixed?": runs just what bears on the violations in reports and saved failures."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Unpack, cast

import msgspec

from pipeprof_conformance.harness.failures import SavedFailure, parse_failure
from pipeprof_conformance.harness.run import Run
from pipeprof_conformance.harness.steps import read_steps
from pipeprof_conformance.judging.judgement import Judgement, Script
from pipeprof_conformance.judging.report import Report, Result
from pipeprof_conformance.judging.results import tries_to_see_again, worst_first
from pipeprof_conformance.model.requirements import REQUIREMENTS, Role
from pipeprof_conformance.reports.stored import is_report, parse_report
from pipeprof_conformance.support.errors import UsageError
from pipeprof_conformance.support.files import read_text
from pipeprof_conformance.target.attached import SHARED_CONNECTION, run_on_one_connection

from .live import SUITES, Command, perform_given, report_on_run
from .options import File, RunOptions, SubjectOptions, globs, listed, refuse_unknown, selected_by


@dataclass
class _Violation:
    """A requirement that was violated, and how."""

    id: str
    path: Path
    driven: bool
    scripts: list[Script[Any]] = field(default_factory=list)
    """The stored scripts that broke it."""
    tries: dict[str, int] = field(default_factory=dict)
    """The names of the cases and scripts that broke it, with the tries that it takes to see that."""
    is_saved_failure: bool = False
    lines_left_out: Sequence[str] = ()
    """The lines that the adapter lacked even then."""
    is_of_the_reference: bool = True
    """False if it is known to be another program's."""

    @property
    def role(self) -> Role:
        return REQUIREMENTS[self.id].role


def replay(
    file: File | Sequence[File], command: Command = None, **options: Unpack[SubjectOptions]
) -> Report:
    """See whether violations are still there, as `pipeprof replay` does.

    `file` is a JSON report, a saved failure, a folder of those, or a list of any of them.
    """
    refuse_unknown(options, SubjectOptions)
    paths = list(_files(map(Path, listed(file))))
    violations = _chosen([each for path in paths for each in _violations_in(path)], options)
    if command is None and not options.get("attach"):
        for each in (each for each in violations if not each.is_of_the_reference):
            raise UsageError(
                f"{each.path} isn't a report on the reference. Name the program to replay it on, "
                "after `--`."
            )
    role, ids = violations[0].role, [*dict.fromkeys(each.id for each in violations)]
    settled = cast(RunOptions, {**options, "driven": any(each.driven for each in violations)})
    if not any(each.is_saved_failure for each in violations):
        settled |= {"only": ids, "skip": None, "strict": True}
    judged = selected_by(settled, role)
    asked = tuple(each for each in ids if each in judged)
    settled["require"] = [*globs(options.get("require")), *asked]
    others: list[Result] = []
    doubts = dict.fromkeys(asked, "the replay didn't get to its end")

    def perform(run: Run[Any]) -> None:
        _perform_scripts(run, violations)
        # Other requirements are judged on the stored steps alone: no more was asked about them.
        others.extend(each for each in run.report().requirements if each.id not in asked)
        if not (run.trials and options.get("attach")):
            _run_cases(run, [each for each in violations if each.id in asked])
        doubts.clear()
        doubts.update((e.id, why) for e in violations if (why := _why_not_repeated(run, e)))

    def doubted(result: Result) -> Result:
        """That a requirement held says nothing of a fix, unless what broke it was done again."""
        if result.verdict == "held" and result.id in asked and result.id in doubts:
            return msgspec.structs.replace(result, verdict="inconclusive", note=doubts[result.id])
        return result

    def amend(report: Report) -> Report:
        results = {each.id: doubted(each) for each in (*report.requirements, *others)}.values()
        return msgspec.structs.replace(report, requirements=worst_first(results), replayed=asked)

    return report_on_run(role, command, settled, perform, paths, amend)


def _perform_scripts(run: Run[Any], violations: list[_Violation]) -> None:
    wanted_tries = run.min_tries
    for each in violations:
        for script in each.scripts:
            if each.is_saved_failure or each.id not in run.policy.violated:
                run.min_tries = max(wanted_tries, each.tries.get(script.name, 1))
                perform_given(run, script, str(each.path), may_skip=True)
    run.min_tries = wanted_tries


def _run_cases(run: Run[Any], violations: list[_Violation]) -> None:
    """Run the cases that broke each requirement, and then those that aim at it, until one fails."""
    wanted_tries = run.min_tries

    def tries_of(name: str, aims: Sequence[str]) -> int:
        """How often a case is to be tried now. 0 if all that it bears on is known to fail still."""
        open_ = [each for each in violations if each.id not in run.policy.violated]
        return max((each.tries.get(name, each.id in aims) for each in open_), default=0)

    cases = [case for case in run.suite.cases if tries_of(case.name, case.aims)]
    probes = [case for case in run.suite.cases if case.is_probe]
    rest = sorted((e for e in cases if not e.is_probe), key=lambda e: not tries_of(e.name, ()))
    if not cases or run_on_one_connection(run, [*probes, *rest]):
        return
    for case in (*probes, *rest):
        if (tries := tries_of(case.name, case.aims)) or case.is_probe:
            run.min_tries = max(wanted_tries, tries)
            run.run_cases([case])


def _why_not_repeated(run: Run[Any], violation: _Violation) -> str:
    """Why the steps that broke the requirement weren't all done again. Empty if they were."""

    def newly_refused(judgement: Judgement) -> list[str]:
        return sorted(judgement.lines_refused - judgement.lines_done - {*violation.lines_left_out})

    names = [case.name for case in run.suite.cases if case.name in violation.tries]
    names += [script.name for script in violation.scripts]
    if not names and violation.tries:
        return "it failed in a script whose steps the report doesn't hold, so only a whole test can tell"
    if not names:
        return (
            "the suite's cases don't show it, but it failed in a session that the suite can't "
            "repeat. Record that session again, and check it"
        )
    for name in names:
        trials = [each for each in run.trials if each.script.name in (name, SHARED_CONNECTION)]
        if not (tries := [e for trial in trials for e in trial.tries if e.is_complete]):
            return f"it failed in {name}, which couldn't be done to its end this time"
        if all(refused := [newly_refused(each) for each in tries]):
            return f"it failed in {name}, and this time the program didn't do `{refused[0][0]}`"
    return ""


def _files(paths: Iterable[Path]) -> Iterator[Path]:
    """A folder stands for the JSON files in it."""
    for path in paths:
        if not (files := sorted(path.glob("*.json")) if os.path.isdir(path) else [path]):  # noqa: PTH112
            raise UsageError(f"the folder {path} has no saved failure or report")
        yield from files


def _violations_in(path: Path) -> list[_Violation]:
    text = read_text(path)
    if not is_report(text):
        return [_of_saved_failure(parse_failure(text, path), path)]
    report = parse_report(text, path)
    if unknown := [each.id for each in report.violated if each.id not in REQUIREMENTS]:
        raise UsageError(f"{path} has a requirement that this release lacks: {unknown[0]!a:.40}")
    return [_of_result(each, report, path) for each in report.violated]


def _of_saved_failure(saved: SavedFailure, path: Path) -> _Violation:
    steps = read_steps(
        saved.steps, SUITES[REQUIREMENTS[saved.requirement].role].step_type, str(path)
    )
    script = Script(saved.case, (saved.requirement,), steps)
    return _Violation(saved.requirement, path, saved.driven, [script], is_saved_failure=True)


def _of_result(result: Result, report: Report, path: Path) -> _Violation:
    if report.run:
        driven = bool(report.run.options.get("driven"))
    else:  # An early release, which named the option only in the command that repeats a finding.
        driven = any("--driven" in each.replay.partition(" -- ")[0] for each in result.findings)
    violation = _Violation(result.id, path, driven)
    if report.run:
        violation.lines_left_out = report.run.lines_left_out
        violation.is_of_the_reference = report.run.is_reference
    if report.stream or report.role == "both":
        return violation  # No case of ours made that stream.
    for finding in result.findings:
        violation.tries[finding.case] = 1
        if finding.script:
            steps = read_steps(finding.script, SUITES[violation.role].step_type, str(path))
            violation.scripts.append(Script(finding.case, (result.id,), steps))
    for each in (each for each in result.tried if each.failed_tries > 0):
        violation.tries[each.case] = tries_to_see_again(each.tries, each.failed_tries)
    return violation


def _chosen(violations: list[_Violation], options: SubjectOptions) -> list[_Violation]:
    """The violations to look for: at least one, and all of one role."""
    wanted = selected_by(options, "both")
    chosen = [each for each in violations if each.is_saved_failure or each.id in wanted]
    if not chosen:
        why = "--only and --skip leave no violation" if violations else "no violation is in it"
        raise UsageError(
            f"there is nothing to replay: {why}. Name a report or a saved failure, before any `--`."
        )
    by_role = {each.role: each for each in chosen}
    if len(by_role) > 1:
        target, host = by_role["target"], by_role["host"]
        raise UsageError(
            f"{target.id} in {target.path} is a target's failure and {host.id} in {host.path} a host's, "
            "so they can't be replayed on one program. Choose files, or with a report --only 'T-*'."
        )
    return chosen
