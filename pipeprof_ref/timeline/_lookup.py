"""Joins on GUID columns."""

from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from ._columns import Guids

_Value = TypeVar("_Value", bound=np.generic)


def is_in(guids: Guids, known: Guids) -> NDArray[np.bool_]:
    """Which of `guids` are among `known`."""
    if len(known) <= 1:
        return guids == known[0] if len(known) else np.zeros(len(guids), np.bool_)
    ordered = np.sort(known)
    found: NDArray[np.bool_] = ordered.take(np.searchsorted(ordered, guids), mode="clip") == guids
    return found


def look_up(
    guids: Guids, keys: Guids, values: NDArray[_Value]
) -> tuple[NDArray[_Value], NDArray[np.bool_]]:
    """For each of `guids`, the value of the first equal key, and whether there was one."""
    if not len(keys):
        return np.zeros(len(guids), values.dtype), np.zeros(len(guids), np.bool_)
    order = np.argsort(keys, kind="stable")
    rows = order.take(np.searchsorted(keys[order], guids), mode="clip")
    return values[rows], keys[rows] == guids
