"""The spans and instants that a backend reports by itself, as Ethos-N does."""

import json

from pipeprof_conformance.tools.profiles import read_profiles, summarise, trace_text
from pipeprof_ref import wire
from tests.benchmarks.application import Application
from tests.conformance.tools.profiles.streams import profile_of, timeline
from tests.fixtures import FIXTURES


def reported(*things):
    """Each is a name, and the time of each of its events. One of the class None has no link."""
    application = Application()
    groups = application.well_known()
    for name, moments in things:
        messages = [wire.Entity(guid := application.guid()), *application.text(guid, name, "name")]
        for event_class, time in moments.items():
            event, link = application.event(guid, event_class)
            messages += [wire.Event(time, 1, event.guid), *[link] * bool(event_class)]
        groups.append(messages)
    return profile_of(timeline(groups))


def span(name, start, end):
    return name, {"start_of_life": start, "end_of_life": end}


def test_spans_and_instants_get_rows_and_tracks_of_their_own():
    things = span("DMA 1", 1000, 4000), span("DMA 2", 2000, 7000), ("Wake", {None: 3000})
    profile = reported(*things)
    spans = summarise(profile).backend_spans
    rows = [(e.name, e.is_instant, e.time_ns.count, e.time_ns.total) for e in spans]
    assert rows == [("DMA", False, 2, 8000), ("Wake", True, 1, None)]
    events = [e for e in json.loads("".join(trace_text(profile)))["traceEvents"] if e["ph"] != "M"]
    assert [(e["ph"], e["name"], e["ts"], e.get("dur")) for e in events] == [
        ("X", "DMA 1", 1, 3),
        ("X", "DMA 2", 2, 5),
        ("i", "Wake", 3, None),
    ]
    assert len({each["tid"] for each in events}) == 3


def test_a_span_that_ends_before_its_start_is_left_out_and_counted():
    summary = summarise(reported(span("DMA", 5, 1), span("DMA", 1, 5)))
    assert [each.time_ns.count for each in summary.backend_spans] == [1]
    assert "Left out: 1 span" in summary.warnings[0]


def test_a_recording_with_spans_keeps_its_layers():
    summary = summarise(*read_profiles(FIXTURES / "backend-spans.bin"))
    (spans,) = summary.backend_spans
    assert (spans.name, spans.time_ns.count, spans.time_ns.mean) == ("Accel DmaRead", 5, 800)
    assert sum(each.inference_time_ns.count for each in summary.networks) == 5


def test_an_instant_is_found_though_an_inference_is_reported_before_its_event():
    application = Application()
    network, groups = application.load(1)
    groups.append(
        [wire.Entity(guid := application.guid()), *application.text(guid, "Wake", "name")]
    )
    groups += [*application.infer(network), [wire.Event(3000, 1, application.guid())]]
    spans = profile_of(timeline(application.well_known() + groups)).backend_spans
    assert (spans.names, spans.start.tolist()) == (["Wake"], [3000])
