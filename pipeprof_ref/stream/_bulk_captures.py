"""Decodes periodic captures as columns, with no Python loop over packets or samples."""

import numpy as np
from numpy.typing import NDArray

from pipeprof_ref.wire import HEADER_SIZE, ByteOrder, PacketType

from ._fields import Offsets, at_every_byte, blocks, records_at
from ._model import Captures, Frames

_TIMESTAMP_SIZE = 8
_SAMPLE = np.dtype([("uid", "u2"), ("value", "u4")])
_BLOCK_SAMPLES = 65_536


def well_formed_captures(frames: Frames) -> NDArray[np.bool_]:
    """Which packets are periodic captures of a possible size. Nothing else in one can be wrong."""
    lengths = frames.length_word
    found = frames.are(PacketType.PERIODIC_COUNTER_CAPTURE) & (lengths >= _TIMESTAMP_SIZE)
    for rows in blocks(len(frames)):
        # NumPy divides by a constant much faster than it takes a remainder.
        samples = lengths[rows] - _TIMESTAMP_SIZE
        found[rows] &= samples // _SAMPLE.itemsize * _SAMPLE.itemsize == samples
    return found


def capture_columns(
    data: bytes, offsets: Offsets, lengths: NDArray[np.uint32], byte_order: ByteOrder
) -> Captures:
    """The well-formed captures that have these offsets and body lengths."""
    counts = (lengths - _TIMESTAMP_SIZE) // _SAMPLE.itemsize
    first = np.zeros(len(offsets) + 1, np.int64)
    first[1:] = counts
    np.cumsum(first, out=first)
    total = int(first[-1])
    timestamp = np.empty(len(offsets), np.uint64)
    uid, value = np.empty(total, np.uint16), np.empty(total, np.uint32)
    times = at_every_byte(data, np.uint64, byte_order)
    for rows in blocks(
        len(offsets), _BLOCK_SAMPLES * len(offsets) // (total + len(offsets) + 1) + 1
    ):
        bodies = offsets[rows] + HEADER_SIZE
        timestamp[rows] = times[bodies]
        into = slice(first[rows.start], first[rows.stop])
        if into.start < into.stop:
            samples = _samples(data, bodies + _TIMESTAMP_SIZE, counts[rows], byte_order)
            uid[into], value[into] = samples["uid"], samples["value"]
    return Captures(offsets, timestamp, first, uid, value)


def _samples(
    data: bytes, starts: Offsets, counts: NDArray[np.uint32], byte_order: ByteOrder
) -> NDArray[np.void]:
    if counts.min() == counts.max():
        layout = np.dtype([("samples", _SAMPLE, (int(counts[0]),))])
        return records_at(data, starts, layout, byte_order)["samples"].reshape(-1)
    before = np.cumsum(counts, dtype=np.int64) - counts
    places = np.repeat(starts - _SAMPLE.itemsize * before, counts)
    places += np.arange(0, _SAMPLE.itemsize * len(places), _SAMPLE.itemsize)
    return records_at(data, places, _SAMPLE, byte_order)
