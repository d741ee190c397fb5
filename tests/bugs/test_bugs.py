"""The bugs keep up with the C target and the requirements. `make bugs` runs them."""

from pipeprof_conformance import requirement_ids
from tests.bugs import BUGS, SOURCE, planted


def test_each_bug_can_be_planted_and_names_requirements():
    assert BUGS
    assert SOURCE.read_text() not in map(planted, BUGS)
    assert {each for bug in BUGS for each in bug["fits"]} <= set(requirement_ids("target"))
