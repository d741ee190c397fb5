"""`replay` answers "is it fixed?" for a report or a saved failure."""

import json

import pytest

import pipeprof_conformance as suite
from pipeprof_conformance.target.steps import Ack, Activate, Barrier, send
from tests.fixtures import FIXTURES
from tests.support import PIPEPROF, pipeprof

TARGET = [*PIPEPROF, "target"]


@pytest.fixture
def replayed(address):
    def replay(path, *fault):
        return pipeprof("replay", path, "--address", address, "--", *TARGET, *fault)

    return replay


@pytest.mark.parametrize("stored", ["report.json", "failures"])
def test_a_half_fix_still_fails(stored, replayed, tmp_path, address):
    """Only `unknown-packets` has failed, and the half-fix fails only `types-like-commands`."""
    bug, half_fix = ("--fault", "hangs-up-on-unknown"), ("--fault", "family-in-5-bits")
    saving = {"json": tmp_path / "report.json", "save_failures": tmp_path / "failures"}
    suite.run_target([*TARGET, *bug], cases="unknown-packets", address=address, **saving)
    for fault in (bug, half_fix):
        result = replayed(tmp_path / stored, *fault)
        assert (result.returncode, "T-READ-UNKNOWN still fails" in result.stdout) == (1, True)
    fixed = replayed(tmp_path / stored)
    assert (fixed.returncode, "T-READ-UNKNOWN no longer fails" in fixed.stdout) == (0, True)
    assert len(fixed.stdout.splitlines()) <= 8
    assert "adapter" not in fixed.stdout


def test_a_report_holds_the_steps_that_no_case_of_the_suites_has(replayed, tmp_path, address):
    fault, path = ("--fault", "ack-in-a-batch-restarts-the-timeline"), tmp_path / "report.json"
    case = suite.Case(
        "mine", [send(Ack()), send(Activate()), Barrier(), send(Ack(), Ack()), Barrier()]
    )
    suite.run_target([*TARGET, *fault], cases=case, address=address, json=path)
    assert "T-ACK-REPEAT still fails" in replayed(path, *fault).stdout

    report = json.loads(path.read_text())
    for finding in report["requirements"][0]["findings"]:
        del finding["script"]  # As an earlier release wrote it.
    path.write_text(json.dumps(report))
    unsure = replayed(path, *fault)
    assert (unsure.returncode, "T-ACK-REPEAT is undecided" in unsure.stdout) == (2, True)


def test_a_should_that_still_fails_fails_the_replay(replayed, tmp_path, address):
    path, fault = tmp_path / "report.json", ("--fault", "keeps-duplicates")
    made = pipeprof(
        "test",
        "target",
        "--cases",
        "repeated-uid",
        "--json",
        path,
        "--address",
        address,
        "--",
        *TARGET,
        *fault,
    )
    assert made.returncode == 0
    assert f"pipeprof replay {path} --address {address} -- " in made.stdout.splitlines()[-1]
    assert replayed(path, *fault).returncode == 1


def test_a_report_of_the_first_release_replays(address):
    path = FIXTURES / "stored/v1/report.json"
    violated = {
        e["id"] for e in json.loads(path.read_text())["requirements"] if e["verdict"] == "violated"
    }
    report = suite.replay(path)
    assert report.verdicts == dict.fromkeys(violated, "held")
    assert set(report.replayed) == violated


def test_a_report_with_no_violation_has_nothing_to_replay(tmp_path):
    suite.check(FIXTURES / "armnn-20.08-counters.target.bin", json=tmp_path / "report.json")
    with pytest.raises(suite.UsageError, match="nothing to replay"):
        suite.replay(tmp_path / "report.json")


def test_a_program_that_no_longer_does_the_steps_is_not_fixed(tmp_path, address):
    path = tmp_path / "report.json"
    faulty = [*TARGET, "--driven", "--fault", "reloaded-model-keeps-its-guids"]
    cases = "one-model-loaded-twice"
    suite.run_target(
        faulty, driven=True, only="T-TL-SINGLE", cases=cases, address=address, json=path
    )
    deaf = ["sh", "-c", 'sed -u s/^reload/other/ | "$@"', "sh", *faulty]
    report = suite.replay(path, deaf, address=address)
    assert (report.exit_status, report.verdicts) == (2, {"T-TL-SINGLE": "inconclusive"})
    assert cases in report.requirements[0].note


def test_a_recorded_session_is_never_called_fixed(replayed, tmp_path):
    path = tmp_path / "report.json"
    suite.check(FIXTURES / "stored/v1/target-transcript.jsonl", only="T-SEL-DISTINCT", json=path)
    assert "still fails" in replayed(path, "--fault", "keeps-duplicates").stdout
    unsure = replayed(path)
    assert (unsure.returncode, "T-SEL-DISTINCT is undecided" in unsure.stdout) == (2, True)
    with pytest.raises(suite.UsageError, match="isn't a report on the reference"):
        suite.replay(path)


def test_an_interrupted_replay_calls_nothing_fixed(tmp_path, address):
    path, fault = tmp_path / "report.json", ("--fault", "hangs-up-on-unknown")
    suite.run_target([*TARGET, *fault], cases="unknown-packets", address=address, json=path)

    def interrupt(stage):
        if "types-like-commands" in str(stage):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        suite.replay(path, TARGET, address=address, progress=interrupt, json=tmp_path / "new.json")
    (result,) = json.loads((tmp_path / "new.json").read_text())["requirements"]
    assert result["verdict"] == "inconclusive"
