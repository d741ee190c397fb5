"""The scripted cases report exactly what each planted fault violates, and blame no legal variant."""

import pytest

from pipeprof_conformance.harness.memory_target import MemoryTarget
from pipeprof_conformance.harness.performer import Bench
from pipeprof_conformance.harness.run import Run
from pipeprof_conformance.judging.transcript import Setting
from pipeprof_conformance.judging.verdicts import report_of
from pipeprof_conformance.model.requirements import ids_of
from pipeprof_conformance.target.faults import TARGET_FAULTS, TARGET_VARIANTS
from pipeprof_conformance.target.performer import TargetPerformer
from pipeprof_conformance.target.reference import build_reference
from pipeprof_conformance.target.running import run_cases

REQUIREMENTS = set(ids_of("target"))

# Every other variant must be seen to hold every requirement.
LACKING = {
    "no-timeline": ("T-TL-", "T-SLOW-HOST"),
    "no-counters": ("T-DIR-", "T-SEL-", "T-CAP-"),
    "one-counter": ("T-CAP-DELTA",),
    "adapter-without-counting": ("T-CAP-ABSOLUTE", "T-TL-UNLOAD"),
    "adapter-without-inference": ("T-CAP-ABSOLUTE", "T-TL-", "T-SLOW-HOST"),
    "adapter-without-anything": ("T-CAP-ABSOLUTE", "T-CAP-DELTA", "T-TL-", "T-SLOW-HOST"),
}


def report_on(build, *, driven=True):
    run = Run("target", REQUIREMENTS)
    run_cases(Bench(MemoryTarget(build, Setting(driven=driven)), TargetPerformer), run, tries=1)
    return report_of([*run.judgements, run.remarks], "target", REQUIREMENTS)


def having(report, *verdicts):
    """The ids with these verdicts, each with its first words, for a failing test to show."""
    return {
        each.id: each.findings[0].message if each.findings else each.note
        for each in report.requirements
        if each.verdict in verdicts
    }


def test_the_reference_holds_everything():
    report = report_on(build_reference)
    assert having(report, "held").keys() == REQUIREMENTS
    assert not report.problems


def test_every_requirement_has_a_fault():
    assert set().union(*(each.violates for each in TARGET_FAULTS.values())) == REQUIREMENTS


def test_only_faults_declare_violations():
    assert all(each.violates and each.description for each in TARGET_FAULTS.values())
    assert all(not each.violates and each.description for each in TARGET_VARIANTS.values())


@pytest.mark.parametrize("name", TARGET_FAULTS)
def test_a_fault_gives_exactly_its_violations(name):
    """What only a process shows is in test_program.py. In memory, such a fault harms nothing."""
    fault = TARGET_FAULTS[name]
    report = report_on(fault.build)
    violated = having(report, "violated")
    assert violated.keys() == (set() if fault.needs_process else fault.violates), violated
    assert all(violated.values())
    assert not report.problems


@pytest.mark.parametrize("name", TARGET_VARIANTS)
def test_a_legal_variant_is_not_blamed(name):
    report = report_on(TARGET_VARIANTS[name].build)
    assert having(report, "violated", "inconclusive") == {}
    assert not report.problems
    unexercised = having(report, "not_exercised")
    assert bool(unexercised) == (name in LACKING), unexercised
    assert all(id_.startswith(LACKING[name]) for id_ in unexercised), unexercised


@pytest.mark.parametrize("name", ["timeline-from-ack", "lazy-timeline", "slow-replies"])
def test_a_legal_variant_is_not_blamed_without_an_adapter(name):
    report = report_on(TARGET_VARIANTS[name].build, driven=False)
    assert having(report, "violated", "inconclusive") == {}
    assert "T-TL-ACTIVATE" in having(report, "held")
