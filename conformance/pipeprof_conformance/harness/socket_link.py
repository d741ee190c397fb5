"""A link over real sockets and pipes, in real time."""

import socket
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from multiprocessing.connection import wait
from typing import IO, Self, TypeVar

import msgspec

from pipeprof_conformance.judging import transcript as events
from pipeprof_conformance.judging.transcript import MILLISECOND, SECOND, Setting
from pipeprof_conformance.model.thresholds import (
    DEADLINE,
    MAX_RECORDED,
    SHORTEST_STALL,
    SLOW_START,
    SLOWDOWN,
    STATUS_WITHIN,
)
from pipeprof_ref.transport import peer_of

from .link import Flood, Link, StartError
from .program import Program, is_alive, pids_of
from .shortage import CpuShortage

_Result = TypeVar("_Result")

_SLICE = 20 * MILLISECOND
_SHORTAGE_EVERY = 100 * MILLISECOND
_SLOW_BYTES, _SLOW_EVERY = 4096, 10 * MILLISECOND
_MUCH_TO_JUDGE = 1 << 20
_MAX_LINE = 1 << 20
_CLOCKS = (time.CLOCK_MONOTONIC_RAW, time.CLOCK_MONOTONIC, time.CLOCK_BOOTTIME)


def read_clocks() -> tuple[int, ...]:
    """The monotonic clocks by which a target may stamp its samples."""
    return tuple(map(time.clock_gettime_ns, _CLOCKS))


def _read(connection: socket.socket, most: int = 1 << 20) -> bytes | None:
    """The bytes that are waiting: None if there are none yet, and empty at the end of the stream."""
    try:
        return connection.recv(most)
    except BlockingIOError:
        return None
    except OSError:
        return b""


class SocketLink(Link):
    """`open_socket` makes one attempt, without waiting, to get a connection with the subject."""

    def __init__(
        self,
        setting: Setting,
        program: Program | None,
        open_socket: Callable[[], socket.socket | None],
        set_listening: Callable[[bool], object] | None = None,
    ) -> None:
        clocks = read_clocks()
        super().__init__(msgspec.structs.replace(setting, clocks=clocks))
        self._start = time.monotonic_ns()
        self._program = program
        self._open_socket, self._set_listening = open_socket, set_listening
        self._slow_until = self._next_read = 0
        self.sockets: dict[int, socket.socket] = {}
        self._readable: set[int] = set()
        self._pipes = [program.stdout, program.stderr] if program else []
        self._line = b""
        self._recorded = 0
        self._peers: list[int] = []
        self._peer_gone: int | None = None
        self._awake, self._worked = 0, time.thread_time_ns()
        self._stalled = 0
        self._shortage = CpuShortage(sleepers_only=True)
        self._shortage_measured = 0
        if program and setting.role == "target" and self._start - program.started > SLOW_START:
            self._awake = program.started - self._start

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._program:  # First, so that it has no hang-up to react to.
            self._program.stop()
        for connection in self.sockets.values():
            connection.close()

    def closes_with_its_program(self, timeout: int) -> bool:
        """End the program, and return whether the other end then closes every connection."""
        if self._program:
            self._program.stop()
        still_open, end = {self.sockets[each] for each in self._readable}, self.now() + timeout
        while still_open and (left := end - self.now()) > 0:
            wait(still_open, left / SECOND)
            still_open = {each for each in still_open if _read(each) != b""}
        return not still_open

    def now(self) -> int:
        return time.monotonic_ns() - self._start

    def time_stalled(self) -> int:
        self._notice_stall()
        return self._stalled

    def while_reading(self, work: Callable[[], _Result]) -> _Result:
        """Judging megabytes takes seconds, and whatever came meanwhile would seem late."""
        if self._recorded < _MUCH_TO_JUDGE:
            return work()
        with ThreadPoolExecutor(1) as pool:
            future = pool.submit(work)
            with suppress(Flood):  # The next pump raises it again.
                while not future.done():
                    self.pump(self.now() + _SLICE)
        return future.result()

    def read_slowly(self, duration: int) -> None:
        super().read_slowly(duration)
        self._slow_until = self.now() + duration

    def set_listening(self, listening: bool) -> bool:
        if self._set_listening:
            self._set_listening(listening)
        return bool(self._set_listening)

    def local_pids(self) -> list[int]:
        if self._program and self._program.is_reference:
            return []
        if self._peers or self.setting.remote or not self._program:
            return [*dict.fromkeys(self._peers)]
        return [each.pid for each in self._program.family()]  # TCP doesn't name its peer.

    def share_the_machine(self, *, gives_way: bool) -> None:
        self._shortage.sleepers_only = False
        self._shortage.since_last_time(self._peers)
        if gives_way and self._program:
            self._program.lower_priority()

    def connect(self, timeout: int) -> int | None:
        end = timeout - self.time_stalled() + self.now()
        while (connection := self._open_socket()) is None:
            if self.exit or not timeout or self.now() >= end + self.time_stalled():
                return None
            try:
                self.pump(self.now() + 2 * MILLISECOND)
            except Flood as flood:
                if self.connections:
                    raise
                raise StartError(f"{flood} to its standard output before any connection") from None
        connection.setblocking(False)
        number, self.connections = self.connections, self.connections + 1
        self.sockets[number] = connection
        self._readable.add(number)
        peer = peer_of(connection)
        pids = pids_of(peer.pid) if peer and peer.pid and not self.setting.remote else ()
        self._peers += pids[:1]
        self.record(events.Connected, number, pids)
        return number

    def write(self, connection: int, data: bytes) -> None:
        """Bytes that the subject doesn't take within the deadline are neither sent nor recorded."""
        timeout = int(DEADLINE * self.setting.time_scale)
        end = timeout - self.time_stalled() + self.now()
        while data and connection in self.sockets and self.now() < end + self.time_stalled():
            before = self.next_time()
            try:
                sent = self.sockets[connection].send(data, socket.MSG_NOSIGNAL)
            except BlockingIOError:
                self.pump(self.now() + MILLISECOND)
                continue
            except OSError:  # It has closed, which reading will show.
                return
            self.events.append(events.Wrote(before, self.ours, data[:sent], connection))
            data, end = data[sent:], timeout - self.time_stalled() + self.now()

    def close(self, connection: int, *, half: bool = False) -> None:
        self._readable.discard(connection)
        self.record(events.Closed, self.ours, connection, half)
        with suppress(OSError):
            if half:
                self.sockets[connection].shutdown(socket.SHUT_RD)
            elif connection in self.sockets:
                self.sockets.pop(connection).close()

    def shut_writing(self, connection: int) -> None:
        super().shut_writing(connection)
        with suppress(OSError):
            self.sockets[connection].shutdown(socket.SHUT_WR)

    def tell(self, line: str) -> None:
        super().tell(line)
        if self._program and not self._program.stdin.closed:
            with suppress(OSError):  # It has exited, which the next pump will show.
                self._program.stdin.write(line.encode() + b"\n")

    def end_input(self) -> None:
        super().end_input()
        if self._program:
            self._program.stdin.close()

    def pump(self, deadline: int) -> None:
        timeout = max(min(deadline - self.now(), _SLICE), 0)
        status = self._status()
        if status is not None:
            timeout = self._slow_until = self._next_read = 0
        is_quiet = not self._read_ready(timeout)
        # Record the exit only after all that the subject wrote.
        if status is not None and is_quiet and self._program:
            self.record(events.Exited, status, self._program.stderr_tail())

    def _read_ready(self, timeout: int) -> bool:
        is_due = self.is_reading and self.now() >= self._next_read
        timeout = min(timeout, _SLOW_EVERY) if self.is_reading and not is_due else timeout
        connections = {self.sockets[n]: n for n in sorted(self._readable) if is_due}
        sources: list[socket.socket | IO[bytes]] = [*connections, *self._pipes]
        program = self._program
        running = [program] if program and not self.exit else []
        woken = wait([each.fileno() for each in (*sources, *running)], timeout / SECOND)
        ready = [each for each in sources if each.fileno() in woken]
        self._notice_stall(timeout)
        for source in ready:
            if isinstance(source, socket.socket):
                self._receive(connections[source])
            elif program:
                read = program.read_stderr if source is program.stderr else self._read_lines
                if not read():
                    self._pipes.remove(source)
        if self._recorded > MAX_RECORDED:
            raise Flood(f"the subject sent more than the limit of {MAX_RECORDED >> 20} MiB")
        return any(program is None or source is not program.stderr for source in ready)

    def _notice_stall(self, slept: int = 0) -> None:
        """Record the time since the last call in which we neither worked nor meant to sleep.

        The time for which the subject found no core counts as well.
        """
        now, worked = self.now(), time.thread_time_ns()
        # Our own work, even with only a share of a core, is no stall.
        late = now - self._awake - slept - SLOWDOWN * (worked - self._worked)
        self._awake, self._worked = now, worked
        if late > SHORTEST_STALL:
            self._stalled += late
            self.record(events.Stalled, late)
        if now - self._shortage_measured > _SHORTAGE_EVERY:
            self._shortage_measured = now
            if (waited := self._shortage.since_last_time(self._peers)) > _SLICE:
                self.record(events.Stalled, waited)

    def _receive(self, connection: int) -> None:
        is_slow = self.now() < self._slow_until
        self._next_read = is_slow * (self.now() + _SLOW_EVERY)
        if (data := _read(self.sockets[connection], _SLOW_BYTES if is_slow else 1 << 20)) is None:
            return
        self._recorded += len(data)
        if data:
            self.record(events.Wrote, self.setting.role, data, connection)
        else:
            self._readable.discard(connection)
            self.record(events.Closed, self.setting.role, connection)
            # ssh doesn't exit, and pass on the status, while a forwarded connection is half open.
            if self.setting.remote and self.setting.role == "target":
                with suppress(OSError):
                    self.sockets[connection].shutdown(socket.SHUT_WR)

    def _read_lines(self) -> bool:
        data = self._program.stdout.read(1 << 20) if self._program else b""
        if data and self.setting.driven:
            self._recorded += len(data)
            *lines, rest = (self._line + data).split(b"\n")
            self._line = rest[: _MAX_LINE + 1]
            if any(len(each) > _MAX_LINE and each.startswith(b"ok ") for each in lines):
                raise Flood(f"the adapter gave an answer of more than {_MAX_LINE >> 20} MiB")
            for line in lines:
                self.record(
                    events.Said, line[:_MAX_LINE].decode(errors="replace").removesuffix("\r")
                )
        return data != b""

    def _status(self) -> int | None:
        """The exit status, if the subject has ended and that isn't recorded yet."""
        if self.exit or not self._program:
            return None
        status = self._program.status()
        # A daemon's launcher has exited with 0, whatever becomes of the daemon.
        if not status and (crash := self._program.crash_among(self._peers)):
            return crash
        has_connected = self._peers and self.setting.role == "target"
        if status is None and has_connected and not any(map(is_alive, self._peers)):
            # A wrapper lives on, and keeps the status to itself unless it exits with it soon.
            self._peer_gone = self._peer_gone or self.now()
            return 0 if self.now() - self._peer_gone > STATUS_WITHIN else None
        return status
