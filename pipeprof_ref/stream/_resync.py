"""Finds the packets again after a wrong length."""

import numpy as np
from numpy.typing import NDArray

from pipeprof_ref.wire import HEADER_SIZE, MAGIC, TARGET_PACKET_TYPES, ByteOrder

from ._fields import Offsets, at_every_byte, equal_rows
from ._model import Bytes

_FIRST_WINDOW, _LARGEST_WINDOW = 4096, 512 * 1024

# Metadata's first word is zero, which says too little. It is known by its magic number.
_IS_TARGET_TYPE = np.zeros(1 << 16, np.bool_)
_IS_TARGET_TYPE[[each.value for each in TARGET_PACKET_TYPES if each]] = True


def next_packets(data: Bytes, start: int, byte_order: ByteOrder, *, or_last: bool) -> int | None:
    """Return the first offset from `start` at which two plausible packets follow in a row.

    With `or_last`, one packet that ends the stream is enough. Returns None if there is no such
    offset.
    """
    size = _FIRST_WINDOW
    while start + HEADER_SIZE < len(data):
        stop = min(start + size, len(data) - HEADER_SIZE)
        places = _candidates(data, start, stop, byte_order)
        seconds = _ends(data, places, byte_order)
        places, seconds = places[seconds > 0], seconds[seconds > 0]
        good = (_ends(data, seconds, byte_order) > 0) | (or_last & (seconds == len(data)))
        if good.any():
            return int(places[good.argmax()])
        start, size = stop, min(2 * size, _LARGEST_WINDOW)
    return None


def _candidates(data: Bytes, start: int, stop: int, byte_order: ByteOrder) -> Offsets:
    """Return the offsets of possible headers.

    Their reserved bits are zero, and they have a nonzero type or the magic number's first byte.
    """
    window = data[start : stop + HEADER_SIZE]

    def byte(index: int) -> np.ndarray[tuple[int], np.dtype[np.uint8]]:
        return np.frombuffer(window, np.uint8, stop - start, index)

    low, high = (2, 0) if byte_order == "big" else (0, 2)
    is_typed = (byte(high) | byte(high + 1)) != 0
    is_typed |= byte(HEADER_SIZE) == MAGIC.to_bytes(4, byte_order)[0]
    return np.flatnonzero(is_typed & ((byte(low) | byte(low + 1)) == 0)) + start


def _ends(data: Bytes, places: Offsets, byte_order: ByteOrder) -> Offsets:
    """Where the likely packet at each place ends, or 0 where there is none."""
    type_word, length, magic = _three_words_at(data, places, byte_order)
    is_metadata = (type_word == 0) & (magic == MAGIC) & (places + 12 <= len(data))
    is_typed = (type_word & 0xFFFF == 0) & _IS_TARGET_TYPE[type_word >> 16]
    ends = places + HEADER_SIZE + length
    return np.where((is_typed | is_metadata) & (length > 0) & (ends <= len(data)), ends, 0)


def _three_words_at(data: Bytes, places: Offsets, byte_order: ByteOrder) -> NDArray[np.uint32]:
    """Return a row for each word. Places that lie near each other are read together."""
    found = np.empty((3, len(places)), np.uint32)
    for rows in equal_rows(places // _LARGEST_WINDOW, at_least=1):
        near = places[rows]
        start, stop = int(near.min()), int(near.max()) + 12
        words = at_every_byte(data[start:stop].ljust(stop - start, b"\0"), np.uint32, byte_order)
        found[:, rows] = [words[near + (at - start)] for at in (0, 4, 8)]
    return found
