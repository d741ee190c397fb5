"""Plays the connecting end to real hosts: programs that we start, and ones that run already."""

import errno
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from msgspec.structs import replace

from pipeprof_conformance.judging.ending import describe_exit
from pipeprof_conformance.judging.transcript import SECOND, Setting
from pipeprof_conformance.support.text import seconds
from pipeprof_ref.transport import Address

from .host_link import HostLink, why_taken
from .link import StartError, Subject
from .listening import LAUNCH_WITHIN, START_WITHIN
from .program import Program

ATTACH_WITHIN = 3 * SECOND


def _require_free(address: Address) -> None:
    """Binding shows whether somebody else listens, and doesn't disturb them."""
    try:
        address.listen().close()
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise StartError(why_taken(address)) from None
        raise StartError(
            f"no host can listen on {address} here: {error.strerror or error}. "
            "One on another machine needs --remote or --attach."
        ) from None
    address.remove_if_stale()


class StartedHost(Subject):
    """A command that serves case after case, and is started again after one that went wrong."""

    def __init__(self, command: Sequence[str], address: Address, setting: Setting) -> None:
        self.setting = setting
        self._cases_served = 0
        self._command, self._address = command, address
        self._program: Program | None = None

    @contextmanager
    def start(self) -> Iterator[HostLink]:
        remote = self.setting.remote
        if not self._program or self._program.status() is not None:
            self.stop()
            if not remote:
                _require_free(self._address)
            self._program, self._cases_served = Program(self._command, self._address), 0
        timeout = int((LAUNCH_WITHIN if remote else START_WITHIN) * self.setting.time_scale)
        setting = replace(self.setting, earlier_cases=self._cases_served)
        with HostLink(setting, self._program, self._address) as link:
            if link.connect(timeout) is None:
                raise StartError(self._why_not(self._program, link, timeout))
            self._cases_served += 1
            yield link
            if link.exit or link.sockets:  # The script didn't get to its end.
                self.stop()

    def stop(self) -> None:
        if self._program:
            self._program.stop()
            self._program = None
            self._address.remove_if_stale()

    def _why_not(self, program: Program, link: HostLink, waited: int) -> str:
        who = f"the launcher {program.name}" if self.setting.remote else program.name
        if link.exit:
            lines = [
                f"{who} {describe_exit(link.exit.status)} before a host listened on {self._address}."
            ]
        else:
            lines = [
                f"{who} didn't listen on {self._address} within {seconds(waited)} ({link.refusal}).",
                "The usual causes:",
                "  - It listens elsewhere: it doesn't read PIPEPROF_ADDRESS, or a bridge is down.",
                "  - The socket's name isn't padded with NULs to 108 bytes.",
                "  - It starts slowly, which needs --time-scale.",
            ]
        return "\n".join([*lines, *program.last_words()])


class AttachedHost(Subject):
    """A host that runs already. Each case makes new connections to it."""

    def __init__(self, address: Address, setting: Setting) -> None:
        self.setting = setting
        self._address = address
        self._cases_served = 0

    @contextmanager
    def start(self) -> Iterator[HostLink]:
        with HostLink(
            replace(self.setting, earlier_cases=self._cases_served), None, self._address
        ) as link:
            if link.connect(int(ATTACH_WITHIN * self.setting.time_scale)) is None:
                reason = f"no host listens on {self._address} ({link.refusal})"
                if self._cases_served:
                    reason += ": it has died or the link has dropped, and --attach can't restart it"
                raise StartError(reason)
            self._cases_served += 1
            yield link
