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
        self._total = 0
        self._zero = 0
        """The total at which the value is 0. Setting and sampling move this, and leave the total."""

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
        return self.exchange(lambda old: old) & MAX_SAMPLE

    def read_and_clear(self) -> int:
        return self.exchange(lambda _: 0) & MAX_SAMPLE

    def sample(self) -> int:
        if self.source:
            return index(self.source()) & MAX_SAMPLE
        return self.read_and_clear() if self.is_delta else self.read()
