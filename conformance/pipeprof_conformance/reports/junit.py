"""The report as JUnit XML, in the form that both Ant's schema and Jenkins's accept.

Each requirement is a test case, and only one that held passes. The file has a failure or an error
exactly when the exit status isn't 0.
"""

import shlex
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from pipeprof_conformance.judging.provenance import Provenance
from pipeprof_conformance.judging.report import Report, Result
from pipeprof_conformance.model.requirements import REQUIREMENTS
from pipeprof_conformance.support.text import printable, printable_lines

from .statement import grounds_of, headline, settings_of
from .wording import (
    against_baseline,
    discounted,
    fails_the_run,
    how_often,
    place_of,
    sentence,
    why_undecided,
)


def render_junit(report: Report) -> str:
    name = f"pipeprof.{report.role}"
    root = Element("testsuites")
    suite = SubElement(root, "testsuite", name=name, package="pipeprof", id="0")
    run = report.run or Provenance(started=datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"))
    suite.set("time", f"{run.duration_s:.3f}")
    suite.set("timestamp", run.started.removesuffix("Z"))
    suite.set("hostname", "localhost")
    properties = SubElement(suite, "properties")
    for key, value in _properties(report, run):
        if value not in ("", None):
            SubElement(properties, "property", name=printable(key), value=printable(str(value)))

    for result in report.requirements:
        requirement = REQUIREMENTS[result.id]
        group = f"pipeprof.{requirement.role}.{requirement.chapter.lower().replace(' ', '_')}"
        case = SubElement(suite, "testcase", name=result.id, classname=group, time="0")
        _add_outcome(case, result, report)
    is_green = not (suite.findall("*/failure") or suite.findall("*/error"))
    if report.exit_status and (is_green or report.problems):
        case = SubElement(suite, "testcase", name="run", classname=name, time="0")
        _add(case, "error", report.conclusion, report.problems, type="no_verdict")

    suite.set("tests", str(len(suite.findall("testcase"))))
    for attribute, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        suite.set(attribute, str(len(suite.findall(f"*/{tag}"))))
    SubElement(suite, "system-out").text = _text(
        [headline(report), *report.conditions, report.conclusion, *_discounts(report)]
    )
    SubElement(suite, "system-err").text = _text(report.problems)
    indent(root)
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + tostring(root, "unicode") + "\n"


def _properties(report: Report, run: Provenance) -> Iterator[tuple[str, object]]:
    yield "headline", headline(report)
    yield "conditions", " ".join(report.conditions)
    for name, value in report.statement.items():
        yield f"statement.{name}", value
        yield f"grounds.{name}", " ".join(grounds_of(report, name))
    for key in ("subject", "software", "pipeprof_version", "seed", "exit_status"):
        yield key, getattr(report, key)
    for key in ("spec_version", "system", "architecture"):
        yield key, getattr(run, key)
    yield "options", settings_of(run)
    yield "command", shlex.join(run.command)
    yield from ((f"sha256.{each.path}", each.sha256) for each in run.files)


def _discounts(report: Report) -> Iterator[str]:
    for result in report.requirements:
        yield from (f"{result.id}, discounted: {discounted(each)}." for each in result.discounted)


def _add_outcome(case: Element, result: Result, report: Report) -> None:
    if result.baseline == "stale":
        message = f"{result.id} now holds. Remove it from the baseline, or mark it intermittent."
        entry = f"Its entry gives the reason: {result.baseline_reason}"
        _add(case, "failure", message, [entry], type="stale_baseline")
    elif result.verdict == "violated":
        first = sentence(result.findings[0].message) if result.findings else ""
        if fails_the_run(result, report):
            _add(case, "failure", first, _evidence(result), type="violated")
        elif result.baseline == "known":
            message = f"Violated, and known from the baseline: {result.baseline_reason}"
            _add(case, "skipped", message, _evidence(result))
        else:
            _add(case, "skipped", f"Violated, which fails --strict: {first}", _evidence(result))
    elif result.verdict != "held":
        message = sentence(f"{result.verdict.replace('_', ' ')}: {why_undecided(result, report)}")
        evidence = _evidence(result) if result.findings else ()
        if (result.verdict, result.level, result.baseline) == ("inconclusive", "MUST", ""):
            _add(case, "error", message, evidence, type="inconclusive")
        else:
            _add(case, "skipped", message, evidence)


def _evidence(result: Result) -> Iterator[str]:
    yield REQUIREMENTS[result.id].wording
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


def _add(case: Element, tag: str, message: str, lines: Iterable[str] = (), **more: str) -> None:
    """The text starts with the message, since GitLab shows only the text."""
    message = printable(message)
    SubElement(case, tag, {"message": message, **more}).text = _text([message, *lines])


def _text(lines: Iterable[str]) -> str:
    """The lines with their control characters escaped, which covers all that XML forbids."""
    return printable_lines("\n".join(lines))
