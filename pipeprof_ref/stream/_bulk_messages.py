"""Decodes a batch of timeline messages as columns, with no Python loop over the messages.

First the messages' places are found, and then each field is read from all of them at once. A packet
with anything amiss is left out whole, for the parsers to read.
"""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pipeprof_ref.timeline import Entities, EventClasses, Events, Labels, Relationships, Timeline
from pipeprof_ref.wire import MAX_STRING_LENGTH, ByteOrder

from ._fields import Offsets, at_every_byte, records_at
from ._walk import ID_BITS, LABEL, TEXT_LENGTH_AT, UNDECLARED, Walker, padded

_TEXT_AT = 16
_COLUMN_TYPES = ("u8,u4", "u8", "u8,u8", "u4,u8,u8,u8,u8", "u8,u8,u8")


@cache
def _layouts(thread_id_size: int) -> list[np.dtype[np.void]]:
    """The fixed part of each specified message, by its id, as in timeline_messages.ksy."""
    arguments = (*_COLUMN_TYPES[:-1], f"u8,u{thread_id_size},u8")
    return [np.dtype(f"u4,{each}") for each in arguments]


def read_messages(
    data: bytes,
    base: int,
    starts: Offsets,
    ends: Offsets,
    byte_order: ByteOrder,
    thread_id_size: int,
) -> tuple[Timeline, NDArray[np.bool_]]:
    """Return the messages of the well-formed bodies among these, and a mask of those bodies.

    `data` is the part of the stream from byte `base` on, and `starts` and `ends` count from there.
    The bodies' directory declares the five messages as specified.
    """
    layouts = _layouts(thread_id_size)
    walker = Walker(data, byte_order, [each.itemsize for each in layouts])
    places, ids, is_taken = _find(walker, starts, ends)

    def columns(declaration_id: int) -> list[NDArray[Any]]:
        offsets = places.take((ids == declaration_id).nonzero()[0]).astype(np.int64)
        records = records_at(data, offsets, layouts[declaration_id], byte_order)
        types = enumerate(_COLUMN_TYPES[declaration_id].split(","), start=1)
        return [offsets + base, *(records[f"f{number}"].astype(each) for number, each in types)]

    (labels, guids, lengths), entities, classes, links, events = map(columns, range(len(layouts)))
    numbers, texts = _texts(data, labels + (_TEXT_AT - base), lengths)
    tables = Entities(*entities), EventClasses(*classes), Relationships(*links), Events(*events)
    return Timeline(Labels(labels, guids, numbers), *tables, texts), is_taken


def _find(
    walker: Walker, starts: Offsets, ends: Offsets
) -> tuple[NDArray[np.integer], NDArray[np.integer], NDArray[np.bool_]]:
    """Return each message's place and id, and a mask of the well-formed bodies.

    The messages of the other bodies have the id `UNDECLARED`.
    """
    is_taken: NDArray[np.bool_] = (ends - starts) & 3 == 0
    walked = np.flatnonzero(is_taken & (starts < ends))
    keys, overruns = walker.walk(starts[walked], ends[walked])
    places, ids = keys >> ID_BITS, keys.astype(np.uint8) & (1 << ID_BITS) - 1
    is_taken[ends.searchsorted(overruns)] = False

    def bodies_of(offsets: NDArray[np.integer]) -> NDArray[np.intp]:
        return starts.searchsorted(offsets, "right") - 1

    labels = places[ids == LABEL].astype(np.int64)
    if len(overruns):
        labels = labels[is_taken[bodies_of(labels)]]
    is_taken[bodies_of(labels[~_have_good_text(walker, labels)])] = False
    if not is_taken.all():
        ids[~is_taken[bodies_of(places)]] = UNDECLARED
    return places, ids, is_taken


def _have_good_text(walker: Walker, labels: Offsets) -> NDArray[np.bool_]:
    """A mask of the labels that have a text within the limit, then a NUL and zero padding."""
    data, lengths = walker.data, walker.words[labels + TEXT_LENGTH_AT]
    last_words = at_every_byte(data, np.uint32, "little")[labels + _TEXT_AT + padded(lengths) - 4]
    padding = last_words >> 8 * ((lengths - 1) & 3)
    good: NDArray[np.bool_] = (lengths > 0) & (lengths <= MAX_STRING_LENGTH + 1) & (padding == 0)
    return good


def _texts(
    data: bytes, starts: Offsets, lengths: NDArray[np.uint32]
) -> tuple[NDArray[np.int32], tuple[str, ...]]:
    """Return the distinct texts in order of first appearance, and each label's index into them."""
    spans = zip(starts.tolist(), (starts + lengths - 1).tolist(), strict=True)
    seen: dict[bytes, int] = {}
    numbers = [seen.setdefault(data[start:stop], len(seen)) for start, stop in spans]
    return np.array(numbers, np.int32), tuple(text.decode("latin-1") for text in seen)
