"""Two ways to find a GUID among many.

Most GUIDs count up, so a table with a place for each number finds them in one step. The others,
such as labels' hashes, are searched for.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ._columns import Guids
from ._vocabulary import STATIC_GUID_BIT

_TABLE_FROM = 4096  # Fewer GUIDs than this don't pay for a table.
_PLACES_PER_GUID = 32  # A table may be this sparse.
_BLOCK = 32_768  # Rows at a time, so that what lies between steps stays in the processor's cache.


class Numbers:
    """A range of GUIDs that have bit 63 clear, each mapped to an index in a lookup table."""

    def __init__(self, lowest: int, highest: int) -> None:
        self._lowest, self.count = np.uint64(lowest), highest - lowest + 1

    @classmethod
    def spanned_by(cls, columns: Sequence[Guids], look_ups: int) -> "Numbers | None":
        """Return the range that covers `columns`, or None if a table isn't worth building."""
        uses, filled = look_ups + sum(map(len, columns)), [each for each in columns if len(each)]
        if uses < _TABLE_FROM or not filled:
            return None
        lowest = min(int(each.min()) for each in filled)
        highest = max(int(each.view(np.int64).max()) for each in filled)  # Bit 63 is the sign.
        return cls(lowest, highest) if 0 <= highest - lowest < _PLACES_PER_GUID * uses else None

    def places(self, guids: Guids) -> NDArray[np.int64]:
        """Return each GUID's index in the table. Every GUID outside the range gets `count`."""
        places: Guids = guids - self._lowest
        if places.max() > self.count:
            places[places > self.count] = self.count
        return places.view(np.int64)


class Search:
    """Finds GUIDs of any value: by their lowest 16 bits if that works, or else by bisection."""

    def __init__(self, keys: Guids) -> None:
        order = np.argsort(keys, kind="stable")
        self._rows = order[firsts(keys[order])].astype(np.int32)
        self.keys = keys[self._rows]

    def rows_of(self, guids: Guids) -> NDArray[np.int32]:
        if not len(self.keys):
            return np.full(len(guids), -1, np.int32)
        if len(guids) < _TABLE_FROM or len(self.keys) > 1 << 14:
            return self._bisected(guids)
        keys, rows = self._by_low_bits
        found = np.empty(len(guids), np.int32)
        for block in blocks(len(guids)):
            slots = guids[block].view(np.int64) & 0xFFFF
            missed = np.flatnonzero(keys.take(slots) != guids[block])
            found[block] = rows.take(slots)
            found[block][missed] = self._bisected(guids[block][missed])
        return found

    @cached_property
    def _by_low_bits(self) -> tuple[Guids, NDArray[np.int32]]:
        """A key and its row in each slot. Where keys share a slot, one of them has it."""
        places = np.zeros(1 << 16, np.intp)
        places[self.keys.view(np.int64) & 0xFFFF] = np.arange(len(self.keys))
        return self.keys[places], self._rows[places]

    def _bisected(self, guids: Guids) -> NDArray[np.int32]:
        places = self.keys.searchsorted(guids)
        rows = self._rows.take(places, mode="clip")
        rows[self.keys.take(places, mode="clip") != guids] = -1
        return rows


def static_rows(guids: Guids) -> NDArray[np.intp]:
    return np.flatnonzero(guids >= STATIC_GUID_BIT)


def firsts(ordered: NDArray[np.generic]) -> NDArray[np.bool_]:
    """Return a mask of the rows that differ from the row before, including the first row."""
    differs = np.ones(len(ordered), np.bool_)
    differs[1:] = ordered[1:] != ordered[:-1]
    return differs


def blocks(count: int) -> list[slice]:
    return [slice(start, min(start + _BLOCK, count)) for start in range(0, count, _BLOCK)]
