"""The course of a recording: wait for targets, record them, and part without harming them."""

import math
import shlex
import socket
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path

from pipeprof_conformance.harness.link import StartError
from pipeprof_conformance.harness.listening import listen
from pipeprof_conformance.harness.program import ProcessTree
from pipeprof_conformance.judging.ending import describe_exit, is_crash
from pipeprof_conformance.support.console import complain
from pipeprof_conformance.support.errors import UsageError
from pipeprof_conformance.support.files import check_writable, is_stream
from pipeprof_conformance.support.progress import reading_progress
from pipeprof_conformance.support.stage import Stage
from pipeprof_conformance.support.text import plural
from pipeprof_conformance.tools.started import admits, stop_program
from pipeprof_conformance.tools.user import User, attending
from pipeprof_ref.transport import Address

from .advice import ARMNN_MESSAGES, WHY_NO_TARGET, about_armnn
from .capture import FileSet
from .pipe import Pipe
from .recorder import TICK_SECONDS, Recorder
from .standard_error import StandardError
from .targets import Targets

_HINT_AFTER_SECONDS = 6
_LAST_PACKETS_SECONDS = 5
_STALLED_AFTER_SECONDS = 2
_NOT_SEARCHED = "the recording wasn't searched for losses. `pipeprof summary` does that."


def record(
    path: Path,
    address: Address,
    command: Sequence[str],
    period: int,
    duration: float | None,
    *,
    timeline: bool = True,
    force: bool = False,
) -> int:
    """Record every target that connects. Returns 1 if the started program failed, and else 0."""
    check_writable(path)
    output = Pipe(path) if is_stream(path) else FileSet(path, force=force)
    program = stderr = None

    def new_recorder(connection: socket.socket) -> Recorder:
        return Recorder(connection, output.new_capture(), period, timeline=timeline)

    with attending() as user:
        with ExitStack() as stack:
            listener = stack.enter_context(listen(address))
            targets = Targets(listener, lambda e: admits(e, program, user), new_recorder, user.say)
            stack.enter_context(targets)
            if command:
                stderr = stack.enter_context(StandardError(ARMNN_MESSAGES))
                try:
                    program = ProcessTree(command, address, stderr=stderr.descriptor)
                except StartError as error:
                    raise UsageError(str(error)) from None
                stack.enter_context(program)
            supervisor = _Supervisor(user, targets, program, duration or math.inf)
            status = supervisor.run(address)
        ending = f"{program.name} {describe_exit(status)}" if program and status is not None else ""
        if not (targets.recorders or targets.failure):
            raise UsageError(_why_no_target(targets, address, ending))
        if isinstance(output, Pipe):
            supervisor.await_reader(output)
        written = [each for each in targets.recorders if each.file.size]
        _say_what_was_written(user, written)
        if status:
            user.say(ending)
        if advice := about_armnn(targets.recorders, stderr, status):
            user.say(advice)
    _warn_of_losses(
        {e.file.path: output.copy if isinstance(output, Pipe) else e.file.path for e in written}
    )
    if failure := targets.failure or _why_incomplete(targets.recorders):
        raise UsageError(failure)
    return int(bool(status) or supervisor.has_killed)


class _Supervisor:
    def __init__(
        self, user: User, targets: Targets, program: ProcessTree | None, duration: float
    ) -> None:
        self._user, self._targets = user, targets
        self._program, self._duration = program, duration
        self._since = time.monotonic()
        self.has_killed = False

    def run(self, address: Address) -> int | None:
        """Returns the started program's exit status, unless it ended because we told it to."""
        program, targets = self._program, self._targets
        if not program:
            self._user.say(f"waiting for a target at {address}")
        self._record(address)
        if not program:
            self._switch_targets_off()
            return None
        own_status = program.status()
        if program.family() and (killed := stop_program(program, self._user, targets.pump)):
            self._user.say(killed)
            self.has_killed = True
        if own_status is None:
            targets.pump()  # A last target may be waiting to be accepted.
        self._record_while(lambda: targets.is_recording or targets.has_newcomer)
        status = program.status()
        return status if status and is_crash(status) else own_status

    def await_reader(self, pipe: Pipe) -> None:
        """Wait until all is written. Raises UsageError if we are to stop, and the reader stalls."""
        while not pipe.finish(TICK_SECONDS):
            is_stalled = pipe.seconds_stalled > _STALLED_AFTER_SECONDS
            if (is_stalled and self._should_stop()) or len(self._user.stop_requests.signals) > 1:
                lost = plural(pipe.unwritten, "byte")
                raise UsageError(f"nothing read the last {lost} of the recording from {pipe.path}")
            if is_stalled:
                self._user.say_once(f"waiting for a reader of {pipe.path}. Ctrl-C gives up.")
        if pipe.error:
            raise UsageError(pipe.error)

    def _record(self, address: Address) -> None:
        """Record until there is no more to come, or there is a reason to stop early."""
        targets, user = self._targets, self._user
        is_waiting = True
        while not (self._should_stop() or targets.failure or self._pump_unless_finished()):
            if is_waiting and targets.recorders:
                is_waiting, self._since = False, time.monotonic()
            if not is_waiting:
                user.say(Stage(targets.progress()))
            elif self._elapsed() > _HINT_AFTER_SECONDS:
                user.say_once(f"still waiting for a target at {address}.\n{WHY_NO_TARGET}")

    def _should_stop(self) -> bool:
        return bool(self._user.stop_requests.signals) or self._elapsed() >= self._duration

    def _pump_unless_finished(self) -> bool:
        """Returns whether all targets have left, and the program has ended if there is one."""
        targets, program = self._targets, self._program
        is_over = not targets.is_recording and (
            program.status() is not None if program else bool(targets.recorders)
        )
        targets.pump()  # Also when it is over: a last target may be waiting to be accepted.
        return is_over and not (targets.is_recording or targets.has_newcomer)

    def _switch_targets_off(self) -> None:
        """Leave the targets, which we didn't start, quiet and running."""
        targets = self._targets
        targets.stop_listening()
        for recorder in targets.recorders:
            recorder.switch_off()
        self._record_while(lambda: any(each.owes_an_echo for each in targets.recorders))

    def _record_while(self, condition: Callable[[], bool]) -> None:
        """Record the last packets, for a few seconds at most. A further signal cuts that short."""
        give_up_at, requests = time.monotonic() + _LAST_PACKETS_SECONDS, self._user.stop_requests
        earlier = max(len(requests.signals), 1)
        while time.monotonic() < give_up_at and len(requests.signals) <= earlier and condition():
            self._targets.pump()

    def _elapsed(self) -> float:
        return time.monotonic() - self._since


def _say_what_was_written(user: User, written: list[Recorder]) -> None:
    for recorder in written:
        user.say(f"wrote {recorder.file.path}: {recorder.received()}")
        for gap in recorder.gaps():
            user.say(gap)
    if len(paths := dict.fromkeys(str(each.file.path) for each in written)) > 1:
        user.say(f"to see all {len(paths):,} targets: pipeprof summary {shlex.join(paths)}")


def _warn_of_losses(captures: dict[Path, Path | None]) -> None:
    """Read the captures as `summary` would. They are complete by now, so Ctrl-C only skips this.

    Each has its name, and the file from which it can be read, if there is one.
    """
    try:
        from pipeprof_conformance.tools.profiles import read_profiles

        for name, file in captures.items():
            if not file:
                complain(_NOT_SEARCHED)
                continue
            with suppress(UsageError), reading_progress(file) as progress:  # As for an old dialect.
                for profile in read_profiles(file, progress):
                    for loss in profile.losses:
                        complain(f"warning: {replace(profile.source, file=str(name))}: {loss}")
    except (KeyboardInterrupt, MemoryError):
        complain(_NOT_SEARCHED)


def _why_no_target(targets: Targets, address: Address, ending: str) -> str:
    if targets.silent and not ending:
        return f"something connected to {address}, and sent no stream metadata"
    return f"{ending}{', and ' if ending else ''}no target connected to {address}.\n{WHY_NO_TARGET}"


def _why_incomplete(recorders: list[Recorder]) -> str:
    written = [each for each in recorders if each.file.size]
    if broken := next((each for each in written if each.problem), None):
        return f"{broken.file.path} ends early, at byte {broken.file.size:,}"
    if written:
        return ""
    if any(each.problem for each in recorders):
        return "nothing was recorded"
    return "the target connected, and sent no whole packet"
