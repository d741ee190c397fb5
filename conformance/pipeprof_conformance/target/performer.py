"""Performs steps on a target, and reads just enough of its streams to know when to go on.

A program can have several connections at once. Each step is done on all of them.
"""

from collections.abc import Callable, Sequence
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
    SLOW_READING,
    USUAL_REPEAT,
)
from pipeprof_conformance.support.text import quoted
from pipeprof_ref import wire
from pipeprof_ref.wire import PacketType

from .connection import ServedConnection
from .judge import judge
from .situation import TargetSituation
from .steps import (
    EXIT,
    HALF_A_SELECTION,
    SETTLE,
    Ack,
    Activate,
    Await,
    Barrier,
    Command,
    Deactivate,
    Do,
    KeepSilent,
    Request,
    Send,
    SendPart,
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
    situation: TargetSituation

    def __init__(self, link: Link) -> None:
        super().__init__(link, TargetSituation())
        self._last_write = link.now()
        self._connections = [ServedConnection(0)]
        self._may_close = False
        """Whether we have ended the connections, or given the target cause to."""
        self._timeline_command: list[Command] = []
        """The latest command that turned the timeline on or off, if there was one."""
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

    def run(self, steps: Sequence[Step]) -> None:
        """If the adapter has stopped answering, its exit shows whether the application has hung."""
        super().run(steps)
        if self.abandoned and not (self._is_answered() or EXIT in steps):
            super().run([EXIT])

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
            case SendPart():
                self._send_part(step)
            case Barrier(by):
                self._send_the_rest()
                self._send(Send((self.situation.selection if by == "selection" else Request(),)))
            case KeepSilent(ms):
                self._until(lambda: False, self._last_write + ms * MILLISECOND - self.link.now())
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
        is_heard = self.situation.is_reading and not self._may_close
        return not (is_heard and any(each.behind or each.owed for each in self._served))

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
                    if connection.packets and not had_spoken and self.situation.is_acknowledged:
                        connection.behind += [
                            Ack(),
                            *self._timeline_command,
                            self.situation.selection,
                        ]
                case Said() if is_answer(event.line) and len(self._answers) < self._told:
                    self._answers.append(event.line)
        self._events_read = len(self.link.events)
        if self._may_close or self._is_closed() or not self.situation.is_reading:
            return
        for each in self._served:
            while each.behind and not each.owed:
                command = each.behind.popleft()
                each.expect_replies_to((command,))
                self._write(each, encoded(command, each.byte_order))
        if (number := self.link.connect(0)) is not None:
            if len(connections) == MAX_TARGET_CONNECTIONS:
                raise Flood(
                    f"the target made more than the limit of {MAX_TARGET_CONNECTIONS} connections"
                )
            self._connections.append(ServedConnection(number))

    def _write(self, connection: ServedConnection, data: bytes) -> None:
        self.link.write(connection.number, data)
        self._last_write = self.link.now()

    def _send_part(self, step: SendPart) -> None:
        self._send_the_rest()
        for each in self._served or self._connections[:1]:
            data = encoded(step.command, each.byte_order)
            length = min(step.length, len(data) - 1)
            each.half_sent, each.unsent = (step.command,), data[length:]
            self._write(each, data[:length])

    def _send_the_rest(self) -> None:
        if any(each.unsent for each in self._connections):
            self._send(Send(()))

    def _send(self, step: Send) -> None:
        connections = self._served or self._connections[:1]
        if LONG_PERIOD <= self._period <= LONGEST_WAITED_OUT:
            self._period_ends = self.link.now() + self._period
        data = {}
        for each in connections:
            each.expect_replies_to((*each.half_sent, *step.commands))
            data[each] = each.unsent + b"".join(encoded(c, each.byte_order) for c in step.commands)
            each.half_sent, each.unsent = (), b""
        if connections[0].state.connection == "active":
            switches = [each for each in step.commands if isinstance(each, Activate | Deactivate)]
            self._timeline_command = [*self._timeline_command, *switches][-1:]
        size = max(map(len, data.values()))
        for start, stop in pairwise(sorted({0, size, *(c for c in step.cuts if 0 < c < size)})):
            if start:
                self._until(lambda: False, self.scaled(step.gap_ms * MILLISECOND))
            for each in (each for each in connections if data[each][start:stop]):
                self._write(each, data[each][start:stop])
        if self.situation.is_reading:
            self._await_replies(
                connections, f"`{step}`" if step.commands else "the rest of a command"
            )

    def _await_replies(self, connections: list[ServedConnection], what: str) -> None:
        def owed() -> int:
            return sum(each.owed for each in self._served or connections)

        while left := owed():  # Each reply that comes starts the wait anew.
            # Replies may pause while the adapter obeys a line.
            self._until(lambda: owed() < left or self._is_answered(), self.scaled(ACTION_WITHIN))
            if not self._until(lambda: owed() < left, self.timeout):
                # Wait out a long period, to tell a late answer from a lost one.
                self._until(
                    lambda: owed() < left, self._period_ends + self.timeout - self.link.now()
                )
                raise Abandon(f"the answer to {what} didn't come in time")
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
            self._await_answers()
        elif running := [each for each in self._served if each.echo.is_running]:
            before = {each: each.samples.copy() for each in running}

            def all_came() -> bool:  # A late echo can still change what there is to wait for.
                return all(
                    each.samples[uid] - before[each][uid] >= step.count
                    for each in self._served or running
                    if each in before and each.echo.is_running
                    for uid in each.echo.uids
                )

            self._until(lambda: all_came() or self._is_answered(), self.scaled(ACTION_WITHIN))
            timeout = self.timeout + 2 * (step.count + 1) * self._period
            timeout += max(self._period_ends - self.link.now(), 0)
            self._need(all_came, timeout, "a sample that was due")
        else:
            raise Skip("no counter is selected")

    def _is_answered(self) -> bool:
        return len(self._answers) == self._told

    def _await_answers(self, what: str = "an answer") -> None:
        """Each answer that comes starts the wait anew."""
        while not self._is_answered():
            self._need(
                self._has_more_answers_than(len(self._answers)), self.scaled(ACTION_WITHIN), what
            )

    def _has_more_answers_than(self, count: int) -> Callable[[], bool]:
        return lambda: len(self._answers) > count

    def _tell(self, step: Tell) -> None:
        self._told += 1
        self.link.tell(step.line)
        if step.then == "go_on":
            return
        self._await_answers(f"the adapter's answer to `{step.line}` (is its output flushed?)")
        if step.then == "need" and not is_ok(answer := self._answers[-1]):
            reason = f"the adapter answered `{step.line}` with {quoted(answer, 200)}"
            raise Abandon(reason, unsupported=answer == "unsupported")

    def _do(self, step: Do) -> None:
        if step.what == "stop reading":
            self.link.set_reading(False)
        elif step.what == "read again":
            self.link.set_reading(True)
            if not self._may_close:
                self._await_replies(self._served, "a command during the pause")
        elif step.what == "read slowly":
            self.link.read_slowly(SLOW_READING)
        elif step.what == "refuse connections":
            if not self.link.set_listening(False):
                raise Skip("we can't stop listening to this target")
        elif step.what == "send half a command":
            self._send_part(HALF_A_SELECTION)
        elif step.what == "send the rest":
            self._send_the_rest()
        elif step.what in ("accept a new connection", "accept a new connection if one comes"):
            self._accept(is_owed=step.what == "accept a new connection")
        elif step == EXIT:
            self._exit()
        else:
            self._may_close = True
            for each in self._connections:
                self._end(each, step.what)

    def _exit(self) -> None:
        link, self._may_close = self.link, True
        link.end_input()
        if not link.is_reading:  # It may exit at once, or wait until we read again.
            link.wait(lambda: link.exit, 2 * MARGIN)
            link.set_reading(True)
        if not self.abandoned and self.situation.is_acknowledged:
            self._until(lambda: self._is_answered() or link.exit, self.scaled(ACTION_WITHIN))
        period = self._period if self._period <= LONGEST_WAITED_OUT else 0
        limit = max(self.scaled(LATEST_EXIT), period + self.scaled(PROMPT_EXIT))
        link.wait(lambda: link.exit, limit + 2 * MARGIN)

    def _end(self, connection: ServedConnection, how: str) -> None:
        if how in _ANNOUNCED:
            header = wire.Header(PacketType.PERIODIC_COUNTER_SELECTION.word, _ANNOUNCED[how])
            announcement = header.to_bytes(connection.byte_order) + bytes(64)
            self._write(connection, connection.unsent + announcement)
        elif how == "shut the writing side":
            self.link.shut_writing(connection.number)
        else:
            self.link.close(connection.number, half=how == "shut the reading side")

    def _accept(self, *, is_owed: bool) -> None:
        """Start afresh on the target's next connection."""
        if not self.link.is_reading:
            self.link.set_reading(True)
        self.link.set_listening(True)
        timeout = 2 * self.timeout if is_owed else self.scaled(RECONNECT_WITHIN)
        if (number := self.link.connect(timeout)) is None:
            raise Abandon("the target didn't connect again", optional=not is_owed)
        self._connections = [ServedConnection(number)]
        self._may_close, self._timeline_command, self._last_write = False, [], self.link.now()
