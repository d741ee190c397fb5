"""Decodes a whole stream, and carries on past what is malformed.

The stream is gone through twice: once to find its packets, and once to decode them, a batch at a
time. Neither holds more than a few megabytes of its bytes.
"""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from itertools import chain, pairwise

import numpy as np
from numpy.typing import NDArray

from pipeprof_ref.timeline import Timeline, TimelineBuilder
from pipeprof_ref.wire import HEADER_SIZE, SPECIFIED_DECLARATIONS, ByteOrder, PacketType

from ._bulk_captures import BulkCaptures, well_formed
from ._bulk_messages import read_messages
from ._model import PER_JOB_CAPTURES, Bytes, Frames, Stream
from ._parsed import Parsed
from ._scan import likely_byte_order, scan

BATCH_BYTES = 4 * 1024 * 1024
"""The packets that start within this many bytes are decoded together."""

_BULK_FROM = 3000  # Below this many bytes, setting up costs more than the parsers take.
_PASSES = 3


def read_stream(
    data: Bytes,
    byte_order: ByteOrder | None = None,
    *,
    bulk: bool | None = None,
    compact: bool = False,
    progress: Callable[[int], None] | None = None,
) -> Stream:
    """Decode a whole stream. Malformed input never raises: it is reported in the result.

    NumPy decodes the well-formed periodic captures and, with `bulk`, timeline messages. The Kaitai
    parsers get the rest. The result is the same either way, and by default the size decides.
    `progress` gets a count of bytes done, which rises to `len(data)`.

    With `compact`, well-formed per-job captures are only in `frames`, which saves memory.
    """
    batches = read_batches(data, byte_order, bulk=bulk, compact=compact, progress=progress)
    if len(data) <= BATCH_BYTES:
        return list(batches)[-1][0]
    builder, adding = TimelineBuilder(), deque[Future[None]]()
    with ThreadPoolExecutor(1) as thread:  # It adds a batch while the next is decoded.
        for stream, end in batches:
            adding.append(thread.submit(builder.add, stream.timeline, end / len(data)))
            if len(adding) > 2:
                adding.popleft().result()
    for each in adding:
        each.result()
    return replace(stream, timeline=builder.timeline())


def read_batches(
    data: Bytes,
    byte_order: ByteOrder | None = None,
    *,
    bulk: bool | None = None,
    compact: bool = False,
    progress: Callable[[int], None] | None = None,
) -> Iterator[tuple[Stream, int]]:
    """As `read_stream`, but give the stream at least once on the way, with the offset that was reached.

    Its timeline is then only that of the latest batch, so the caller decides what is kept.
    """

    def in_pass(number: int) -> Callable[[int], None]:
        report = progress or (lambda _: None)
        return lambda offset: report((number * len(data) + offset) // _PASSES)

    byte_order = byte_order or likely_byte_order(data)
    bulk = len(data) >= _BULK_FROM if bulk is None else bulk
    frames, gaps, refusal = scan(data, byte_order, bulk, in_pass(0))
    messages = frames.are(PacketType.TIMELINE_MESSAGES)
    columns = messages | frames.are(PacketType.PERIODIC_COUNTER_CAPTURE)
    parsed = Parsed(data, frames, byte_order)
    skipped = columns | well_formed(frames, *PER_JOB_CAPTURES) if compact else columns
    parsed.read(np.flatnonzero(~skipped), in_pass(1))
    if not parsed.readers:
        columns &= ~messages

    batches = _Batches(parsed, columns, bulk)
    timelines = batches.timelines(in_pass(2))
    first = next(timelines, None) or (Timeline.from_messages([]), len(data))
    for timeline, end in chain([first], timelines):
        packets, flaws = tuple(parsed.packets), tuple(parsed.flaws)
        captures = batches.captures.before(min(end, parsed.stop))
        refusal = parsed.refusal or refusal
        yield (
            Stream(data, byte_order, frames, packets, captures, timeline, flaws, gaps, refusal),
            end,
        )
    in_pass(_PASSES)(0)


class _Batches:
    """Decodes the `wanted` packets: in bulk where that is possible, and else by the parsers."""

    def __init__(self, parsed: Parsed, wanted: NDArray[np.bool_], bulk: bool) -> None:
        self._data, self._parsed = parsed.data, parsed
        self._frames = frames = parsed.frames
        is_capture = well_formed(frames, PacketType.PERIODIC_COUNTER_CAPTURE)
        self.captures = BulkCaptures(frames, is_capture, parsed.byte_order)
        self._wanted = wanted & ~is_capture
        self._thread_id_size, self._is_specified = _as_specified(frames, parsed)
        self._is_specified &= bulk

    def timelines(self, progress: Callable[[int], None]) -> Iterator[tuple[Timeline, int]]:
        """Yield each batch's timeline and the offset at which it ends, and fill `captures`."""
        offsets, parsed = self._frames.offset, self._parsed
        starts = offsets.searchsorted(range(0, len(self._data) + BATCH_BYTES, BATCH_BYTES)).tolist()
        for rows in (slice(first, stop) for first, stop in pairwise(starts) if first < stop):
            if offsets[rows.start] >= parsed.stop:
                return
            timeline, left = self._in_bulk(rows)
            parsed.read(left, progress)
            if offsets[rows.stop - 1] >= parsed.stop:  # A limit was reached within this batch.
                timeline, _ = self._in_bulk(slice(rows.start, offsets.searchsorted(parsed.stop)))
            progress(end := self._end_of(rows))
            yield Timeline.merged([*timeline, parsed.take_timeline()]), end

    def _in_bulk(self, rows: slice) -> tuple[list[Timeline], NDArray[np.intp]]:
        """Return the timeline that NumPy can decode, if any, and the rows that it leaves."""
        frames, base = self._frames, int(self._frames.offset[rows.start])
        data, left = self._data[base : self._end_of(rows)], self._wanted[rows].copy()
        self.captures.fill(data, base)
        timelines = []
        if len(some := np.flatnonzero(self._is_specified[rows])):
            starts = frames.offset[rows][some] + (HEADER_SIZE - base)
            ends = starts + frames.length_word[rows][some]
            timeline, is_taken = read_messages(
                data, base, starts, ends, self._parsed.byte_order, self._thread_id_size
            )
            timelines, left[some] = [timeline], ~is_taken
        return timelines, np.flatnonzero(left) + rows.start

    def _end_of(self, rows: slice) -> int:
        last = self._frames.header(rows.stop - 1)
        return int(self._frames.offset[rows.stop - 1]) + last.size + last.body_length


def _as_specified(frames: Frames, parsed: Parsed) -> tuple[int, NDArray[np.bool_]]:
    """Return a thread id size, and a mask of the message packets that NumPy can decode.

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
    if size is None:
        return 0, np.zeros(len(frames), np.bool_)
    firsts = [0, *frames.offset.searchsorted(parsed.directory_offsets[1:]), len(frames)]
    has_size = np.repeat(np.array(sizes) == size, np.diff(firsts))
    has_no_flags = frames.length_word < 1 << 24
    return size, frames.are(PacketType.TIMELINE_MESSAGES) & has_size & has_no_flags
