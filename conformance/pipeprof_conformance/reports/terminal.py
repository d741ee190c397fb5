"""The report for the terminal: the statement, the violations, and the next command to run."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from textwrap import fill

import typer

from pipeprof_conformance.judging.report import VERDICTS, Finding, Report, Result
from pipeprof_conformance.model.requirements import REQUIREMENTS
from pipeprof_conformance.support.console import wants_colour
from pipeprof_conformance.support.text import plural, printable, printable_lines, quoted

from .next_step import next_steps
from .statement import grounds_of, overall, qualified
from .wording import (
    against_baseline,
    discounted,
    effect_in,
    how_far,
    how_often,
    place_of,
    sentence,
    why_undecided,
)

_WIDTH = 100
_MESSAGES_SHOWN = 3
_FEW_VIOLATIONS = 3
"""Up to so many, each is shown with its evidence, even without --verbose."""
_IDS_SHOWN = 6
_COLOURS = {
    "violated": "red",
    "inconclusive": "yellow",
    "does_not_conform": "red",
    "partial": "yellow",
    "conforms": "green",
}
_ARROWS = {"target": "target >", "host": "< host  ", "adapter": "process "}


def show(report: Report, *, verbose: bool = False, json_file: Path | None = None) -> None:
    """Print the report, in colour on a terminal. `json_file` is where it was saved, if it was."""
    lines = [
        typer.style(printable(report.subject), bold=True),
        *filter(None, [", ".join(_facts(report))]),
    ]
    if report.replayed and not verbose:
        lines += _answers(report)
    else:
        lines += _whole(report, verbose=verbose)
        lines += _answers(report) if report.replayed else ()
    passed = "green" if overall(report) == "conforms" else None
    colour = {0: passed, 1: "red"}.get(report.exit_status, "yellow")
    lines.append(typer.style(report.conclusion, fg=colour, bold=True))
    lines += (f"{purpose}: {command}" for purpose, command in next_steps(report, json_file))
    text = "\n".join(lines)
    print(text if wants_colour() else re.sub(r"\x1b\[\d+m", "", text), flush=True)


def _whole(report: Report, *, verbose: bool) -> Iterator[str]:
    violated, has_all = report.violated, verbose or len(report.violated) <= _FEW_VIOLATIONS
    new = [each for each in violated if each.baseline != "known"]
    yield from _statement(report)
    if violated:
        yield _heading("violated", len(violated))
    for result in violated:
        is_shown_in_full = verbose or (result in new and len(new) <= _FEW_VIOLATIONS)
        yield from _violation(result, verbose=verbose) if is_shown_in_full else _in_short(result)
    yield from _undecided(report)
    discounts = [
        (each.id, discount) for each in report.requirements for discount in each.discounted
    ]
    if has_all and discounts:
        yield _heading("discounted", len(discounts))
        yield from (
            _wrapped(printable(f"{id_}: {discounted(e)}."), 2, hanging=2) for id_, e in discounts
        )
    if has_all and (held := [id_ for id_, each in report.verdicts.items() if each == "held"]):
        yield _heading("held", len(held))
        yield _wrapped(" ".join(held), 2)
    if report.reach and report.examples:
        yield "\n" + typer.style("How far the test went", bold=True)
        yield _wrapped(printable(" ".join(how_far(report.reach))), 2)
    yield ""
    counts = ", ".join(f"{report.count(each)} {each.replace('_', ' ')}" for each in VERDICTS)
    also = f" and {plural(len(discounts), 'discounted breach', 'discounted breaches')}" * bool(
        discounts
    )
    yield counts + f". --verbose shows all the findings{also}." * (not has_all)
    yield ", ".join(f"{name}: {_coloured(each, report)}" for name, each in report.statement.items())


def _answers(report: Report) -> Iterator[str]:
    """For a replay: whether each requirement still fails, and what else the steps broke."""
    yield ""
    for result in report.requirements:
        if result.verdict == "violated":
            answer = "still fails" if result.id in report.replayed else "fails too"
            yield f"{result.id} {typer.style(answer, fg='red', bold=True)}."
            yield from (_wrapped(_finding(each), 2) for each in result.findings[:1])
        elif result.id in report.replayed and result.verdict == "held":
            tries = plural(result.tries, "try", "tries")
            yield f"{result.id} {typer.style('no longer fails', fg='green', bold=True)}: it held in {tries}."
        elif result.id in report.replayed:
            yield f"{result.id} {typer.style('is undecided', fg='yellow', bold=True)}."
            yield _wrapped(printable(sentence(why_undecided(result, report))), 2)
    yield ""


def _undecided(report: Report) -> Iterator[str]:
    for verdict in ("inconclusive", "not_exercised"):
        reasons = defaultdict(list)
        for each in (each for each in report.requirements if each.verdict == verdict):
            reasons[why_undecided(each, report)].append(each)
        if reasons:
            yield _heading(verdict, report.count(verdict))
        for reason, results in reasons.items():
            ids = " ".join(each.id for each in results)
            yield _wrapped(f"{printable(reason[0].upper() + reason[1:])}: {ids}", 2, hanging=2)
            for result in (each for each in results if each.findings and each.findings[0].replay):
                yield f"  To look for {result.id} again: {printable_lines(result.findings[0].replay)}"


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


def _title(result: Result) -> Iterator[str]:
    name = typer.style(f"{result.id} ({result.level})", fg="red", bold=True)
    yield f"  {name}  {REQUIREMENTS[result.id].summary}"
    if news := against_baseline(result):
        yield _wrapped(news, 4)
    if result.baseline == "known":
        yield f"    Known from the baseline: {printable(result.baseline_reason)}"


def _in_short(result: Result) -> Iterator[str]:
    """A line each for the title, what happened, and the effect."""
    yield from _title(result)
    if result.findings and result.baseline != "known":
        yield f"    {printable(sentence(result.findings[0].message))}"
    yield f"    {effect_in(result)}"


def _violation(result: Result, *, verbose: bool) -> Iterator[str]:
    yield ""
    yield from _title(result)
    firsts = {finding.message: finding for finding in reversed(result.findings)}
    distinct = [each for each in result.findings if firsts[each.message] is each]
    shown = distinct if verbose else distinct[:_MESSAGES_SHOWN]
    for number, finding in enumerate(shown):
        yield _wrapped(_finding(finding), 4)
        if not number:
            yield from _details(finding)
    if result.violations > len(shown) or result.tries > 1:
        yield f"    It was {how_often(result)}."
    yield f"    {effect_in(result)}"


def _finding(finding: Finding) -> str:
    place = f" ({place_of(finding)})" if place_of(finding) else ""
    return printable(sentence(finding.message + place))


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
