"""Finds the stressors in our stream: legal but unusual things that hosts are known to fail on."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipeprof_conformance.judging.trace import ConnectionTrace
from pipeprof_conformance.model.thresholds import BUSY_STREAM, LARGE_BODY
from pipeprof_ref import wire
from pipeprof_ref.wire import PacketType

from .commands import Commands

_CAPTURES_AT_ONCE = 1 << 14
_PER_JOB = (
    PacketType.PER_JOB_COUNTER_SELECTION,
    PacketType.PER_JOB_COUNTER_CAPTURE_BEFORE,
    PacketType.PER_JOB_COUNTER_CAPTURE_AFTER,
)
_SPECIFIED_IDS = {each.declaration_id for each in wire.SPECIFIED_DECLARATIONS}


class HostStressor(NamedTuple):
    """Something that we did, and the requirement under which a host must cope with it."""

    time: int
    requirement: str
    text: str
    offset: int | None = None


def first_use(requirement: str, trace: ConnectionTrace, commands: Commands) -> HostStressor | None:
    """The first use of one of the `STRESSORS` in the target's stream."""
    text, find = STRESSORS[requirement]
    offset = next(iter(find(trace, commands)), None) if len(trace.target.data) else None
    if offset is None:
        return None
    return HostStressor(trace.target.time_of(int(offset)), requirement, text, int(offset))


def _end_of_packets(trace: ConnectionTrace) -> int:
    """The offset at which the whole packets end."""
    return trace.stream.gaps[0].start if trace.stream.gaps else len(trace.target.data)


def _headers(trace: ConnectionTrace, rows: NDArray[np.bool_]) -> Iterator[tuple[int, wire.Header]]:
    """The offset and header of each packet in `rows`, and of a last packet that was cut short."""
    frames, whole = trace.stream.frames, _end_of_packets(trace)
    yield from ((int(frames.offset[row]), frames.header(int(row))) for row in np.flatnonzero(rows))
    if len(last := trace.stream.data[whole : whole + wire.HEADER_SIZE]) == wire.HEADER_SIZE:
        yield whole, wire.Header.read(last, trace.stream.byte_order)


def _large(trace: ConnectionTrace, least: int = LARGE_BODY) -> Iterator[tuple[int, wire.Header]]:
    headers = _headers(trace, trace.stream.frames.length_word >= least)
    return ((offset, header) for offset, header in headers if header.body_length >= least)


def _big_endian(trace: ConnectionTrace, _: Commands) -> Iterable[int]:
    return [0] if trace.metadata and trace.stream.byte_order == "big" else []


def _pieces(trace: ConnectionTrace, _: Commands) -> Iterable[int]:
    offsets = trace.stream.frames.offset
    starts = {_end_of_packets(trace), *offsets[: np.searchsorted(offsets, BUSY_STREAM)].tolist()}
    return (end - 1 for end in trace.target.ends if end not in starts and end < BUSY_STREAM)


def _unknown_packets(trace: ConnectionTrace, _: Commands) -> Iterable[int]:
    headers = _headers(trace, ~np.isin(trace.stream.frames.type_code, list(PacketType)))
    return (offset for offset, header in headers if header.packet_type is None)


def _repeated_metadata(trace: ConnectionTrace, _: Commands) -> Iterable[int]:
    return (each.offset for each in trace.metadata[1:])


def _busy_stream(trace: ConnectionTrace, _: Commands) -> Iterable[int]:
    return [BUSY_STREAM] if len(trace.target.data) > BUSY_STREAM and not any(_large(trace)) else []


def _large_packets(trace: ConnectionTrace, _: Commands) -> Iterable[int]:
    """The packets of known types that are large, or as large as the metadata allows."""
    least = min([LARGE_BODY, *(each.packet.max_body_length for each in trace.metadata[:1])])
    return (offset for offset, header in _large(trace, least) if header.packet_type is not None)


def _per_job_packets(trace: ConnectionTrace, _: Commands) -> Iterable[int]:
    frames = trace.stream.frames
    return map(int, frames.offset[np.isin(frames.type_code, _PER_JOB)])


def _further_declarations(trace: ConnectionTrace, _: Commands) -> Iterable[int]:
    for each in trace.stream.all_of(wire.TimelineDirectory):
        if {e.declaration_id for e in each.packet.declarations} - _SPECIFIED_IDS:
            yield each.offset


def _altered_echoes(trace: ConnectionTrace, commands: Commands) -> Iterable[int]:
    """The offsets of echoes that do more than drop undeclared uids and sort the rest."""
    selections = [e.packet for e in commands if isinstance(e.packet, wire.PeriodicCounterSelection)]
    echoes = trace.stream.all_of(wire.PeriodicCounterSelection)
    directories, declared = deque(trace.directories), dict[int, wire.Counter]()
    for asked, echo in zip(selections, echoes, strict=False):
        while directories and directories[0].offset < echo.offset:
            declared = directories.popleft().packet.by_uid()
        known = sorted({uid for uid in asked.uids if uid in declared})
        if echo.packet != wire.PeriodicCounterSelection(asked.period or 0, tuple(known)):
            yield echo.offset


def _raced_captures(trace: ConnectionTrace, _: Commands) -> Iterable[int]:
    """The offsets of captures that hold a counter which the latest echo lacks."""
    captures = trace.stream.captures
    echoes = trace.stream.all_of(wire.PeriodicCounterSelection)
    # A key is the number of an echo, counted from 1, above the 16 bits of a uid.
    keys = {n << 16 | uid for n, each in enumerate(echoes, 1) for uid in each.packet.uids}
    echoed = np.array([*sorted(keys), (len(echoes) + 1) << 16], np.int64)
    starts = np.array([each.offset for each in echoes], np.int64)
    for row in range(0, len(captures), _CAPTURES_AT_ONCE):
        first = captures.first[row : row + _CAPTURES_AT_ONCE + 1]
        latest = np.searchsorted(starts, captures.offset[row : row + _CAPTURES_AT_ONCE])
        sampled = np.repeat(latest << 16, np.diff(first)) | captures.uid[first[0] : first[-1]]
        raced = np.flatnonzero(echoed[np.searchsorted(echoed, sampled)] != sampled)
        yield from captures.offset[captures.rows_of(raced + int(first[0]))].tolist()


def early_links(trace: ConnectionTrace, _: Commands) -> Iterable[int]:
    """The offsets of links whose head or tail hasn't been declared yet."""
    timeline = trace.stream.timeline
    declared_at: dict[int, int] = {}
    for table in (timeline.labels, timeline.entities, timeline.events):
        declared_at |= zip(table.guid.tolist()[::-1], table.offset.tolist()[::-1], strict=True)
    links = timeline.relationships
    for offset, *ends in zip(
        links.offset.tolist(), links.head.tolist(), links.tail.tolist(), strict=True
    ):
        if any(declared_at.get(guid, offset) >= offset for guid in ends):
            yield offset


STRESSORS: dict[str, tuple[str, Callable[[ConnectionTrace, Commands], Iterable[int]]]] = {
    "H-BYTE-ORDER": ("big-endian packets", _big_endian),
    "H-READ-SPLIT": ("a packet in pieces", _pieces),
    "H-READ-UNKNOWN": ("an unknown packet", _unknown_packets),
    "H-META-REPEAT": ("repeated metadata", _repeated_metadata),
    "H-DRAIN": ("a busy stream", _busy_stream),
    "H-READ-LARGE": ("a packet of the announced maximum or above 64 KiB", _large_packets),
    "H-PER-JOB": ("a per-job packet", _per_job_packets),
    "H-ECHO": ("an echo that differs from the selection", _altered_echoes),
    "H-RACES": ("a round of captures that crossed an echo", _raced_captures),
    "H-TIMELINE-FURTHER": ("further declared messages", _further_declarations),
    "H-TIMELINE-ORDER": ("a link ahead of the declaration of its ends", early_links),
}
"""By its requirement, each stressor in words, and the function that finds its offsets."""
