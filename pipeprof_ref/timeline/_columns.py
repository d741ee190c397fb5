"""Timeline messages as columns: one table for each kind, and one row for each message.

Rows are in stream order. `offset` is where a message starts in the sender's stream. GUIDs are
unsigned throughout, because NumPy turns uint64 mixed with int64 into floats. In a long stream a column
can be narrower than the type given here: see `TimelineBuilder`.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from pipeprof_ref.wire import Entity, Event, EventClass, Label, Message, Relationship

Guids: TypeAlias = NDArray[np.uint64]
Offsets: TypeAlias = NDArray[np.int64]


class Table:
    """Columns of one length, whose rows are in stream order."""

    offset: Offsets

    @property
    def groups(self) -> tuple[Self, ...]:
        """The tables that together hold the rows. Only compact relationships have several."""
        return (self,)

    @property
    def size(self) -> int:
        """The number of rows."""
        return sum(len(each.offset) for each in self.groups)

    def rows_between(self, start: int, stop: int | None) -> slice:
        """Return the rows whose offsets are from `start` up to `stop`."""
        # `searchsorted` would first convert all of a narrow column.
        last = None if stop is None else bisect_left(self.offset, stop)
        return slice(bisect_left(self.offset, start), last)

    def take(self, rows: NDArray[np.intp] | slice) -> Self:
        """Return a table of these rows."""
        return type(self)(**{name: column[rows] for name, column in vars(self).items()})

    def select(self, test: Callable[[Self], NDArray[np.bool_]]) -> Self:
        """Return a table of the rows that `test` marks. It is given one group at a time."""
        return in_stream_order([each.take(test(each).nonzero()[0]) for each in self.groups])


_Table = TypeVar("_Table", bound=Table)


@dataclass(frozen=True)
class Labels(Table):
    offset: Offsets
    guid: Guids
    text: NDArray[np.int32]
    """An index into `Timeline.texts`."""


@dataclass(frozen=True)
class Entities(Table):
    offset: Offsets
    guid: Guids


@dataclass(frozen=True)
class EventClasses(Table):
    offset: Offsets
    guid: Guids
    name_guid: Guids


@dataclass(frozen=True)
class Relationships(Table):
    offset: Offsets
    link_type: NDArray[np.uint32]
    guid: Guids
    head: Guids
    tail: Guids
    attribute: Guids

    def groups_with(self, link_type: int, attributes: Guids) -> Iterable["Relationships"]:
        """Return the groups that can hold a link of this type with one of these attributes."""
        return self.groups


@dataclass(frozen=True)
class Events(Table):
    offset: Offsets
    timestamp: NDArray[np.uint64]
    thread_id: NDArray[np.uint64]
    guid: Guids


@dataclass(frozen=True)
class Timeline:
    """The timeline messages of one stream, in one table for each kind of message."""

    labels: Labels
    entities: Entities
    event_classes: EventClasses
    relationships: Relationships
    events: Events
    texts: tuple[str, ...]
    """The labels' distinct texts, in order of first appearance."""

    @classmethod
    def from_messages(cls, messages: Iterable[tuple[int, Message]]) -> "Timeline":
        """Build a timeline from pairs of stream offset and message, skipping `OtherMessage`."""
        texts: dict[str, int] = {}
        tables: list[list[tuple[int, ...]]] = [[] for _ in range(5)]
        labels, entities, classes, links, events = tables
        for offset, message in messages:
            match message:
                case Relationship(link_type, guid, head, tail, attribute):
                    links.append((offset, link_type, guid, head, tail, attribute))
                case Event(timestamp, thread_id, guid):
                    events.append((offset, timestamp, thread_id, guid))
                case Entity(guid):
                    entities.append((offset, guid))
                case Label(guid, text):
                    labels.append((offset, guid, texts.setdefault(text, len(texts))))
                case EventClass(guid, name_guid):
                    classes.append((offset, guid, name_guid))
        return cls(
            Labels(*_columns(labels, "i8", "u8", "i4")),
            Entities(*_columns(entities, "i8", "u8")),
            EventClasses(*_columns(classes, "i8", "u8", "u8")),
            Relationships(*_columns(links, "i8", "u4", "u8", "u8", "u8", "u8")),
            Events(*_columns(events, "i8", "u8", "u8", "u8")),
            tuple(texts),
        )

    @classmethod
    def merged(cls, parts: Sequence["Timeline"]) -> "Timeline":
        """Merge one or more timelines, each holding different messages of the same stream."""
        parts = [part for part in parts if part.counts()] or parts[:1]
        if len(parts) == 1:
            return parts[0]
        numbers: dict[str, int] = {}
        renumbered = []
        for part in parts:
            new = np.array([numbers.setdefault(text, len(numbers)) for text in part.texts], "i4")
            renumbered.append(replace(part.labels, text=new[part.labels.text]))
        labels, texts = in_stream_order(renumbered), list(numbers)
        by_appearance = np.argsort(np.unique(labels.text, return_index=True)[1])
        return cls(
            replace(labels, text=np.argsort(by_appearance).astype("i4")[labels.text]),
            in_stream_order([part.entities for part in parts]),
            in_stream_order([part.event_classes for part in parts]),
            in_stream_order([part.relationships for part in parts]),
            in_stream_order([part.events for part in parts]),
            tuple(texts[number] for number in by_appearance.tolist()),
        )

    def counts(self) -> dict[str, int]:
        """How many messages there are of each kind that occurs."""
        counts = {
            "label": self.labels.size,
            "entity": self.entities.size,
            "event_class": self.event_classes.size,
            "relationship": self.relationships.size,
            "event": self.events.size,
        }
        return {kind: count for kind, count in counts.items() if count}


def _columns(rows: list[tuple[int, ...]], *types: str) -> list[NDArray[Any]]:
    table = np.array(rows, dtype=np.uint64).reshape(len(rows), len(types))
    return [table[:, index].astype(dtype) for index, dtype in enumerate(types)]


def in_stream_order(tables: Sequence[_Table]) -> _Table:
    """Merge one or more tables of one kind."""
    filled = [each for table in tables for each in table.groups if len(each.offset)] or tables[:1]
    if len(filled) == 1:
        return filled[0]

    def joined(name: str) -> NDArray[Any]:
        return np.concatenate([getattr(table, name) for table in filled])

    order = np.argsort(joined("offset"), kind="stable")
    return type(filled[0])(**{name: joined(name)[order] for name in vars(filled[0])})
