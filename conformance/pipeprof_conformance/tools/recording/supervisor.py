"""The course of a recording: wait for a target, record it, and part without harming it."""

import math
import select
import socket
import time
from collections.abc import Sequence
from contextlib import ExitStack, closing

from pipeprof_conformance.harness.link import StartError
from pipeprof_conformance.harness.listening import (
    accept,
    is_from,
    is_from_our_user,
    leave_open,
    listen,
)
from pipeprof_conformance.harness.program import ProcessTree
from pipeprof_conformance.judging.ending import describe_exit
from pipeprof_conformance.support.errors import UsageError
from pipeprof_conformance.support.text import quoted
from pipeprof_ref.transport import Address

from .capture import CaptureFile
from .recorder import TICK_SECONDS, Recorder
from .user import User

_HINT_AFTER_SECONDS = 6
_GRACE_SECONDS = 5
_USUAL_CAUSES = """The usual causes:
  - Profiling isn't enabled in the program (in Arm NN, m_EnableProfiling, without m_FileOnly).
  - It started first. Arm NN tries to connect only once, when its runtime is created.
  - It connects elsewhere. Arm NN ignores --address, and can't see into another container."""


def record(
    file: CaptureFile, address: Address, command: Sequence[str], period: int, duration: float | None
) -> int:
    """Record the first target to connect. Returns 1 if the started program failed, and else 0."""
    with User() as user, closing(file), ExitStack() as connections, ExitStack() as programs:
        # Once we stop listening, a second target finds no host, and runs on without one.
        with listen(address) as listener:
            try:
                program = programs.enter_context(ProcessTree(command, address)) if command else None
            except StartError as error:
                raise UsageError(str(error)) from None
            supervisor = _Supervisor(user, program, duration or math.inf)
            connection = connections.enter_context(supervisor.wait_for_target(listener, address))
        recorder = Recorder(connection, file, period)
        supervisor.record(recorder)
        status = supervisor.part(recorder)
        if file.size:
            user.say(f"wrote {file.path}: {recorder.received()}")
            for gap in recorder.gaps():
                user.say(gap)
        if status and program:
            user.say(f"{program.name} {describe_exit(status)}")
    if recorder.problem or not file.size:
        raise UsageError(recorder.problem or "the target connected, and sent no whole packet")
    return int(bool(status))


class _Supervisor:
    def __init__(self, user: User, program: ProcessTree | None, duration: float) -> None:
        self._user, self._program, self._duration = user, program, duration
        self._since = time.monotonic()

    def wait_for_target(self, listener: socket.socket, address: Address) -> socket.socket:
        """The first connection to send anything, so that a probe isn't taken for the target."""
        program = self._program
        if not program:
            self._user.say(f"waiting for a target at {address}")
        silent: list[socket.socket] = []
        has_hinted = False
        try:
            while not self._should_stop():
                ready = select.select([listener, *silent], [], [], TICK_SECONDS)[0]
                for each in ready:
                    if each is listener:
                        silent += filter(None, [accept(listener, self._admits)])
                        continue
                    silent.remove(each)
                    if _has_spoken(each):
                        return each
                    each.close()
                if program and not ready and (status := program.status()) is not None:
                    raise UsageError(
                        f"{program.name} {describe_exit(status)}, and no target connected to "
                        f"{address}.\n{_USUAL_CAUSES}"
                    )
                if not has_hinted and self._elapsed() > _HINT_AFTER_SECONDS:
                    has_hinted = True
                    self._user.say(f"still waiting for a target at {address}.\n{_USUAL_CAUSES}")
        finally:
            for connection in silent:
                connection.close()
        if silent:
            raise UsageError(f"something connected to {address}, and sent no stream metadata")
        raise UsageError(f"no target connected to {address}.\n{_USUAL_CAUSES}")

    def record(self, recorder: Recorder) -> None:
        """Until the target hangs up, or there is a reason to stop."""
        self._since = time.monotonic()
        metadata = None
        while recorder.is_connected and not (recorder.problem or self._should_stop()):
            recorder.pump()
            if not metadata and (metadata := recorder.metadata):
                name, software = metadata.process_name or "", metadata.software_version or ""
                self._user.say(f"recording {quoted(name)}, pid {metadata.pid}, {quoted(software)}")
            if self._user.wants_progress():
                self._user.show_progress(f"{self._elapsed():.0f} s: {recorder.received()}")

    def part(self, recorder: Recorder) -> int | None:
        """Returns the started program's exit status, if it came to its own end."""
        program = self._program
        if program is None:
            self._let_go(recorder)
            return None
        while not (recorder.problem or self._should_stop()):
            if (status := program.status()) is not None:
                return status
            time.sleep(TICK_SECONDS)
        program.interrupt()
        self._user.say(f"interrupted {program.name}, which has {_GRACE_SECONDS} s to finish")
        give_up_at = time.monotonic() + _GRACE_SECONDS
        while time.monotonic() < give_up_at and self._user.interruptions < 2:
            if recorder.is_connected:
                recorder.pump()
            elif program.family():
                time.sleep(TICK_SECONDS)
            else:
                break
        return None

    def _let_go(self, recorder: Recorder) -> None:
        """Leave a target that we didn't start quiet, and running."""
        recorder.switch_off()
        give_up_at = time.monotonic() + _GRACE_SECONDS
        while time.monotonic() < give_up_at and self._user.interruptions < 2:
            if recorder.is_answered or recorder.problem or not recorder.is_connected:
                break
            recorder.pump()
        software = recorder.metadata and recorder.metadata.software_version
        if recorder.is_connected and software and software.startswith("Armnn"):
            pid = leave_open(recorder.connection)
            self._user.say(
                f"Arm NN can abort on a hang-up, so process {pid} holds its connection until it exits"
            )

    def _admits(self, connection: socket.socket) -> bool:
        program = self._program
        if is_from(program, connection) if program else is_from_our_user(connection):
            return True
        self._user.say(
            f"refused a connection that isn't {'the program' if program else 'this user'}'s"
        )
        return False

    def _should_stop(self) -> bool:
        return bool(self._user.interruptions) or self._elapsed() >= self._duration

    def _elapsed(self) -> float:
        return time.monotonic() - self._since


def _has_spoken(connection: socket.socket) -> bool:
    try:
        return bool(connection.recv(1, socket.MSG_PEEK))
    except OSError:
        return False
