"""Lets any thread, signal handler or finaliser use code that is written for one thread."""

import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import TypeAlias

from ..protocol.log import ProblemLog

Work: TypeAlias = Callable[[], object]

LONGEST_WAIT_SECONDS = 6.0
"""A little longer than a stop waits for a slow host."""


class Turns:
    """Runs one piece of work at a time. Work that can't have a turn is queued as a request.

    Whoever has the turn carries out the requests, oldest first, before and after its own work.
    Those that are *reports* only queue bytes, so they come first and can be served in mid-step too.
    `at_end` is called at the end of each turn. `in_child` is called in a forked child, at the end of
    a turn that was under way at the fork.
    """

    def __init__(self, at_end: Work, in_child: Work) -> None:
        self.wake_poller: Work | None = None
        """Called after `call` and `post`, whose work may have left something to be sent."""
        self._at_end = at_end
        self._in_child = in_child
        self._problems = ProblemLog()
        self.renew()

    def renew(self) -> None:
        """Start with no turn and no requests. In a forked child, those are the parent's."""
        self._requests: deque[Work] = deque()
        self._reports: deque[Work] = deque()
        # Unlike a plain lock, an RLock refuses a release by a thread that doesn't hold it.
        self._lock = threading.RLock()
        self._holder: int | None = None
        self._is_lent = False

    @property
    def is_mine(self) -> bool:
        """Whether this thread is in a turn, and so the caller is a callback or has interrupted it."""
        return self._holder == threading.get_ident()

    def post(self, request: Work, *, is_report: bool = False) -> None:
        """Carry out `request` if the turn is free, or else leave it in the queue. This never waits."""
        (self._reports if is_report else self._requests).append(request)
        self._serve_leftovers()
        self._wake()

    def call(self, work: Work, *, may_nest: bool = False) -> None:
        """Wait for a turn and do `work`. Its exception goes to the caller.

        If this thread is in a turn already, `work` is posted, unless it `may_nest` or the turn is
        lent. It is also posted after a long wait, because the turn's holder may itself be waiting
        for a lock of the application's that this thread holds.
        """
        if self.is_mine and (may_nest or self._is_lent):
            self._run(work, is_lent=False)
        elif self.is_mine:
            self.post(work)
        elif not self.take(work):
            self._problems.warn("busy", "the service is busy, so a call takes effect later")
            self.post(work)
        self._wake()

    def take(self, work: Work) -> bool:
        """Wait for a turn and do `work`. Return False, with `work` not done, if no turn comes."""
        is_done = self._take(work, LONGEST_WAIT_SECONDS)
        self._serve_leftovers()
        return is_done

    def lend(self, callback: Work) -> None:
        """Within a turn, call the application back, and let its calls take effect at once."""
        self._run(callback, is_lent=True)

    def defer(self, request: Work) -> None:
        """Within a turn, queue a request that comes before all others."""
        self._requests.appendleft(request)

    def serve_requests(self) -> None:
        """Within a turn, carry out the requests that are queued now."""
        self.serve_reports()
        self._serve(self._requests)

    def serve_reports(self) -> None:
        self._serve(self._reports)

    def _serve(self, queue: deque[Work]) -> None:
        for _ in range(len(queue)):
            if queue and self.is_mine:  # A forked child leaves the rest to its parent.
                with self._problems.log_exceptions("a call that waited for its turn"):
                    queue.popleft()()

    def _serve_leftovers(self) -> None:
        """A request can come just as a turn ends. So its poster and that turn's holder both look."""
        while (self._reports or self._requests) and self._take(lambda: None, 0):
            pass

    def _take(self, work: Work, seconds: float) -> bool:
        if self.is_mine:
            return False
        lock, me = self._lock, threading.get_ident()
        try:
            if not lock.acquire(timeout=seconds):
                return False
            self._holder = me if lock is self._lock else self._holder
            self.serve_requests()
            work()
            self.serve_requests()
            self._at_end()
        except Exception:
            if lock is self._lock:  # Otherwise a forked child has failed for want of a connection.
                raise
        finally:
            # KeyboardInterrupt can come at any call, so there is none before the release.
            if self._holder == me:
                self._holder = None
            try:  # noqa: SIM105
                lock.release()
            except RuntimeError:  # It wasn't acquired.
                pass
        if lock is not self._lock:
            self._take(self._in_child, seconds)
        return True

    def _run(self, work: Work, *, is_lent: bool) -> None:
        was_lent = self._is_lent
        try:
            self._is_lent = is_lent
            work()
        finally:
            self._is_lent = was_lent

    def _wake(self) -> None:
        if wake := self.wake_poller:
            wake()


class Waiters:
    """Threads that wait for a condition. Unlike `threading.Condition`, it is safe to interrupt."""

    def __init__(self) -> None:
        self._alarms: list[SimpleQueue[None]] = []

    def wait(self, condition: Callable[[], object], seconds: float | None) -> bool:
        """Test `condition` now and after each `wake`, until it holds or the time is up."""
        alarm: SimpleQueue[None] = SimpleQueue()
        end = time.monotonic() + (seconds or 0)
        self._alarms.append(alarm)
        try:
            with suppress(Empty):
                while not condition():
                    alarm.get(timeout=None if seconds is None else max(end - time.monotonic(), 0))
                return True
            return False
        finally:
            self._alarms.remove(alarm)

    def wake(self) -> None:
        for alarm in self._alarms.copy():
            alarm.put(None)
