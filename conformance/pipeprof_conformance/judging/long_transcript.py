"""Reads a long transcript, and leaves the targets' bytes in its file until they are asked for."""

from array import array
from bisect import bisect, bisect_left
from typing import cast

import msgspec

from .file_bytes import FileBytes
from .pieces import Pieces
from .transcript import Event, Transcript, Wrote

_DECODER = msgspec.json.Decoder(Wrote)
_LEAST_READ = 64 * 1024


class StoredWrites:
    """All the writes of one target on one connection. A slice gives the bytes of its stream."""

    def __init__(self, file: FileBytes) -> None:
        self._lines = Pieces(file)
        self.times, self.ends = array("q"), array("q")
        """When each write passed, and where it ends in the stream."""
        self._block, self._block_start = b"", 0

    def append(self, write: Wrote, place: int, length: int) -> None:
        """`place` and `length` are those of the write's line."""
        self._lines.append(place, length)
        self.times.append(write.time)
        self.ends.append(len(self) + len(write.data))

    def __len__(self) -> int:
        return self.ends[-1] if self.ends else 0

    def __getitem__(self, span: slice) -> bytes:
        start, stop, _ = span.indices(len(self))
        block, block_start = self._block, self._block_start
        if start < stop and not block_start <= start <= stop <= block_start + len(block):
            first = bisect(self.ends, start)
            last = bisect_left(self.ends, max(stop, start + _LEAST_READ))
            lines = self._lines.joined(first, last + 1)
            block = b"".join([each.data for each in _DECODER.decode_lines(lines)])
            block_start = self.ends[first - 1] if first else 0
            if stop - start < _LEAST_READ:  # Short reads follow each other closely.
                self._block, self._block_start = block, block_start
        return block[start - block_start : stop - block_start] if start < stop else b""


def read_long_transcript(file: FileBytes, name: str) -> Transcript:
    """A target's first write stands for all on its connection, and an empty one marks the last."""
    streams: dict[int, StoredWrites] = {}

    def keep(event: Event, place: int, length: int) -> Event | None:
        if not (isinstance(event, Wrote) and event.sender == "target"):
            return event
        if is_first := event.connection not in streams:
            streams[event.connection] = StoredWrites(file)
        stream = streams[event.connection]
        stream.append(event, place, length)
        # It is only ever read through a Direction.
        return msgspec.structs.replace(event, data=cast(bytes, stream)) if is_first else None

    transcript = Transcript.from_lines(file.lines(), name, keep)
    lasts = [Wrote(e.times[-1], "target", b"", n) for n, e in streams.items() if len(e.times) > 1]
    events = sorted([*transcript.events, *lasts], key=lambda each: each.time)
    return Transcript(transcript.setting, tuple(events))
