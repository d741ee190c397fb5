"""What a driven host prints, against what it was sent."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from pipeprof_conformance.judging.transcript import Said, Transcript
from pipeprof_ref import wire

from .connection import HostConnection

READ_UNDER = {
    "counter": "H-DIRECTORY",
    "traits": "H-DIRECTORY",
    "sample": "H-CAPTURE",
    "label": "H-TIMELINE",
    "event": "H-TIMELINE",
}

_LINE = re.compile(r"(counter|label) -?\d+( .*)?|(sample|event)( -?\d+){2}|traits( -?\d+){5}")


class Item(NamedTuple):
    """A line that shows that part of our stream was read."""

    line: str
    offset: int
    sent: int

    @property
    def kind(self) -> str:
        return self.line.partition(" ")[0]

    @property
    def is_optional(self) -> bool:
        return self.kind == "traits"


def item_in(printed: str) -> str | None:
    """The line without trailing blanks, or None if it is only part of the host's log."""
    line = printed.rstrip()
    return line if _LINE.fullmatch(line) else None


def lines_for(packet: wire.Packet) -> Iterator[str]:
    """All that a host may print for a packet."""
    match packet:
        case wire.CounterDirectory():
            for uid, each in packet.by_uid().items():
                yield f"counter {uid} {each.name}".rstrip()
                yield (
                    f"traits {uid} {each.device_uid} {each.counter_set_uid} "
                    f"{each.counter_class:d} {each.interpolation:d}"
                )
        case wire.PeriodicCounterCapture():
            yield from (f"sample {uid} {value}" for uid, value in packet.samples)
        case wire.TimelineMessages():
            for message in packet.messages:
                if isinstance(message, wire.Label):
                    yield f"label {message.guid} {message.text}".rstrip()
                elif isinstance(message, wire.Event):
                    yield f"event {message.guid} {message.timestamp}"


def must_be_selected(directory: wire.CounterDirectory) -> set[int]:
    """A driven host selects every counter, but may keep to the limit of a set that is too full."""
    counters = directory.by_uid()
    members = Counter(each.counter_set_uid for each in counters.values())
    too_full = {each.uid for each in directory.counter_sets if members[each.uid] > each.count}
    return {uid for uid, each in counters.items() if each.counter_set_uid not in too_full}


def items_of(connection: HostConnection) -> list[Item]:
    stream = connection.stream
    labels, events, captures = stream.timeline.labels, stream.timeline.events, stream.captures
    found = [
        (line, each.offset) for each in connection.directories for line in lines_for(each.packet)
    ]
    for row, offset in enumerate(captures.offset.tolist()):
        samples = range(captures.first[row], captures.first[row + 1])
        found += [(f"sample {captures.uid[i]} {captures.value[i]}", offset) for i in samples]
    for offset, guid, text in zip(labels.offset, labels.guid, labels.text, strict=True):
        found.append((f"label {guid} {stream.timeline.texts[text]}".rstrip(), int(offset)))
    for offset, guid, time in zip(events.offset, events.guid, events.timestamp, strict=True):
        found.append((f"event {guid} {time}", int(offset)))
    items = [Item(line, offset, connection.target.time_of(offset)) for line, offset in found]
    return sorted(items, key=lambda item: item.offset)


class Printout:
    """Lines don't say which target they are about, so they are matched by content and time."""

    def __init__(self, transcript: Transcript, connections: list[HostConnection]) -> None:
        is_driven = transcript.setting.driven
        self.items = {
            connection: items_of(connection) if is_driven else [] for connection in connections
        }
        self._times: defaultdict[str, list[int]] = defaultdict(list)
        self.stray: Said | None = None
        """The first line that tells of something that no target had sent."""
        self.last_progress = 0
        """When something was last printed for the first time."""
        due = {item.line for items in self.items.values() for item in items}
        # What a host makes of rubbish is its own affair.
        excused = min((each.opened for each in connections if each.misbehaviour), default=None)
        for event in transcript.events if is_driven else ():
            if isinstance(event, Said) and (line := item_in(event.line)):
                if line in due:
                    if not self._times[line]:
                        self.last_progress = event.time
                    self._times[line].append(event.time)
                elif not self.stray and (excused is None or event.time < excused):
                    self.stray = event

    def shows(self, item: Item) -> bool:
        return any(time > item.sent for time in self._times[item.line][-1:])

    def shown(self, connection: HostConnection) -> list[Item]:
        return [item for item in self.items[connection] if self.shows(item)]

    def missing(self, connection: HostConnection) -> list[Item]:
        return [
            item for item in self.items[connection] if not (item.is_optional or self.shows(item))
        ]
