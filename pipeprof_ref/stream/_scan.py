"""Finds the packets in a whole stream, and the gaps between them."""

from array import array
from collections.abc import Callable

import numpy as np

from pipeprof_ref.wire import (
    HEADER_SIZE,
    MAGIC,
    MAX_BODY_LENGTH,
    ByteOrder,
    Header,
    PacketType,
    byte_order_of,
)

from ._model import BULK_TYPES, MAX_FLAWS, MAX_OTHER_PACKETS, Bytes, Frames, Refusal, UnframedBytes
from ._resync import next_packets
from ._runs import RunFinder

_RUN_FROM = 6  # Up to this many packets in a row are framed faster one by one than as a run.


def likely_byte_order(data: Bytes) -> ByteOrder:
    """Return a stream's byte order, from its magic number or else guessed from its first header."""
    if order := byte_order_of(data[: HEADER_SIZE + 4]):
        return order
    if len(data) < HEADER_SIZE:
        return "little"

    def doubt(order: ByteOrder) -> tuple[bool, int]:
        header = _header_at(data, 0, order)
        return header.packet_type is None or header.has_reserved_bits, header.body_length

    return "big" if doubt("big") < doubt("little") else "little"


def scan(
    data: Bytes, byte_order: ByteOrder, bulk: bool, progress: Callable[[int], None]
) -> tuple[Frames, tuple[UnframedBytes, ...], Refusal | None]:
    rows = _Rows()
    gaps: list[UnframedBytes] = []
    runs = RunFinder(data, byte_order) if bulk else None
    reason = None
    offset = others = in_a_row = 0
    while offset < len(data) and reason is None:
        left = len(data) - offset
        if left < HEADER_SIZE:
            cut = f"the stream ends {left} bytes into a header"
            gaps.append(UnframedBytes("cut", offset, len(data), cut))
            break
        header = _header_at(data, offset, byte_order)
        end = offset + header.size + header.body_length
        is_other = header.packet_type not in BULK_TYPES
        in_a_row = 0 if is_other else in_a_row + 1
        if runs and in_a_row > _RUN_FROM and (run := runs.run_at(offset)):
            rows.extend(run)
            offset = int(run.offset[-1]) + HEADER_SIZE + int(run.length_word[-1])
            progress(offset)
        elif end > len(data) or _is_noise(data, offset, header, byte_order):
            gaps.append(_gap_at(data, offset, rows.last_offset, byte_order))
            if gaps[-1].start == rows.last_offset:
                rows.pop()
            offset = gaps[-1].end
            if len(gaps) == MAX_FLAWS:
                reason = f"the framing broke {MAX_FLAWS:,} times, which is the limit"
        elif header.body_length > MAX_BODY_LENGTH:
            reason = (
                f"a body has {header.body_length:,} bytes, and the limit is {MAX_BODY_LENGTH:,}"
            )
        elif is_other and others == MAX_OTHER_PACKETS:
            reason = (
                f"{MAX_OTHER_PACKETS:,} packets are neither timeline messages "
                "nor captures, which is the limit"
            )
        else:
            rows.append(offset, header)
            offset, others = end, others + is_other
    return rows.frames(), tuple(gaps), Refusal(offset, reason) if reason else None


class _Rows:
    """Collects the columns of `Frames`."""

    def __init__(self) -> None:
        self._columns = (array("q"), array("I"), array("I"))

    @property
    def last_offset(self) -> int | None:
        return self._columns[0][-1] if self._columns[0] else None

    def append(self, offset: int, header: Header) -> None:
        offsets, type_words, length_words = self._columns
        offsets.append(offset)
        type_words.append(header.type_word)
        length_words.append(header.length_word)

    def extend(self, run: Frames) -> None:
        for column, more in zip(self._columns, vars(run).values(), strict=True):
            column.frombytes(more.tobytes())

    def pop(self) -> None:
        for column in self._columns:
            column.pop()

    def frames(self) -> Frames:
        return Frames(*(np.frombuffer(each, each.typecode) for each in self._columns))


def _header_at(data: Bytes, offset: int, byte_order: ByteOrder) -> Header:
    return Header.read(data[offset : offset + HEADER_SIZE], byte_order)


def _is_noise(data: Bytes, offset: int, header: Header, byte_order: ByteOrder) -> bool:
    """Whether these bytes are wrong in two ways at once, and so more likely no header at all."""
    if header.packet_type is None:
        return header.has_reserved_bits
    if header.packet_type is PacketType.STREAM_METADATA and offset:
        start = data[offset + HEADER_SIZE : offset + HEADER_SIZE + 4]
        return start not in (data[8:12], MAGIC.to_bytes(4, byte_order)) or not header.body_length
    return False


def _gap_at(data: Bytes, offset: int, previous: int | None, byte_order: ByteOrder) -> UnframedBytes:
    """Return the gap around a header at `offset` that doesn't start a whole packet."""
    header = _header_at(data, offset, byte_order)
    got = max(len(data) - offset - header.size, 0)
    announces = f"{header.label} announces a body of {header.body_length:,} bytes"
    body_start = data[offset + HEADER_SIZE : offset + HEADER_SIZE + 4]
    is_header = header.packet_type is not None and (
        len(body_start) < 4 or not _is_noise(data, offset, header, byte_order)
    )
    found = f"{data[offset : offset + HEADER_SIZE].hex(' ')} at byte {offset} is no header"
    if previous is not None and (not is_header or header.has_reserved_bits):
        before = _header_at(data, previous, byte_order)
        resumed = next_packets(data, previous + HEADER_SIZE, byte_order, or_last=True)
        if resumed is not None and resumed < offset:
            true_length = resumed - previous - before.size
            reason = (
                f"{before.label} announces {before.body_length:,} bytes and has {true_length:,}"
            )
            return UnframedBytes("garbled", previous, resumed, f"{reason}, so {found}")
        if not is_header:
            reason = f"expected a header after {before.label} of {before.body_length:,} bytes"
            return UnframedBytes("garbled", offset, resumed or len(data), f"{reason}, and {found}")
    resumed = next_packets(data, offset + 1, byte_order, or_last=False)
    if resumed is None:
        return UnframedBytes(
            "cut", offset, len(data), f"{announces}, and the stream ends after {got:,}"
        )
    return UnframedBytes(
        "garbled", offset, resumed, f"{announces}, and a packet starts at byte {resumed}"
    )
