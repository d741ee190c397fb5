"""Performs steps on a target, and reads just enough of its stream to know when to go on."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from itertools import pairwise

from pipeprof_conformance.harness.link import Link
from pipeprof_conformance.harness.performer import Abandon, Performer
from pipeprof_conformance.judging.transcript import MILLISECOND, SECOND, Said, Wrote
from pipeprof_conformance.model.behaviour import MODEL, State
from pipeprof_conformance.model.commands import classify
from pipeprof_conformance.support.text import quoted
from pipeprof_ref import wire
from pipeprof_ref.stream import likely_byte_order
from pipeprof_ref.wire import PacketType

from .steps import (
    Await,
    Barrier,
    Command,
    Do,
    Request,
    Select,
    Send,
    Step,
    Tell,
    Wait,
    packet_of,
)
from .trace.actions import is_answer

_ACTION_WITHIN = 20 * SECOND
_EXIT_WATCH = 2200 * MILLISECOND
_OPTIONAL_REPLY_WITHIN = 100 * MILLISECOND
_ECHO = PacketType.PERIODIC_COUNTER_SELECTION


class _Connection:
    """What has come on one connection, and what was asked on it."""

    def __init__(self, number: int) -> None:
        self.number = number
        self.byte_order: wire.ByteOrder = "little"
        self.packets: Counter[PacketType | None] = Counter()
        self.samples: Counter[int] = Counter()
        self.metadata_times: list[int] = []
        self.echo = wire.PeriodicCounterSelection()
        self.selection = Select(0)
        self.state = State()
        self.is_hung_up = False
        self.optional_replies = 0
        self._start = b""
        self._framer: wire.Framer | None = None

    def take(self, write: Wrote) -> None:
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

    def _count(self, frame: wire.Frame, time: int) -> None:
        packet_type = frame.header.packet_type
        self.packets[packet_type] += 1
        if packet_type is PacketType.STREAM_METADATA:
            self.metadata_times.append(time)
        elif packet_type in (_ECHO, PacketType.PERIODIC_COUNTER_CAPTURE):
            with suppress(wire.MalformedPacket):
                match wire.decode(frame):
                    case wire.PeriodicCounterSelection() as echo:
                        self.echo = echo
                    case wire.PeriodicCounterCapture(samples=samples):
                        self.samples.update({sample.uid for sample in samples})


class TargetPerformer(Performer[Step]):
    def __init__(self, link: Link) -> None:
        super().__init__(link)
        self._connection = _Connection(0)
        self._events_read = 0
        self._told = 0
        self._answers: list[str] = []

    def perform(self, step: Step) -> None:
        if not self._connection.packets:  # A host says nothing before the target has.
            self._need(lambda: self._connection.packets, self.timeout, "the target's first packet")
        match step:
            case Send():
                self._send(step)
            case Barrier(by):
                self._send(Send((self._connection.selection if by == "selection" else Request(),)))
            case Await():
                self._await(step)
            case Wait(ms, scaled):
                duration = ms * MILLISECOND
                self._until(lambda: False, self.scaled(duration) if scaled else duration)
            case Tell():
                self._tell(step)
            case Do():
                self._do(step)

    def _until(self, is_done: Callable[[], object], timeout: int) -> bool:
        connection = self._connection

        def is_closed() -> bool:
            return connection.number in self.link.closed_by_subject and not connection.is_hung_up

        def is_over() -> bool:
            self._catch_up()
            return bool(is_done()) or is_closed()

        self.wait(is_over, timeout)
        if is_done() or not is_closed():
            return bool(is_done())
        self.wait(lambda: False, self.timeout)  # To see whether it is exiting, and how.
        raise Abandon("the target closed the connection")

    def _need(self, is_done: Callable[[], object], timeout: int, what: str) -> None:
        if not self._until(is_done, timeout):
            raise Abandon(f"{what} didn't come")

    def _catch_up(self) -> None:
        for event in self.link.events[self._events_read :]:
            if isinstance(event, Wrote):
                if (event.sender, event.connection) == ("target", self._connection.number):
                    self._connection.take(event)
            elif (
                isinstance(event, Said)
                and is_answer(event.line)
                and len(self._answers) < self._told
            ):
                self._answers.append(event.line)
        self._events_read = len(self.link.events)

    def _send(self, step: Send) -> None:
        self._catch_up()
        connection = self._connection
        before = connection.packets.copy()
        owed = Counter(reply for command in step.commands if (reply := self._reply_to(command)))
        data = b"".join(
            wire.encode(packet_of(each), connection.byte_order) for each in step.commands
        )
        cuts = sorted({0, len(data), *(cut for cut in step.cuts if 0 < cut < len(data))})
        for start, stop in pairwise(cuts):
            if start:
                self._until(lambda: False, self.scaled(step.gap_ms * MILLISECOND))
            self.link.write(connection.number, data[start:stop])

        def came() -> int:
            return sum(connection.packets[reply] - before[reply] for reply in owed)

        while came() < owed.total():  # Each reply that comes starts the wait anew.
            self._need(_exceeds(came, came()), self.timeout, f"the answer to `{step}`")
        if owed and connection.optional_replies:
            most = owed.total() + connection.optional_replies
            self._until(lambda: came() >= most, self.scaled(_OPTIONAL_REPLY_WITHIN))
            connection.optional_replies = 0

    def _reply_to(self, command: Command) -> PacketType | None:
        """The reply to wait for. A timeline directory isn't one: the timeline may be on already."""
        connection = self._connection
        kind, meant = classify(packet_of(command), (), has_timeline=False)
        row = MODEL[connection.state, kind]
        if connection.state.connection == "active":
            connection.selection = command if isinstance(command, Select) else connection.selection
            connection.optional_replies += kind != meant and meant in ("request", "select")
        connection.state = row.next
        return next((PacketType[label.upper()] for label in row.required), None)

    def _await(self, step: Await) -> None:
        self._catch_up()
        connection, times = self._connection, self._connection.metadata_times
        if step.what == "metadata":
            timeout = self.timeout + self.scaled(300 * MILLISECOND)
            while len(times) < step.count and self._until(
                _exceeds(times.__len__, len(times)), timeout
            ):
                pass
        elif step.what == "silence":
            interval = max((later - time for time, later in pairwise(times)), default=SECOND)
            self._until(lambda: False, step.count * interval + 200 * MILLISECOND)
        elif step.what == "answers":
            self._need(
                lambda: len(self._answers) == self._told, self.scaled(_ACTION_WITHIN), "an answer"
            )
        elif connection.echo.is_running:
            before = connection.samples.copy()

            def all_came() -> bool:  # A late echo can still change what there is to wait for.
                uids = connection.echo.uids if connection.echo.is_running else ()
                return all(connection.samples[uid] - before[uid] >= step.count for uid in uids)

            self._need(
                all_came,
                self.timeout + 2 * (step.count + 1) * 1000 * (connection.echo.period or 0),
                "a sample that was due",
            )

    def _tell(self, step: Tell) -> None:
        self._catch_up()
        self._told += 1
        self.link.tell(step.line)
        if step.then == "go_on":
            return
        what = f"the adapter's answer to `{step.line}` (is its output flushed?)"
        self._need(lambda: len(self._answers) == self._told, self.scaled(_ACTION_WITHIN), what)
        if step.then == "need" and (answer := self._answers[-1]) != "ok":
            reason = f"the adapter answered `{step.line}` with {quoted(answer, 200)}"
            raise Abandon(reason, unsupported=answer == "unsupported")

    def _do(self, step: Do) -> None:
        link, connection = self.link, self._connection
        if step.what in ("stop reading", "read again"):
            link.set_reading(step.what == "read again")
            return
        connection.is_hung_up = True  # From here on, the target may close.
        if step.what == "announce 64 MiB":
            header = wire.Header(_ECHO.word, 64 << 20)
            link.write(connection.number, header.to_bytes(connection.byte_order) + bytes(64))
        elif step.what == "end the adapter's input":
            link.end_input()
            link.wait(lambda: link.exit, self.scaled(_EXIT_WATCH))
        elif step.what == "accept a new connection":
            if (number := link.connect(2 * self.timeout)) is None:
                raise Abandon("the target didn't connect again")
            self._connection = _Connection(number)
        else:
            link.close(connection.number, half=step.what != "hang up")


def _exceeds(count: Callable[[], int], so_far: int) -> Callable[[], bool]:
    return lambda: count() > so_far
