"""Turns a breach into a finding, with the packets around it and its bytes marked."""

from collections.abc import Iterator
from functools import lru_cache

from pipeprof_conformance.judging import transcript as events
from pipeprof_conformance.model.requirements import Role
from pipeprof_conformance.support.text import printable
from pipeprof_ref import wire
from pipeprof_ref.stream import Stream

from .describe import describe_frame, field_value
from .direction import Direction
from .ending import describe_exit
from .observations import Breach
from .report import DumpLine, ExchangeLine, Finding
from .trace import ConnectionTrace

_PACKETS_BEFORE, _PACKETS_AFTER = 4, 2
_LINES_BEFORE, _LINES_AFTER = 6, 4
_FIELDS_AROUND = 7
_BYTES_SHOWN = 32
_LONGEST_DECODED = 64 * 1024

# A faulty directory is the same packet in every finding of every case.
_annotated = lru_cache(maxsize=8)(wire.annotate)


def finding_of(breach: Breach, trace: ConnectionTrace) -> Finding:
    """A breach as a report shows it."""
    transcript, connection = trace.transcript, trace.number
    sender = breach.sender or transcript.setting.role
    sides = [(trace.target, trace.stream), (trace.host, trace.host_stream)]
    side, stream = next(each for each in sides if each[0].sender == sender)
    has_place = breach.offset is not None and side.data
    time = side.time_of(breach.offset or 0) if has_place else transcript.events[-1].time
    lines = list(_other_events(transcript, connection))
    for other, other_stream in sides:
        is_culprit = other is side and breach.offset is not None
        if is_culprit or transcript.setting.timed:
            place = (breach.offset or 0) if is_culprit else other.length_at(time + 1) - 1
            lines += _packets(other, other_stream, place, is_culprit, transcript.setting.timed)
    lines.sort(key=lambda line: line.time_ms or 0)
    centre = next((index for index, line in enumerate(lines) if line.marked), len(lines) - 1)
    return Finding(
        breach.message,
        breach.offset,
        sender,
        connection,
        transcript.setting.case,
        tuple(lines[_around(centre, _LINES_BEFORE, _LINES_AFTER)]),
        tuple(_dump(stream, breach)),
        breach.stderr,
        kind=breach.kind,
    )


def _around(centre: int, before: int, after: int) -> slice:
    return slice(max(centre - before, 0), centre + after + 1)


def _directory_at(stream: Stream, offset: int) -> wire.TimelineDirectory | None:
    found = stream.all_of(wire.TimelineDirectory)
    before = [each for each in found if each.offset < offset] or found[:1]
    return before[-1].packet if before else None


def _packets(
    side: Direction, stream: Stream, offset: int, is_culprit: bool, timed: bool
) -> Iterator[ExchangeLine]:
    def line(start: int, end: int, text: str) -> ExchangeLine:
        time_ms = side.time_of(end - 1) / events.MILLISECOND if timed else None
        return ExchangeLine(side.sender, text, start, time_ms, is_culprit and start <= offset < end)

    centre = stream.frames.row_at(offset)
    rows = range(len(stream.frames))[_around(centre, _PACKETS_BEFORE, _PACKETS_AFTER)]
    frames = [stream.frame(row) for row in rows]
    lines = []
    for frame in frames:
        text = frame.header.label
        if len(frame.body) <= _LONGEST_DECODED:
            text = describe_frame(frame, _directory_at(stream, frame.offset))
        lines.append(line(frame.offset, frame.end, text))
    first, last = (frames[0].offset, frames[-1].end) if frames else (0, 0)
    for gap in stream.gaps:
        if first <= gap.start <= last:
            lines.append(
                line(
                    gap.start, gap.end, f"{gap.end - gap.start:,} bytes that aren't a whole packet"
                )
            )
    return iter(sorted(lines, key=lambda each: each.offset or 0))


def _other_events(transcript: events.Transcript, connection: int) -> Iterator[ExchangeLine]:
    ours: Role = "host" if transcript.setting.role == "target" else "target"
    for event in transcript.events:
        time_ms = event.time / events.MILLISECOND
        match event:
            case events.Closed() if event.connection == connection:
                text = "shuts its reading side" if event.half else "closes the connection"
                text = "shuts its writing side" if event.writing_only else text
                yield ExchangeLine(event.by, text, None, time_ms)
            case events.Paused() | events.Resumed():
                text = "stops reading" if isinstance(event, events.Paused) else "reads again"
                yield ExchangeLine(ours, text, None, time_ms)
            case events.Blocked() if event.connection == connection:
                yield ExchangeLine(ours, "waits in vain for its bytes to be read", None, time_ms)
            case events.Refused():
                yield ExchangeLine(ours, "can't connect again", None, time_ms)
            case events.Told():
                yield ExchangeLine("adapter", f"is told: {printable(event.line)}", None, time_ms)
            case events.Said():
                yield ExchangeLine("adapter", f"says: {printable(event.line[:100])}", None, time_ms)
            case events.InputEnded():
                yield ExchangeLine("adapter", "is told to exit", None, time_ms)
            case events.Exited():
                yield ExchangeLine("adapter", describe_exit(event.status), None, time_ms)


def _dump(stream: Stream, breach: Breach) -> list[DumpLine]:
    if breach.offset is None:
        return []
    row = stream.frames.row_at(breach.offset)
    frame = stream.frame(row) if row >= 0 else None
    if frame is None or breach.offset >= frame.end or len(frame.body) > _LONGEST_DECODED:
        raw = stream.data[breach.offset : breach.offset + _BYTES_SHOWN]
        return [DumpLine(breach.offset, raw.hex(" "), "", "", marked=True)] if raw else []
    fields = _annotated(frame, _directory_at(stream, frame.offset))
    position = (breach.offset if breach.position is None else breach.position) - frame.offset
    centre = next((i for i, field in enumerate(fields) if position < field.end), len(fields) - 1)
    # A message's fields share a prefix such as `[3] Label`, and are marked together.
    name = fields[centre].name
    message = name.partition(".")[0] + "." if name.startswith("[") else None
    lines = []
    for index in range(len(fields))[_around(centre, _FIELDS_AROUND, _FIELDS_AROUND)]:
        field = fields[index]
        start, end = frame.offset + field.start, frame.offset + field.end
        raw = stream.data[start : min(end, start + _BYTES_SHOWN)]
        marked = index == centre or bool(message and field.name.startswith(message))
        shown = raw.hex(" ") + (" ..." if end - start > len(raw) else "")
        lines.append(DumpLine(start, shown, field.name, field_value(field), marked))
    return lines
