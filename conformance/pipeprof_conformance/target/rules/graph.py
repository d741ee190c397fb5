"""The graph that a timeline's messages make."""

from collections.abc import Callable
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pipeprof_conformance.judging.tally import Breach, Tally
from pipeprof_conformance.support.text import quoted
from pipeprof_conformance.target.trace import TargetTrace
from pipeprof_ref.timeline import STATIC_GUID_BIT, GuidSet, is_in, look_up
from pipeprof_ref.wire import LinkType, PacketType

from .registry import rule
from .timeline import tables, unread_messages

_Guids = NDArray[np.uint64]


def _shown(guid: int) -> str:
    return hex(guid) if guid >= STATIC_GUID_BIT else str(guid)


def _name(trace: TargetTrace, guid: int) -> str:
    name = trace.graph.texts_of(np.array([guid], np.uint64), "name")[0]
    return _shown(guid) + (f" ({quoted(name)})" if name else "")


def _is_readable(trace: TargetTrace, tally: Tally) -> bool:
    if (reason := unread_messages(trace)) and len(
        trace.stream.frames.offsets_of(PacketType.TIMELINE_MESSAGES)
    ):
        tally.unsure(reason)
    return not reason


def _never_came(
    trace: TargetTrace, tally: Tally, offsets: NDArray[np.int64], breach: Callable[[int], str]
) -> None:
    """Blame the messages at `offsets` for something that could still have come later, if it didn't."""
    window, due = None, len(offsets)
    if due and trace.setting.timed:
        window = trace.waited_since(trace.target.time_of(int(offsets[0])))
        if not window:
            tally.waiting(f"{breach(0)}, so far")
            return
        limit = trace.target.length_at(window[1] - trace.transcript.deadline + 1)
        due = int(np.searchsorted(offsets, limit))
    elif due and trace.stream.gaps:
        tally.unsure(f"the stream is cut off, and {breach(0)}")
        return
    tally.check_all(0, range(due), lambda i: Breach(breach(i), int(offsets[i]), window=window))


@rule("T-TL-REFERENCES")
def references(trace: TargetTrace, tally: Tally) -> None:
    if not _is_readable(trace, tally):
        return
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
        tally.held(len(links.guid) + len(classes.guid))

    def message(index: int) -> str:
        return (
            f"expected a declaration of GUID {_shown(int(guids[first[index]]))}, and there is none"
        )

    _never_came(trace, tally, offsets[first], message)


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


@rule("T-TL-GUID-UNIQUE")
def unique_guids(trace: TargetTrace, tally: Tally) -> None:
    if not _is_readable(trace, tally):
        return
    timeline = trace.stream.timeline
    labels, classes = timeline.labels, timeline.event_classes
    links, events = timeline.relationships, timeline.events
    types = trace.graph.links(LinkType.LABEL, "type")

    def report(got: str, offsets: NDArray[np.int64], guids: _Guids, rows: NDArray[np.intp]) -> None:
        def breach(row: int) -> Breach:
            message = f"expected GUID {_shown(int(guids[row]))} to mean one thing, and it {got}"
            return Breach(message, int(offsets[row]))

        tally.check_all(0, rows, breach)

    tally.held(sum(timeline.counts().values()))
    report("has two texts", labels.offset, labels.guid, _conflicts(labels.guid, labels.text))
    report(
        "has two names", classes.offset, classes.guid, _conflicts(classes.guid, classes.name_guid)
    )
    report("has two types", types.offset, types.head, _conflicts(types.head, types.tail))
    rows = _conflicts(links.guid, links.link_type, links.head, links.tail, links.attribute)
    report("is two relationships", links.offset, links.guid, rows)
    rows = _conflicts(events.guid, events.timestamp, events.thread_id)
    report("is two events", events.offset, events.guid, rows)
    sets = {kind: GuidSet(table.guid) for kind, table in list(tables(timeline).items())[1:]}
    for (kind, table), (other_kind, _) in combinations(tables(timeline).items(), 2):
        rows = np.flatnonzero(sets[other_kind].holds(table.guid))
        report(f"is both {kind} and {other_kind}", table.offset, table.guid, rows)


@rule("T-TL-LIFETIME")
def lifetimes(trace: TargetTrace, tally: Tally) -> None:
    if not _is_readable(trace, tally):
        return
    starts, ends = trace.graph.starts, trace.graph.ends
    started, has_start = look_up(ends.entity, starts.entity, starts.timestamp)

    def breach(row: int) -> Breach:
        entity, ended = _name(trace, int(ends.entity[row])), ends.timestamp[row]
        message = (
            f"expected entity {entity} to end at {started[row]} ns or later, and it ends at {ended}"
        )
        return Breach(message, int(ends.offset[row]))

    wrong = np.flatnonzero(has_start & (ends.timestamp < started))
    tally.check_all(int(has_start.sum()), wrong, breach)


@rule("T-TL-ONE-PARENT")
def one_parent(trace: TargetTrace, tally: Tally) -> None:
    if not _is_readable(trace, tally):
        return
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
    tally.check_all(int(is_placed.sum()), rows, breach)
    if is_placed.all():
        return
    types = trace.graph.links(LinkType.LABEL, "type")
    orphans = types.where(is_in(types.head, workloads[~is_placed]))
    if not trace.setting.timed:  # A recording can stop between a workload and its link.
        last = trace.stream.frames.offsets_of(PacketType.TIMELINE_MESSAGES)[-1]
        orphans = orphans.where(orphans.offset < last)
    if len(trace.graph.label_guids("child")):
        _never_came(
            trace,
            tally,
            orphans.offset,
            lambda i: f"expected workload {orphans.head[i]} under one layer, and it is under none",
        )
