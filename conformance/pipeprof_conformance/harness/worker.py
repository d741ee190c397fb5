"""A forked process that tries scripts on instances of its own, and the run's handle on it."""

import gc
import os
import signal
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from copy import copy
from dataclasses import dataclass, field
from functools import cache, partial
from multiprocessing.connection import Connection, Pipe
from typing import Any, Generic, NoReturn, TypeAlias

from pipeprof_conformance.judging.judgement import Charge, Judgement, Script, Step, Trial
from pipeprof_conformance.judging.observations import Breach
from pipeprof_conformance.judging.trace import ConnectionTrace
from pipeprof_conformance.judging.transcript import Setting
from pipeprof_conformance.support.signals import STOP_SIGNALS

from .attempts import Attempts, Priority, Suite
from .guardian import die_with_parent, let_go_of_files
from .link import StartError, Subject

OwnSubject: TypeAlias = Callable[[], AbstractContextManager[Subject]]
"""Called in a worker's process, to get a subject whose instances are apart from other workers'."""


@dataclass(frozen=True)
class Job(Generic[Step]):
    script: Script[Step] | None
    """The script to try, or None to wait for late failures."""
    setting: Setting
    priority: Priority


@dataclass
class Outcome:
    judgement: Judgement | None = None
    error: Exception | None = None
    late_failures: list[Trial] = field(default_factory=list)
    announcements: list[str] = field(default_factory=list)


class Worker(Generic[Step]):
    def __init__(self, suite: Suite[Step], subject: OwnSubject) -> None:
        self.job: Job[Step] | None = None
        """The job in progress, if any."""
        self.has_tried = False
        """Whether it has performed any script."""
        self._connection, theirs = Pipe()
        with theirs:
            mask = signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
            try:
                self._pid = os.fork()
                if not self._pid:
                    _serve(suite, subject, theirs)
            finally:
                signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    def fileno(self) -> int:
        """A file descriptor that gets readable when its job is done."""
        return self._connection.fileno()

    def begin(self, job: Job[Step]) -> None:
        self.job = job
        with suppress(OSError):  # It has died, which the outcome will say.
            self._connection.send(job)

    def outcome(self) -> Outcome:
        """Wait until its job is done."""
        self.job = None
        try:
            result, error, late, announcements = self._connection.recv()
        except (EOFError, OSError):
            return Outcome(error=StartError("a worker's process was killed"))
        self.has_tried |= result is not None
        late_failures = [Trial(script, [_unpacked(each)]) for script, each in late]
        return Outcome(result and _unpacked(result), error, late_failures, announcements)

    def interrupt(self) -> None:
        """Tell the worker to stop its instance of the subject, and exit."""
        with suppress(ProcessLookupError):
            os.kill(self._pid, signal.SIGTERM)

    def join(self) -> None:
        self._connection.close()  # Python drops an interrupt that comes during a finaliser.
        with suppress(ChildProcessError):
            os.waitpid(self._pid, 0)


_Packed: TypeAlias = tuple[Judgement, list[tuple[str, Breach, int]]]


def _packed(judgement: Judgement) -> _Packed:
    """A judgement to pickle. A charge's trace is large, so its connection's number replaces it."""
    sent = copy(judgement)
    sent.charges = []
    return sent, [(each.requirement, each.breach, each.trace.number) for each in judgement.charges]


def _unpacked(packed: _Packed) -> Judgement:
    judgement, charges = packed
    trace = cache(partial(ConnectionTrace, judgement.transcript))
    judgement.charges = [Charge(id_, breach, trace(number)) for id_, breach, number in charges]
    return judgement


def _serve(suite: Suite[Any], own_subject: OwnSubject, run: Connection) -> NoReturn:
    """A worker's main loop. It ends only when the run stops it, or the run's process dies."""
    try:
        os.setsid()
        die_with_parent()
        gc.freeze()
        let_go_of_files(run.fileno())  # Or files that our caller's threads close would stay open.
        signal.set_wakeup_fd(-1)
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)
        announcements: list[str] = []
        try:
            with own_subject() as subject:
                attempts = Attempts(suite, subject, announcements.append)
                while True:
                    run.send((*_do(attempts, run.recv()), announcements))
                    announcements.clear()
        except Exception as error:
            run.send((None, StartError(str(error)), [], []))
    finally:
        os._exit(0)


def _do(attempts: Attempts[Step], job: Job[Step]) -> tuple[object, Exception | None, object]:
    attempts.subject.setting, attempts.priority = job.setting, job.priority
    result = error = None
    try:
        if job.script:
            result = _packed(attempts.attempt(job.script))
        else:
            attempts.finish()
    except Exception as failure:
        error = failure
    return result, error, [(e.script, _packed(e.tries[0])) for e in attempts.take_late_failures()]
