"""Runs a service on a thread of its own."""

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

_drivers: set["_Driver"] = set()
_is_forked = False


def running(service: Service) -> "_Running":
    """Run `service` on a background thread for the length of a `with` block, and then stop it.

    Entering runs the initialiser, and doesn't wait for a host: `wait_until_active` does that. If
    the block is never left, the service stops when the program exits. A forked child can leave
    its parent's block, which does nothing, and can enter one of its own.
    """
    return _Running(service)


class _Running(ContextDecorator):
    def __init__(self, service: Service) -> None:
        self._service = service
        self._entered: list[_Driver] = []

    def __enter__(self) -> Service:
        if self._service.turns.wake_poller:
            raise WrongState("this service is running already")
        driver = _Driver(self._service)
        try:
            driver.start()
            self._entered.append(driver)
        except BaseException:
            driver.stop()
            raise
        return self._service

    def __exit__(self, *exception: object) -> None:
        self._entered.pop().stop()


class _Driver:
    """One thread that polls a service, and stops it at the end."""

    def __init__(self, service: Service) -> None:
        self._service = service
        self._waiter = Waiter()
        self._thread = threading.Thread(target=self._drive, name="pipeprof", daemon=True)
        self._is_stopping = False
        self._polls_begun = self._polls_done = 0
        self._awaiting_a_poll = Waiters()
        self._cancel_exit_handler: Callable[[], object] = lambda: None

    def start(self) -> None:
        service = self._service
        _drivers.add(self)
        service.turns.wake_poller = self._waiter.wake
        # The processes of `multiprocessing` end with `os._exit`, and run only its own exit handlers.
        if _is_forked or _is_started_by_multiprocessing():
            service.hooks.after_report = self._hand_over
            if util := sys.modules.get("multiprocessing.util"):
                self._cancel_exit_handler = util.Finalize(None, self.stop, exitpriority=0).cancel
        service.update()
        if service.options.file_only:
            # There is no host to wait for, so even the block's first inference is recorded.
            service.poll()
        if self in _drivers:
            self._thread.start()

    def stop(self) -> None:
        """Have the thread stop the service, since no KeyboardInterrupt can cut it short there."""
        self._is_stopping = True
        if self not in _drivers:
            return
        self._waiter.wake()
        if not self._thread.is_alive():
            self._finish()
        elif self._can_be_waited_for():
            self._thread.join()

    def let_go(self) -> None:
        """Leave the service free for another driver."""
        self._is_stopping = True
        self._service.turns.wake_poller = self._service.hooks.after_report = None
        self._cancel_exit_handler()
        self._waiter.close()
        _drivers.discard(self)

    def _can_be_waited_for(self) -> bool:
        """Not by the thread itself, nor by a caller that holds the lock which the thread needs."""
        is_locked_here = self._service.turns.is_mine
        return not (self._thread is threading.current_thread() or is_locked_here)

    def _drive(self) -> None:
        service, problems = self._service, ProblemLog()
        try:
            while not self._is_stopping:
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
        if self not in _drivers:
            return
        try:
            # A selection that has just arrived still gets its last round.
            with problems.log_exceptions("polling the service"):
                if service.current_link:
                    service.poll()
            with problems.log_exceptions("stopping the service"):
                service.stop()
        finally:
            self.let_go()
            self._awaiting_a_poll.wake()

    def _hand_over(self) -> None:
        """Wait until the thread has given the connection all that it has room for.

        A pool kills its workers as soon as they have answered, and what is still buffered is lost.
        """

        begun = self._polls_begun
        self._waiter.wake()

        def is_needless() -> bool:
            return self._polls_done > begun or self._is_stopping or not self._thread.is_alive()

        if not self._can_be_waited_for():
            return
        if not self._awaiting_a_poll.wait(is_needless, _HAND_OVER_SECONDS):
            self._service.hooks.after_report = None
            log.warning("the service's thread is slow, so inferences no longer wait to be sent")


def _descriptors(service: Service) -> dict[int, bool]:
    link = service.current_link
    if link is None or (descriptor := link.connection.fileno()) is None:
        return {}
    return {descriptor: link.is_blocked}


def _is_started_by_multiprocessing() -> bool:
    multiprocessing = sys.modules.get("multiprocessing")
    return bool(multiprocessing and multiprocessing.parent_process())


@atexit.register
def _stop_all() -> None:
    for driver in list(_drivers):
        driver.stop()


def _after_fork() -> None:
    """A child has none of the threads."""
    global _is_forked
    _is_forked = True
    for driver in list(_drivers):
        driver.let_go()


os.register_at_fork(after_in_child=_after_fork)
