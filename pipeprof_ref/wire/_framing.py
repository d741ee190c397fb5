"""Cuts a stream of bytes into packets, without looking inside them."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass

from ._errors import LimitExceeded, ProtocolError
from ._limits import MAX_BODY_LENGTH
from ._packets import MAGIC, ByteOrder, PacketType

HEADER_SIZE = 8
"""The number of bytes in a packet's header, without a timeline packet's sequence number."""

_HEADERS = {"little": struct.Struct("<II"), "big": struct.Struct(">II")}
_TYPES = {packet_type.value: packet_type for packet_type in PacketType}
_TIMELINE_FAMILY = 1


@dataclass(frozen=True, slots=True)
class Header:
    """A packet's header: the two words in front of its body."""

    type_word: int
    length_word: int

    @classmethod
    def read(cls, data: bytes | bytearray, byte_order: ByteOrder, offset: int = 0) -> "Header":
        return cls(*_HEADERS[byte_order].unpack_from(data, offset))

    def to_bytes(self, byte_order: ByteOrder) -> bytes:
        return _HEADERS[byte_order].pack(self.type_word, self.length_word)

    @property
    def family(self) -> int:
        return self.type_word >> 26

    @property
    def packet_id(self) -> int:
        return self.type_word >> 16 & 0x3FF

    @property
    def packet_type(self) -> PacketType | None:
        """The packet's type, or None if the specification doesn't define it."""
        return _TYPES.get(self.type_word >> 16)

    @property
    def label(self) -> str:
        """The name of the packet's type in reports and logs."""
        known = self.packet_type
        return f"unknown_{self.family}_{self.packet_id}" if known is None else known.label

    @property
    def size(self) -> int:
        """The bytes before the body, with the sequence number that a timeline header can flag."""
        has_sequence_number = self.family == _TIMELINE_FAMILY and self.length_word >> 24 & 1
        return HEADER_SIZE + 4 * has_sequence_number

    @property
    def body_length(self) -> int:
        return self.length_word & 0xFFFFFF if self.family == _TIMELINE_FAMILY else self.length_word

    @property
    def has_reserved_bits(self) -> bool:
        return bool(self.type_word & 0xFFFF) or self.length_word != self.body_length


@dataclass(frozen=True, slots=True)
class Frame:
    """One whole packet whose body isn't decoded yet."""

    header: Header
    body: bytes
    byte_order: ByteOrder
    offset: int = 0
    """Where its header is, from the start of the sender's stream."""

    @property
    def body_offset(self) -> int:
        return self.offset + self.header.size

    @property
    def end(self) -> int:
        return self.body_offset + len(self.body)


def byte_order_of(start: bytes | bytearray) -> ByteOrder | None:
    """The byte order that the magic number shows in a target's first 12 bytes, if it is there."""
    orders: tuple[ByteOrder, ...] = ("little", "big")
    return next((order for order in orders if start[8:12] == MAGIC.to_bytes(4, order)), None)


class Framer:
    """An incremental splitter of a stream into frames, one for each whole packet.

    With no `byte_order`, it reads a target and learns the order from the magic number.
    """

    def __init__(self, byte_order: ByteOrder | None = None) -> None:
        self.byte_order = byte_order
        self._buffer = bytearray()
        self._offset = 0

    @property
    def pending(self) -> int:
        """The number of bytes that have been fed and aren't yet part of a frame."""
        return len(self._buffer)

    def feed(self, data: bytes) -> Iterator[Frame]:
        """Add `data`, and iterate over the packets that are now whole.

        After the packets before it, iteration raises ProtocolError at a wrong magic number or a
        body past the limit. Nothing more of such a stream can be framed.
        """
        self._buffer += data
        return iter(self._next_frame, None)

    def _next_frame(self) -> Frame | None:
        if self.byte_order is None:
            if len(self._buffer) < HEADER_SIZE + 4:
                return None
            self.byte_order = byte_order_of(self._buffer)
            if self.byte_order is None:
                found = self._buffer[8:12].hex(" ")
                raise ProtocolError(f"expected the magic number at byte 8, and got {found}")
        if len(self._buffer) < HEADER_SIZE:
            return None
        header = Header.read(self._buffer, self.byte_order)
        if header.body_length > MAX_BODY_LENGTH:
            raise LimitExceeded(
                f"the packet at byte {self._offset} announces {header.body_length:,} bytes, "
                f"and the limit is {MAX_BODY_LENGTH:,}"
            )
        end = header.size + header.body_length
        if len(self._buffer) < end:
            return None
        frame = Frame(header, bytes(self._buffer[header.size : end]), self.byte_order, self._offset)
        del self._buffer[:end]
        self._offset += end
        return frame
