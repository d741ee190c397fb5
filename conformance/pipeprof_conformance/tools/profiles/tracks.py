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

from pipeprof_ref.timeline import look_up

from .profile import Profile


@dataclass(frozen=True)
class Slices:
    """A profile's inferences and then its executions, as columns."""

    start: NDArray[np.uint64]
    end: NDArray[np.uint64]
    track: NDArray[np.intp]
    """An index into `tracks`."""
    tracks: list[tuple[int, int]]
    """Each track's thread id, and its number within that thread, from 0."""


def lay_out(profile: Profile) -> Slices:
    inferences, executions = profile.inferences, profile.executions
    count = len(inferences.guid)
    start = np.concatenate([inferences.start, executions.start])
    end = np.concatenate([inferences.end, executions.end])
    # One that takes no time would pass for the child of any other that starts with it.
    occupied = np.maximum(end, start + 1)
    thread = np.concatenate([inferences.thread_id, executions.thread_id])
    parents, _ = look_up(executions.parent, inferences.guid, np.arange(count))
    is_nested = _which_are_nested(profile, parents, occupied[count:])

    outermost = np.flatnonzero(np.concatenate([np.ones(count, np.bool_), ~is_nested]))
    outermost = outermost[np.lexsort((~end[outermost], start[outermost]))]
    threads: dict[int, _Tracks] = defaultdict(_Tracks)
    tracks: dict[tuple[int, int], int] = {}
    columns = (column[outermost].tolist() for column in (thread, start, occupied))
    track = np.empty(len(start), np.intp)
    track[outermost] = [
        tracks.setdefault((thread_id, threads[thread_id].take(begins, ends)), len(tracks))
        for thread_id, begins, ends in zip(*columns, strict=True)
    ]
    track[count:][is_nested] = track[parents[is_nested]]
    return Slices(start, end, track, list(tracks))


def _which_are_nested(
    profile: Profile, parents: NDArray[np.intp], ends: NDArray[np.uint64]
) -> NDArray[np.bool_]:
    """A mask of the executions that lie within their inference, on its thread, and overlap no other."""
    inferences, executions = profile.inferences, profile.executions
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
        heapq.heappush(self._busy, (end, number))
        return number
