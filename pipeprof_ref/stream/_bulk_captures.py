"""Decodes periodic captures as columns, with no Python loop over packets or samples."""

import numpy as np
from numpy.typing import NDArray

from pipeprof_ref.wire import HEADER_SIZE, ByteOrder, PacketType

from ._fields import Offsets, at_every_byte, records_at
from ._model import PER_JOB_CAPTURES, Captures, Frames

_TIMESTAMP_SIZE = _OBJECT_ID_SIZE = 8
_SAMPLE = np.dtype([("uid", "u2"), ("value", "u4")])


def well_formed(frames: Frames, *types: PacketType) -> NDArray[np.bool_]:
    """A mask of the well-formed captures of these types. Only a capture's size can be wrong."""
    fixed = _TIMESTAMP_SIZE + _OBJECT_ID_SIZE * (types[0] in PER_JOB_CAPTURES)
    found: NDArray[np.bool_] = np.logical_or.reduce([frames.are(each) for each in types])
    if found.any():
        found &= frames.length_word >= fixed
        found &= frames.length_word % _SAMPLE.itemsize == fixed % _SAMPLE.itemsize
    return found


class BulkCaptures:
    """Fills the columns of `Captures` from the `wanted` packets, which are well-formed captures."""

    def __init__(self, frames: Frames, wanted: NDArray[np.bool_], byte_order: ByteOrder) -> None:
        self._byte_order: ByteOrder = byte_order
        offsets = frames.offset[wanted]
        first = np.zeros(len(offsets) + 1, np.int64)
        first[1:] = (frames.length_word[wanted] - _TIMESTAMP_SIZE) // _SAMPLE.itemsize
        np.cumsum(first, out=first)
        samples = np.empty(first[-1], np.uint16), np.empty(first[-1], np.uint32)
        self._all = Captures(offsets, np.empty(len(offsets), np.uint64), first, *samples)

    def fill(self, data: bytes, base: int) -> None:
        """Decode the captures in `data`, which is whole packets from byte `base` of the stream."""
        captures = self._all
        start, stop = captures.offset.searchsorted([base, base + len(data)])
        if start == stop:
            return
        bodies = captures.offset[start:stop] + (HEADER_SIZE - base)
        captures.timestamp[start:stop] = at_every_byte(data, np.uint64, self._byte_order)[bodies]
        first = captures.first[start : stop + 1]
        if first[0] < first[-1]:
            samples = _samples(data, bodies + _TIMESTAMP_SIZE, np.diff(first), self._byte_order)
            captures.uid[first[0] : first[-1]] = samples["uid"]
            captures.value[first[0] : first[-1]] = samples["value"]

    def before(self, stop: int) -> Captures:
        """Return the captures that start before byte `stop`."""
        offset, timestamp, first, uid, value = vars(self._all).values()
        rows = offset.searchsorted(stop)
        samples = first[rows]
        return Captures(
            offset[:rows], timestamp[:rows], first[: rows + 1], uid[:samples], value[:samples]
        )


def _samples(
    data: bytes, starts: Offsets, counts: NDArray[np.int64], byte_order: ByteOrder
) -> NDArray[np.void]:
    if counts.min() == counts.max():
        layout = np.dtype([("samples", _SAMPLE, (int(counts[0]),))])
        return records_at(data, starts, layout, byte_order)["samples"].reshape(-1)
    before = np.cumsum(counts) - counts
    places = np.repeat(starts - _SAMPLE.itemsize * before, counts)
    places += np.arange(0, _SAMPLE.itemsize * len(places), _SAMPLE.itemsize)
    return records_at(data, places, _SAMPLE, byte_order)
