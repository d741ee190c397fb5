"""Finds the packets in a whole stream, and finds them again after a wrong length."""

import re
from dataclasses import dataclass

import numpy as np

from pipeprof_ref.wire import (
    HEADER_SIZE,
    MAGIC,
    MAX_BODY_LENGTH,
    TARGET_PACKET_TYPES,
    ByteOrder,
    Header,
    PacketType,
    byte_order_of,
)

from ._model import Frames, Gap, Refusal

MAX_FLAWS = 1000
"""Reading stops after this many malformed packets, or this many gaps."""


@dataclass(frozen=True)
class Scan:
    frames: Frames
    gaps: tuple[Gap, ...]
    refusal: Refusal | None


def likely_byte_order(data: bytes) -> ByteOrder:
    """The order that the magic number shows or, without it, that the first header suggests."""
    if order := byte_order_of(data):
        return order
    if len(data) < HEADER_SIZE:
        return "little"

    def doubt(order: ByteOrder) -> tuple[bool, int]:
        header = Header.read(data, order)
        return header.packet_type is None or header.has_reserved_bits, header.body_length

    return "big" if doubt("big") < doubt("little") else "little"


def scan(data: bytes, byte_order: ByteOrder) -> Scan:
    rows: list[tuple[int, int, int]] = []
    gaps: list[Gap] = []
    refusal = None
    offset = 0
    while offset < len(data) and refusal is None:
        left = len(data) - offset
        if left < HEADER_SIZE:
            gaps.append(
                Gap("cut", offset, len(data), f"the stream ends {left} bytes into a header")
            )
            break
        header = Header.read(data, byte_order, offset)
        end = offset + header.size + header.body_length
        if end > len(data) or _is_noise(data, offset, header, byte_order):
            gap = _gap_at(data, offset, rows[-1][0] if rows else None, byte_order)
            if rows and gap.start == rows[-1][0]:
                rows.pop()
            gaps.append(gap)
            offset = gap.end
            if len(gaps) == MAX_FLAWS:
                refusal = Refusal(
                    offset, f"the framing broke {MAX_FLAWS:,} times, which is the limit"
                )
        elif header.body_length > MAX_BODY_LENGTH:
            reason = (
                f"a body has {header.body_length:,} bytes, and the limit is {MAX_BODY_LENGTH:,}"
            )
            refusal = Refusal(offset, reason)
        else:
            rows.append((offset, header.type_word, header.length_word))
            offset = end
    table = np.array(rows, np.int64).reshape(len(rows), 3)
    frames = Frames(
        table[:, 0].copy(), table[:, 1].astype(np.uint32), table[:, 2].astype(np.uint32)
    )
    return Scan(frames, tuple(gaps), refusal)


def _is_noise(data: bytes, offset: int, header: Header, byte_order: ByteOrder) -> bool:
    """Whether these bytes are wrong in two ways at once, and so more likely no header at all."""
    if header.packet_type is None:
        return header.has_reserved_bits
    if header.packet_type is PacketType.STREAM_METADATA and offset:
        start = data[offset + HEADER_SIZE : offset + HEADER_SIZE + 4]
        return start not in (data[8:12], MAGIC.to_bytes(4, byte_order)) or not header.body_length
    return False


def _gap_at(data: bytes, offset: int, previous: int | None, byte_order: ByteOrder) -> Gap:
    """What to make of a header at `offset` that leads to no whole packet."""
    header = Header.read(data, byte_order, offset)
    got = max(len(data) - offset - header.size, 0)
    announces = f"{header.label} announces a body of {header.body_length:,} bytes"
    body_start = data[offset + HEADER_SIZE : offset + HEADER_SIZE + 4]
    is_header = header.packet_type is not None and (
        len(body_start) < 4 or not _is_noise(data, offset, header, byte_order)
    )
    if is_header or previous is None:
        resumed = _next_packets(data, offset + 1, byte_order, at_least=2)
        if resumed is None:
            return Gap("cut", offset, len(data), f"{announces}, and the stream ends after {got:,}")
        return Gap(
            "garbled", offset, resumed, f"{announces}, and a packet starts at byte {resumed}"
        )
    before = Header.read(data, byte_order, previous)
    resumed = _next_packets(data, previous + HEADER_SIZE, byte_order, at_least=1)
    found = f"{data[offset : offset + HEADER_SIZE].hex(' ')} at byte {offset} is no header"
    if resumed is not None and resumed < offset:
        true_length = resumed - previous - before.size
        reason = f"{before.label} announces {before.body_length:,} bytes and has {true_length:,}"
        return Gap("garbled", previous, resumed, f"{reason}, so {found}")
    reason = f"expected a header after {before.label} of {before.body_length:,} bytes, and {found}"
    return Gap("garbled", offset, resumed or len(data), reason)


def _next_packets(data: bytes, start: int, byte_order: ByteOrder, at_least: int) -> int | None:
    """The first place from `start` with two likely packets in a row, or `at_least` and the end."""
    magic = MAGIC.to_bytes(4, byte_order)
    words = [re.escape(each.word.to_bytes(4, byte_order)) for each in TARGET_PACKET_TYPES if each]
    pattern = re.compile(b"(?=%s|\0\0\0\0....%s)" % (b"|".join(words), magic), re.DOTALL)

    def after(offset: int) -> int | None:
        if len(data) - offset < HEADER_SIZE or not pattern.match(data, offset):
            return None
        length = Header.read(data, byte_order, offset).length_word
        end = offset + HEADER_SIZE + length
        return end if length and end <= len(data) else None

    for match in pattern.finditer(data, start):
        second = after(match.start())
        if second and ((second == len(data) and at_least == 1) or after(second)):
            return match.start()
    return None
