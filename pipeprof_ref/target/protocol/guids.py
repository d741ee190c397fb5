"""Generates the GUIDs of the timeline."""

import hashlib
import itertools
from collections.abc import Callable
from functools import lru_cache

_STATIC_BIT = 1 << 63


@lru_cache(maxsize=1024)
def _blake2(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest())


class GuidGenerator:
    """A thread-safe source of GUIDs: hashes for labels and event classes, sequential for the rest.

    Any hash will do, because a host finds labels by their declared text.
    """

    def __init__(self, first: int = 0, label_hash: Callable[[str], int] = _blake2) -> None:
        self._first = first
        self._label_hash = label_hash
        self._sequence = itertools.count(first)

    def next(self) -> int:
        """A GUID for an entity, an event or a relationship."""
        return next(self._sequence)

    def of_label(self, text: str) -> int:
        return self._label_hash(text) % _STATIC_BIT | _STATIC_BIT

    def of_event_class(self, name: str) -> int:
        # No label has a tab in it, so none shares this GUID.
        return self.of_label(f"event class\t{name}")

    def reset(self) -> None:
        """Count from the start again. For tests, while no network is loaded."""
        self._sequence = itertools.count(self._first)


PROCESS_GUIDS = GuidGenerator()
"""The one sequence that a process's services share by default."""
