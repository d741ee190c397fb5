"""The clock, and sleeping until there is something to do."""

import os
import select
import time
import weakref
from collections.abc import Mapping
from contextlib import suppress

_LONGEST_WAIT_NS = 3600 * 10**9


def monotonic_raw() -> int:
    """Return CLOCK_MONOTONIC_RAW in nanoseconds, the clock that gatord expects in timestamps."""
    return time.clock_gettime_ns(time.CLOCK_MONOTONIC_RAW)


class _Alarm:
    """An eventfd that is closed when its last reference goes, so `wake` never finds it closed."""

    def __init__(self) -> None:
        self.descriptor = os.eventfd(0, os.EFD_NONBLOCK | os.EFD_CLOEXEC)
        weakref.finalize(self, os.close, self.descriptor).atexit = False


class Waiter:
    """A wait on file descriptors by one thread, which any thread or signal handler can end."""

    def __init__(self) -> None:
        self._alarm: _Alarm | None = _Alarm()

    def wait(self, descriptors: Mapping[int, bool], nanoseconds: int | None) -> set[int]:
        """Sleep until a descriptor is ready, the time is up, or `wake` has been called.

        Each descriptor is watched for input and, if it maps to True, for room to write as well.
        Returns those that are ready. After `close`, it returns none at once.
        """
        if (alarm := self._alarm) is None:
            return set()
        poller = select.poll()
        poller.register(alarm.descriptor, select.POLLIN)
        for descriptor, wants_room in descriptors.items():
            poller.register(descriptor, select.POLLIN | (select.POLLOUT if wants_room else 0))
        timeout = None if nanoseconds is None else min(max(nanoseconds, 0), _LONGEST_WAIT_NS) / 1e6
        ready = {descriptor for descriptor, _ in poller.poll(timeout)}
        if alarm.descriptor in ready:
            with suppress(BlockingIOError):
                os.eventfd_read(alarm.descriptor)
        return ready - {alarm.descriptor}

    def wake(self) -> None:
        """End the current wait, or else the next one. After `close`, this does nothing."""
        if alarm := self._alarm:
            os.eventfd_write(alarm.descriptor, 1)

    def close(self) -> None:
        self._alarm = None
