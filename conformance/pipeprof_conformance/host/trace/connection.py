"""One connection with a host: what we sent as its target, and what it sent back."""

from collections.abc import Iterable
from functools import cached_property

from pipeprof_conformance.judging.trace import ConnectionTrace
from pipeprof_conformance.judging.transcript import Paused, Resumed, Transcript
from pipeprof_conformance.model.thresholds import LONG_GAP
from pipeprof_conformance.support.text import seconds
from pipeprof_ref import wire
from pipeprof_ref.stream import Placed, Stream
from pipeprof_ref.wire import PacketType

from .commands import Commands
from .stressors import STRESSORS, HostStressor, first_use

CONTENT = {
    PacketType.COUNTER_DIRECTORY: ("H-DIRECTORY", "a counter directory"),
    PacketType.PERIODIC_COUNTER_CAPTURE: ("H-CAPTURE", "a capture"),
    PacketType.TIMELINE_DIRECTORY: ("H-TIMELINE", "the timeline directory"),
    PacketType.TIMELINE_MESSAGES: ("H-TIMELINE", "timeline messages"),
}
"""By ordinary packet type: the requirement that a host reads it, and its name in words."""


def share_a_uid(one: wire.CounterDirectory, other: wire.CounterDirectory) -> bool:
    """Whether two directories give the same uid to different counters."""
    counters = other.by_uid()
    return any(counters.get(uid, each) != each for uid, each in one.by_uid().items())


class HostConnection(ConnectionTrace):
    """One target that we played. It is `good` if it did only what the specification allows."""

    def __init__(self, transcript: Transcript, number: int, stream: Stream | None = None) -> None:
        super().__init__(transcript, number, stream=stream)
        self.opened, ending = self.connected.time, self.ending
        self.commands = Commands(self.host, self.stream.byte_order)
        self.left = ending.our_close.time if ending.our_close else None
        """When we closed the connection, if we did."""
        self.until = self.left or ending.end
        theirs = ending.their_close
        self.hung_up = theirs.time if theirs and theirs.time <= self.until else None
        """When the host closed the connection, if it did so first."""
        self.closed = self.hung_up or self.until
        self._stressors: dict[str, HostStressor | None] = {}

    @cached_property
    def metadata_sent(self) -> int | None:
        """When the last byte of the first packet was written, whether or not it is valid metadata."""
        return (
            self.target.time_of(self.stream.frame(0).end - 1) if len(self.stream.frames) else None
        )

    @cached_property
    def wrong_metadata(self) -> str:
        """What is wrong with the magic number or the major version, if anything is."""
        if not self.metadata or self.metadata[0].offset:
            return ""
        first = self.metadata[0].packet
        if first.magic != wire.MAGIC:
            return f"the magic number {first.magic:#010x}"
        return f"stream version {first.version}" if first.version.major != 1 else ""

    @cached_property
    def misbehaviour(self) -> str:
        """How this target misbehaved, in words that follow `a target`. Empty if it didn't."""
        stream, events = self.stream, self.transcript.events
        starts_well = bool(self.metadata) and not self.metadata[0].offset
        if self.wrong_metadata:
            return f"sent {self.wrong_metadata}"
        if stream.flaws or stream.refusal or (len(stream.frames) and not starts_well):
            return "sent rubbish"
        if self._trailing_bytes and (self._we_closed_first() or not self._is_packet_unfinished()):
            return "sent bytes that aren't a whole packet"
        reading = [e for e in events if isinstance(e, Paused | Resumed) and e.time < self.until]
        if self.left and reading and isinstance(reading[-1], Paused):
            return "closed with commands unread"
        return (
            "closed without sending anything" if self._we_closed_first() and not stream.data else ""
        )

    @cached_property
    def _trailing_bytes(self) -> bytes:
        """The bytes after the last whole packet."""
        return self.stream.data[self.stream.gaps[0].start :] if self.stream.gaps else b""

    def _is_packet_unfinished(self) -> bool:
        """Whether those bytes start a valid packet, which the host may have kept us from finishing."""
        rest = self._trailing_bytes
        if not self.metadata:
            return not any(rest[:4]) and (len(rest) < 12 or bool(wire.byte_order_of(rest)))
        if len(rest) < wire.HEADER_SIZE:
            return True
        length = wire.Header.read(rest, self.stream.byte_order).body_length
        return len(rest) - wire.HEADER_SIZE < length <= self.metadata[0].packet.max_body_length

    def _we_closed_first(self) -> bool:
        return bool(self.left) and not self.hung_up

    @property
    def is_good(self) -> bool:
        """Whether the host has to serve this target."""
        return bool(self.stream.data) and not self.misbehaviour

    @property
    def is_answered(self) -> bool:
        """Whether the host has sent at least a header."""
        return len(self.host.data) >= wire.HEADER_SIZE

    @property
    def is_answer_late(self) -> bool:
        """Whether the deadline for the ack passed before a whole header had come."""
        answered = self.host.time_of(wire.HEADER_SIZE - 1) if self.is_answered else self.closed
        since = self.metadata_sent
        if since is None or answered - since < self.transcript.deadline:
            return False
        return not self.ending.is_paused_within(since, answered)  # Or we can't know when it came.

    @property
    def spoke_first(self) -> bool:
        """Whether the host wrote before our metadata was complete."""
        return bool(self.host.data) and self.host.time_of(0) < (self.metadata_sent or self.until)

    @cached_property
    def stressors(self) -> list[HostStressor]:
        """The first use of each stressor on this connection, in order of time."""
        return sorted(filter(None, map(self._first_use, STRESSORS)), key=lambda each: each.time)

    def _first_use(self, requirement: str) -> HostStressor | None:
        if requirement not in self._stressors:
            self._stressors[requirement] = first_use(requirement, self, self.commands)
        return self._stressors[requirement]

    def stressor(self, requirement: str) -> HostStressor | None:
        """The first use of this requirement's stressor, if the target is a good one."""
        return self._first_use(requirement) if self.is_good else None

    def lone_header_before(self, time: int) -> HostStressor | None:
        """The last packet that we had sent by then, if its body is empty."""
        frames, sent = self.stream.frames, self.target.length_at(time)
        offset = sent - wire.HEADER_SIZE
        row = frames.row_at(offset)
        if row < 0 or frames.offset[row] != offset or frames.header(row).body_length:
            return None
        return HostStressor(self.target.time_of(offset), "H-DRAIN", "a lone header", offset)

    def long_gap_before(self, time: int) -> HostStressor | None:
        """The longest time before then for which we sent nothing, if that was long."""
        times = [each for each in self.target.times if each < time]
        # A gap that lasts until a hang-up counts. One in which we wait for the host doesn't.
        ends = [*times[1:], *[time] * (time == self.hung_up)]
        gaps = [
            (stop - start, number)
            for number, (start, stop) in enumerate(zip(times, ends, strict=False))
        ]
        length, write = max(gaps, default=(0, 0))
        if length < self.transcript.scaled(LONG_GAP):
            return None
        frames, offset = self.stream.frames, self.target.ends[write]
        row = frames.row_at(offset - 1)
        if row >= 0 and self.stream.frame(row).end == offset:
            return HostStressor(
                times[write], "H-DRAIN", f"a silence of {seconds(length)}", offset - 1
            )
        text = f"a pause of {seconds(length)} inside a packet"
        return HostStressor(times[write], "H-READ-SPLIT", text, offset - 1)

    def content_before(self, time: int) -> HostStressor:
        """The last packet of a CONTENT type that we had sent by `time`, or else the metadata."""
        frames = self.stream.frames
        for row in range(frames.row_at(self.target.length_at(time) - 1), -1, -1):
            if (packet_type := frames.header(row).packet_type) in CONTENT:
                offset = int(frames.offset[row])
                return HostStressor(self.target.time_of(offset), *CONTENT[packet_type], offset)
        return HostStressor(self.opened, "H-ACK", "valid metadata", 0)

    @property
    def is_plain(self) -> bool:
        """Whether this target sent only what every target sends: simple counters, and their samples."""
        directories = [each.packet for each in self.directories]
        is_simple = all(
            each.counters
            and not (each.devices or each.counter_sets)
            and len(each.counters) == len(each.by_uid())
            for each in directories
        )
        has_timeline = bool(self.stream.all_of(wire.TimelineDirectory))
        return self.is_good and is_simple and not (self.stressors or has_timeline)

    @cached_property
    def declarations(self) -> dict[int, Placed[wire.CounterDirectory]]:
        """By uid, the first directory that has it."""
        return {uid: each for each in reversed(self.directories) for uid in each.packet.by_uid()}

    @property
    def may_have_unknown_counters(self) -> bool:
        """Whether a host can have read a directory that we can't."""
        stream = self.stream
        flawed = (each.header.packet_type for each in stream.flaws)
        is_garbled = any(each.kind == "garbled" for each in stream.gaps)
        return is_garbled or bool(stream.refusal) or PacketType.COUNTER_DIRECTORY in flawed

    def undeclared(self, uids: Iterable[int], time: int) -> set[int]:
        """The `uids` that weren't in any directory which had been sent in full by `time`."""
        sent, first = self.target.length_at(time), self.declarations
        return {uid for uid in uids if uid not in first or first[uid].end > sent}
