"""The packets of a file, one at a time, for `pipeprof decode`."""

import dataclasses
import json
import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, groupby, islice
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

from pipeprof_conformance.judging.describe import describe_frame, field_value
from pipeprof_conformance.judging.direction import Direction
from pipeprof_conformance.judging.inputs import is_transcript, parse_transcript, sender_of
from pipeprof_conformance.judging.joins import split_at_joins
from pipeprof_conformance.judging.transcript import MILLISECOND
from pipeprof_conformance.model.requirements import Role
from pipeprof_conformance.support.errors import UsageError
from pipeprof_conformance.support.files import open_input
from pipeprof_conformance.support.text import quoted
from pipeprof_ref import wire
from pipeprof_ref.stream import likely_byte_order, read_stream

_BLOCK = 256 * 1024
_BYTES_A_LINE = 16


class DecodedItem(NamedTuple):
    sender: Role
    offset: int
    data: bytes
    frame: wire.Frame | None
    """None for bytes that are no whole packet."""
    directory: wire.TimelineDirectory | None = None
    time: int | None = None
    is_join: bool = False
    """Whether a further recording begins with this packet."""


def entries_of(path: Path) -> Iterator[DecodedItem]:
    """The file's packets. A capture is read as it is printed, so its size doesn't matter."""
    try:
        with open_input(path) as file:
            start = file.read(_BLOCK)
            if is_transcript(start):
                yield from _transcript_entries(start + file.read(), path)
            else:
                blocks = chain([start], iter(partial(file.read, _BLOCK), b""))
                yield from _capture_entries(blocks, sender_of(start, path))
    except OSError as error:
        raise UsageError(f"can't read {path}: {error.strerror}") from None


def _capture_entries(blocks: Iterable[bytes], sender: Role) -> Iterator[DecodedItem]:
    """Recordings that were joined end to end are each read by themselves."""
    for base, pieces in groupby(split_at_joins(blocks), itemgetter(0)):
        own = (piece for _, piece in pieces)
        start = b"".join(islice(own, 2))  # One piece may be too short to show the byte order.
        for entry in _entries(chain([start], own), sender, likely_byte_order(start), base):
            yield entry._replace(is_join=True) if base and entry.offset == base else entry


def _transcript_entries(data: bytes, path: Path) -> list[DecodedItem]:
    transcript, entries = parse_transcript(data, path), []
    for connection in transcript.connections():
        sides = [
            Direction(transcript, "target", connection),
            Direction(transcript, "host", connection),
        ]
        for side in sides:
            for entry in _entries([side.data[:]], side.sender, likely_byte_order(sides[0].data)):
                entries.append(
                    entry._replace(time=side.time_of(entry.offset + len(entry.data) - 1))
                )
    return sorted(entries, key=lambda entry: entry.time or 0)


def _entries(
    blocks: Iterable[bytes], sender: Role, byte_order: wire.ByteOrder, base: int = 0
) -> Iterator[DecodedItem]:
    data, directory = b"", None
    for block in chain(filter(None, blocks), [b""]):
        data += block
        stream, done = read_stream(data, byte_order), 0
        for row in range(len(stream.frames)):
            frame = stream.frame(row)
            if frame.offset > done:
                yield DecodedItem(sender, base + done, data[done : frame.offset], None)
            if frame.header.packet_type is wire.PacketType.TIMELINE_DIRECTORY:
                with suppress(wire.ProtocolError):
                    decoder = wire.Decoder()
                    decoder.decode(frame)
                    directory = decoder.timeline_directory
            yield DecodedItem(
                sender, base + frame.offset, data[frame.offset : frame.end], frame, directory
            )
            done = frame.end
        # What is left may be the start of a packet, unless it is the end or too long for one.
        if len(data) - done > (2 * wire.MAX_BODY_LENGTH if block else 0):
            yield DecodedItem(sender, base + done, data[done:], None)
            done = len(data)
        data, base = data[done:], base + done


def render(entry: DecodedItem, *, as_json: bool, as_hex: bool) -> str:
    if as_json:
        return json.dumps(_record(entry) | ({"hex": entry.data.hex()} if as_hex else {}))
    place = f"{entry.offset:>9}"
    if entry.time is not None:
        place = f"{entry.time / MILLISECOND:9.1f} ms {entry.sender:6} {place}"
    if entry.frame is None:
        return f"{place}  {len(entry.data):,} bytes that don't form a packet: {entry.data[:16].hex(' ')}"
    details = _fields(entry, entry.frame) if as_hex else _content(entry, entry.frame)
    join = [f"--- Another recording begins at byte {entry.offset} ---"] if entry.is_join else []
    return "\n".join([*join, f"{place}  {describe_frame(entry.frame, entry.directory)}", *details])


def _messages(entry: DecodedItem, frame: wire.Frame) -> list[wire.Message]:
    """A packet's timeline messages, up to the first malformed one."""
    messages: list[wire.Message] = []
    if entry.directory and frame.header.packet_type is wire.PacketType.TIMELINE_MESSAGES:
        with suppress(wire.ProtocolError):
            reader = wire.MessageReader(entry.directory, frame.byte_order)
            messages.extend(message for _, message in reader.read(frame.body))
    return messages


def _record(entry: DecodedItem) -> dict[str, Any]:
    record: dict[str, Any] = {"offset": entry.offset, "sender": entry.sender}
    if entry.time is not None:
        record["time"] = entry.time
    if entry.is_join:
        record["begins_recording"] = True
    if (frame := entry.frame) is None:
        return record | {"type": None, "length": len(entry.data), "error": "no whole packet"}
    header = frame.header
    record |= {"type": header.label, "family": header.family, "id": header.packet_id}
    record["length"] = len(frame.body)
    try:
        return record | dict(_plain(wire.decode(frame, entry.directory)))
    except wire.ProtocolError as error:
        messages = _messages(entry, frame)
        return record | {"error": str(error)} | ({"messages": _plain(messages)} if messages else {})


_KINDS: dict[object, str] = {
    wire.Label: "label",
    wire.Entity: "entity",
    wire.EventClass: "event_class",
    wire.Relationship: "relationship",
    wire.Event: "event",
    wire.OtherMessage: "other",
}


def _plain(value: Any) -> Any:
    """A packet, or a part of one, in JSON's types."""
    if dataclasses.is_dataclass(value):
        kind = {"kind": _KINDS[type(value)]} if type(value) in _KINDS else {}
        return kind | {
            each.name: _plain(getattr(value, each.name)) for each in dataclasses.fields(value)
        }
    if isinstance(value, wire.Version) or (isinstance(value, float) and not math.isfinite(value)):
        return str(value)
    if hasattr(value, "_asdict"):
        return {name: _plain(item) for name, item in value._asdict().items()}
    if isinstance(value, tuple | list):
        return [_plain(item) for item in value]
    return value.hex() if isinstance(value, bytes) else value


def _content(entry: DecodedItem, frame: wire.Frame) -> Iterator[str]:
    records: list[Any] = [*_messages(entry, frame)]
    if frame.header.packet_type is not wire.PacketType.TIMELINE_MESSAGES:
        with suppress(wire.ProtocolError):
            match wire.decode(frame):
                case wire.CounterDirectory(categories, devices, counter_sets):
                    records += [*devices, *counter_sets]
                    for category in categories:
                        records += [category, *category.counters]
                case wire.TimelineDirectory(declarations=declarations):
                    records += declarations
    for record in records:
        values = [(each.name, getattr(record, each.name)) for each in dataclasses.fields(record)]
        words = [f"{name}={_shown(value)}" for name, value in values if name != "counters"]
        yield f"{'':13}{type(record).__name__} {' '.join(words)}"


def _shown(value: object) -> str:
    if isinstance(value, str):
        return quoted(value, 200)
    return hex(value) if isinstance(value, int) and value >= 1 << 63 else ascii(value)


def _fields(entry: DecodedItem, frame: wire.Frame) -> Iterator[str]:
    for field in wire.annotate(frame, entry.directory):
        value = field_value(field)
        words = f"{field.name} = {value}" if value else field.name
        for start in range(field.start, field.end, _BYTES_A_LINE):
            raw = entry.data[start : min(start + _BYTES_A_LINE, field.end)]
            yield f"{entry.offset + start:>9}    {raw.hex(' '):47}  {words}".rstrip()
            words = ""
