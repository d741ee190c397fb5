"""A target's behaviour on one connection: its packets, and the commands that they answer."""

from bisect import bisect_left
from collections.abc import Callable
from functools import cached_property, wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from pipeprof_conformance.judging.observations import NotApplicable, Pending
from pipeprof_conformance.judging.trace import ConnectionTrace
from pipeprof_conformance.judging.transcript import Transcript
from pipeprof_conformance.model.thresholds import ACTION_WITHIN, MANY_WRONG_ECHOES
from pipeprof_ref import wire
from pipeprof_ref.stream import SPECIFIED_DIALECT, Flaw, Placed, Stream
from pipeprof_ref.timeline import Graph
from pipeprof_ref.wire import PacketType

from .actions import Action, read_actions
from .alignment import ECHO, Alignment, Exchange, Reply, align
from .commands import SentCommand, read_commands

_Derived = TypeVar("_Derived")
_Arguments = ParamSpec("_Arguments")

_REPLY_TYPES = (
    PacketType.COUNTER_DIRECTORY,
    PacketType.TIMELINE_DIRECTORY,
    PacketType.PERIODIC_COUNTER_SELECTION,
    PacketType.PER_JOB_COUNTER_SELECTION,
)


class TargetTrace(ConnectionTrace):
    def __init__(
        self,
        transcript: Transcript,
        number: int,
        progress: Callable[[int], None] | None = None,
        stream: Stream | None = None,
    ) -> None:
        super().__init__(transcript, number, progress, stream)
        self.is_old = self.stream.dialect != SPECIFIED_DIALECT
        self.timeline_directories = self.stream.all_of(wire.TimelineDirectory)
        self.message_packets = self.stream.frames.offsets_of(PacketType.TIMELINE_MESSAGES)
        """The offset of each packet of timeline messages."""
        self.graph = Graph(self.stream.timeline)
        self.concurrent = [self]
        """The program's connections that were open together with this one, this one included."""
        self.earlier: list[TargetTrace] = []
        """The program's connections that had closed before those."""
        self.derived: dict[object, Any] = {}
        """The cache of `once_per_trace`."""

    def flaws(self, *types: PacketType) -> list[Flaw]:
        """The packets of these types that are malformed."""
        return [flaw for flaw in self.stream.flaws if flaw.header.packet_type in types]

    def why_unread(self, *types: PacketType) -> str:
        """Why packets of these types may have gone unread, or an empty text."""
        if refusal := self.stream.refusal:
            return f"reading stopped at byte {refusal.offset}: {refusal.reason}"
        if gap := next((gap for gap in self.stream.gaps if gap.kind == "garbled"), None):
            return f"the framing is broken at byte {gap.start}"
        if flaws := self.flaws(*types):
            return f"the {flaws[0].header.label} at byte {flaws[0].offset} is malformed"
        return ""

    @cached_property
    def distinct_directories(self) -> list[Placed[wire.CounterDirectory]]:
        """The counter directories, without those that repeat an earlier one's bytes."""
        by_bytes = {}
        for each in reversed(self.directories):
            by_bytes[self.stream.data[each.offset : each.end]] = each
        return sorted(by_bytes.values(), key=lambda each: each.offset)

    @cached_property
    def counters(self) -> dict[int, wire.Counter]:
        """The counter of each uid, in the last directory."""
        return self.directories[-1].packet.by_uid() if self.directories else {}

    @cached_property
    def has_timeline(self) -> bool:
        offered = any(each.packet.offers_timeline for each in self.metadata[:1])
        return offered or bool(len(self.stream.frames.offsets_of(PacketType.TIMELINE_DIRECTORY)))

    @cached_property
    def commands(self) -> list[SentCommand]:
        return read_commands(self.host, self.stream.byte_order, self.counters, self.has_timeline)

    @cached_property
    def acknowledged(self) -> int | None:
        """When the first ack was sent."""
        return next((each.sent for each in self.commands if each.meant == "ack"), None)

    @cached_property
    def replies(self) -> list[Reply]:
        """The packets that can answer a command, including malformed ones."""
        found: list[tuple[int, wire.Packet | None]]
        found = [(each.offset, each.packet) for each in self.stream.packets]
        found += [(flaw.offset, None) for flaw in self.stream.flaws]
        offsets_of, time_of = self.stream.frames.offsets_of, self.target.time_of
        labels = {at: each.label for each in _REPLY_TYPES for at in offsets_of(each).tolist()}
        news = {each.offset for each in self.distinct_directories[1:]}
        replies = [
            Reply(labels[offset], offset, time_of(offset), packet, offset in news)
            for offset, packet in found
            if offset in labels
        ]
        return sorted(replies, key=lambda reply: reply.offset)

    @cached_property
    def alignment(self) -> Alignment | None:
        if not (self.commands or self.setting.timed):
            return Alignment([], [])
        fits = (lambda command, reply: True) if self._has_many_wrong_echoes() else self.fits
        return align(self.commands, self.replies, fits, self.is_overdue)

    def _has_many_wrong_echoes(self) -> bool:
        """Whether to pair echoes with selections by order alone, because so many are wrong."""
        requests = [each for each in self.commands if each.selection]
        echoes = [each for each in self.replies if each.label == ECHO]
        if not MANY_WRONG_ECHOES < len(requests) == len(echoes):
            return False
        return len(requests) - sum(map(self.fits, requests, echoes)) > MANY_WRONG_ECHOES

    @property
    def exchanges(self) -> list[Exchange]:
        """Each command, with its replies."""
        return self.alignment.exchanges if self.alignment else []

    @cached_property
    def actions(self) -> list[Action]:
        """Each line that the adapter was told, with its answer."""
        return read_actions(self.transcript)

    @property
    def unanswered_action(self) -> Action | None:
        """The first line that the adapter hasn't answered."""
        return next((each for each in self.actions if each.answered is None), None)

    def waited_since(self, time: int, extra: int = 0) -> tuple[int, int] | None:
        """The start and end of our wait for something due at `time`, if it outlasted the deadline."""
        start, stop = max(time, self.ending.resumed), self.ending.listened_until
        is_long = self.setting.timed and stop - start >= self.transcript.deadline + extra
        return (start, stop) if is_long else None

    def lateness(self, since: int, arrived: int) -> tuple[int, int] | None:
        """The start and end of our wait, if something due at `since` arrived past its deadline."""
        start = max(since, self.ending.resumed_by(arrived))
        is_late = self.setting.timed and arrived - start > self.transcript.deadline
        return (start, arrived) if is_late else None

    @cached_property
    def excused_times(self) -> list[tuple[int, int]]:
        """The intervals in which replies and samples may pause, in order and apart from each other.

        They are those in which we weren't reading, or the adapter was obeying a line.
        """
        limit, merged = self.transcript.scaled(ACTION_WITHIN), list[tuple[int, int]]()
        lines = ((each.told, each.answered or each.told + limit) for each in self.actions)
        pauses = ((each.start, each.stop or self.ending.end) for each in self.ending.pauses)
        for start, stop in sorted([*lines, *pauses]):
            if merged and start <= merged[-1][1]:
                merged[-1] = (merged[-1][0], max(merged[-1][1], stop))
            else:
                merged.append((start, stop))
        return merged

    def excused_until(self, time: int) -> int:
        """The last moment, up to `time`, at which replies and samples were allowed to pause, or 0."""
        begun = bisect_left(self.excused_times, (time, 0))
        return min(self.excused_times[begun - 1][1], time) if begun else 0

    @cached_property
    def last_message(self) -> int:
        """When the last packet of timeline messages came, or 0."""
        packets = self.message_packets
        return self.target.time_of(int(packets[-1])) if len(packets) else 0

    def not_yet(self, what: str) -> Pending | NotApplicable:
        """The observation for something due and not yet late: Pending while the connection is open."""
        return Pending(what) if self.ending.is_open else NotApplicable(what)

    def is_overdue(self, command: SentCommand) -> bool:
        return bool(self.reply_window(command))

    def reply_window(self, command: SentCommand) -> tuple[int, int] | None:
        """The start and end of our wait for an overdue reply. Each earlier reply restarts the wait."""
        last_reply = self.replies[-1].arrived if self.replies else 0
        excused = self.excused_until(self.ending.listened_until)
        return self.waited_since(max(command.sent, last_reply, excused))

    def fits(self, command: SentCommand, reply: Reply) -> bool:
        """Whether a reply can be the answer to this command. The rules say whether it is correct."""
        request, echo = command.selection, reply.packet
        if request is None or not isinstance(echo, wire.PeriodicCounterSelection):
            return True
        period, wanted = echo.period or 0, set(request.uids)
        is_raised = period == self.lowest_period > (request.period or period)
        has_uids = wanted & self._always_granted_uids <= set(echo.uids) <= wanted
        return has_uids and (period == (request.period or 0) or is_raised)

    @cached_property
    def _always_granted_uids(self) -> set[int]:
        """The counters that were declared from the start, and that no set's limit can crowd out."""
        counters = self.directories[0].packet.by_uid() if self.directories else {}
        return {uid for uid, counter in counters.items() if not counter.counter_set_uid}

    @cached_property
    def lowest_period(self) -> int:
        """The shortest period other than 0 in any echo, in microseconds, or else 0."""
        echoes = self.stream.all_of(wire.PeriodicCounterSelection)
        return min((each.packet.period for each in echoes if each.packet.period), default=0)


def once_per_trace(
    derive: Callable[Concatenate[TargetTrace, _Arguments], _Derived],
) -> Callable[Concatenate[TargetTrace, _Arguments], _Derived]:
    """A decorator that caches a function's result in the trace that is its first argument."""

    @wraps(derive)
    def cached(trace: TargetTrace, /, *args: _Arguments.args, **named: _Arguments.kwargs) -> Any:
        if (key := (derive, *args, *named.items())) not in trace.derived:
            trace.derived[key] = derive(trace, *args, **named)
        return trace.derived[key]

    return cached
