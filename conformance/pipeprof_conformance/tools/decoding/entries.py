"""The packets of a file, one at a time."""

import heapq
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, groupby, islice
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from pipeprof_conformance.judging.direction import Direction
from pipeprof_conformance.judging.file_bytes import open_bytes
from pipeprof_conformance.judging.inputs import (
    is_transcript,
    load_transcript,
    parse_transcript,
    sender_of,
)
from pipeprof_conformance.judging.joins import split_at_joins
from pipeprof_conformance.judging.transcript import Transcript
from pipeprof_conformance.model.requirements import Role
from pipeprof_conformance.support.errors import UsageError
from pipeprof_conformance.support.files import open_input
from pipeprof_ref import wire
from pipeprof_ref.stream import likely_byte_order, read_stream
from pipeprof_ref.wire import PacketType

_BLOCK = 256 * 1024
_ANSWERS: dict[PacketType | None, tuple[PacketType, ...]] = {
    PacketType.COUNTER_DIRECTORY: (PacketType.CONNECTION_ACK, PacketType.REQUEST_COUNTER_DIRECTORY),
    PacketType.PERIODIC_COUNTER_SELECTION: (PacketType.PERIODIC_COUNTER_SELECTION,),
    PacketType.PER_JOB_COUNTER_SELECTION: (PacketType.PER_JOB_COUNTER_SELECTION,),
    PacketType.TIMELINE_DIRECTORY: (PacketType.ACTIVATE_TIMELINE,),
}
"""By a target's packet, the commands that it can be the reply to."""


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
    connection: int = 0

    @property
    def packet_type(self) -> PacketType | None:
        return self.frame.header.packet_type if self.frame else None

    def messages(self) -> list[wire.Message]:
        """The packet's timeline messages, up to the first malformed one."""
        messages: list[wire.Message] = []
        if self.frame and self.directory and self.packet_type is PacketType.TIMELINE_MESSAGES:
            with suppress(wire.ProtocolError):
                reader = wire.MessageReader(self.directory, self.frame.byte_order)
                messages.extend(message for _, message in reader.read(self.frame.body))
        return messages


def entries_of(path: Path, host_path: Path | None = None) -> Iterator[DecodedItem]:
    """The file's packets. A capture alone is read as it is printed, so its size doesn't matter."""
    if host_path:
        yield from entries_in(load_transcript(path, host_path))
        return
    try:
        with open_input(path) as file:
            start = file.read(_BLOCK)
            if is_transcript(start):
                data = (
                    open_bytes(path) if file.seekable() and path.is_file() else start + file.read()
                )
                yield from entries_in(parse_transcript(data, path))
            else:
                blocks = chain([start], iter(partial(file.read, _BLOCK), b""))
                yield from _capture_entries(blocks, sender_of(start, path))
    except OSError as error:
        raise UsageError(f"can't read {path}: {error.strerror}") from None


def entries_in(transcript: Transcript) -> Iterator[DecodedItem]:
    """The packets of both ends, on all connections."""
    timed = []
    for connection in transcript.connections():
        target, host = (Direction(transcript, each, connection) for each in ("target", "host"))
        if transcript.setting.timed:
            order = likely_byte_order(target.data)
            timed += [_timed_entries(side, connection, order) for side in (target, host)]
        else:
            commands = _entries([host.data[:]], "host", likely_byte_order(target.data))
            yield from _in_order_of_replies(_capture_entries(_blocks(target), "target"), commands)
    yield from heapq.merge(*timed, key=lambda entry: entry.time or 0)


def _timed_entries(
    side: Direction, connection: int, order: wire.ByteOrder
) -> Iterator[DecodedItem]:
    for entry in _entries(_blocks(side), side.sender, order):
        time = side.time_of(entry.offset + len(entry.data) - 1)
        yield entry._replace(time=time, connection=connection)


def _blocks(side: Direction) -> Iterator[bytes]:
    return (side.data[start : start + _BLOCK] for start in range(0, len(side.data), _BLOCK))


def _capture_entries(blocks: Iterable[bytes], sender: Role) -> Iterator[DecodedItem]:
    """Recordings that were joined end to end are each read by themselves."""
    for base, pieces in groupby(split_at_joins(blocks), itemgetter(0)):
        own = (piece for _, piece in pieces)
        start = b"".join(islice(own, 2))  # One piece may be too short to show the byte order.
        for entry in _entries(chain([start], own), sender, likely_byte_order(start), base):
            yield entry._replace(is_join=True) if base and entry.offset == base else entry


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


def _in_order_of_replies(
    packets: Iterable[DecodedItem], commands: Iterable[DecodedItem]
) -> Iterator[DecodedItem]:
    """Both ends' packets, from files that have no times. A command comes just before its reply."""
    waiting = deque(commands)
    left = Counter(each.packet_type for each in waiting)
    for packet in packets:
        causes = _ANSWERS.get(packet.packet_type, ())
        is_reply = any(left[each] for each in causes)
        while is_reply:
            yield (command := waiting.popleft())
            left[command.packet_type] -= 1
            is_reply = command.packet_type not in causes
        yield packet
    yield from waiting
