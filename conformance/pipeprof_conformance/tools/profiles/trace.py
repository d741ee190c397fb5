"""A profile in Chrome's trace event format, which Perfetto opens.

Times are the target's own, in microseconds with every nanosecond kept. A trace can have millions
of events, so it is made in pieces, and what many events share is turned into JSON once.
"""

import json
import math
from collections.abc import Iterator
from itertools import chain, count, islice

import numpy as np

from .attribution import layer_name
from .counters import Series
from .profile import Part, Profile

_EVENTS_PER_PIECE = 10_000
_LARGEST_ID = 2**31 - 1  # Of a process or a thread, for trace viewers.
_CANDIDATES_SHOWN = 10


def trace_text(profile: Profile) -> Iterator[str]:
    """The pieces of the trace's JSON."""
    metadata, spans = profile.metadata, (profile.inferences, profile.executions)
    pid = metadata.pid if metadata and 0 < metadata.pid <= _LARGEST_ID else 1
    tids = _tids(np.unique(np.concatenate([each.thread_id for each in spans])).tolist())
    process = (metadata and metadata.process_name) or "target"
    other_data = json.dumps({"warnings": profile.warnings})
    yield f'{{"displayTimeUnit": "ns", "otherData": {other_data}, "traceEvents": [\n'
    yield json.dumps({"ph": "M", "name": "process_name", "pid": pid, "args": {"name": process}})
    threads = (
        json.dumps(
            {"ph": "M", "name": "thread_name", "pid": pid, "tid": tid, "args": {"name": name}}
        )
        for name, tid in ((f"thread {thread}", tid) for thread, tid in tids.items())
    )
    counters = (_samples(series, pid) for series in profile.series)
    events = chain(threads, _slices(profile, pid, tids), chain.from_iterable(counters))
    while piece := list(islice(events, _EVENTS_PER_PIECE)):
        yield ",\n" + ",\n".join(piece)
    yield "\n]}\n"


def _tids(threads: list[int]) -> dict[int, int]:
    """Each thread's own id if a viewer can hold it, and otherwise a spare one."""
    used = set(threads)
    spare = (tid for tid in count(1) if tid not in used)
    return {each: each if 0 < each <= _LARGEST_ID else next(spare) for each in threads}


def _slices(profile: Profile, pid: int, tids: dict[int, int]) -> Iterator[str]:
    """Inferences and executions, each before those that lie within it."""
    inferences, executions = profile.inferences, profile.executions
    networks, network_numbers = np.unique(inferences.subject, return_inverse=True)
    kinds = [
        _opening(ph="X", name="inference", cat="inference", pid=pid, args={"network": network})
        for network in networks.tolist()
    ]
    part_numbers = np.empty(len(executions.guid), np.intp)
    for part in profile.parts:
        part_numbers[part.rows] = len(kinds)
        kinds.append(
            _opening(ph="X", name=part.owner.name, cat="layer", pid=pid, args=_about(part))
        )
    numbers = np.concatenate([network_numbers, part_numbers])
    starts = np.concatenate([inferences.start, executions.start])
    ends = np.concatenate([inferences.end, executions.end])
    threads = np.concatenate([inferences.thread_id, executions.thread_id])
    order = np.lexsort((~ends, starts))
    for first in range(0, len(order), _EVENTS_PER_PIECE):
        rows = order[first : first + _EVENTS_PER_PIECE]
        columns = (column[rows].tolist() for column in (numbers, starts, ends, threads))
        for number, start, end, thread in zip(*columns, strict=True):
            times = f'"ts": {_microseconds(start)}, "dur": {_microseconds(end - start)}'
            yield f'{kinds[number]}, "tid": {tids[thread]}, {times}}}'


def _about(part: Part) -> dict[str, object]:
    about: dict[str, object] = {"network": part.network, "backend": part.backend}
    if part.owner.attribution != "certain":
        about["attribution"] = part.owner.attribution
    if candidates := part.owner.candidates:
        names = ", ".join(map(layer_name, candidates[:_CANDIDATES_SHOWN]))
        about["candidates"] = names + (", ..." if candidates[_CANDIDATES_SHOWN:] else "")
    return about


def _samples(series: Series, pid: int) -> Iterator[str]:
    opening = _opening(ph="C", name=series.name, pid=pid)
    key = json.dumps(series.units or "value")
    scale = 1 if series.multiplier == 1 else series.multiplier
    for first in range(0, len(series.values), _EVENTS_PER_PIECE):
        rows = slice(first, first + _EVENTS_PER_PIECE)
        times, values = series.timestamps[rows].tolist(), series.values[rows].tolist()
        for time, value in zip(times, values, strict=True):
            if math.isfinite(scaled := value * scale):  # JSON has no infinity.
                yield f'{opening}, "ts": {_microseconds(time)}, "args": {{{key}: {scaled}}}}}'


def _opening(**members: object) -> str:
    """A JSON object that more members can be added to."""
    return json.dumps(members).removesuffix("}")


def _microseconds(nanoseconds: int) -> str:
    return f"{nanoseconds // 1000}.{nanoseconds % 1000:03}"
