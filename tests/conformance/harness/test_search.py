import os
import subprocess
import sys
from itertools import islice, takewhile

import pytest
from hypothesis import configuration

from pipeprof_conformance.judging.judgement import Script
from pipeprof_conformance.library.again import FailureStore
from pipeprof_conformance.target.faults import SEQUENCE_FAULTS, TARGET_FAULTS, TARGET_VARIANTS
from pipeprof_conformance.target.search import search_for
from pipeprof_conformance.target.steps import Ack, Raw, Select, Send, Tell, send
from tests.conformance.harness.soak import soak
from tests.suite import EVERY_CASE, probed, result, searched, share, target_run, violated
from tests.support import ROOT

# The ack, the commands and actions that the fault's description names, and the wait that shows it.
FEWEST_STEPS = {
    "split-command-stops-capture": 4,
    "unload-clears-a-delta": 6,
    "batch-loses-an-inference": 6,
    "ack-in-a-batch-restarts-the-timeline": 3,
    "second-network-widens-the-selection": 4,
}


def probed_only(name):
    """A run of only the cases that learn what the target has."""
    run = probed(target_run((SEQUENCE_FAULTS | TARGET_FAULTS | TARGET_VARIANTS)[name].build))
    assert not run.policy.violated
    return run


@pytest.mark.parametrize("name", SEQUENCE_FAULTS)
def test_the_search_finds_a_sequence_and_shrinks_it_until_no_step_can_go(name):
    run, (requirement,) = probed_only(name), SEQUENCE_FAULTS[name].violates
    search = search_for(run)
    run.scripts_to_come = takewhile(lambda _: not run.policy.violated, search.named(1, 80))
    run.examples_planned = 80
    search.explore(run, shrink_seconds=3600)
    assert violated(run.report()) == {requirement}
    shown = result(run.report(), requirement).findings[0].steps
    assert len(shown) <= FEWEST_STEPS[name] + 1, shown  # Two steps may do the work of one.
    steps = next(t.script.steps for t in run.trials if tuple(map(str, t.script.steps)) == shown)
    for index in range(len(steps)):
        assert not run.attempt(Script("fewer", (), steps[:index] + steps[index + 1 :])).broken


@pytest.mark.parametrize("name", SEQUENCE_FAULTS)
def test_no_scripted_case_finds_a_sequence(name):
    run = target_run(SEQUENCE_FAULTS[name].build)
    run.run_cases(run.suite.cases if EVERY_CASE else share(run, 1, 0))
    assert violated(run.report()) == set()


def test_with_no_time_to_shrink_the_failure_is_still_reported_with_its_seed():
    run = searched(probed_only("second-ack-restarts-the-timeline"), 12, shrink_seconds=0)
    finding = result(run.report(FailureStore([], {}, ()).again), "T-ACK-REPEAT").findings[0]
    assert len(finding.steps) > 3
    assert finding.replay.endswith(f"--seed 1 --examples {finding.case.rpartition('-')[2]}")


@pytest.mark.parametrize("name", TARGET_VARIANTS)
def test_the_search_blames_no_legal_variant(name):
    examples = 15 if EVERY_CASE else 6
    run = searched(probed_only(name), examples)
    assert run.examples == examples
    assert [each.breach.message for each in run.policy.rulings] == []
    assert not run.report().problems


def test_the_search_is_left_out_when_it_bears_on_no_selected_requirement():
    assert search_for(probed(target_run(only={"T-HANGUP"}))) is None


def test_a_seed_gives_the_same_scripts_and_another_seed_others():
    search = search_for(probed(target_run()))
    first, again, other = (list(islice(search.scripts(seed), 5)) for seed in (1, 1, 2))
    assert first == again != other


def test_a_stressor_is_dropped_once_its_requirement_is_violated():
    without = probed(target_run()).capabilities.without
    steps = (Send((Ack(), Raw(0, 99), Select(1, (2, 2))), cuts=(3,)), Tell("unload"))
    assert without(steps, set()) == steps
    known = {"T-READ-SPLIT", "T-READ-UNKNOWN", "T-SEL-DISTINCT", "T-TL-UNLOAD"}
    assert without(steps, known) == (send(Ack(), Select(1, (2,))),)
    assert without(steps[:1], {"T-READ-BATCH"}) == tuple(map(send, steps[0].commands))


def test_the_whole_service_survives_generated_steps():
    performed, applied, _ = soak(4000, seed=1)
    assert performed >= 4000
    assert {"T-TL-STRUCTURE", "T-TL-COMPLETE", "T-CAP-DELTA", "T-DIR-STABLE"} <= set(applied)


def test_generated_steps_trip_a_faulty_service():
    with pytest.raises(AssertionError, match="to be ignored"):
        soak(4000, seed=1, build=TARGET_FAULTS["second-ack-restarts-the-timeline"].build)


def test_the_callers_own_code_does_not_change_what_a_seed_gives(tmp_path):
    """Hypothesis would draw from the numbers in any module that isn't installed."""
    (tmp_path / "application.py").write_text(f"SIZES = {list(range(101, 900_000, 997))}")
    source = """
from itertools import islice
from pipeprof_conformance.target.search import search_for
from tests.suite import probed, target_run
search = search_for(probed(target_run()))
before = list(islice(search.scripts(1), 18))
import application
assert list(islice(search.scripts(1), 18)) == before
"""
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    subprocess.run([sys.executable, "-c", source], cwd=tmp_path, env=environment, check=True)


def test_the_search_keeps_its_callers_home_for_hypothesis(tmp_path):
    configuration.set_hypothesis_home_dir(tmp_path)
    try:
        assert searched(probed(target_run()), 1).examples == 1
        assert vars(configuration)["__hypothesis_home_directory"] == tmp_path
        assert not any(tmp_path.iterdir())
    finally:
        configuration.set_hypothesis_home_dir(None)
