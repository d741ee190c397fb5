"""Rules that each GUID of the timeline is declared and unique, and each workload has one layer."""

from collections.abc import Callable
from functools import wraps
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from pipeprof_conformance.judging.observations import (
    Breach,
    Held,
    Observations,
    Undecided,
    check_all,
)
from pipeprof_conformance.support.text import quoted
from pipeprof_conformance.target.stressors import large_loads
from pipeprof_conformance.target.trace import TargetTrace, once_per_trace
from pipeprof_conformance.target.trace.kinds import Kind, conflicts, first_rows, kinds_of
from pipeprof_ref.timeline import (
    STATIC_GUID_BIT,
    GuidSet,
    Links,
    Timeline,
    distinct,
    is_in,
    repeated,
)
from pipeprof_ref.wire import LinkType

from .registry import Rule, rule
from .timeline import Table, tables, unread_messages

SOUND_GUIDS = ("T-TL-GUID-UNIQUE",)
"""If this requirement is broken, the graph that was read may not be the one that the target meant."""
SOUND_LINKS = (*SOUND_GUIDS, "T-TL-LAYOUT/bad-link-type", "T-TL-LINKS", "T-TL-SINGLE")
"""If one of these is broken, a link that seems to be missing may only have been written wrongly."""


def shown(guid: int) -> str:
    """A GUID as text for a finding: in hex if it is static."""
    return hex(guid) if guid >= STATIC_GUID_BIT else str(guid)


def named(trace: TargetTrace, guid: int) -> str:
    """A GUID, with its entity's name if it has one."""
    name = trace.graph.texts_of(np.array([guid], np.uint64), "name")[0]
    return shown(guid) + (f" ({quoted(name)})" if name else "")


def graph_rule(
    requirement: str, builds_on: tuple[str, ...] = (), hidden_by: tuple[str, ...] = ()
) -> Callable[[Rule], Rule]:
    """Declare a rule that applies once timeline messages have come, and needs to read them all."""

    def register(check_graph: Rule) -> Rule:
        @rule(requirement, builds_on=builds_on, hidden_by=hidden_by)
        @wraps(check_graph)
        def if_readable(trace: TargetTrace) -> Observations:
            if len(trace.message_packets):
                reason = unread_messages(trace)
                yield from [Undecided(reason)] if reason else check_graph(trace)

        return if_readable

    return register


def never_came(
    trace: TargetTrace,
    offsets: NDArray[np.int64],
    breach: Callable[[int], str],
    kind: str,
    symptom: str = "",
) -> Observations:
    """A breach for each message at `offsets` that lacks something, unless that may still come."""
    window, due = None, len(offsets)
    failed = (load for load, _ in large_loads(trace.actions) if load.answer.startswith("error"))
    if due and (load := next(failed, None)):  # The target ran out of room, and said so.
        yield Undecided(f"the adapter failed at `{load.line[:60]}`, and {breach(0)}")
        return
    if due and trace.setting.timed and not trace.ending.is_clean_exit:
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
        0,
        range(due),
        lambda i: Breach(
            breach(i), int(offsets[i]), window=window, is_missing=True, symptom=symptom, kind=kind
        ),
    )


@once_per_trace
def _declared(trace: TargetTrace) -> GuidSet:
    kinds = tables(trace.stream.timeline).values()
    return GuidSet(*(group.guid for table in kinds for group in table.groups))


def _with_reused_guids(trace: TargetTrace) -> Timeline:
    """The messages whose GUID is also that of a relationship, an event or another kind of message."""
    timeline = trace.stream.timeline
    repeatable = (timeline.labels.guid, timeline.entities.guid, timeline.event_classes.guid)
    columns = [*map(distinct, repeatable), timeline.events.guid]
    columns += [each.guid for each in timeline.relationships.groups]
    is_all_distinct = len(_declared(trace)) == sum(map(len, columns))
    reused = timeline.labels.guid[:0] if is_all_distinct else repeated(*columns)

    def is_reused(table: Table) -> NDArray[np.bool_]:
        return is_in(table.guid, reused)

    return Timeline(
        timeline.labels.select(is_reused),
        timeline.entities.select(is_reused),
        timeline.event_classes.select(is_reused),
        timeline.relationships.select(is_reused),
        timeline.events.select(is_reused),
        timeline.texts,
    )


@graph_rule("T-TL-REFERENCES")
def references(trace: TargetTrace) -> Observations:
    timeline = trace.stream.timeline
    classes, declared = timeline.event_classes, _declared(trace)
    uses = [(classes.offset, classes.name_guid, np.flatnonzero(~declared.holds(classes.name_guid)))]
    for links in timeline.relationships.groups:
        is_unknown = ~declared.holds(links.attribute)
        is_unknown[is_unknown] = links.attribute[is_unknown] != 0
        uses += [
            (links.offset, links.head, np.flatnonzero(~declared.holds(links.head))),
            (links.offset, links.tail, np.flatnonzero(~declared.holds(links.tail))),
            (links.offset, links.attribute, np.flatnonzero(is_unknown)),
        ]
    offsets = np.concatenate([offsets[rows] for offsets, _, rows in uses])
    guids = np.concatenate([guids[rows] for _, guids, rows in uses])
    # One finding for each GUID, at its first use.
    order = np.argsort(offsets, kind="stable")
    first = order[first_rows(guids[order])]
    if not len(first):
        yield Held(timeline.relationships.size + classes.size)

    def message(index: int) -> str:
        return (
            f"expected a declaration of GUID {shown(int(guids[first[index]]))}, and there is none"
        )

    yield from never_came(
        trace, offsets[first], message, kind="undeclared-guid", symptom="T-TL-STRUCTURE"
    )


@graph_rule("T-TL-GUID-UNIQUE")
def unique_guids(trace: TargetTrace) -> Observations:
    timeline = trace.stream.timeline
    labels, classes = timeline.labels, timeline.event_classes
    reused = _with_reused_guids(trace)
    links, events = reused.relationships, reused.events
    types = trace.graph.links(LinkType.LABEL, "type")

    def report(
        kind: str, got: str, table: Table | Links, guids: NDArray[np.uint64], rows: NDArray[np.intp]
    ) -> Observations:
        def breach(row: int) -> Breach:
            message = f"expected GUID {shown(int(guids[row]))} to mean one thing, and it {got}"
            return Breach(message, int(table.offset[row]), kind=kind)

        yield from check_all(0, rows, breach)

    yield Held(sum(timeline.counts().values()))
    rows = conflicts(labels.guid, labels.text)
    yield from report("two-texts", "has two texts", labels, labels.guid, rows)
    rows = conflicts(classes.guid, classes.name_guid)
    yield from report("two-names", "has two names", classes, classes.guid, rows)
    rows = conflicts(types.head, types.tail)
    yield from report("two-types", "has two types", types, types.head, rows)
    rows = conflicts(links.guid, links.link_type, links.head, links.tail, links.attribute)
    yield from report("two-relationships", "is two relationships", links, links.guid, rows)
    rows = conflicts(events.guid, events.timestamp, events.thread_id)
    yield from report("two-events", "is two events", events, events.guid, rows)
    for (kind, table), (other_kind, other) in combinations(tables(reused).items(), 2):
        got, rows = (
            f"is both {kind} and {other_kind}",
            np.flatnonzero(is_in(table.guid, other.guid)),
        )
        yield from report("two-message-types", got, table, table.guid, rows)


@graph_rule("T-TL-ONE-PARENT", builds_on=SOUND_LINKS)
def one_parent(trace: TargetTrace) -> Observations:
    workloads = trace.graph.of_type("workload")
    children = trace.graph.links(LinkType.RETENTION, "child")
    # A parent of a type with no specified meaning, such as a vendor's core, is no second layer.
    is_other = kinds_of(trace).ends_of("child")[0] == Kind.OTHER
    parents = children.where(is_in(children.tail, workloads) & ~is_other)
    rows = conflicts(parents.tail, parents.head)
    rows = rows[first_rows(parents.tail[rows])]

    def breach(row: int) -> Breach:
        workload = parents.tail[row]
        layers = np.unique(parents.head[parents.tail == workload]).tolist()
        names = ", ".join(named(trace, layer) for layer in layers[:3])
        names += f", and {len(layers) - 3:,} more" if len(layers) > 3 else ""
        message = (
            f"expected workload {workload} under one layer, and it is under {len(layers)}: {names}"
        )
        return Breach(message, int(parents.offset[row]), kind="several-layers")

    is_placed = is_in(workloads, parents.tail)
    yield from check_all(int(is_placed.sum()), rows, breach)
    if is_placed.all():
        return
    types = trace.graph.links(LinkType.LABEL, "type")
    orphans = types.where(is_in(types.head, workloads[~is_placed]))
    if not trace.setting.timed:  # A recording can stop between a workload and its link.
        last = trace.message_packets[-1]
        orphans = orphans.where(orphans.offset < last)
    if len(trace.graph.label_guids("child")):
        yield from never_came(
            trace,
            orphans.offset,
            lambda i: f"expected workload {orphans.head[i]} under one layer, and it is under none",
            kind="no-layer",
            symptom="T-TL-STRUCTURE",
        )
