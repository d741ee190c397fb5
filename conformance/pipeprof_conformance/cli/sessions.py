"""What a live test of either role does before and after its cases."""

import math
import os
import random
import shlex
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

import msgspec

from pipeprof_conformance.harness.failures import FailureStore
from pipeprof_conformance.harness.performer import Bench, Script, Step
from pipeprof_conformance.harness.run import Run
from pipeprof_conformance.judging.transcript import Setting
from pipeprof_conformance.judging.verdicts import report_of
from pipeprof_conformance.model.requirements import Role
from pipeprof_conformance.support.errors import UsageError
from pipeprof_conformance.support.files import make_folder
from pipeprof_conformance.support.progress import announcing
from pipeprof_conformance.support.text import printable
from pipeprof_ref.wire import EncodingError

from .app import parse_address
from .judging import SubjectOptions, TestOptions
from .reporting import Reporter, ReportOptions


class Session:
    def __init__(
        self,
        role: Role,
        command: list[str] | None,
        subject: SubjectOptions,
        testing: TestOptions,
        options: ReportOptions,
        *inputs: Path,
    ) -> None:
        _refuse_contradictions(command, subject, testing)
        self.testing = testing
        self.attach = subject.attach
        reference = [
            sys.executable,
            "-m",
            "pipeprof_conformance",
            role,
            *["--driven"] * testing.driven,
        ]
        self.command = command or reference
        # The reference reads its address, so it needn't compete for the protocol's own.
        private = f"pipeprof-{os.getpid()}" if not (command or subject.attach) else None
        self.address = parse_address(private if subject.address is None else subject.address)
        self.setting = Setting(
            role=role,
            driven=testing.driven,
            watched=not subject.attach,
            remote=subject.remote or (subject.attach and self.address.kind == "tcp"),
            bridged=subject.remote or self.address.kind == "tcp",
            time_scale=subject.time_scale,
        )
        self._name = f"the {role} at {self.address}" if subject.attach else f"the reference {role}"
        self._name = shlex.join(command) if command else self._name
        self._reporter = Reporter(options, role, *inputs)
        for folder in (testing.save_failures, subject.save_transcripts):
            if folder:
                make_folder(folder)
        keeper = FailureStore(
            _arguments(command, subject), testing.save_failures, subject.save_transcripts
        )
        self.run = Run(role, self._reporter.selected, keep=keeper)
        if testing.examples:
            self.run.seed = random.randrange(1_000_000) if testing.seed is None else testing.seed

    def replay(self, bench: Bench[Step], script: Script[Step], path: Path) -> None:
        self.run.announce(f"replaying {path}")
        self.run.cases += 1
        try:
            self.run.add(bench.confirmed(script))
        except EncodingError as error:
            raise UsageError(f"{path} has a step that can't be sent: {error}") from None

    def carry_out(self, work: Callable[[], None]) -> NoReturn:
        """Do the work, and report what was judged, however far it got."""
        run = self.run
        with announcing() as run.announce, run.to_the_end():
            work()
        report = report_of([*run.judgements, run.remarks], run.role, run.selected)
        self._reporter.deliver(
            msgspec.structs.replace(
                report,
                subject=printable(self._name),
                cases=run.cases,
                examples=run.examples,
                seed=run.seed,
            )
        )


def _refuse_contradictions(
    command: list[str] | None, subject: SubjectOptions, testing: TestOptions
) -> None:
    if subject.attach and command:
        raise UsageError("--attach tests what is running already, so it takes no COMMAND")
    if subject.attach and testing.driven:
        raise UsageError("--driven needs the subject's standard input, which --attach doesn't have")
    if subject.remote and not (command or subject.attach):
        raise UsageError("--remote needs the COMMAND that launches the subject, after `--`")
    if not (math.isfinite(subject.time_scale) and 0.1 <= subject.time_scale <= 1000):
        raise UsageError(f"--time-scale is from 0.1 to 1000, not {subject.time_scale}")


def _arguments(command: list[str] | None, subject: SubjectOptions) -> list[str]:
    """The part of the command line that names the subject."""
    arguments = ["--remote"] * subject.remote + ["--attach"] * subject.attach
    if subject.address:
        arguments += ["--address", subject.address]
    if subject.time_scale != 1:
        arguments += ["--time-scale", f"{subject.time_scale:g}"]
    return [printable(each) for each in (*arguments, *(["--", *command] if command else []))]
