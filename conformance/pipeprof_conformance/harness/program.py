"""A started program and all its descendants, none of which outlives the test."""

import os
import shlex
import signal
import subprocess
import uuid
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Self, cast

import psutil

from pipeprof_ref.transport import ADDRESS_VARIABLE, Address

from .link import StartError

_MARK_VARIABLE = "PIPEPROF_RUN"
_STDERR_BYTES, _STDERR_LINES = 4096, 12
_GRACE_SECONDS = 0.3


class ProcessTree:
    """A started command and its descendants. Our Ctrl-C doesn't reach them.

    They share our standard streams, unless `pipe` says otherwise.
    """

    def __init__(self, command: Sequence[str], address: Address, pipe: int | None = None) -> None:
        self.name = shlex.join(command)
        self._mark = uuid.uuid4().hex
        environment = os.environ | {ADDRESS_VARIABLE: str(address), _MARK_VARIABLE: self._mark}
        try:
            self._process = subprocess.Popen(
                command, 0, None, pipe, pipe, pipe, env=environment, start_new_session=True
            )
        except OSError as error:
            raise StartError(f"can't start {command[0]}: {error.strerror}") from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def status(self) -> int | None:
        """The exit status, once it has failed, or has finished and left nothing running."""
        status = self._process.poll()
        return None if status == 0 and self.family() else status

    def family(self) -> list[psutil.Process]:
        """The program and its living descendants."""
        return [
            each for each in psutil.process_iter() if self.owns(each.pid) and is_alive(each.pid)
        ]

    def owns(self, pid: int) -> bool:
        """Whether a process is the program or descends from it, even as a daemon."""
        with suppress(psutil.Error, OSError):
            while pid > 1:
                if os.getsid(pid) == self._process.pid:
                    return True
                with suppress(PermissionError):
                    if self._mark.encode() in Path(f"/proc/{pid}/environ").read_bytes():
                        return True
                pid = psutil.Process(pid).ppid()
        return False

    def interrupt(self) -> None:
        """Do to them all what Ctrl-C would."""
        self._signal(self.family(), signal.SIGINT)

    def stop(self) -> None:
        """End them all. A second Ctrl-C waits until that is done."""
        endings = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP}
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, endings)
        try:
            family = self.family()
            self._signal(family, signal.SIGTERM)
            if self._process.stdin:
                self._process.stdin.close()
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(_GRACE_SECONDS)
            self._signal(family + self.family(), signal.SIGKILL)
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(10)
            for stream in filter(None, (self._process.stdout, self._process.stderr)):
                stream.close()
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    @staticmethod
    def _signal(processes: list[psutil.Process], number: int) -> None:
        for process in processes:
            with suppress(psutil.Error):
                process.send_signal(number)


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
        """Take in what is waiting. Returns False at the end of the stream."""
        data = self.stderr.read(1 << 20)
        self._stderr = (self._stderr + (data or b""))[-_STDERR_BYTES:]
        return data != b""

    def stderr_tail(self) -> str:
        self.read_stderr()
        return "\n".join(self._stderr.decode(errors="replace").splitlines()[-_STDERR_LINES:])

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
