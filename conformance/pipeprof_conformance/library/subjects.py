"""Turns a command and its options into the subject of a live run."""

import shlex
import sys
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from pipeprof_conformance.harness.address import parse_address
from pipeprof_conformance.harness.connecting import AttachedHost, StartedHost
from pipeprof_conformance.harness.launched import LaunchedTarget
from pipeprof_conformance.harness.link import Subject
from pipeprof_conformance.harness.listening import AttachedTarget, StartedTarget, listen
from pipeprof_conformance.harness.preloaded import Preloaded
from pipeprof_conformance.judging.transcript import Setting
from pipeprof_conformance.model.requirements import Role
from pipeprof_conformance.support.errors import UsageError
from pipeprof_conformance.tools.programs import host as reference_host
from pipeprof_conformance.tools.programs import target as reference_target
from pipeprof_ref.transport import Address

from .options import SubjectOptions


class SubjectPlan:
    """Which subject a run is to test, and how. Raises UsageError if the options contradict."""

    def __init__(
        self, role: Role, command: list[str], options: SubjectOptions, *, driven: bool
    ) -> None:
        self._options = options
        attach, remote = options.get("attach", False), options.get("remote", False)
        time_scale = options.get("time_scale", 1.0)
        if attach and command:
            raise UsageError("--attach tests what is running already, so it takes no COMMAND")
        if attach and driven:
            raise UsageError(
                "--driven needs the subject's standard input, which --attach doesn't have"
            )
        if remote and not (command or attach):
            raise UsageError("--remote needs the COMMAND that launches the subject, after `--`")
        if options.get("reconnects") and not (attach and role == "target"):
            raise UsageError("--reconnects goes with --attach, on a target")
        if not 0.1 <= time_scale <= 1000:
            raise UsageError(f"--time-scale is from 0.1 to 1000, not {time_scale}")
        self.command = command or _reference(role, driven=driven)
        # The reference reads its address, so it needn't compete for the protocol's own.
        private = None if command or attach else f"pipeprof-{uuid.uuid4().hex}"
        given = options.get("address")
        self.address = parse_address(private if given is None else given)
        self.setting = Setting(
            role=role,
            driven=driven,
            watched=not attach,
            remote=remote or (attach and self.address.kind == "tcp"),
            bridged=remote or self.address.kind == "tcp",
            time_scale=time_scale,
        )
        self.name = shlex.join(command) or (
            f"the {role} at {self.address}" if attach else f"the reference {role}"
        )

    @contextmanager
    def subject(self, address: Address | None = None) -> Iterator[Subject]:
        """The subject, at another address if one is given. Nothing that it starts outlives the block."""
        address, setting = address or self.address, self.setting
        is_attached = not setting.watched
        if setting.role == "host":
            if is_attached:
                yield AttachedHost(address, setting)
                return
            host = StartedHost(self.command, address, setting)
            try:
                yield host
            finally:
                host.stop()
            return
        with listen(address) as listener:
            if is_attached:
                announce = self._options.get("progress") or (lambda _: None)
                reconnects = self._options.get("reconnects", False)
                yield AttachedTarget(address, listener, setting, announce, reconnects=reconnects)
            elif setting.remote:
                same_pid = self._options.get("same_pid", False)
                yield LaunchedTarget(self.command, address, listener, setting, same_pid=same_pid)
            else:
                yield StartedTarget(self.command, address, listener, setting)


def _reference(role: Role, *, driven: bool) -> Sequence[str]:
    def main(address: str) -> None:
        if role == "target":
            reference_target.main(address, None, None, driven=driven)
        else:
            reference_host.main(address, None, None, driven=driven, echo=False)

    words = [sys.executable, "-m", "pipeprof_conformance", role, *["--driven"] * driven]
    return Preloaded(words, main)
