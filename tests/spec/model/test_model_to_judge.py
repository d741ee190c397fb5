"""The judge accepts what the model's conforming ends do, and rejects what its planted faults do."""

import pytest

from pipeprof_conformance.judging.transcript import Transcript
from spec.generator import SPEC
from spec.verifier.checks import CHECKS, RACES, Search
from spec.verifier.diagram import sequence_diagram
from spec.verifier.spin import Event, Unfinished, verifier_for
from tests.spec.model.runs import SCENARIOS, judge_runs
from tests.spec.model.transcripts import transcript_of, transcript_of_counterexample
from tests.suite import checked, judge, violated

FAULTS = [(role, name) for role, checks in CHECKS.items() for name in checks.faults]


def counterexample(role, name):
    bounds = (CHECKS[role].faults | CHECKS[role].races)[name]
    return verifier_for(role).short_counterexample(bounds, name)


@pytest.mark.parametrize(("role", "name"), FAULTS)
def test_a_counterexample_is_rejected_under_its_own_id(role, name):
    found = violated(checked(transcript_of_counterexample(role, counterexample(role, name))))
    if name.endswith("-deadlock"):  # It has no id, and shows as whatever was due.
        assert found
    else:
        assert name in found


@pytest.mark.parametrize("race", RACES)
def test_a_run_with_a_legal_race_is_accepted(race):
    found = counterexample("target", race)
    assert Event("race", race.upper()) in found.events
    assert not judge(transcript_of_counterexample("target", found)).charges


def test_random_runs_give_no_false_alarm():
    tally = judge_runs(range(1, 10 * len(SCENARIOS) + 1))
    assert tally.false_alarms == []
    assert {"T-CAP-SELECTED", "T-TL-COMPLETE", "T-TL-STRUCTURE", "H-ACK"} <= set(tally.held)


def test_runs_with_networks_that_are_hard_to_tell_apart_give_no_false_alarm():
    assert judge_runs([737, 835, 1045, 1186, 7611, 9653]).false_alarms == []


def run_of(text):
    """The handshake, and then these events. A packet that comes is queued just before."""
    events = []
    for (
        line
    ) in f"connected; comes STREAM_METADATA; sent ACK; comes COUNTER_DIRECTORY 3; {text}".split(
        ";"
    ):
        verb, name, value = (*line.replace("ECHO", "PERIODIC_COUNTER_SELECTION").split(), "0", "0")[
            :3
        ]
        before = {"CAPTURE": ["sampled"], "PERIODIC_COUNTER_SELECTION": ["selects"]}.get(name, [])
        verbs = [*before, "queued", "arrived"] if verb == "comes" else [verb]
        events += [Event(each, name, int(value)) for each in verbs]
    return events


def as_file(transcript):
    return Transcript.of_capture(b"".join(each.data for each in transcript.writes("target", 0)))


STOP = "sent STOP; comes ECHO 0"


def test_any_number_of_early_rounds_is_legal():
    run = run_of(f"sent SELECT 1; {'comes CAPTURE 1; ' * 5} comes ECHO 1; {STOP}")
    transcript = transcript_of("target", run)
    assert not judge(transcript).charges
    assert not judge(as_file(transcript)).charges


def test_a_round_before_its_selection_was_sent_is_not_early():
    run = run_of(f"comes CAPTURE 1; sent SELECT 1; comes ECHO 1; {STOP}")
    assert violated(checked(transcript_of("target", run))) == {"T-CAP-SELECTED"}


def test_in_a_file_rounds_are_early_only_within_the_deadline_of_the_echo():
    run = run_of(f"sent SELECT 1; {'comes CAPTURE 1; ' * 320} comes ECHO 1; {STOP}")
    assert violated(checked(as_file(transcript_of("target", run)))) == {"T-CAP-SELECTED"}


def test_a_search_that_is_cut_short_is_no_proof():
    search = Search(name="too shallow", moves=("commands",))
    with pytest.raises(Unfinished, match="depth too small"):
        verifier_for("target").search(search, depth=50)


def test_the_chapter_shows_the_counterexample_that_spin_finds():
    """`python -m spec.verifier T-SEL-STOP` prints it."""
    diagram = sequence_diagram(counterexample("target", "T-SEL-STOP"))
    assert f"```mermaid\n{diagram}\n```" in (SPEC / "formal-model.md").read_text()
