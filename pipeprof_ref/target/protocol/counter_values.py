"""A counter's value, and how it becomes a sample of 32 bits."""

from collections.abc import Callable
from operator import index

from pipeprof_ref.wire import CounterClass

MAX_SAMPLE = 2**32 - 1


class CounterValue:
    """The value of one counter uid. That of a delta counter is the count that is not yet sampled."""

    def __init__(self, uid: int, counter_class: int = CounterClass.DELTA) -> None:
        self.uid = uid
        self.is_delta = counter_class == CounterClass.DELTA
        self.source: Callable[[], int] | None = None
        """If set, it is called for each sample, and gives the value or the change."""
        self.is_carrying = False
        """Whether the latest sample of a delta counter couldn't hold the whole count."""
        self._total = 0
        self._zero = 0
        """The value is `_total - _zero`. Counting changes only the first, and sampling the second."""

    def add(self, amount: int) -> None:
        self._total += index(amount)

    def total(self) -> int:
        """All that has ever been added."""
        return self._total

    def exchange(self, change: Callable[[int], int]) -> int:
        """Replace the value by what `change` makes of it, and return the old value."""
        old = self._total - self._zero
        self._zero = self._total - change(old)
        return old

    def increment(self) -> None:
        self.add(1)

    def subtract(self, amount: int) -> None:
        self.add(-index(amount))

    def set(self, value: int) -> None:
        self.exchange(lambda _: index(value))

    def read(self) -> int:
        return self.exchange(lambda old: old)

    def read_and_clear(self) -> int:
        return self.exchange(lambda _: 0)

    def sample(self) -> int:
        """Return the next sample. Raises ValueError for an absolute value that doesn't fit."""
        if self.source:
            return self.sample_of(self.source())
        # T-CAP-ABSOLUTE: sampling leaves an absolute value as it is.
        return self._take_delta() if self.is_delta else require_u32(self.read())

    def sample_of(self, reading: int) -> int:
        """Turn a backend's or a source's reading into a sample."""
        if not self.is_delta:
            return require_u32(index(reading))
        self.add(reading)
        return self._take_delta()

    def _take_delta(self) -> int:
        """Take as much of the count as a sample can hold, so that the samples add up (T-CAP-DELTA).

        An excess is carried into later samples. A negative count is held back, and sampled as 0,
        until later counts cover it.
        """
        count = self.exchange(lambda count: count - _clamped(count))
        self.is_carrying = count > MAX_SAMPLE
        return _clamped(count)


def require_u32(value: int) -> int:
    """Return `value`. Raises ValueError if a sample can't hold it."""
    if value != _clamped(value):
        cure = "scale the values, and give the counter a multiplier that undoes that"
        raise ValueError(f"a sample is from 0 to {MAX_SAMPLE:,}, unlike {value:,}: {cure}")
    return value


def _clamped(count: int) -> int:
    return min(max(count, 0), MAX_SAMPLE)
