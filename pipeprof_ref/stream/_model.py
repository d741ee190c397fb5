"""The records that hold a decoded stream, and the limits on it, which are far above real use."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, Literal, Protocol, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from pipeprof_ref.timeline import Timeline
from pipeprof_ref.wire import (
    ByteOrder,
    CounterDirectory,
    Frame,
    Header,
    Packet,
    PacketType,
    TimelineDirectory,
)

MAX_FLAWS = 1000
"""The number of malformed packets, or of gaps, at which `read_stream` stops reading."""

MAX_OTHER_PACKETS = 500_000
"""The most packets read from one stream, besides timeline messages and captures."""

SPECIFIED_DIALECT = "20.08"
"""The value of `Stream.dialect` for the specified format, which Arm NN 20.08 and 23.08 share."""

PER_JOB_CAPTURES = (
    PacketType.PER_JOB_COUNTER_CAPTURE_BEFORE,
    PacketType.PER_JOB_COUNTER_CAPTURE_AFTER,
)

BULK_TYPES = (PacketType.TIMELINE_MESSAGES, PacketType.PERIODIC_COUNTER_CAPTURE, *PER_JOB_CAPTURES)
"""The packets that are nearly all of a long stream, so that their number has no limit."""

_Packet = TypeVar("_Packet", bound=Packet, covariant=True)
_OLD_SIGNATURES = {("declareEventClass", "p"), ("declareRelationship", "Ippp")}


class Bytes(Protocol):
    """A stream's bytes: `bytes`, or anything with a length that gives `bytes` for a slice."""

    def __len__(self) -> int: ...

    def __getitem__(self, span: slice, /) -> bytes: ...


@dataclass(frozen=True)
class Frames:
    """The offset and header of every whole packet in a stream, as columns in stream order."""

    offset: NDArray[np.int64]
    type_word: NDArray[np.uint32]
    length_word: NDArray[np.uint32]

    def __len__(self) -> int:
        return len(self.offset)

    @cached_property
    def type_code(self) -> NDArray[np.uint16]:
        """Each packet's family and id, as PacketType numbers them."""
        return (self.type_word >> 16).astype(np.uint16)

    def header(self, row: int) -> Header:
        return Header(int(self.type_word[row]), int(self.length_word[row]))

    def frame(self, row: int, data: Bytes, byte_order: ByteOrder) -> Frame:
        header, offset = self.header(row), int(self.offset[row])
        start = offset + header.size
        return Frame(header, data[start : start + header.body_length], byte_order, offset)

    def row_at(self, offset: int) -> int:
        """The row of the last packet that starts at or before `offset`, or -1."""
        return int(np.searchsorted(self.offset, offset, "right")) - 1

    def are(self, packet_type: PacketType) -> NDArray[np.bool_]:
        """Which packets are of this type."""
        found: NDArray[np.bool_] = self.type_code == packet_type.value
        return found

    def offsets_of(self, packet_type: PacketType) -> NDArray[np.int64]:
        return self.offset[self.are(packet_type)]


@dataclass(frozen=True)
class Captures:
    """A stream's well-formed periodic captures, as columns.

    The samples of capture `i` are the rows `first[i]:first[i + 1]` of `uid` and `value`.
    """

    offset: NDArray[np.int64]
    timestamp: NDArray[np.uint64]
    first: NDArray[np.int64]
    uid: NDArray[np.uint16]
    """The counter uid of each sample."""
    value: NDArray[np.uint32]
    """The value of each sample."""

    def __len__(self) -> int:
        return len(self.offset)

    def rows_of(self, samples: NDArray[np.intp]) -> NDArray[np.intp]:
        """The capture that each of these samples is in."""
        return np.searchsorted(self.first, samples, "right") - 1


@dataclass(frozen=True)
class Placed(Generic[_Packet]):
    """A decoded packet, with the offsets in the stream at which it starts and ends."""

    offset: int
    end: int
    packet: _Packet


@dataclass(frozen=True)
class Flaw:
    """A malformed packet: it arrived whole, but its body couldn't be decoded."""

    offset: int
    header: Header
    reason: str
    position: int
    """The approximate offset of the error in the stream."""
    kind: str = "malformed"
    """A stable name for what is wrong, as `MalformedPacket` has it."""


@dataclass(frozen=True)
class UnframedBytes:
    """A range of a stream's bytes that doesn't form a whole packet."""

    kind: Literal["cut", "garbled"]
    """`cut` if the stream ends within a packet. `garbled` if some length must have been wrong."""
    start: int
    end: int
    reason: str


@dataclass(frozen=True)
class Refusal:
    """The place at which reading stopped, because the stream went past a stated limit."""

    offset: int
    reason: str


@dataclass(frozen=True)
class Stream:
    """All that one end sent on one connection, as `read_stream` decoded it."""

    data: Bytes
    byte_order: ByteOrder
    frames: Frames
    packets: tuple[Placed[Packet], ...]
    """The well-formed packets of known types, other than timeline messages and periodic captures."""
    captures: Captures
    timeline: Timeline
    """Messages that came before any timeline directory are read by the first one that follows."""
    flaws: tuple[Flaw, ...]
    gaps: tuple[UnframedBytes, ...]
    refusal: Refusal | None

    def all_of(self, kind: type[_Packet]) -> list[Placed[_Packet]]:
        found = [each for each in self.packets if isinstance(each.packet, kind)]
        return cast(list[Placed[_Packet]], found)

    def frame(self, row: int) -> Frame:
        return self.frames.frame(row, self.data, self.byte_order)

    def packet_counts(self) -> dict[str, int]:
        """Return the number of packets of each type that occurs, keyed by `Header.label`."""
        counts: Counter[str] = Counter()
        numbers = np.bincount(self.frames.type_code)
        for code in np.flatnonzero(numbers).tolist():
            counts[Header(code << 16, 0).label] += int(numbers[code])
        return dict(counts)

    @cached_property
    def dialect(self) -> str:
        """`20.08`, the specified format, unless the structure shows an older one."""
        directories = [each.packet for each in self.all_of(CounterDirectory)]
        if old := next((each.old_dialect for each in directories if each.old_dialect), None):
            return old
        signatures = {
            (declaration.name, declaration.argument_types)
            for each in self.all_of(TimelineDirectory)
            for declaration in each.packet.declarations
        }
        if signatures >= _OLD_SIGNATURES:
            return "20.05" if directories else "20.05 or older"
        return SPECIFIED_DIALECT
