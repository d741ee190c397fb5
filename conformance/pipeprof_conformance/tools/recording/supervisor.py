"""The course of a recording: wait for targets, record them, and part without harming them."""

import math
import shlex
import socket
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack

from pipeprof_conformance.harness.link import StartError
from pipeprof_conformance.harness.listening import is_from, is_from_our_user, leave_open, listen
from pipeprof_conformance.harness.program import ProcessTree
from pipeprof_conformance.judging.ending import describe_exit
from pipeprof_conformance.support.errors import UsageError
from pipeprof_conformance.support.stage import Stage
from pipeprof_conformance.support.text import numbers
from pipeprof_conformance.tools.user import User, attending
from pipeprof_ref.transport import Address

from .advice import ARMNN_MESSAGES, WHY_NO_TARGET, about_armnn
from .capture import CaptureFile
from .recorder import Recorder
from .standard_error import StandardError
from .targets import Targets

_HINT_AFTER_SECONDS = 6
_GRACE_SECONDS = 5


def record(
    file: CaptureFile,
    address: Address,
    command: Sequence[str],
    period: int,
    duration: float | None,
    *,
    timeline: bool = True,
) -> int:
    """Record every target that connects. Returns 1 if the started program failed, and else 0."""
    program = stderr = None

    def admits(connection: socket.socket) -> bool:
        if is_from(program, connection) if program else is_from_our_user(connection):
            return True
        user.say(f"refused a connection that isn't {'the program' if program else 'this user'}'s")
        return False

    def new_recorder(connection: socket.socket) -> Recorder:
        recorder = Recorder(connection, file.another(), period, timeline=timeline)
        if file.is_special and targets.recorders:
            recorder.problem = f"a further target isn't recorded: {file.path} is no regular file"
            user.say(recorder.problem)
        return recorder

    with attending() as user:
        with ExitStack() as stack:
            listener = stack.enter_context(listen(address))
            targets = stack.enter_context(Targets(listener, admits, new_recorder, user.say))
            if command:
                stderr = stack.enter_context(StandardError(ARMNN_MESSAGES))
                try:
                    program = ProcessTree(command, address, stderr=stderr.descriptor)
                except StartError as error:
                    raise UsageError(str(error)) from None
                stack.enter_context(program)
            status = _Supervisor(user, targets, program, duration or math.inf).run(address)
        ending = f"{program.name} {describe_exit(status)}" if program and status is not None else ""
        if not (targets.recorders or targets.failure):
            raise UsageError(_why_no_target(targets, address, ending))
        _say_what_was_written(user, targets.recorders, file)
        if status:
            user.say(ending)
        if advice := about_armnn(targets.recorders, stderr, status):
            user.say(advice)
    if failure := targets.failure or _why_incomplete(targets.recorders):
        raise UsageError(failure)
    return int(bool(status))


class _Supervisor:
    def __init__(
        self, user: User, targets: Targets, program: ProcessTree | None, duration: float
    ) -> None:
        self._user, self._targets = user, targets
        self._program, self._duration = program, duration
        self._since = time.monotonic()

    def run(self, address: Address) -> int | None:
        """Returns the started program's exit status, if it came to its own end."""
        program = self._program
        if not program:
            self._user.say(f"waiting for a target at {address}")
        if self._record(address):
            return program.status() if program else None
        if program:
            self._interrupt(program)
        else:
            self._let_go()
        return None

    def _record(self, address: Address) -> bool:
        """Returns True when there is no more to record, and False at a reason to stop early."""
        targets, user = self._targets, self._user
        is_waiting, has_hinted = True, False
        while not (
            user.stop_requests.signals or targets.failure or self._elapsed() >= self._duration
        ):
            if self._pump_unless_finished():
                return True
            if is_waiting and targets.recorders:
                is_waiting, self._since = False, time.monotonic()
            if is_waiting and not has_hinted and self._elapsed() > _HINT_AFTER_SECONDS:
                has_hinted = True
                user.say(f"still waiting for a target at {address}.\n{WHY_NO_TARGET}")
            if not is_waiting:
                user.say(Stage(targets.progress()))
        return False

    def _pump_unless_finished(self) -> bool:
        """Whether the program has ended, or without one some target has come, and all have left."""
        targets, program = self._targets, self._program
        is_over = not targets.is_recording and (
            program.status() is not None if program else bool(targets.recorders)
        )
        targets.pump()  # Also when it is over: a last target may be waiting to be accepted.
        return is_over and not (targets.is_recording or targets.has_newcomer)

    def _interrupt(self, program: ProcessTree) -> None:
        program.interrupt()
        self._user.say(f"interrupted {program.name}, which has {_GRACE_SECONDS} s to finish")
        self._record_while(lambda: self._targets.is_recording or bool(program.family()))

    def _let_go(self) -> None:
        """Leave the targets, which we didn't start, quiet and running."""
        targets = self._targets
        targets.stop_listening()
        for recorder in targets.recorders:
            recorder.switch_off()
        self._record_while(lambda: any(each.owes_an_echo for each in targets.recorders))
        for recorder in targets.recorders:
            if recorder.is_connected and recorder.is_armnn:
                pid = leave_open(recorder.connection)
                self._user.say(
                    f"Arm NN can abort on a hang-up, so process {pid} holds its connection "
                    "until it exits"
                )

    def _record_while(self, condition: Callable[[], bool]) -> None:
        """For the period of grace at most, which a second Ctrl-C cuts short."""
        give_up_at = time.monotonic() + _GRACE_SECONDS
        while (
            time.monotonic() < give_up_at
            and len(self._user.stop_requests.signals) < 2
            and condition()
        ):
            self._targets.pump()

    def _elapsed(self) -> float:
        return time.monotonic() - self._since


def _say_what_was_written(user: User, recorders: list[Recorder], first: CaptureFile) -> None:
    written = [each for each in recorders if each.file.size]
    for recorder in written:
        user.say(f"wrote {recorder.file.path}: {recorder.received()}")
        for gap in recorder.gaps():
            user.say(gap)
    if len(written) > 1:
        paths = shlex.join(str(each.file.path) for each in written)
        user.say(f"to see all {len(written):,} targets: pipeprof summary {paths}")
    if written and (leftovers := first.leftovers()):
        user.say(f"not of this recording, and left as they were: {numbers(leftovers)}")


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
