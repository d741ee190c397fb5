"""The rule that each entity in the timeline has all its parts, such as a name or an end, once due.

A stream can be cut anywhere, and a deactivation can come in the middle of an inference. So a part
is due only when the target has moved on to a later inference, or has had its deadline.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipeprof_conformance.judging.observations import (
    Breach,
    Held,
    Observations,
    check_all,
    kind_name,
)
from pipeprof_conformance.model.thresholds import MANY_RUNS, SHARE_NEVER_WRITTEN
from pipeprof_conformance.target.trace import TargetTrace
from pipeprof_conformance.target.trace.actions import INFERS, LOADS
from pipeprof_conformance.target.trace.activations import timeline_during
from pipeprof_conformance.target.trace.kinds import SPECIFIED, Kind, kinds_of
from pipeprof_ref.timeline import Links, is_in, look_up
from pipeprof_ref.wire import LinkType, PacketType

from .graph import SOUND_LINKS, graph_rule, named
from .schema import OWNERS

_RUNS = (Kind.INFERENCE, Kind.WORKLOAD_EXECUTION)


class _Lacking(NamedTuple):
    """The entities of one kind that lack the same part."""

    kind: Kind
    part: str
    things: Links
    """The entities are the heads, and the offsets are where they are first seen."""


@graph_rule("T-TL-PARTS", builds_on=SOUND_LINKS)
def nothing_lacks_a_part(trace: TargetTrace) -> Observations:
    lacking = [each for each in _lacking(trace) if len(each.things.head)]
    things = sum(len(kinds_of(trace).declarations(kind).head) for kind in SPECIFIED[1:])
    yield Held(max(things - sum(len(each.things.head) for each in lacking), 0))
    for each in lacking:
        yield from _breaches_if_due(trace, each)


def _lacking(trace: TargetTrace) -> Iterator[_Lacking]:
    graph, kinds = trace.graph, kinds_of(trace)

    def without(kind: Kind, part: str, have: NDArray[np.uint64]) -> _Lacking:
        things = kinds.declarations(kind)
        return _Lacking(kind, part, things.where(~is_in(things.head, have)))

    yield without(Kind.LAYER, "name", graph.links(LinkType.LABEL, "name").head)
    yield without(Kind.WORKLOAD, "backend", graph.links(LinkType.LABEL, "backendId").head)
    for owner, attribute, kind in OWNERS:  # An untyped owner is reported as lacking a type.
        links, (heads, _) = graph.links(LinkType.RETENTION, attribute), kinds.ends_of(attribute)
        yield without(kind, str(owner), links.tail[(heads == owner) | (heads == Kind.UNTYPED)])
    for kind in _RUNS:
        yield without(kind, "start", graph.links(LinkType.EXECUTION, "start_of_life").head)
        yield without(kind, "end", graph.links(LinkType.EXECUTION, "end_of_life").head)
    for attribute in ("child", "connection", "execution_of"):
        links, (heads, tails) = graph.links(LinkType.RETENTION, attribute), kinds.ends_of(attribute)
        for ends, own, other in ((links.head, heads, tails), (links.tail, tails, heads)):
            rows = np.flatnonzero(
                (own == Kind.UNTYPED) & (other != Kind.UNTYPED) & (other != Kind.OTHER)
            )
            rows = rows[is_in(ends[rows], trace.stream.timeline.entities.guid)]
            yield _Lacking(Kind.UNTYPED, "type", Links(links.offset[rows], ends[rows], ends[rows]))


def _breaches_if_due(trace: TargetTrace, lacking: _Lacking) -> Observations:
    kind, part, things = lacking
    is_due = _has_moved_on(trace, kind, things.offset)
    if part == "end" and is_due.any():
        is_due &= _is_over(trace, kind, things.head)
    what = "entity" if kind is Kind.UNTYPED else str(kind)

    def message(row: int) -> str:
        return f"expected the {part} of {what} {named(trace, int(things.head[row]))}, and none came"

    window = None
    if not is_due.any() and (since := _due_since(trace, part, int(things.offset[0]))):
        is_due[0] = trace.ending.is_clean_exit or bool(window := trace.waited_since(since))
        if not is_due[0]:
            yield trace.not_yet(f"{message(0)} so far")
    symptom = "T-TL-COMPLETE" if kind in _RUNS else "T-TL-STRUCTURE"
    # Lost packets remove a part here and there. A part that hardly ever comes was never written.
    total = len(kinds_of(trace).declarations(kind).head) if kind in _RUNS else 0
    is_never_written = total >= MANY_RUNS and is_due.sum() > SHARE_NEVER_WRITTEN * total
    yield from check_all(
        0,
        np.flatnonzero(is_due),
        lambda row: Breach(
            message(row),
            int(things.offset[row]),
            window=window,
            is_missing=not is_never_written,
            symptom=symptom,
            kind=kind_name(what, "without", part),
        ),
    )


def _stretch_of(trace: TargetTrace, offsets: NDArray[np.int64]) -> NDArray[np.intp]:
    """How many timeline directories precede each offset. Between two, the timeline stayed on."""
    return np.searchsorted(trace.stream.frames.offsets_of(PacketType.TIMELINE_DIRECTORY), offsets)


def _has_moved_on(trace: TargetTrace, kind: Kind, offsets: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Whether the report at each offset is over, with no timeline directory since.

    One thread ends a report before it begins an inference on that network in a later packet.
    Several threads can mix their packets, so then the deadline must have passed.
    """
    packets = trace.message_packets
    kinds, events, last = kinds_of(trace), trace.stream.timeline.events, np.iinfo(np.int64).max
    if not len(events.offset):
        return np.zeros(len(offsets), np.bool_)
    next_packet = np.append(packets, last)[np.searchsorted(packets, offsets)]

    # The first event that is stamped more than the deadline after the next packet's first.
    latest = np.maximum.accumulate(events.timestamp.astype(float))
    then = np.append(latest, np.inf)[np.searchsorted(events.offset, next_packet)]
    later = np.searchsorted(latest, then + trace.transcript.deadline, "right")
    following = np.append(events.offset, last)[later]
    if (events.thread_id == events.thread_id[0]).all():
        begun = kinds.declarations(Kind.INFERENCE).offset
        inference = np.append(begun, last)[np.searchsorted(begun, next_packet)]
        networks = kinds.declarations(Kind.NETWORK)
        if kind not in _RUNS and len(networks.offset):
            runs = kinds.links(Kind.NETWORK, "execution_of", Kind.INFERENCE)
            newest = networks.head[np.maximum(np.searchsorted(networks.offset, offsets) - 1, 0)]
            last_run, has_run = look_up(newest, runs.head[::-1], runs.offset[::-1])
            inference[~has_run | (last_run < next_packet)] = last
        following = np.minimum(following, inference)
    is_same_stretch = np.equal(_stretch_of(trace, following), _stretch_of(trace, offsets))
    has_moved_on: NDArray[np.bool_] = (following != last) & is_same_stretch
    return has_moved_on


def _is_over(trace: TargetTrace, kind: Kind, things: NDArray[np.uint64]) -> NDArray[np.bool_]:
    """Whether the next inference on the same network and thread has overtaken each entity's own."""
    graph, kinds = trace.graph, kinds_of(trace)
    starts, ends = graph.starts, graph.ends
    parts = kinds.links(Kind.INFERENCE, "child", Kind.WORKLOAD_EXECUTION)
    runs = kinds.links(Kind.NETWORK, "execution_of", Kind.INFERENCE)
    runs = runs.where(is_in(runs.tail, starts.entity))
    started, _ = look_up(runs.tail, starts.entity, starts.timestamp)
    threads, _ = look_up(runs.tail, starts.entity, starts.thread_id)
    last_event, has_ended_work = started.copy(), is_in(runs.tail, ends.entity)
    rows, is_placed = look_up(parts.head, runs.tail, np.arange(len(started)))
    for moments in (starts, ends):
        times, is_timed = look_up(parts.tail, moments.entity, moments.timestamp)
        np.maximum.at(last_event, rows[is_placed & is_timed], times[is_placed & is_timed])
    has_ended_work[rows[is_placed & is_timed]] = True
    groups = (_stretch_of(trace, runs.offset), runs.head, threads)
    order = np.lexsort((started, *groups))
    this, following = order[:-1], order[1:]
    is_overtaken = started[following] >= last_event[this]
    for column in groups:
        is_overtaken &= column[this] == column[following]
    # Work can be queued, so the next inference must have ended something, or be overtaken itself.
    is_overtaken &= has_ended_work[following] | np.append(is_overtaken[1:], False)
    over = runs.tail[this[is_overtaken]]
    return is_in(things, over if kind is Kind.INFERENCE else parts.tail[is_in(parts.head, over)])


def _due_since(trace: TargetTrace, part: str, offset: int) -> int | None:
    """In a live test, when the deadline for a part starts to run. None if the part need never come."""
    if not trace.setting.timed:
        return None
    if trace.setting.driven:
        work = [each for each in trace.actions if each.verb in (*LOADS, *INFERS, "unload")]
        is_sure = (e.answer == "unsupported" or timeline_during(trace, e) is not None for e in work)
        return (
            max(trace.last_message, *(e.answered or 0 for e in work), 0) if all(is_sure) else None
        )
    toggles = (each for each in trace.exchanges if each.command.meant in ("activate", "deactivate"))
    answers = [reply.offset for each in toggles for reply in each.replies.values()]
    is_on_since = trace.exchanges and trace.exchanges[-1].after.timeline
    if part == "end" or not is_on_since or max(answers, default=0) > offset:
        return None  # An inference can take any time, and a deactivation can cut a report short.
    return trace.target.time_of(offset)
