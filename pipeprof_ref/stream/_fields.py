"""Reads one field at many places of a stream at once."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from pipeprof_ref.wire import ByteOrder

Offsets = NDArray[np.int64]


def at_every_byte(data: bytes, dtype: DTypeLike, byte_order: ByteOrder) -> NDArray[Any]:
    """A view in which item `i` is the value that starts at byte `i`. Nothing is aligned."""
    ordered = np.dtype(dtype).newbyteorder(">" if byte_order == "big" else "<")
    count = max(len(data) - ordered.itemsize + 1, 0)
    return np.ndarray((count,), ordered, data, strides=(1,))


def records_at(
    data: bytes, offsets: Offsets, layout: np.dtype[np.void], byte_order: ByteOrder
) -> NDArray[np.void]:
    """The record at each offset. Whole records are copied faster as plain bytes than by field."""
    plain = at_every_byte(data, f"V{layout.itemsize}", byte_order)[offsets]
    return plain.view(layout.newbyteorder(">" if byte_order == "big" else "<"))


def equal_rows(values: NDArray[np.integer], at_least: int) -> list[NDArray[np.intp]]:
    """The rows of each frequent value, one array for each value."""
    if len(values) < at_least:
        return []
    order = values.argsort(kind="stable")
    limits = np.flatnonzero(np.diff(values[order].astype(np.int64), prepend=-1, append=-1))
    common = np.flatnonzero(np.diff(limits) >= at_least).tolist()
    return [order[limits[each] : limits[each + 1]] for each in common]
