"""Figures from lossy data say so, and figures from whole data don't."""

import json
import re

import msgspec
import pytest

from pipeprof_conformance.judging.transcript import Connected, Ended, Setting, Wrote
from pipeprof_conformance.tools import profiles
from pipeprof_ref import wire
from tests.conformance.tools.profiles.streams import at_time_0, encoded, run, scheduled, timeline
from tests.fixtures import FIXTURES, recorded
from tests.support import PIPEPROF, pipeprof

LOST = FIXTURES / "lost-inferences.bin"
COUNTER = wire.CounterDirectory(
    (wire.Category("Test", (wire.Counter(0, 0, "Inferences run", "d"),)),)
)
ON = wire.TimelineDirectory(4)


@pytest.fixture
def summary_of(tmp_path):
    def summary_of(data):
        (tmp_path / "run").write_bytes(data)
        return profiles.summarise(*profiles.read_profiles(tmp_path / "run"))

    return summary_of


def counts(summary):
    [network] = summary.networks
    return {network.inference_time_ns.count, *(each.time_ns.count for each in network.layers)}


def transcript(*writes, end=None):
    events = [Connected(0), *(Wrote(time, *each) for time, each in enumerate(writes, 1))]
    lines = [Setting(), *events, *[end] * bool(end)]
    return b"".join(msgspec.json.encode(each) + b"\n" for each in lines)


@pytest.mark.parametrize(
    ("file", "inferences", "warning"),
    [
        (LOST, 15, "missing 85 inferences"),
        (FIXTURES / "a-packet-lost.bin", 3, "Left out: 1 inference"),
    ],
    ids=["inferences", "a packet"],
)
def test_both_commands_warn_of_a_loss(file, inferences, warning):
    summary, export = pipeprof("summary", file, "--json", "-"), pipeprof("export", file, "-o", "-")
    [network] = json.loads(summary.stdout)["networks"]
    assert {layer["time_ns"]["count"] for layer in network["layers"]} == {inferences}
    assert export.stdout.count('"cat": "inference"') == inferences
    assert all(warning in text for e in (summary, export) for text in (e.stdout, e.stderr))


@pytest.mark.parametrize("output", ["run.bin", "/dev/null"])
def test_record_warns_of_a_loss_as_it_ends(output, address, tmp_path):
    play = [*PIPEPROF, "target", "--play", LOST]
    ran = pipeprof("record", "-o", output, "--address", address, "--", *play, cwd=tmp_path)
    assert (ran.returncode, f"{output}: The timeline is missing 85" in ran.stderr) == (0, True)


@pytest.mark.parametrize("file", sorted(FIXTURES.glob("armnn*.target.bin")), ids=lambda e: e.name)
def test_a_whole_capture_has_no_loss(file):
    assert [each.losses for each in profiles.read_profiles(file)] == [[]]


def test_wherever_messages_are_lost_no_time_moves_outside_the_layers(summary_of):
    """Each run of messages is dropped from the second of three inferences."""
    *before, a, b, messages, c, d, last = run([100, 100, 100])
    middle = [*a, *b, *messages]
    whole = summary_of(timeline([*before, middle, c, d, last])).networks[0].outside_layers_ns.max
    unnoticed = []
    for length in (1, 4, 11):
        for at in range(len(middle) - length + 1):
            rest = middle[:at] + middle[at + length :]
            summary = summary_of(timeline([*before, rest, c, d, last]))
            if summary.networks[0].outside_layers_ns.max != whole:
                unnoticed.append((at, length))
            elif summary.networks[0].inference_time_ns.count == 2:
                assert summary.warnings, (at, length)
    assert unnoticed == []


def test_an_inference_that_skips_a_layer_is_whole(summary_of):
    summary = summary_of(timeline(run([100, None])))
    assert (counts(summary), summary.warnings) == ({1, 2}, [])


def with_counter(*script):
    """`on` activates the timeline, `infer` reports an inference, and a number is a sample.

    The network is loaded just after the first `on`, or else before a `late` activation.
    """
    well_known, loaded, *groups = run([100] * script.count("infer"))
    packets, done = [COUNTER], 0
    for step, each in enumerate(script):
        if each == "on":
            packets += [ON, wire.TimelineMessages((*well_known, *loaded * (ON not in packets)))]
        elif each == "late":
            structure = [e for e in loaded if not isinstance(e, wire.Event)]
            packets += [ON, wire.TimelineMessages((*well_known, *structure))]
        elif each == "directory":
            packets.append(ON)
        elif each == "infer":
            packets += [wire.TimelineMessages(tuple(group)) for group in groups[3 * done :][:3]]
            done += 1
        else:
            time = done * 10**6 + 1000 + step
            packets.append(wire.PeriodicCounterCapture(time, (wire.Sample(0, each),)))
    return encoded(*packets)


@pytest.mark.parametrize(
    ("script", "missing"),
    [
        pytest.param((50, "on", 7, "infer", 1, 0), 0, id="before the activation"),
        pytest.param(("on", 0, "infer", 1, 9, "on", 3, "infer", 1, 0), 0, id="while it was off"),
        pytest.param(("on", 0, "infer", 2), 0, id="under way at the end"),
        pytest.param(("on", 0, "infer", 2, "infer", 1, 0), 1, id="one"),
        pytest.param(("late", "infer", 40, 6, "infer", 1, 0), 6, id="after a late activation"),
        pytest.param(("on", "infer", 40, "infer", 1, 0), 39, id="before the first sample"),
        pytest.param(("on", 0, 5, 0), 5, id="all"),
        pytest.param(("directory", 0, 5, 0), 0, id="a directory alone, as with Arm NN's ack"),
    ],
)
def test_only_inferences_counted_while_the_timeline_was_on_are_missed(script, missing, summary_of):
    warnings = " ".join(summary_of(with_counter(*script)).warnings)
    assert re.findall(r"missing (\d+)", warnings) == [str(missing)] * bool(missing)


def test_a_transcript_shows_whether_the_host_turned_the_timeline_off(summary_of):
    early, whole = with_counter("on", 0, "infer", 1), with_counter("on", 0, "infer", 1, 9, 0)
    first, rest = ("target", early), ("target", whole[len(early) :])
    off = ("host", wire.encode(wire.DeactivateTimeline()))
    assert summary_of(transcript(first, off, rest, end=Ended(9))).warnings == []
    assert summary_of(transcript(first, rest, end=Ended(9))).warnings[0].endswith("lost them.")
    assert "unless its host turned the timeline off" in summary_of(whole).warnings[0]


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (transcript(("target", recorded()), end=Ended(9))[:-5], "cut off in line 4"),
        (transcript(("target", recorded())), "no `ended` event"),
        (transcript(("target", recorded()), end=Ended(9, "only the first 256")), "first 256"),
    ],
    ids=["in a line", "between lines", "at the limit of connections"],
)
def test_a_transcript_that_ends_early_says_so(data, reason, summary_of):
    summary = summary_of(data)
    assert (counts(summary), reason in summary.warnings[0]) == ({5}, True)


def test_what_check_finds_is_a_warning(summary_of):
    outside_its_inference = [[(10, 50, 1), (10, 20, 1), (20, 30, 1), (30, 90, 1)]]
    [warning] = summary_of(scheduled(outside_its_inference)).warnings
    assert "violates T-TL-NESTING" in warning


def test_a_clock_that_stands_still_gets_a_word(summary_of):
    groups = map(at_time_0, run([100]))
    assert "Every time is 0" in summary_of(timeline(groups)).warnings[0]
