"""Decodes a whole stream, and carries on past what is malformed."""

from itertools import accumulate

import numpy as np

from pipeprof_ref.timeline import Timeline
from pipeprof_ref.wire import (
    ByteOrder,
    Frame,
    LimitExceeded,
    MalformedPacket,
    Message,
    MessageReader,
    Packet,
    PacketType,
    PeriodicCounterCapture,
    TimelineDirectory,
    decode,
)

from ._model import Captures, Flaw, Placed, Refusal, Stream
from ._scan import MAX_FLAWS, likely_byte_order, scan


def read_stream(data: bytes, byte_order: ByteOrder | None = None) -> Stream:
    """Decode all that one end sent. This never raises: what is wrong is part of the result."""
    byte_order = byte_order or likely_byte_order(data)
    found = scan(data, byte_order)
    packets: list[Placed[Packet]] = []
    captures: list[tuple[int, PeriodicCounterCapture]] = []
    messages: list[tuple[int, Message]] = []
    flaws: list[Flaw] = []
    refusal = found.refusal
    reader: MessageReader | None = None
    waiting: list[Frame] = []

    def read(frame: Frame) -> None:
        nonlocal reader
        try:
            if frame.header.packet_type is not PacketType.TIMELINE_MESSAGES:
                packet = decode(frame)
                if isinstance(packet, PeriodicCounterCapture):
                    captures.append((frame.offset, packet))
                    return
                packets.append(Placed(frame.offset, frame.end, packet))
                if isinstance(packet, TimelineDirectory):
                    reader = MessageReader(packet, frame.byte_order)
                    while waiting:
                        read(waiting.pop(0))
            elif reader is None:
                waiting.append(frame)
            else:
                start = frame.body_offset
                messages.extend((start + at, message) for at, message in reader.read(frame.body))
        except MalformedPacket as error:
            position = frame.body_offset + min(error.position, len(frame.body) - 1)
            flaws.append(Flaw(frame.offset, frame.header, str(error), position))

    for row, offset in enumerate(found.frames.offset.tolist()):
        header = found.frames.header(row)
        if header.packet_type is None:
            continue
        start = offset + header.size
        try:
            read(Frame(header, data[start : start + header.body_length], byte_order, offset))
        except LimitExceeded as error:
            refusal = Refusal(offset, str(error))
            break
        if len(flaws) >= MAX_FLAWS:
            refusal = Refusal(offset, f"{MAX_FLAWS:,} packets are malformed, which is the limit")
            break
    return Stream(
        data,
        byte_order,
        found.frames,
        tuple(packets),
        _capture_columns(captures),
        Timeline.from_messages(messages),
        tuple(sorted(flaws, key=lambda flaw: flaw.offset)),
        found.gaps,
        refusal,
    )


def _capture_columns(captures: list[tuple[int, PeriodicCounterCapture]]) -> Captures:
    samples = [sample for _, capture in captures for sample in capture.samples]
    sizes = (len(capture.samples) for _, capture in captures)
    return Captures(
        offset=np.array([offset for offset, _ in captures], np.int64),
        timestamp=np.array([capture.timestamp for _, capture in captures], np.uint64),
        first=np.array(list(accumulate(sizes, initial=0)), np.int64),
        uid=np.array([sample.uid for sample in samples], np.uint16),
        value=np.array([sample.value for sample in samples], np.uint32),
    )
