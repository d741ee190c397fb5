"""`pipeprof_conformance` as a library."""

import json
import signal

import pytest

import pipeprof_conformance as suite
from pipeprof_conformance.host import steps as host
from pipeprof_conformance.target import steps as target
from tests.conformance.reports.samples import LATE
from tests.support import PIPEPROF, pipeprof


def test_check_gives_what_the_command_gives_and_prints_nothing(tmp_path, capfd):
    report = suite.check(
        str(LATE), only="T-TL-*", skip=["T-TL-LAYOUT"], json=tmp_path / "ours.json"
    )
    assert capfd.readouterr() == ("", "")
    filters = ("--only", "T-TL-*", "--skip", "T-TL-LAYOUT")
    command = pipeprof("check", LATE, *filters, "--json", tmp_path / "theirs.json")
    assert isinstance(report, suite.Report)
    assert report.exit_status == command.returncode == 1
    theirs = json.loads((tmp_path / "theirs.json").read_text())
    ours = json.loads((tmp_path / "ours.json").read_text())
    ours["run"] |= {name: theirs["run"][name] for name in ("started", "duration_s")}
    assert ours == theirs
    assert report.verdicts == {each["id"]: each["verdict"] for each in theirs["requirements"]}
    assert report.verdicts["T-TL-ONE-PARENT"] == "violated"
    assert "T-TL-LAYOUT" not in report.verdicts


@pytest.mark.parametrize(
    ("run", "requirement"), [("run_target", "T-SEL-ECHO"), ("run_host", "H-ACK")]
)
def test_a_live_run_prints_nothing_and_leaves_the_signals_alone(run, requirement, capfd):
    handlers = list(map(signal.getsignal, (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)))
    report = getattr(suite, run)(only=[requirement], examples=1)
    assert (report.verdicts, report.exit_status) == ({requirement: "held"}, 0)
    assert capfd.readouterr() == ("", "")
    assert handlers == list(map(signal.getsignal, (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)))


def test_a_case_of_ones_own_is_judged_by_all_the_rules_and_can_be_replayed(address, tmp_path):
    case = suite.Case(
        "mine", [target.send(target.Ack()), target.send(target.Select(20_000, [0, 0]))]
    )
    command = [*PIPEPROF, "target", "--fault", "keeps-duplicates"]
    report = suite.run_target(command, cases=[case], address=address, save_failures=tmp_path)
    assert (report.cases, report.examples) == (1, 0)
    assert (report.verdicts["T-SEL-DISTINCT"], report.verdicts["T-DIR-LAYOUT"]) == (
        "violated",
        "held",
    )
    assert suite.replay(tmp_path / "T-SEL-DISTINCT.json").verdicts["T-SEL-DISTINCT"] == "held"


def test_a_case_of_ones_own_for_a_host(address):
    case = suite.Case("mine", [host.SendMetadata(), host.SendUnknown(9, 9), host.Wait(200)])
    command = [*PIPEPROF, "host", "--fault", "hangs-up-on-unknown"]
    assert (
        suite.run_host(command, cases=case, address=address).verdicts["H-READ-UNKNOWN"]
        == "violated"
    )


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"only": "T-NOPE"}, suite.UsageError, "matches no target requirement"),
        ({"cases": "hang_up"}, suite.UsageError, "The nearest is hang-up"),
        ({"cases": suite.Case("mine", [host.Wait(1)])}, suite.UsageError, "step 1 of the case"),
        (
            {"cases": suite.Case("mine", [target.Await("rain")])},
            suite.UsageError,
            "can't be performed",
        ),
        ({"drivne": True}, TypeError, "drivne"),
    ],
)
def test_a_mistake_is_an_exception_that_names_it(options, error, words):
    with pytest.raises(error, match=words):
        suite.run_target(**options)


def test_a_program_that_cannot_start_gives_a_report_with_no_verdict(address):
    report = suite.run_target(["/no/such/program"], address=address)
    assert (report.exit_status, set(report.verdicts.values())) == (2, {"not_exercised"})
    assert "can't start" in report.problems[0]


def test_ctrl_c_reaches_the_caller_and_the_report_is_written(tmp_path):
    def interrupt(doing):
        if doing.startswith("case 2"):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        suite.run_target(progress=interrupt, json=tmp_path / "report.json")
    assert json.loads((tmp_path / "report.json").read_text())["cases"] == 1


def test_a_run_that_exercises_nothing_has_no_verdict():
    assert suite.check(LATE, only="T-HANGUP").exit_status == 2
