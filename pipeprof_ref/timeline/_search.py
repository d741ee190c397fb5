"""The parts of a join: two ways to find a GUID among many, and how to cut a long join short.

Most GUIDs count up, so a `GuidRange` gives each an index in a table. `GuidSearch` finds the others.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ._columns import Guids

_TABLE_FROM = 4096  # Fewer GUIDs than this don't pay for a table.
_PLACES_PER_GUID = 32  # A table may be this sparse.
_BLOCK = 32_768  # Rows at a time, so that what lies between steps stays in the processor's cache.
_GOLDEN_RATIO = 0x9E37_79B9_7F4A_7C15
_SAMPLES = 64
_ZONES_PER_PIECE = 16


class GuidRange:
    """A range of GUIDs, each mapped to an index in a lookup table."""

    def __init__(self, lowest: int, highest: int, left_out: list[NDArray[np.intp]]) -> None:
        self._lowest, self.count = np.uint64(lowest), highest - lowest + 1
        self.left_out = left_out
        """For each column that the range was made for, the rows that lie outside it."""

    @classmethod
    def spanned_by(cls, columns: Sequence[Guids], look_ups: int) -> "GuidRange | None":
        """Return a range that covers most of `columns`, or None if a table isn't worth building."""
        total = sum(map(len, columns))
        if look_ups + total < _TABLE_FROM or not total:
            return None
        samples = np.sort(np.concatenate([each[:: total // _SAMPLES + 1] for each in columns]))
        middle = int(samples[len(samples) // 2])
        reach = _PLACES_PER_GUID * (total + min(look_ups, 2 * _BLOCK)) // 2
        lowest = highest = middle
        left_out = []
        for column in columns:
            rows = np.zeros(0, np.intp)
            low, high = _bounds(column, middle)
            if low < middle - reach or high > middle + reach:
                is_far = (column < middle - reach) | (column > middle + reach)
                rows, (low, high) = np.flatnonzero(is_far), _bounds(column[~is_far], middle)
            lowest, highest = min(lowest, low), max(highest, high)
            left_out.append(rows)
        return cls(lowest, highest, left_out)

    def places(self, guids: Guids) -> NDArray[np.int64]:
        """Return each GUID's index in the table. Every GUID outside the range gets `count`."""
        places: Guids = guids - self._lowest
        if places.max() > self.count:
            np.minimum(places, np.uint64(self.count), out=places)
        return places.view(np.int64)


def _bounds(column: Guids, if_empty: int) -> tuple[int, int]:
    return (int(column.min()), int(column.max())) if len(column) else (if_empty, if_empty)


class GuidSearch:
    """Finds GUIDs of any value: by bisection where there are few, and else in hash tables."""

    def __init__(self, keys: Guids) -> None:
        self.keys = keys.astype(np.uint64, copy=False)

    def rows_of(self, guids: Guids) -> NDArray[np.int32]:
        """For each GUID, the row of the first equal key, or -1."""
        found = np.full(len(guids), -1, np.int32)
        if not len(self.keys):
            return found
        if len(guids) + len(self.keys) < _TABLE_FROM:
            places = self.keys.searchsorted(guids, sorter=self._order)
            nearest = self._order.take(places, mode="clip")
            np.copyto(found, nearest, where=self.keys.take(nearest) == guids)
            return found
        for block in blocks(len(guids)):
            left = np.arange(block.start, block.stop)
            some = guids[block].astype(np.uint64, copy=False)
            for number, table in enumerate(self._tables):
                found[left] = rows = table.take(_slots(some, table, number))
                others = np.flatnonzero((rows >= 0) & (self.keys[rows] != some))
                left, some = left[others], some[others]
            found[left] = -1
        return found

    def count(self) -> int:
        """Return the number of distinct keys."""
        if len(self.keys) < _TABLE_FROM:
            return int(np.count_nonzero(firsts(self.keys[self._order])))
        return sum(int(np.count_nonzero(table >= 0)) for table in self._tables)

    @cached_property
    def _order(self) -> NDArray[np.intp]:
        return self.keys.argsort(kind="stable")

    @cached_property
    def _tables(self) -> list[NDArray[np.int32]]:
        """Hash tables of the keys' rows. A key that collides in one table is in a later one."""
        tables: list[NDArray[np.int32]] = []
        # Backwards, so that the first row of a key stays.
        rows = np.arange(len(self.keys) - 1, -1, -1, dtype=np.int32)
        while len(rows):
            table = np.full(max(2 << len(rows).bit_length(), 1 << 14), -1, np.int32)
            parts = [rows[block] for block in blocks(len(rows))]
            for part in parts:
                table[_slots(self.keys[part], table, len(tables))] = part
            for number, part in enumerate(parts):
                keys = self.keys[part]
                parts[number] = part[
                    self.keys[table.take(_slots(keys, table, len(tables)))] != keys
                ]
            tables.append(table)
            rows = np.concatenate(parts)
        return tables


def _slots(guids: Guids, table: NDArray[np.int32], number: int) -> NDArray[np.int64]:
    """The top bits of a product, with another factor for each table."""
    factor = np.uint64(pow(_GOLDEN_RATIO, number + 1, 1 << 64))
    return (guids * factor >> np.uint64(65 - len(table).bit_length())).view(np.int64)


def pieces(guids: Guids, keys: Guids) -> list[tuple[slice, slice]]:
    """Cut a join into slices of `guids`, each with the slice of `keys` that has all its matches.

    A message mostly names GUIDs that were declared near it. Then each piece needs only a small
    table, however long the stream is. Otherwise there is one piece.
    """
    whole = [(slice(0, len(guids)), slice(0, len(keys)))]
    count = min(max(len(guids), len(keys)) // _BLOCK, len(guids), len(keys))
    if not count:
        return whole
    some, zone = len(guids) // count, max(min(len(keys) // count, _BLOCK) // _ZONES_PER_PIECE, 1)
    starts, zones = np.arange(0, len(guids), some), np.arange(0, len(keys), zone)
    highest_so_far = np.maximum.accumulate(np.maximum.reduceat(keys, zones))
    lowest_from_here = np.minimum.accumulate(np.minimum.reduceat(keys, zones)[::-1])[::-1]
    first = highest_so_far.searchsorted(np.minimum.reduceat(guids, starts))
    stop = lowest_from_here.searchsorted(np.maximum.reduceat(guids, starts), "right")
    first, stop = (np.minimum(each * zone, len(keys)) for each in (first, np.maximum(first, stop)))
    if (stop - first).sum() > 2 * (len(keys) + len(guids)):
        return whole
    limits = zip(starts.tolist(), first.tolist(), stop.tolist(), strict=True)
    return [(slice(start, start + some), slice(low, high)) for start, low, high in limits]


def firsts(ordered: NDArray[np.generic]) -> NDArray[np.bool_]:
    """Return a mask of the rows that differ from the row before, including the first row."""
    differs = np.ones(len(ordered), np.bool_)
    differs[1:] = ordered[1:] != ordered[:-1]
    return differs


def blocks(count: int, rows: int | None = None) -> list[slice]:
    step = rows or _BLOCK
    return [slice(start, min(start + step, count)) for start in range(0, count, step)]
