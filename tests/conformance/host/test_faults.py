"""Every planted fault gives exactly its declared violations, and no legal variant is blamed."""

import pytest

from pipeprof_conformance.host.cases import CASES
from pipeprof_conformance.host.faults import HOST_FAULTS, HOST_VARIANTS
from pipeprof_conformance.host.rules import RULES
from tests.suite import (
    HOST_IDS,
    REFERENCE_HOST,
    completed,
    having,
    host_run,
    report_on_fault,
    result,
)

SELECTS_DIFFERENTLY = ("gatord-capturing", "keeps-to-set-limits", "drops-what-it-may")
SHOWN_BY_PRINTING = {
    "H-DIRECTORY",
    "H-CAPTURE",
    "H-TIMELINE",
    "H-TIMELINE-FURTHER",
    "H-TIMELINE-ORDER",
    "H-SEPARATE",
}
SHOWN_BY_SELECTING = {
    "H-READ-SPLIT",
    "H-READ-UNKNOWN",
    "H-SELECT-KNOWN",
    "H-READ-LARGE",
    "H-ECHO",
    "H-RACES",
    "H-PER-JOB",
}


def test_every_requirement_has_a_rule_a_case_and_a_fault_of_its_own():
    assert {id_ for id_, _ in RULES} == HOST_IDS
    assert {aim for case in CASES for aim in case.aims} == HOST_IDS
    assert {each.violates for each in HOST_FAULTS.values()} >= {
        frozenset({id_}) for id_ in HOST_IDS
    }


def test_the_driven_reference_holds_everything():
    assert set(having(completed(host_run(REFERENCE_HOST), examples=10), "held")) == HOST_IDS


def test_the_undriven_reference_holds_what_its_selections_show():
    report = completed(host_run(REFERENCE_HOST, driven=False))
    assert set(having(report, "held")) == HOST_IDS - SHOWN_BY_PRINTING
    assert set(having(report, "not_exercised")) == SHOWN_BY_PRINTING


@pytest.mark.parametrize("name", HOST_FAULTS)
def test_a_fault_gives_exactly_its_violations(name):
    fault = HOST_FAULTS[name]
    report = report_on_fault(host_run(fault), fault, fault.violates, list(HOST_FAULTS).index(name))
    assert set(having(report, "violated")) == fault.violates
    assert all(result(report, id_).findings for id_ in fault.violates)


@pytest.mark.parametrize("name", HOST_VARIANTS)
def test_a_legal_variant_holds_all_that_it_shows(name):
    variant = HOST_VARIANTS[name]
    unshown = set() if variant.can_be_driven else SHOWN_BY_PRINTING | SHOWN_BY_SELECTING
    report = completed(host_run(variant), examples=5 * (name in SELECTS_DIFFERENTLY))
    assert set(having(report, "held")) == HOST_IDS - unshown
    assert set(having(report, "not_exercised")) == unshown


def test_a_host_that_discards_is_not_shown_as_having_read():
    report = completed(host_run(HOST_FAULTS["discards-everything"], driven=False))
    assert set(having(report, "not_exercised")) == SHOWN_BY_PRINTING | SHOWN_BY_SELECTING
    assert not set(having(report, "violated"))


@pytest.mark.parametrize("name", ["misreads-devices", "needs-the-whole-directory"])
def test_an_undriven_host_violates_by_hanging_up(name):
    fault = HOST_FAULTS[name]
    assert set(having(completed(host_run(fault, driven=False)), "violated")) == fault.violates


def test_a_filter_does_not_shift_the_blame():
    report = completed(host_run(HOST_FAULTS["ignores-max-uid"], only={"H-BYTE-ORDER"}))
    assert result(report, "H-BYTE-ORDER").verdict == "held"


def test_a_bridge_hides_some_requirements():
    report = completed(host_run(REFERENCE_HOST, remote=True, bridged=True))
    assert set(having(report, "not_exercised")) == {
        "H-READ-SPLIT",
        "H-WHOLE-WRITE",
        "H-DRAIN",
        "H-CLOSE",
    }


def test_a_hang_up_from_afar_may_be_the_links():
    fault = HOST_FAULTS["hangs-up-on-unknown"]
    report = completed(host_run(fault, only=fault.violates, remote=True, bridged=True))
    assert result(report, "H-READ-UNKNOWN").verdict == "inconclusive"
    assert "link" in result(report, "H-READ-UNKNOWN").note
