"""The rules for the timestamps of samples."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from pipeprof_conformance.judging.observations import (
    Breach,
    Held,
    NotApplicable,
    Observations,
    check_all,
)
from pipeprof_conformance.model.thresholds import (
    CLOCK_SLACK,
    CLOCK_TOLERANCE,
    COARSEST_TICK,
    DRIFT,
    FRESH_ROUND,
    MOST_SAMPLES_IN_A_ROUND,
    SAMPLES_FOR_A_UNIT,
    TIME_FOR_A_UNIT,
    WRONG_UNIT,
)
from pipeprof_conformance.support.text import plural, seconds
from pipeprof_conformance.target.trace import TargetTrace
from pipeprof_conformance.target.trace.spans import SelectionSpan, running_spans, spans

from .registry import rule


@rule("T-CAP-TIME", hidden_by=("T-CAP-ORDER",))
def advance_in_nanoseconds(trace: TargetTrace) -> Observations:
    yield from (found := list(_in_each_span(trace)))
    if not any(isinstance(each, Breach) for each in found):
        yield from _across_stops(trace)


def _in_each_span(trace: TargetTrace) -> Observations:
    periods = {one.start: other.period for one, other in pairwise(spans(trace)) if other.uids}
    for span in running_spans(trace):
        # The last rounds before an echo can be early ones, at the next selection's period.
        period = min(span.period, periods.get(span.start, span.period))
        if len(span.rows) > SAMPLES_FOR_A_UNIT and len(span.rows) * period > TIME_FOR_A_UNIT:
            yield from _advance(trace, span, period)


def _advance(trace: TargetTrace, span: SelectionSpan, period: int) -> Observations:
    """Check that the timestamps in a span advance as fast as time does."""
    # A backend can report old samples, or several at once, so one counter that passes is enough.
    captures, timed = trace.stream.captures, trace.setting.timed
    too_slow, too_fast = [], []
    for uid, all_rows in span.rows_by_counter(captures):
        rows = all_rows[1:]  # The first capture can belong to an earlier selection.
        if len(rows) < SAMPLES_FOR_A_UNIT:
            continue
        times, (start, stop) = captures.timestamp[rows], captures.offset[rows[[0, -1]]].tolist()
        stamped, passed = int(times.max()) - int(times.min()), (len(rows) - 1) * period
        if timed:
            passed = min(passed, _time_reading(trace, *map(trace.target.time_of, (start, stop))))
        if passed < TIME_FOR_A_UNIT:
            continue
        samples = f"{plural(len(rows), 'sample')} of counter {uid}"
        expected = f"expected the timestamps of {samples} to advance by about {seconds(passed)}"
        breach = Breach(
            f"{expected}, and they advance by {seconds(stamped)}",
            stop,
            position=stop + 8,
            kind="clock-too-slow" if stamped < passed else "clock-too-fast",
        )
        # In a file, only the period says how much time passed.
        least = passed / CLOCK_TOLERANCE
        least = least - COARSEST_TICK if timed else least / MOST_SAMPLES_IN_A_ROUND
        since_selected = trace.target.time_of(stop) - _first_selection_sent(trace, span)
        most = since_selected * (1 + DRIFT) + COARSEST_TICK
        if timed and stamped > most + span.period:
            too_fast.append(breach)
        elif stamped < least:
            window = (trace.target.time_of(start), trace.target.time_of(stop))
            too_slow.append(
                replace(breach, window=window if timed and stamped * WRONG_UNIT > passed else None)
            )
        else:
            yield Held()
            return
    yield from (too_slow or too_fast)[:1]


def _time_reading(trace: TargetTrace, start: int, stop: int) -> int:
    """The time between two arrivals without the host's pauses, in which old samples waited."""
    pauses = (min(end or stop, stop) - max(begin, start) for begin, end in trace.ending.pauses)
    return stop - start - sum(max(each, 0) for each in pauses)


def _across_stops(trace: TargetTrace) -> Observations:
    """Check that the clock runs on while capture is off, or is at another period."""
    if not trace.setting.timed:
        return
    for before, after in pairwise(e for e in running_spans(trace) if len(e.rows) >= FRESH_ROUND):
        shared = sorted(before.uids & after.uids)
        found = (each for uid in shared for each in _across(trace, before, after, uid))
        first = next(found, None)
        if isinstance(first, Breach) and all(isinstance(each, Breach) for each in found):
            yield first  # Only if no counter passes.


def _across(
    trace: TargetTrace, before: SelectionSpan, after: SelectionSpan, uid: int
) -> Observations:
    """Compare a counter's last sample under one selection with its last under a later selection."""
    captures, time_of = trace.stream.captures, trace.target.time_of
    rows = [span.rows_with(captures, uid) for span in (before, after)]
    if any(len(set(map(time_of, captures.offset[each].tolist()))) < FRESH_ROUND for each in rows):
        return
    last = [each[-1] for each in rows]
    start, stop = captures.offset[last].tolist()
    first, second = captures.timestamp[last].tolist()
    # A sample is taken after its selection is sent, and before it arrives.
    least = after.asked - time_of(start)
    most = time_of(stop) - _first_selection_sent(trace, before)
    if second - first < least * (1 - DRIFT) - COARSEST_TICK:
        expected, kind = f"at least {seconds(least)}", "clock-too-slow"
    elif second - first > most * (1 + DRIFT) + COARSEST_TICK:
        expected, kind = f"at most {seconds(most)}", "clock-too-fast"
    else:
        yield Held(0)
        return
    expected = (
        f"the timestamps of counter {uid} to advance by {expected} from one selection to the next"
    )
    message = f"expected {expected}, and they advance by {seconds(second - first)}"
    yield Breach(message, stop, position=stop + 8, kind=kind)


def _first_selection_sent(trace: TargetTrace, span: SelectionSpan) -> int:
    """When the first selection was sent, before which no sample was asked for."""
    selections = (each for each in trace.commands if each.selection and each.kind == "select")
    return next((each.sent for each in selections if each.sent < span.since), 0)


@rule("T-CAP-CLOCK")
def monotonic_clock(trace: TargetTrace) -> Observations:
    captures = trace.stream.captures
    if trace.setting.remote:
        yield NotApplicable("the target's clocks can't be read from here")
    if trace.setting.remote or not trace.setting.clocks or not len(captures):
        return
    writes = np.searchsorted(trace.target.ends, captures.offset, "right")
    arrived, stamps = np.array(trace.target.times, float)[writes], captures.timestamp.astype(float)
    # A sample is stamped after the test began, and before it arrives.
    wrong = min(
        (
            np.flatnonzero((stamps < zero - CLOCK_SLACK) | (stamps > zero + arrived + CLOCK_SLACK))
            for zero in map(float, trace.setting.clocks)
        ),
        key=len,
    )

    def breach(row: int) -> Breach:
        now, offset = trace.setting.clocks[0] + int(arrived[row]), int(captures.offset[row])
        message = f"expected a monotonic time of about {now} ns, and got {captures.timestamp[row]}"
        return Breach(message, offset, position=offset + 8, kind="other-clock")

    yield from check_all(len(captures), wrong, breach)
