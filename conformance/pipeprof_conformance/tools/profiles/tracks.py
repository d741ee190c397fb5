"""Puts each inference and execution on a track where it crosses no other.

A trace viewer takes one slice that lies inside another for its child, and mishandles two that
cross. So a track holds one inference at a time, with one of that inference's layers at a time
inside it. What overlaps on a thread, as under asyncio, goes to further tracks of that thread.
"""

import heapq
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pipeprof_ref.timeline import Spans, rows_in

from .inferences import in_lots, spans_where
from .profile import Profile


@dataclass(frozen=True)
class Layout:
    inferences: NDArray[np.int32]
    """The track of each, as an index into `tracks`."""
    executions: NDArray[np.int32]
    tracks: list[tuple[int, int]]
    """Each track's thread id, and its number within that thread, from 0."""


def lay_out(profile: Profile) -> Layout:
    inferences, executions = profile.inferences, profile.executions
    parents = rows_in(executions.parent, inferences.guid)
    is_nested = np.zeros(len(parents), np.bool_)
    for rows in in_lots(parents):
        is_nested[rows] = _which_are_nested(
            spans_where(executions, rows), inferences, parents[rows]
        )

    loose = spans_where(executions, ~is_nested)
    thread, start, end = (
        np.concatenate([getattr(inferences, each), getattr(loose, each)])
        for each in ("thread_id", "start", "end")
    )
    threads: dict[int, _Tracks] = defaultdict(_Tracks)
    tracks: dict[tuple[int, int], int] = {}
    track = np.empty(len(start), np.int32)
    for rows in np.array_split(np.lexsort((~end, start)), 1 + len(start) // 10_000):
        columns = (each[rows].tolist() for each in (thread, start, end))
        track[rows] = [
            tracks.setdefault((thread_id, threads[thread_id].take(begins, ends)), len(tracks))
            for thread_id, begins, ends in zip(*columns, strict=True)
        ]
    of_inferences, of_loose = np.split(track, [len(inferences.guid)])
    of_executions = of_inferences[parents]
    of_executions[~is_nested] = of_loose
    return Layout(of_inferences, of_executions, list(tracks))


def _which_are_nested(
    executions: Spans, inferences: Spans, parents: NDArray[np.int32]
) -> NDArray[np.bool_]:
    """A mask of the executions that lie within their inference, on its thread, and overlap no other."""
    ends = np.maximum(executions.end, executions.start + np.uint64(1))
    is_nested: NDArray[np.bool_] = executions.thread_id == inferences.thread_id[parents]
    is_nested &= executions.start >= inferences.start[parents]
    is_nested &= ends <= inferences.end[parents]
    rows = np.flatnonzero(is_nested)
    rows = rows[np.lexsort((~ends[rows], executions.start[rows], parents[rows]))]
    starts, ends, parents = executions.start[rows], ends[rows], parents[rows]
    overlaps = (parents[1:] == parents[:-1]) & (starts[1:] < ends[:-1])
    doubtful = np.isin(parents, parents[1:][overlaps])
    busy_until: dict[int, int] = {}
    columns = (column[doubtful].tolist() for column in (rows, parents, starts, ends))
    for row, parent, start, end in zip(*columns, strict=True):
        if start < busy_until.get(parent, 0):
            is_nested[row] = False
        else:
            busy_until[parent] = end
    return is_nested


def tracks_of(starts: list[int], ends: list[int]) -> list[int]:
    """For each of these spans, which are in the order of their starts, a track on which it crosses none."""
    tracks = _Tracks()
    return list(map(tracks.take, starts, ends))


class _Tracks:
    """The tracks of one thread."""

    def __init__(self) -> None:
        self._free: list[int] = []
        self._busy: list[tuple[int, int]] = []

    def take(self, start: int, end: int) -> int:
        """The lowest track that is free from `start` on. Call it in the order of the starts."""
        while self._busy and self._busy[0][0] <= start:
            heapq.heappush(self._free, heapq.heappop(self._busy)[1])
        number = heapq.heappop(self._free) if self._free else len(self._busy)
        # One that takes no time would pass for the child of any other that starts with it.
        heapq.heappush(self._busy, (max(end, start + 1), number))
        return number
