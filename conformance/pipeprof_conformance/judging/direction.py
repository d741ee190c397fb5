"""One direction of one connection, with the time at which each byte passed."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate
from typing import Any

from pipeprof_conformance.model.requirements import Role
from pipeprof_ref.stream import Bytes

from .long_transcript import StoredWrites
from .transcript import Transcript


class Direction:
    def __init__(self, transcript: Transcript, sender: Role, connection: int) -> None:
        writes = transcript.writes(sender, connection)
        self.sender = sender
        pieces: list[Any] = [write.data for write in writes]
        self.data: Bytes
        self.times: Sequence[int] = [write.time for write in writes]
        self.ends: Sequence[int] = list(accumulate(map(len, pieces)))
        if isinstance(first := next(iter(pieces), None), StoredWrites):
            self.data, self.times, self.ends = first, first.times, first.ends
        else:  # A capture is one write, whose bytes may still be in its file.
            self.data = pieces[0] if len(pieces) == 1 else b"".join(pieces)

    def write_of(self, offset: int) -> int:
        """The number of the write that held the byte at `offset`."""
        return min(bisect_left(self.ends, offset + 1), len(self.ends) - 1)

    def time_of(self, offset: int) -> int:
        return self.times[self.write_of(offset)]

    def length_at(self, time: int) -> int:
        """How many bytes had passed before `time`."""
        writes = bisect_left(self.times, time)
        return self.ends[writes - 1] if writes else 0
