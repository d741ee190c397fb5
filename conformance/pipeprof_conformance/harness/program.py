"""A started program and all its descendants, none of which outlives the test."""

import fcntl
import os
import shlex
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from multiprocessing.connection import wait
from pathlib import Path
from typing import IO, Self, cast

import psutil

from pipeprof_conformance.judging.ending import is_crash
from pipeprof_conformance.support.signals import STOP_SIGNALS
from pipeprof_ref.transport import ADDRESS_VARIABLE, Address

from . import guardian
from .link import StartError
from .namespace import Forbidden, enter_private_network
from .preloaded import Preloaded

_STDERR_BYTES, _STDERR_LINES = 4096, 12
_STOP_SECONDS = 10
_LOW_PRIORITY = 5


class NoNamespace(StartError):
    """The system doesn't let a program have a network namespace of its own."""


class ProcessTree:
    """A started command and its descendants, under a guardian. Our Ctrl-C doesn't reach them.

    They share our standard streams, unless `pipe` or `stderr` says otherwise. If `private`, they have
    a network namespace of their own, in which `listener` listens at the address. Raises StartError.
    """

    def __init__(
        self,
        command: Sequence[str],
        address: Address,
        pipe: int | None = None,
        *,
        stderr: int | None = None,
        private: bool = False,
    ) -> None:
        self.name = shlex.join(command)
        self.is_reference = isinstance(command, Preloaded)
        """If so, it is forked from us, and its libraries are the suite's own."""
        self.started = time.monotonic_ns()
        self.listener: socket.socket | None = None
        self._ended: dict[int, int] = {}
        self._is_gone = False
        self._unread = b""
        self._guardian, other = socket.socketpair()
        with other:  # If one of our standard streams is closed, it may have that one's number.
            theirs = socket.socket(fileno=fcntl.fcntl(other, fcntl.F_DUPFD_CLOEXEC, 3))
        prepare: Callable[[], None] | None = None
        if private:
            prepare = partial(_listen_in_private, address, theirs)
        elif isinstance(command, Preloaded):
            prepare = partial(command.run_under_guardian, str(address), theirs.fileno())
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-IS", guardian.__file__, str(theirs.fileno()), *command],
                *(0, None, pipe, pipe, pipe if stderr is None else stderr),
                preexec_fn=prepare,
                env=os.environ | {ADDRESS_VARIABLE: str(address)},
                start_new_session=True,
                pass_fds=[theirs.fileno()],
            )
        try:
            self._pid = self._await_start(command[0])
        except BaseException:
            self.stop()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def fileno(self) -> int:
        """A file descriptor that gets readable when the status may have changed."""
        return self._guardian.fileno()

    def status(self) -> int | None:
        """The exit status, once the program has failed, or has succeeded and left nothing running."""
        self._read_reports()
        if self._is_gone:  # If its guardian was killed, so was the program.
            return self._ended.get(self._pid, -signal.SIGKILL)
        return self._ended.get(self._pid) or None

    def crash_among(self, pids: Sequence[int]) -> int | None:
        """The status of one of these descendants that crashed with no parent left to see it."""
        self._read_reports()
        return next(filter(is_crash, (self._ended.get(pid, 0) for pid in pids)), None)

    def family(self) -> list[psutil.Process]:
        """The program and its living descendants."""
        with suppress(psutil.Error):
            if self._process.poll() is None:
                descendants = psutil.Process(self._process.pid).children(recursive=True)
                return [each for each in descendants if is_alive(each.pid)]
        return []

    def owns(self, pid: int) -> bool:
        """Whether a process is the program or descends from it, even as a daemon."""
        ancestor = pid
        with suppress(psutil.Error):
            while ancestor > 1:
                if ancestor in (self._pid, self._process.pid):
                    return True
                ancestor = psutil.Process(ancestor).ppid()
        self._read_reports()
        return not self._ended.keys().isdisjoint((pid, ancestor))

    def is_running(self) -> bool:
        """Whether the program or any descendant is left."""
        self._read_reports()
        return not self._is_gone

    def send_signal(self, number: int) -> None:
        """Send a signal to the program and to each descendant, as a terminal does for Ctrl-C."""
        for process in self.family():
            with suppress(psutil.Error):
                process.send_signal(number)

    def lower_priority(self) -> None:
        """Make the program and its descendants give way to other processes."""
        with suppress(OSError):
            os.setpriority(os.PRIO_PGRP, self._pid, _LOW_PRIORITY)
            # Where the system shares the cores between sessions, only this has an effect.
            Path(f"/proc/{self._pid}/autogroup").write_text(str(_LOW_PRIORITY))

    def stop(self) -> None:
        """End the program and its descendants, and wait for that. A second Ctrl-C is held back."""
        if self._guardian.fileno() < 0:
            return
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
        try:
            self._guardian.shutdown(socket.SHUT_WR)
            if self._process.stdin:
                self._process.stdin.close()
            while not self._is_gone and wait([self._guardian], _STOP_SECONDS):
                self._read_reports()
            if self._is_gone:
                self._process.wait()
            self._is_gone = True
            for each in (self._process.stdout, self._process.stderr, self.listener, self._guardian):
                if each:
                    each.close()
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    def _await_start(self, name: str) -> int:
        """Wait until the guardian has started the program, and return the program's pid."""
        while b"\n" not in self._unread:
            data, descriptors, _, _ = socket.recv_fds(self._guardian, 4096, 1)
            for descriptor in descriptors:
                self.listener = socket.socket(fileno=descriptor)
                self.listener.set_inheritable(False)
                self.listener.setblocking(False)
            self._unread += data or b"failed its guardian process ended\n"
        line, _, self._unread = self._unread.lstrip().partition(b"\n")
        word, _, rest = line.decode().partition(" ")
        if word == "forbidden":
            raise NoNamespace(f"can't start {name}: {rest}")
        if word != "started":
            raise StartError(f"can't start {name}: {rest}")
        return int(rest)

    def _read_reports(self) -> None:
        """Read the exit statuses that the guardian has reported."""
        while not self._is_gone and wait([self._guardian], 0):
            data = self._guardian.recv(1 << 16)
            self._unread += data
            self._is_gone = not data
        *lines, self._unread = self._unread.split(b"\n")
        for _, pid, status in map(bytes.split, lines):
            self._ended.setdefault(int(pid), int(status))


def _listen_in_private(address: Address, suite: socket.socket) -> None:
    """In the future guardian: enter a network namespace, and send the suite a listener in it."""
    try:
        enter_private_network()
        with address.listen() as listener:
            socket.send_fds(suite, [b" "], [listener.fileno()])
        return
    except Forbidden as error:
        report = f"forbidden {error}"
    except OSError as error:
        report = f"failed can't listen on {address}: {error.strerror}"
    suite.sendall(f"{report}\n".encode())
    os._exit(1)


class Program(ProcessTree):
    """A process tree whose standard streams are pipes, which the owner must keep reading."""

    def __init__(self, command: Sequence[str], address: Address) -> None:
        super().__init__(command, address, subprocess.PIPE)
        self._stderr = b""
        self.stdin = cast(IO[bytes], self._process.stdin)
        self.stdout = cast(IO[bytes], self._process.stdout)
        self.stderr = cast(IO[bytes], self._process.stderr)
        for stream in (self.stdin, self.stdout, self.stderr):
            os.set_blocking(stream.fileno(), False)

    def read_stderr(self) -> bool:
        """Read the waiting standard error, and keep its tail. Returns False at the end of the stream."""
        data = self.stderr.read(1 << 20)
        self._stderr = (self._stderr + (data or b""))[-_STDERR_BYTES:]
        return data != b""

    def stderr_tail(self) -> str:
        self.read_stderr()
        return "\n".join(
            self._stderr.decode(errors="replace").rstrip().splitlines()[-_STDERR_LINES:]
        )

    def last_words(self) -> list[str]:
        """The end of its standard error, as lines for a message. Empty if it wrote nothing."""
        lines = [f"  {line}" for line in self.stderr_tail().splitlines()]
        return ["Its standard error ends:", *lines] if lines else []


def is_alive(pid: int) -> bool:
    try:
        process = psutil.Process(pid)
        # A process whose first thread has ended shows as a zombie while its others run.
        return process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1
    except psutil.Error:
        return False


def pids_of(pid: int) -> tuple[int, ...]:
    """A process's pid in our pid namespace, and in each one below that it is in."""
    with suppress(OSError):
        for line in Path(f"/proc/{pid}/status").read_bytes().splitlines():
            if line.startswith(b"NSpid:"):
                return tuple(map(int, line.split()[1:]))
    return (pid,)
