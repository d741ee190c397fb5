"""Compares the lines that a driven host prints with the packets that it was sent."""

import math
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from pipeprof_conformance.host.lines import REQUIRED_KINDS, ExpectedLines, item_in, kind_of
from pipeprof_conformance.judging.transcript import Said, Transcript
from pipeprof_ref import wire
from pipeprof_ref.stream import Stream

from .connection import HostConnection


class Item(NamedTuple):
    """An expected line, which shows that the host has read the part of our stream at `offset`."""

    line: str
    offset: int
    sent: int
    """When we wrote that part."""
    is_owed: bool
    """Whether a host that prints lines of this kind has to print this one."""

    @property
    def kind(self) -> str:
        return kind_of(self.line)


def must_be_selected(directory: wire.CounterDirectory) -> set[int]:
    """The uids that a driven host must select: all but those in a set with more than its limit."""
    counters = directory.by_uid()
    members = Counter(each.counter_set_uid for each in counters.values())
    too_full = {each.uid for each in directory.counter_sets if 0 < each.count < members[each.uid]}
    return {uid for uid, each in counters.items() if each.counter_set_uid not in too_full}


def items_of(connection: HostConnection) -> list[Item]:
    """All the lines that a host may print for one target, in the order of its stream."""
    expected = ExpectedLines()
    items = [
        Item(line, offset, connection.target.time_of(offset), is_owed)
        for offset, packet in sorted(_contents(connection.stream), key=lambda each: each[0])
        for line, is_owed in expected.of_packet(packet)
    ]
    completed = set(expected.take_completed_links())
    return [each._replace(is_owed=True) if each.line in completed else each for each in items]


def _contents(stream: Stream) -> Iterator[tuple[int, wire.Packet]]:
    """The stream's packets with their offsets. Each timeline message is given as a packet."""
    yield from ((each.offset, each.packet) for each in stream.packets)
    captures, timeline = stream.captures, stream.timeline
    samples = tuple(map(wire.Sample, captures.uid.tolist(), captures.value.tolist()))
    for row, offset in enumerate(captures.offset.tolist()):
        own = samples[captures.first[row] : captures.first[row + 1]]
        yield offset, wire.PeriodicCounterCapture(int(captures.timestamp[row]), own)
    tables: list[tuple[Any, Any, str]] = [
        (lambda guid, text: wire.Label(guid, timeline.texts[text]), timeline.labels, "guid text"),
        (wire.Entity, timeline.entities, "guid"),
        (wire.EventClass, timeline.event_classes, "guid name_guid"),
        (wire.Relationship, timeline.relationships, "link_type guid head tail attribute"),
        (wire.Event, timeline.events, "timestamp thread_id guid"),
    ]
    for message, table, columns in tables:
        rows = map(message, *(getattr(table, name).tolist() for name in columns.split()))
        for offset, each in zip(table.offset.tolist(), rows, strict=True):
            yield offset, wire.TimelineMessages((each,))


class Printout:
    """A driven host's lines. They name no target, so they are matched by content and time."""

    def __init__(self, transcript: Transcript, connections: list[HostConnection]) -> None:
        is_driven = transcript.setting.driven
        self.items = {
            connection: items_of(connection) if is_driven else [] for connection in connections
        }
        self._printed: dict[str, int] = {}
        """When each expected line was last printed."""
        self._shown: dict[HostConnection, list[Item]] = {}
        self._missing: dict[HostConnection, list[Item]] = {}
        self.stray: Said | None = None
        """The first printed line that matches nothing that any target sent."""
        self.last_progress = 0
        """When the host last printed an expected line that it hadn't printed before."""
        self.kinds = set(REQUIRED_KINDS)
        """The kinds of line that it owes: the required ones, and any others that it has printed."""
        due = {item.line for items in self.items.values() for item in items}
        # After a misbehaving target has connected, the host may print anything.
        excused = min((each.opened for each in connections if each.misbehaviour), default=None)
        # Until it first answers, it may still be printing what it read in an earlier case.
        answers = (e.host.times[0] for e in connections if e.host.times)
        since = min(answers, default=0) if transcript.setting.earlier_cases else 0
        for event in transcript.events if is_driven else ():
            if isinstance(event, Said) and (line := item_in(event.line)):
                if line in due:
                    self.kinds.add(kind_of(line))
                    if line not in self._printed:
                        self.last_progress = event.time
                    self._printed[line] = event.time
                elif not self.stray and since <= event.time < (excused or math.inf):
                    self.stray = event

    @property
    def kinds_left_out(self) -> set[str]:
        """The optional kinds of line that it could have printed, and didn't."""
        return {item.kind for items in self.items.values() for item in items} - self.kinds

    def shows(self, item: Item) -> bool:
        """Whether the host printed this line after we had sent what it is about."""
        return self._printed.get(item.line, 0) > item.sent

    def shown(self, connection: HostConnection) -> list[Item]:
        if connection not in self._shown:
            self._shown[connection] = list(filter(self.shows, self.items[connection]))
        return self._shown[connection]

    def missing(self, connection: HostConnection) -> list[Item]:
        """The lines that the host owes for this target, and hasn't printed."""
        if connection not in self._missing:
            self._missing[connection] = [
                item
                for item in self.items[connection]
                if item.is_owed and not self.shows(item) and item.kind in self.kinds
            ]
        return self._missing[connection]
