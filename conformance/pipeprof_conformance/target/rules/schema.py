"""Rules for the timeline's schema: which kinds of entity a link may join, and how many links."""

from graphlib import CycleError, TopologicalSorter

import numpy as np
from numpy.typing import NDArray

from pipeprof_conformance.judging.observations import (
    Breach,
    Held,
    Observations,
    check_all,
    kind_name,
)
from pipeprof_conformance.support.text import quoted
from pipeprof_conformance.target.trace import TargetTrace
from pipeprof_conformance.target.trace.kinds import (
    SPECIFIED,
    Kind,
    conflicts,
    kinds_of,
    layers_of_workloads,
)
from pipeprof_ref.timeline import EVENT_CLASSES, GuidSet, Links, look_up
from pipeprof_ref.wire import LinkType

from .graph import SOUND_GUIDS, SOUND_LINKS, graph_rule, named, shown

_JOINS = {
    "child": [
        (Kind.NETWORK, Kind.LAYER),
        (Kind.LAYER, Kind.WORKLOAD),
        (Kind.INFERENCE, Kind.WORKLOAD_EXECUTION),
    ],
    "connection": [(Kind.LAYER, Kind.LAYER)],
    "execution_of": [(Kind.NETWORK, Kind.INFERENCE), (Kind.WORKLOAD, Kind.WORKLOAD_EXECUTION)],
}
"""The kinds of head and tail that a retention link with each attribute joins."""

OWNERS = [
    (Kind.NETWORK, "child", Kind.LAYER),
    (Kind.NETWORK, "execution_of", Kind.INFERENCE),
    (Kind.INFERENCE, "child", Kind.WORKLOAD_EXECUTION),
    (Kind.WORKLOAD, "execution_of", Kind.WORKLOAD_EXECUTION),
]
"""The links that give each tail its single owner. T-TL-ONE-PARENT covers a workload's layer."""

_TEXTS = {"name": Kind.LAYER, "backendId": Kind.WORKLOAD, "processId": Kind.NETWORK}


@graph_rule("T-TL-LINKS", builds_on=SOUND_GUIDS)
def links_join_the_right_kinds(trace: TargetTrace) -> Observations:
    for attribute in _JOINS:
        yield from _joins_its_kinds(trace, attribute)
    timeline, graph = trace.stream.timeline, trace.graph
    labels, events = GuidSet(timeline.labels.guid), GuidSet(timeline.events.guid)
    for attribute in ("type", *_TEXTS):
        yield from _ends_at(
            trace, graph.links(LinkType.LABEL, attribute), attribute, labels, "a label"
        )
    for name in EVENT_CLASSES:
        yield from _ends_at(trace, graph.links(LinkType.EXECUTION, name), name, events, "an event")
    yield from _stays_in_its_network(trace)


def _joins_its_kinds(trace: TargetTrace, attribute: str) -> Observations:
    links = trace.graph.links(LinkType.RETENTION, attribute)
    heads, tails = kinds_of(trace).ends_of(attribute)
    is_wrong = np.zeros((len(Kind), len(Kind)), np.bool_)
    is_wrong[np.ix_(SPECIFIED, SPECIFIED)] = True
    for head, tail in _JOINS[attribute]:
        is_wrong[head, tail] = False

    def breach(row: int) -> Breach:
        allowed = " or ".join(f"from {head!s} to {tail!s}" for head, tail in _JOINS[attribute])
        head = f"{Kind(heads[row])!s} {named(trace, int(links.head[row]))}"
        tail = f"{Kind(tails[row])!s} {named(trace, int(links.tail[row]))}"
        message = f"expected a `{attribute}` link {allowed}, and got one from {head} to {tail}"
        return Breach(message, int(links.offset[row]), kind=kind_name(attribute, "link-ends"))

    yield from check_all(
        len(heads), np.flatnonzero(is_wrong.ravel()[heads * len(Kind) + tails]), breach
    )


def _ends_at(
    trace: TargetTrace, links: Links, attribute: str, tails: GuidSet, what: str
) -> Observations:
    """Check that each link ends at one of `tails`. An undeclared tail is left to T-TL-REFERENCES."""
    others = links.where(~tails.holds(links.tail))
    if len(others.tail):
        timeline = trace.stream.timeline
        tables = (timeline.entities, timeline.labels, timeline.events, timeline.event_classes)
        others = others.where(GuidSet(*(each.guid for each in tables)).holds(others.tail))

    def breach(row: int) -> Breach:
        got = f"{shown(int(others.tail[row]))} is none"
        message = f"expected {what} as the tail of a `{attribute}` link, and {got}"
        return Breach(message, int(others.offset[row]), kind=kind_name(attribute, "link-tail"))

    yield from check_all(len(links.tail), range(len(others.tail)), breach)


def _stays_in_its_network(trace: TargetTrace) -> Observations:
    kinds = kinds_of(trace)
    members = kinds.links(Kind.NETWORK, "child", Kind.LAYER)
    if len(conflicts(members.tail, members.head)):  # A layer is in several networks.
        return

    def compare(
        links: Links, layers: NDArray[np.uint64], networks: Links, what: str, kind: str
    ) -> Observations:
        """Check that each link's layer is in the network that `networks` gives for the link's tail."""
        ours, is_placed = look_up(layers, members.tail, members.head)
        theirs, is_known = look_up(links.tail, networks.tail, networks.head)

        def breach(row: int) -> Breach:
            layer = f"layer {named(trace, int(layers[row]))}"
            message = (
                f"expected {what}, and {layer} is in network {ours[row]}, and not {theirs[row]}"
            )
            return Breach(message, int(links.offset[row]), kind=kind)

        yield from check_all(0, np.flatnonzero(is_placed & is_known & (ours != theirs)), breach)

    connections = kinds.links(Kind.LAYER, "connection", Kind.LAYER)
    what = "a connection within one network"
    yield from compare(connections, connections.head, members, what, "connection-across-networks")
    runs = kinds.links(Kind.WORKLOAD, "execution_of", Kind.WORKLOAD_EXECUTION)
    layers, row_of = layers_of_workloads(trace)
    rows = row_of.get(runs.head)
    has_layer = rows >= 0
    parts = kinds.links(Kind.INFERENCE, "child", Kind.WORKLOAD_EXECUTION)
    inferences = kinds.links(Kind.NETWORK, "execution_of", Kind.INFERENCE)
    networks, has_network = look_up(parts.head, inferences.tail, inferences.head)
    owners = Links(parts.offset, networks, parts.tail).where(has_network)
    what = "an inference to run the workloads of its own network"
    yield from compare(
        runs.where(has_layer), layers[rows[has_layer]], owners, what, "execution-across-networks"
    )


@graph_rule("T-TL-SINGLE", builds_on=SOUND_GUIDS)
def at_most_one_of_each(trace: TargetTrace) -> Observations:
    graph, kinds, labels = trace.graph, kinds_of(trace), trace.stream.timeline.labels

    def at_most_one(
        what: str,
        offsets: NDArray[np.int64],
        things: NDArray[np.uint64],
        facts: NDArray[np.generic],
    ) -> Observations:
        def breach(row: int) -> Breach:
            thing = f"{Kind(kinds.of(things[row : row + 1])[0])!s} {named(trace, int(things[row]))}"
            return Breach(
                f"expected {thing} to have one {what}, and this is another",
                int(offsets[row]),
                kind=kind_name("second", what.strip("`")),
            )

        yield from check_all(len(things), conflicts(things, facts), breach)

    for owner, attribute, kind in OWNERS:
        links = kinds.links(owner, attribute, kind)
        yield from at_most_one(str(owner), links.offset, links.tail, links.head)
    for attribute, kind in _TEXTS.items():
        links = graph.links(LinkType.LABEL, attribute)
        texts, is_declared = look_up(links.tail, labels.guid, labels.text)
        keep = is_declared & (kinds.of(links.head) == kind)
        yield from at_most_one(f"`{attribute}`", links.offset[keep], links.head[keep], texts[keep])
    for what, moments in (("start", graph.starts), ("end", graph.ends)):
        yield from at_most_one(what, moments.offset, moments.entity, moments.timestamp)


@graph_rule("T-TL-CYCLE", builds_on=SOUND_LINKS)
def no_layer_feeds_itself(trace: TargetTrace) -> Observations:
    links = kinds_of(trace).links(Kind.LAYER, "connection", Kind.LAYER)
    order = TopologicalSorter[int]()
    for source, layer in zip(links.head.tolist(), links.tail.tolist(), strict=True):
        order.add(layer, source)
    try:
        order.prepare()
    except CycleError as error:
        cycle = error.args[1]
        path = " to ".join(named(trace, layer) for layer in cycle[:6]) + " ..." * (len(cycle) > 6)
        offset = links.offset[(links.head == cycle[0]) & (links.tail == cycle[1])][0]
        yield Breach(
            f"expected no cycle of connections, and got one from {path}", int(offset), kind="cycle"
        )
    else:
        yield Held(len(links.head))


@graph_rule("T-TL-PROCESS", builds_on=SOUND_GUIDS)
def networks_are_in_this_process(trace: TargetTrace) -> Observations:
    if not trace.metadata:
        return
    links, timeline = trace.graph.links(LinkType.LABEL, "processId"), trace.stream.timeline
    links = links.where(kinds_of(trace).of(links.head) == Kind.NETWORK)
    texts, is_declared = look_up(links.tail, timeline.labels.guid, timeline.labels.text)
    pid = trace.metadata[0].packet.pid
    # The true pid passes too: a wrong pid in the metadata is charged to T-META-PID.
    pids = {str(each) for each in (pid, *trace.connected.pids)}
    is_right = np.array([*(text in pids for text in timeline.texts), False])

    def breach(row: int) -> Breach:
        got = f"network {links.head[row]} is in {quoted(timeline.texts[texts[row]])}"
        return Breach(
            f"expected the process {pid}, and {got}", int(links.offset[row]), kind="wrong-process"
        )

    wrong = np.flatnonzero(is_declared & ~is_right[texts])
    yield from check_all(int(is_declared.sum()), wrong, breach)
