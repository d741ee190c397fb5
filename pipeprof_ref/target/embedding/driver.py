"""Runs a service on a thread of its own, in this process and in the children that it forks."""

import atexit
import os
import sys
import threading
import time
from collections.abc import Callable
from contextlib import ContextDecorator
from functools import partial

from pipeprof_ref.transport import Waiter

from ..protocol.errors import WrongState
from ..protocol.log import ProblemLog, log
from ..protocol.target import RETRY_INTERVAL
from .service import Service
from .sudden_exit import call_before_the_end
from .turns import LONGEST_WAIT_SECONDS, Waiters

_LONGEST_SLEEP = 1_000_000_000
"""KeyboardInterrupt can come between a call's queueing something and its waking the thread."""
_HAND_OVER_SECONDS = 1.0
_FOLLOW_UP_SECONDS = 0.5
"""How long a host gets to turn on the second of capture and the timeline, or select a late counter."""
_FIRST_PID = os.getpid()

_drivers: dict[int, "_Driver"] = {}
"""The driver that each service has now, by the service's `id`."""


def running(service: Service, *, wait: float = 2.0) -> "_Driver":
    """Run `service` on a background thread for the length of a `with` block, and then stop it.

    Entering runs the initialiser. If a host is listening, it then waits up to `wait` seconds for
    that host to start capturing. If the block is never left, the service stops when the program
    exits. In a child that is forked inside the block, the first count or report starts it anew.
    """
    return _Driver(service, wait)


class _Driver(ContextDecorator):
    """One thread that polls a service, and stops it at the end."""

    def __init__(self, service: Service, wait: float) -> None:
        self._service = service
        self._wait = wait
        self._is_inherited = self._is_stopping = False
        self._replaced: list[_Driver | None] = []
        """In a forked child, the driver of the parent's block, while this one takes its place."""

    def __enter__(self) -> Service:
        if inherited := _drivers.get(id(self._service)):
            if not inherited._is_inherited:
                raise WrongState("this service is running already")
            inherited.stop()
        self._is_inherited = False
        self._prepare()
        try:
            thread = self._thread
            self._service.update()
            if thread is self._thread:  # It isn't in a child that the initialiser has forked.
                self._start()
                self._wait_for_the_host()
            self._replaced.append(inherited)
        except BaseException:
            self.stop()
            raise
        return self._service

    def __exit__(self, *exception: object) -> None:
        self.stop()
        if inherited := self._replaced.pop():
            inherited.inherit(is_profiling=True)

    def stop(self, seconds: float | None = None) -> None:
        """Have the thread stop the service, since no KeyboardInterrupt can cut it short there."""
        try:
            self._wait_for_selections()
        finally:
            self._is_stopping = True
            self._waiter.wake()
            if not self._thread.is_alive():
                self._finish()
            elif self._can_be_waited_for():
                self._thread.join(seconds)

    def inherit(self, is_profiling: bool) -> None:
        """In a forked child, which has no copy of the thread, be ready to start a new one."""
        self._let_go()
        self._prepare()
        self._is_inherited, self._service.is_paused = True, is_profiling
        hooks = self._service.hooks
        hooks.before_count = hooks.after_start = self._resume
        hooks.before_report = self._resume_and_wait
        hooks.before_stop = self._wait_for_selections

    def _prepare(self) -> None:
        self._waiter = Waiter()
        self._thread = threading.Thread(target=self._drive, name="pipeprof", daemon=True)
        self._right_to_start = threading.Lock()
        self._starter: int | None = None
        """The thread that is in the middle of starting the driver's."""
        self._host_due: float | None = None
        """When to give up on a new host, by `time.monotonic`. None once it has been waited for."""
        self._uids_at_start = sys.maxsize
        self._is_stopping = False
        self._polls_begun = self._polls_done = self._polls_at_start = 0
        self._awaiting_a_poll = Waiters()
        self._service.hooks.after_fork = self.inherit
        _drivers[id(self._service)] = self

    def _let_go(self) -> None:
        """Leave the service free for another driver."""
        self._service.turns.wake_poller = None
        self._service.hooks.clear()
        self._waiter.close()
        _drivers.pop(id(self._service), None)
        if not _drivers:
            call_before_the_end(None)

    def _start(self) -> None:
        """Expect a host, and start the thread unless another call has done so."""
        service = self._service
        self._host_due, self._uids_at_start = time.monotonic() + self._wait, len(service.counters)
        self._polls_at_start = self._polls_begun
        if self._right_to_start.acquire(blocking=False):
            self._starter = threading.get_ident()
            service.turns.wake_poller = self._waiter.wake
            if os.getpid() != _FIRST_PID or _is_started_by_multiprocessing():
                service.hooks.after_report = self._hand_over
                call_before_the_end(partial(_stop_all, LONGEST_WAIT_SECONDS))
            self._thread.start()
            self._starter = None

    def _resume(self) -> None:
        """Start in a child, unless it has stopped the service. Counts keep, so they needn't wait."""
        service, hooks = self._service, self._service.hooks
        if service.is_paused or service.is_started():
            with ProblemLog().log_exceptions("starting the service in a forked child"):
                service.resume()
                self._start()
            hooks.before_count, hooks.before_report = None, self._resume_and_wait

    def _resume_and_wait(self) -> None:
        """A report is lost unless the timeline is on, so each thread's first waits for the host."""
        if self._service.hooks.before_count:
            self._resume()
        self._wait_for_the_host()

    def _wait_for_the_host(self) -> None:
        """If a host is listening, wait until it has selected counters and turned the timeline on."""
        service, due = self._service, self._host_due
        if due is None or not self._can_be_waited_for():
            return

        def switches() -> list[bool]:
            capture = [service.selection.is_running] if len(service.counters) else []
            timeline = [service.timeline.is_on] if service.options.offer_timeline else []
            return capture + timeline or [True]

        try:
            if self._wait_until(lambda: any(switches()), due - time.monotonic()):
                left = min(due - time.monotonic(), 0) + min(self._wait, _FOLLOW_UP_SECONDS)
                self._wait_until(lambda: all(switches()), left)
        finally:
            self._host_due = service.hooks.before_report = None

    def _wait_for_selections(self) -> None:
        """Before a stop, give the host time to select counters that it has only just learnt of."""
        self._wait_for_the_host()
        service = self._service
        if len(service.counters) > self._uids_at_start and self._can_be_waited_for():
            newest = max(service.counters.records.by_uid.copy())
            self._waiter.wake()
            seconds = min(self._wait, _FOLLOW_UP_SECONDS)
            self._wait_until(lambda: newest in service.selection.uids, seconds)
            self._uids_at_start = len(service.counters)

    def _wait_until(self, is_done: Callable[[], bool], seconds: float) -> bool:
        """Wait for something that the host does, unless there is no host."""
        service = self._service
        if service.options.file_only:
            service.poll()  # The service answers itself.
            return True

        def is_hopeless() -> bool:
            has_tried = self._polls_done > self._polls_at_start
            return self._is_stopping or (has_tried and service.current_link is None)

        return self._awaiting_a_poll.wait(lambda: is_done() or is_hopeless(), seconds)

    def _can_be_waited_for(self) -> bool:
        """Not by the thread itself, nor by a caller that is starting it or has the turn it needs."""
        is_needed = threading.get_ident() in (self._thread.ident, self._starter)
        return not (is_needed or self._service.turns.is_mine)

    def _drive(self) -> None:
        service, problems = self._service, ProblemLog()
        try:
            # A backend may fork. In the child, this thread is then no longer the driver's.
            while not self._is_stopping and self._thread is threading.current_thread():
                deadline: int | None = service.clock() + RETRY_INTERVAL
                descriptors: dict[int, bool] = {}
                self._polls_begun += 1
                with problems.log_exceptions("polling the service"):
                    deadline = service.poll()
                    link = service.current_link
                    if link and (descriptor := link.connection.fileno()) is not None:
                        descriptors[descriptor] = link.is_blocked
                self._polls_done += 1
                self._awaiting_a_poll.wake()
                sleep = _LONGEST_SLEEP if deadline is None else deadline - service.clock()
                self._waiter.wait(descriptors, min(sleep, _LONGEST_SLEEP))
        finally:
            self._finish()

    def _finish(self) -> None:
        service, problems = self._service, ProblemLog()
        if _drivers.get(id(service)) is not self:
            return
        try:
            # A selection that has just arrived still gets its last round.
            with problems.log_exceptions("polling the service"):
                if service.current_link:
                    service.poll()
            with problems.log_exceptions("stopping the service"):
                service.stop()
        finally:
            self._let_go()
            self._awaiting_a_poll.wake()

    def _hand_over(self) -> None:
        """Wait until the thread has given the connection all that it has room for.

        A worker may be killed as soon as it has answered, and what is still buffered is lost then.
        """
        if not self._can_be_waited_for():
            return
        begun = self._polls_begun
        self._waiter.wake()

        def is_over() -> bool:
            return self._polls_done > begun or self._is_stopping or not self._thread.is_alive()

        if not self._awaiting_a_poll.wait(is_over, _HAND_OVER_SECONDS):
            self._service.hooks.after_report = None
            log.warning("the service's thread is slow, so inferences no longer wait to be sent")


def _is_started_by_multiprocessing() -> bool:
    multiprocessing = sys.modules.get("multiprocessing")
    return bool(multiprocessing and multiprocessing.parent_process())


@atexit.register
def _stop_all(seconds: float | None = None) -> None:
    for driver in list(_drivers.values()):
        driver.stop(seconds)
