"""From what each transcript showed, to one verdict for each requirement and one exit status."""

from collections import Counter
from collections.abc import Collection, Sequence

import msgspec

import pipeprof_ref
from pipeprof_conformance.model.behaviour import MODEL, CommandKind, State
from pipeprof_conformance.model.requirements import REQUIREMENTS, Role, ids_of
from pipeprof_conformance.support.text import plural
from pipeprof_conformance.target.judge import is_beyond_old_dialects

from .report import Coverage, Finding, Report, Result, Verdict
from .tally import MAX_FINDINGS, Judgement, Tally


def report_of(judgements: Sequence[Judgement], role: Role, selected: Collection[str]) -> Report:
    is_old = any("T-DIALECT" in each.violated for each in judgements)
    results = []
    for id_ in ids_of(role):
        tallies = [each.tallies[id_] for each in judgements if id_ in each.tallies]
        if is_old and is_beyond_old_dialects(id_):
            tallies = [Tally(note="it doesn't apply to an old dialect")]
        if id_ in selected:
            results.append(_result(id_, tallies))
    handled: Counter[tuple[State, CommandKind]] = Counter()
    for each in judgements:
        handled.update(each.coverage)
    coverage = [Coverage(str(state), command, handled[state, command]) for state, command in MODEL]
    return Report(
        pipeprof_version=pipeprof_ref.__version__,
        role=role,
        software=next((each.software for each in judgements if each.software), ""),
        requirements=tuple(results),
        coverage=tuple(coverage) if handled else (),
        problems=tuple(
            dict.fromkeys(text.strip() for each in judgements for text in each.problems)
        ),
    )


def _result(id_: str, tallies: list[Tally]) -> Result:
    verdicts = {tally.verdict for tally in tallies}
    doubts = [tally for tally in tallies if tally.verdict == "inconclusive"]
    firm = [tally for tally in doubts if tally.is_firm]
    verdict: Verdict
    note = ""
    if "violated" in verdicts:
        verdict = "violated"
    elif firm or (doubts and "held" not in verdicts):
        doubt = (firm or doubts)[0]
        verdict, note = "inconclusive", doubt.doubt or doubt.open_question
    elif "held" in verdicts:
        verdict = "held"
    else:
        verdict, note = "not_exercised", next((tally.note for tally in tallies if tally.note), "")
    # The same words from several cases are one finding.
    findings: list[Finding] = []
    for tally in tallies:
        said = {finding.message for finding in findings}
        findings += [finding for finding in tally.findings if finding.message not in said]
    return Result(
        id_,
        REQUIREMENTS[id_].level,
        verdict,
        sum(tally.applied for tally in tallies),
        tuple(findings[:MAX_FINDINGS]),
        sum(tally.violations for tally in tallies),
        note,
    )


def conclude(report: Report, *, strict: bool, required: Collection[str] = ()) -> Report:
    """The report with its exit status, and the reason for that."""
    results = report.requirements
    violated = [each for each in results if each.verdict == "violated" and each.baseline != "known"]
    failing = [each.id for each in violated if strict or each.level == "MUST"]
    stale = [each.id for each in results if each.baseline == "stale"]
    unsure = [
        each.id for each in results if each.verdict == "inconclusive" and each.level == "MUST"
    ]
    unmet = [
        each.id
        for each in results
        if each.id in required and each.verdict not in ("held", "violated")
    ]
    if failing:
        status, reason = 1, f"Violated: {_listed(failing)}."
    elif stale:
        status, reason = 1, f"The baseline lists what now holds: {_listed(stale)}."
    elif report.problems:
        status, reason = 2, "No verdict: the run was not whole."
    elif unsure:
        status, reason = 2, f"No verdict: inconclusive on {_listed(unsure)}."
    elif unmet:
        status, reason = 2, f"No verdict: required and not exercised: {_listed(unmet)}."
    elif not (report.count("held") or report.count("violated")):
        status, reason = 0, "Nothing was exercised."
    elif violated:
        status, reason = (
            0,
            f"No MUST is violated. --strict fails on {_listed([each.id for each in violated])}.",
        )
    elif report.count("violated"):
        status, reason = 0, f"Only the baseline's {plural(report.count('violated'), 'violation')}."
    else:
        status, reason = 0, "Nothing that was exercised is violated."
    return msgspec.structs.replace(report, exit_status=status, conclusion=reason, strict=strict)


def _listed(ids: list[str], most: int = 6) -> str:
    return ", ".join(ids[:most]) + (f" and {len(ids) - most} more" if len(ids) > most else "")
