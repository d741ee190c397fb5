"""Frames long runs of timeline messages and captures.

Long packets are stepped over. For short ones it is faster to search: every place that looks like a
header is a candidate, and where each ends just where the next one starts they form a run. If one
of those is a true packet then so are all after it.
"""

import struct
from bisect import bisect_left
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from pipeprof_ref.wire import HEADER_SIZE, ByteOrder, PacketType

from ._fields import Offsets, records_at
from ._model import BULK_TYPES, Bytes, Frames

WINDOW = 512 * 1024
"""How many bytes are searched at a time."""

STEPS = 1024
"""The most packets that are stepped over at a time."""

_SHORT = 250  # The mean size of packet below which searching is the faster way.
_HEADER = np.dtype([("type_word", "u4"), ("length_word", "u4")])
_MESSAGES, _CAPTURE = PacketType.TIMELINE_MESSAGES, PacketType.PERIODIC_COUNTER_CAPTURE
_TYPE_WORDS = [each.word for each in BULK_TYPES]
_PLAIN_LENGTHS = 1 << 24  # From here on, a timeline header's length word holds flags.


class RunFinder:
    def __init__(self, stream: Bytes, byte_order: ByteOrder) -> None:
        self._stream = stream
        self._byte_order: ByteOrder = byte_order
        self._data, self._base = b"", 0
        """The part of the stream that is in memory, and its offset."""
        self._window = range(0)
        self._are_short = False
        self._steps = STEPS

    def run_at(self, offset: int) -> Frames | None:
        """Return consecutive whole packets from `offset`, or None if no run starts there."""
        if offset not in self._window:
            if not self._are_short:
                return self._step(offset)
            self._search(offset)
        first = int(self._starts.searchsorted(offset))
        if first == len(self._starts) or self._starts[first] != offset:
            return None
        rows = slice(first, self._lasts[bisect_left(self._lasts, first)] + 1)
        return Frames(self._starts[rows], self._type_words[rows], self._lengths[rows])

    def _fetch(self, offset: int, size: int) -> None:
        """Load the wanted number of bytes from `offset`, or all that are left."""
        if not self._base <= offset <= self._base + len(self._data) - size:
            self._data, self._base = self._stream[offset : offset + 2 * WINDOW + size], offset

    def _step(self, offset: int) -> Frames | None:
        """Follow the length words blindly, then keep the packets up to the first of another kind."""
        self._fetch(offset, HEADER_SIZE)
        data, at, places = self._data, offset - self._base, []
        unpack_length = struct.Struct(">4xI" if self._byte_order == "big" else "<4xI").unpack_from
        with suppress(struct.error):  # At the end of what is at hand.
            for _ in range(self._steps):
                (length,) = unpack_length(data, at)
                places.append(at)
                at += HEADER_SIZE + length
        starts = np.array(places, np.int64) + self._base
        words, lengths, keep = self._headers(starts)
        count = len(starts) if keep.all() else int(keep.argmin())
        self._are_short = count == STEPS and at - places[0] < _SHORT * STEPS
        self._steps = min(2 * count + 16, STEPS)
        return Frames(starts[:count], words[:count], lengths[:count]) if count else None

    def _headers(
        self, starts: Offsets
    ) -> tuple[NDArray[np.uint32], NDArray[np.uint32], NDArray[np.bool_]]:
        """The two words at each place, and whether they start a whole packet of a run's types."""
        headers = records_at(self._data, starts - self._base, _HEADER, self._byte_order)
        words, lengths = (headers[name].astype(np.uint32) for name in ("type_word", "length_word"))
        keep = np.logical_or.reduce([words == each for each in _TYPE_WORDS])
        keep &= (lengths < _PLAIN_LENGTHS) & (starts + lengths <= len(self._stream) - HEADER_SIZE)
        return words, lengths, keep

    def _search(self, start: int) -> None:
        self._window = range(start, min(start + WINDOW, len(self._stream) - HEADER_SIZE + 1))
        self._fetch(start, WINDOW + HEADER_SIZE)
        starts = self._candidates()
        words, lengths, keep = self._headers(starts)
        ends = starts + HEADER_SIZE + lengths

        # Bytes in a body can look like a header, and would cut a run in two. Few of those lie
        # where another candidate ends.
        is_end = np.zeros(len(self._window) + 1, np.bool_)
        is_end[0] = True
        is_end[np.minimum(ends[keep] - start, len(self._window))] = True
        rows = np.flatnonzero(keep & is_end[starts - start])

        self._starts: Offsets = starts[rows]
        self._type_words: NDArray[np.uint32] = words[rows]
        self._lengths: NDArray[np.uint32] = lengths[rows]
        breaks = np.flatnonzero(ends[rows[:-1]] != self._starts[1:])
        self._lasts: list[int] = [*breaks.tolist(), len(rows) - 1]
        self._are_short = len(self._window) < _SHORT * len(rows)

    def _candidates(self) -> Offsets:
        """The places in the window whose bytes match a header of messages or of a capture."""
        start, size = self._window.start - self._base, len(self._window)
        top, second = (0, 1) if self._byte_order == "big" else (3, 2)
        tops = np.frombuffer(self._data, np.uint8, size, start + top)
        seconds = np.frombuffer(self._data, np.uint8, size, start + second)
        found = tops == _MESSAGES.value >> 8
        found &= seconds == _MESSAGES.value & 0xFF
        found |= tops == _CAPTURE.value >> 8
        return np.flatnonzero(found) + self._window.start
