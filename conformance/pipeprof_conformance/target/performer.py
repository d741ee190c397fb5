"""Performs steps on a target, and reads just enough of its streams to know when to go on.

A program can have several connections at once. Each step is done on all of them.
"""

from collections.abc import Callable
from itertools import pairwise

from pipeprof_conformance.harness.link import Flood, Link
from pipeprof_conformance.harness.performer import Abandon, Performer, Skip
from pipeprof_conformance.judging.judgement import Script
from pipeprof_conformance.judging.transcript import MILLISECOND, Said, Wrote
from pipeprof_conformance.model.thresholds import (
    ACTION_WITHIN,
    LATEST_EXIT,
    LONG_PERIOD,
    LONGEST_REPEAT,
    LONGEST_WAITED_OUT,
    MARGIN,
    MAX_TARGET_CONNECTIONS,
    OPTIONAL_REPLY_WITHIN,
    PROMPT_EXIT,
    RECONNECT_WITHIN,
    USUAL_REPEAT,
)
from pipeprof_conformance.support.text import quoted
from pipeprof_ref import wire
from pipeprof_ref.wire import PacketType

from .connection import ServedConnection
from .judge import judge
from .steps import (
    EXIT,
    SETTLE,
    Ack,
    Activate,
    Await,
    Barrier,
    Command,
    Deactivate,
    Do,
    Request,
    Select,
    Send,
    Step,
    Tell,
    Wait,
    encoded,
)
from .trace.actions import is_answer, is_ok

_ANNOUNCED = {
    "announce 64 MiB": 64 << 20,  # In 24 bits, this is 0.
    "announce 2 GiB": 2**31 + 4,  # In 31 bits, this is 4.
    "announce 4 GiB": 2**32 - 4,  # With the header's size added in 32 bits, so is this.
}


class TargetPerformer(Performer[Step]):
    def __init__(self, link: Link) -> None:
        super().__init__(link)
        self._connections = [ServedConnection(0)]
        self._may_close = False
        """Whether we have ended the connections, or given the target cause to."""
        self._is_acknowledged = False
        self._timeline_command: list[Command] = []
        """The latest command that turned the timeline on or off, if there was one."""
        self._selection = Select(0)
        self._events_read = 0
        self._told = 0
        self._answers: list[str] = []
        self._period_ends = 0
        """The latest time at which the target wakes, if it sleeps through a long period."""

    @property
    def _served(self) -> list[ServedConnection]:
        """The connections on which the target has spoken, and that it hasn't closed."""
        closed = self.link.closed_by_subject
        return [each for each in self._connections if each.packets and each.number not in closed]

    def is_done_regardless(self, step: Step) -> bool:
        """Even after a script is abandoned, the target is told to exit and must do so."""
        return step in (SETTLE, EXIT) and not self.link.exit

    def perform(self, step: Step) -> None:
        if step == SETTLE:
            self.finish(Script("", (), ()), judge)
            return
        if step == EXIT and self.abandoned:
            self._exit()
            return
        if not any(each.packets for each in self._connections):  # A host never speaks first.
            self._need(lambda: self._served, self.timeout, "the target's first packet")
        self._catch_up()
        self._until(self._are_in_step, 2 * self.timeout)
        match step:
            case Send():
                self._send(step)
            case Barrier(by):
                self._send(Send((self._selection if by == "selection" else Request(),)))
            case Await():
                self._await(step)
            case Wait(ms, scaled):
                duration = ms * MILLISECOND
                self._until(lambda: False, self.scaled(duration) if scaled else duration)
            case Tell():
                self._tell(step)
            case Do():
                self._do(step)

    @property
    def _period(self) -> int:
        """The longest period of a running capture, in nanoseconds, or 0."""
        running = (each.echo for each in self._connections if each.echo.is_running)
        return 1000 * max((each.period or 0 for each in running), default=0)

    def _are_in_step(self) -> bool:
        """Whether each late connection has been sent the others' state, and no reply is owed."""
        return self._may_close or not any(each.behind or each.owed for each in self._served)

    def _is_closed(self) -> bool:
        spoken = [each for each in self._connections if each.packets] or self._connections[:1]
        return not self._may_close and all(e.number in self.link.closed_by_subject for e in spoken)

    def _until(self, is_done: Callable[[], object], timeout: int) -> bool:
        """Wait for a condition. Raises Abandon if the target closes all its connections first."""

        def is_over() -> bool:
            self._catch_up()
            return bool(is_done()) or self._is_closed()

        self.wait(is_over, timeout)
        if is_done() or not self._is_closed():
            return bool(is_done())
        self.wait(lambda: False, self.timeout)  # To see whether it is exiting, and how.
        raise Abandon("the target closed the connection")

    def _need(self, is_done: Callable[[], object], timeout: int, what: str) -> None:
        if not self._until(is_done, timeout):
            raise Abandon(f"{what} didn't come")

    def _catch_up(self) -> None:
        """Read the link's new events, accept a new connection, and bring late ones up to date."""
        connections = {each.number: each for each in self._connections}
        for event in self.link.events[self._events_read :]:
            match event:
                case Wrote(sender="target") if connection := connections.get(event.connection):
                    had_spoken = bool(connection.packets)
                    connection.take(event)
                    if connection.packets and not had_spoken and self._is_acknowledged:
                        connection.behind += [Ack(), *self._timeline_command, self._selection]
                case Said() if is_answer(event.line) and len(self._answers) < self._told:
                    self._answers.append(event.line)
        self._events_read = len(self.link.events)
        if self._may_close or self._is_closed():
            return
        for each in self._served:
            while each.behind and not each.owed:
                command = each.behind.popleft()
                each.expect_replies_to((command,))
                self.link.write(each.number, encoded(command, each.byte_order))
        if (number := self.link.connect(0)) is not None:
            if len(connections) == MAX_TARGET_CONNECTIONS:
                raise Flood(
                    f"the target made more than the limit of {MAX_TARGET_CONNECTIONS} connections"
                )
            self._connections.append(ServedConnection(number))

    def _send(self, step: Send) -> None:
        connections = self._served or self._connections[:1]
        if LONG_PERIOD <= self._period <= LONGEST_WAITED_OUT:
            self._period_ends = self.link.now() + self._period
        for command in step.commands:
            self._is_acknowledged |= isinstance(command, Ack)
            if self._is_acknowledged and isinstance(command, Select):
                self._selection = command
            elif self._is_acknowledged and isinstance(command, Activate | Deactivate):
                self._timeline_command = [command]
        for each in connections:
            each.expect_replies_to(step.commands)
        data = {e: b"".join(encoded(c, e.byte_order) for c in step.commands) for e in connections}
        size = len(data[connections[0]])
        for start, stop in pairwise(sorted({0, size, *(c for c in step.cuts if 0 < c < size)})):
            if start:
                self._until(lambda: False, self.scaled(step.gap_ms * MILLISECOND))
            for each in connections:
                self.link.write(each.number, data[each][start:stop])

        def owed() -> int:
            return sum(each.owed for each in self._served or connections)

        while left := owed():  # Each reply that comes starts the wait anew.
            if not self._until(lambda: owed() < left, self.timeout):
                # Wait out a long period, to tell a late answer from a lost one.
                self._until(
                    lambda: owed() < left, self._period_ends + self.timeout - self.link.now()
                )
                raise Abandon(f"the answer to `{step}` didn't come in time")
        if answered := [each for each in connections if each.expected and each.optional_replies]:
            self._until(
                lambda: all(each.surplus >= each.optional_replies for each in answered),
                self.scaled(OPTIONAL_REPLY_WITHIN),
            )
            for each in answered:
                each.optional_replies = 0

    def _await(self, step: Await) -> None:
        if step.what == "metadata":
            timeout = self.scaled(LONGEST_REPEAT + MARGIN) + MARGIN

            def fewest() -> int:
                return min((len(each.metadata_times) for each in self._served), default=0)

            while (came := fewest()) < step.count:
                if not self._until(lambda: fewest() > came, timeout):
                    raise Skip("the metadata wasn't repeated")
        elif step.what == "silence":
            gaps = (b - a for each in self._served for a, b in pairwise(each.metadata_times))
            interval = min(max(gaps, default=USUAL_REPEAT), self.timeout)  # Any longer, we stalled.
            self._until(lambda: False, step.count * interval + 2 * MARGIN)
        elif step.what == "connections":
            if not self._until(lambda: len(self._served) >= step.count, self.timeout):
                raise Skip(f"the target has only {len(self._served)}")
        elif step.what == "answers":
            self._need(self._is_answered, self.scaled(ACTION_WITHIN), "an answer")
        elif running := [each for each in self._served if each.echo.is_running]:
            before = {each: each.samples.copy() for each in running}

            def all_came() -> bool:  # A late echo can still change what there is to wait for.
                return all(
                    each.samples[uid] - before[each][uid] >= step.count
                    for each in self._served or running
                    if each in before and each.echo.is_running
                    for uid in each.echo.uids
                )

            timeout = self.timeout + 2 * (step.count + 1) * self._period
            self._need(all_came, timeout, "a sample that was due")
        else:
            raise Skip("no counter is selected")

    def _is_answered(self) -> bool:
        return len(self._answers) == self._told

    def _tell(self, step: Tell) -> None:
        self._told += 1
        self.link.tell(step.line)
        if step.then == "go_on":
            return
        what = f"the adapter's answer to `{step.line}` (is its output flushed?)"
        self._need(self._is_answered, self.scaled(ACTION_WITHIN), what)
        if step.then == "need" and not is_ok(answer := self._answers[-1]):
            reason = f"the adapter answered `{step.line}` with {quoted(answer, 200)}"
            raise Abandon(reason, unsupported=answer == "unsupported")

    def _do(self, step: Do) -> None:
        link = self.link
        if step.what in ("stop reading", "read again"):
            link.set_reading(step.what == "read again")
        elif step.what in ("accept a new connection", "accept a new connection if one comes"):
            self._accept(is_owed=step.what == "accept a new connection")
        elif step == EXIT:
            self._exit()
        else:
            self._may_close |= step.what != "send half a command"
            for each in self._connections:
                self._end(each, step.what)

    def _exit(self) -> None:
        self._may_close = True
        self.link.end_input()
        period = self._period if self._period <= LONGEST_WAITED_OUT else 0
        limit = max(self.scaled(LATEST_EXIT), period + self.scaled(PROMPT_EXIT))
        self.link.wait(lambda: self.link.exit, limit + 2 * MARGIN)

    def _end(self, connection: ServedConnection, how: str) -> None:
        order = connection.byte_order
        if how in _ANNOUNCED:
            header = wire.Header(PacketType.PERIODIC_COUNTER_SELECTION.word, _ANNOUNCED[how])
            self.link.write(connection.number, header.to_bytes(order) + bytes(64))
        elif how == "send half a command":
            self.link.write(connection.number, encoded(Select(1, (0,) * 6), order)[:12])
        elif how == "shut the writing side":
            self.link.shut_writing(connection.number)
        else:
            self.link.close(connection.number, half=how == "shut the reading side")

    def _accept(self, *, is_owed: bool) -> None:
        """Start afresh on the target's next connection."""
        timeout = 2 * self.timeout if is_owed else self.scaled(RECONNECT_WITHIN)
        if (number := self.link.connect(timeout)) is None:
            raise Abandon("the target didn't connect again", optional=not is_owed)
        self._connections = [ServedConnection(number)]
        self._may_close = self._is_acknowledged = False
        self._timeline_command, self._selection = [], Select(0)
