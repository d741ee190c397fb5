"""Every planted fault gives exactly its declared violations, and no legal variant is blamed."""

import pytest

from pipeprof_conformance.host.cases import HOST_CASES
from pipeprof_conformance.host.faults import HOST_FAULTS, HOST_VARIANTS
from pipeprof_conformance.host.judge import RULES
from tests.hosts.rig import ALL, having, in_memory, specimen_of

SELECTS_DIFFERENTLY = ("gatord-capturing", "keeps-to-set-limits")
SHOWN_BY_PRINTING = {"H-DIRECTORY", "H-CAPTURE", "H-TIMELINE"}
SHOWN_BY_SELECTING = {"H-READ-SPLIT", "H-READ-UNKNOWN", "H-SELECT-KNOWN"}


def test_every_requirement_has_a_rule_a_case_and_a_fault_of_its_own():
    assert sorted(id_ for id_, _ in RULES) == sorted(ALL)
    assert {aim for case in HOST_CASES for aim in case.aims} == ALL
    assert {each.violates for each in HOST_FAULTS.values()} >= {frozenset({id_}) for id_ in ALL}


def test_the_driven_reference_holds_everything():
    assert having("held", in_memory(specimen_of(), examples=10)) == ALL


def test_the_undriven_reference_holds_what_its_selections_show():
    results = in_memory(specimen_of(), driven=False)
    assert having("held", results) == ALL - SHOWN_BY_PRINTING
    assert having("not_exercised", results) == SHOWN_BY_PRINTING


@pytest.mark.parametrize("name", HOST_FAULTS)
def test_a_fault_gives_exactly_its_violations(name):
    fault = HOST_FAULTS[name]
    results = in_memory(fault)
    assert having("violated", results) == fault.violates
    assert all(results[id_].findings for id_ in fault.violates)


@pytest.mark.parametrize("name", HOST_VARIANTS)
def test_a_legal_variant_holds_all_that_it_shows(name):
    variant = HOST_VARIANTS[name]
    unshown = set() if variant.can_be_driven else SHOWN_BY_PRINTING | SHOWN_BY_SELECTING
    results = in_memory(variant, examples=5 * (name in SELECTS_DIFFERENTLY))
    assert having("held", results) == ALL - unshown
    assert having("not_exercised", results) == unshown


def test_a_host_that_discards_is_not_shown_as_having_read():
    results = in_memory(HOST_FAULTS["discards-everything"], driven=False)
    assert having("not_exercised", results) == SHOWN_BY_PRINTING | SHOWN_BY_SELECTING
    assert not having("violated", results)


@pytest.mark.parametrize("name", ["misreads-devices", "needs-the-whole-directory"])
def test_an_undriven_host_violates_by_hanging_up(name):
    fault = HOST_FAULTS[name]
    assert having("violated", in_memory(fault, driven=False)) == fault.violates


def test_a_filter_does_not_shift_the_blame():
    results = in_memory(HOST_FAULTS["ignores-max-uid"], only={"H-BYTE-ORDER"})
    assert results["H-BYTE-ORDER"].verdict == "held"


def test_a_bridge_hides_some_requirements():
    results = in_memory(specimen_of(), remote=True, bridged=True)
    assert having("not_exercised", results) == {"H-READ-SPLIT", "H-WHOLE-WRITE", "H-DRAIN"}


def test_a_hang_up_from_afar_may_be_the_links():
    fault = HOST_FAULTS["hangs-up-on-unknown"]
    results = in_memory(fault, only=fault.violates, remote=True, bridged=True)
    assert results["H-READ-UNKNOWN"].verdict == "inconclusive"
    assert "link" in results["H-READ-UNKNOWN"].note
