"""The graph that a timeline's messages make."""

from collections.abc import Callable
from functools import wraps
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pipeprof_conformance.judging.observations import (
    Breach,
    Held,
    Observation,
    Observations,
    Undecided,
    check_all,
)
from pipeprof_conformance.support.text import quoted
from pipeprof_conformance.target.trace import TargetTrace, once_per_trace
from pipeprof_ref.timeline import STATIC_GUID_BIT, GuidSet, is_in, look_up
from pipeprof_ref.wire import LinkType, PacketType

from .registry import Rule, rule
from .timeline import tables, unread_messages

_Guids = NDArray[np.uint64]


def _shown(guid: int) -> str:
    return hex(guid) if guid >= STATIC_GUID_BIT else str(guid)


def _name(trace: TargetTrace, guid: int) -> str:
    name = trace.graph.texts_of(np.array([guid], np.uint64), "name")[0]
    return _shown(guid) + (f" ({quoted(name)})" if name else "")


@once_per_trace
def why_graph_is_unreliable(trace: TargetTrace) -> str:
    """Why the graph that was read may not be the one that the target meant, or an empty text."""
    if reason := unread_messages(trace):
        return reason
    is_merged = any(isinstance(each, Breach) for each in _guid_conflicts(trace))
    return "different things in the timeline have the same GUID" if is_merged else ""


def graph_rule(
    requirement: str, why_not: Callable[[TargetTrace], str] = why_graph_is_unreliable
) -> Callable[[Rule], Rule]:
    """Declare a rule about the graph. It can't tell whenever `why_not` gives a reason."""

    def register(check_graph: Rule) -> Rule:
        @rule(requirement)
        @wraps(check_graph)
        def if_readable(trace: TargetTrace) -> Observations:
            if len(trace.stream.frames.offsets_of(PacketType.TIMELINE_MESSAGES)):
                reason = why_not(trace)
                yield from [Undecided(reason)] if reason else check_graph(trace)

        return check_graph

    return register


def _never_came(
    trace: TargetTrace, offsets: NDArray[np.int64], breach: Callable[[int], str]
) -> Observations:
    """Blame the messages at `offsets` for something that could still have come later, if it didn't."""
    window, due = None, len(offsets)
    if due and trace.setting.timed:
        window = trace.waited_since(trace.target.time_of(int(offsets[0])))
        if not window:
            yield trace.not_yet(f"{breach(0)}, so far")
            return
        limit = trace.target.length_at(window[1] - trace.transcript.deadline + 1)
        due = int(np.searchsorted(offsets, limit))
    elif due and trace.stream.gaps:
        yield Undecided(f"the stream is cut off, and {breach(0)}")
        return
    yield from check_all(
        0, range(due), lambda i: Breach(breach(i), int(offsets[i]), window=window, is_missing=True)
    )


@graph_rule("T-TL-REFERENCES", unread_messages)
def references(trace: TargetTrace) -> Observations:
    timeline = trace.stream.timeline
    links, classes = timeline.relationships, timeline.event_classes
    declared = GuidSet(*(table.guid for table in tables(timeline).values()))
    uses = (
        (links.offset, links.head, ~declared.holds(links.head)),
        (links.offset, links.tail, ~declared.holds(links.tail)),
        (links.offset, links.attribute, ~declared.holds(links.attribute) & (links.attribute != 0)),
        (classes.offset, classes.name_guid, ~declared.holds(classes.name_guid)),
    )
    offsets = np.concatenate([offsets[is_wrong] for offsets, _, is_wrong in uses])
    guids = np.concatenate([guids[is_wrong] for _, guids, is_wrong in uses])
    # One finding for each GUID, at its first use.
    order = np.argsort(offsets, kind="stable")
    first = order[np.sort(np.unique(guids[order], return_index=True)[1])]
    if not len(first):
        yield Held(len(links.guid) + len(classes.guid))

    def message(index: int) -> str:
        return (
            f"expected a declaration of GUID {_shown(int(guids[first[index]]))}, and there is none"
        )

    yield from _never_came(trace, offsets[first], message)


def _conflicts(guids: _Guids, *facts: NDArray[Any]) -> NDArray[np.intp]:
    """The rows that repeat an earlier row's GUID with other facts."""
    if (guids[1:] > guids[:-1]).all():
        return np.zeros(0, np.intp)
    first, _ = look_up(guids, guids, np.arange(len(guids)))
    repeats = np.flatnonzero(first != np.arange(len(guids)))
    differs = np.zeros(len(repeats), np.bool_)
    for column in facts:
        differs |= column[repeats] != column[first[repeats]]
    return repeats[differs]


@graph_rule("T-TL-GUID-UNIQUE", unread_messages)
def unique_guids(trace: TargetTrace) -> Observations:
    yield from _guid_conflicts(trace)


@once_per_trace
def _guid_conflicts(trace: TargetTrace) -> list[Observation]:
    return list(_find_guid_conflicts(trace))


def _find_guid_conflicts(trace: TargetTrace) -> Observations:
    timeline = trace.stream.timeline
    labels, classes = timeline.labels, timeline.event_classes
    links, events = timeline.relationships, timeline.events
    types = trace.graph.links(LinkType.LABEL, "type")

    def report(
        got: str, offsets: NDArray[np.int64], guids: _Guids, rows: NDArray[np.intp]
    ) -> Observations:
        def breach(row: int) -> Breach:
            message = f"expected GUID {_shown(int(guids[row]))} to mean one thing, and it {got}"
            return Breach(message, int(offsets[row]))

        yield from check_all(0, rows, breach)

    yield Held(sum(timeline.counts().values()))
    yield from report(
        "has two texts", labels.offset, labels.guid, _conflicts(labels.guid, labels.text)
    )
    yield from report(
        "has two names", classes.offset, classes.guid, _conflicts(classes.guid, classes.name_guid)
    )
    yield from report("has two types", types.offset, types.head, _conflicts(types.head, types.tail))
    rows = _conflicts(links.guid, links.link_type, links.head, links.tail, links.attribute)
    yield from report("is two relationships", links.offset, links.guid, rows)
    rows = _conflicts(events.guid, events.timestamp, events.thread_id)
    yield from report("is two events", events.offset, events.guid, rows)
    sets = {kind: GuidSet(table.guid) for kind, table in list(tables(timeline).items())[1:]}
    for (kind, table), (other_kind, _) in combinations(tables(timeline).items(), 2):
        rows = np.flatnonzero(sets[other_kind].holds(table.guid))
        yield from report(f"is both {kind} and {other_kind}", table.offset, table.guid, rows)


@graph_rule("T-TL-LIFETIME")
def lifetimes(trace: TargetTrace) -> Observations:
    starts, ends = trace.graph.starts, trace.graph.ends
    started, has_start = look_up(ends.entity, starts.entity, starts.timestamp)

    def breach(row: int) -> Breach:
        entity, ended = _name(trace, int(ends.entity[row])), ends.timestamp[row]
        message = (
            f"expected entity {entity} to end at {started[row]} ns or later, and it ends at {ended}"
        )
        return Breach(message, int(ends.offset[row]))

    wrong = np.flatnonzero(has_start & (ends.timestamp < started))
    yield from check_all(int(has_start.sum()), wrong, breach)


@graph_rule("T-TL-ONE-PARENT")
def one_parent(trace: TargetTrace) -> Observations:
    workloads = trace.graph.of_type("workload")
    children = trace.graph.links(LinkType.RETENTION, "child")
    parents = children.where(is_in(children.tail, workloads))
    rows = _conflicts(parents.tail, parents.head)
    rows = rows[np.sort(np.unique(parents.tail[rows], return_index=True)[1])]

    def breach(row: int) -> Breach:
        workload = parents.tail[row]
        layers = np.unique(parents.head[parents.tail == workload]).tolist()
        names = ", ".join(_name(trace, layer) for layer in layers[:3])
        message = (
            f"expected workload {workload} under one layer, and it is under {len(layers)}: {names}"
        )
        return Breach(message, int(parents.offset[row]))

    is_placed = is_in(workloads, parents.tail)
    yield from check_all(int(is_placed.sum()), rows, breach)
    if is_placed.all():
        return
    types = trace.graph.links(LinkType.LABEL, "type")
    orphans = types.where(is_in(types.head, workloads[~is_placed]))
    if not trace.setting.timed:  # A recording can stop between a workload and its link.
        last = trace.stream.frames.offsets_of(PacketType.TIMELINE_MESSAGES)[-1]
        orphans = orphans.where(orphans.offset < last)
    if len(trace.graph.label_guids("child")):
        yield from _never_came(
            trace,
            orphans.offset,
            lambda i: f"expected workload {orphans.head[i]} under one layer, and it is under none",
        )
