"""The one lock of a service, and waiting for it to do something.

A signal handler or a finaliser can run in the middle of any call, and can make any call itself.
KeyboardInterrupt can end any call halfway, and `fork` can copy a lock that another thread holds.
So counting, registering and recording take no lock at all. The lifecycle and `poll` need one, and
this is it. `threading.Condition` and `Event` would do for none of this: they are written in Python,
so they can be interrupted halfway themselves.
"""

import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import TypeVar

from ..protocol.log import Troubles

_Result = TypeVar("_Result")

_LONGEST_WAIT_SECONDS = 6.0
"""A little longer than a stop waits for a slow host."""


class ServiceLock:
    """Runs one piece of work at a time. Work that can't wait for its turn is put off, not lost.

    `after` is called each time that a thread has done all its work, and before it lets go. `undo` is
    called in a forked child, at the end of work that was under way at the fork.
    """

    def __init__(self, after: Callable[[], object], undo: Callable[[], object]) -> None:
        self._after = after
        self._undo = undo
        self._lock = threading.RLock()
        self._put_off: deque[Callable[[], object]] = deque()
        self._admits_calls = False
        self._troubles = Troubles()

    @property
    def is_held_here(self) -> bool:
        return self._lock._is_owned()  # type: ignore[attr-defined, no-any-return]

    def run(self, work: Callable[[], _Result], *, nests: bool = False) -> _Result | None:
        """Do `work` and return its result, or else put it off and return None.

        If this thread is in the middle of other work, `work` is put off until that is done, unless
        it `nests`. It is also left to a thread that doesn't let go, since that one may be waiting
        for a lock of the application's which this thread holds.
        """
        if self.is_held_here:
            if nests or self._admits_calls:
                return self._call(work, admits_calls=False)
            self.put_off(work)
            return None
        lock, result = self._lock, None
        try:
            if not lock.acquire(timeout=_LONGEST_WAIT_SECONDS):
                self.put_off(work)
                self._troubles.warn("busy", "the service is busy, so a call takes effect later")
                return None
            self.catch_up()
            result = work()
            self.catch_up()
            self._after()
        except Exception:
            if lock is self._lock:  # Otherwise it failed in a child, for want of the connection.
                raise
        finally:
            try:  # noqa: SIM105 (KeyboardInterrupt can come at any call, so this must be the first)
                lock.release()
            except RuntimeError:  # It wasn't acquired.
                pass
        if lock is not self._lock:
            self.run(self._undo)
        elif self._put_off:
            self.run(lambda: None)
        return result

    def admitting_calls(self, work: Callable[[], object]) -> None:
        """With the lock held, do `work`, whose own calls to `run` are not put off."""
        self._call(work, admits_calls=True)

    def put_off(self, work: Callable[[], object]) -> None:
        self._put_off.append(work)

    def catch_up(self) -> None:
        """With the lock held, do the work that was put off."""
        while self._put_off:
            with self._troubles.surviving("a call that was put off"):
                self._put_off.popleft()()

    def renew(self) -> None:
        """In a forked child, forget who held the lock in the parent, and what was put off there."""
        self._put_off.clear()
        self._lock, self._admits_calls = threading.RLock(), False

    def _call(self, work: Callable[[], _Result], *, admits_calls: bool) -> _Result:
        before = self._admits_calls
        try:
            self._admits_calls = admits_calls
            return work()
        finally:
            self._admits_calls = before


class Sleepers:
    """The threads that wait for one thing to happen."""

    def __init__(self) -> None:
        self._alarms: list[SimpleQueue[None]] = []

    def wait(self, has_happened: Callable[[], object], seconds: float | None) -> bool:
        """Unless it `has_happened` already, sleep until `wake`. Return False at the time-out."""
        alarm: SimpleQueue[None] = SimpleQueue()
        self._alarms.append(alarm)
        try:
            with suppress(Empty):
                if not has_happened():
                    alarm.get(timeout=seconds and max(seconds, 0))
                return True
            return False
        finally:
            self._alarms.remove(alarm)

    def so_far(self) -> Callable[[], None]:
        """Return a function that wakes those who sleep now, and none who come later."""
        alarms = self._alarms.copy()

        def wake() -> None:
            for alarm in alarms:
                alarm.put(None)

        return wake

    def wake(self) -> None:
        self.so_far()()
