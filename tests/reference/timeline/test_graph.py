from dataclasses import replace

import pytest

from pipeprof_ref.stream import read_stream
from pipeprof_ref.timeline import Graph, Timeline
from pipeprof_ref.wire import Entity, Event, Label, LinkType, OtherMessage
from tests.benchmarks.application import Application
from tests.fixtures import recorded


@pytest.fixture(scope="module")
def real():
    return Graph(read_stream(recorded()).timeline)


def graph_of(groups):
    return Graph(Timeline.from_messages(enumerate(each for group in groups for each in group)))


def test_a_real_network(real):
    (network,) = real.networks
    layers = network.layers
    assert [layer.name for layer in layers] == ["input", "layer0", "layer1", "layer2", "output"]
    assert layers[0].guid == 0
    assert [layer.inputs for layer in layers] == [(), *((layer.guid,) for layer in layers[:-1])]
    assert [len(layer.workloads) for layer in layers] == [5, 1, 1, 1, 5]
    assert {layer.backends for layer in layers} == {("CpuRef",)}


def test_real_executions_lie_within_their_inferences(real):
    inferences, executions = real.inferences, real.executions
    assert inferences.subject.tolist() == [real.networks[0].guid] * 5
    for guid, start, end in zip(inferences.guid, inferences.start, inferences.end, strict=True):
        mine = executions.parent == guid
        assert mine.sum() == 5
        assert start <= executions.start[mine].min() < executions.end[mine].max() <= end


def test_a_part_of_the_stream_uses_labels_from_all_of_it(real):
    third = int(real.links(LinkType.LABEL, "backendId").offset[3 + 2 * 2])
    assert len(Graph(real.timeline, start=third).inferences.guid) == 3
    assert len(Graph(real.timeline, stop=third).inferences.guid) == 2


def test_an_empty_timeline_has_an_empty_graph():
    graph = graph_of([])
    assert (graph.networks, len(graph.inferences.guid), len(graph.ends.entity)) == ((), 0, 0)


def test_labels_are_found_by_text_whatever_their_guids():
    def moved(message):
        guids = {name: getattr(message, name) for name in message.__slots__ if name != "text"}
        return replace(message, **{name: v ^ 0xFF00 for name, v in guids.items() if v >> 63})

    application = Application()
    network, loaded = application.load(1)
    groups = [*application.well_known(), *loaded, *application.infer(network)]
    graph = graph_of([map(moved, group) for group in groups])
    assert [layer.name for layer in graph.networks[0].layers] == ["input", "layer0", "output"]
    assert len(graph.executions.guid) == 3


def test_a_structure_reported_twice_counts_once():
    application = Application()
    network, loaded = application.load(1, backend="GpuAcc")
    (found,) = graph_of([*application.well_known(), *loaded, *loaded]).networks
    assert [layer.guid for layer in found.layers] == network.layers
    assert [layer.workloads.tolist() for layer in found.layers] == [[], network.workloads, []]
    assert [layer.backends for layer in found.layers] == [(), ("GpuAcc",), ()]


def test_a_span_with_no_end_and_a_name_with_no_label_are_left_out():
    application = Application()
    network, loaded = application.load(1)
    *workloads, run = application.infer(network)
    unnamed = [each for each in loaded[0] if getattr(each, "text", "") != "layer0"]
    graph = graph_of([*application.well_known(), unnamed, *workloads, run[:-2]])
    assert (len(graph.inferences.guid), len(graph.executions.guid)) == (0, 3)
    assert [layer.name for layer in graph.networks[0].layers] == ["input", None, "output"]


def test_columns_keep_64_bits_and_leave_out_added_kinds():
    top = 2**64 - 1
    timeline = Timeline.from_messages([(0, Event(top, top - 1, top - 2)), (9, OtherMessage(7, ()))])
    events = timeline.events
    assert [int(each[0]) for each in (events.timestamp, events.thread_id)] == [top, top - 1]
    assert timeline.counts() == {"event": 1}


def test_merged_parts_are_in_stream_order_with_texts_by_first_appearance():
    one = Timeline.from_messages([(2, Label(1, "b")), (4, Label(2, "a")), (5, Entity(8))])
    other = Timeline.from_messages([(0, Entity(9)), (1, Label(3, "c")), (3, Label(1, "b"))])
    merged = Timeline.merged([one, other])
    assert (merged.texts, merged.labels.text.tolist()) == (("c", "b", "a"), [0, 1, 1, 2])
    assert merged.entities.guid.tolist() == [9, 8]
