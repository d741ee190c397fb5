"""Reads a long stream a window at a time, and drops the messages of the inferences that are finished.

What is left is a short stream with the same networks, samples and violations, which is judged as any
other. If that can't be had, the stream is read whole. So the size of a window changes no result.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from pipeprof_conformance.judging.direction import Direction
from pipeprof_conformance.judging.observations import Breach
from pipeprof_conformance.judging.transcript import Transcript
from pipeprof_conformance.target.rules import observe
from pipeprof_conformance.target.trace import TargetTrace
from pipeprof_ref.stream import SPECIFIED_DIALECT, Stream, read_batches
from pipeprof_ref.timeline import Graph, Timeline, distinct

from .finished import Finished, Guids, split_finished
from .inferences import whole_inferences
from .violations import BEAR_ON_FIGURES

WHOLE_UP_TO = 32 << 20
"""A stream of up to so many bytes is read whole, which is faster."""
WINDOW = 4 << 20
"""In bytes. It grows with the stream, so that there are at most `MAX_WINDOWS`."""
MAX_WINDOWS = 256
MAX_LEFT = 1_000_000
"""With more messages left over, reading the stream whole takes less memory."""

_OF_THE_TIMELINE = {each for each in BEAR_ON_FIGURES if each.startswith("T-TL-")}


def read_in_windows(
    transcript: Transcript, connection: int, progress: Callable[[int], None] | None = None
) -> tuple[Stream, Finished | None] | None:
    """The stream without its finished inferences, and those. None if it has to be read whole."""
    data = Direction(transcript, "target", connection).data
    # The rules compare an adapter's lines with every inference, so none could be dropped.
    if len(data) <= WHOLE_UP_TO or transcript.setting.driven:
        return None
    window = max(WINDOW, len(data) // MAX_WINDOWS)
    parts: list[Timeline] = []
    finished: Finished | None = None
    dropped, start, due = _GuidRanges(), 0, window

    def breaches(stream: Stream) -> set[tuple[str, str, int | None]]:
        trace = TargetTrace(transcript, connection, stream=stream)
        observed = observe(trace, _OF_THE_TIMELINE)
        # It refers to itself, and would hold the window until the collector runs.
        vars(trace).clear()
        return {
            (id_, e.kind, e.offset) for id_, all_ in observed for e in all_ if isinstance(e, Breach)
        }

    for stream, end in read_batches(data, compact=True, progress=progress):
        may_be_misread = transcript.setting.timed and any(e.kind == "garbled" for e in stream.gaps)
        if may_be_misread or stream.dialect != SPECIFIED_DIALECT:
            return None
        if dropped.are_mentioned_in(stream.timeline):
            return None
        parts.append(stream.timeline)
        if end >= due:
            parts, due = [Timeline.merged(parts)], end + window * 7 // 8
            held = replace(stream, timeline=parts[0])
            split = split_finished(held, start, stop := end - window // 8)
            rest = replace(stream, timeline=split.rest)
            left_out = split.left_out and whole_inferences(rest, Graph(split.rest)).left_out
            if left_out == split.left_out and breaches(held) == breaches(rest):
                parts = [split.rest]
                (finished := finished or Finished(split)).add(split, end / len(data))
                dropped.add(split.guids)
            else:  # These inferences are the evidence of a violation or a loss, and stay.
                start = stop
            if sum(parts[0].counts().values()) > MAX_LEFT:
                return None
    return replace(stream, timeline=Timeline.merged(parts)), finished


class _GuidRanges:
    """A set of GUIDs, which takes hardly any room if they count up."""

    def __init__(self) -> None:
        self._firsts = self._lasts = np.empty(0, np.uint64)

    def add(self, guids: Guids) -> None:
        if len(guids := distinct(guids)):
            is_gap = np.diff(guids) > 1
            # Sorted apart, the firsts and the lasts still cover the same GUIDs.
            self._firsts = np.sort(np.append(self._firsts, guids[np.append(True, is_gap)]))
            self._lasts = np.sort(np.append(self._lasts, guids[np.append(is_gap, True)]))

    def are_mentioned_in(self, timeline: Timeline) -> bool:
        links = timeline.relationships
        tables = (
            timeline.labels,
            timeline.entities,
            timeline.event_classes,
            timeline.events,
            links,
        )
        columns = [*(each.guid for each in tables), links.head, links.tail, links.attribute]
        for column in columns if len(self._firsts) else ():
            near = column[(self._firsts[0] <= column) & (column <= self._lasts[-1])]
            if (self._firsts.searchsorted(near, "right") > self._lasts.searchsorted(near)).any():
                return True
        return False
