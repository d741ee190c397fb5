"""A sum that any code can add to at any moment."""

import itertools
from operator import index


class Total:
    """A sum that takes no lock, so that a signal handler, a finaliser or a forked child can add to it.

    It is kept in parts. Each `add` borrows a part that no other is using, so two that overlap
    can't undo each other, and one that never finishes is in nobody's way.
    """

    __slots__ = ("_free", "_parts", "_positions")

    def __init__(self) -> None:
        self._parts: list[int] = []
        self._free: list[int] = []
        self._positions = itertools.count()

    def add(self, amount: int) -> None:
        amount = index(amount)
        try:
            part = self._free.pop()
        except IndexError:
            self._parts.append(0)
            part = next(self._positions)
        self._parts[part] += amount
        self._free.append(part)

    def total(self) -> int:
        """All that has ever been added."""
        return sum(self._parts)
