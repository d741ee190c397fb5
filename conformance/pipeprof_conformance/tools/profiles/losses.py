"""Says what a stream has lost: bytes that can't be read, and inferences that left no trace."""

from bisect import bisect
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from pipeprof_conformance.support.text import plural
from pipeprof_conformance.target.trace.actions import INFERENCES_RUN
from pipeprof_ref.stream import Stream
from pipeprof_ref.timeline import Graph, Spans, is_in
from pipeprof_ref.wire import PacketType

from .counters import Series
from .finished import Ends


class Switch(NamedTuple):
    """A host's command that activates or deactivates the timeline."""

    offset: int
    """How many bytes the target had sent by then."""
    turns_on: bool


def unreadable_parts(stream: Stream, base: int) -> Iterator[str]:
    """A warning for each way in which the stream is damaged. `base` is its offset in its file."""
    for gap in (each for each in stream.gaps if each.kind == "cut"):
        yield (
            f"The capture is cut off at byte {base + gap.start:,}, and is read up to there: "
            f"{gap.reason}."
        )
    places = [gap.start for gap in stream.gaps if gap.kind == "garbled"]
    places += [flaw.position for flaw in stream.flaws]
    if places:
        yield (
            f"The capture is unreadable in {plural(len(places), 'place')}, first at byte "
            f"{base + min(places):,}, so figures may be too low. `pipeprof check` says more."
        )
    if refusal := stream.refusal:
        yield f"Reading stopped at byte {base + refusal.offset:,}: {refusal.reason}."


def missing_inferences(
    stream: Stream,
    graph: Graph,
    ends: Ends,
    series: Sequence[Series],
    shown: int,
    switches: Sequence[Switch] | None,
) -> str:
    """A warning if more inferences were counted while the timeline was on than the `shown` ones.

    `switches` are in order. They are None for a capture, which doesn't have the host's commands.
    """
    counter = next((e for e in series if e.name == INFERENCES_RUN and e.is_delta), None)
    if counter is None:
        return ""
    samples = np.flatnonzero(stream.captures.uid == counter.uid)
    offsets, values = stream.captures.offset[stream.captures.rows_of(samples)], counter.values
    end_offsets, end_times = ends.offset, ends.timestamp

    counted, early, may_be_under_way = 0, 0, bool(values[-1])
    for start, stop in _stretches_on(stream, switches):
        first, last = np.searchsorted(offsets, [start, stop]).tolist()
        if first < last:
            # The first sample also counts any inferences from before the timeline came on.
            ended = slice(*np.searchsorted(end_offsets, [start, offsets[first]]).tolist())
            reported = int(np.count_nonzero(end_times[ended] <= counter.timestamps[first]))
            unreported = max(int(values[first]) - reported, 0)
            counted += int(values[first:last].sum())
            if first == 0 and _saw_every_load(graph, start, int(counter.timestamps[0])):
                early = unreported
            else:
                counted -= unreported
                may_be_under_way |= bool(unreported)
    # An inference that is under way as the timeline or the capture starts or ends is no loss.
    if (missing := counted - shown) <= may_be_under_way:
        return ""
    warning = (
        f"The timeline is missing {plural(missing, 'inference')}: it has {shown:,}, and the "
        f"counter `{INFERENCES_RUN}` has {counted:,} for the same time."
    )
    last_message = stream.frames.offsets_of(PacketType.TIMELINE_MESSAGES)[-1:].sum()
    if switches is None and missing <= values[offsets > last_message].sum():
        return f"{warning} The target lost them, unless its host turned the timeline off early."
    if missing <= early:
        return f"{warning} The target lost them, unless they ran before the timeline came on."
    return f"{warning} The target lost them."


def missing_in_folder(series: Sequence[Series], inferences: Sequence[Spans]) -> str:
    """The same for gatord's folder, where the timeline is on for as long as the counters are.

    Each target's first sample can count what ran before, so only what follows the first report counts.
    """
    counter = next((e for e in series if e.name == INFERENCES_RUN and e.is_delta), None)
    if counter is None or not (firsts := [e.end.min() for e in inferences if len(e.end)]):
        return ""
    later = counter.timestamps[counter.timestamps > max(firsts)]
    if not len(later):
        return ""
    counted = int(counter.values[counter.timestamps > later.min()].sum())
    shown = sum(int(np.count_nonzero(each.end > max(firsts))) for each in inferences)
    if (missing := counted - shown) <= len(inferences):  # One of each may be under way at the end.
        return ""
    lost = plural(missing, "inference")
    return f"The timeline is missing at least {lost} that `{INFERENCES_RUN}` has counted."


def _saw_every_load(graph: Graph, since_offset: int, first_sample_time: int) -> bool:
    """Whether the networks were loaded with the timeline on, and so can't have run before it was.

    A target reports a network's start as it loads it, and needn't on a later activation.
    """
    networks, starts = graph.of_type("network"), graph.starts
    loads = is_in(starts.entity, networks) & (starts.offset > since_offset)
    is_before_sample = starts.timestamp[loads] <= first_sample_time
    return bool(is_before_sample.any() and is_in(networks, starts.entity[loads]).all())


def _stretches_on(stream: Stream, switches: Sequence[Switch] | None) -> Iterator[tuple[int, int]]:
    """The offsets between which the timeline was on.

    An activation brings a timeline directory and then messages. A directory alone shows nothing,
    since Arm NN sends one with every ack.
    """
    starts = stream.frames.offsets_of(PacketType.TIMELINE_DIRECTORY).tolist()
    messages = stream.frames.offsets_of(PacketType.TIMELINE_MESSAGES)
    for start, stop in pairwise([*starts, len(stream.data)]):
        own = messages[slice(*np.searchsorted(messages, [start, stop]))]
        if not len(own):
            continue
        if switches is None:
            # If it came on again, it went off at some time after its last message.
            yield start, stop if own[-1] == messages[-1] else int(own[-1])
            continue
        earlier = bisect(switches, start, key=lambda each: each.offset)
        if not earlier or switches[earlier - 1].turns_on:
            yield (
                start,
                min(stop, next((e.offset for e in switches[earlier:] if not e.turns_on), stop)),
            )
