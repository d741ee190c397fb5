import fnmatch
import os
import re
import subprocess
import sys
from itertools import islice, takewhile
from random import Random
from typing import get_args

import pytest
from hypothesis import configuration

from pipeprof_conformance.harness.steps import unrolled
from pipeprof_conformance.host import steps as host_steps
from pipeprof_conformance.host.faults import HOST_VARIANTS
from pipeprof_conformance.host.search.machine import HostMachine
from pipeprof_conformance.judging.judgement import Script
from pipeprof_conformance.library.again import FailureStore
from pipeprof_conformance.reports.wording import how_far, place_of
from pipeprof_conformance.target import steps as target_steps
from pipeprof_conformance.target.faults import SEQUENCE_FAULTS, TARGET_FAULTS, TARGET_VARIANTS
from pipeprof_conformance.target.search.machine import TargetMachine
from pipeprof_conformance.target.steps import Ack, KeepSilent, Raw, Select, Send, Tell, send
from tests.conformance.harness.planted import HOST_BUGS, TARGET_BUGS
from tests.conformance.harness.soak import soak
from tests.suite import (
    EVERY_CASE,
    having,
    host_run,
    probed,
    result,
    search_for,
    searched,
    share,
    target_run,
    violated,
)
from tests.support import ROOT

RUNS = {"target": target_run, "host": host_run}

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
    run.scripts_to_come = takewhile(lambda _: not run.policy.violated, search.scripts(1, 20))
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


@pytest.mark.parametrize("name", [*TARGET_BUGS, *HOST_BUGS])
def test_the_search_finds_a_bug_that_no_case_was_written_for(name):
    bug = (TARGET_BUGS | HOST_BUGS)[name]
    run = target_run(bug.subject.build) if name in TARGET_BUGS else host_run(bug.subject)
    is_shrunk = bug.words and (EVERY_CASE or name in HOST_BUGS or "pairs" in bug.scripts)
    seconds = 3600 if is_shrunk else 0  # Shrinking a target's long scripts takes a minute.
    report = searched(probed(run), shrink_seconds=seconds, named=bug.scripts).report()
    assert set() < violated(report) <= bug.violates
    assert not is_shrunk or all(bug.words in each for each in having(report, "violated").values())


def test_a_finding_says_on_which_connection_it_came():
    bug = TARGET_BUGS["dies_at_its_fifth_connection"]
    run = searched(probed(target_run(bug.subject.build)), shrink_seconds=0, named=bug.scripts)
    assert "connection 5" in place_of(result(run.report(), "T-HANGUP").findings[0])


def assert_blameless(run, scripts):
    for script in scripts:
        steps = run.capabilities.generated(script.steps, ())
        judgement = run.attempt(Script(script.name, (), steps))
        trouble = [*(each.breach.message for each in judgement.charges), *judgement.problems]
        assert not trouble, "\n".join([script.name, *trouble, *map(str, steps)])


@pytest.mark.parametrize("name", [*TARGET_VARIANTS, *HOST_VARIANTS])
def test_the_search_blames_no_legal_variant(name):
    """Each variant gets a seed of its own, and in `make test` only a few of the quick scripts."""
    run = probed_only(name) if name in TARGET_VARIANTS else probed(host_run(HOST_VARIANTS[name]))
    seed = [*TARGET_VARIANTS, *HOST_VARIANTS].index(name)
    scripts = list(
        search_for(run).scripts(seed, 20) if EVERY_CASE else search_for(run).planned(seed)
    )
    quick = [each for each in scripts if not re.search("many|busy", each.name)]
    assert_blameless(run, scripts if EVERY_CASE else Random(seed).sample(quick, 2))


@pytest.mark.parametrize("role", RUNS)
def test_what_the_shrinker_makes_of_a_script_blames_the_reference_for_nothing(role):
    run, random = probed(RUNS[role]()), Random(1)
    scripts = [
        each for each in search_for(run).scripts(2, 20) if re.search("pairs|script", each.name)
    ]
    for script in scripts if EVERY_CASE else scripts[::4]:
        share_kept = random.choice((0.5, 0.8))
        steps = tuple(each for each in script.steps if random.random() < share_kept)
        assert_blameless(run, [Script(script.name, (), steps)])


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("role", RUNS)
def test_the_planned_scripts_meet_every_pair_whatever_the_seed(role, seed):
    run = probed(RUNS[role]())
    met = set()
    for script in search_for(run).planned(seed):
        situation = run.capabilities.SITUATION()
        for step in unrolled(script.steps, 2):
            situation.take(step)
        met |= situation.pairs_met
    left_to_a_case = {("no ack yet", "an exit")} if role == "target" else set()
    assert set(situation.pairs()) - met == left_to_a_case


@pytest.mark.parametrize("role", RUNS)
def test_one_script_goes_to_every_magnitude_and_the_report_says_so(role):
    reach = searched(probed(RUNS[role]()), named="long-and-busy").reach()
    assert reach.life_ms >= 12_000
    assert min(reach.silence_ms, reach.pause_in_a_packet_ms) >= 6000
    assert reach.guids > 100_000
    assert reach.bytes > 8 << 20
    assert reach.connections_in_turn >= 40
    assert reach.connections_at_once == (16 if role == "host" else 1)
    assert "a pause of 6 s inside a packet" in how_far(reach)[0]


def test_a_target_that_connects_once_gets_less_and_the_report_says_so():
    run = searched(probed_only("connects-once"), named="later-connections-1")
    assert not violated(run.report())
    assert "a later connection" in run.reach().never_met
    assert "It didn't try a later connection" in how_far(run.reach())[-1]


def test_a_duration_brings_scripts_with_greater_magnitudes_that_fit_it():
    run = probed(target_run())
    scripts = islice(search_for(run).further_scripts(run, 1, seconds=1000), 70)
    silences = {e.ms for script in scripts for e in script.steps if isinstance(e, KeepSilent)}
    assert {12_000, 24_000} <= silences
    assert list(search_for(run).further_scripts(run, 1, seconds=0)) == []


@pytest.mark.parametrize(("machine", "model"), [(TargetMachine, "target"), (HostMachine, "host")])
def test_every_move_of_the_formal_model_is_a_rule_of_the_machine(machine, model):
    files = [f"check_{model}.pml", *["target.pml"] * (model == "target")]
    text = "".join((ROOT / "spec/model" / name).read_text() for name in files)
    moves = set(re.findall(r"\b(?:MAY|CAN|CAN_SEND|CAN_TELL)\(([A-Z_]+)\)", text))
    assert len(moves) >= 10
    assert moves <= {name for move in machine.MOVES.values() for name in move.model}
    rules = {each.function.__name__ for each in machine.setup_state().rules}
    assert {move.make.__name__ for move in machine.MOVES.values()} == rules


@pytest.mark.parametrize(("role", "module"), [("target", target_steps), ("host", host_steps)])
def test_every_step_that_a_case_takes_is_made_by_some_move(role, module):
    def kinds(scripts):
        steps = [step for each in scripts for step in (*each, *unrolled(each, 1))]
        return {(type(each), getattr(each, "what", None)) for each in steps}

    run = probed(RUNS[role]())
    search, made = search_for(run), []
    for number in range(400):
        machine = search.machine(str(number), 2)
        machine.begin()
        machine.make(*machine.random.sample(list(machine.MOVES), 30 if role == "target" else 20))
        machine.close()
        made.append(machine.steps)
    assert kinds(script.steps for _, script in run.scripts(run.suite.cases)) <= kinds(made)
    assert {kind for kind, _ in kinds(made)} == set(get_args(module.Step))


def test_a_seed_gives_the_same_scripts_and_another_seed_others():
    search = search_for(probed(target_run()))
    first, again, other = (list(search.scripts(seed, 5)) for seed in (1, 1, 2))
    assert first == again
    assert {each.steps for each in first}.isdisjoint(each.steps for each in other)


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
from tests.suite import probed, search_for, target_run
search = search_for(probed(target_run()))
before = list(search.scripts(1, 18))
import application
assert list(search.scripts(1, 18)) == before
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


@pytest.mark.parametrize("role", RUNS)
def test_a_filter_leaves_out_the_scripts_that_cannot_bear_on_it(role):
    search = search_for(run := probed(RUNS[role]()))
    scripts = list(search.scripts(1, 20))
    assert search.for_selected(scripts, run) == scripts
    for ids, names in search.only_shown_by.items():
        assert all(fnmatch.filter(run.selected, glob) for glob in ids.split())
        assert all(fnmatch.filter((e.name for e in scripts), f"*-1-{e}") for e in names.split())
    run.selected = {"T-META-MAGIC" if role == "target" else "H-READ-LARGE"}
    assert 0 < len(kept := search.for_selected(scripts, run)) < len(scripts)
    assert not any("long-and" in each.name for each in kept)


@pytest.mark.parametrize("name", [*TARGET_BUGS, *HOST_BUGS])
def test_a_filter_keeps_the_scripts_that_find_a_bug(name, planned):
    bug = (TARGET_BUGS | HOST_BUGS)[name]
    search, scripts = planned["target" if name in TARGET_BUGS else "host"]
    finding = [each for each in scripts if re.search(bug.scripts, each.name)]
    assert any(search.bears_on(each, id_) for each in finding for id_ in bug.violates)


@pytest.fixture(scope="module")
def planned():
    searches = {role: search_for(probed(run())) for role, run in RUNS.items()}
    return {role: (each, list(each.planned(1))) for role, each in searches.items()}
