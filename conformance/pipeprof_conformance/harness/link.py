"""Our end of everything that connects us with a subject, real or in memory."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, TypeVar

from pipeprof_conformance.judging import transcript as events
from pipeprof_conformance.judging.transcript import Closed, Event, Exited, Setting, Stalled
from pipeprof_conformance.model.requirements import Role

_Result = TypeVar("_Result")


class StartError(Exception):
    """The subject couldn't be started or reached. The message says why."""


class Flood(Exception):
    """The subject sent more in one case than is recorded. The message names the limit."""


class Link(ABC):
    """Our connections and pipes to a subject. Records what both sides do as events."""

    def __init__(self, setting: Setting) -> None:
        self.setting = setting
        self.ours: Role = "host" if setting.role == "target" else "target"
        self.events: list[Event] = []
        self.exit: Exited | None = None
        self.closed_by_subject: set[int] = set()
        self.connections = 0
        """How many connections have been made. They are numbered from 0."""
        self.earlier_lines: set[str] = set()
        """What a host could print for its earlier cases. All links to one instance share it."""
        self.is_reading = True

    def record(self, kind: Callable[..., Event], *fields: Any) -> None:
        event = kind(self.next_time(), *fields)
        self.events.append(event)
        if isinstance(event, Exited):
            self.exit = event
        elif isinstance(event, Closed) and event.by != self.ours:
            self.closed_by_subject.add(event.connection)

    def next_time(self) -> int:
        """Now, but later than every event so far, so that time alone gives their order."""
        return max(self.now(), self.events[-1].time + 1 if self.events else 0)

    def wait(self, is_done: Callable[[], object], timeout: int) -> bool:
        """Keep recording until `is_done`, or for `timeout` nanoseconds. Returns whether it is done.

        The time for which the machine stalls doesn't count.
        """
        end = timeout - self.time_stalled() + self.next_time()
        while not is_done():
            now = self.now()  # First, so that a stall right after it doesn't end the wait.
            if now >= (deadline := end + self.time_stalled()):
                return False
            self.pump(deadline)
        return True

    def last_heard(self) -> int:
        """When anything but a stall was last recorded."""
        return next((e.time for e in reversed(self.events) if not isinstance(e, Stalled)), 0)

    def time_stalled(self) -> int:
        """The total time for which the machine has stalled."""
        return 0

    def share_the_machine(self, *, gives_way: bool) -> None:  # noqa: B027 (only real links do)
        """Note that other cases are running too. With `gives_way`, lower the subject's priority."""

    def local_pids(self) -> list[int]:
        """The subject's processes, if it runs on this machine."""
        return []

    def unread(self, connection: int) -> int:
        """About how much of what we wrote the subject has yet to read. 0 if that isn't known."""
        return 0

    @abstractmethod
    def now(self) -> int:
        """Nanoseconds from the start."""

    @abstractmethod
    def pump(self, deadline: int) -> None:
        """Let time pass until something has happened, and at most until `deadline`."""

    @abstractmethod
    def connect(self, timeout: int) -> int | None:
        """Make one more connection with the subject. Returns its number, or None if that fails.

        With a timeout of 0, it only takes a connection that is waiting already.
        """

    @abstractmethod
    def write(self, connection: int, data: bytes) -> None:
        """Send bytes in one write."""

    @abstractmethod
    def close(self, connection: int, *, half: bool = False) -> None:
        """Close a connection, or shut only our reading side."""

    def close_at_once(self, connection: int) -> None:
        """Close a connection, whether or not the subject has read all that we wrote."""
        self.close(connection)

    def flood(
        self, connection: int, data: bytes, is_done: Callable[[], object], timeout: int
    ) -> bool:
        """Write `data` again and again until `is_done`, and return whether that was in time."""
        end = timeout - self.time_stalled() + self.now()
        while not (is_done() or self.exit or connection in self.closed_by_subject):
            if self.now() >= end + self.time_stalled():
                return False
            self.write(connection, data)
            self.pump(self.now())
        return True

    def shut_writing(self, connection: int) -> None:
        """Let the subject read the end of our stream, while it can still write."""
        self.record(Closed, self.ours, connection, False, True)

    def set_reading(self, reading: bool) -> None:
        """Stop reading the connections, or go on."""
        self.is_reading = reading
        self.record(events.Resumed if reading else events.Paused)

    def read_slowly(self, duration: int) -> None:
        """Go on reading, and for so long only a little at a time. In memory, reading takes no time."""
        if not self.is_reading:
            self.set_reading(True)

    def set_listening(self, listening: bool) -> bool:
        """Refuse a target's new connections, or take them again. Returns whether that can be done."""
        return False

    def while_reading(self, work: Callable[[], _Result]) -> _Result:
        """Do work of our own. If it may take long, go on recording meanwhile."""
        return work()

    def tell(self, line: str) -> None:
        """Give the subject an adapter line."""
        self.record(events.Told, line)

    def end_input(self) -> None:
        """Tell a driven subject to exit."""
        self.record(events.InputEnded)


class Subject(ABC):
    """An implementation under test."""

    setting: Setting
    serves_many_cases = False
    """Whether one instance serves case after case."""

    def stop(self) -> None:  # noqa: B027 (most subjects keep nothing running)
        """End the instance that serves case after case, if there is one."""

    @abstractmethod
    def start(self) -> AbstractContextManager[Link]:
        """A link for one case, with its first connection made.

        Raises StartError.
        """
