"""Separates the inferences that a timeline shows whole from those that lost some of their messages.

The time of a lost execution would count as time outside all layers, so a damaged inference is left
out altogether. An inference that merely doesn't run every layer is whole.
"""

from collections.abc import Iterator
from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import NDArray

from pipeprof_ref.stream import Stream
from pipeprof_ref.timeline import Graph, GuidSet, Spans, distinct, is_in, look_up
from pipeprof_ref.wire import LinkType, PacketType

Guids = NDArray[np.uint64]
Offsets = NDArray[np.int64]


@dataclass(frozen=True)
class WholeInferences:
    inferences: Spans
    executions: Spans
    """Those of `inferences`."""
    left_out: int
    """How many further inferences the timeline shows only in part."""


def whole_inferences(stream: Stream, graph: Graph) -> WholeInferences:
    inferences, executions = graph.inferences, graph.executions
    children = graph.links(LinkType.RETENTION, "child")
    entities = GuidSet(*(each.guid for each in stream.timeline.entities.groups))

    damaged, offsets = _damaged_entities(graph, entities)
    has_parent = is_in(damaged, children.tail) | is_in(damaged, graph.of_type("inference"))
    spoilt = np.concatenate([damaged, children.head[is_in(children.tail, damaged)]])
    holes = np.sort(np.concatenate([offsets[~has_parent], _unreadable_places(stream)]))
    is_whole = (inferences.start <= inferences.end) & ~is_in(inferences.guid, spoilt)
    whole = spans_where(inferences, is_whole & ~_span_any(holes, inferences.guid, graph))

    # An inference whose own type was lost shows only as the parent of its executions.
    parents = distinct(executions.parent)
    untyped = parents[~is_in(parents, graph.links(LinkType.LABEL, "type").head)]
    shown = len(graph.of_type("inference")) + len(untyped)
    own_executions = spans_where(executions, is_in(executions.parent, whole.guid))
    return WholeInferences(whole, own_executions, shown - len(whole.guid))


def _damaged_entities(graph: Graph, entities: GuidSet) -> tuple[Guids, Offsets]:
    """The entities that lack a message or refer to a lost one, each with a place that shows it."""
    inferences, executions = graph.inferences, graph.executions
    runs = graph.links(LinkType.RETENTION, "execution_of")
    types = graph.links(LinkType.LABEL, "type")
    # If a network was never reported, neither were its workloads, and its times are still whole.
    of_reported_networks = inferences.guid[entities.holds(inferences.subject)]
    lacks_workload = ~entities.holds(executions.subject) & is_in(
        executions.parent, of_reported_networks
    )
    is_sound = (executions.start <= executions.end) & ~lacks_workload
    sound = GuidSet(inferences.guid, executions.guid[is_sound])

    is_timed = GuidSet(graph.of_type("inference"), graph.of_type("workload_execution"))
    typed, named = GuidSet(types.head), GuidSet(graph.links(LinkType.LABEL, "name").head)
    found = [
        (types.head, types.offset, is_timed.holds(types.head) & ~sound.holds(types.head)),
        (runs.tail, runs.offset, ~typed.holds(runs.tail) | ~entities.holds(runs.tail)),
    ]
    for event_class in ("start_of_life", "end_of_life"):
        events = graph.links(LinkType.EXECUTION, event_class)
        # A backend's own spans have a name and no type.
        is_known = entities.holds(events.head) & (
            typed.holds(events.head) | named.holds(events.head)
        )
        found.append((events.head, events.offset, ~is_known))
    return (
        np.concatenate([guids[rows] for guids, _, rows in found]),
        np.concatenate([offsets[rows] for _, offsets, rows in found]),
    )


def _unreadable_places(stream: Stream) -> Offsets:
    """The offsets at which timeline messages may have gone unread."""
    places = [each.start for each in stream.gaps]
    places += [
        e.position for e in stream.flaws if e.header.packet_type is PacketType.TIMELINE_MESSAGES
    ]
    return np.array(places, np.int64)


def _span_any(holes: Offsets, inferences: Guids, graph: Graph) -> NDArray[np.bool_]:
    """Which inferences have one of these sorted offsets between their start and their end."""
    if not len(holes):
        return np.zeros(len(inferences), np.bool_)
    first, last = (look_up(inferences, e.entity, e.offset)[0] for e in (graph.starts, graph.ends))
    return np.searchsorted(holes, first) < np.searchsorted(holes, last)


def spans_where(spans: Spans, keep: NDArray[np.bool_ | np.intp]) -> Spans:
    return Spans(*(getattr(spans, field.name)[keep] for field in fields(spans)))


def in_lots(parents: NDArray[np.int32]) -> Iterator[NDArray[np.intp]]:
    """The rows of executions, in a few lots of whole inferences. Working on each in turn saves memory."""
    count = int(parents.max(initial=0)) + 1
    size = -(-count // min(16, 1 + len(parents) // 100_000))
    return (
        np.flatnonzero((low <= parents) & (parents < low + size)) for low in range(0, count, size)
    )
