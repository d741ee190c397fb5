"""Finds where timeline messages start.

A message's place is known only from the one before it, but packets don't depend on each other. So
thousands are walked side by side, each step moving on by one message in all of them.
"""

import struct

import numpy as np
from numpy.typing import NDArray

from pipeprof_ref.wire import ByteOrder

from ._fields import Offsets, at_every_byte

LABEL, UNDECLARED = 0, 5
ID_BITS = 3
TEXT_LENGTH_AT = 12

FEW_BODIES = 24
"""Up to this many are faster to walk one after another."""


def padded(lengths: NDArray[np.uint32]) -> Offsets:
    return (lengths.astype(np.int64) + 3) & ~3


class Walker:
    def __init__(self, data: bytes, byte_order: ByteOrder, sizes: list[int]) -> None:
        """`sizes` are those of each id's fixed part."""
        self._data = data
        self._words = at_every_byte(data, np.uint32, byte_order)
        self._unpack_word = struct.Struct(">I" if byte_order == "big" else "<I").unpack_from
        # An undeclared id leads past the end of any packet, which is how it is noticed.
        self._sizes = [*sizes, 1 << 32]

    def walk(self, at: Offsets, ends: Offsets, base: int) -> tuple[NDArray[np.uint32], Offsets]:
        """Each message's place from `base` above its id, sorted. And the ends that were overrun.

        The bodies from `at` to `ends` are whole words, and not empty.
        """
        words, sizes = self._words, np.array(self._sizes, np.int64)
        keys, overruns = [], []
        while len(at) > FEW_BODIES:
            ids = np.minimum(words[at], UNDECLARED)
            keys.append((at - base).astype(np.uint32) << ID_BITS | ids)
            after = at + sizes.take(ids)
            if not ids.all():
                labels = np.flatnonzero(ids == LABEL)
                lengths = words[np.minimum(at[labels] + TEXT_LENGTH_AT, len(words) - 1)]
                after[labels] += padded(lengths)
            at, going = after, after < ends
            if not going.all():
                overruns += ends[at > ends].tolist()
                at, ends = at[going], ends[going]
        last_keys: list[int] = []
        for start, end in zip(at.tolist(), ends.tolist(), strict=True):
            if self._walk_one(start, end, base, last_keys) > end:
                overruns.append(end)
        found = np.concatenate([*keys, np.array(last_keys, np.uint32)])
        found.sort()
        return found, np.array(overruns, np.int64)

    def _walk_one(self, at: int, end: int, base: int, keys: list[int]) -> int:
        """Add one body's messages to `keys`, and say where the last one ends."""
        data, unpack_word, sizes = self._data, self._unpack_word, self._sizes
        while at < end:
            declaration_id = min(unpack_word(data, at)[0], UNDECLARED)
            keys.append(at - base << ID_BITS | declaration_id)
            if declaration_id == LABEL and at + sizes[LABEL] <= end:
                at += unpack_word(data, at + TEXT_LENGTH_AT)[0] + 3 & ~3
            at += sizes[declaration_id]
        return at
