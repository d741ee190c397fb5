"""Joins on GUID columns."""

from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from ._columns import Guids
from ._search import Numbers, Search, blocks, firsts, static_rows

_Value = TypeVar("_Value", bound=np.generic)

_FEW = 4  # Up to this many GUIDs are each compared with the whole column.


def distinct(guids: Guids) -> Guids:
    """Return the distinct GUIDs, sorted. It is several times as fast as `np.unique`."""
    if len(guids) < 2 or (guids[1:] > guids[:-1]).all():
        return guids
    ordered = np.sort(guids)
    return ordered[firsts(ordered)]


def is_in(guids: Guids, known: Guids) -> NDArray[np.bool_]:
    """Return a mask of which `guids` are among `known`."""
    if len(known) > _FEW and len(guids):
        return GuidSet(known, look_ups=len(guids)).holds(guids)
    found = np.zeros(len(guids), np.bool_)
    for each in known[:_FEW]:
        found |= guids == each
    return found


def rows_in(guids: Guids, keys: Guids) -> NDArray[np.int32]:
    """For each of `guids`, the row of the first equal key, or -1."""
    numbers = Numbers.spanned_by([keys], len(guids))
    if numbers is None:
        return Search(keys).rows_of(guids)
    table = np.full(numbers.count + 1, -1, np.int32)
    for block in reversed(blocks(len(keys))):  # Backwards, so that the first row stays.
        table[numbers.places(keys[block][::-1])] = np.arange(block.stop - 1, block.start - 1, -1)
    table[-1] = -1
    found = np.empty(len(guids), np.int32)
    for block in blocks(len(guids)):
        found[block] = table.take(numbers.places(guids[block]))
    if len(static := static_rows(keys)):
        hashed = static_rows(guids)
        rows = Search(keys[static]).rows_of(guids[hashed])
        found[hashed] = np.where(rows < 0, -1, static[rows])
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


class GuidSet:
    """A set of the GUIDs in `columns`, whose `holds` tests a whole array for membership.

    `look_ups` is how many GUIDs are expected to be tested, and affects only speed and memory.
    """

    def __init__(self, *columns: Guids, look_ups: int = 0) -> None:
        self._numbers = numbers = Numbers.spanned_by(columns, look_ups)
        self._table = np.zeros(numbers.count + 1 if numbers else 0, np.bool_)
        if numbers:
            for column in columns:
                for block in blocks(len(column)):
                    self._table[numbers.places(column[block])] = True
            self._table[-1] = False
            columns = tuple(column[static_rows(column)] for column in columns)
        self._others = Search(distinct(np.concatenate(columns)))

    def __len__(self) -> int:
        return int(np.count_nonzero(self._table)) + len(self._others.keys)

    def holds(self, guids: Guids) -> NDArray[np.bool_]:
        if self._numbers is None:
            return self._others.rows_of(guids) >= 0
        found = np.empty(len(guids), np.bool_)
        for block in blocks(len(guids)):
            some = guids[block]
            hashed = static_rows(some) if len(self._others.keys) else np.empty(0, np.intp)
            if len(hashed) == len(some):
                found[block] = self._others.rows_of(some) >= 0
            else:
                found[block] = self._table.take(self._numbers.places(some))
                found[block][hashed] = self._others.rows_of(some.take(hashed)) >= 0
        return found
