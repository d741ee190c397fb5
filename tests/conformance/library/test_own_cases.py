"""A user's case gets a verdict only on what was done, and no budget becomes a violation."""

from typing import get_args

import pytest

import pipeprof_conformance as suite
from pipeprof_conformance.host import steps as host
from pipeprof_conformance.host import steps as host_steps
from pipeprof_conformance.judging import policy
from pipeprof_conformance.judging.judgement import Script
from pipeprof_conformance.target import steps
from pipeprof_conformance.target.faults import TARGET_FAULTS, TARGET_VARIANTS
from pipeprof_conformance.target.steps import Ack, Activate, Await, Barrier, Raw, Tell, Wait, send
from pipeprof_conformance.target.trace import differences, shapes
from pipeprof_ref import wire
from tests.suite import having, target_run
from tests.support import ROOT

BRANCHES = " ".join(["build in", *["conv:0"] * 7, *(f"out{n}:{n + 1}" for n in range(7))])


@pytest.mark.parametrize(
    ("step", "why"),
    [
        (Tell("infre 3"), "unsupported"),
        (Tell("infer 3"), "no network is loaded"),
        (Await("samples", 3), "no counter is selected"),
    ],
)
def test_a_step_that_was_not_done_is_named(step, why):
    report = suite.run_target(driven=True, jobs=1, cases=[suite.Case("mine", [send(Ack()), step])])
    assert report.exit_status == 2
    assert f"step 2 ({step}) wasn't done" in report.conclusion and why in report.conclusion


def test_a_step_that_sends_a_host_nothing_is_named():
    case = suite.Case("mine", [host.SendMetadata(), host.SendBulk(1)])
    report = suite.run_host(driven=True, jobs=1, cases=[case])
    assert report.exit_status == 2
    assert "step 2" in report.conclusion and "offers no timeline" in report.conclusion


def after(build, *steps):
    run = target_run(build)
    run.perform(Script("mine", (), (send(Ack()), send(Activate()), Barrier(), *steps)))
    return run.report()


def test_seven_layers_of_one_name_hold():
    steps = (Tell(BRANCHES), Tell("infer 1"), Barrier(), Wait(3500))
    report = after(TARGET_VARIANTS["declarations-after-use"].build, *steps)
    assert having(report, "violated", "inconclusive") == {}
    assert report.verdicts["T-TL-LOAD"] == report.verdicts["T-TL-COMPLETE"] == "held"


def test_an_exhausted_search_for_a_pairing_is_inconclusive(monkeypatch):
    monkeypatch.setattr(shapes, "MAX_BACKTRACKS", -25)
    report = after(TARGET_VARIANTS["declarations-after-use"].build, Tell(BRANCHES), Wait(3500))
    assert (having(report, "violated"), report.verdicts["T-TL-LOAD"]) == ({}, "inconclusive")


def test_runs_that_fit_none_of_the_pairings_tried_are_inconclusive(monkeypatch):
    steps = (Tell("build in a:0 a:0 out:1,2"), Tell("infer 1"), Barrier(), Wait(3500))
    build = TARGET_FAULTS["one-workload-for-all"].build
    assert after(build, *steps).verdicts["T-TL-ACCURATE"] == "violated"
    monkeypatch.setattr(differences, "MAX_PAIRINGS", 1)
    assert after(build, *steps).verdicts["T-TL-ACCURATE"] == "inconclusive"


def test_a_crash_with_no_repeat_left_is_inconclusive(monkeypatch):
    monkeypatch.setattr(policy, "MAX_REPEATS", 0)
    report = after(TARGET_FAULTS["aborts-on-malformed"].build, send(Raw(0, 3, 1)), Barrier())
    assert report.verdicts["T-READ-MALFORMED"] == "inconclusive"


@pytest.mark.parametrize(
    ("step", "choice"),
    [(steps.Do("hangup"), "'hang up'"), (steps.Repeat(2, (steps.Await("sample"),)), "'samples'")],
)
def test_a_typo_gets_the_choices(step, choice):
    with pytest.raises(suite.UsageError, match=f"step 2 of the case 'typo'.*choices are.*{choice}"):
        suite.run_case(suite.Case("typo", [steps.send(steps.Ack()), step]))


@pytest.mark.parametrize("step", [steps.Do, steps.Await, host_steps.Do])
def test_the_manual_lists_every_value(step):
    page = (ROOT / "docs/reference/steps.md").read_text()
    assert [e for e in get_args(step.__annotations__["what"]) if f"`{e}`" not in page] == []


def test_what_came_back_from_a_host():
    received = suite.run_case(suite.Case("greeting", [host_steps.SendMetadata()]), driven=True)
    assert (received.report.role, received.packets[0]) == ("host", wire.ConnectionAck())
    with pytest.raises(LookupError, match="no counter 'Frames'"):
        received.total("Frames")
