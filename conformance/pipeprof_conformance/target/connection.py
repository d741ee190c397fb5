"""The performer's record of one connection with a target: enough to tell when a step is over."""

from collections import Counter, deque
from contextlib import suppress

from pipeprof_conformance.harness.link import Flood
from pipeprof_conformance.judging.transcript import Wrote
from pipeprof_conformance.model.behaviour import MODEL, ModelState
from pipeprof_conformance.model.commands import classify
from pipeprof_conformance.model.thresholds import MAX_TIMELINE_PACKETS, MAX_UNASKED, MAX_UNDUE
from pipeprof_ref import wire
from pipeprof_ref.stream import likely_byte_order
from pipeprof_ref.wire import PacketType

from .steps import Command, packet_of

_STREAMED = {
    PacketType.PERIODIC_COUNTER_CAPTURE,
    PacketType.TIMELINE_MESSAGES,
    PacketType.PER_JOB_COUNTER_CAPTURE_BEFORE,
    PacketType.PER_JOB_COUNTER_CAPTURE_AFTER,
}


_DECODED = (PacketType.PERIODIC_COUNTER_SELECTION, PacketType.PERIODIC_COUNTER_CAPTURE)


class ServedConnection:
    def __init__(self, number: int) -> None:
        self.number = number
        self.byte_order: wire.ByteOrder = "little"
        self.packets: Counter[PacketType | None] = Counter()
        self.samples: Counter[int] = Counter()
        self.metadata_times: list[int] = []
        self.echo = wire.PeriodicCounterSelection()
        self.state = ModelState()
        self.expected: Counter[PacketType] = Counter()
        """How many replies of each type the target will have sent once it answers the latest write."""
        self.optional_replies = 0
        self.behind: deque[Command] = deque()
        """The commands still to be sent on this connection, because it was made after the others."""
        self.half_sent: tuple[Command, ...] = ()
        self.unsent = b""
        """The rest of the command that is half sent."""
        self._commands = self._heard = 0
        self._samples_due = 0.0
        self._start = b""
        self._framer: wire.Framer | None = None

    @property
    def owed(self) -> int:
        """How many replies to the latest write are still to come."""
        return sum(max(count - self.packets[reply], 0) for reply, count in self.expected.items())

    @property
    def surplus(self) -> int:
        """How many more replies have come than were owed."""
        return sum(self.packets[reply] - count for reply, count in self.expected.items())

    def expect_replies_to(self, commands: tuple[Command, ...]) -> None:
        """Note the replies owed. No timeline directory is owed: the timeline may be on already."""
        replies: Counter[PacketType] = Counter()
        self._commands += len(commands)
        for command in commands:
            kind, meant = classify(packet_of(command), (), has_timeline=False)
            if self.state.connection == "active":
                self.optional_replies += kind != meant and meant in ("request", "select")
            row = MODEL[self.state, kind]
            self.state = row.next
            replies.update(PacketType[label.upper()] for label in row.required)
        still_owed = self.expected - self.packets  # type: ignore[operator]
        self.expected = Counter({r: self.packets[r] + n for r, n in (replies + still_owed).items()})

    def take(self, write: Wrote) -> None:
        """Count the packets that a write from the target completes. Raises Flood at too many."""
        data = write.data
        if self._framer is None:
            data = self._start = self._start + data
            if len(data) < wire.HEADER_SIZE + 4:
                return
            self.byte_order = likely_byte_order(data)
            self._framer = wire.Framer(self.byte_order)
        with suppress(wire.LimitExceeded):
            for frame in self._framer.feed(data):
                self._count(frame, write.time)
        self._refuse_a_flood(write.time)

    def _refuse_a_flood(self, now: int) -> None:
        if self.echo.is_running and self.echo.period:
            self._samples_due += (
                len(self.echo.uids) * (now - self._heard) / (1000 * self.echo.period)
            )
        self._heard = now
        if self.packets[PacketType.PERIODIC_COUNTER_CAPTURE] > MAX_UNDUE + 2 * self._samples_due:
            raise Flood(f"the target sent more than the limit of {MAX_UNDUE:,} unasked captures")
        if self.packets[PacketType.TIMELINE_MESSAGES] > MAX_TIMELINE_PACKETS:
            raise Flood(
                f"the target sent more than the limit of {MAX_TIMELINE_PACKETS:,} timeline packets"
            )
        others = sum(count for kind, count in self.packets.items() if kind not in _STREAMED)
        if others > MAX_UNASKED + 2 * self._commands:
            kind = max(self.packets.keys() - _STREAMED, key=self.packets.__getitem__)
            what = kind.label if kind else "unknown"
            raise Flood(
                f"the target sent more than the limit of {MAX_UNASKED:,} unasked packets ({what})"
            )

    def _count(self, frame: wire.Frame, time: int) -> None:
        packet_type = frame.header.packet_type
        self.packets[packet_type] += 1
        if packet_type is PacketType.STREAM_METADATA:
            self.metadata_times.append(time)
        elif packet_type in _DECODED:
            with suppress(wire.MalformedPacket):
                match wire.decode(frame):
                    case wire.PeriodicCounterSelection() as echo:
                        self.echo = echo
                    case wire.PeriodicCounterCapture(samples=samples):
                        self.samples.update({sample.uid for sample in samples})
