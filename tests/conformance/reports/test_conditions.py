"""`conforms` promises only what the run has shown."""

import json
import re

import pytest
from msgspec.structs import replace

import pipeprof_conformance as suite
from pipeprof_conformance.host.faults import HOST_FAULTS, ModifiedHost
from pipeprof_conformance.host.lines import READ_UNDER, REQUIRED_KINDS, kind_of
from pipeprof_conformance.judging.provenance import Provenance
from pipeprof_conformance.judging.statement import with_statement
from pipeprof_conformance.judging.transcript import (
    SECOND,
    Connected,
    Ended,
    InputEnded,
    Setting,
    Told,
    Transcript,
    Wrote,
)
from pipeprof_conformance.model.thresholds import EXAMPLES
from pipeprof_conformance.reports import terminal
from pipeprof_conformance.reports.comparison import compare, render_markdown
from pipeprof_conformance.reports.html import render_html
from pipeprof_conformance.reports.junit import render_junit
from pipeprof_conformance.target.faults import TARGET_FAULTS, TARGET_VARIANTS
from pipeprof_conformance.target.faults.registry import ModifiedTarget
from pipeprof_conformance.target.reference import SimulatedApplication
from pipeprof_ref import wire
from pipeprof_ref.host import Session
from tests.conformance.reports.samples import saved
from tests.conformance.reports.test_statement import full_test
from tests.fixtures import FIXTURES
from tests.suite import checked, completed, having, host_run, result, target_run, violated
from tests.support import pipeprof


def stated(report, **options):
    """The statement of a driven test with these verdicts, and the default search."""
    run = replace(report.run or Provenance(), action="test", options={"driven": True} | options)
    return with_statement(replace(report, run=run, examples=EXAMPLES))


@pytest.mark.parametrize(
    ("name", "should"),
    [("aborts-when-rushed", "T-TL-BUSY"), ("dies-of-sigpipe", "T-HANGUP-HALF")],
)
def test_a_crash_never_conforms_and_points_to_its_should(name, should):
    report = stated(completed(target_run(TARGET_FAULTS[name].build, only={should, "T-SURVIVE"})))
    assert violated(report) == {should, "T-SURVIVE"}
    assert report.statement["counters"] == "does_not_conform"
    assert should in result(report, "T-SURVIVE").findings[0].message
    assert report.conditions == ()


def test_a_crash_under_an_overload_leaves_the_cases_other_aims_to_other_cases():
    fault = TARGET_FAULTS["aborts-on-300-layers"]
    report = completed(target_run(fault.build, only={"T-TL-COMPLETE", *fault.violates}))
    assert (violated(report), having(report, "held").keys()) == (fault.violates, {"T-TL-COMPLETE"})


def test_a_loss_under_overload_conforms_and_is_said_in_words():
    report = stated(completed(target_run(TARGET_FAULTS["drops-when-rushed"].build)))
    assert set(report.statement.values()) == {"conforms"}
    (condition,) = report.conditions
    assert re.search("loses.*back to back", condition)


def test_an_adapter_that_refuses_to_rush_says_so():
    changes = (
        TARGET_FAULTS["aborts-when-rushed"],
        TARGET_VARIANTS["adapter-without-optional-lines"],
    )
    dodger = ModifiedTarget(lambda parts: [each.change(parts) for each in changes])
    report = stated(completed(target_run(dodger.build, only={"T-SURVIVE"})))
    assert report.verdicts == {"T-SURVIVE": "held"}
    assert any("inferences back to back (`rush`)" in each for each in report.conditions)


def test_an_adapter_that_refuses_only_long_runs_says_so():
    class Choosy(SimulatedApplication):
        def obey(self, line):
            return "unsupported" if line == "infer 300" else super().obey(line)

    dodger = ModifiedTarget(lambda parts: setattr(parts, "application", Choosy))
    report = stated(completed(target_run(dodger.build, only={"T-SLOW-HOST", "T-TL-STRUCTURE"})))
    assert ["(`infer`)" in each for each in report.conditions] == [True]


def test_an_application_that_hangs_under_load_violates_a_must():
    events = (Connected(0), Wrote(1, "target", wire.encode(wire.StreamMetadata())))
    events += (Wrote(2, "host", wire.encode(wire.ConnectionAck())), Told(3, "rush 400"))
    events += (InputEnded(20 * SECOND), Ended(31 * SECOND))
    report = checked(Transcript(Setting(driven=True), events))
    assert "neither answered `rush 400`" in result(report, "T-SURVIVE").findings[0].message


def test_longer_deadlines_are_a_condition():
    build, only = TARGET_FAULTS["backend-slow-to-start"].build, {"T-CAP-COMPLETE"}
    report = stated(completed(target_run(build, only, time_scale=1.5)), time_scale=1.5)
    assert report.verdicts == {"T-CAP-COMPLETE": "held"}
    assert "1.5 times" in report.conditions[0]


@pytest.mark.parametrize("examples", [0, EXAMPLES - 1])
def test_less_search_is_partial(examples):
    assert set(full_test(examples=examples).statement.values()) == {"partial"}


def test_a_host_that_prints_only_the_required_lines_conforms_on_that_condition():
    class Terse(Session):
        @staticmethod
        def printed(line):
            return line if kind_of(line) in REQUIRED_KINDS else None

    report = stated(completed(host_run(ModifiedHost(Terse))))
    assert report.statement == {"host": "conforms"}
    (condition,) = report.conditions
    assert set(re.findall("`(.*?)`", condition)) == READ_UNDER.keys() - REQUIRED_KINDS
    assert stated(completed(host_run())).conditions == ()


def test_every_format_has_the_conditions_in_its_headline(tmp_path, capsys):
    report = full_test(options={"time_scale": 2.0})
    terminal.show(report)
    path = saved(tmp_path / "report.json", report)
    for text in (
        capsys.readouterr().out[:400],
        re.search("<header.*?<dl", render_html(report), re.DOTALL)[0],
        render_junit(report).partition("<testcase")[0],
        render_markdown(compare([path, saved(tmp_path / "plain.json", full_test())])),
    ):
        assert "onforms, with conditions" in text and "2 times as long" in text
    assert json.loads(path.read_text())["conditions"] == list(report.conditions)
    assert (
        "condition" not in render_html(full_test()).partition("<header")[2].partition("</header")[0]
    )


@pytest.mark.parametrize(
    ("name", "should", "must"),
    [
        ("refuses-the-announced-maximum", "H-READ-UNKNOWN", "H-READ-LARGE"),
        ("knows-targets-by-pid", "H-CONCURRENT", "H-SEPARATE"),
    ],
)
def test_a_must_is_found_in_the_cases_of_a_should(name, should, must):
    run = host_run(HOST_FAULTS[name])
    run.run_cases([each for each in run.suite.cases if each.is_probe or should in each.aims])
    assert must in violated(run.report()) and should not in violated(run.report())


@pytest.mark.parametrize("command", [("test", "target"), ("test", "host"), ("replay", "x.json")])
def test_an_empty_command_is_a_usage_error(command):
    ran = pipeprof(*command, "--name", "Widget 2.1", "--")
    assert (ran.returncode, ran.stdout) == (2, "")
    assert "nothing follows `--`" in ran.stderr
    with pytest.raises(suite.UsageError, match="the command is empty"):
        suite.run_target([], name="Widget 2.1")


def test_a_report_on_the_reference_says_so_under_any_name():
    report = suite.run_target(name="Widget 2.1", cases="handshake", jobs=1)
    assert report.subject == "the reference target, here called Widget 2.1"
    assert "own reference" in re.search("<h1>.*</h1>", render_html(report))[0]
    assert "own reference" in render_junit(report).partition("<testcase")[0]


def test_no_host_is_blamed_for_the_incoming_file_of_file_only_mode():
    report = suite.check(FIXTURES / "file-only.target.bin", FIXTURES / "file-only.host.bin")
    of_the_host = [each for each in report.requirements if each.id.startswith("H-")]
    assert {each.verdict for each in of_the_host} == {"not_exercised"}
    assert all(each.note.startswith("there was no host") for each in of_the_host)
    assert report.exit_status == 0
