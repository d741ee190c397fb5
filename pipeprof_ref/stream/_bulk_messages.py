"""Decodes timeline messages as columns, with no step for each message.

A message's place is known only from the one before it, but packets don't depend on each other. So
thousands are walked side by side, each step moving on by one message in all of them. The fields
are then read from the places that were found. A packet with anything amiss is left out whole.
"""

from array import array
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pipeprof_ref.timeline import Entities, EventClasses, Events, Labels, Relationships, Timeline
from pipeprof_ref.wire import MAX_STRING_LENGTH, ByteOrder

from ._fields import Offsets, at_every_byte, blocks, records_at

BATCH_BYTES = 8 * 1024 * 1024
"""The packets that start within this many bytes are walked together."""

_LABEL, _UNDECLARED = 0, 5
_ID_BITS = 3
_TEXT_LENGTH_AT, _TEXT_AT = 12, 16


def _layouts(thread_id_size: int) -> list[np.dtype[np.void]]:
    """The fixed part of each specified message, by its id, as in timeline_messages.ksy."""
    thread_id = f"u{thread_id_size}"
    arguments = ("u8,u4", "u8", "u8,u8", "u4,u8,u8,u8,u8", f"u8,{thread_id},u8")
    return [np.dtype(f"u4,{each}") for each in arguments]


class BulkMessages:
    """Reads packets under a directory that declares the five messages as specified."""

    def __init__(self, data: bytes, byte_order: ByteOrder, thread_id_size: int) -> None:
        self._data = data
        self._byte_order: ByteOrder = byte_order
        self._words = at_every_byte(data, np.uint32, byte_order)
        self._layouts = _layouts(thread_id_size)
        # An undeclared id leads past the end of any packet, which is how it is noticed.
        self._sizes = np.array([*(each.itemsize for each in self._layouts), 1 << 32], np.int64)
        self._offsets = [array("q") for _ in self._layouts]

    def take(
        self, starts: Offsets, ends: Offsets, progress: Callable[[int], None]
    ) -> NDArray[np.bool_]:
        """Find the messages of these bodies, and say which bodies are well-formed."""
        taken: NDArray[np.bool_] = (ends - starts) & 3 == 0
        first = 0
        while first < len(starts):
            rows = slice(first, int(starts.searchsorted(starts[first] + BATCH_BYTES)))
            self._take_batch(starts[rows], ends[rows], taken[rows])
            first = rows.stop
            progress(int(ends[first - 1]))
        return taken

    def timeline(self, stop: int) -> Timeline:
        """The messages that were found before byte `stop`."""
        labels, entities, classes, links, events = (
            offsets[: offsets.searchsorted(stop)]
            for offsets in (np.frombuffer(each, np.int64) for each in self._offsets)
        )
        guids, lengths = self._columns(0, labels, "u8", "u4")
        numbers, texts = self._texts(labels + _TEXT_AT, lengths)
        return Timeline(
            Labels(labels, guids, numbers),
            Entities(entities, *self._columns(1, entities, "u8")),
            EventClasses(classes, *self._columns(2, classes, "u8", "u8")),
            Relationships(links, *self._columns(3, links, "u4", "u8", "u8", "u8", "u8")),
            Events(events, *self._columns(4, events, "u8", "u8", "u8")),
            texts,
        )

    def _take_batch(self, starts: Offsets, ends: Offsets, taken: NDArray[np.bool_]) -> None:
        """Note the messages of the bodies that are `taken`, and clear that for the malformed."""
        base, walked = starts[0], np.flatnonzero(taken & (starts < ends))
        keys, overruns = self._walk(starts[walked], ends[walked], base)
        places, ids = keys >> _ID_BITS, (keys & (1 << _ID_BITS) - 1).astype(np.uint8)
        taken[ends.searchsorted(overruns)] = False

        def bodies_of(offsets: Offsets) -> NDArray[np.intp]:
            return starts.searchsorted(offsets, "right") - 1

        labels = places[np.flatnonzero(ids == _LABEL)] + base
        labels = labels[taken[bodies_of(labels)]]
        taken[bodies_of(labels[~self._have_good_text(labels)])] = False
        if not taken.all():
            ids[~taken[bodies_of(places + base)]] = _UNDECLARED
        for declaration_id, offsets in enumerate(self._offsets):
            offsets.frombytes((places[np.flatnonzero(ids == declaration_id)] + base).tobytes())

    def _walk(
        self, at: Offsets, ends: Offsets, base: np.int64
    ) -> tuple[NDArray[np.uint32], Offsets]:
        """Each message's place from `base` above its id, sorted. And the ends that were overrun."""
        words, last_word = self._words, len(self._words) - 1
        keys, overruns = [np.empty(0, np.uint32)], [ends[:0]]
        while len(at):
            ids = np.minimum(words[at], _UNDECLARED)
            keys.append((at - base).astype(np.uint32) << _ID_BITS | ids)
            after = at + self._sizes.take(ids)
            if not ids.all():
                labels = np.flatnonzero(ids == _LABEL)
                lengths = words[np.minimum(at[labels] + _TEXT_LENGTH_AT, last_word)]
                after[labels] += _padded(lengths)
            at, going = after, after < ends
            if not going.all():
                overruns.append(ends[at > ends])
                at, ends = at[going], ends[going]
        found = np.concatenate(keys)
        found.sort()
        return found, np.concatenate(overruns)

    def _have_good_text(self, labels: Offsets) -> NDArray[np.bool_]:
        """Which labels have a text within the limit, then a NUL and zero padding."""
        lengths = self._words[labels + _TEXT_LENGTH_AT]
        last_words = at_every_byte(self._data, np.uint32, "little")[
            labels + _TEXT_AT + _padded(lengths) - 4
        ]
        padding = last_words >> 8 * ((lengths - 1) & 3)
        good: NDArray[np.bool_] = (
            (lengths > 0) & (lengths <= MAX_STRING_LENGTH + 1) & (padding == 0)
        )
        return good

    def _columns(self, declaration_id: int, offsets: Offsets, *types: str) -> list[NDArray[Any]]:
        columns = [np.empty(len(offsets), dtype) for dtype in types]
        layout = self._layouts[declaration_id]
        for rows in blocks(len(offsets)):
            records = records_at(self._data, offsets[rows], layout, self._byte_order)
            for number, column in enumerate(columns, start=1):
                column[rows] = records[f"f{number}"]
        return columns

    def _texts(
        self, starts: Offsets, lengths: NDArray[np.uint32]
    ) -> tuple[NDArray[np.int32], tuple[str, ...]]:
        data, numbers = self._data, np.empty(len(starts), np.int32)
        seen: dict[bytes, int] = {}
        for rows in blocks(len(starts)):
            spans = zip(
                starts[rows].tolist(), (starts[rows] + lengths[rows] - 1).tolist(), strict=True
            )
            numbers[rows] = [seen.setdefault(data[start:stop], len(seen)) for start, stop in spans]
        return numbers, tuple(text.decode("latin-1") for text in seen)


def _padded(lengths: NDArray[np.uint32]) -> Offsets:
    return (lengths.astype(np.int64) + 3) & ~3
