"""A well-behaved target on one connection, as bytes: it says what a script has it say."""

import os
import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import count, cycle

from pipeprof_ref import wire
from pipeprof_ref.timeline import EVENT_CLASSES, STATIC_GUID_BIT, WELL_KNOWN_LABELS
from pipeprof_ref.wire import PacketType

from .steps import SendMessages, SendMetadata, SplitWrites

_LABEL_GUIDS = dict(zip(WELL_KNOWN_LABELS, count(STATIC_GUID_BIT + 1)))
_CLASS_GUIDS = dict(zip(EVENT_CLASSES, count(STATIC_GUID_BIT + 101)))
_BUSY_GUIDS = 1 << 40
_LINKS_PER_PACKET = 100


class ScriptedTarget:
    def __init__(self, connection: int, opened: int) -> None:
        self.connection, self.opened = connection, opened
        self.metadata_step = SendMetadata()
        self.split = SplitWrites(())
        self.directory: wire.CounterDirectory | None = None
        self.selection = wire.PeriodicCounterSelection()
        self.ever_selected: set[int] = set()
        self.received = self.framed = 0
        """How many bytes have come, and how many of them were whole packets."""
        self.commands: deque[wire.Packet] = deque()
        """Those not obeyed yet."""
        self._framer: wire.Framer | None = None
        self._is_timeline_on = False

    def take(self, data: bytes) -> None:
        self.received += len(data)
        self._framer = self._framer or wire.Framer(self.metadata_step.byte_order)
        with suppress(wire.LimitExceeded):
            for frame in self._framer.feed(data):
                self.framed = frame.end
                with suppress(wire.ProtocolError):
                    self.commands.append(wire.decode(frame))

    def replies(self) -> Iterator[wire.Packet]:
        """Obey the commands so far. The ack's answer, the directory, has to come before any other."""
        while self.commands and self.directory:
            match self.commands.popleft():
                case wire.RequestCounterDirectory():
                    yield self.directory
                    if self.metadata_step.thread_id_size:
                        yield wire.TimelineDirectory(self.metadata_step.thread_id_size)
                case wire.PeriodicCounterSelection(period, uids):
                    known = tuple(sorted(self.directory.by_uid().keys() & uids))
                    self.selection = wire.PeriodicCounterSelection(period or 0, known)
                    self.ever_selected.update(uids)
                    yield self.selection
                case wire.ActivateTimeline():
                    yield from self._activation()

    def encode(self, packet: wire.Packet) -> bytes:
        order, size = self.metadata_step.byte_order, self.metadata_step.thread_id_size or 4
        data = wire.encode(packet, order, thread_id_size=size)
        if isinstance(packet, wire.TimelineDirectory) and self.metadata_step.is_short:
            body = data[wire.HEADER_SIZE : -4]
            return wire.Header(PacketType.TIMELINE_DIRECTORY.word, len(body)).to_bytes(order) + body
        return data

    def metadata(self) -> wire.StreamMetadata:
        metadata_step = self.metadata_step
        offered = [each for each in PacketType if metadata_step.thread_id_size or each.family != 1]
        return wire.StreamMetadata(
            pid=os.getpid(),
            info="a scripted target",
            software_version="pipeprof",
            process_name="pipeprof",
            packet_versions=tuple(wire.PacketVersion(each.word) for each in offered),
            max_body_length=metadata_step.max_body_length,
            version=wire.Version(metadata_step.major),
            magic=metadata_step.magic,
        )

    def capture(self, values: tuple[int, ...]) -> Iterator[wire.Packet]:
        if self.selection.is_running:
            samples = tuple(map(wire.Sample, self.selection.uids, cycle(values)))
            now = time.clock_gettime_ns(time.CLOCK_MONOTONIC_RAW)
            yield wire.PeriodicCounterCapture(now, samples)

    def report(self, step: SendMessages) -> Iterator[wire.Packet]:
        if size := self.metadata_step.thread_id_size:
            yield from self._activation()
            messages: list[wire.Message] = [*step.labels]
            for event in step.events:
                guid, start = event.guid, _CLASS_GUIDS["start_of_life"]
                messages += [
                    wire.Entity(guid + 1),
                    wire.Event(event.timestamp, event.thread_id % (1 << 8 * size), guid),
                    wire.Relationship(wire.LinkType.EXECUTION, guid + 2, guid + 1, guid, start),
                ]
            if messages:
                yield wire.TimelineMessages(tuple(messages))

    def bulk(self, size: int) -> Iterator[wire.Packet]:
        """About `size` bytes of messages for which a driven host prints nothing."""
        if self.metadata_step.thread_id_size:
            yield from self._activation()
            head, tail, guids = _BUSY_GUIDS, _BUSY_GUIDS + 1, count(_BUSY_GUIDS + 2)
            yield wire.TimelineMessages((wire.Entity(head), wire.Entity(tail)))
            for _ in range(size // (40 * _LINKS_PER_PACKET) + 1):
                yield wire.TimelineMessages(
                    tuple(
                        wire.Relationship(wire.LinkType.DATA, next(guids), head, tail)
                        for _ in range(_LINKS_PER_PACKET)
                    )
                )

    def _activation(self) -> Iterator[wire.Packet]:
        """The host can turn the timeline on, and so can the application."""
        if self.metadata_step.thread_id_size and not self._is_timeline_on:
            self._is_timeline_on = True
            yield wire.TimelineDirectory(self.metadata_step.thread_id_size)
            labels = [wire.Label(guid, text) for text, guid in _LABEL_GUIDS.items()]
            classes = [wire.EventClass(g, _LABEL_GUIDS[name]) for name, g in _CLASS_GUIDS.items()]
            yield wire.TimelineMessages((*labels, *classes))
