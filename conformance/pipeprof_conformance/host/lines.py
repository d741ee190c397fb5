"""The lines that a driven host prints, and which of them show that it has read a packet."""

import re
from collections.abc import Container, Iterator

from pipeprof_ref import wire

_NUMBER, _TEXT = r" -?\d+", "( .*)?"
_KINDS = {
    "counter": ("H-DIRECTORY", _NUMBER + _TEXT),
    "traits": ("H-DIRECTORY", _NUMBER * 5),
    "category": ("H-DIRECTORY", _NUMBER + r" \S+"),
    "units": ("H-DIRECTORY", _NUMBER + r" \S+"),
    "multiplier": ("H-DIRECTORY", _NUMBER + r" -?(\d+\.?\d*([eE][-+]?\d+)?|inf|nan)"),
    "device": ("H-DIRECTORY", _NUMBER * 2 + _TEXT),
    "counter-set": ("H-DIRECTORY", _NUMBER * 2 + _TEXT),
    "period": ("H-ECHO", _NUMBER),
    "sample": ("H-CAPTURE", _NUMBER * 2),
    "sample-time": ("H-CAPTURE", _NUMBER * 2),
    "job": ("H-PER-JOB", _NUMBER * 4 + " (before|after)"),
    "label": ("H-TIMELINE", _NUMBER + _TEXT),
    "entity": ("H-TIMELINE", _NUMBER),
    "event-class": ("H-TIMELINE", _NUMBER * 2),
    "link": ("H-TIMELINE", _NUMBER * 5),
    "event": ("H-TIMELINE", _NUMBER * 2),
    "thread": ("H-TIMELINE", _NUMBER * 2),
}
"""By a line's first word: the requirement that a wrong or missing line breaks, and a regular
expression for the rest of the line."""
_FIELDS = {kind: re.compile(fields) for kind, (_, fields) in _KINDS.items()}

READ_UNDER = {kind: requirement for kind, (requirement, _) in _KINDS.items()}
"""By a line's first word, the requirement that the line is evidence for."""

REQUIRED_KINDS = frozenset({"counter", "sample", "label", "event"})
"""The kinds of line that every driven host prints. It owes another kind once it has printed one."""


def kind_of(line: str) -> str:
    return line.partition(" ")[0]


def item_in(printed: str) -> str | None:
    """A printed line in the form in which it is compared, or None if it is the host's own log."""
    line = printed.rstrip()
    kind = kind_of(line)
    if kind not in _FIELDS or not _FIELDS[kind].fullmatch(line, len(kind)):
        return None
    if kind == "multiplier":
        start, _, number = line.rpartition(" ")
        return f"{start} {float(number):.6g}"
    return line


class ExpectedLines:
    """Follows one target's packets in order, and gives the lines that a host may print for each.

    Each line comes with whether a host that prints its kind has to print it.
    """

    def __init__(self) -> None:
        self._echoed: Container[int] = ()
        self._declared: set[str] = set()
        self._guids: set[int] = set()
        self._early_links: list[wire.Relationship] = []

    def take_completed_links(self) -> list[str]:
        """The lines of the links that came early, and are owed now that their GUIDs are declared."""
        completed = [each for each in self._early_links if self._is_complete(each)]
        if completed:
            self._early_links = [each for each in self._early_links if not self._is_complete(each)]
        return [line for each in completed for line in _message_lines(each)]

    def _is_complete(self, link: wire.Relationship) -> bool:
        guids = self._guids
        return (
            link.head in guids
            and link.tail in guids
            and (not link.attribute or link.attribute in guids)
        )

    def of_packet(self, packet: wire.Packet) -> Iterator[tuple[str, bool]]:
        match packet:
            case wire.CounterDirectory():
                yield from ((line.rstrip(), True) for line in _directory_lines(packet))
            case wire.PeriodicCounterSelection(period, uids):
                self._echoed = frozenset(uids if period else ())
                yield f"period {period or 0}", True
            case wire.PeriodicCounterCapture(time, samples):
                for uid, value in samples:  # A host may drop the samples of a legal race.
                    yield f"sample {uid} {value}", uid in self._echoed
                    yield f"sample-time {uid} {time}", uid in self._echoed
            case wire.PerJobCounterCapture(time, job, samples, after):
                for uid, value in samples:  # A host may merge them with the periodic ones.
                    yield f"sample {uid} {value}", False
                    yield f"sample-time {uid} {time}", False
                    when = "after" if after else "before"
                    yield f"job {job} {time} {uid} {value} {when}", uid in self._echoed
            case wire.TimelineMessages(messages):
                for message in messages:
                    is_early = isinstance(message, wire.Relationship) and not self._is_complete(
                        message
                    )
                    if is_early:
                        self._early_links.append(message)  # type: ignore[arg-type]
                    elif not isinstance(message, wire.OtherMessage):
                        self._guids.add(message.guid)
                    for line in _message_lines(message):  # A host may pass over a repeat.
                        yield line, not (is_early or line in self._declared)
                        self._declared.add(line)


def _directory_lines(directory: wire.CounterDirectory) -> Iterator[str]:
    categories = {c.uid: each.name for each in directory.categories for c in each.counters}
    for uid, each in directory.by_uid().items():
        yield f"counter {uid} {each.name}"
        yield (
            f"traits {uid} {each.device_uid} {each.counter_set_uid} "
            f"{each.counter_class:d} {each.interpolation:d}"
        )
        yield f"category {uid} {categories[each.uid]}"
        yield f"multiplier {uid} {each.multiplier:.6g}"
        if each.units:
            yield f"units {uid} {each.units}"
    yield from (f"device {each.uid} {each.cores} {each.name}" for each in directory.devices)
    yield from (f"counter-set {e.uid} {e.count} {e.name}" for e in directory.counter_sets)


def _message_lines(message: wire.Message) -> Iterator[str]:
    match message:
        case wire.Relationship(link_type, guid, head, tail, attribute):
            yield f"link {guid} {link_type:d} {head} {tail} {attribute}"
        case wire.Label(guid, text):
            yield f"label {guid} {text}".rstrip()
        case wire.Entity(guid):
            yield f"entity {guid}"
        case wire.EventClass(guid, name_guid):
            yield f"event-class {guid} {name_guid}"
        case wire.Event(time, thread_id, guid):
            yield f"event {guid} {time}"
            yield f"thread {guid} {thread_id}"
