"""Hosts that take their time to die, and one that forks, as gatord does both."""

import subprocess
import sys
from contextlib import nullcontext
from itertools import count
from pathlib import Path

import pytest

from pipeprof_conformance import run_host
from pipeprof_conformance.harness.connecting import HostGone
from pipeprof_conformance.harness.late_failures import LateFailures
from pipeprof_conformance.harness.link import StartError
from pipeprof_conformance.harness.memory_host import MemoryHost
from pipeprof_conformance.harness.run import Run
from pipeprof_conformance.harness.side_by_side import SideBySide
from pipeprof_conformance.host.suite import SUITE
from tests.suite import HOST_IDS, REFERENCE_HOST, probed, result, violated
from tests.support import ROOT, pipeprof

CAPTURE = ROOT / "tests/fixtures/armnn-20.08.target.bin"
SCALE = 0.4
"""The deadline is then 1.2 s."""


def planted(*arguments):
    return [
        sys.executable,
        "-IS",
        str(Path(__file__).with_name("planted.py")),
        *map(str, arguments),
    ]


def test_a_death_after_the_last_case_is_charged_and_a_forked_child_holds_nothing_up(address):
    cases = ["no-word", "commands-unread", "late-metadata"]
    report = run_host(
        planted("reset", 0.7, "--fork"), address=address, time_scale=SCALE, cases=cases
    )
    assert (violated(report), report.problems) == ({"H-SURVIVE"}, ())
    survive = result(report, "H-SURVIVE")
    assert {each.case for each in survive.findings} == {"commands-unread"}
    assert not survive.intermittent
    assert report.verdicts["H-ACK"] == "held"


def test_a_death_in_a_later_case_is_charged_to_its_own_stimulus(address):
    cases = ["big-endian", "slow-pieces", "later-minor-version", "unknown-packets"]
    report = run_host(planted("big-endian", 0.6), address=address, time_scale=SCALE, cases=cases)
    assert violated(report) == {"H-BYTE-ORDER"}
    assert not report.count("inconclusive")


def test_a_death_between_cases_that_none_explains_is_a_problem_of_the_run():
    class DiesOnce(MemoryHost):
        serves_many_cases = True
        starts = count()

        def start(self):
            if next(self.starts) == 2:
                raise HostGone("it died between two cases")
            return super().start()

    run = probed(Run(SUITE, DiesOnce(REFERENCE_HOST.build), HOST_IDS))
    report = run.report()
    assert [each.splitlines()[0] for each in report.problems] == ["it died between two cases"]
    assert (report.verdicts["H-DIRECTORY"], violated(report)) == ("held", set())


def test_jobs_wait_for_a_death_before_they_give_way_to_one_instance(monkeypatch, tmp_path):
    class Serving(MemoryHost):
        serves_many_cases = True

    class StartsOnce(Serving):
        starts = count()

        def start(self):
            if next(self.starts):
                raise StartError("the device is taken")
            return super().start()

    monkeypatch.setattr(LateFailures, "finish", lambda _: (tmp_path / "waited").touch())
    said = []
    run = Run(SUITE, Serving(REFERENCE_HOST.build), HOST_IDS, said.append)
    with SideBySide(run, 2, lambda: nullcontext(StartsOnce(REFERENCE_HOST.build))) as attempts:
        for _ in range(2):
            attempts.attempt(SUITE.waiting.plain)
    assert said == ["running one case at a time, because the device is taken"]
    assert (tmp_path / "waited").exists()


@pytest.fixture
def running(address):
    hosts = []

    def start(*arguments):
        hosts.append(subprocess.Popen(planted(*arguments), env={"PIPEPROF_ADDRESS": address}))

    yield start
    for host in hosts:
        host.kill()
        host.wait()


def test_an_attached_host_gets_its_deadline_within_the_case(address, running):
    running("reset", 0.7)
    report = run_host(attach=True, address=address, time_scale=SCALE, cases="commands-unread")
    assert violated(report) == {"H-SURVIVE"}


def test_an_attached_host_is_sent_nothing_fatal_unless_that_is_asked_for(address, running):
    running("reset", 0)
    report = run_host(attach=True, address=address, time_scale=SCALE, only="H-SURV*", examples=0)
    assert (report.verdicts, report.cases < 5) == ({"H-SURVIVE": "not_exercised"}, True)


@pytest.mark.parametrize("stimulus", ["little-endian", "close"])
def test_playing_fails_if_the_host_dies_after_it_has_read_everything(address, running, stimulus):
    running(stimulus, 0.2)
    played = pipeprof("target", "--play", CAPTURE, "--address", address)
    assert played.returncode == 2
    assert "exited with status 1" in played.stderr or "closed the connection" in played.stderr
