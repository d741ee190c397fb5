"""The timeline stays valid, however the application and the host interleave."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeprof_ref.target import BufferPool, GuidGenerator, Layer, Options, RegistrationError
from pipeprof_ref.testing import FakeBufferPool
from pipeprof_ref.timeline import EVENT_CLASSES, WELL_KNOWN_LABELS
from pipeprof_ref.wire import (
    ActivateTimeline,
    ConnectionAck,
    DeactivateTimeline,
    EventClass,
    Framer,
    Label,
    PacketType,
)
from tests.reference.target.rig import MS, Rig, violations


def recording(**options):
    return Rig(Options(timeline_enabled=True, **options)).active()


def test_activation_declares_the_vocabulary_once():
    rig = Rig().active()
    _, declared = rig.command(ActivateTimeline(), ActivateTimeline())
    labels = {each.guid: each.text for each in declared.messages if isinstance(each, Label)}
    classes = [each for each in declared.messages if isinstance(each, EventClass)]
    assert tuple(labels.values()) == WELL_KNOWN_LABELS
    assert tuple(labels[each.name_guid] for each in classes) == EVENT_CLASSES


def test_a_branching_network_keeps_its_shape_backends_and_times():
    rig = recording()
    layers = ["in", Layer("a", ["in"], "GPU"), Layer("b", [0]), Layer("out", ["a", "b"])]
    network = rig.service.timeline.load(layers, backend="CPU")
    with network.inference() as inference:
        for milliseconds, name in enumerate(["in", "a", "b", "out"], 1):
            with inference.span(name):
                rig.clock.advance(milliseconds * MS)
    rig.wait(0)
    graph = rig.graph()
    first, a, b, last = graph.networks[0].layers
    assert (a.inputs, b.inputs, last.inputs) == ((first.guid,), (first.guid,), (a.guid, b.guid))
    assert (a.backends, b.backends, last.backends) == (("GPU",), ("CPU",), ("CPU",))
    assert ((graph.executions.end - graph.executions.start) // MS).tolist() == [1, 2, 3, 4]
    assert (graph.inferences.end - graph.inferences.start).tolist() == [10 * MS]
    assert not rig.violations()


def test_an_inference_and_its_spans_can_be_reported_afterwards(caplog):
    rig = recording()
    network, start = rig.service.timeline.load(["a", "b"]), rig.clock()
    rig.wait(50)
    with network.inference((start + MS, start + 9 * MS)) as inference:
        inference.add_span("a", start + 2 * MS, start + 3 * MS)
        inference.add_span(1, start + 3 * MS, start + 9 * MS)
        inference.add_span("b", start, start + 2 * MS)
        inference.add_span("b", start + 5 * MS, start + 4 * MS)
    rig.wait(0)
    graph = rig.graph()
    for spans, expected in ((graph.inferences, [(1, 9)]), (graph.executions, [(2, 3), (3, 9)])):
        assert (
            list(zip((spans.start - start) // MS, (spans.end - start) // MS, strict=True))
            == expected
        )
    assert "isn't within its inference" in caplog.text
    assert not rig.violations()


@pytest.mark.parametrize(
    ("start", "end", "is_logged"),
    [(5, 20, False), (-1, 20, True), (20, 15, True), (20, 31, True), (float("nan"), 25, True)],
    ids=["timeline off", "before the load", "backwards", "in the future", "no number"],
)
def test_an_inference_with_impossible_times_is_left_out(start, end, is_logged, caplog):
    rig = Rig().active()
    network, loaded = rig.service.timeline.load(["a"]), rig.clock()
    rig.command(ActivateTimeline(), DeactivateTimeline())
    rig.wait(10)
    rig.command(ActivateTimeline())
    rig.wait(20)
    with network.inference((loaded + start * MS, loaded + end * MS)):
        pass
    rig.wait(0)
    assert len(rig.graph().of_type("inference")) == 0
    assert ("reporting an inference failed" in caplog.text) == is_logged


def test_float_times_are_rounded_and_a_bad_time_costs_only_its_span(caplog):
    rig = Rig(Options(timeline_enabled=True)).active()
    network, start = rig.service.timeline.load(["a"]), rig.clock()
    rig.wait(1)
    with network.inference((start + 0.25, start + 9.0)) as inference:
        for end in (start + 4.75, float("nan"), None):
            inference.add_span("a", start + 1.0, end)
    rig.wait(0)
    assert rig.graph().executions.end.tolist() == [start + 5]
    assert "adding a span failed" in caplog.text


def test_a_layer_can_be_fed_only_by_an_earlier_one():
    with pytest.raises(RegistrationError, match="'later' is no layer before 'first'"):
        Rig().service.timeline.load([Layer("first", ["later"]), "later"])


def test_any_layer_name_is_made_fit():
    rig = recording()
    rig.service.timeline.load(["卷积\0\ud800", "", "x" * 100_000, "layer"], backend="né")
    rig.wait(0)
    names = [layer.name for layer in rig.graph().networks[0].layers]
    assert names == ["\\u5377\\u79ef\\x00\\ud800", "<Unnamed>", "x" * 65_535, "layer"]
    assert not rig.violations()


def test_the_applications_exception_passes_and_a_wrong_span_only_warns(caplog):
    rig = recording()
    network = rig.service.timeline.load(["only"])
    with pytest.raises(KeyError), network.inference() as run, run.span("only"), run.span("typo"):
        raise KeyError
    rig.wait(0)
    assert len(rig.graph().executions.guid) == 1
    assert "there is no layer 'typo'" in caplog.text


def test_while_off_every_span_is_one_shared_object_and_nothing_is_sent():
    rig = Rig().active()
    network = rig.service.timeline.load(["only"])
    with network.inference() as inference:
        assert inference.span("only") is inference is network.inference()
    network.unload()
    rig.wait(0)
    assert rig.connection.take() == []


def test_a_large_network_is_split_into_packets_and_reported_in_full():
    rig = Rig().active()
    rig.do("load 100")
    rig.command(ActivateTimeline())
    rig.do("infer 1", "unload")
    frames = list(Framer().feed(bytes(rig.connection.sent)))
    sizes = [len(f.body) for f in frames if f.header.packet_type is PacketType.TIMELINE_MESSAGES]
    graph = rig.graph()
    assert max(sizes) <= 4096
    assert [len(layer.workloads) for layer in graph.networks[0].layers] == [1] * 102
    assert graph.networks[0].guid in graph.ends.entity
    assert not rig.violations()


def test_an_inference_that_outlives_its_activation_is_left_out():
    rig = recording()
    network = rig.service.timeline.load(["only"])
    with network.inference() as inference, inference.span(0):
        rig.command(DeactivateTimeline(), ActivateTimeline())
    rig.wait(0)
    assert len(rig.graph().of_type("inference")) == len(rig.graph().of_type("workload")) == 0


@pytest.mark.parametrize("reporter", [lambda timeline: "says nothing", lambda timeline: 1 / 0])
def test_a_network_that_the_reporter_missed_is_described_before_its_inference(reporter):
    rig = Rig(reporter=reporter).active()
    rig.do("load 1")
    rig.command(ActivateTimeline())
    assert rig.graph().networks == ()
    rig.do("infer 1")
    assert len(rig.graph().networks) == len(rig.graph().inferences.guid) == 1
    assert not rig.violations()


def test_a_reporter_can_write_any_graph():
    def report(timeline):
        writer = timeline.writer()
        writer.attach(writer.entity("model"), "name", "mine")
        timeline.send(writer)

    rig = Rig(Options(timeline_enabled=True), reporter=report).active()
    assert rig.graph().texts_of(rig.graph().of_type("model"), "name") == ["mine"]


def test_a_stall_within_the_limit_loses_nothing():
    rig = recording()
    rig.connection.room = 5
    rig.do("load 3", "infer 300")
    rig.wait(2000)
    rig.connection.room = None
    rig.wait(0)
    assert len(rig.graph().inferences.guid) == 300


def test_past_the_limit_whole_inferences_are_dropped_and_declarations_kept(caplog):
    rig = recording(buffer_limit=20_000)
    rig.connection.room = 0
    rig.do("load 3", "infer 50", "load 30", "unload")
    rig.connection.room = None
    rig.wait(0)
    rig.do("infer 1")
    graph, dropped = rig.graph(), rig.service.timeline.dropped_inferences
    assert 10 < dropped < 50
    assert len(graph.of_type("inference")) == len(graph.inferences.guid) == 51 - dropped
    assert len(graph.executions.guid) == 5 * (51 - dropped)
    assert [len(network.layers) for network in graph.networks] == [5, 32]
    assert caplog.text.count("inferences are dropped") == 2
    assert not rig.violations()


def test_a_buffer_pool_can_be_injected():
    pool = FakeBufferPool()
    rig = Rig(Options(timeline_enabled=True), buffers=lambda limit: pool).active()
    pool.is_exhausted = True
    rig.do("load 1", "infer 2")
    assert rig.service.timeline.dropped_inferences == 2
    assert b"".join(pool.commits) == rig.connection.sent


def test_the_pool_counts_reserved_and_unread_bytes():
    pool = BufferPool(limit=10)
    assert (pool.reserve(6), pool.reserve(6), pool.reserve(4)) == (True, False, True)
    pool.release(4)
    pool.commit(b"abcdef")
    pool.mark_read(2)
    assert (pool.read(), pool.reserve(7), pool.reserve(7, essential=True)) == (b"cdef", False, True)
    assert pool.is_full


def test_guids_count_up():
    guids = GuidGenerator()
    assert (guids.next(), guids.next()) == (0, 1)
    assert 2**63 <= guids.of_label("x") != guids.of_event_class("x") >= 2**63


@settings(max_examples=60)
@given(
    st.lists(
        st.sampled_from(["on", "off", "reconnect", "load", "unload", "begin", "end", "stall"]),
        min_size=10,
        max_size=30,
    )
)
def test_every_interleaving_gives_each_connection_a_valid_stream(steps):
    rig, under_way = recording(buffer_limit=2000), []
    rig.do("load 2")
    for step in [*steps, "reconnect"]:
        match step:
            case "on" | "off":
                rig.connection.inject(ActivateTimeline() if step == "on" else DeactivateTimeline())
            case "reconnect":
                rig.connection.room = None
                rig.wait(0)
                rig.connection.hang_up()
                rig.wait(100)
                rig.command(ConnectionAck())
            case "load" | "unload":
                rig.application.obey("load 2" if step == "load" else step)
            case "begin" if rig.application.networks:
                under_way.append(rig.application.networks[-1].inference().__enter__())
            case "end" if under_way:
                with under_way.pop(0) as inference, inference.span(0), inference.span(1):
                    pass
            case "stall":
                rig.connection.room = 0
        rig.wait(1)
    for connection in rig.connector.connections:
        assert not violations(connection.sent, connection.received)


def names_that_are_no_strings(timeline):
    network = timeline.load([1, 2, None, b"x", Layer(2.5, [0], backend=7)], backend=8)
    with network.inference() as inference, inference.span(None), inference.span(4):
        pass
    network.unload()


def spans_used_in_odd_ways(timeline):
    inference = timeline.load(["a", "b"]).inference()
    span = inference.span("a")
    for _ in range(2):
        with inference, span as entered, span, entered.span("b"), inference.span(["a"]):
            pass
    with span:
        inference.add_span("a", None, "later")
    with inference:
        pass


def values_that_do_not_fit(timeline):
    writer = timeline.writer()
    writer.start(writer.entity("mine", guid=-1), timestamp=0.5, thread_id=2**70)
    assert not timeline.send(writer)


@pytest.mark.parametrize("is_on", [False, True])
@pytest.mark.parametrize(
    "calls", [names_that_are_no_strings, spans_used_in_odd_ways, values_that_do_not_fit]
)
def test_what_works_with_the_timeline_off_works_with_it_on(calls, is_on):
    rig = Rig(Options(timeline_enabled=is_on)).active()
    calls(rig.service.timeline)
    rig.command(ActivateTimeline())
    assert rig.service.timeline.is_on
    assert not rig.violations()


def test_a_name_that_is_no_string_is_reported_as_its_text():
    rig = Rig().active()
    rig.service.timeline.load([1, 2])
    rig.command(ActivateTimeline())
    assert [layer.name for layer in rig.graph().networks[0].layers] == ["1", "2"]
