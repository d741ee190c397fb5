"""The process that stands between the suite and a program, so that the program can't outlive it.

The guardian starts the program and adopts its orphans, so every descendant stays below it,
whatever that does to its session or its environment. It has a socket to the suite. When that
closes, as it does even if the suite is killed, the guardian ends them all. It exits when none is
left. It writes these lines to the socket:

    started PID       or else `failed REASON`
    ended PID STATUS  for the program, and for each orphan

This file is run as a script, and imports little, because it starts once for each case.
"""

import ctypes
import os
import select
import signal
import sys
import time
from collections.abc import Callable

GRACE_SECONDS = 0.3
"""Between SIGTERM and SIGKILL."""

_PR_SET_PDEATHSIG, _PR_SET_CHILD_SUBREAPER = 1, 36
_prctl = ctypes.CDLL(None).prctl


def guard(suite: int, program: list[str] | Callable[[], int]) -> None:
    """Run a command or a function in a new process, until it and all its descendants have ended."""
    os.set_inheritable(suite, False)
    _prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    first = _start(suite, program)
    for stream in range(3):  # They are the program's now, and must close when it closes them.
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    signals, wakeup = os.pipe2(os.O_NONBLOCK)
    signal.set_wakeup_fd(wakeup, warn_on_full_buffer=False)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # As from `pkill`, which also ends the suite.
    signal.pthread_sigmask(signal.SIG_SETMASK, ())

    def wait(timeout: float | None, *others: int) -> bool:
        """Wait until a child ends or one of the `others` is readable. Returns whether one is."""
        poll = select.poll()
        for each in (signals, *others):
            poll.register(each, select.POLLIN)
        ready = [each for each, _ in poll.poll(timeout and 1000 * timeout)]
        if signals in ready:
            os.read(signals, 4096)
        return ready not in ([], [signals])

    while _reap(suite) and not wait(None, suite):
        pass
    _signal_descendants(signal.SIGTERM)
    deadline = time.monotonic() + GRACE_SECONDS
    while _reap(suite) and _exists(first) and (left := deadline - time.monotonic()) > 0:
        wait(left)
    while _reap(suite) and _signal_descendants(signal.SIGKILL):
        wait(GRACE_SECONDS)


def die_with_parent() -> None:
    """Have the system kill this process when the thread that started it ends."""
    _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)


def let_go_of_files(*but: int) -> None:
    """In a forked process: close the inherited files and sockets, apart from the standard streams."""
    nowhere = os.open(os.devnull, os.O_RDWR)
    # Inherited objects still have these numbers, so no new file may get one of them.
    for descriptor in {*map(int, os.listdir("/proc/self/fd"))} - {0, 1, 2, nowhere, *but}:  # noqa: PTH208
        os.dup2(nowhere, descriptor, inheritable=False)


def _start(suite: int, program: list[str] | Callable[[], int]) -> int:
    errors, error = os.pipe()
    if (pid := os.fork()) == 0:
        status = 127
        try:
            os.setsid()
            die_with_parent()
            if callable(program):
                for descriptor in (suite, errors, error):
                    os.close(descriptor)
                status = program()
            else:
                for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
                    signal.signal(ignored_by_python, signal.SIG_DFL)
                os.execvp(program[0], program)
        except OSError as failure:
            os.write(error, str(failure.strerror).encode())
        except ValueError:
            os.write(error, b"its name is empty")
        finally:
            os._exit(status)
    os.close(error)
    reason = os.read(errors, 4096).decode()
    _tell(suite, f"failed {reason}" if reason else f"started {pid}")
    return pid


def _reap(suite: int) -> bool:
    """Report each child that has ended, before its pid is gone. Returns whether any is left."""
    try:
        while child := os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT):
            sign = 1 if child.si_code == os.CLD_EXITED else -1
            _tell(suite, f"ended {child.si_pid} {sign * child.si_status}")
            os.waitpid(child.si_pid, 0)
    except ChildProcessError:
        return False
    return True


def _tell(suite: int, line: str) -> None:
    try:  # noqa: SIM105 (contextlib takes long to import)
        os.write(suite, f"{line}\n".encode())
    except OSError:
        pass


def _exists(pid: int) -> bool:
    return os.access(f"/proc/{pid}", os.F_OK)


def _signal_descendants(number: int) -> bool:
    """Returns whether any descendant got the signal. Another user's process doesn't."""
    children: dict[int, list[int]] = {}
    for name in filter(str.isdecimal, os.listdir("/proc")):  # noqa: PTH208 (as does pathlib)
        try:
            with open(f"/proc/{name}/stat", "rb", buffering=0) as stat:  # noqa: PTH123
                parent = int(stat.read(1024).rpartition(b")")[2].split()[1])
        except (OSError, IndexError):
            continue
        children.setdefault(parent, []).append(int(name))
    descendants, is_taken = children.pop(os.getpid(), []), False
    for pid in descendants:
        descendants += children.pop(pid, [])
        try:
            os.kill(pid, number)
        except OSError:
            continue
        is_taken = True
    return is_taken


if __name__ == "__main__":
    guard(int(sys.argv[1]), sys.argv[2:])
    os._exit(0)
