"""Finds where recordings were joined end to end, as by `cat`.

A capture has no header, so a further recording shows only by its stream metadata. A target may
also just repeat that packet. So it starts another run only if it has a new pid, or if a whole
second handshake follows, after which the target carries nothing over from before.

This is for capture files alone. On a live connection, all bytes come from the one target.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import chain, islice, pairwise
from pathlib import Path
from shlex import quote
from typing import NamedTuple

import numpy as np

from pipeprof_conformance.support.errors import UsageError
from pipeprof_ref import wire
from pipeprof_ref.stream import MAX_FLAWS, Bytes, Stream
from pipeprof_ref.timeline import WELL_KNOWN_LABELS
from pipeprof_ref.wire import PacketType

_METADATA_MAGICS = [wire.MAGIC.to_bytes(4, order) for order in ("little", "big")]
_WINDOW = 256 * 1024
_MAGIC_END = wire.HEADER_SIZE + 4
_OPENING_PACKETS = 32
_DIRECTORIES = {PacketType.COUNTER_DIRECTORY, PacketType.TIMELINE_DIRECTORY}
_NEEDED_FIRST = {
    PacketType.PERIODIC_COUNTER_CAPTURE: PacketType.PERIODIC_COUNTER_SELECTION,
    PacketType.TIMELINE_MESSAGES: PacketType.TIMELINE_DIRECTORY,
}
"""By type of data packet, the packet that must precede it, besides a counter directory."""


def find_joins(stream: Stream) -> Iterator[int]:
    """The offset at which each recording after the first begins."""
    places: Iterable[int] = stream.frames.offsets_of(PacketType.STREAM_METADATA).tolist()
    if stream.gaps or stream.flaws or stream.refusal:
        # A recording that was cut off, or is in the other byte order, hides the next one's header.
        places = _places_of_metadata(stream.data)
    finder = _JoinFinder()
    return (offset for offset in places if finder.is_join(offset, stream.data, offset))


def split_at_joins(blocks: Iterable[bytes]) -> Iterator[tuple[int, bytes]]:
    """A capture's bytes in pieces, each with the offset at which its recording begins."""
    finder, start, base = _JoinFinder(), 0, 0
    for block, following in pairwise(chain(blocks, [b""])):
        data, done = block + following, 0
        for place in _places_of_metadata(data[: len(block) + _MAGIC_END - 1]):
            if finder.is_join(base + place, data, place):
                yield start, block[done:place]
                start, done = base + place, place
        yield start, block[done:]
        base += len(block)


def refuse_joins(stream: Stream, path: Path) -> None:
    """Raise UsageError if the capture holds more than one recording."""
    if (offset := next(find_joins(stream), None)) is not None:
        raise UsageError(
            f"{path} holds several recordings, and the second begins at byte {offset:,}. "
            "A verdict is about one, so split them, and check each:\n"
            f"  head -c {offset} {quote(str(path))} > first.bin\n"
            f"  tail -c +{offset + 1} {quote(str(path))} > rest.bin"
        )


class _JoinFinder:
    """Decides which stream metadata packets start a recording. Call `is_join` on each, in order."""

    def __init__(self) -> None:
        self._run: tuple[int, _Opening] | None = None
        """The pid and the opening of the latest recording."""
        self._metadata_end = self._opening_end = self._malformed = 0

    def is_join(self, offset: int, data: Bytes, place: int) -> bool:
        """Whether another recording begins at `offset`. That byte is at `place` in `data`."""
        if offset < self._metadata_end or self._malformed == MAX_FLAWS:
            return False
        metadata = next(_packets(data, place), None)
        if metadata is None or (pid := _pid_in(metadata.frame())) is None:
            self._malformed += 1
            return False
        self._metadata_end = offset + metadata.end
        is_same_pid = self._run is not None and pid == self._run[0]
        if is_same_pid and offset < self._opening_end:
            return False
        opening, before = _Opening(data, place), self._run
        self._opening_end = offset + opening.size
        if before and is_same_pid and not opening.starts_afresh(before[1]):
            return False
        self._run = (pid, opening)
        return before is not None


class _Opening:
    """The packets from a stream metadata up to the first with samples or timeline messages."""

    def __init__(self, data: Bytes, place: int) -> None:
        self.packets: dict[PacketType | None, _Packet] = {}
        """The last packet of each type but the metadata, in the order in which the types came."""
        self.size = 0
        for packet in islice(_packets(data, place), _OPENING_PACKETS):
            packet_type, self.size = packet.header.packet_type, packet.end
            if packet_type is not PacketType.STREAM_METADATA:
                self.packets[packet_type] = packet
                if packet_type in _NEEDED_FIRST or _DIRECTORIES.isdisjoint(self.packets):
                    break

    def starts_afresh(self, before: "_Opening") -> bool:
        """Whether this is a whole handshake: as the protocol has it, or as the target did before."""
        types = list(self.packets)
        if len(types) < 2 or (last := types[-1]) is None or last not in _NEEDED_FIRST:
            return False
        is_whole = {PacketType.COUNTER_DIRECTORY, _NEEDED_FIRST[last]} <= set(types)
        if not (is_whole or types == list(before.packets)):
            return False
        return last is not PacketType.TIMELINE_MESSAGES or self._has_well_known_label()

    def _has_well_known_label(self) -> bool:
        """Whether the messages declare a well-known label, as only a timeline that begins anew does."""
        with suppress(KeyError, wire.ProtocolError):
            decoder = wire.Decoder()
            decoder.decode(self.packets[PacketType.TIMELINE_DIRECTORY].frame())
            packet = decoder.decode(self.packets[PacketType.TIMELINE_MESSAGES].frame())
            if isinstance(packet, wire.TimelineMessages):
                labels = (each for each in packet.messages if isinstance(each, wire.Label))
                return any(label.text in WELL_KNOWN_LABELS for label in labels)
        return False


class _Packet(NamedTuple):
    """A frame whose body isn't copied until it is needed."""

    header: wire.Header
    data: Bytes
    body: slice
    byte_order: wire.ByteOrder
    end: int

    def frame(self) -> wire.Frame:
        return wire.Frame(self.header, self.data[self.body], self.byte_order)


def _packets(data: Bytes, place: int) -> Iterator[_Packet]:
    """The whole packets from the stream metadata at `place`. Their ends count from there."""
    byte_order, offset = wire.byte_order_of(data[place : place + _MAGIC_END]), place
    while byte_order and offset + wire.HEADER_SIZE <= len(data):
        header = wire.Header.read(data[offset : offset + wire.HEADER_SIZE], byte_order)
        start = offset + header.size
        offset = start + header.body_length
        if offset > len(data) or header.body_length > wire.MAX_BODY_LENGTH:
            return
        yield _Packet(header, data, slice(start, offset), byte_order, offset - place)


def _places_of_metadata(data: Bytes) -> Iterator[int]:
    for start in range(0, len(data), _WINDOW):
        window = data[start : start + _WINDOW + _MAGIC_END - 1]
        # The middle two bytes of the magic number, in either order, rule out nearly all places.
        middles = np.frombuffer(window, np.uint8)[wire.HEADER_SIZE + 1 : -1]
        one, other = (middles == each for each in _METADATA_MAGICS[0][1:3])
        for place in np.flatnonzero(one[:-1] & other[1:] | other[:-1] & one[1:]).tolist():
            header = window[place : place + _MAGIC_END]
            if header[wire.HEADER_SIZE :] in _METADATA_MAGICS and not any(header[:4]):
                yield start + place


@lru_cache(maxsize=1)  # Repeats are all alike.
def _pid_in(frame: wire.Frame) -> int | None:
    with suppress(wire.ProtocolError):
        if isinstance(packet := wire.decode(frame), wire.StreamMetadata):
            return packet.pid
    return None
