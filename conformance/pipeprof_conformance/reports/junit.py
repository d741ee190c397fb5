"""The report as JUnit XML, in the form that both Ant's schema and Jenkins's accept.

Each requirement is a test case, and only one that held passes. The file has a failure or an error
exactly when the exit status isn't 0.
"""

import shlex
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from pipeprof_conformance.judging.provenance import Provenance
from pipeprof_conformance.judging.report import Report
from pipeprof_conformance.model.requirements import REQUIREMENTS
from pipeprof_conformance.support.text import printable, printable_lines

from .outcomes import Outcome, outcome_of, outcome_of_the_run
from .statement import grounds_of, headline, settings_of
from .wording import (
    discounted,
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
        if outcome := outcome_of(result, report):
            _add(case, outcome)
    if outcome := outcome_of_the_run(report):
        _add(SubElement(suite, "testcase", name="run", classname=name, time="0"), outcome)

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


def _add(case: Element, outcome: Outcome) -> None:
    """The text starts with the message, since GitLab shows only the text."""
    attributes = {"message": (message := printable(outcome.message))}
    attributes |= {"type": outcome.cause} if outcome.cause else {}
    SubElement(case, outcome.kind, attributes).text = _text([message, *outcome.details])


def _text(lines: Iterable[str]) -> str:
    """The lines with their control characters escaped, which covers all that XML forbids."""
    return printable_lines("\n".join(lines))
