"""A counter's value."""

import operator
import threading
from collections.abc import Callable

from pipeprof_ref.wire import CounterClass

U32_MASK = 0xFFFF_FFFF


class CounterValue:
    """The current value of one counter uid: a u32 that wraps, safe to use from any thread."""

    __slots__ = ("_is_delta", "_lock", "_value", "source", "uid")

    def __init__(self, uid: int, counter_class: int = CounterClass.DELTA) -> None:
        self.uid = uid
        self.source: Callable[[], int] | None = None
        """If set, each sample is whatever this returns, in place of the stored value."""
        self._is_delta = counter_class == CounterClass.DELTA
        self._lock = threading.Lock()
        self._value = 0

    def set(self, value: int) -> None:
        with self._lock:
            self._value = operator.index(value) & U32_MASK

    def add(self, amount: int) -> None:
        with self._lock:
            self._value = (self._value + operator.index(amount)) & U32_MASK

    def subtract(self, amount: int) -> None:
        self.add(-operator.index(amount))

    def increment(self) -> None:
        with self._lock:
            self._value = (self._value + 1) & U32_MASK

    def read(self) -> int:
        return self._value

    def read_and_clear(self) -> int:
        with self._lock:
            value, self._value = self._value, 0
        return value

    def sample(self) -> int:
        """Return the value for a capture. Without a `source`, this resets a delta counter to 0."""
        if self.source:
            return operator.index(self.source()) & U32_MASK
        return self.read_and_clear() if self._is_delta else self.read()
