"""Files that ask a reader for far more memory or work than their bytes back."""

import random

from pipeprof_ref import wire
from pipeprof_ref.wire import PacketType
from tests.reference.wire.bytes_by_hand import packet, string, words

MEMORY_CAP = 2 * 1024**3

_METADATA = wire.encode(wire.StreamMetadata())


def hostile_files(noise_size):
    """Each file's bytes by its name, and words that a clear answer to it has."""
    noise = random.Random(0).randbytes(noise_size)
    long_body = words(PacketType.PERIODIC_COUNTER_CAPTURE.word, 2**32 - 1) + bytes(8)
    declarations = packet(PacketType.TIMELINE_DIRECTORY, bytes([4, 8, 4]) + words(2**32 - 1))
    return {
        "a 4 GB length word": (_METADATA + long_body, "4,294,967,295 bytes"),
        "65,535 of every record": (_METADATA + _every_record(65_535), "the limit is 16,384"),
        "400 million pointers to one record": (_METADATA + _pointers(20_000, 20_000), "limit"),
        "16,000 pointers to the longest name": (
            _METADATA + _pointers(1, 16_000, "x" * wire.MAX_STRING_LENGTH),
            "T-DIR-UID-UNIQUE",
        ),
        "4 billion declarations": (_METADATA + declarations, "4,294,967,295 declarations"),
        "random bytes": (noise, "is no capture"),
        "zeros": (bytes(noise_size), "nothing but zeros"),
        "metadata, then random bytes": (_METADATA + noise, "is no header"),
        "metadata, then zeros": (_METADATA + bytes(noise_size), "is no header"),
    }


def _counter(uid, name):
    fixed = words(uid << 16 | uid, 0, 0, 0, 0x3FF0_0000, 32, 32, 0)  # The multiplier is 1.0.
    return fixed + string(name)


def _table(records, gap=0):
    """Pointers to records of one size, which start `gap` bytes after the table."""
    first, size = 4 * len(records) + gap, len(records[0])
    return words(*range(first, first + size * len(records), size))


def _every_record(count):
    """That many devices, counter sets and categories, and that many counters in the last."""
    named = [words(uid << 16, 8) + string(f"n{uid:05}") for uid in range(1, count + 1)]
    categories = [words(0, 12, 12) + string(f"c{number:05}") for number in range(count - 1)]
    categories.append(words(count << 16, 24, 12) + string("filled"))
    counters = [_counter(uid, f"k{uid:05}") for uid in range(count)]
    groups = [_table(each) + b"".join(each) for each in (named, named, categories, counters)]
    size = len(groups[0])
    fixed = words(count << 16, 24, count << 16, 24 + size, count << 16, 24 + 2 * size)
    return packet(PacketType.COUNTER_DIRECTORY, fixed + b"".join(groups))


def _pointers(to_category, to_counter, name="counter"):
    """Pointers to one category, which has pointers to one counter."""
    category = words(to_counter << 16, 20, 12) + string("one")
    category += words(4 * to_counter) * to_counter + _counter(0, name)
    fixed = words(0, 24, 0, 24, to_category << 16, 24)
    table = words(4 * to_category) * to_category
    return packet(PacketType.COUNTER_DIRECTORY, fixed + table + category)


def is_clear(run, words):
    """Whether a run of `pipeprof check` refused or failed the file, and said these words."""
    said = " ".join(run.output.split())
    return run.status in (1, 2) and words in said and "Traceback" not in said
