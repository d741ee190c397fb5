"""The target that we play on one connection: it makes the packets that a script's steps ask for."""

import os
import time
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import count, cycle, islice

from msgspec.structs import replace

from pipeprof_ref import wire
from pipeprof_ref.wire import EVENT_CLASSES, STATIC_GUID_BIT, WELL_KNOWN_LABELS, PacketType

from .directories import simple
from .encoding import further, messages_body, scattered_body
from .lines import ExpectedLines
from .steps import (
    AnswerSelections,
    CloseDuringNext,
    HoldBack,
    SendBulk,
    SendDirectory,
    SendJob,
    SendMany,
    SendMessages,
    SendMetadata,
    SendSamples,
    SendTimelineDirectory,
    SendUnknown,
    SplitWrites,
)

_LABEL_GUIDS = dict(zip(WELL_KNOWN_LABELS, count(STATIC_GUID_BIT + 1)))
_CLASS_GUIDS = dict(zip(EVENT_CLASSES, count(STATIC_GUID_BIT + 101)))
_BUSY_GUIDS = 1 << 40
_LINKS_PER_PACKET = 100
_LINK_SIZE = 40
_UNKNOWN_TYPE_WORDS = (0x0063_0000, 0x8001_0000, 0xFFFF_0000)
_NEVER_SENT = 0xBAD
"""A value that only the bodies of unknown packets hold."""


class ScriptedTarget:
    """The performer skips samples while nothing is selected, and messages with no timeline."""

    def __init__(self, connection: int, opened: int) -> None:
        self.connection, self.opened = connection, opened
        self.last_read = opened
        """About when the host last read something of ours."""
        self.metadata_step = SendMetadata()
        self.split = SplitWrites(())
        self.answering = AnswerSelections()
        self.leaving: CloseDuringNext | None = None
        self.holding: HoldBack | None = None
        self.unsent: list[tuple[bytes, list[str]]] = []
        """The packets that are held back, each with the lines that it makes due."""
        self.is_inside_a_packet = False
        """Whether the start of the first of those has been written."""
        self.clock_tick = 0
        self.lines = ExpectedLines()
        self.directory: wire.CounterDirectory | None = None
        self.selection = wire.PeriodicCounterSelection()
        self.ever_selected: set[int] = set()
        self.received = self.framed = 0
        """How many bytes have come, and how many of them were whole packets."""
        self.commands: deque[wire.Packet] = deque()
        """The commands that haven't been obeyed yet."""
        self._framer: wire.Framer | None = None
        self._is_timeline_on = False
        self._layout = SendDirectory(wire.CounterDirectory())
        self._declarations: tuple[wire.Declaration, ...] = wire.SPECIFIED_DECLARATIONS
        self._clock_ahead = self._last_time = self._readings = 0
        self._further_turns = count()
        self._undeclared: list[wire.Message] = []
        self._busy_guids = count(_BUSY_GUIDS + 2)

    def take(self, data: bytes) -> None:
        """Take in bytes from the host, and queue the commands that they complete."""
        self.received += len(data)
        self._framer = self._framer or wire.Framer(self.metadata_step.byte_order)
        with suppress(wire.LimitExceeded):
            for frame in self._framer.feed(data):
                self.framed = frame.end
                with suppress(wire.ProtocolError):
                    self.commands.append(wire.decode(frame))

    def replies(self) -> Iterator[wire.Packet]:
        """Obey the commands so far, unless the directory has yet to come or a packet is held back."""
        while self.commands and self.directory and not self.unsent:
            match self.commands.popleft():
                case wire.RequestCounterDirectory():
                    yield self.directory
                    if self.metadata_step.thread_id_size:
                        yield self._timeline_directory()
                case wire.PeriodicCounterSelection() as asked:
                    yield from self._select(asked, self.directory)
                case wire.PerJobCounterSelection(job, uids) if self.answering.echoes_per_job:
                    known = tuple(sorted(self.directory.by_uid().keys() & uids))
                    yield wire.PerJobCounterSelection(self._first_field(job), known)
                case wire.ActivateTimeline():
                    yield from self._activation()

    def encode(self, packet: wire.Packet) -> bytes:
        order = self.metadata_step.byte_order
        match packet:
            case wire.TimelineMessages(messages):
                kind = PacketType.TIMELINE_MESSAGES
                body = messages_body(messages, order, self._timeline_directory())
            case wire.CounterDirectory():
                if self._layout.is_scattered:
                    body = scattered_body(packet, order)
                else:
                    body = wire.encode(packet, order)[wire.HEADER_SIZE :]
                kind, body = PacketType.COUNTER_DIRECTORY, body.ljust(self._layout.length, b"\0")
            case wire.TimelineDirectory() if self.metadata_step.is_short:
                kind = PacketType.TIMELINE_DIRECTORY
                body = wire.encode(packet, order)[wire.HEADER_SIZE : -4]
            case _:
                return wire.encode(packet, order)
        return wire.Header(kind.word, len(body)).to_bytes(order) + body

    def metadata(self) -> wire.StreamMetadata:
        step = self.metadata_step
        words = [each.word for each in PacketType if step.thread_id_size or each.family != 1]
        if step.lists_unknown_types:
            words = [*words, *_UNKNOWN_TYPE_WORDS][::-1]
        version = wire.Version(1, step.minor, step.patch)
        name = "" if step.info_length == 0 else "pipeprof"
        return wire.StreamMetadata(
            pid=os.getpid(),
            info="a scripted target" if step.info_length is None else "i" * step.info_length,
            software_version=name,
            process_name=name,
            packet_versions=tuple(wire.PacketVersion(word, version) for word in words),
            max_body_length=step.max_body_length,
            version=version._replace(major=step.major),
            magic=step.magic,
        )

    def declare(self, step: SendDirectory) -> Iterator[wire.Packet]:
        self.directory, self._layout = step.directory, step
        yield step.directory

    def capture(self, step: SendSamples) -> Iterator[wire.Packet]:
        self._clock_ahead = step.ahead or self._clock_ahead
        samples = _samples(self.selection.uids, step.values)
        groups = [(each,) for each in samples] if step.one_by_one else [samples]
        times = [self._now(self.selection.period), *(self._now() for _ in groups[1:])]
        yield from map(wire.PeriodicCounterCapture, reversed(times), groups)

    def job(self, step: SendJob) -> Iterator[wire.Packet]:
        uids = self.directory.by_uid() if self.directory else {}
        for after, values in ((False, step.values), (True, step.values[::-1])):
            yield wire.PerJobCounterCapture(
                self._now(), step.object_id, _samples(uids, values), after
            )

    def report(self, step: SendMessages) -> Iterator[wire.Packet]:
        size = self.metadata_step.thread_id_size
        yield from self._activation()
        taken = {*(each.guid for each in step.labels), *(each.guid for each in step.events)}
        ends = dict.fromkeys(guid for link in step.links for guid in (link.head, link.tail))
        messages: list[wire.Message] = [*step.labels]
        for event in step.events:
            guid, start = event.guid, _CLASS_GUIDS["start_of_life"]
            messages += [
                wire.Entity(guid + 1),
                wire.Event(event.timestamp, event.thread_id % (1 << 8 * size), guid),
                wire.Relationship(wire.LinkType.EXECUTION, guid + 2, guid + 1, guid, start),
            ]
        messages += [*(wire.Entity(guid) for guid in ends if guid not in taken), *step.links]
        packets = [messages]
        if step.links_first:
            rest = [each for each in messages if not isinstance(each, wire.Relationship)]
            again = [each for each in rest if not isinstance(each, wire.Event)]
            packets = [[each for each in messages if each not in rest], [*rest], [*again]]
        if step.has_further:
            others = further(next(self._further_turns))
            self._declarations = (*others, *wire.SPECIFIED_DECLARATIONS)
            yield self._timeline_directory()
            packets = [[e for one in some for e in (*others.values(), one)] for some in packets]
        yield from (wire.TimelineMessages(tuple(each)) for each in packets if each)

    def timeline_directory(self, step: SendTimelineDirectory) -> Iterator[wire.Packet]:
        self.metadata_step = replace(
            self.metadata_step, thread_id_size=step.thread_id_size, is_short=step.is_short
        )
        self._is_timeline_on = False
        return self._activation()

    def many(self, step: SendMany) -> Iterator[wire.Packet]:
        if step.what == "captures":
            for _ in range(step.count):
                yield from self.capture(SendSamples((next(self._busy_guids) % (1 << 32),)))
            return
        yield from self._activation()
        messages = [each for _ in range(step.count) for each in self._one_of_many(step)]
        yield from _in_packets(messages, step.text_length)

    def _one_of_many(self, step: SendMany) -> list[wire.Message]:
        guid = next(self._busy_guids)
        if step.what == "entities":
            return [wire.Entity(guid)]
        label = wire.Label(
            STATIC_GUID_BIT + guid, f"{guid:x}"[-step.text_length :].rjust(step.text_length, "x")
        )
        if step.what == "labels":
            return [label]
        entity, link = next(self._busy_guids), next(self._busy_guids)
        if step.what == "events":
            start = wire.Relationship(
                wire.LinkType.EXECUTION, link, entity, guid, _CLASS_GUIDS["start_of_life"]
            )
            return [wire.Entity(entity), wire.Event(self._now(), 1, guid), start]
        self._undeclared += [wire.Entity(entity), label]
        return [
            wire.Relationship(wire.LinkType.LABEL, link, entity, label.guid, _LABEL_GUIDS["name"])
        ]

    def declarations(self) -> Iterator[wire.Packet]:
        """The packets that declare the GUIDs of all early links."""
        messages, self._undeclared = self._undeclared, []
        return _in_packets(messages, 8)

    def flood(self) -> Iterator[wire.Packet]:
        """The last of these packets says nothing new, and so can be sent any number of times."""
        yield from self._activation()
        head, tail, guid = islice(self._busy_guids, 3)
        link = wire.Relationship(wire.LinkType.DATA, guid, head, tail)
        yield wire.TimelineMessages((wire.Entity(head), wire.Entity(tail), link))
        yield wire.TimelineMessages((link,) * _LINKS_PER_PACKET)

    def lone_header(self) -> Iterator[wire.Packet]:
        yield from self._activation()
        yield wire.TimelineMessages()

    def bulk(self, step: SendBulk) -> Iterator[wire.Packet]:
        """Links, for which a host needn't print anything. A label ends a single large packet."""
        yield from self._activation()
        head, tail = _BUSY_GUIDS, _BUSY_GUIDS + 1
        yield wire.TimelineMessages((wire.Entity(head), wire.Entity(tail)))
        links = tuple(
            wire.Relationship(wire.LinkType.DATA, next(self._busy_guids), head, tail)
            for _ in range(step.kib * 1024 // _LINK_SIZE + 1)
        )
        if step.is_one_packet:
            yield wire.TimelineMessages((*links, wire.Label(STATIC_GUID_BIT + _BUSY_GUIDS, "last")))
        else:
            for start in range(0, len(links), _LINKS_PER_PACKET):
                yield wire.TimelineMessages(links[start : start + _LINKS_PER_PACKET])

    def unknown(self, step: SendUnknown) -> Iterator[wire.Packet]:
        """An unknown packet. A host that reads it as the type it is `like` prints a wrong line."""
        known: dict[str, wire.Packet] = {
            "a directory": simple(min(self.ever_selected, default=0), 1, "Never declared"),
            "a capture": wire.PeriodicCounterCapture(
                self._now(), _samples(self.selection.uids, (_NEVER_SENT,))
            ),
            "timeline messages": wire.TimelineMessages(
                (wire.Label(STATIC_GUID_BIT + _NEVER_SENT, "never declared"),)
            ),
        }
        body = self.encode(known[step.like])[wire.HEADER_SIZE :] if step.like else None
        yield wire.RawPacket(step.family, step.packet_id, body or b"\xa5" * step.length)

    def _select(
        self, asked: wire.PeriodicCounterSelection, directory: wire.CounterDirectory
    ) -> Iterator[wire.Packet]:
        """The echo, and the rounds of captures that cross it."""
        self.ever_selected.update(asked.uids)
        uids = sorted(directory.by_uid().keys() & asked.uids)
        if self.answering.drops_and_reorders:
            uids = list(within_limits(directory, reversed(uids)))
        period = asked.period and max(asked.period, self.answering.floor)
        old = self.selection
        new = wire.PeriodicCounterSelection(self._first_field(period), tuple(uids))
        yield from self._crossing_round(new, (11, 12))
        self.selection = new
        yield new
        yield from self._crossing_round(old, (13, 14))

    def _first_field(self, value: int | None) -> int | None:
        """An echo's period or object id, which is None only in an empty body."""
        return value if self.answering.may_be_empty else value or 0

    def _crossing_round(
        self, selection: wire.PeriodicCounterSelection, values: tuple[int, ...]
    ) -> Iterator[wire.Packet]:
        """The samples that a host may drop come first, so that it has to read on behind them."""
        if self.answering.has_races and selection.is_running:
            uids = sorted(selection.uids, key=set(self.selection.uids).__contains__)
            yield wire.PeriodicCounterCapture(self._now(selection.period), _samples(uids, values))

    def _now(self, period: int | None = None) -> int:
        """The time for a capture, by this machine's clock, as gatord expects.

        On an exact clock it is later than the one before, by at least `period` microseconds.
        """
        now = time.clock_gettime_ns(time.CLOCK_MONOTONIC_RAW) + self._clock_ahead
        if self.clock_tick:  # The time moves on with every third reading.
            self._readings += 1
            self._last_time = (
                max(now - now % self.clock_tick, self._last_time)
                if self._readings % 3
                else self._last_time + self.clock_tick
            )
        else:
            self._last_time = max(now, self._last_time + (1000 * (period or 0) or 1))
        return self._last_time % (1 << 64)

    def _timeline_directory(self) -> wire.TimelineDirectory:
        return wire.TimelineDirectory(self.metadata_step.thread_id_size or 4, self._declarations)

    def _activation(self) -> Iterator[wire.Packet]:
        """The packets that start the timeline, unless the host or an earlier step has started it."""
        if self.metadata_step.thread_id_size and not self._is_timeline_on:
            self._is_timeline_on = True
            yield self._timeline_directory()
            labels = [wire.Label(guid, text) for text, guid in _LABEL_GUIDS.items()]
            classes = [wire.EventClass(g, _LABEL_GUIDS[name]) for name, g in _CLASS_GUIDS.items()]
            yield wire.TimelineMessages((*labels, *classes))


def within_limits(directory: wire.CounterDirectory, uids: Iterable[int]) -> Iterator[int]:
    """The uids, without those that come when their counter set is full already."""
    counters, taken = directory.by_uid(), Counter[int]()
    limits = {each.uid: each.count for each in directory.counter_sets if each.count}
    for uid in uids:
        counter_set = counters[uid].counter_set_uid
        taken[counter_set] += 1
        if counter_set not in limits or taken[counter_set] <= limits[counter_set]:
            yield uid


def _in_packets(messages: list[wire.Message], text_length: int) -> Iterator[wire.Packet]:
    """Packets of at most 4,096 bytes, as Arm NN's are."""
    each = 4096 // max(_LINK_SIZE, text_length + 24)
    return (
        wire.TimelineMessages(tuple(messages[n : n + each])) for n in range(0, len(messages), each)
    )


def _samples(uids: Iterable[int], values: Iterable[int]) -> tuple[wire.Sample, ...]:
    return tuple(map(wire.Sample, uids, cycle(values)))
