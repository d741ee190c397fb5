"""A counter's value."""

import operator
from collections.abc import Callable

from pipeprof_ref.wire import CounterClass

from ..embedding.counters import Total

U32_MASK = 0xFFFF_FFFF


class CounterValue(Total):
    """The current value of one counter uid: a u32 that wraps.

    Any thread, signal handler or finaliser may use it, and none ever waits.
    """

    __slots__ = ("_zero", "is_delta", "source", "uid")

    def __init__(self, uid: int, counter_class: int = CounterClass.DELTA) -> None:
        super().__init__()
        self.uid = uid
        self.is_delta = counter_class == CounterClass.DELTA
        self.source: Callable[[], int] | None = None
        """If set, each sample is whatever this returns, in place of the stored value."""
        self._zero = 0
        """The total at which the value is 0. Setting and clearing move this, and leave the total."""

    def set(self, value: int) -> None:
        self._exchange(operator.index(value))

    def subtract(self, amount: int) -> None:
        self.add(-operator.index(amount))

    def increment(self) -> None:
        self.add(1)

    def read(self) -> int:
        return self._exchange(None)

    def read_and_clear(self) -> int:
        return self._exchange(0)

    def sample(self) -> int:
        """Return the value for a capture. Without a `source`, this resets a delta counter to 0."""
        if self.source:
            return operator.index(self.source()) & U32_MASK
        return self.read_and_clear() if self.is_delta else self.read()

    def _exchange(self, new: int | None) -> int:
        """Return the value, and replace it with `new`, unless that is None."""
        while True:
            zero, total = self._zero, self.total()
            # Another call may have moved the zero meanwhile. CPython interrupts code only at calls
            # and loops, so none can between this test and the assignment.
            if zero == self._zero:
                if new is not None:
                    self._zero = total - new
                return (total - zero) & U32_MASK
