"""Plays the connecting end to real hosts: programs that we start, and ones that run already."""

import errno
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from msgspec.structs import replace

from pipeprof_conformance.judging.ending import describe_exit
from pipeprof_conformance.judging.transcript import Setting
from pipeprof_conformance.model.thresholds import HOST_ATTACHES_WITHIN, LAUNCH_WITHIN, START_WITHIN
from pipeprof_conformance.support.text import seconds
from pipeprof_ref.transport import Address

from .host_link import HostLink, why_taken
from .link import StartError, Subject
from .program import Program

_SECONDS_BETWEEN_BINDS = 0.01


class HostGone(StartError):
    """The host died or stopped listening between two cases. The next case starts it again."""


def _is_free(address: Address) -> bool:
    """Whether nobody listens at the address. Binding shows that without disturbing a listener."""
    try:
        address.listen().close()
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            return False
        raise StartError(
            f"no host can listen on {address} here: {error.strerror or error}. "
            "One on another machine needs --remote or --attach."
        ) from None
    address.remove_if_stale()
    return True


def _await_free(address: Address, timeout: int) -> None:
    deadline = time.monotonic_ns() + timeout
    while not _is_free(address):
        if time.monotonic_ns() >= deadline:
            raise StartError(why_taken(address))
        time.sleep(_SECONDS_BETWEEN_BINDS)


class StartedHost(Subject):
    """A command that serves case after case, and is started again after one that went wrong."""

    serves_many_cases = True

    def __init__(self, command: Sequence[str], address: Address, setting: Setting) -> None:
        self.setting = setting
        self._cases_served = 0
        self._command, self._address = command, address
        self._program: Program | None = None
        self._was_started = False
        self._earlier_lines: set[str] = set()

    @contextmanager
    def start(self) -> Iterator[HostLink]:
        remote = self.setting.remote
        timeout = int((LAUNCH_WITHIN if remote else START_WITHIN) * self.setting.time_scale)
        if not self._program:
            if not remote:  # An earlier instance may have handed its socket to another process.
                _await_free(self._address, timeout if self._was_started else 0)
            self._program, self._cases_served = Program(self._command, self._address), 0
            self._was_started, self._earlier_lines = True, set()
        setting = replace(self.setting, earlier_cases=self._cases_served)
        with HostLink(setting, self._program, self._address) as link:
            link.earlier_lines = self._earlier_lines
            if self._cases_served:
                link.pump(link.now())
            if link.exit or link.connect(timeout) is None:
                error = self._start_error(self._program, link, timeout)
                self.stop()
                raise error
            self._cases_served += 1
            yield link
            if link.exit or link.sockets:  # The script didn't get to its end.
                self.stop()

    def stop(self) -> None:
        if self._program:
            self._program.stop()
            self._program = None
            self._address.remove_if_stale()

    def _start_error(self, program: Program, link: HostLink, waited: int) -> StartError:
        who = f"the launcher {program.name}" if self.setting.remote else program.name
        if self._cases_served:
            what = describe_exit(link.exit.status) if link.exit else "stopped listening"
            return HostGone("\n".join([f"{who} {what} between two cases.", *program.last_words()]))
        if link.exit:
            what = describe_exit(link.exit.status)
            lines = [f"{who} {what} before a host listened on {self._address}."]
        else:
            lines = [
                f"{who} didn't listen on {self._address} within {seconds(waited)} ({link.refusal}).",
                "The usual causes:",
                "  - It listens elsewhere: it doesn't read PIPEPROF_ADDRESS, or a bridge is down.",
                "  - The socket's name isn't padded with NULs to 108 bytes.",
                "  - It starts slowly, which needs --time-scale.",
            ]
        return StartError("\n".join([*lines, *program.last_words()]))


class AttachedHost(Subject):
    """A host that runs already. Each case makes new connections to it."""

    serves_many_cases = True

    def __init__(self, address: Address, setting: Setting) -> None:
        self.setting = setting
        self._address = address
        self._cases_served = 0

    @contextmanager
    def start(self) -> Iterator[HostLink]:
        setting = replace(self.setting, earlier_cases=self._cases_served)
        with HostLink(setting, None, self._address) as link:
            if link.connect(int(HOST_ATTACHES_WITHIN * self.setting.time_scale)) is None:
                reason = f"no host listens on {self._address} ({link.refusal})"
                if self._cases_served:
                    reason += ": it has died or the link has dropped, and --attach can't restart it"
                raise StartError(reason)
            self._cases_served += 1
            yield link
