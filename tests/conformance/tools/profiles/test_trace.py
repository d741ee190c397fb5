import json
from decimal import Decimal

from pipeprof_conformance.tools import profiles
from pipeprof_ref.stream import read_stream
from pipeprof_ref.wire import Counter
from tests.conformance.tools.profiles.streams import counting, profile_of, run, timeline
from tests.fixtures import recorded


def events(data, phase):
    trace = json.loads("".join(profiles.trace_text(profile_of(data))), parse_float=Decimal)
    return [event for event in trace["traceEvents"] if event["ph"] == phase]


def test_layers_follow_their_inference_even_if_they_start_with_it():
    slices = events(timeline(run([1234])), "X")
    assert [(each["name"], each["ts"] * 1000, each["dur"] * 1000) for each in slices] == [
        ("inference", 1_000_000, 1259),
        ("input", 1_000_000, 10),
        ("conv", 1_000_010, 1234),
        ("output", 1_001_244, 10),
    ]
    assert {(each["pid"], each["tid"]) for each in slices} == {(7, 9)}
    assert slices[2]["args"]["backend"] == "NPU"


def test_real_slices_nest_and_have_the_events_own_times():
    slices = events(recorded(), "X")
    edges = [int(1000 * time) for each in slices for time in (each["ts"], each["ts"] + each["dur"])]
    _loaded, *times = read_stream(recorded()).timeline.events.timestamp.tolist()
    assert sorted(edges) == sorted(times)
    for first in range(0, 30, 6):
        inference, *layers = slices[first : first + 6]
        assert [each["name"] for each in layers] == [
            "input",
            "layer0",
            "layer1",
            "layer2",
            "output",
        ]
        assert layers[-1]["ts"] + layers[-1]["dur"] <= inference["ts"] + inference["dur"]


def test_an_ambiguous_slice_says_so():
    unsure = events(recorded("armnn-20.08-late-activation"), "X")[2]
    assert unsure["name"].endswith("(ambiguous)")
    assert unsure["args"]["candidates"] == "layer0, layer1, layer2"


def test_a_thread_id_too_wide_for_viewers_is_kept_in_its_name():
    data = timeline(run([5], thread_id=2**47), thread_id_size=8)
    assert {each["tid"] for each in events(data, "X")} == {1}
    assert events(data, "M")[1]["args"] == {"name": f"thread {2**47}"}


def test_counter_tracks_are_scaled_and_any_name_survives():
    name = 'Power"}\n\xe9'
    samples = events(counting([Counter(0, 0, name, "d", "W", multiplier=0.25)], [2], [10]), "C")
    assert [(each["name"], each["ts"], each["args"]) for each in samples] == [
        (name, 1, {"W": Decimal("0.5")}),
        (name, 2, {"W": Decimal("2.5")}),
    ]
