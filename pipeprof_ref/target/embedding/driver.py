"""Runs a service on a thread of its own, in this process and in the children that it forks."""

import atexit
import os
import sys
import threading
from collections.abc import Callable
from contextlib import ContextDecorator

from pipeprof_ref.transport import Waiter

from ..protocol.errors import WrongState
from ..protocol.log import ProblemLog, log
from ..protocol.target import RETRY_INTERVAL
from .service import Service
from .turns import Waiters

_LONGEST_SLEEP = 1_000_000_000
"""KeyboardInterrupt can come between a call's queueing something and its waking the thread."""
_HAND_OVER_SECONDS = 1.0
_SECOND_SWITCH_SECONDS = 0.5
"""Once a host has turned on capture or the timeline, how long it gets to turn on the other."""
_FIRST_PID = os.getpid()

_drivers: dict[int, "_Driver"] = {}
"""The driver that each service has now, by the service's `id`."""


def running(service: Service, *, wait: float = 2.0) -> "_Driver":
    """Run `service` on a background thread for the length of a `with` block, and then stop it.

    Entering runs the initialiser. If a host is listening, it then waits up to `wait` seconds for
    that host to start capturing. If the block is never left, the service stops when the program
    exits. In a child that is forked inside the block, the first count or inference starts it anew.
    """
    return _Driver(service, wait)


class _Driver(ContextDecorator):
    """One thread that polls a service, and stops it at the end."""

    _cancel_exit_handler: Callable[[], object]

    def __init__(self, service: Service, wait: float) -> None:
        self._service = service
        self._wait = wait
        self._is_inherited = False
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
            self.start()
            self.wait_for_the_host()
            self._replaced.append(inherited)
        except BaseException:
            self.stop()
            raise
        return self._service

    def __exit__(self, *exception: object) -> None:
        self.stop()
        if inherited := self._replaced.pop():
            inherited.inherit(is_profiling=True)

    def start(self) -> None:
        service, thread = self._service, self._thread
        service.turns.wake_poller = self._waiter.wake
        # The processes of `multiprocessing` end with `os._exit`, and run only its own exit handlers.
        if os.getpid() != _FIRST_PID or _is_started_by_multiprocessing():
            service.hooks.after_report = self._hand_over
            if util := sys.modules.get("multiprocessing.util"):
                self._cancel_exit_handler = util.Finalize(None, self.stop, exitpriority=0).cancel
        service.update()
        if service.options.file_only:
            service.poll()  # The service acknowledges itself.
        if thread is self._thread:  # Otherwise the initialiser has forked, and this is the child.
            thread.start()

    def wait_for_the_host(self) -> None:
        """If a host is listening, wait until it has selected counters and turned the timeline on."""
        service = self._service
        if service.options.file_only or not self._can_be_waited_for():
            return

        def is_ready(how_many: Callable[[list[bool]], bool]) -> bool:
            if self._is_stopping or (self._polls_done and service.current_link is None):
                return True
            switches = [service.selection.is_running] if len(service.counters) else []
            switches += [service.timeline.is_on] if service.options.offer_timeline else []
            return how_many(switches or [True])

        if self._awaiting_a_poll.wait(lambda: is_ready(any), self._wait):
            self._awaiting_a_poll.wait(
                lambda: is_ready(all), min(self._wait, _SECOND_SWITCH_SECONDS)
            )

    def stop(self) -> None:
        """Have the thread stop the service, since no KeyboardInterrupt can cut it short there."""
        self._is_stopping = True
        self._waiter.wake()
        if not self._thread.is_alive():
            self._finish()
        elif self._can_be_waited_for():
            self._thread.join()

    def inherit(self, is_profiling: bool) -> None:
        """In a forked child, which has no copy of the thread, be ready to start a new one."""
        self._let_go()
        self._prepare()
        self._is_inherited = True
        self._service.hooks.before_work = self._start_at_first_work if is_profiling else None

    def _prepare(self) -> None:
        self._waiter = Waiter()
        self._thread = threading.Thread(target=self._drive, name="pipeprof", daemon=True)
        self._is_stopping = False
        self._polls_begun = self._polls_done = 0
        self._awaiting_a_poll = Waiters()
        self._first_workers: dict[int, object] = {}
        self._cancel_exit_handler = lambda: None
        self._service.hooks.after_fork = self.inherit
        _drivers[id(self._service)] = self

    def _let_go(self) -> None:
        """Leave the service free for another driver."""
        service, hooks = self._service, self._service.hooks
        service.turns.wake_poller = hooks.after_fork = hooks.before_work = hooks.after_report = None
        self._cancel_exit_handler()
        self._waiter.close()
        _drivers.pop(id(service), None)

    def _start_at_first_work(self) -> None:
        """The first thread to come starts the service, and each that comes waits for the host once."""
        me, token = threading.get_ident(), object()
        if self._can_be_waited_for() and self._first_workers.setdefault(me, token) is token:
            with ProblemLog().log_exceptions("starting the service in a forked child"):
                if next(iter(self._first_workers.copy())) == me:
                    self.start()
                self.wait_for_the_host()
            self._service.hooks.before_work = None

    def _can_be_waited_for(self) -> bool:
        """Not by the thread itself, nor by a caller that has the turn which the thread needs."""
        return not (self._thread is threading.current_thread() or self._service.turns.is_mine)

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
                    descriptors = _descriptors(service)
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

        A pool kills its workers as soon as they have answered, and what is still buffered is lost.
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


def _descriptors(service: Service) -> dict[int, bool]:
    """The descriptor to wait on, and whether to wait for room in it as well as for input."""
    link = service.current_link
    if link is None or (descriptor := link.connection.fileno()) is None:
        return {}
    return {descriptor: link.is_blocked}


def _is_started_by_multiprocessing() -> bool:
    multiprocessing = sys.modules.get("multiprocessing")
    return bool(multiprocessing and multiprocessing.parent_process())


@atexit.register
def _stop_all() -> None:
    for driver in list(_drivers.values()):
        driver.stop()
