"""One connection of a transcript, decoded as far as the rules of both roles need it."""

from collections.abc import Callable
from functools import cached_property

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
        self.metadata = self.stream.all_of(wire.StreamMetadata)
        self.directories = self.stream.all_of(wire.CounterDirectory)

    @cached_property
    def host_stream(self) -> Stream:
        """The host's packets."""
        return read_stream(self.host.data, self.stream.byte_order)
