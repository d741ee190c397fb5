"""Performs steps on a host, and tracks just enough of its answers to know when a step is done."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import pairwise

from pipeprof_conformance.harness.link import Link
from pipeprof_conformance.harness.performer import Abandon, Performer, Skip
from pipeprof_conformance.judging.judgement import Judgement, Script
from pipeprof_conformance.judging.transcript import (
    MILLISECOND,
    Blocked,
    Closed,
    Refused,
    Said,
    Transcript,
    Wrote,
)
from pipeprof_conformance.model.thresholds import HANGS_UP_WITHIN, SELECTS_WITHIN
from pipeprof_ref import wire

from .directories import NEXT
from .lines import REQUIRED_KINDS, item_in, kind_of
from .scripted_target import ScriptedTarget
from .situation import HostSituation
from .steps import (
    CLOSE,
    AnswerSelections,
    CloseDuringNext,
    Do,
    Flood,
    HoldBack,
    KeepSilent,
    SendBulk,
    SendBytes,
    SendDirectory,
    SendJob,
    SendLoneHeader,
    SendMany,
    SendMessages,
    SendMetadata,
    SendSamples,
    SendTimelineDirectory,
    SendUnknown,
    SetClock,
    SplitWrites,
    Step,
    Wait,
)
from .trace.printout import must_be_selected

_POLL_INTERVAL = 2 * MILLISECOND
_LONGEST_WRITE = 128 * 1024
"""A larger packet is written in pieces, so that a slow host has a whole deadline for each."""


class _HungUp(Exception):
    """The host has hung up. The script goes on, to see whether the next target is served."""


class _WeClosed(Exception):
    """We have closed the connection in the middle of the step, which ends the step."""


class HostPerformer(Performer[Step]):
    def __init__(self, link: Link) -> None:
        super().__init__(link, HostSituation())
        self._open = [ScriptedTarget(0, link.now())]
        self._events_read = 0
        self._printable: set[str] = set()
        self._unprinted: defaultdict[str, set[str]] = defaultdict(set)
        """By kind, the lines that a driven host has yet to print, if it prints that kind."""
        self._not_due: set[str] = set()
        """The lines that it may have printed already, and doesn't owe yet."""
        self._printed_kinds = set(REQUIRED_KINDS)
        self._left_over: set[int] = set()
        """The times of the lines that are about an earlier case, and no part of this transcript."""
        self._has_misprinted = self._has_misbehaved = False
        self._is_paused = self._selects_nothing = False
        self._longest_served = 0
        """The longest time for which the host has served a connection before hanging up."""

    def perform(self, step: Step) -> None:
        try:
            if isinstance(step, Do):
                self._do(step)
            elif reason := self._why_skipped(step):
                raise Skip(reason)
            else:
                self._act(self._open[-1], step)
        except _WeClosed:
            self._unprinted.clear()
        except _HungUp:
            self._unprinted.clear()
            # It may be dying. If it has turned a good target away, its exit can be slow to show.
            is_turned_away = (
                isinstance(step, SendMetadata) and step.is_valid and not self._open[-1].received
            )
            if self.link.setting.watched and is_turned_away:
                self.wait(lambda: False, self.timeout)
            elif self.link.setting.watched and step == CLOSE and self.link.connections > 1:
                self.wait(lambda: False, self.scaled(HANGS_UP_WITHIN))
            if not (isinstance(step, Do | Wait) or self._has_misbehaved):
                raise Skip("the host hung up") from None

    def snapshot(self, script: Script[Step]) -> Transcript:
        self._read_new_events()
        whole = super().snapshot(script)
        return Transcript(
            whole.setting, tuple(e for e in whole.events if e.time not in self._left_over)
        )

    def finish(self, script: Script[Step], judge: Callable[[Transcript], Judgement]) -> Judgement:
        judgement = super().finish(script, judge)
        self.link.earlier_lines |= self._printable
        return judgement

    def _why_skipped(self, step: Step) -> str:
        """Why a step has nothing to send. Empty if it has something."""
        if not self._open:
            return "no connection is open"
        target = self._open[-1]
        is_capture = isinstance(step, SendSamples) or (
            isinstance(step, SendMany) and step.what == "captures"
        )
        if is_capture and not target.selection.is_running:
            target.holding = None
            return "the host has selected no counter"
        is_timeline = isinstance(
            step,
            SendMessages | SendLoneHeader | SendBulk | SendMany | SendTimelineDirectory | Flood,
        )
        if is_timeline and not (is_capture or target.metadata_step.thread_id_size):
            return "the metadata offers no timeline"
        if isinstance(step, Flood) and not (len(self._open) > 1 and self._open[-2].directory):
            return "no other target has declared its counters"
        return ""

    def _act(self, target: ScriptedTarget, step: Step) -> None:
        match step:
            case SendMetadata():
                self._send_metadata(target, step)
            case SendDirectory():
                self._send_directory(target, step)
            case SendSamples():
                self._send(target, target.capture(step))
            case SendJob():
                self._send(target, target.job(step))
            case SendMessages():
                self._send(target, target.report(step))
            case SendLoneHeader():
                self._send(target, target.lone_header())
            case SendBulk():
                self._send(target, target.bulk(step))
            case SendTimelineDirectory():
                self._send(target, target.timeline_directory(step))
            case SendMany():
                self._send(target, target.many(step), together=True)
            case Flood():
                self._flood(target, self._open[-2])
            case HoldBack():
                target.holding = step
            case SetClock(tick_ms):
                target.clock_tick = tick_ms * MILLISECOND
            case KeepSilent(ms):
                self._idle(target, ms * MILLISECOND)
            case SendUnknown():
                self._send(target, target.unknown(step))
            case AnswerSelections():
                target.answering = step
            case CloseDuringNext():
                target.leaving = step
            case SplitWrites():
                target.split = step
            case SendBytes():
                self._has_misbehaved = True
                target.unsent.append((bytes.fromhex(step.hex), []))
                self._flush(target)
                self._idle(target, self.scaled(HANGS_UP_WITHIN))
            case Wait(ms):
                self._idle(target, self.scaled(ms * MILLISECOND))

    def _do(self, step: Do) -> None:
        if step.what == "connect":
            started = self.link.now()
            if (number := self.link.connect(self.timeout)) is None:
                self.wait(lambda: False, 0)  # If it has exited, that is the reason.
                self.link.record(Refused, self.link.now() - started)
                raise Abandon("the host accepted no further connection")
            self._open.append(ScriptedTarget(number, self.link.now()))
        elif step.what == "wait out the deadline":
            self.wait(lambda: False, self.timeout)
        elif step.what == "stop reading":
            self._is_paused = self._has_misbehaved = True
            self.link.set_reading(False)
        elif self._open and step.what == "switch":
            self._open.append(self._open.pop(0))
        elif self._open and step.what == "repeat the metadata":
            self._send(self._open[-1], [self._open[-1].metadata()])
        elif self._open and step.what == "send the rest":
            self._send(self._open[-1], [])
        elif self._open and step.what == "declare the GUIDs":
            self._send(self._open[-1], self._open[-1].declarations(), together=True)
        elif self._open:
            self._leave(self._open[-1], step)

    def _leave(self, target: ScriptedTarget, step: Do) -> None:
        """Close in one of three ways. Whole packets that were held back are written just before."""
        self._has_misbehaved |= target.is_inside_a_packet
        if step == CLOSE:
            self._close(target)
            return
        number = target.connection
        try:
            if not target.is_inside_a_packet:
                self._flush(target)
        except _HungUp:
            self.link.close(self._open.pop().connection)
            raise
        self._open.pop()
        if step.what == "stop writing":
            self.link.shut_writing(number)
            self.wait(lambda: number in self.link.closed_by_subject, self.timeout)
            self.link.close(number)
        else:
            self.link.close_at_once(number)
        self._await_lines(lambda is_done: self.wait(is_done, self.timeout))

    def _flood(self, target: ScriptedTarget, other: ScriptedTarget) -> None:
        *first, repeatable = target.flood()
        self._send(target, [*first, repeatable])
        data = target.encode(repeatable) * (_LONGEST_WRITE // len(target.encode(repeatable)))
        self.link.write(target.connection, data)
        self._write_packets(other, filter(None, [other.directory]))
        started = self.link.now()
        if not self.link.flood(
            target.connection, data, lambda: not self.link.unread(other.connection), self.timeout
        ):
            self._abandon_as_blocked(other, started)
        self._settle(target)
        self._settle(other)

    def _send_metadata(self, target: ScriptedTarget, step: SendMetadata) -> None:
        target.metadata_step = step
        self._has_misbehaved |= not step.is_valid
        for _ in range(step.copies):
            self._write(target, target.encode(target.metadata()))
        if self._is_paused:
            self._let_it_read(target)
            return
        is_answered = self._until(target, lambda: target.received >= wire.HEADER_SIZE, self.timeout)
        if is_answered:
            target.last_read = self.link.now()
        if step.is_valid and not is_answered:
            raise Abandon("the ack didn't come")

    def _send_directory(self, target: ScriptedTarget, step: SendDirectory) -> None:
        is_first, directory = target.directory is None, step.directory
        self._send(target, target.declare(step))
        if self._selects_nothing or self._is_paused or target.unsent:
            return
        uids, is_due = directory.by_uid().keys(), is_first and self.link.setting.driven
        wanted = must_be_selected(directory) if self.link.setting.driven else set()

        def has_chosen() -> bool:
            return wanted <= target.ever_selected and bool(uids & target.ever_selected or not uids)

        timeout = self.timeout if is_due else self.scaled(SELECTS_WITHIN)
        if not self._until(target, has_chosen, timeout, answering=True):
            if is_due and target.ever_selected:
                raise Abandon("the host didn't select every counter")
            self._selects_nothing = not target.ever_selected
        self._settle(target)

    def _close(self, target: ScriptedTarget) -> None:
        # A host that hangs up when its work is done gets the time to do that to this target too.
        until = target.last_read + self.scaled(HANGS_UP_WITHIN)
        if self._longest_served:
            until = max(target.opened + self._longest_served, self.link.now())
            until += self.scaled(3 * HANGS_UP_WITHIN)
        elif target.connection and target.directory == NEXT and target.ever_selected:
            until = 0  # This target only checks that it is served, and the selection shows that.
        try:
            if not target.is_inside_a_packet:
                self._flush(target)
            self._idle(target, until - self.link.now())
            if not self._is_paused:
                self._until(target, lambda: target.framed == target.received, self.timeout)
                self._settle(target)
        finally:
            self.link.close(self._open.pop().connection)
            if self._is_paused:
                self._is_paused = False
                self.link.set_reading(True)

    def _close_during(self, target: ScriptedTarget, step: CloseDuringNext, data: bytes) -> None:
        """Write the last bytes, and close without reading the host's commands."""
        self._has_misbehaved = True
        self.link.set_reading(False)
        if step.shuts_reading_first:
            self.link.close(target.connection, half=True)
        self.link.write(target.connection, data[: step.length])
        if step.shuts_reading_first:
            self.wait(lambda: False, self.scaled(HANGS_UP_WITHIN))
        self.link.close(self._open.pop().connection)
        self.link.set_reading(True)
        raise _WeClosed

    def _send(
        self, target: ScriptedTarget, packets: Iterable[wire.Packet], *, together: bool = False
    ) -> None:
        """Write each packet by itself, or all `together`, as far as they aren't to be held back."""
        holding, target.holding = target.holding, None
        for number, packet in enumerate(packets):
            if number and not (together or holding == HoldBack()):
                self._flush(target)
            self._queue(target, packet)
        if holding != HoldBack():
            self._flush(target, holding.length if holding else None)
        self._settle(target)

    def _write_packets(self, target: ScriptedTarget, packets: Iterable[wire.Packet]) -> None:
        for packet in packets:
            self._queue(target, packet)
            self._flush(target)

    def _queue(self, target: ScriptedTarget, packet: wire.Packet) -> None:
        self._read_new_events()
        lines = list(target.lines.of_packet(packet)) if self.link.setting.driven else []
        self._printable.update(line for line, _ in lines)
        self._not_due.update(line for line, _ in lines)
        due = [line for line, is_owed in lines if is_owed] + target.lines.take_completed_links()
        target.unsent.append((target.encode(packet), due))

    def _flush(self, target: ScriptedTarget, of_the_last: int | None = None) -> None:
        """Write the queued packets, and of the last one only so many bytes if that is given."""
        whole, target.unsent, start = target.unsent, [], b""
        if whole and of_the_last:
            data, lines = whole.pop()
            start = data[: min(of_the_last, len(data) - 1)]
            target.unsent = [(data[len(start) :], lines)]
        target.is_inside_a_packet = bool(start)
        for line in (line for _, lines in whole for line in lines if line in self._not_due):
            self._unprinted[kind_of(line)].add(line)
        if data := b"".join([*(data for data, _ in whole), start]):
            self._write(target, data)

    def _write(self, target: ScriptedTarget, data: bytes) -> None:
        if target.leaving:
            self._close_during(target, target.leaving, data)
        cuts = {cut % len(data) for cut in target.split.cuts if abs(cut) < len(data)}
        cuts.update(range(0, len(data), _LONGEST_WRITE))
        for start, stop in pairwise(sorted({0, len(data), *cuts})):
            if start:  # A host may wait for a whole packet before it reads any, so don't insist.
                self._until(
                    target, lambda: not self.link.unread(target.connection), 10 * _POLL_INTERVAL
                )
                self._until(target, lambda: False, self.scaled(target.split.gap_ms * MILLISECOND))
            self._until(target, lambda: False, 0)
            started, recorded = self.link.now(), len(self.link.events)
            self.link.write(target.connection, data[start:stop])
            writes = (e for e in self.link.events[recorded:] if isinstance(e, Wrote))
            if sum(len(e.data) for e in writes if e.sender == "target") < stop - start:
                self._until(target, lambda: False, started + self.timeout - self.link.now())
                self._abandon_as_blocked(target, started)
        target.last_read = self.link.now()

    def _settle(self, target: ScriptedTarget) -> None:
        """Wait until the host has read all that we wrote, and printed what it should."""
        self._read_new_events()
        self._write_packets(target, target.replies())
        self._let_it_read(target)
        self._await_lines(lambda is_done: self._until(target, is_done, self.timeout))

    def _await_lines(self, wait: Callable[[Callable[[], bool]], bool]) -> None:
        """Wait until the host has printed all that it owes. Each line starts the wait anew."""
        self._read_new_events()
        while (owed := self._lines_owed()) and not self._has_misprinted:
            if not wait(self._has_printed_one_of(owed)):
                raise Abandon("a line that the host should print didn't come")
        if self._has_misprinted:
            raise Abandon("the host printed something that it wasn't sent")

    def _lines_owed(self) -> int:
        """How many lines the host has yet to print."""
        return sum(len(self._unprinted[kind]) for kind in self._printed_kinds)

    def _has_printed_one_of(self, owed: int) -> Callable[[], bool]:
        def has_printed() -> bool:
            self._read_new_events()
            return self._lines_owed() != owed or self._has_misprinted

        return has_printed

    def _let_it_read(self, target: ScriptedTarget) -> None:
        while unread := self.link.unread(target.connection):
            started = self.link.now()
            if not self._until(target, self._has_read_some_of(unread, target), self.timeout):
                self._abandon_as_blocked(target, started)
            target.last_read = self.link.now()

    def _has_read_some_of(self, unread: int, target: ScriptedTarget) -> Callable[[], bool]:
        return lambda: self.link.unread(target.connection) < unread

    def _abandon_as_blocked(self, target: ScriptedTarget, since: int) -> None:
        self.link.record(Blocked, self.link.now() - since, target.connection)
        raise Abandon("the host stopped reading")

    def _idle(self, target: ScriptedTarget, duration: int) -> None:
        self._until(target, lambda: False, duration, answering=True)

    def _until(
        self,
        target: ScriptedTarget,
        is_done: Callable[[], object],
        timeout: int,
        *,
        answering: bool = False,
    ) -> bool:
        """Wait for `is_done`, and return whether it came true. Raises _HungUp.

        It polls, because no event tells us that the host has read something.
        """
        started = self.link.now()
        while True:
            self._read_new_events()
            if target.connection in self.link.closed_by_subject:
                raise _HungUp
            if answering:
                self._write_packets(target, target.replies())
            if is_done():
                return True
            if (waited := self.link.now() - started) >= timeout:
                return False
            interval = min(max(_POLL_INTERVAL, waited // 2), timeout - waited)
            self.wait(lambda: len(self.link.events) > self._events_read, interval)

    def _read_new_events(self) -> None:
        targets = {each.connection: each for each in self._open}
        for event in self.link.events[self._events_read :]:
            match event:
                case Wrote(sender="host") if event.connection in targets:
                    targets[event.connection].take(event.data)
                case Closed(by="host") if event.connection in targets and not self._has_misbehaved:
                    lasted = event.time - targets[event.connection].opened
                    self._longest_served = max(self._longest_served, lasted)
                case Said() if self._is_left_over(event):
                    self._left_over.add(event.time)
                case Said() if line := item_in(event.line):
                    self._printed_kinds.add(kind_of(line))
                    self._unprinted[kind_of(line)].discard(line)
                    self._not_due.discard(line)
                    self._has_misprinted |= line not in self._printable and not self._has_misbehaved
        self._events_read = len(self.link.events)

    def _is_left_over(self, said: Said) -> bool:
        """A case doesn't wait for the lines that a host may leave out, so they can come in the next."""
        line = item_in(said.line) if said.time < self.timeout else None
        return line in self.link.earlier_lines and line not in self._printable
