"""Joins on GUID columns.

Most GUIDs count up, so a table with a place for each number finds them in one step. The others,
such as labels' hashes, are searched for.
"""

from collections.abc import Iterator
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from ._columns import Guids
from ._vocabulary import STATIC_GUID_BIT

_Value = TypeVar("_Value", bound=np.generic)

_FEW = 4  # Up to this many GUIDs are each compared with the whole column.
_TABLE_FROM = 4096  # Fewer look-ups than this don't pay for a table.
_PLACES_PER_GUID = 32  # A table may be this sparse.
_BLOCK = 32_768  # Rows at a time, so that what lies between steps stays in the processor's cache.


def distinct(guids: Guids) -> Guids:
    """Each GUID once, sorted. `np.unique` takes several times as long."""
    if len(guids) < 2 or (guids[1:] > guids[:-1]).all():
        return guids
    ordered = np.sort(guids)
    return ordered[np.concatenate(([True], ordered[1:] != ordered[:-1]))]


def is_in(guids: Guids, known: Guids) -> NDArray[np.bool_]:
    """Which of `guids` are among `known`."""
    found = np.zeros(len(guids), np.bool_)
    if len(known) <= _FEW:
        for each in known:
            found |= guids == each
    else:
        for block, rows in _find(guids, known):
            found[block] = rows >= 0
    return found


def rows_in(guids: Guids, keys: Guids) -> NDArray[np.int32]:
    """For each of `guids`, the row of the first equal key, or -1."""
    found = np.empty(len(guids), np.int32)
    for block, rows in _find(guids, keys):
        found[block] = rows
    return found


def look_up(
    guids: Guids, keys: Guids, values: NDArray[_Value]
) -> tuple[NDArray[_Value], NDArray[np.bool_]]:
    """For each of `guids`, the value of the first equal key, and whether there was one."""
    if not len(keys):
        return np.zeros(len(guids), values.dtype), np.zeros(len(guids), np.bool_)
    rows = rows_in(guids, keys)
    return values.take(rows), rows >= 0


def _find(guids: Guids, keys: Guids) -> Iterator[tuple[slice, NDArray[np.int32]]]:
    """`rows_in`, a block at a time."""
    numbers = _counted_range(keys, len(guids))
    if numbers is None:
        search = _Search(keys, np.arange(len(keys), dtype=np.int32))
        for block in _blocks(len(guids)):
            yield block, search.rows_of(guids[block])
        return

    def places(values: Guids) -> NDArray[np.int64]:
        """The last place stands for every GUID outside the range."""
        clipped: Guids = np.minimum(values - np.uint64(numbers.start), len(numbers))
        return clipped.view(np.int64)

    table = np.full(len(numbers) + 1, -1, np.int32)
    for block in reversed(_blocks(len(keys))):  # Backwards, so that the first row stays.
        table[places(keys[block][::-1])] = np.arange(block.stop - 1, block.start - 1, -1)
    table[-1] = -1
    static = np.flatnonzero(keys >= STATIC_GUID_BIT)
    search = _Search(keys[static], static.astype(np.int32))
    for block in _blocks(len(guids)):
        rows = table.take(places(guids[block]))
        if len(static):
            hashed = np.flatnonzero(guids[block] >= STATIC_GUID_BIT)
            rows[hashed] = search.rows_of(guids[block].take(hashed))
        yield block, rows


def _counted_range(keys: Guids, look_ups: int) -> range | None:
    """The numbers that the keys without bit 63 span, if a table of them is worth making."""
    if look_ups + len(keys) < _TABLE_FROM or not len(keys):
        return None
    lowest, highest = int(keys.min()), int(keys.view(np.int64).max())
    is_dense = 0 <= highest - lowest < _PLACES_PER_GUID * (look_ups + len(keys))
    return range(lowest, highest + 1) if is_dense else None


class _Search:
    def __init__(self, keys: Guids, rows: NDArray[np.int32]) -> None:
        order = np.argsort(keys, kind="stable")
        self._keys, self._rows = keys[order], rows[order]
        if len(keys) > _TABLE_FROM:  # A label can be declared again for each inference.
            firsts = np.flatnonzero(np.concatenate(([True], self._keys[1:] != self._keys[:-1])))
            self._keys, self._rows = self._keys[firsts], self._rows[firsts]

    def rows_of(self, guids: Guids) -> NDArray[np.int32]:
        if not len(self._keys):
            return np.full(len(guids), -1, np.int32)
        places = self._keys.searchsorted(guids)
        rows = self._rows.take(places, mode="clip")
        rows[self._keys.take(places, mode="clip") != guids] = -1
        return rows


def _blocks(count: int) -> list[slice]:
    return [slice(start, min(start + _BLOCK, count)) for start in range(0, count, _BLOCK)]
