"""Decodes a stream's packets one at a time through the Kaitai parsers, which are the definition."""

from bisect import bisect_left
from collections.abc import Callable
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from pipeprof_ref.timeline import Timeline
from pipeprof_ref.wire import (
    ByteOrder,
    Frame,
    Header,
    LimitExceeded,
    MalformedPacket,
    Message,
    MessageReader,
    Packet,
    PacketType,
    TimelineDirectory,
    decode,
)

from ._model import MAX_FLAWS, Bytes, Flaw, Frames, Placed, Refusal

_USUAL_BODY = 4096


@lru_cache(maxsize=256)
def _remembered(header: Header, body: bytes, byte_order: ByteOrder) -> Packet:
    """Metadata, directories and echoes are slow to parse, and often repeated."""
    return decode(Frame(header, body, byte_order))


class Parsed:
    """The packets, messages and flaws that the Kaitai parsers have decoded from a stream."""

    def __init__(self, data: Bytes, frames: Frames, byte_order: ByteOrder) -> None:
        self.data, self.frames = data, frames
        self.byte_order: ByteOrder = byte_order
        self.packets: list[Placed[Packet]] = []
        self.flaws: list[Flaw] = []
        self.refusal: Refusal | None = None
        self.stop = len(data)
        """The end of the packet at which a limit was reached. Nothing from there on counts."""
        self.directory_offsets: list[int] = []
        self.readers: list[MessageReader] = []
        """A message reader for each timeline directory."""
        self._messages: list[tuple[int, Message]] = []

    def read(self, rows: NDArray[np.intp], progress: Callable[[int], None]) -> None:
        """Decode the packets in these rows. Timeline directories must not come in a later call."""
        for count, row in enumerate(map(int, rows)):
            frame = self.frames.frame(row, self.data, self.byte_order)
            if frame.offset >= self.stop:
                break
            try:
                self._decode(frame)
            except MalformedPacket as error:
                self._note_flaw(frame, error)
            except LimitExceeded as error:
                self._refuse(Refusal(frame.offset, str(error)), frame.end)
            if count % 256 == 255:
                progress(frame.end)

    def take_timeline(self) -> Timeline:
        """Return the messages that were decoded since the last call."""
        messages, self._messages = self._messages, []
        return Timeline.from_messages(messages)

    def _decode(self, frame: Frame) -> None:
        if frame.header.packet_type is PacketType.TIMELINE_MESSAGES:
            self._decode_messages(frame)
        elif frame.header.packet_type is not None:
            is_usual = len(frame.body) <= _USUAL_BODY
            packet = (
                _remembered(frame.header, frame.body, frame.byte_order)
                if is_usual
                else decode(frame)
            )
            self.packets.append(Placed(frame.offset, frame.end, packet))
            if isinstance(packet, TimelineDirectory):
                self.directory_offsets.append(frame.offset)
                self.readers.append(MessageReader(packet, frame.byte_order))

    def _decode_messages(self, frame: Frame) -> None:
        if self.readers:
            reader = self.readers[max(bisect_left(self.directory_offsets, frame.offset) - 1, 0)]
            start = frame.body_offset
            self._messages.extend((start + at, message) for at, message in reader.read(frame.body))

    def _note_flaw(self, frame: Frame, error: MalformedPacket) -> None:
        position = frame.body_offset + min(error.position, len(frame.body) - 1)
        flaw = Flaw(frame.offset, frame.header, str(error), position, error.kind)
        self.flaws.insert(bisect_left(self.flaws, flaw.offset, key=lambda each: each.offset), flaw)
        if len(self.flaws) >= MAX_FLAWS:
            last = self.flaws[MAX_FLAWS - 1]
            reason = f"{MAX_FLAWS:,} packets are malformed, which is the limit"
            end = last.offset + last.header.size + last.header.body_length
            self._refuse(Refusal(last.offset, reason), end)

    def _refuse(self, refusal: Refusal, stop: int) -> None:
        self.refusal, self.stop = refusal, stop
        while self.flaws and self.flaws[-1].offset >= stop:
            self.flaws.pop()
        while self.packets and self.packets[-1].offset >= stop:
            self.packets.pop()
