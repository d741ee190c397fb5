"""The report as one HTML file. This module arranges the content, and `templates/` lays it out."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from pipeprof_conformance.judging.report import VERDICTS, ExchangeLine, Finding, Report, Result
from pipeprof_conformance.model.conformance import SPECIFICATION
from pipeprof_conformance.model.requirements import ORIGINS, REQUIREMENTS, Role
from pipeprof_conformance.support.text import plural

from .pages import render_page
from .statement import facts_of_run, facts_of_target, grounds_of, headline, overall, qualified
from .wording import (
    against_baseline,
    discounted,
    effect_in,
    how_far,
    how_often,
    place_of,
    why_undecided,
)


@dataclass(frozen=True)
class Stroke:
    """One row of a sequence diagram, which has a lifeline for the target and one for the host."""

    kind: Literal["packet", "line", "note"]
    """An arrow for a packet, a dashed one for an adapter's line, or a note on one lifeline."""
    lane: Role
    """Where the arrow starts, or the note is."""
    title: str
    detail: str = ""


def render_html(report: Report) -> str:
    results = sorted(report.requirements, key=_urgency)
    chapters: dict[str, list[Result]] = defaultdict(list)
    for result in results:
        is_violated = result.verdict == "violated"
        chapters["Violated" if is_violated else REQUIREMENTS[result.id].chapter].append(result)
    coverage: dict[str, dict[str, int]] = defaultdict(dict)
    for pair in report.coverage:
        coverage[pair.state][pair.command] = pair.count
    return render_page(
        "report.html",
        "report.css",
        report=report,
        overall=overall(report),
        headline=headline(report),
        qualified=qualified,
        outcome=_outcome(report),
        specification=SPECIFICATION,
        class_of={id_: each.name for each in SPECIFICATION.classes for id_ in each.requirements},
        grounds_of=grounds_of,
        run_facts=[*(facts_of_run(report.run) if report.run else ()), *_extent(report)],
        target_facts=list(facts_of_target(report.run)) if report.run else [],
        against_baseline=against_baseline,
        to_look_at=[each for each in report.requirements if _needs_a_look(each)],
        by_effect=_by_effect(report),
        effect_in=effect_in,
        chapters=chapters,
        how_far=how_far(report.reach) if report.reach else [],
        coverage=coverage,
        commands=list(dict.fromkeys(pair.command for pair in report.coverage)),
        verdicts=VERDICTS,
        requirements=REQUIREMENTS,
        origins=ORIGINS,
        place_of=place_of,
        how_often=how_often,
        discounted=discounted,
        why_undecided=why_undecided,
        strokes_of=_strokes_of,
    )


def _by_effect(report: Report) -> dict[str, list[Result]]:
    """The violations, under the sentences that say what they do to a user."""
    groups = defaultdict(list)
    for result in report.violated:
        groups[effect_in(result)].append(result)
    return groups


def _needs_a_look(result: Result) -> bool:
    return result.verdict in ("violated", "inconclusive") or result.baseline == "stale"


def _urgency(result: Result) -> tuple[int, bool]:
    """A sort key. The report has its violations in the order of their effects already."""
    return VERDICTS.index(result.verdict), result.baseline != "stale"


def _outcome(report: Report) -> str:
    """The exit status in words. It doesn't say whether the subject conforms."""
    if report.exit_status:
        return "The run failed" if report.exit_status == 1 else "The run has no verdict"
    if violated := report.count("violated"):
        return f"The run passed, with {plural(violated, 'tolerated violation')}"
    return "The run passed"


def _extent(report: Report) -> Iterator[tuple[str, str]]:
    """Table rows on how many packets and messages, or cases and scripts, were judged."""
    if stream := report.stream:
        yield "Packets", f"{sum(stream.packets.values()):,}"
        yield "Timeline messages", f"{sum(stream.messages.values()):,}"
    elif report.cases:
        yield "Scripted cases", f"{report.cases:,}"
        yield "Generated scripts", f"{report.examples:,}"


def _strokes_of(finding: Finding, subject: Role) -> list[Stroke]:
    return [_stroke_of(line, subject) for line in finding.exchange]


def _stroke_of(line: ExchangeLine, subject: Role) -> Stroke:
    title, _, detail = line.text.partition(": ")
    if line.sender != "adapter":
        return Stroke("note" if line.offset is None else "packet", line.sender, title, detail)
    tester: Role = "host" if subject == "target" else "target"
    if title == "is told":
        return Stroke("line", tester, detail)
    if title == "says":
        return Stroke("line", subject, detail)
    return Stroke("note", subject, line.text)
