"""JUnit XML: its form, and what passes."""

import re
from xml.etree import ElementTree

import pytest

from pipeprof_conformance.reports.junit import render_junit
from tests.conformance.reports.samples import (
    ESCAPED,
    has_no_controls,
    hostile_report,
    report,
    result,
)


def outcomes(made):
    """Each case's outcome, once the file has met the rules of Ant's and Jenkins's schemas."""
    root = ElementTree.fromstring(render_junit(made).encode())
    [suite] = root
    assert (root.tag, root.attrib, suite.tag) == ("testsuites", {}, "testsuite")
    counts = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
    assert set(suite.attrib) == {"name", "package", "id", "timestamp", "hostname", "time", *counts}
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d", suite.get("timestamp"))
    for attribute, tag in counts.items():
        assert int(suite.get(attribute)) == len(list(suite.iter(tag)))
    cases = suite.findall("testcase")
    order = ["properties", *["testcase"] * len(cases), "system-out", "system-err"]
    assert [child.tag for child in suite] == order
    for case in cases:
        assert set(case.attrib) == {"name", "classname", "time"}
        assert len(case) <= 1
        for child in case:
            assert child.tag in ("failure", "error", "skipped")
            assert child.text.startswith(child.get("message"))  # GitLab shows only the text.
            assert set(child.attrib) == {"message"} | (
                set() if child.tag == "skipped" else {"type"}
            )
    return {case.get("name"): case[0].tag if len(case) else "passed" for case in cases}


@pytest.mark.parametrize(
    ("judged", "strict", "outcome"),
    [
        (result("T-HANGUP", "held"), False, "passed"),
        (result("T-HANGUP", "not_exercised"), False, "skipped"),
        (result("T-HANGUP", "violated"), False, "failure"),
        (result("T-HANGUP", "inconclusive"), False, "error"),
        (result("T-HANGUP", "violated", baseline="known"), True, "skipped"),
        (result("T-HANGUP", "held", baseline="stale"), False, "failure"),
        (result("T-SLOW-HOST", "violated"), False, "skipped"),
        (result("T-SLOW-HOST", "violated"), True, "failure"),
        (result("T-SLOW-HOST", "inconclusive"), True, "skipped"),
    ],
)
def test_a_case_is_red_exactly_when_it_fails_the_run(judged, strict, outcome):
    made = report(judged, result("H-ACK", "held"), strict=strict)
    assert outcomes(made)[judged.id] == outcome
    assert bool(made.exit_status) == (outcome in ("failure", "error"))


@pytest.mark.parametrize("cause", [{"problems": ("interrupted",)}, {"required": ["T-ACK-WAIT"]}])
def test_a_run_without_a_verdict_is_never_all_green(cause):
    made = report(result("T-HANGUP", "held"), result("T-ACK-WAIT", "not_exercised"), **cause)
    assert outcomes(made) == {"T-HANGUP": "passed", "T-ACK-WAIT": "skipped", "run": "error"}


def test_a_peers_text_stays_text():
    assert outcomes(hostile_report())["T-HANGUP"] == "failure"
    text = render_junit(hostile_report())
    assert has_no_controls(text)
    failure = ElementTree.fromstring(text.encode()).find(".//failure")
    assert ESCAPED in failure.get("message")
    assert f"Again: {ESCAPED}" in failure.text
