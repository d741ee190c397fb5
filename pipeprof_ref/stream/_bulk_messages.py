"""Decodes timeline messages as columns, with no Python loop over the messages.

First the messages' places are found, and then each field is read from all of them at once. A packet
with anything amiss is left out whole, for the parsers to read.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipeprof_ref.timeline import Entities, EventClasses, Events, Labels, Relationships, Timeline
from pipeprof_ref.wire import MAX_STRING_LENGTH, ByteOrder

from ._fields import Offsets, at_every_byte, blocks, records_at
from ._walk import ID_BITS, LABEL, TEXT_LENGTH_AT, UNDECLARED, Walker, padded

BATCH_BYTES = 8 * 1024 * 1024
"""The packets that start within this many bytes are walked together."""

_TEXT_AT = 16
_COLUMN_TYPES = ("u8,u4", "u8", "u8,u8", "u4,u8,u8,u8,u8", "u8,u8,u8")


def _layouts(thread_id_size: int) -> list[np.dtype[np.void]]:
    """The fixed part of each specified message, by its id, as in timeline_messages.ksy."""
    arguments = (*_COLUMN_TYPES[:-1], f"u8,u{thread_id_size},u8")
    return [np.dtype(f"u4,{each}") for each in arguments]


class _Found(NamedTuple):
    """The offsets and declaration ids of a block of messages, in stream order."""

    base: np.int64
    places: NDArray[np.uint32]
    """Each message's offset from `base`."""
    ids: NDArray[np.uint8]
    """Each message's declaration id, or `UNDECLARED` for a message that is left out."""

    def offsets_of(self, declaration_id: int) -> Offsets:
        return self.places.take(np.flatnonzero(self.ids == declaration_id)) + self.base


class BulkMessages:
    """Reads packets under a directory that declares the five messages as specified."""

    def __init__(self, data: bytes, byte_order: ByteOrder, thread_id_size: int) -> None:
        self._data = data
        self._byte_order: ByteOrder = byte_order
        self._words = at_every_byte(data, np.uint32, byte_order)
        self._layouts = _layouts(thread_id_size)
        self._walker = Walker(data, byte_order, [each.itemsize for each in self._layouts])
        self._found: list[_Found] = []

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
        """Return the messages found before byte `stop`. Call it once: it consumes them."""
        for found in self._found:
            if found.base + found.places[-1] >= stop:
                found.ids[found.base + found.places >= stop] = UNDECLARED
        (labels, guids, lengths), entities, classes, links, events = self._tables()
        numbers, texts = self._texts(labels + _TEXT_AT, lengths)
        return Timeline(
            Labels(labels, guids, numbers),
            Entities(*entities),
            EventClasses(*classes),
            Relationships(*links),
            Events(*events),
            texts,
        )

    def _take_batch(self, starts: Offsets, ends: Offsets, taken: NDArray[np.bool_]) -> None:
        """Find the messages of the bodies marked in `taken`, and unmark the malformed bodies."""
        base, walked = starts[0], np.flatnonzero(taken & (starts < ends))
        keys, overruns = self._walker.walk(starts[walked], ends[walked], int(base))
        ids = keys.astype(np.uint8)
        ids &= (1 << ID_BITS) - 1
        keys >>= ID_BITS
        found = _Found(base, keys, ids)
        taken[ends.searchsorted(overruns)] = False

        def bodies_of(offsets: Offsets) -> NDArray[np.intp]:
            return starts.searchsorted(offsets, "right") - 1

        labels = found.offsets_of(LABEL)
        labels = labels[taken[bodies_of(labels)]]
        taken[bodies_of(labels[~self._have_good_text(labels)])] = False
        if not taken.all():
            found.ids[~taken[bodies_of(found.places + base)]] = UNDECLARED
        self._found += [
            _Found(base, found.places[rows], found.ids[rows]) for rows in blocks(len(keys))
        ]

    def _have_good_text(self, labels: Offsets) -> NDArray[np.bool_]:
        """Which labels have a text within the limit, then a NUL and zero padding."""
        lengths = self._words[labels + TEXT_LENGTH_AT]
        last_words = at_every_byte(self._data, np.uint32, "little")[
            labels + _TEXT_AT + padded(lengths) - 4
        ]
        padding = last_words >> 8 * ((lengths - 1) & 3)
        good: NDArray[np.bool_] = (
            (lengths > 0) & (lengths <= MAX_STRING_LENGTH + 1) & (padding == 0)
        )
        return good

    def _tables(self) -> list[list[NDArray[Any]]]:
        """For each id, a column of offsets and a column for each fixed field."""
        tables = []
        for declaration_id, types in enumerate(_COLUMN_TYPES):
            count = sum(np.count_nonzero(each.ids == declaration_id) for each in self._found)
            tables.append([np.empty(count, dtype) for dtype in ("i8", *types.split(","))])
        filled = [0] * len(tables)
        while self._found:
            found = self._found.pop(0)
            for declaration_id, (offset_column, *columns) in enumerate(tables):
                if not len(offsets := found.offsets_of(declaration_id)):
                    continue
                rows = slice(filled[declaration_id], filled[declaration_id] + len(offsets))
                layout = self._layouts[declaration_id]
                records = records_at(self._data, offsets, layout, self._byte_order)
                offset_column[rows] = offsets
                for number, column in enumerate(columns, start=1):
                    column[rows] = records[f"f{number}"]
                filled[declaration_id] = rows.stop
        return tables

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
