"""Periodic captures, as far as a capture file shows them."""

from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np

from pipeprof_conformance.describe import numbers
from pipeprof_conformance.judge.alignment import ECHO
from pipeprof_conformance.judge.conversation import Conversation
from pipeprof_conformance.judge.spans import Span, spans
from pipeprof_conformance.judge.tally import Breach, Tally
from pipeprof_ref.stream import Captures
from pipeprof_ref.wire import PacketType, PerJobCounterCapture

from .registry import rule

MOST_SAMPLES_IN_A_ROUND = 64
"""Of one counter. A backend can report several timestamps each time that it is polled."""

_CAPTURES = (
    PacketType.PERIODIC_COUNTER_CAPTURE,
    PacketType.PER_JOB_COUNTER_CAPTURE_BEFORE,
    PacketType.PER_JOB_COUNTER_CAPTURE_AFTER,
)


@rule("T-CAP-LAYOUT")
def layout(seen: Conversation, tally: Tally) -> None:
    tally.held(len(seen.stream.captures) + len(seen.stream.all_of(PerJobCounterCapture)))
    for flaw in seen.flaws(*_CAPTURES):
        tally.broken(Breach(flaw.reason, flaw.offset, position=flaw.offset + 4))


@rule("T-CAP-ORDER")
def time_order(seen: Conversation, tally: Tally) -> None:
    captures = seen.stream.captures
    times = captures.timestamp
    repeats = len(captures.uid) - np.count_nonzero(np.bincount(captures.uid))
    if (times[1:] >= times[:-1]).all():
        tally.held(int(repeats))
        return
    order = np.argsort(captures.uid, kind="stable")
    uids, rows = captures.uid[order], captures.rows_of(order)
    back = np.flatnonzero((uids[1:] == uids[:-1]) & (times[rows[1:]] < times[rows[:-1]]))
    _, once_per_capture = np.unique(rows[back + 1], return_index=True)

    def breach(index: int) -> Breach:
        before, row, offset = rows[index], rows[index + 1], int(captures.offset[rows[index + 1]])
        message = (
            f"expected counter {uids[index]} at {times[before]} ns or later, and got {times[row]}"
        )
        return Breach(message, offset, position=offset + 8)

    tally.check_all(int(repeats), back[once_per_capture], breach)


@rule("T-CAP-SELECTED")
def only_selected(seen: Conversation, tally: Tally) -> None:
    parts = spans(seen)
    for index, span in enumerate(parts):
        if span.rows and (span.uids or not index):
            _check_span(seen, parts, index, tally)


@rule("T-SEL-STOP")
def stops(seen: Conversation, tally: Tally) -> None:
    parts = spans(seen)
    stopped: Span | None = None
    for index, span in enumerate(parts[1:], 1):
        if span.uids or not span.echo:
            stopped = None
            continue
        if span.rows:
            _check_span(seen, parts, index, tally)
        if parts[index - 1].uids:
            stopped, period = span, parts[index - 1].period
        # Live, it has been seen to stop only once several rounds have failed to come.
        if stopped and (not seen.setting.timed or span.until - stopped.since >= 4 * period):
            tally.held()
            stopped = None


def _check_span(seen: Conversation, parts: list[Span], index: int, tally: Tally) -> None:
    captures, span = seen.stream.captures, parts[index]
    samples = span.samples(captures)
    is_selected = np.zeros(1 << 16, np.bool_)
    is_selected[list(span.uids)] = True
    if span.uids:
        strays = np.flatnonzero(~is_selected[captures.uid[samples]]) + samples.start
        rows = np.unique(captures.rows_of(strays))
    else:
        rows = np.arange(span.rows.start, span.rows.stop)
    if len(rows):
        rows = np.setdiff1d(rows, list(_racing_rows(seen, parts, index)), assume_unique=True)
    if len(rows) and (reason := seen.damage() or _unknown_selection(seen, span)):
        tally.unsure(reason)
        return

    def breach(row: int) -> Breach:
        if span.uids:
            expected = f"only the selected uids {numbers(sorted(span.uids))}"
        else:
            expected = (
                "at most one more round after the stop" if index else "no capture before an echo"
            )
        got = numbers(sorted(_uids(captures, row)))
        return Breach(f"expected {expected}, and got a capture of {got}", int(captures.offset[row]))

    tally.check_all(len(span.rows) if span.uids else 0, rows, breach)


def _unknown_selection(seen: Conversation, span: Span) -> str:
    unanswered = (each for each in seen.served if ECHO in each.missing)
    is_lost = any(each.confirmed or seen.is_overdue(each.command) for each in unanswered)
    return "an echo is missing or malformed" if is_lost or span.echo is None else ""


def _uids(captures: Captures, row: int) -> set[int]:
    return set(captures.uid[captures.first[row] : captures.first[row + 1]].tolist())


def _racing_rows(seen: Conversation, parts: list[Span], index: int) -> Iterator[int]:
    """The captures of this span that a legal race with a neighbouring selection accounts for."""
    captures, span = seen.stream.captures, parts[index]
    oldest = max(index - 2, 0)
    while oldest and not (parts[oldest].rows or parts[oldest + 1].rows):
        oldest -= 1  # When selections come fast, a round can outlast several.
    races = [(parts[oldest:index], span.rows), (parts[index + 1 : index + 2], span.rows[::-1])]
    for neighbours, rows in races:
        legal = span.uids.union(*(each.uids for each in neighbours))
        if index == len(parts) - 1 and not neighbours:  # The next echo may be on its way.
            pending = [each.command.selection for each in seen.served if ECHO in each.missing]
            legal = legal.union(*(each.uids for each in pending if each))
        if legal:
            one_round = _one_round(captures, rows, neighbours)
            yield from (row for row in one_round if _uids(captures, row) <= legal)


def _one_round(captures: Captures, rows: Iterable[int], selections: list[Span]) -> Iterator[int]:
    """The first of `rows`, up to where a counter comes more often than one round allows."""
    seen_so_far: Counter[int | None] = Counter()
    for row in rows:
        uids: list[int | None] = [*_uids(captures, row)] or [None]
        seen_so_far.update(uids)
        repeated = (uid for uid in uids if seen_so_far[uid] > 1)
        if any(seen_so_far[uid] > _per_round(captures, uid, selections) for uid in repeated):
            return
        yield row


def _per_round(captures: Captures, uid: int | None, selections: list[Span]) -> int:
    """How many samples of a counter came in each period, while it was selected."""
    most = 1
    for span in selections:
        if uid is None or uid not in span.uids:
            continue
        if len(times := captures.timestamp[span.rows_with(captures, uid)]) > 2:
            per_period = span.period * (len(times) - 1) / max(int(times.max() - times.min()), 1)
            if per_period <= MOST_SAMPLES_IN_A_ROUND:
                most = max(most, round(per_period))
    return most
