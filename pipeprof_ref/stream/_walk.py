"""Finds where timeline messages start.

A message's place is known only from the one before it, but packets don't depend on each other.
Inferences repeat a few shapes of packet, so one of each is walked and the others are compared with
it. The rest are walked side by side, each step moving on by one message in all of them.
"""

import struct

import numpy as np
from numpy.typing import NDArray

from pipeprof_ref.timeline import blocks
from pipeprof_ref.wire import ByteOrder

from ._fields import Offsets, at_every_byte, equal_rows

LABEL, UNDECLARED = 0, 5
ID_BITS = 3
TEXT_LENGTH_AT = 12

FEW_BODIES = 24
"""The number of bodies up to which walking them one at a time is faster than NumPy."""

MANY_ALIKE = 8
"""The number of bodies of one length from which it is faster to compare their layouts."""

_MAX_MISSES = 6  # Once so many shapes have turned out to be rare, no more are tried.
_BLOCK_BYTES = 256 * 1024

_Keys = NDArray[np.uint32]


def padded(lengths: NDArray[np.uint32]) -> Offsets:
    return (lengths.astype(np.int64) + 3) & ~3


class Walker:
    def __init__(self, data: bytes, byte_order: ByteOrder, sizes: list[int]) -> None:
        """`sizes` holds the size of each message's fixed part, by declaration id."""
        self.data = data
        self._byte_order: ByteOrder = byte_order
        self.words = at_every_byte(data, np.uint32, byte_order)
        self._unpack_word = struct.Struct(">I" if byte_order == "big" else "<I").unpack_from
        # An undeclared id leads past the end of any packet, which is how it is noticed.
        self._sizes = [*sizes, 1 << 32]

    def walk(self, at: Offsets, ends: Offsets) -> tuple[_Keys, Offsets]:
        """Return a sorted key for each message, and the ends of the bodies that a message overran.

        A key is the message's offset, shifted left by `ID_BITS`, plus its declaration id.

        The bodies from `at` to `ends` are whole words, and not empty.
        """
        keys: list[_Keys] = []
        lengths, left = ends - at, np.ones(len(at), np.bool_)
        misses = 0
        for rows in equal_rows(lengths, MANY_ALIKE):
            while len(rows) >= MANY_ALIKE and misses < _MAX_MISSES:
                is_alike = self._walk_alike(at[rows], int(lengths[rows[0]]), keys)
                left[rows], rows = ~is_alike, rows[~is_alike]
                misses += int(np.count_nonzero(is_alike)) <= MANY_ALIKE // 2
        overruns = self._walk_side_by_side(at[left], ends[left], keys)
        # Each part of `keys` is in order, so a stable sort only has to merge them.
        return np.sort(np.concatenate(keys), kind="stable"), np.array(overruns, np.int64)

    def _walk_alike(self, at: Offsets, length: int, keys: list[_Keys]) -> NDArray[np.bool_]:
        """Add to `keys` the bodies that have the middle body's layout, and return which they are."""
        start, alike = int(at[len(at) // 2]), np.zeros(len(at), np.bool_)
        found: list[int] = []
        if self._walk_one(start, start + length, found) > start + length:
            return alike
        shape = np.array(found, np.uint32) - (start << ID_BITS)
        places = shape >> ID_BITS
        labels = places[shape == places << ID_BITS | LABEL]
        # The ids and the texts' lengths decide where everything is.
        deciding = np.concatenate([places, labels + TEXT_LENGTH_AT]).astype(np.intp) // 4
        expected = np.frombuffer(self.data, np.uint32, length // 4, start)[deciding]
        bodies = at_every_byte(self.data, f"V{length}", self._byte_order)
        for rows in blocks(len(at), _BLOCK_BYTES // length + 1):
            words = bodies[at[rows]].view(np.uint32).reshape(-1, length // 4)
            alike[rows] = (words.take(deciding, axis=1) == expected).all(axis=1)
        keys.append(np.add.outer(at[alike].astype(np.uint32) << ID_BITS, shape).ravel())
        return alike

    def _walk_side_by_side(self, at: Offsets, ends: Offsets, keys: list[_Keys]) -> list[int]:
        """Add these bodies to `keys`, and return the ends that a message overran."""
        words, sizes = self.words, np.array(self._sizes, np.int64)
        bodies, counts = np.arange(len(at)), np.zeros(len(at), np.intp)
        steps, overruns = [], []
        while len(at) > FEW_BODIES:
            ids = np.minimum(words[at], UNDECLARED)
            steps.append((bodies, at.astype(np.uint32) << ID_BITS | ids))
            after = at + sizes.take(ids)
            if not ids.all():
                labels = np.flatnonzero(ids == LABEL)
                lengths = words[np.minimum(at[labels] + TEXT_LENGTH_AT, len(words) - 1)]
                after[labels] += padded(lengths)
            at, going = after, after < ends
            if not going.all():
                overruns += ends[at > ends].tolist()
                counts[bodies] = len(steps)
                at, ends, bodies = at[going], ends[going], bodies[going]
        counts[bodies] = len(steps)
        firsts, in_order = np.cumsum(counts) - counts, np.empty(counts.sum(), np.uint32)
        for number, (walked, found) in enumerate(steps):
            in_order[number:][firsts[walked]] = found
        last_keys: list[int] = []
        for start, end in zip(at.tolist(), ends.tolist(), strict=True):
            if self._walk_one(start, end, last_keys) > end:
                overruns.append(end)
        keys += [in_order, np.array(last_keys, np.uint32)]
        return overruns

    def _walk_one(self, at: int, end: int, keys: list[int]) -> int:
        """Add one body's messages to `keys`, and return where the last message ends."""
        data, unpack_word, sizes = self.data, self._unpack_word, self._sizes
        while at < end:
            declaration_id = min(unpack_word(data, at)[0], UNDECLARED)
            keys.append(at << ID_BITS | declaration_id)
            if declaration_id == LABEL and at + sizes[LABEL] <= end:
                at += unpack_word(data, at + TEXT_LENGTH_AT)[0] + 3 & ~3
            at += sizes[declaration_id]
        return at
