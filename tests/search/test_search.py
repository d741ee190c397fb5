from itertools import islice

import pytest

from pipeprof_conformance.harness.failures import FailureStore
from pipeprof_conformance.harness.memory_target import MemoryTarget
from pipeprof_conformance.harness.performer import Bench, Script
from pipeprof_conformance.harness.run import Run
from pipeprof_conformance.harness.search import Search
from pipeprof_conformance.model.requirements import ids_of
from pipeprof_conformance.target.faults import SEQUENCE_FAULTS, TARGET_FAULTS, TARGET_VARIANTS
from pipeprof_conformance.target.performer import TargetPerformer
from pipeprof_conformance.target.reference import build_reference
from pipeprof_conformance.target.running import run_cases
from pipeprof_conformance.target.search import avoiding, search_target, simpler
from pipeprof_conformance.target.search.exhaustive import explore
from pipeprof_conformance.target.search.machine import TargetMachine
from pipeprof_conformance.target.search.observed import Violation
from pipeprof_conformance.target.steps import Ack, Raw, Select, Send, Tell, send
from tests.search.soak import soak

FOR_EVER = 3600


def searched(build, examples, shrink_seconds=FOR_EVER, only=None):
    """A run of the search alone, after the two cases that learn what the target has."""
    kept = []
    bench = Bench(MemoryTarget(build), TargetPerformer)
    run = Run("target", only or set(ids_of("target")), keep=kept.append, seed=1)
    target = run_cases(bench, run, probes_only=True)
    assert not run.violated
    search_target(bench, target, run, examples, shrink_seconds)
    return bench, run, kept


# The ack, the commands and actions that the fault's description names, and the wait that shows it.
FEWEST_STEPS = {
    "deactivation-stops-capture": 5,
    "activation-clears-a-delta": 6,
    "per-job-selection-loses-an-inference": 6,
    "second-ack-restarts-the-timeline": 3,
    "request-widens-the-selection": 4,
}


@pytest.mark.parametrize("name", SEQUENCE_FAULTS)
def test_the_search_finds_a_sequence_and_shrinks_it_to_its_minimum(name):
    fault = SEQUENCE_FAULTS[name]
    bench, run, kept = searched(fault.build, 40)
    assert run.violated == fault.violates
    steps = next(each for each in kept if each.judgement.violated).script.steps
    assert 3 <= len(steps) <= FEWEST_STEPS[name], list(map(str, steps))
    for index in range(len(steps)):
        fewer = Script("fewer", (), steps[:index] + steps[index + 1 :])
        assert not bench.attempt(fewer).judgement.violated


def test_the_command_to_find_it_again_generates_enough_scripts():
    _, _, kept = searched(SEQUENCE_FAULTS["second-ack-restarts-the-timeline"].build, 12, 0)
    attempt = next(each for each in kept if each.judgement.violated)
    FailureStore([])(attempt)
    number = attempt.script.name.rpartition("-")[2]
    finding = attempt.judgement.tallies["T-ACK-REPEAT"].findings[0]
    assert finding.replay.endswith(f"--seed 1 --examples {number}")


def test_with_no_time_to_shrink_the_failure_is_still_reported():
    fault = SEQUENCE_FAULTS["second-ack-restarts-the-timeline"]
    _, run, kept = searched(fault.build, 40, shrink_seconds=0)
    assert run.violated == fault.violates
    assert len(next(each for each in kept if each.judgement.violated).script.steps) > 3


@pytest.mark.parametrize("name", TARGET_VARIANTS)
def test_the_search_blames_no_legal_variant(name):
    _, run, _ = searched(TARGET_VARIANTS[name].build, 15)
    assert run.examples == 15
    assert not run.violated
    assert not [problem for each in run.judgements for problem in each.problems]


def test_the_search_is_left_out_when_it_bears_on_no_selected_requirement():
    _, run, _ = searched(build_reference, 5, only={"T-HANGUP"})
    assert run.examples == 0


def test_a_seed_gives_the_same_scripts_and_another_seed_others():
    bench = Bench(MemoryTarget(build_reference), TargetPerformer)
    target = run_cases(bench, Run("target", set()), probes_only=True)
    search = Search(bench, lambda: TargetMachine(target, driven=True), simpler, avoiding)
    first, again, other = (list(islice(search.scripts(seed), 5)) for seed in (1, 1, 2))
    assert first == again != other


def test_a_stimulus_is_dropped_once_its_requirement_is_violated():
    step = Send((Ack(), Raw(0, 99), Select(1, (2, 2))), cuts=(3,))
    assert avoiding(step, set()) == step
    violated = {"T-READ-SPLIT", "T-READ-UNKNOWN", "T-SEL-DISTINCT"}
    assert avoiding(step, violated) == send(Ack(), Select(1, (2,)))
    assert avoiding(step, {"T-READ-BATCH", "T-READ-SPLIT"}) == send(Ack())
    assert avoiding(Tell("unload"), {"T-TL-UNLOAD"}) is None


def test_the_whole_service_survives_generated_steps():
    performed, applied, _ = soak(4000, seed=1)
    assert performed >= 4000
    assert {"T-TL-STRUCTURE", "T-TL-COMPLETE", "T-CAP-DELTA", "T-DIR-STABLE"} <= set(applied)


def test_generated_steps_trip_a_faulty_service():
    with pytest.raises(AssertionError, match="to be ignored"):
        soak(4000, seed=1, build=SEQUENCE_FAULTS["second-ack-restarts-the-timeline"].build)


def test_the_reference_follows_the_model_in_every_order_of_delivery(record_property):
    explored = explore()
    record_property("states", explored.states)
    print(explored)
    assert explored.states > 100_000


@pytest.mark.parametrize(
    ("fault", "problem"),
    [
        (TARGET_FAULTS["no-echo"], "capture comes with no selection"),
        (TARGET_FAULTS["echoes-twice"], "deadlock"),
        (SEQUENCE_FAULTS["deactivation-stops-capture"], "the model says"),
        (SEQUENCE_FAULTS["second-ack-restarts-the-timeline"], "timeline_directory comes"),
    ],
    ids=lambda each: getattr(each, "name", ""),
)
def test_the_exhaustive_check_can_fail(fault, problem):
    with pytest.raises(Violation, match=problem):
        explore(fault.build, in_flight=2)
