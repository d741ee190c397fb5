"""Counting and registering counters without a lock or a turn, so that any call can interrupt any."""

import itertools
from collections.abc import Callable
from functools import partial
from operator import index
from typing import cast

from pipeprof_ref.wire import CounterClass

from ..protocol.counter_values import CounterValue
from ..protocol.directory_records import Addition, AnyRecord, Key, Records, Totals
from .hooks import Hooks


class SharedValue(CounterValue):
    """A value whose total is kept in parts.

    Each `add` borrows a part that no other is using. So two calls that overlap can't undo each
    other, and a call that never finishes blocks nobody.
    """

    def __init__(self, hooks: Hooks, uid: int, counter_class: int = CounterClass.DELTA) -> None:
        super().__init__(uid, counter_class)
        self._hooks = hooks
        self._parts: list[int] = []
        self._free: list[int] = []
        self._positions = itertools.count()

    def add(self, amount: int) -> None:
        amount = index(amount)
        if before_count := self._hooks.before_count:
            before_count()
        try:
            part = self._free.pop()
        except IndexError:
            self._parts.append(0)
            part = next(self._positions)
        self._parts[part] += amount
        self._free.append(part)

    def set(self, value: int) -> None:
        if before_count := self._hooks.before_count:
            before_count()
        super().set(value)

    def total(self) -> int:
        return sum(self._parts)

    def exchange(self, change: Callable[[int], int]) -> int:
        while True:
            zero, total = self._zero, self.total()
            new_zero = total - change(total - zero)
            # Another call may have moved the zero meanwhile. CPython interrupts code only at calls
            # and loops, so none can between this test and the assignment.
            if zero == self._zero:
                self._zero = new_zero
                return total - zero


class SharedRecords(Records):
    """Records that are each added in one step, by claiming the next position in a list.

    A call that loses the position to another checks its record again. The tables follow from the
    list, and any call that finds them behind brings them up to date.
    """

    def __init__(self, hooks: Hooks) -> None:
        super().__init__(partial(SharedValue, hooks))
        self._claims: dict[int, Addition] = {}
        self._entered = 0

    def add(self, key: Key, make: Callable[[Totals], AnyRecord]) -> AnyRecord:
        while True:
            position = self._enter_claims()
            totals = self._claims[position - 1].totals if position else Totals()
            addition = self._check(key, make(totals), totals)
            if self._claims.setdefault(position, addition) is addition:
                self._enter_claims()
                return cast(AnyRecord, addition.record)

    def _enter_claims(self) -> int:
        """Enter the newest claims, which does no harm if done twice. Return the next position."""
        position = self._entered
        while addition := self._claims.get(position):
            self._enter(addition)
            self._entered = position = position + 1
        return position
