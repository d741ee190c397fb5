"""How each requirement fares as a test case, for JUnit and for pytest alike."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from pipeprof_conformance.judging.report import Report, Result
from pipeprof_conformance.model.requirements import REQUIREMENTS

from .wording import (
    against_baseline,
    effect_in,
    fails_the_run,
    how_often,
    place_of,
    sentence,
    why_undecided,
)


class Outcome(NamedTuple):
    """Why a test case doesn't pass."""

    kind: Literal["failure", "error", "skipped"]
    message: str
    details: tuple[str, ...] = ()
    cause: str = ""
    """For a failure or an error, one word for why."""


def outcome_of(result: Result, report: Report) -> Outcome | None:
    """None if the requirement held. Only what fails the command is a failure or an error."""
    evidence = tuple(_evidence(result)) if result.findings else ()
    if result.baseline == "stale":
        message = f"{result.id} now holds. Remove it from the baseline, or mark it intermittent."
        entry = f"Its entry gives the reason: {result.baseline_reason}"
        return Outcome("failure", message, (entry,), "stale_baseline")
    if result.verdict == "violated":
        first = sentence(result.findings[0].message) if result.findings else ""
        if fails_the_run(result, report):
            return Outcome("failure", first, evidence, "violated")
        if result.baseline == "known":
            message = f"Violated, and known from the baseline: {result.baseline_reason}"
            return Outcome("skipped", message, evidence)
        return Outcome("skipped", f"Violated, which fails --strict: {first}", evidence)
    if result.verdict == "held":
        return None
    message = sentence(f"{result.verdict.replace('_', ' ')}: {why_undecided(result, report)}")
    if (result.verdict, result.level, result.baseline) == ("inconclusive", "MUST", ""):
        return Outcome("error", message, evidence, "inconclusive")
    return Outcome("skipped", message, evidence)


def outcome_of_the_run(report: Report) -> Outcome | None:
    """An error if the run was incomplete, or fails for a reason that no requirement shows."""
    outcomes = filter(None, (outcome_of(each, report) for each in report.requirements))
    is_shown = any(each.kind != "skipped" for each in outcomes)
    if report.exit_status and (report.problems or not is_shown):
        return Outcome("error", report.conclusion, report.problems, "no_verdict")
    return None


def _evidence(result: Result) -> Iterator[str]:
    yield REQUIREMENTS[result.id].wording
    yield effect_in(result)
    yield f"It was {how_often(result)}."
    yield from filter(None, [against_baseline(result)])
    for finding in result.findings:
        yield f"\n{sentence(finding.message)}"
        if place := place_of(finding):
            yield f"  Where: {place}"
        yield from (f"  {number}. {step}" for number, step in enumerate(finding.steps, 1))
        yield from (f"  | {line}" for line in finding.stderr.splitlines())
        if finding.replay:
            yield f"  Again: {finding.replay}"
