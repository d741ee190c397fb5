"""A stream whose bytes lie scattered over a file, and are read when they are asked for."""

from array import array
from bisect import bisect

from pipeprof_ref.stream import Bytes


class Pieces:
    def __init__(self, file: Bytes) -> None:
        self._file = file
        self._places, self._starts = array("q"), array("q", [0])
        """Where each piece is in the file, and where it starts in the stream."""

    def append(self, place: int, length: int) -> None:
        self._places.append(place)
        self._starts.append(self._starts[-1] + length)

    def joined(self, first: int, stop: int) -> bytes:
        """The pieces with these numbers."""
        return self[self._starts[first] : self._starts[min(stop, len(self._places))]]

    def __len__(self) -> int:
        return self._starts[-1]

    def __getitem__(self, span: slice) -> bytes:
        start, stop, _ = span.indices(len(self))
        parts, piece = [], bisect(self._starts, start) - 1
        block, block_start = memoryview(b""), 0
        while start < stop:
            place = self._places[piece] + start - self._starts[piece]
            length = min(stop, self._starts[piece + 1]) - start
            if place + length > block_start + len(block):  # One read serves many short pieces.
                size = max(length, min(2 * (stop - start), 1 << 20))
                block, block_start = memoryview(self._file[place : place + size]), place
            parts.append(block[place - block_start : place - block_start + length])
            start, piece = start + length, piece + 1
        return b"".join(parts)
