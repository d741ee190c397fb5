"""One connection of a transcript, decoded as far as the rules of both roles need it."""

from collections.abc import Callable
from functools import cached_property

from pipeprof_conformance.model.thresholds import LARGEST_STREAMED
from pipeprof_ref import wire
from pipeprof_ref.stream import Stream, read_stream

from .direction import Direction
from .ending import Ending
from .transcript import Connected, Transcript


class ConnectionTrace:
    def __init__(
        self,
        transcript: Transcript,
        number: int,
        progress: Callable[[int], None] | None = None,
        stream: Stream | None = None,
    ) -> None:
        """Decodes the target's bytes, unless `stream` is given. `progress` is told how many are done."""
        self.transcript, self.setting, self.number = transcript, transcript.setting, number
        self.connected = next(e for e in transcript.all_of(Connected) if e.connection == number)
        self.target = Direction(transcript, "target", number)
        self.host = Direction(transcript, "host", number)
        self.ending = Ending(transcript, number)
        # Only a live host is judged by what it prints of each packet.
        is_compact = self.setting.role == "target" or not self.setting.driven
        self.stream = stream or read_stream(self.target.data, compact=is_compact, progress=progress)
        """The target's packets."""
        if not stream and (start := self._packet_under_way()) is not None:
            self.stream = read_stream(
                self.target.data[: start + wire.HEADER_SIZE], compact=is_compact
            )
        self.metadata = self.stream.all_of(wire.StreamMetadata)
        self.directories = self.stream.all_of(wire.CounterDirectory)

    def _packet_under_way(self) -> int | None:
        """The offset of a last packet that was still arriving, if its part was taken for other packets.

        The reader takes a length that runs past the end for a wrong one, if headers seem to follow.
        """
        data, ending = self.target.data, self.ending
        gap = next((each for each in self.stream.gaps if each.kind == "garbled"), None)
        if not (gap and self.setting.timed) or ending.is_clean_exit:
            return None
        header = wire.Header.read(
            data[gap.start : gap.start + wire.HEADER_SIZE], self.stream.byte_order
        )
        is_sound = header.packet_type and not header.has_reserved_bits
        is_unfinished = gap.start + header.size + header.body_length > len(data)
        waited = ending.listened_until - max(self.target.time_of(gap.start), ending.resumed)
        is_awaited = waited < self.transcript.deadline and header.body_length <= LARGEST_STREAMED
        return gap.start if is_sound and is_unfinished and is_awaited else None

    @cached_property
    def host_stream(self) -> Stream:
        """The host's packets."""
        return read_stream(self.host.data, self.stream.byte_order)
