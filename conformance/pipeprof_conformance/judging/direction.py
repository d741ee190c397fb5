"""One direction of one connection, with the time at which each byte passed."""

from bisect import bisect_left
from itertools import accumulate

from pipeprof_conformance.model.requirements import Role
from pipeprof_ref.stream import Bytes

from .transcript import Transcript


class Direction:
    def __init__(self, transcript: Transcript, sender: Role, connection: int) -> None:
        writes = transcript.writes(sender, connection)
        self.sender = sender
        pieces = [write.data for write in writes]
        # A capture is one write, whose bytes may still be in its file.
        self.data: Bytes = pieces[0] if len(pieces) == 1 else b"".join(pieces)
        self.times = [write.time for write in writes]
        self.ends = list(accumulate(map(len, pieces)))

    def write_of(self, offset: int) -> int:
        """The number of the write that held the byte at `offset`."""
        return min(bisect_left(self.ends, offset + 1), len(self.ends) - 1)

    def time_of(self, offset: int) -> int:
        return self.times[self.write_of(offset)]

    def length_at(self, time: int) -> int:
        """How many bytes had passed before `time`."""
        writes = bisect_left(self.times, time)
        return self.ends[writes - 1] if writes else 0
