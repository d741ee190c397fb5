"""The report for the terminal. It starts with the statement, and ends with a summary."""

import re
from collections import defaultdict
from collections.abc import Iterator
from textwrap import fill

import typer

from pipeprof_conformance.judging.report import VERDICTS, Finding, Report, Result
from pipeprof_conformance.model.requirements import REQUIREMENTS
from pipeprof_conformance.support.console import wants_colour
from pipeprof_conformance.support.text import plural, printable, printable_lines, quoted

from .statement import grounds_of, overall, qualified
from .wording import against_baseline, discounted, how_far, how_often, place_of, why_undecided

_WIDTH = 100
_MESSAGES_SHOWN = 3
_IDS_SHOWN = 6
_COLOURS = {
    "violated": "red",
    "inconclusive": "yellow",
    "does_not_conform": "red",
    "partial": "yellow",
    "conforms": "green",
}
_ARROWS = {"target": "target >", "host": "< host  ", "adapter": "process "}


def show(report: Report) -> None:
    """Print the report, in colour on a terminal."""
    text = "\n".join(_lines(report))
    print(text if wants_colour() else re.sub(r"\x1b\[\d+m", "", text), flush=True)


def _lines(report: Report) -> Iterator[str]:
    by_verdict = {v: [each for each in report.requirements if each.verdict == v] for v in VERDICTS}
    yield typer.style(printable(report.subject), bold=True)
    if facts := list(_facts(report)):
        yield ", ".join(facts)
    yield from _statement(report)
    if report.reach and report.examples:
        yield "\n" + typer.style("How far the test went", bold=True)
        yield _wrapped(printable(" ".join(how_far(report.reach))), 2)
    if by_verdict["held"]:
        yield _heading("held", len(by_verdict["held"]))
        yield _wrapped(" ".join(each.id for each in by_verdict["held"]), 2)
    for verdict in ("not_exercised", "inconclusive"):
        reasons = defaultdict(list)
        for each in by_verdict[verdict]:
            reasons[why_undecided(each, report)].append(each.id)
        if reasons:
            yield _heading(verdict, len(by_verdict[verdict]))
        for reason, ids in reasons.items():
            yield _wrapped(printable(reason[0].upper() + reason[1:]) + ":", 2)
            yield _wrapped(" ".join(ids), 4)
    for result in by_verdict["inconclusive"]:
        if result.findings and result.findings[0].replay:
            yield f"  To look for {result.id} again: {printable_lines(result.findings[0].replay)}"
    yield from _discounts(report)
    if by_verdict["violated"]:
        yield _heading("violated", len(by_verdict["violated"]))
    for result in by_verdict["violated"]:
        yield from _violation(result)
    yield ""
    yield ", ".join(f"{name}: {_coloured(each, report)}" for name, each in report.statement.items())
    yield ", ".join(f"{len(by_verdict[each])} {each.replace('_', ' ')}" for each in VERDICTS)
    passed = "green" if overall(report) == "conforms" else None
    colour = {0: passed, 1: "red"}.get(report.exit_status, "yellow")
    yield typer.style(report.conclusion, fg=colour, bold=True)


def _statement(report: Report) -> Iterator[str]:
    version = f" {report.run.spec_version}" if report.run else ""
    yield "\n" + typer.style(f"Conformance to the specification{version}", bold=True)
    for name, value in report.statement.items():
        yield f"  {name}: {_coloured(value, report)}"
        yield from (_wrapped(printable(e), 4) for e in grounds_of(report, name, _IDS_SHOWN))
    if report.conditions:
        yield typer.style("  Conditions", bold=True)
        yield from (_wrapped(printable(each), 4, hanging=2) for each in report.conditions)


def _coloured(value: str, report: Report) -> str:
    return typer.style(qualified(value, report), fg=_COLOURS.get(value), bold=True)


def _facts(report: Report) -> Iterator[str]:
    if report.software:
        yield f"software {quoted(report.software)}"
    if stream := report.stream:
        yield f"dialect {stream.dialect}"
        yield plural(sum(stream.packets.values()), "packet")
        yield plural(sum(stream.messages.values()), "timeline message")
    if report.cases:
        yield plural(report.cases, "case")
    if report.examples:
        yield f"{plural(report.examples, 'generated script')} from seed {report.seed}"


def _heading(verdict: str, count: int) -> str:
    title = f"{verdict.replace('_', ' ').capitalize()} ({count})"
    return "\n" + typer.style(title, fg=_COLOURS.get(verdict), bold=True)


def _wrapped(text: str, indent: int, hanging: int = 0) -> str:
    margin = " " * indent
    return fill(
        text,
        _WIDTH,
        initial_indent=margin,
        subsequent_indent=margin + " " * hanging,
        break_on_hyphens=False,
    )


def _discounts(report: Report) -> Iterator[str]:
    found = [(result.id, each) for result in report.requirements for each in result.discounted]
    if found:
        yield _heading("discounted", len(found))
    for id_, each in found:
        yield _wrapped(printable(f"{id_}: {discounted(each)}."), 2, hanging=2)


def _violation(result: Result) -> Iterator[str]:
    name = typer.style(f"{result.id} ({result.level})", fg="red", bold=True)
    yield f"\n  {name}  {REQUIREMENTS[result.id].summary}"
    if news := against_baseline(result):
        yield _wrapped(news, 4)
    if result.baseline == "known":
        yield _wrapped(f"Known from the baseline: {printable(result.baseline_reason)}", 4)
        yield f"    It was {how_often(result)}."
        return
    firsts = {finding.message: finding for finding in reversed(result.findings)}
    shown = [each for each in result.findings if firsts[each.message] is each][:_MESSAGES_SHOWN]
    for number, finding in enumerate(shown):
        place = f" ({printable(place_of(finding))})" if place_of(finding) else ""
        yield _wrapped(printable(finding.message[0].upper() + finding.message[1:]) + place + ".", 4)
        if not number:
            yield from _details(finding)
    if result.violations > len(shown) or result.tries > 1:
        yield f"    It was {how_often(result)}."


def _details(finding: Finding) -> Iterator[str]:
    for line in finding.exchange:
        time = "" if line.time_ms is None else f"{line.time_ms:8.1f} ms "
        offset = "" if line.offset is None else line.offset
        text = f"{time}{offset:>7}  {_ARROWS[line.sender]}  {printable(line.text)}"
        yield typer.style(f"    * {text}", bold=True) if line.marked else f"      {text}"
    if finding.stderr:
        yield "    Its standard error ends:"
        yield from (f"      | {printable(line)}" for line in finding.stderr.splitlines())
    if finding.case.startswith("search"):  # A scripted case goes by its name.
        yield "    Steps:"
        yield from (f"      {n}. {printable(step)}" for n, step in enumerate(finding.steps, 1))
    if finding.replay:
        yield f"    Again: {printable_lines(finding.replay)}"
