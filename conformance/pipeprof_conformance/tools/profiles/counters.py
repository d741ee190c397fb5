"""Each counter's samples over time."""

import math
from bisect import bisect, bisect_left
from collections import Counter as Tally
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pipeprof_conformance.judging.apc import Apc
from pipeprof_conformance.support.text import quoted
from pipeprof_ref.stream import Stream
from pipeprof_ref.wire import Counter, CounterClass, CounterDirectory


@dataclass(frozen=True)
class Series:
    uid: int | None
    """None in gatord's folder, which keeps no uids."""
    name: str
    """The counter's name, made unique within the stream."""
    units: str | None
    is_delta: bool
    multiplier: float
    timestamps: NDArray[np.uint64]
    values: NDArray[np.uint32]
    """The values as they were sent, without the multiplier."""


def read_series(stream: Stream, warnings: list[str]) -> list[Series]:
    """The counters that have samples, by uid. Each assumption is added to `warnings`."""
    captures = stream.captures
    if not len(captures.uid):
        return []
    order = np.argsort(captures.uid, kind="stable")
    values = captures.value[order]
    timestamps = np.repeat(captures.timestamp, np.diff(captures.first))[order]
    ends = np.cumsum(counts := np.bincount(captures.uid))
    uids = np.flatnonzero(counts).tolist()

    # Only sampled uids are looked up, because one short record can declare 65,536.
    declared: dict[int, Counter] = {}
    unknown = list(uids)
    for directory in dict.fromkeys(each.packet for each in stream.all_of(CounterDirectory)):
        for counter in sorted(directory.counters, key=lambda counter: counter.uid):
            covered = slice(bisect_left(unknown, counter.uid), bisect(unknown, counter.max_uid))
            declared |= dict.fromkeys(unknown[covered], counter)
            del unknown[covered]
    if unknown:
        listed = ", ".join(map(str, unknown[:8])) + (", ..." if unknown[8:] else "")
        warnings.append(f"No directory declares uid {listed}, so such values are shown as sent.")
    declared |= {uid: Counter(uid, uid, f"uid {uid}", "", None, -1) for uid in unknown}

    names = {uid: _name(uid, declared[uid]) for uid in uids}
    uses = Tally(names.values())
    series = []
    for uid in uids:
        counter, rows = declared[uid], slice(ends[uid] - counts[uid], ends[uid])
        name = names[uid] if uses[names[uid]] == 1 else f"{names[uid]} (uid {uid})"
        multiplier = _usable(counter.multiplier, name, warnings)
        is_delta = counter.counter_class == CounterClass.DELTA
        series.append(
            Series(uid, name, counter.units, is_delta, multiplier, timestamps[rows], values[rows])
        )
    return series


def series_in_folder(apc: Apc, warnings: list[str]) -> list[Series]:
    """The counters that have samples, with their times by the targets' clock."""
    series = []
    for (key, core), samples in sorted(apc.samples.items()):
        counter, name = apc.counters[key], apc.name_of(key, core)
        times = np.asarray(samples.times).view(np.uint64) + np.uint64((apc.start or 0) % 2**64)
        multiplier = _usable(counter.multiplier, name, warnings)
        values = np.asarray(samples.values, np.uint32)
        series.append(
            Series(None, name, counter.units, counter.is_delta, multiplier, times, values)
        )
    return series


def _usable(multiplier: float, name: str, warnings: list[str]) -> float:
    if multiplier and math.isfinite(multiplier):
        return multiplier
    warnings.append(f"{quoted(name)} has multiplier {multiplier}, so it is shown as sent.")
    return 1.0


def _name(uid: int, counter: Counter) -> str:
    return counter.name + (f" (core {uid - counter.uid})" if len(counter.uids) > 1 else "")
