"""The report as one HTML file. This module arranges the content, and `templates/` lays it out."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from pipeprof_conformance.judging.report import VERDICTS, ExchangeLine, Finding, Report, Result
from pipeprof_conformance.model.requirements import ORIGINS, REQUIREMENTS, Role
from pipeprof_conformance.support.text import plural

from .pages import render_page
from .wording import discounted, fails_the_run, how_often, place_of, why_undecided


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
    results = sorted(report.requirements, key=lambda result: _urgency(result, report))
    chapters: dict[str, list[Result]] = defaultdict(list)
    for result in results:
        chapters[REQUIREMENTS[result.id].chapter].append(result)
    coverage: dict[str, dict[str, int]] = defaultdict(dict)
    for pair in report.coverage:
        coverage[pair.state][pair.command] = pair.count
    return render_page(
        "report.html",
        "report.css",
        report=report,
        headline=_headline(report),
        facts=list(_facts(report)),
        to_look_at=[each for each in results if _needs_a_look(each)],
        chapters=chapters,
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


def _needs_a_look(result: Result) -> bool:
    return result.verdict in ("violated", "inconclusive") or result.baseline == "stale"


def _urgency(result: Result, report: Report) -> tuple[bool, int, bool]:
    is_known = result.baseline == "known"
    return not fails_the_run(result, report), VERDICTS.index(result.verdict), is_known


def _headline(report: Report) -> str:
    if report.exit_status:
        return "Failed" if report.exit_status == 1 else "No verdict"
    if violated := report.count("violated"):
        return f"Passed, with {plural(violated, 'tolerated violation')}"
    return "Passed"


def _facts(report: Report) -> Iterator[tuple[str, str]]:
    yield "Role", "target and host" if report.role == "both" else report.role
    if report.software:
        yield "Software", report.software
    if stream := report.stream:
        yield "Dialect", stream.dialect
        yield "Packets", f"{sum(stream.packets.values()):,}"
        yield "Timeline messages", f"{sum(stream.messages.values()):,}"
    else:
        yield "Scripted cases", f"{report.cases:,}"
        yield "Generated scripts", f"{report.examples:,}"
        yield "Seed", "none" if report.seed is None else str(report.seed)
    yield "Fails on", "MUST and SHOULD" if report.strict else "MUST"
    yield "Judged by", f"pipeprof {report.pipeprof_version}"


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
