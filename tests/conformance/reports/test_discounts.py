"""Every format says what was discounted and why, and how often an intermittent fault came."""

import msgspec
import pytest

from pipeprof_conformance.judging.conclusion import conclude
from pipeprof_conformance.judging.report import Discount, Finding
from pipeprof_conformance.reports import terminal
from pipeprof_conformance.reports.baseline import Baseline, BaselineEntry, render_baseline
from pipeprof_conformance.reports.html import render_html
from pipeprof_conformance.reports.junit import render_junit
from tests.conformance.reports.samples import report, result

STALL = Discount("stall", "the machine stalled for 2 s", "none came", "periods")
REPORT = report(
    result("T-SEL-ECHO", "violated", tries=41, failed_tries=3, intermittent=True),
    result("T-HANGUP", "held", discounted=(STALL,)),
)


@pytest.mark.parametrize("render", [render_html, render_junit, terminal.show])
def test_it_is_said_in_words(render, capsys):
    text = " ".join((render(REPORT) or capsys.readouterr().out).split())
    assert "in 3 of 41 tries" in text
    assert "1 breach in case periods, because the machine stalled for 2 s: none came" in text


def test_json_has_the_figures_and_the_named_reason():
    echo, hang_up = msgspec.to_builtins(REPORT)["requirements"]
    assert (echo["failed_tries"], echo["tries"], hang_up["discounted"][0]["reason"]) == (
        3,
        41,
        "stall",
    )


def test_a_written_baseline_marks_an_intermittent_fault():
    assert "intermittent = true" in render_baseline(REPORT)


def test_a_known_fault_that_came_only_once_does_not_fail_the_run():
    once = result("T-TL-REFERENCES", "inconclusive", violations=1, findings=(Finding("no"),))
    made = report(once, result("T-HANGUP", "held"))
    known = Baseline({once.id: BaselineEntry("A race.", intermittent=True)}).applied_to(made)
    assert (made.exit_status, conclude(known, strict=True).exit_status) == (2, 0)
    assert "<error" not in render_junit(conclude(known, strict=True))
