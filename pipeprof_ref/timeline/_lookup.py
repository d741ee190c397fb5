"""Joins on GUID columns, which may be 32 or 64 bits wide."""

from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from ._columns import Guids
from ._search import GuidRange, GuidSearch, blocks, firsts, pieces

_Value = TypeVar("_Value", bound=np.generic)

_FEW = 4  # Up to this many GUIDs are each compared with the whole column.


def distinct(guids: Guids) -> Guids:
    """Return the distinct GUIDs, sorted. It is several times as fast as `np.unique`."""
    if len(guids) < 2 or (guids[1:] > guids[:-1]).all():
        return guids
    ordered = np.sort(guids, kind="stable")  # The faster kind on what is nearly in order.
    return ordered[firsts(ordered)]


def repeated(*columns: Guids) -> Guids:
    """Return the GUIDs that occur more than once in all the `columns` together, sorted."""
    covered = GuidRange.spanned_by(columns, 0)
    found = [np.zeros(0, np.uint64)]
    if covered:
        is_seen = np.zeros(covered.count + 1, np.bool_)
        for guids in (column[block] for column in columns for block in blocks(len(column))):
            places = covered.places(guids)
            found += [guids[is_seen.take(places)], _repeated_in(guids)]
            is_seen[places], is_seen[-1] = True, False
        columns = tuple(map(np.take, columns, covered.left_out))
    return distinct(np.concatenate([*found, _repeated_in(np.concatenate(columns))]))


def _repeated_in(guids: Guids) -> Guids:
    ordered = np.sort(guids, kind="stable")
    return ordered[~firsts(ordered)]


def is_in(guids: Guids, known: Guids) -> NDArray[np.bool_]:
    """Return a mask of which `guids` are among `known`."""
    if len(known) > _FEW and len(guids):
        return GuidSet(known, look_ups=len(guids)).holds(guids)
    found = np.zeros(len(guids), np.bool_)
    for each in known[:_FEW].tolist():
        found |= guids == each
    return found


def rows_in(guids: Guids, keys: Guids) -> NDArray[np.int32]:
    """For each of `guids`, return the row of the first equal key, or -1."""
    found = np.empty(len(guids), np.int32)
    for some, near in pieces(guids, keys):
        rows = np.arange(near.start, near.stop, dtype=np.int32)
        found[some] = GuidMap(keys[near], rows, -1, look_ups=len(guids[some])).get(guids[some])
    return found


def look_up(
    guids: Guids, keys: Guids, values: NDArray[_Value]
) -> tuple[NDArray[_Value], NDArray[np.bool_]]:
    """Return the value of the first key equal to each GUID, and a mask of the GUIDs found.

    Where the mask is False, the value is meaningless.
    """
    if not len(keys):
        return np.zeros(len(guids), values.dtype), np.zeros(len(guids), np.bool_)
    rows = rows_in(guids, keys)
    return values[rows], rows >= 0


class GuidMap(Generic[_Value]):
    """Maps each of `keys` to the first of its `values`, and any other GUID to `default`.

    `look_ups` is how many GUIDs are expected to be asked for, and affects only speed and memory.
    """

    def __init__(
        self, keys: Guids, values: NDArray[_Value], default: int, *, look_ups: int = 0
    ) -> None:
        self._range = covered = GuidRange.spanned_by([keys], look_ups)
        if covered:
            self._table = np.full(covered.count + 1, default, values.dtype)
            for block in reversed(blocks(len(keys))):  # Backwards, so that the first value stays.
                self._table[covered.places(keys[block][::-1])] = values[block][::-1].copy()
            self._table[-1] = default
            keys, values = keys[covered.left_out[0]], values[covered.left_out[0]]
        self._others = GuidSearch(keys)
        self._other_values: NDArray[_Value] = np.concatenate(
            [values, np.array([default], values.dtype)]
        )

    def get(self, guids: Guids) -> NDArray[_Value]:
        """Return the value of each GUID."""
        if self._range is None:
            return self._other_values[self._others.rows_of(guids)]
        found: NDArray[_Value] = np.empty(len(guids), self._other_values.dtype)
        for block in blocks(len(guids)):
            places = self._range.places(guids[block])
            self._table.take(places, out=found[block], mode="clip")
            if len(self._others.keys) and len(far := np.flatnonzero(places == self._range.count)):
                found[block][far] = self._other_values[self._others.rows_of(guids[block][far])]
        return found


class GuidSet:
    """A set of the GUIDs in `columns`, whose `holds` tests a whole array for membership.

    `look_ups` is how many GUIDs are expected to be tested, and affects only speed and memory.
    """

    def __init__(self, *columns: Guids, look_ups: int = 0) -> None:
        self._range = covered = GuidRange.spanned_by(columns, look_ups)
        self._table = np.zeros(covered.count + 1 if covered else 0, np.bool_)
        if covered:
            for column in columns:
                for block in blocks(len(column)):
                    self._table[covered.places(column[block])] = True
            self._table[-1] = False
            columns = tuple(map(np.take, columns, covered.left_out))
        self._others = GuidSearch(np.concatenate(columns))

    def __len__(self) -> int:
        return int(np.count_nonzero(self._table)) + self._others.count()

    def holds(self, guids: Guids) -> NDArray[np.bool_]:
        if len(guids) > 1 and not guids.strides[0]:  # One GUID throughout, as in a group of links.
            return np.full(len(guids), self.holds(guids[:1])[0])
        if self._range is None:
            return self._others.rows_of(guids) >= 0
        found = np.empty(len(guids), np.bool_)
        for block in blocks(len(guids)):
            is_held = found[block]
            self._table.take(self._range.places(guids[block]), out=is_held, mode="clip")
            if len(self._others.keys) and not is_held.all():
                rest = np.flatnonzero(~is_held) if is_held.any() else slice(None)
                is_held[rest] = self._others.rows_of(guids[block][rest]) >= 0
        return found
