"""A target in memory under a virtual clock: no socket, no thread and no sleeping."""

import os
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import msgspec

from pipeprof_conformance.judging import transcript as events
from pipeprof_conformance.judging.transcript import MILLISECOND, SECOND, Setting
from pipeprof_ref.target import Service
from pipeprof_ref.testing import VirtualClock
from pipeprof_ref.transport import Clock, Connection, Connector

from .application import Application
from .link import Link, StartError, Subject

Build = Callable[[Connector, Clock], tuple[Service, Application]]
"""Makes a target that uses only the given connector and clock."""

_SOCKET_BUFFER = 200 * 1024
_UPTIME = 1000 * SECOND
_READING_TAKES = 1009


@dataclass
class _OneWay:
    """One direction. Each write arrives at its time, and None is the end of the stream."""

    in_flight: deque[tuple[int, bytes | None]] = field(default_factory=deque)
    size: int = 0
    is_broken: bool = False
    """Whether its reader has gone."""

    def put(self, arrival: int, data: bytes | None) -> None:
        self.in_flight.append((arrival, data))
        self.size += len(data or b"")

    def arrived(self, now: int) -> Iterator[bytes | None]:
        while self.in_flight and self.in_flight[0][0] <= now:
            _, data = self.in_flight.popleft()
            self.size -= len(data or b"")
            yield data


class _TargetEnd(Connection):
    def __init__(self, link: "MemoryLink") -> None:
        self.to_target, self.to_host = _OneWay(), _OneWay()
        self._link = link
        self._at_end = False

    def receive(self) -> bytes:
        writes = list(self.to_target.arrived(self._link.now()))
        self._at_end |= None in writes
        data = b"".join(filter(None, writes))
        if self._at_end and not data:
            raise ConnectionError("the host closed the connection")
        return data

    def send(self, data: bytes) -> int:
        if self.to_host.is_broken:
            raise BrokenPipeError("the host doesn't read any more")
        if data := data[: _SOCKET_BUFFER - self.to_host.size]:
            self.to_host.put(self._link.now() + self._link.delay_to_host, bytes(data))
        return len(data)

    def linger(self) -> bool:
        waiting = self.to_host.size
        self._link.read_what_has_arrived()
        return self.to_host.size < waiting

    def close(self) -> None:
        self.to_target.is_broken = True
        self.to_host.put(self._link.now() + self._link.delay_to_host, None)

    def deadline(self) -> int | None:
        return _UPTIME + self._link.now() if self._at_end else None


class MemoryLink(Link):
    """A link to a target in memory. It also obeys the line `delay TO_TARGET_MS TO_HOST_MS`.

    A target that raises SystemExit has exited, with that status.
    """

    def __init__(self, setting: Setting, build: Build) -> None:
        super().__init__(msgspec.structs.replace(setting, clocks=(_UPTIME,)))
        self.delay_to_target = self.delay_to_host = 0
        self._clock = VirtualClock(_UPTIME)
        self._ends: list[_TargetEnd] = []
        self._deadline: int | None = None
        self._is_listening = True
        self.service, self._application = build(self._accept, self._read_clock)
        self._application.sleep = self._sleep
        self._run(self.service.update)

    def now(self) -> int:
        return self._clock.now - _UPTIME

    def pump(self, deadline: int) -> None:
        recorded, polled = len(self.events), self.now()
        self._run(lambda: None)
        if len(self.events) == recorded:
            pipes = [end.to_target for end in self._ends if not end.to_target.is_broken]
            pipes += [end.to_host for end in self._ends if self.is_reading]
            times = [pipe.in_flight[0][0] for pipe in pipes if pipe.in_flight]
            # A poll takes time, in which more can arrive.
            times = [max(time, self.now() + 1) for time in times if time > polled]
            if self._deadline is not None:
                times.append(max(self._deadline - _UPTIME, self.now() + 1))
            self._clock.now = _UPTIME + min([deadline, *times])
            self._run(lambda: None)

    def connect(self, timeout: int) -> int | None:
        if timeout:
            self.wait(lambda: len(self._ends) > self.connections, timeout)
        elif any(end.to_target.is_broken for end in self._ends[self.connections - 1 :]):
            return None  # The previous connection's close is still on its way to us.
        if len(self._ends) == self.connections:
            return None
        self.connections += 1
        self.record(events.Connected, self.connections - 1, (os.getpid(),))
        return self.connections - 1

    def write(self, connection: int, data: bytes) -> None:
        self.record(events.Wrote, "host", data, connection)
        self._ends[connection].to_target.put(self.now() + self.delay_to_target, data)
        self._run(lambda: None)

    def close(self, connection: int, *, half: bool = False) -> None:
        self.record(events.Closed, "host", connection, half)
        end = self._ends[connection]
        end.to_host = _OneWay(is_broken=True)
        if not half:
            end.to_target.put(self.now() + self.delay_to_target, None)

    def shut_writing(self, connection: int) -> None:
        super().shut_writing(connection)
        self._ends[connection].to_target.put(self.now() + self.delay_to_target, None)

    def tell(self, line: str) -> None:
        super().tell(line)
        if line.startswith("delay "):
            self.delay_to_target, self.delay_to_host = (
                int(w) * MILLISECOND for w in line.split()[1:]
            )
            self.record(events.Said, "ok")
        else:
            self._run(lambda: self.record(events.Said, self._application.obey(line)))

    def end_input(self) -> None:
        def finish() -> None:
            self.service.stop()
            raise SystemExit(0)

        super().end_input()
        self._run(finish)

    def record(self, kind: Callable[..., events.Event], *fields: object) -> None:
        super().record(kind, *fields)
        self._clock.now = _UPTIME + self.events[-1].time

    def _read_clock(self) -> int:
        """The target's clock. It advances with each reading, as if work took time."""
        self._clock.now += _READING_TAKES
        return self._clock.now

    def _sleep(self, seconds: float) -> None:
        self._clock.now += int(seconds * SECOND)

    def set_listening(self, listening: bool) -> bool:
        self._is_listening = listening
        return True

    def _accept(self) -> Connection:
        if not self._is_listening:
            raise ConnectionRefusedError("no host is listening")
        self._ends.append(_TargetEnd(self))
        return self._ends[-1]

    def _run(self, work: Callable[[], object]) -> None:
        """Let the target do `work` and all that is due, and record the bytes that reach us."""
        status = None
        try:
            if not self.exit:
                work()
                self._deadline = self.service.poll()
        except SystemExit as ending:
            status, self._deadline = int(ending.code or 0), None
        self.read_what_has_arrived()
        if status is not None:
            self.record(events.Exited, status)

    def read_what_has_arrived(self) -> None:
        for number, end in enumerate(self._ends[: self.connections] if self.is_reading else ()):
            for data in end.to_host.arrived(self.now()):
                if data is None:
                    self.record(events.Closed, "target", number)
                else:
                    self.record(events.Wrote, "target", data, number)


@dataclass
class MemoryTarget(Subject):
    """A target that is built afresh for each case."""

    build: Build
    setting: Setting = Setting(driven=True)  # noqa: RUF009 (it is frozen)

    @contextmanager
    def start(self) -> Iterator[MemoryLink]:
        link = MemoryLink(self.setting, self.build)
        if link.connect(10 * SECOND) is None:
            raise StartError("the target in memory didn't connect")
        yield link
