"""Profiles in Chrome's trace event format, which Perfetto opens.

Times are the target's own, in microseconds with every nanosecond kept. A trace can have millions
of events, so it is made in pieces, and what many events share is turned into JSON once.
"""

import json
import math
from collections.abc import Iterator, Sequence
from itertools import chain, count, islice, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .counters import Series
from .labels import label_network
from .profile import Part, Profile, warnings_of
from .tracks import Layout, lay_out, tracks_of

_EVENTS_PER_PIECE = 10_000
_LARGEST_ID = 2**31 - 1  # Of a process or a thread, for trace viewers.
_CANDIDATES_SHOWN = 10
_EXACT_BELOW = 1000 << 42
"""About 50 days. Perfetto reads a time as a float, so beyond this it rounds, and drops slices."""


def trace_text(*profiles: Profile) -> Iterator[str]:
    """The pieces of the trace's JSON, with a process for each profile."""
    origins = _origins(profiles)
    other_data = json.dumps({"warnings": warnings_of(profiles), "origins_ns": origins})
    yield f'{{"displayTimeUnit": "ns", "otherData": {other_data}, "traceEvents": ['
    ids = _Ids(profiles)
    events = chain.from_iterable(
        _events(profile, origin, ids, sum(each.is_process for each in profiles) > 1)
        for profile, origin in zip(profiles, origins, strict=True)
    )
    separator = "\n"
    while piece := list(islice(events, _EVENTS_PER_PIECE)):
        yield separator + ",\n".join(piece)
        separator = ",\n"
    yield "\n]}\n"


def _origins(profiles: Sequence[Profile]) -> list[int]:
    """The time to subtract from each profile's times: 0, unless they are too large for a float.

    Processes that ran at about the same time get the same origin, and so stay aligned.
    """

    def extent(profile: Profile) -> tuple[int, int]:
        spans = (profile.inferences, profile.executions)
        columns = [column for each in spans for column in (each.start, each.end)]
        columns += [series.timestamps for series in profile.series]
        # A backend's spans may be on another clock, which mustn't move all the rest.
        if not any(map(len, columns)):
            columns = [profile.backend_spans.start, profile.backend_spans.end]
        edges = [int(edge) for each in columns if len(each) for edge in (each.min(), each.max())]
        return min(edges, default=0), max(edges, default=0)

    origins, origin = [0] * len(profiles), 0
    for (first, last), number in sorted(zip(map(extent, profiles), count())):
        origins[number] = origin = origin if last - origin < _EXACT_BELOW else first
    return origins


class _Ids:
    """Gives processes and threads their own ids, or spare ones if those are taken or too wide.

    Runs in containers, or on different days, can have the same ids. A viewer would merge them.
    """

    def __init__(self, profiles: Sequence[Profile]) -> None:
        real = {each.metadata.pid for each in profiles if each.metadata}
        for profile in profiles:
            for spans in (profile.inferences, profile.executions):
                real.update(np.unique(spans.thread_id).tolist())
        self._spare = (number for number in count(1) if number not in real)
        self._holders: dict[int, Profile] = {}

    def take(self, wanted: int | None, process: Profile) -> int:
        if (
            wanted
            and wanted <= _LARGEST_ID
            and self._holders.setdefault(wanted, process) is process
        ):
            return wanted
        return next(self._spare)


def _events(profile: Profile, origin: int, ids: _Ids, is_one_of_several: bool) -> Iterator[str]:
    metadata, layout = profile.metadata, lay_out(profile)
    pid = ids.take(metadata.pid if metadata else None, profile)
    name = (
        profile.label
        if is_one_of_several or not profile.is_process
        else (metadata and metadata.process_name) or "target"
    )
    yield json.dumps({"ph": "M", "name": "process_name", "pid": pid, "args": {"name": name}})
    tids = [ids.take(None if number else thread, profile) for thread, number in layout.tracks]
    for tid, (thread, number) in zip(tids, layout.tracks, strict=True):
        args = {"name": f"thread {thread}" + (f", track {number + 1}" if number else "")}
        yield json.dumps({"ph": "M", "name": "thread_name", "pid": pid, "tid": tid, "args": args})
    yield from _slices(profile, layout, origin, pid, tids)
    yield from _backend_spans(profile, origin, pid, ids)
    for series in profile.series:
        yield from _samples(series, origin, pid)


def _backend_spans(profile: Profile, origin: int, pid: int, ids: _Ids) -> Iterator[str]:
    """Each kind has tracks of its own, since it ran on the backend and not on the reporting thread."""
    spans = profile.backend_spans
    for (kind, is_instant), rows in spans.by_kind().items():
        starts, ends = spans.start[rows].tolist(), spans.end[rows].tolist()
        tracks = [0] * len(rows) if is_instant else tracks_of(starts, ends)
        tids = [ids.take(None, profile) for _ in range(max(tracks) + 1)]
        for number, tid in enumerate(tids):
            args = {"name": kind + f", track {number + 1}" * bool(number)}
            yield json.dumps(
                {"ph": "M", "name": "thread_name", "pid": pid, "tid": tid, "args": args}
            )
        for row, start, end, track in zip(rows, starts, ends, tracks, strict=True):
            opening = _opening(
                ph="i" if is_instant else "X",
                name=spans.names[row],
                cat="backend",
                pid=pid,
                tid=tids[track],
            )
            length = '"s": "t"' if is_instant else f'"dur": {_microseconds(end - start)}'
            yield f'{opening}, "ts": {_microseconds(start - origin)}, {length}}}'


def _slices(
    profile: Profile, layout: Layout, origin: int, pid: int, tids: list[int]
) -> Iterator[str]:
    """Inferences and executions, each before those that lie within it."""
    labels = {network.guid: label_network(network) for network in profile.networks}
    networks, network_numbers = np.unique(profile.inferences.subject, return_inverse=True)
    about_networks = ({"network": guid, "label": labels[guid]} for guid in networks.tolist())
    kinds = [
        _opening(ph="X", name="inference", cat="inference", pid=pid, args=about)
        for about in about_networks
    ]
    part_numbers = np.empty(len(profile.executions.guid), np.int32)
    for part in profile.parts:
        part_numbers[part.rows] = len(kinds)
        kinds.append(
            _opening(ph="X", name=part.owner.label, cat="layer", pid=pid, args=_about(part))
        )
    tables: list[tuple[NDArray[Any], ...]] = [
        (network_numbers, profile.inferences.start, profile.inferences.end, layout.inferences),
        (part_numbers, profile.executions.start, profile.executions.end, layout.executions),
    ]
    for kind, start, end, track in _in_order(tables):
        times = f'"ts": {_microseconds(start - origin)}, "dur": {_microseconds(end - start)}'
        yield f'{kinds[kind]}, "tid": {tids[track]}, {times}}}'


def _in_order(tables: Sequence[tuple[NDArray[Any], ...]]) -> Iterator[tuple[int, ...]]:
    """The rows of the tables by their starts, the longest first. They are sorted in a few lots."""
    starts = tables[-1][1]
    limits = np.sort(starts[:: max(len(starts) // 16, 100_000)])[1:].tolist()
    for low, high in pairwise([0, *limits, 1 << 64]):
        wanted = [(low <= table[1]) & (table[1] < high) for table in tables]
        lots = (
            [column[rows] for column in table] for table, rows in zip(tables, wanted, strict=True)
        )
        columns = [np.concatenate(each) for each in zip(*lots, strict=True)]
        order = np.lexsort((~columns[2], columns[1]))
        for rows in np.array_split(order, 1 + len(order) // _EVENTS_PER_PIECE):
            yield from zip(*(column[rows].tolist() for column in columns), strict=True)


def _about(part: Part) -> dict[str, object]:
    about: dict[str, object] = {"network": part.network, "backend": part.backend}
    if part.owner.attribution != "certain":
        about["attribution"] = part.owner.attribution
    if candidates := part.owner.candidates:
        names = ", ".join(each.label for each in candidates[:_CANDIDATES_SHOWN])
        about["candidates"] = names + (", ..." if candidates[_CANDIDATES_SHOWN:] else "")
    return about


def _samples(series: Series, origin: int, pid: int) -> Iterator[str]:
    opening = _opening(ph="C", name=series.name, pid=pid)
    key = json.dumps(series.units or "value")
    scale = 1 if series.multiplier == 1 else series.multiplier
    for first in range(0, len(series.values), _EVENTS_PER_PIECE):
        rows = slice(first, first + _EVENTS_PER_PIECE)
        times, values = series.timestamps[rows].tolist(), series.values[rows].tolist()
        for time, value in zip(times, values, strict=True):
            if math.isfinite(scaled := value * scale):  # JSON has no infinity.
                ts = _microseconds(time - origin)
                yield f'{opening}, "ts": {ts}, "args": {{{key}: {scaled}}}}}'


def _opening(**members: object) -> str:
    """A JSON object that more members can be added to."""
    return json.dumps(members).removesuffix("}")


def _microseconds(nanoseconds: int) -> str:
    whole, part = divmod(abs(nanoseconds), 1000)
    return f"{'-' * (nanoseconds < 0)}{whole}.{part:03}"
