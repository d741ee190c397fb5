"""The scripted cases report exactly what each planted fault violates, and blame no legal variant."""

import re

import pytest
from msgspec.structs import replace

from pipeprof_conformance.judging.statement import with_statement
from pipeprof_conformance.model.thresholds import EXAMPLES
from pipeprof_conformance.target.faults import TARGET_FAULTS, TARGET_VARIANTS
from pipeprof_conformance.target.reference import build_reference
from tests.suite import (
    EVERY_CASE,
    TARGET_IDS,
    completed,
    having,
    report_on_fault,
    share,
    target_run,
)

# Every other variant must be seen to hold every requirement.
LACKING = {
    "no-timeline": ("T-TL-", "T-SLOW-HOST"),
    "no-counters": ("T-DIR-", "T-SEL-", "T-CAP-", "T-TL-CLOCK"),
    "one-counter": ("T-CAP-DELTA",),
    "adapter-without-optional-lines": ("T-TL-BUSY",),
    "adapter-without-counting": ("T-CAP-ABSOLUTE", "T-TL-UNLOAD"),
    "adapter-without-inference": ("T-CAP-ABSOLUTE", "T-TL-", "T-SLOW-HOST"),
    "adapter-without-anything": ("T-CAP-ABSOLUTE", "T-CAP-DELTA", "T-TL-", "T-SLOW-HOST"),
}

# To save time, the others get each fourth case. In `make soak` there are no others.
GET_EVERY_CASE = {*LACKING, "fuses-layers", "runs-in-parallel", "two-connections", "big-endian"}
GET_EVERY_CASE |= set(TARGET_VARIANTS) if EVERY_CASE else set()


def test_the_reference_holds_everything():
    report = completed(target_run(build_reference))
    assert having(report, "held").keys() == TARGET_IDS
    assert not report.problems


def test_every_requirement_has_a_fault():
    assert set().union(*(each.violates for each in TARGET_FAULTS.values())) == TARGET_IDS


def test_only_faults_declare_violations():
    assert all(each.violates and each.description for each in TARGET_FAULTS.values())
    assert all(not each.violates and each.description for each in TARGET_VARIANTS.values())


@pytest.mark.parametrize("name", TARGET_FAULTS)
def test_a_fault_gives_exactly_its_violations(name):
    """What only a process shows is in test_faults_of_a_process.py. In memory, it harms nothing."""
    fault = TARGET_FAULTS[name]
    expected = set() if fault.needs_process else fault.violates
    turn = list(TARGET_FAULTS).index(name)
    report = report_on_fault(target_run(fault.build), fault, expected, turn)
    found = having(report, "violated")
    assert found.keys() == expected, found
    assert all(found.values())
    assert all(re.fullmatch(r"[a-z0-9.-]+", kind) for e in report.requirements for kind in e.kinds)
    assert not report.problems


@pytest.mark.parametrize("name", [each for each in TARGET_VARIANTS if each not in GET_EVERY_CASE])
def test_a_legal_variant_is_not_blamed_in_a_quarter_of_the_cases(name):
    run = target_run(TARGET_VARIANTS[name].build)
    run.run_cases(share(run, 4, list(TARGET_VARIANTS).index(name)))
    assert having(run.report(), "violated", "inconclusive") == {}
    assert not run.report().problems


@pytest.mark.parametrize("name", sorted(GET_EVERY_CASE))
def test_a_legal_variant_is_not_blamed(name):
    report = completed(target_run(TARGET_VARIANTS[name].build))
    assert having(report, "violated", "inconclusive") == {}
    assert not report.problems
    unexercised = having(report, "not_exercised")
    assert bool(unexercised) == (name in LACKING), unexercised
    assert all(id_.startswith(LACKING[name]) for id_ in unexercised), unexercised
    stated = with_statement(replace(report, examples=EXAMPLES))
    assert bool(stated.conditions) == name.startswith("adapter-without"), stated.conditions
    stated = set(stated.statement.values())
    lacks_a_required_line = name.startswith("adapter-without") and "optional" not in name
    assert ("partial" in stated) == lacks_a_required_line, stated
    assert ("not_offered" in stated) == (name == "no-timeline")


@pytest.mark.parametrize("name", ["timeline-from-ack", "lazy-timeline", "slow-replies"])
def test_a_legal_variant_is_not_blamed_without_an_adapter(name):
    report = completed(target_run(TARGET_VARIANTS[name].build, driven=False))
    assert having(report, "violated", "inconclusive") == {}
    assert "T-TL-ACTIVATE" in having(report, "held")


def test_all_that_an_undriven_run_leaves_out_needs_an_adapter():
    report = completed(target_run(driven=False))
    assert having(report, "violated", "inconclusive") == {}
    notes = having(report, "not_exercised")
    del notes["T-TL-CLOCK"]  # In memory, an application has no events unless it is driven.
    assert notes and all(each.startswith("it needs --driven") for each in notes.values())


def test_each_case_exercises_all_that_it_aims_at():
    """Otherwise a clean try couldn't settle the doubt that a spoilt one leaves."""
    run = target_run()
    completed(run)
    unmet = {
        (t.script.name, aim)
        for t in run.trials
        for aim in t.script.aims
        if not t.tries[0].held[aim]
    }
    assert unmet == set()
