"""Rules that compare the times of events with each other, and with the clocks that we can see."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, combinations, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipeprof_conformance.judging.observations import (
    Breach,
    Held,
    Observations,
    Undecided,
    check_all,
    kind_name,
)
from pipeprof_conformance.judging.transcript import MILLISECOND
from pipeprof_conformance.model.thresholds import (
    ALL_PAIRS,
    CLEAR_OF_A_DEACTIVATION,
    CLOCK_TOLERANCE,
    COARSEST_TICK,
    DRIFT,
    FINEST_TICK,
    MAX_COMPARISONS,
    OUT_OF_STEP,
    SAMPLES_FOR_A_UNIT,
    TIME_FOR_A_UNIT,
)
from pipeprof_conformance.support.text import seconds
from pipeprof_conformance.target.trace import TargetTrace
from pipeprof_conformance.target.trace.actions import Action
from pipeprof_conformance.target.trace.activations import activations, timeline_during
from pipeprof_conformance.target.trace.comparison import comparison_of
from pipeprof_conformance.target.trace.differences import inferences_with_actions
from pipeprof_conformance.target.trace.kinds import Kind, kinds_of, layers_of_workloads
from pipeprof_conformance.target.trace.shapes import pairings
from pipeprof_ref.timeline import Links, Spans, distinct, is_in, look_up, rows_in

from .graph import SOUND_LINKS, graph_rule, named
from .registry import rule

_LOTS, _SMALLEST_LOT = 16, 100_000


_SPANS = {
    Kind.INFERENCE: "an inference",
    Kind.UNTYPED: "a span with no type",
    Kind.OTHER: "a span of the target's own type",
}
_SOUND_TIMES = (*SOUND_LINKS, "T-TL-LIFETIME")


@graph_rule("T-TL-LIFETIME", builds_on=SOUND_LINKS)
def lifetimes(trace: TargetTrace) -> Observations:
    starts, ends = trace.graph.starts, trace.graph.ends
    started, has_start = look_up(ends.entity, starts.entity, starts.timestamp)

    def breach(row: int) -> Breach:
        entity, ended = named(trace, int(ends.entity[row])), ends.timestamp[row]
        message = (
            f"expected entity {entity} to end at {started[row]} ns or later, and it ends at {ended}"
        )
        return Breach(message, int(ends.offset[row]), kind="end-before-start")

    wrong = np.flatnonzero(has_start & (ends.timestamp < started))
    yield from check_all(int(np.count_nonzero(has_start)), wrong, breach)


@graph_rule("T-TL-NESTING", builds_on=_SOUND_TIMES)
def parts_lie_within_the_whole(trace: TargetTrace) -> Observations:
    nested = [(Kind.INFERENCE, "child", Kind.WORKLOAD_EXECUTION)]
    if not trace.setting.driven:  # With an adapter, a network's life is known and is judged itself.
        nested.append((Kind.NETWORK, "execution_of", Kind.INFERENCE))
    for whole, attribute, part in nested:
        links = kinds_of(trace).links(whole, attribute, part)
        yield from _within(trace, links, whole, part, "start")
        yield from _within(trace, links, whole, part, "end")


def _within(trace: TargetTrace, links: Links, whole: Kind, part: Kind, event: str) -> Observations:
    moments = trace.graph.starts if event == "start" else trace.graph.ends
    outer, has_outer = look_up(links.head, moments.entity, moments.timestamp)
    inner, has_inner = look_up(links.tail, moments.entity, moments.timestamp)
    is_timed = has_outer & has_inner

    def breach(row: int) -> Breach:
        expected = f"{part!s} {links.tail[row]} to lie within {whole!s} {links.head[row]}"
        by = seconds(abs(int(inner[row]) - int(outer[row])))
        got = f"{event}s {by} {'earlier' if event == 'start' else 'later'}"
        return Breach(
            f"expected {expected}, and it {got}",
            int(links.offset[row]),
            kind=kind_name(part, event, "outside"),
        )

    is_outside = inner < outer if event == "start" else inner > outer
    yield from check_all(
        int(np.count_nonzero(is_timed)), np.flatnonzero(is_timed & is_outside), breach
    )


@graph_rule("T-TL-ORDER", builds_on=(*_SOUND_TIMES, "T-TL-CYCLE"))
def a_layer_starts_after_its_inputs(trace: TargetTrace) -> Observations:
    kinds, executions = kinds_of(trace), trace.graph.executions
    links = kinds.links(Kind.LAYER, "connection", Kind.LAYER)
    layers = distinct(np.concatenate([links.head, links.tail]))
    working, row_of = layers_of_workloads(trace)
    layer = np.append(rows_in(working, layers), np.int32(-1))[row_of.get(executions.subject)]
    # An unfinished execution may be the earliest of its layer, so its inference is left out.
    parts = kinds.links(Kind.INFERENCE, "child", Kind.WORKLOAD_EXECUTION)
    unfinished = parts.head[~is_in(parts.tail, executions.guid)]
    is_judged = (layer >= 0) & ~is_in(executions.parent, unfinished)
    first, feeders = _feeders(links, layers)
    compared = 0
    found = []  # The executions that start too early, each paired with that of an input.
    for rows in _by_inference(executions, is_judged):
        # Each execution goes under a key that stands for its inference and its layer.
        inferences, own = executions.parent[rows], layer[rows]
        base = rows_in(inferences, distinct(inferences)).astype(np.int64) * len(layers)
        keys, starts = (base + own).view(np.uint64), executions.start[rows]
        inputs = np.diff(first)[own]
        if inputs.sum() > MAX_COMPARISONS:
            yield Undecided("its layers have more inputs than are compared", is_firm=True)
            return
        some = np.repeat(np.arange(len(own)), inputs)  # Each execution, once for each input.
        feeder = feeders[np.arange(len(some)) + (first[own + 1] - inputs.cumsum())[some]]
        earliest = rows_in((base[some] + feeder).view(np.uint64), keys)
        wrong = np.flatnonzero((earliest >= 0) & (starts[some] < starts[earliest]))
        compared += int(np.count_nonzero(earliest >= 0))
        found.append(np.stack([rows[some[wrong]], rows[earliest[wrong]]], axis=1))

    def breach(pair: NDArray[np.intp]) -> Breach:
        early, source = (named(trace, int(layers[each])) for each in layer[pair])
        by = seconds(int(np.ptp(executions.start[pair])))
        guid, starts = executions.guid[pair[0]], trace.graph.starts
        expected = f"layer {early} to start after {source}, which feeds it"
        message = f"expected {expected}, and execution {guid} starts {by} before"
        offset = int(starts.offset[starts.entity == guid][0])
        return Breach(message, offset, kind="start-before-input")

    pairs = np.concatenate(found)
    in_order = np.lexsort((pairs[:, 0], executions.start[pairs[:, 0]]))
    yield from check_all(compared, pairs[in_order], breach)


def _feeders(
    connections: Links, layers: NDArray[np.uint64]
) -> tuple[NDArray[np.intp], NDArray[np.int64]]:
    """`first` and `feeders`, such that `feeders[first[n] : first[n + 1]]` are the inputs of layer n."""
    heads, tails = (
        rows_in(each, layers).astype(np.int64) for each in (connections.head, connections.tail)
    )
    pairs = distinct((tails * len(layers) + heads).view(np.uint64)).view(np.int64)
    fed, feeders = np.divmod(pairs, max(len(layers), 1))
    return fed.searchsorted(np.arange(len(layers) + 1)), feeders


def _by_inference(executions: Spans, wanted: NDArray[np.bool_]) -> Iterator[NDArray[np.intp]]:
    """The wanted rows, earliest first, in a few batches of whole inferences to save memory."""
    parents = executions.parent
    limits = np.sort(parents[:: max(len(parents) // _LOTS, _SMALLEST_LOT)])[1:].tolist()
    for low, high in pairwise([0, *limits, 1 << 64]):
        rows = np.flatnonzero(wanted & (parents >= low) & (parents < high))
        yield rows[np.argsort(executions.start[rows], kind="stable")]


class _Work(NamedTuple):
    """The first and the last timestamp of the events that one adapter line brought about."""

    action: Action
    first: int
    last: int
    offset: int


def _work(trace: TargetTrace) -> list[_Work]:
    """The event times of each adapter line, for the networks whose pairing is exact and certain."""
    pairs = comparison_of(trace).pairs
    # A network can pass for another of its size, if part of its work is lost or needn't be reported.
    uncertain_sizes = {
        len(loaded.layers)
        for loaded, _, differences in pairs
        if any(each.due for each in differences)
        or any(timeline_during(trace, each) is None for each in loaded.actions)
    }
    moments = defaultdict(list)
    for loaded, reported, differences in pairs:
        is_certain = len(loaded.layers) not in uncertain_sizes and not differences
        if reported and is_certain and reported not in comparison_of(trace).doubtful:
            for action, moment in ((loaded.load, reported.start), (loaded.unload, reported.end)):
                if action and moment:
                    moments[action].append(moment)
            for inference, action in inferences_with_actions(loaded, reported):
                moments[action] += [inference.start, inference.end]
    found = (
        _Work(a, min(some).timestamp, max(some).timestamp, some[0].offset)
        for a, some in moments.items()
    )
    return sorted(found, key=lambda each: each.action.told)


def _shows_the_unit(work: list[_Work]) -> bool:
    return bool(work) and work[-1].action.told - (work[0].action.done or 0) >= TIME_FOR_A_UNIT


def _tick(trace: TargetTrace) -> int:
    """How coarse the clock may be, by the closest two times that events have."""
    steps = np.diff(np.unique(trace.stream.timeline.events.timestamp))
    return max(int(steps.min(initial=COARSEST_TICK)), FINEST_TICK)


@graph_rule("T-TL-TIME", builds_on=_SOUND_TIMES)
def events_are_when_the_work_was_done(trace: TargetTrace) -> Observations:
    """Only differences between times are compared, which allows the clock any one offset."""
    if not comparison_of(trace).pairs:
        return
    work, tick = _work(trace), _tick(trace)
    if wrong := next(_mistimed(work, tick), None) or next(_too_short(trace, tick), None):
        yield wrong
    elif _shows_the_unit(work):
        yield Held(len(work))


def _mistimed(work: list[_Work], tick: int) -> Iterator[Breach]:
    with_the_first = ((work[0], each) for each in work[1:])
    close = combinations(work[:ALL_PAIRS], 2)
    with_itself = zip(work, work, strict=True)
    for earlier, later in chain(with_itself, close, pairwise(work), with_the_first):
        most = (later.action.done or 0) - earlier.action.told
        least = later.action.told - (earlier.action.done or 0)
        stamped, gap = later.last - earlier.first, later.first - earlier.last
        lines = " and ".join(
            f"`{e.line[:60]}`" for e in dict.fromkeys((earlier.action, later.action))
        )
        if stamped > most * (1 + DRIFT) + tick:
            expected = f"the events of {lines} within the {seconds(most)} that the work took"
            message = f"expected {expected}, and they span {seconds(stamped)}"
            yield Breach(message, later.offset, kind="events-too-far-apart")
        elif later is not earlier and gap < least * (1 - DRIFT) - tick:
            expected = f"the events of {lines} at least {seconds(least)} apart, as the work was"
            got = f"are {seconds(gap)} apart" if gap >= 0 else f"go back by {seconds(-gap)}"
            yield Breach(
                f"expected {expected}, and they {got}", later.offset, kind="events-too-close"
            )


def _too_short(trace: TargetTrace, tick: int) -> Iterator[Breach]:
    """A breach for each execution that is shorter than the adapter line `spend` asked for."""
    for loaded, reported, differences in comparison_of(trace).pairs:
        timed = inferences_with_actions(loaded, reported) if reported and not differences else []
        if not reported or not any(action.verb == "spend" for _, action in timed):
            continue
        layers = zip(loaded.layers, next(pairings(loaded.layers, reported.shape), ()), strict=False)
        working = {
            each for plan, layer in layers if plan.backends for each in layer.workloads.tolist()
        }
        for inference, action in timed:
            least = action.number() * MILLISECOND if action.verb == "spend" else 0
            for workload, start, end in inference.executions if least else ():
                if workload in working and end - start < least * (1 - DRIFT) - tick:
                    expected = f"each execution of `{action.line}` to last {seconds(least)}"
                    got = f"that of workload {workload} lasts {seconds(end - start)}"
                    yield Breach(
                        f"expected {expected}, and {got}",
                        inference.start.offset,
                        kind="execution-too-short",
                    )


@graph_rule(
    "T-TL-CLOCK",
    builds_on=_SOUND_TIMES,
    hidden_by=("T-CAP-ORDER", "T-CAP-TIME", "T-CAP-CLOCK", "T-TL-TIME"),
)
def events_share_the_samples_clock(trace: TargetTrace) -> Observations:
    """Compares the ends of inferences, and of the target's own spans, with the samples around them."""
    captures, ends = trace.stream.captures, trace.graph.ends
    if not len(captures):
        return
    is_between = (captures.offset[0] < ends.offset) & (ends.offset < captures.offset[-1])
    kinds = kinds_of(trace).of(ends.entity)
    for kind, thing in _SPANS.items():
        yield from _compare_with_samples(trace, np.flatnonzero(is_between & (kinds == kind)), thing)


def _compare_with_samples(trace: TargetTrace, rows: NDArray[np.intp], thing: str) -> Observations:
    captures, ends = trace.stream.captures, trace.graph.ends
    if not len(rows):
        return
    offsets, times = ends.offset[rows], ends.timestamp[rows]
    before = captures.timestamp[np.searchsorted(captures.offset, offsets) - 1]
    first, last = int(captures.timestamp.min()), int(captures.timestamp.max())
    apart = max(first - int(times.max()), int(times.min()) - last)
    went_by = int(before.max()) - int(before.min())
    if apart > trace.transcript.scaled(OUT_OF_STEP):
        kind = "other-clock"
        got = f"{thing} ends at {times[0]} ns, just after a sample at {before[0]} ns"
    elif (
        times.min() == times.max()
        and went_by > CLOCK_TOLERANCE * TIME_FOR_A_UNIT
        and len(distinct(before)) >= SAMPLES_FOR_A_UNIT
    ):
        kind = "clock-stands-still"
        got = (
            f"{thing} always ends at {times[0]} ns while the samples advance by {seconds(went_by)}"
        )
    else:
        yield Held(len(rows))
        return
    if trace.setting.driven and not _shows_the_unit(_work(trace)):
        yield Undecided("the case doesn't show whether the events are even in nanoseconds")
    else:
        yield Breach(
            f"expected events and samples on one clock, and {got}", int(offsets[0]), kind=kind
        )


@graph_rule("T-TL-CLOCK", builds_on=_SOUND_TIMES, hidden_by=("T-TL-TIME",))
def own_spans_share_the_inferences_clock(trace: TargetTrace) -> Observations:
    """Without samples, the target's own spans are compared with the inferences on either side."""
    ends = trace.graph.ends
    if len(trace.stream.captures):
        return
    kinds = kinds_of(trace).of(ends.entity)
    is_inference = kinds == Kind.INFERENCE
    if not is_inference.any():
        return
    offsets, times = ends.offset[is_inference], ends.timestamp[is_inference]
    is_between = (offsets.min() < ends.offset) & (ends.offset < offsets.max())
    for kind in (Kind.UNTYPED, Kind.OTHER):
        if len(rows := np.flatnonzero(is_between & (kinds == kind))):
            own = ends.timestamp[rows]
            apart = max(int(times.min()) - int(own.max()), int(own.min()) - int(times.max()))
            if apart > trace.transcript.scaled(OUT_OF_STEP):
                got = f"{_SPANS[kind]} ends at {own[0]} ns, and an inference at {times[0]} ns"
                message = f"expected all events on one clock, and {got}"
                yield Breach(message, int(ends.offset[rows[0]]), kind="other-clock")


@rule("T-TL-DEACTIVATE", hidden_by=("T-TL-CLOCK", "T-TL-TIME", "T-CAP-TIME", "T-CAP-ORDER"))
def no_inference_that_began_while_off(trace: TargetTrace) -> Observations:
    """The samples that came while the timeline was off show that time by the target's own clock."""
    captures, starts = trace.stream.captures, trace.graph.starts
    for earlier, later in pairwise(activations(trace) if trace.setting.timed else ()):
        between = [e for e in trace.exchanges if earlier.exchange.command.sent < e.command.sent]
        turned_off = next((e.confirmed for e in between if not e.after.timeline), None)
        turned_on = later.exchange.command.sent
        if not turned_off or turned_off + CLEAR_OF_A_DEACTIVATION >= turned_on:
            continue
        first, last = map(trace.target.length_at, (turned_off + CLEAR_OF_A_DEACTIVATION, turned_on))
        stamps = captures.timestamp[(first <= captures.offset) & (captures.offset < last)]
        if trace.ending.pauses or not len(stamps):  # After a pause, old samples come late.
            continue
        is_inference = is_in(starts.entity, trace.graph.of_type("inference"))
        was_off = (stamps.min() < starts.timestamp) & (starts.timestamp < stamps.max())
        for offset in starts.offset[is_inference & was_off][:1].tolist():
            message = "expected no report of an inference that began while the timeline was off"
            yield Breach(f"{message}, and its start came", offset, kind="began-while-off")
