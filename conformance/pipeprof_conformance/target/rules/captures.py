"""The rules for periodic captures that a capture file is enough to judge."""

from collections import Counter
from collections.abc import Iterator
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from pipeprof_conformance.judging.observations import (
    Breach,
    Held,
    Observations,
    Undecided,
    check_all,
    kind_name,
)
from pipeprof_conformance.model.thresholds import (
    CLOSE_SAMPLES,
    MOST_SAMPLES_IN_A_ROUND,
    PERIODS_AFTER_STOP,
    SHARE_OF_CLOSE_SAMPLES,
)
from pipeprof_conformance.support.text import numbers
from pipeprof_conformance.target.trace import TargetTrace, once_per_trace
from pipeprof_conformance.target.trace.alignment import ECHO
from pipeprof_conformance.target.trace.spans import SelectionSpan, spans
from pipeprof_ref.stream import Captures
from pipeprof_ref.wire import PacketType

from .registry import rule

_CAPTURES_AT_A_TIME = 16_384  # Sorting all samples at once would take several times their room.

_CAPTURES = (
    PacketType.PERIODIC_COUNTER_CAPTURE,
    PacketType.PER_JOB_COUNTER_CAPTURE_BEFORE,
    PacketType.PER_JOB_COUNTER_CAPTURE_AFTER,
)


@rule("T-CAP-LAYOUT")
def layout(trace: TargetTrace) -> Observations:
    stream, per_job = trace.stream, _CAPTURES[1:]
    last = stream.refusal.offset if stream.refusal else len(stream.data)
    read = sum(int(stream.frames.offsets_of(each).searchsorted(last, "right")) for each in per_job)
    yield Held(len(stream.captures) + read - len(trace.flaws(*per_job)))
    for flaw in trace.flaws(*_CAPTURES):
        kind = kind_name(flaw.header.label, flaw.kind)
        yield Breach(flaw.reason, flaw.offset, position=flaw.offset + 4, kind=kind)


@rule("T-CAP-ORDER")
def time_order(trace: TargetTrace) -> Observations:
    captures = trace.stream.captures
    times = captures.timestamp
    is_sampled = np.zeros(1 << 16, np.bool_)
    is_sampled[captures.uid] = True
    repeats = len(captures.uid) - int(np.count_nonzero(is_sampled))
    if (times[1:] >= times[:-1]).all():
        yield Held(repeats)
        return

    def breach(step: NDArray[np.intp]) -> Breach:
        uid, before, row = step
        offset = int(captures.offset[row])
        message = f"expected counter {uid} at {times[before]} ns or later, and got {times[row]}"
        return Breach(message, offset, position=offset + 8, kind="back-in-time")

    yield from check_all(repeats, _steps_back(captures), breach)


def _steps_back(captures: Captures) -> NDArray[np.intp]:
    """For each capture that goes back in time: a uid, that counter's previous row, and this row."""
    times, latest, steps = captures.timestamp, np.full(1 << 16, -1), []
    for start in range(0, len(captures), _CAPTURES_AT_A_TIME):
        first = captures.first[start : start + _CAPTURES_AT_A_TIME + 1]
        order = np.argsort(uids := captures.uid[first[0] : first[-1]], kind="stable")
        rows = np.repeat(np.arange(start, start + len(first) - 1), np.diff(first))
        uids, rows = uids[order], rows[order]
        same, before = np.flatnonzero(uids[1:] == uids[:-1]), latest[uids]
        before[same + 1] = rows[same]
        latest[uids] = rows
        back = np.flatnonzero((before >= 0) & (times[rows] < times[before]))
        back = back[np.unique(rows[back], return_index=True)[1]]
        steps.append(np.stack([uids[back], before[back], rows[back]], axis=1))
    return np.concatenate(steps)


@rule("T-CAP-SELECTED")
def only_selected(trace: TargetTrace) -> Observations:
    parts = spans(trace)
    for index, span in enumerate(parts):
        if span.rows and (span.uids or not index):
            yield from _check_span(trace, parts, index)


@rule("T-SEL-STOP")
def stops(trace: TargetTrace) -> Observations:
    parts = spans(trace)
    stopped: SelectionSpan | None = None
    for index, span in enumerate(parts[1:], 1):
        if span.uids or not span.echo:
            stopped = None
            continue
        if span.rows:
            yield from _check_span(trace, parts, index)
        if parts[index - 1].uids:
            stopped, period = span, parts[index - 1].period
        # In a live test, capture is seen to stop only once several rounds have failed to come.
        if stopped and (
            not trace.setting.timed or span.until - stopped.since >= PERIODS_AFTER_STOP * period
        ):
            yield Held()
            stopped = None


def _check_span(trace: TargetTrace, parts: list[SelectionSpan], index: int) -> Observations:
    captures, span = trace.stream.captures, parts[index]
    rows = _rows_beyond(captures, span, span.uids)
    if len(rows):
        rows = _without(rows, np.fromiter(_stale_rows(trace, parts, index, rows[-1]), np.intp))
    if len(rows):
        rows = _without(rows, _early_rows(trace, parts, index))
    if len(rows) and (trace.why_unread() or span.echo is None or _lost_an_echo(trace)):
        yield Undecided(trace.why_unread() or "an echo is missing or malformed")
        return

    def breach(row: int) -> Breach:
        if span.uids:
            kind = "unselected-counter"
            expected = f"only the selected uids {numbers(sorted(span.uids))}"
        elif index:
            kind, expected = "capture-after-stop", "at most one more round after the stop"
        else:
            kind, expected = "capture-before-echo", "no capture before an echo"
        got = numbers(sorted(_uids(captures, row) - span.uids))
        return Breach(
            f"expected {expected}, and got samples of {got}", int(captures.offset[row]), kind=kind
        )

    yield from check_all(len(span.rows) if span.uids else 0, rows, breach)


def _without(rows: NDArray[np.intp], others: NDArray[np.intp]) -> NDArray[np.intp]:
    """The `rows` that aren't among `others`. Both are in order."""
    return (
        rows[others.take(others.searchsorted(rows), mode="clip") != rows] if len(others) else rows
    )


@once_per_trace
def _lost_an_echo(trace: TargetTrace) -> bool:
    unanswered = (each for each in trace.exchanges if ECHO in each.missing)
    return any(each.confirmed or trace.is_overdue(each.command) for each in unanswered)


def _uids(captures: Captures, row: int) -> set[int]:
    return set(captures.uid[captures.first[row] : captures.first[row + 1]].tolist())


def _rows_beyond(captures: Captures, span: SelectionSpan, uids: frozenset[int]) -> NDArray[np.intp]:
    """The captures of a span that hold a counter besides these. With no uids, all of them."""
    if not uids:
        return np.arange(span.rows.start, span.rows.stop)
    return span.rows_where(captures, _all_but(uids)[captures.uid[span.samples(captures)]])


@lru_cache(maxsize=32)
def _all_but(uids: frozenset[int]) -> NDArray[np.bool_]:
    """A table by uid, which is True for every uid except `uids`."""
    is_other = np.ones(1 << 16, np.bool_)
    is_other[list(uids)] = False
    return is_other


def _early_rows(trace: TargetTrace, parts: list[SelectionSpan], index: int) -> NDArray[np.intp]:
    """The captures of this span that can be early rounds of the next selection."""
    captures, span = trace.stream.captures, parts[index]
    if index + 1 < len(parts):
        coming = parts[index + 1].uids
    else:  # The next echo may be on its way.
        pending = [each.command.selection for each in trace.exchanges if ECHO in each.missing]
        coming = frozenset(uid for each in pending if each for uid in each.uids)
    if not coming:
        return np.zeros(0, np.intp)
    rows = np.arange(span.rows.start, span.rows.stop)
    if trace.setting.timed:
        rows = rows[captures.offset[rows] >= trace.target.length_at(span.until)]
    else:  # A file doesn't show when the selection was sent, but its echo had a deadline.
        earliest = max(int(captures.timestamp[rows[-1]]) - trace.transcript.deadline, 0)
        rows = rows[captures.timestamp[rows] >= earliest]
    return _without(rows, _rows_beyond(captures, span, span.uids | coming))


def _stale_rows(
    trace: TargetTrace, parts: list[SelectionSpan], index: int, last: int
) -> Iterator[int]:
    """This span's captures up to `last` that can be the one stale round of an earlier selection."""
    captures, span = trace.stream.captures, parts[index]
    oldest = max(index - 2, 0)
    while oldest and not (parts[oldest].rows or parts[oldest + 1].rows):
        oldest -= 1  # When selections come fast, a round can outlast several.
    earlier = parts[oldest:index]
    if legal := span.uids.union(*(each.uids for each in earlier)):
        one_round = _one_round(captures, range(span.rows.start, last + 1), earlier)
        yield from (row for row in one_round if _uids(captures, row) <= legal)


def _one_round(captures: Captures, rows: range, selections: list[SelectionSpan]) -> Iterator[int]:
    """The first of `rows`, up to where a counter comes more often than one round allows."""
    per_round = cache(lambda uid: _per_round(captures, uid, selections))
    seen_so_far: Counter[int | None] = Counter()
    first_time: dict[int | None, int] = {}

    def begins_another(uid: int | None, time: int) -> bool:
        seen_so_far[uid] += 1
        since_first = time - first_time.setdefault(uid, time)
        if seen_so_far[uid] == 1 or seen_so_far[uid] <= per_round(uid):
            return False
        if per_round(uid) == 1:
            return True
        # A rate of several is rough, and a short selection shows none. So the times must agree.
        period = max((each.period for each in selections if uid in each.uids), default=0)
        stands_still = not since_first and seen_so_far[uid] > MOST_SAMPLES_IN_A_ROUND
        return abs(since_first) >= period or stands_still

    for row in rows:
        uids: list[int | None] = [*_uids(captures, row)] or [None]
        if any(begins_another(uid, int(captures.timestamp[row])) for uid in uids):
            return
        yield row


def _per_round(captures: Captures, uid: int | None, selections: list[SelectionSpan]) -> int:
    """How many samples of a counter came in each period while it was selected, or 0 if unknown."""
    most = 0
    for span in selections:
        if uid is None or uid not in span.uids:
            continue
        if len(times := captures.timestamp[span.rows_with(captures, uid)]) > 2:
            times = times[min(len(times) // 2, len(times) - 3) :]  # The first can be stale ones.
            per_period = span.period * (len(times) - 1) / max(int(times.max() - times.min()), 1)
            if per_period <= MOST_SAMPLES_IN_A_ROUND:
                # A stall or a coarse clock lowers the rate, but leaves some samples close together.
                is_close = np.diff(times) <= CLOSE_SAMPLES * span.period
                has_several = np.mean(is_close) >= SHARE_OF_CLOSE_SAMPLES
                most = max(most, round(per_period), 2 if has_several else 1)
    return most
