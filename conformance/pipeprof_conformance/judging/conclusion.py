"""Derives the exit status from a report's verdicts."""

from collections.abc import Collection

import msgspec

from pipeprof_conformance.support.text import plural, printable

from .report import Report, Result


def conclude(report: Report, *, strict: bool, required: Collection[str] = ()) -> Report:
    """The report with its exit status, and a sentence that explains it."""
    results = report.requirements
    violated = [each for each in results if each.verdict == "violated" and each.baseline != "known"]
    failing = [_with_new_kinds(each) for each in violated if strict or each.level == "MUST"]
    stale = [each.id for each in results if each.baseline == "stale"]
    unsure = [
        each.id
        for each in results
        if (each.verdict, each.level, each.baseline) == ("inconclusive", "MUST", "")
    ]
    unmet = [
        each.id
        for each in results
        if each.id in required and each.verdict not in ("held", "violated")
    ]
    if failing:
        status, reason = 1, f"Violated: {_listed(failing)}."
    elif stale:
        holds = "now hold. Remove them" if stale[1:] else "now holds. Remove it"
        remedy = "from the baseline, or run again with --write-baseline"
        status, reason = 1, f"{_listed(stale)} {holds} {remedy}."
    elif report.problems:
        status, reason = (
            2,
            f"No verdict: the run was incomplete: {_first_line(report.problems[0])}.",
        )
    elif unsure:
        status, reason = 2, f"No verdict: inconclusive on {_listed(unsure)}."
    elif unmet:
        status, reason = 2, f"No verdict: required and not exercised: {_listed(unmet)}."
    elif not (report.count("held") or report.count("violated")):
        status, reason = 2, "No verdict: nothing was exercised."
    elif violated:
        ids = _listed([each.id for each in violated])
        status, reason = 0, f"No MUST is violated. --strict fails on {ids}."
    elif report.count("violated"):
        status, reason = 0, f"Only the baseline's {plural(report.count('violated'), 'violation')}."
    else:
        status, reason = 0, "Nothing that was exercised is violated."
    return msgspec.structs.replace(report, exit_status=status, conclusion=reason, strict=strict)


def _with_new_kinds(result: Result) -> str:
    kinds = ", ".join(result.new_kinds)
    return f"{result.id} (in a new way: {kinds})" if kinds else result.id


def _first_line(problem: str) -> str:
    return printable(problem.partition("\n")[0]).removesuffix(".")


def _listed(ids: list[str], most: int = 6) -> str:
    return ", ".join(ids[:most]) + (f" and {len(ids) - most} more" if len(ids) > most else "")
