"""Finds the legal things in our stream that hosts are known to trip over."""

from collections.abc import Iterator
from typing import NamedTuple

from pipeprof_conformance.judging.trace import ConnectionTrace
from pipeprof_ref import wire

from .commands import Commands

BUSY = 256 * 1024
"""More bytes than a socket holds, so that only a host that reads gets them all."""

LARGE = 1 << 16
"""The shortest body whose length doesn't fit in 16 bits."""

_PER_JOB = (wire.PerJobCounterCapture, wire.PerJobCounterSelection)
_SPECIFIED_IDS = {each.declaration_id for each in wire.SPECIFIED_DECLARATIONS}


class Stressor(NamedTuple):
    """Something that we did, and the requirement under which a host must cope with it."""

    time: int
    requirement: str
    text: str
    offset: int | None = None


def stressors_in(trace: ConnectionTrace, commands: Commands, whole: int) -> list[Stressor]:
    """The first use of each stressor, in order. Our whole packets end at the offset `whole`."""
    stream, side = trace.stream, trace.target
    offsets = stream.frames.offset.tolist()
    headers = [(offset, stream.frames.header(row)) for row, offset in enumerate(offsets)]
    starts = {whole, *offsets}
    if whole + wire.HEADER_SIZE <= len(side.data):  # The host may have cut a large packet short.
        headers.append((whole, wire.Header.read(side.data[whole:], stream.byte_order)))
    large = [(offset, header) for offset, header in headers if header.body_length >= LARGE]
    is_big = bool(trace.metadata) and stream.byte_order == "big"
    places = {
        ("H-BYTE-ORDER", "big-endian packets"): [0] * is_big,
        ("H-READ-SPLIT", "a packet in pieces"): (
            end - 1 for end in side.ends if end not in starts and end < BUSY // 4
        ),
        ("H-READ-UNKNOWN", "an unknown packet"): (
            offset for offset, header in headers if header.packet_type is None
        ),
        ("H-META-REPEAT", "repeated metadata"): (each.offset for each in trace.metadata[1:]),
        ("H-DRAIN", "a busy stream"): [BUSY // 4] * (len(side.data) > BUSY // 4 and not large),
        ("H-READ-LARGE", "a packet above 64 KiB"): (
            offset for offset, header in large if header.packet_type is not None
        ),
        ("H-PER-JOB", "a per-job packet"): (
            each.offset for each in stream.packets if isinstance(each.packet, _PER_JOB)
        ),
        ("H-ECHO", "an echo that differs from the selection"): _altered_echoes(trace, commands),
        ("H-RACES", "a round of captures that crossed an echo"): _raced_captures(trace),
        ("H-TIMELINE-FURTHER", "further declared messages"): (
            each.offset
            for each in stream.all_of(wire.TimelineDirectory)
            if {e.declaration_id for e in each.packet.declarations} - _SPECIFIED_IDS
        ),
        ("H-TIMELINE-ORDER", "a link ahead of the declaration of its ends"): _early_links(trace),
    }
    found = [
        Stressor(side.time_of(offset), requirement, text, offset)
        for (requirement, text), some in places.items()
        if side.data and (offset := next(iter(some), None)) is not None
    ]
    return sorted(found, key=lambda each: each.time)


def _altered_echoes(trace: ConnectionTrace, commands: Commands) -> Iterator[int]:
    """The offsets of echoes that do more than drop undeclared uids and sort the rest."""
    selections = [e.packet for e in commands if isinstance(e.packet, wire.PeriodicCounterSelection)]
    echoes = trace.stream.all_of(wire.PeriodicCounterSelection)
    for asked, echo in zip(selections, echoes, strict=False):
        earlier = [each.packet for each in trace.directories if each.offset < echo.offset]
        known = sorted(earlier[-1].by_uid().keys() & asked.uids) if earlier else []
        if echo.packet != wire.PeriodicCounterSelection(asked.period or 0, tuple(known)):
            yield echo.offset


def _raced_captures(trace: ConnectionTrace) -> Iterator[int]:
    """The offsets of captures that hold a counter which the latest echo lacks."""
    captures = trace.stream.captures
    echoes = trace.stream.all_of(wire.PeriodicCounterSelection)
    for row, offset in enumerate(captures.offset.tolist()):
        echoed = next((each.packet.uids for each in echoes[::-1] if each.offset < offset), ())
        uids = captures.uid[captures.first[row] : captures.first[row + 1]]
        if not set(echoed).issuperset(uids.tolist()):
            yield offset


def _early_links(trace: ConnectionTrace) -> Iterator[int]:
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
