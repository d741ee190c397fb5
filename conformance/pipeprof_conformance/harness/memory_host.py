"""A host in memory under a virtual clock: no socket, no thread and no sleeping."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeAlias

from pipeprof_conformance.judging import transcript as events
from pipeprof_conformance.judging.transcript import Setting
from pipeprof_conformance.model.thresholds import DEADLINE
from pipeprof_ref.host import Conversation
from pipeprof_ref.transport import Clock, Connection

from .link import Link, Subject

Accept: TypeAlias = Callable[[Connection], Conversation]
Build: TypeAlias = Callable[[Clock, Callable[[str], object]], Accept]
"""Makes a host that uses only the given clock and print function."""

_SOCKET_BUFFER = 200 * 1024
_LATENCY = 50_000
_READ_IN_A_FLOOD = 500 * events.MILLISECOND


class HostEnd(Connection):
    """The host's end of a connection in memory."""

    def __init__(self) -> None:
        self.incoming = bytearray()
        self.outgoing: list[bytes] = []
        self.is_closed = self.has_target_closed = self.is_pipe_broken = False
        self.after_reading: Callable[[], object] = lambda: None

    def receive(self) -> bytes:
        data, self.incoming = bytes(self.incoming), bytearray()
        if self.has_target_closed and not data:
            raise ConnectionResetError if self.outgoing else ConnectionError
        if data:
            self.after_reading()
        return data

    def send(self, data: bytes) -> int:
        if self.is_pipe_broken:
            raise BrokenPipeError
        self.outgoing.append(bytes(data))
        return len(data)

    def close(self) -> None:
        self.is_closed = True


class MemoryHostLink(Link):
    """A link to a host in memory. A host that raises SystemExit has exited, with that status."""

    def __init__(self, setting: Setting, build: Build) -> None:
        super().__init__(setting)
        self._now = 0
        self._accept = build(self.now, self._print)
        self._served: list[tuple[HostEnd, Conversation]] = []

    def now(self) -> int:
        return max(self._now, self.events[-1].time if self.events else 0)

    def pump(self, deadline: int) -> None:
        self._now = self.now() + _LATENCY
        recorded, due = len(self.events), [deadline]
        status = None
        try:
            for _, conversation in self._served if not self.exit else ():
                due.append(conversation.poll(self.now()) or deadline)
        except SystemExit as ending:
            status = int(ending.code or 0)
        for number, (end, _) in enumerate(self._served if self.is_reading else ()):
            while end.outgoing and not end.has_target_closed:
                self.record(events.Wrote, "host", end.outgoing.pop(0), number)
            if (end.is_closed or status is not None) and number not in self.closed_by_subject:
                self.record(events.Closed, "host", number)
        if status is not None:
            self.record(events.Exited, status)
        if len(self.events) == recorded:
            self._now = max(self._now, min(due))

    def connect(self, timeout: int) -> int | None:
        if self.exit:
            return None
        end = HostEnd()
        self._served.append((end, self._accept(end)))
        self.connections += 1
        self.record(events.Connected, self.connections - 1)
        return self.connections - 1

    def write(self, connection: int, data: bytes) -> None:
        end, deadline = self._served[connection][0], self.now() + DEADLINE
        while len(end.incoming) > _SOCKET_BUFFER and self.now() < deadline:
            self.pump(self.now() + events.MILLISECOND)
        if not (end.is_closed or self.exit or len(end.incoming) > _SOCKET_BUFFER):
            self.record(events.Wrote, "target", data, connection)
            end.incoming += data

    def flood(
        self, connection: int, data: bytes, is_done: Callable[[], object], timeout: int
    ) -> bool:
        """Each read takes the host some time, in which we fill the socket again."""
        end, stop = self._served[connection][0], self.now() + timeout

        def fill_again() -> None:
            self._now = self.now() + _READ_IN_A_FLOOD
            if self._now < stop:
                self.write(connection, data)

        end.after_reading = fill_again
        super().flood(connection, data, is_done, timeout)
        end.after_reading = lambda: None
        return self.now() < stop

    def unread(self, connection: int) -> int:
        return len(self._served[connection][0].incoming)

    def close(self, connection: int, *, half: bool = False) -> None:
        self.record(events.Closed, "target", connection, half)
        end = self._served[connection][0]
        end.is_pipe_broken, end.has_target_closed = True, not half
        self.pump(self.now())

    def shut_writing(self, connection: int) -> None:
        super().shut_writing(connection)
        self._served[connection][0].has_target_closed = True

    def _print(self, text: str) -> None:
        for line in text.split("\n") if self.setting.driven else ():
            self.record(events.Said, line)


@dataclass
class MemoryHost(Subject):
    """A host that is built afresh for each case."""

    build: Build
    setting: Setting = Setting(role="host", driven=True)  # noqa: RUF009 (it is frozen)

    @contextmanager
    def start(self) -> Iterator[MemoryHostLink]:
        link = MemoryHostLink(self.setting, self.build)
        link.connect(0)
        yield link
