"""Builds the timeline of a long stream from those of its batches of packets, without keeping them."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any, Generic, Self, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from ._columns import Guids, Relationships, Timeline, in_stream_order

_Table = TypeVar("_Table")
_Key = tuple[int, int]

_MAX_GROUPS = 32  # Arm NN needs 9.
_NARROW = {np.dtype(np.int64): np.dtype(np.int32), np.dtype(np.uint64): np.dtype(np.uint32)}
_TIMES = ("timestamp", "start", "end")


class TimelineBuilder:
    """Joins the timelines of successive parts of a stream into one.

    The result is compact, and takes less than half the room. A column is 32 bits wide if all
    its values fit, apart from timestamps. Relationships are held in `groups`, one for each link type
    and attribute, so that those two columns take no room and `Graph.links` copies nothing.
    """

    def __init__(self) -> None:
        self._texts: dict[str, int] = {}
        empty = Timeline.from_messages([])
        self._labels = Growing(empty.labels)
        self._entities = Growing(empty.entities)
        self._classes = Growing(empty.event_classes)
        self._events = Growing(empty.events)
        self._ungrouped = Growing(empty.relationships)
        self._groups: dict[_Key, Growing[Relationships]] = {}

    def add(self, part: Timeline, progress: float) -> None:
        """Add the next part. `progress` is the share of the stream that is done, with this part."""
        numbers = [self._texts.setdefault(text, len(self._texts)) for text in part.texts]
        labels = replace(part.labels, text=np.array(numbers, np.int32)[part.labels.text])
        self._labels.extend(labels, progress)
        self._entities.extend(part.entities, progress)
        self._classes.extend(part.event_classes, progress)
        self._events.extend(part.events, progress)
        links = part.relationships
        links = links.take(np.flatnonzero(self._add_to_groups(links, progress)))
        self._ungrouped.extend(links, progress)

    def timeline(self) -> Timeline:
        """Return the timeline of all that was added."""
        links = self._ungrouped.table()
        if self._groups:
            groups = {key: each.table() for key, each in self._groups.items()}
            links = _GroupedRelationships(groups, links)
        tables = self._labels.table(), self._entities.table(), self._classes.table()
        return Timeline(*tables, links, self._events.table(), tuple(self._texts))

    def _add_to_groups(self, links: Relationships, progress: float) -> NDArray[np.bool_]:
        """Add each link to its group. Return a mask of the links for which no group is left."""
        is_left, known = np.ones(len(links.offset), np.bool_), list(self._groups)
        while is_left.any() and (known or len(self._groups) < _MAX_GROUPS):
            first = int(is_left.argmax())
            key = int(links.link_type[first]), int(links.attribute[first])
            if key in known:
                known.remove(key)
            elif len(self._groups) < _MAX_GROUPS:
                self._groups[key] = Growing(links, link_type=key[0], attribute=key[1])
            else:
                key = known.pop()
            is_member = (links.attribute == key[1]) & (links.link_type == key[0])
            self._groups[key].extend(links, progress, np.flatnonzero(is_member))
            is_left ^= is_member
        return is_left


class Growing(Generic[_Table]):
    """A table with the columns of `like` that rows are added to. The `constants` aren't stored."""

    def __init__(self, like: _Table, **constants: int) -> None:
        types = {name: column.dtype for name, column in vars(like).items()}
        self._kind, self._count = type(like), 0
        self._constants = {name: np.array(each, types[name]) for name, each in constants.items()}
        self._columns: dict[str, NDArray[Any]] = {
            name: np.empty(0, _NARROW.get(wide, wide) if name not in _TIMES else wide)
            for name, wide in types.items()
            if name not in constants
        }

    def extend(self, table: _Table, progress: float, rows: NDArray[np.intp] | None = None) -> None:
        start = self._count
        self._count += len(next(iter(vars(table).values())) if rows is None else rows)
        for name, column in self._columns.items() if self._count > start else ():
            values = getattr(table, name) if rows is None else getattr(table, name).take(rows)
            fits = values.dtype == column.dtype or values.max() <= np.iinfo(column.dtype).max
            if self._count > len(column) or not fits:
                # Room for the whole stream, if it goes on like this. Unused room isn't resident.
                room = int(1.5 * self._count / progress)
                self._columns[name] = np.empty(room, column.dtype if fits else values.dtype)
                self._columns[name][:start] = column[:start]
            self._columns[name][start : self._count] = values

    def table(self) -> _Table:
        columns = {name: column[: self._count] for name, column in self._columns.items()}
        constants = {
            name: np.broadcast_to(each, self._count) for name, each in self._constants.items()
        }
        return self._kind(**columns, **constants)


class _GroupedRelationships(Relationships):
    """Relationships in groups. The whole columns are put together only if one is asked for."""

    def __init__(self, groups: dict[_Key, Relationships], ungrouped: Relationships) -> None:
        self._groups, self._ungrouped = groups, ungrouped

    @property
    def groups(self) -> tuple[Self, ...]:
        return cast(tuple[Self, ...], (*self._groups.values(), self._ungrouped))

    def groups_with(self, link_type: int, attributes: Guids) -> Iterable[Relationships]:
        keys = ((link_type, each) for each in attributes.tolist())
        return [*(self._groups[key] for key in keys if key in self._groups), self._ungrouped]

    def take(self, rows: NDArray[np.intp] | slice) -> Self:
        return cast(Self, self._whole.take(rows))

    @cached_property
    def _whole(self) -> Relationships:
        return in_stream_order(self.groups)

    def __getattr__(self, column: str) -> Any:
        if column not in self.__dataclass_fields__:
            raise AttributeError(column)
        return getattr(self._whole, column)
