"""Decodes a whole stream, and carries on past what is malformed."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from pipeprof_ref.timeline import Timeline
from pipeprof_ref.wire import HEADER_SIZE, SPECIFIED_DECLARATIONS, ByteOrder, PacketType

from ._bulk_captures import capture_columns, well_formed_captures
from ._bulk_messages import BulkMessages
from ._model import Frames, Stream
from ._parsed import Parsed
from ._scan import likely_byte_order, scan

_BULK_FROM = 3000  # Below this many bytes, setting up costs more than the parsers take.
_PASSES = 4


def read_stream(
    data: bytes,
    byte_order: ByteOrder | None = None,
    *,
    bulk: bool | None = None,
    progress: Callable[[int], None] | None = None,
) -> Stream:
    """Decode a whole stream. Malformed input never raises: it is reported in the result.

    With `bulk`, NumPy decodes the well-formed timeline messages and periodic captures, and the
    Kaitai parsers get the rest. Without it they get everything. The result is the same, and by
    default the size decides. `progress` gets a count of bytes done, which rises to `len(data)`.
    """

    def in_pass(number: int) -> Callable[[int], None]:
        report = progress or (lambda _: None)
        return lambda offset: report((number * len(data) + offset) // _PASSES)

    byte_order = byte_order or likely_byte_order(data)
    bulk = len(data) >= _BULK_FROM if bulk is None else bulk
    found = scan(data, byte_order, bulk, in_pass(0))
    frames = found.frames
    messages = frames.are(PacketType.TIMELINE_MESSAGES)
    left = messages | frames.are(PacketType.PERIODIC_COUNTER_CAPTURE)
    parsed = Parsed(data, frames, byte_order)
    parsed.read(~left, in_pass(1))
    if not parsed.readers:
        left &= ~messages

    bulk_messages = None
    if bulk:
        bulk_captures = well_formed_captures(frames)
        left &= ~bulk_captures
        thread_id_size, rows = _as_specified(frames, messages, parsed)
        if len(rows):
            bulk_messages = BulkMessages(data, byte_order, thread_id_size)
            starts = frames.offset[rows] + HEADER_SIZE
            left[rows] = ~bulk_messages.take(starts, starts + frames.length_word[rows], in_pass(2))
    parsed.read(left, in_pass(3))

    timelines = [bulk_messages.timeline(parsed.stop)] if bulk_messages else []
    timeline = Timeline.merged([*timelines, *parsed.timelines()])
    if bulk:
        bulk_captures[frames.row_at(parsed.stop - 1) + 1 :] = False
        offsets, lengths = frames.offset[bulk_captures], frames.length_word[bulk_captures]
        captures = capture_columns(data, offsets, lengths, byte_order)
    else:
        captures = parsed.captures()
    in_pass(_PASSES)(0)
    return Stream(
        data,
        byte_order,
        frames,
        tuple(parsed.packets),
        captures,
        timeline,
        tuple(parsed.flaws),
        found.gaps,
        parsed.refusal or found.refusal,
    )


def _as_specified(
    frames: Frames, messages: NDArray[np.bool_], parsed: Parsed
) -> tuple[int, NDArray[np.intp]]:
    """Return a thread id size, and the rows of the message packets that NumPy can decode.

    Those packets have no header flags, and their directory is the specified one with that size.
    """
    sizes = [
        reader.directory.thread_id_size
        if len(reader.specified_ids) == len(SPECIFIED_DECLARATIONS)
        and reader.directory.guid_size == 8
        else 0
        for reader in parsed.readers
    ]
    size = next((size for size in sizes if size in (4, 8)), None)
    rows = np.flatnonzero(messages)
    if size is None:
        return 0, rows[:0]
    directories = np.searchsorted(parsed.directory_offsets[1:], frames.offset[rows])
    has_no_flags = frames.length_word[rows] >> 24 == 0
    return size, rows[(np.array(sizes) == size)[directories] & has_no_flags]
