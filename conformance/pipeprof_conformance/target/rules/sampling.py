"""The rules for periodic captures that need their times of arrival."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from pipeprof_conformance.judging.observations import (
    Breach,
    Held,
    Observations,
    Undecided,
)
from pipeprof_conformance.model.thresholds import (
    CLOCK_TOLERANCE,
    MOST_SELECTED,
    RATE_PERIODS,
    RATE_TIME,
    RATE_TOLERANCE,
    ROUNDS_TO_SPARE,
    SHARE_RESTARTED,
    SHORTEST_MEASURED_PERIOD,
    SLOW_PERIOD,
    SLOW_ROUNDS_TO_SPARE,
    STEADY_ROUNDS,
    WITH_THE_ECHO,
)
from pipeprof_conformance.support.text import numbers, seconds
from pipeprof_conformance.target.trace import TargetTrace
from pipeprof_conformance.target.trace.spans import SelectionSpan, running_spans, spans
from pipeprof_ref.wire import PacketType

from .registry import rule


@rule("T-CAP-COMPLETE")
def every_counter_sampled(trace: TargetTrace) -> Observations:
    if not trace.setting.timed:
        return
    longest = 0
    for span in running_spans(trace):
        # Waiting out an earlier, longer period is the business of T-SEL-PROMPT.
        has_taken_over = len(span.rows_with(trace.stream.captures, min(span.uids))) > STEADY_ROUNDS
        waited_out, longest = (
            max(longest, span.period),
            span.period if has_taken_over else max(longest, span.period),
        )
        start = max(span.since, span.last_asked, trace.excused_until(span.until))
        last = _last_arrivals(trace, span)
        limit = span.until - trace.transcript.deadline - longest
        silent = sorted(uid for uid in span.uids if max(last.get(uid, 0), start) <= limit)
        if silent and (why_unread := trace.why_unread(PacketType.PERIODIC_COUNTER_CAPTURE)):
            yield Undecided(why_unread)
        elif silent:
            since = max(start, *(last.get(uid, 0) for uid in silent))
            got = f"none came for {numbers(silent)} in {seconds(span.until - since)}"
            got += _commands_around(trace, span, since) if last else ""
            message = f"expected samples of every echoed counter, and {got}"
            yield Breach(message, span.start, window=(since, span.until), kind="missing-samples")
        elif late := _late_sample(trace, span, waited_out):
            yield late
        elif not (unsampled := sorted(span.uids - last.keys())):
            yield Held()
        elif span.stop == len(trace.stream.data) and longest <= SLOW_PERIOD:
            yield trace.not_yet(f"the uids {numbers(unsampled)} aren't sampled yet")


def _late_sample(trace: TargetTrace, span: SelectionSpan, period: int) -> Breach | None:
    """The first sample that came past its deadline."""
    captures, limit = trace.stream.captures, trace.transcript.deadline + period
    for uid, rows in span.rows_by_counter(captures) if span.until - span.since > limit else ():
        offsets = captures.offset[rows].tolist()
        arrivals = [span.since, *map(trace.target.time_of, offsets)]
        for offset, (before, arrived) in zip(offsets, pairwise(arrivals), strict=True):
            if arrived - before <= limit or arrived > span.until:
                continue
            selections = (e.sent for e in trace.commands if e.selection and e.sent < arrived)
            if arrived - (since := max(before, trace.excused_until(arrived), *selections)) > limit:
                got = f"one of counter {uid} took {seconds(arrived - since)}"
                message = f"expected each sample within {seconds(limit)}, and {got}"
                return Breach(message, offset, window=(since, arrived), kind="missing-samples")
    return None


def _commands_around(trace: TargetTrace, span: SelectionSpan, time: int) -> str:
    """Words for the commands that were sent about when the samples ended."""
    start, stop = max(time - span.period, span.since), time + span.period
    sent = [str(each) for each in trace.commands if start <= each.sent <= stop]
    return f", from about when we sent {' and '.join(sent[-3:])}" if sent else ""


@rule("T-ACK-REPEAT")
def capture_outlasts_an_ack(trace: TargetTrace) -> Observations:
    """Rounds that came steadily up to a further ack, with nothing else sent, must go on."""
    acks = [each for each in pairwise(trace.exchanges) if each[1].row.requirement == "T-ACK-REPEAT"]
    if not (acks and trace.setting.timed) or trace.why_unread(PacketType.PERIODIC_COUNTER_CAPTURE):
        return
    for span in running_spans(trace):
        rounds = span.round_arrivals(trace)
        silent_since = max([*rounds[-1:], trace.excused_until(span.until)])
        if not rounds or span.until - silent_since < trace.transcript.deadline + span.period:
            continue
        for before, ack in ((one.command, other.command) for one, other in acks):
            is_steady = sum(before.sent < time < ack.sent for time in rounds) >= STEADY_ROUNDS
            is_alone = not any(
                ack.sent <= each.sent < span.until for each in trace.commands if each is not ack
            )
            if is_steady and is_alone and abs(rounds[-1] - ack.sent) <= STEADY_ROUNDS * span.period:
                message = "expected a further connection_ack to change nothing, and capture stopped"
                yield Breach(
                    message,
                    ack.frame.offset,
                    "host",
                    window=(ack.sent, span.until),
                    kind="capture-stopped",
                )


def _last_arrivals(trace: TargetTrace, span: SelectionSpan) -> dict[int, int]:
    """When the last sample of each counter came."""
    captures, samples = trace.stream.captures, span.samples(trace.stream.captures)
    uids, from_the_end = np.unique(captures.uid[samples][::-1], return_index=True)
    offsets = captures.offset[captures.rows_of(samples.stop - 1 - from_the_end)]
    return dict(zip(uids.tolist(), map(trace.target.time_of, offsets.tolist()), strict=True))


@rule("T-CAP-RATE")
def about_the_period(trace: TargetTrace) -> Observations:
    if not trace.setting.timed:
        return
    for span in running_spans(trace):
        if span.until - span.since < max(RATE_PERIODS * span.period, RATE_TIME):
            continue
        # A period that the machine's scheduling can swamp says nothing about the target.
        if span.period < trace.transcript.scaled(SHORTEST_MEASURED_PERIOD):
            continue
        if span.repeats * span.period > SHARE_RESTARTED * (span.until - span.since):
            continue
        if trace.ending.is_paused_within(span.asked, trace.target.time_of(span.stop)):
            continue
        intervals = [
            each
            for _, rows in span.rows_by_counter(trace.stream.captures)
            if (each := _interval(trace, span, rows[1:]))
        ]
        if not intervals:
            continue
        # A backend may report less often than it is polled, or several values each time. The
        # target's own counters do neither, and are sure to be there only if all were asked for.
        mean = min(intervals, key=lambda interval: abs(interval - span.period))
        is_excused = any(_lines_explain(trace, span, each) for each in {*intervals})
        if 1 / RATE_TOLERANCE <= mean / span.period <= RATE_TOLERANCE:
            yield Held()
        elif _asks_for_everything(trace, span) and not is_excused:
            message = f"expected a sample every {seconds(span.period)}, and one came every {seconds(mean)}"
            yield Breach(
                message,
                span.start,
                window=(span.since, span.until),
                kind="too-slow" if mean > span.period else "too-fast",
            )


def _lines_explain(trace: TargetTrace, span: SelectionSpan, mean: float) -> bool:
    """Whether samples can be this far apart only because they pause while a line is obeyed."""
    overlaps = (min(b, span.until) - max(a, span.since) for a, b in trace.excused_times)
    share = sum(each for each in overlaps if each > 0) / (span.until - span.since)
    return mean > span.period and mean * (1 - share) <= RATE_TOLERANCE * span.period


@rule("T-CAP-RATE")
def period_is_not_cut_short(trace: TargetTrace) -> Observations:
    """Check for too many rounds, which show even at a period too long or too short to measure."""
    captures = trace.stream.captures
    if not (trace.setting.timed and len(captures) and trace.counters):
        return
    for span in spans(trace):
        # A backend may report several values each time. The target's own counters don't.
        if not (span.period and span.uids and _asks_for_everything(trace, span)):
            continue
        # Stale rounds that come with the echo are the business of T-CAP-SELECTED.
        behind_echo = trace.target.length_at(span.since + WITH_THE_ECHO)
        # Once the next selection is sent, rounds can belong to it.
        limits = (behind_echo, min(span.stop, trace.target.length_at(span.until)))
        first, stop = np.searchsorted(captures.offset, limits)
        later = slice(captures.first[first], captures.first[stop])
        rounds = int(np.bincount(captures.uid[later], minlength=1 << 16)[list(span.uids)].min())
        asked = span.asked or span.since
        last = trace.target.time_of(int(captures.offset[stop - 1])) if rounds else asked
        # A stale round, the first, and the last before the target hangs up take no period.
        hangs_up = span.stop == len(trace.stream.data) and any(
            each.by == "target" for each in trace.ending.closes
        )
        at_once = SLOW_ROUNDS_TO_SPARE + hangs_up if span.period >= SLOW_PERIOD else ROUNDS_TO_SPARE
        if rounds > at_once + RATE_TOLERANCE * (last - asked) / span.period:
            got = f"{rounds} rounds came in {seconds(last - asked)}"
            message = f"expected a sample every {seconds(span.period)}, and {got}"
            yield Breach(message, span.start, window=(asked, last), kind="too-fast")
        else:
            yield Held(span.period >= SLOW_PERIOD and span.until - span.since >= RATE_TIME)


def _asks_for_everything(trace: TargetTrace, span: SelectionSpan) -> bool:
    """Whether the selection asked for all counters of the first directory, whatever was granted."""
    declared = trace.directories[0].packet.by_uid() if trace.directories else {}
    return len(declared.keys() & {*span.requested, *span.uids}) >= min(len(declared), MOST_SELECTED)


def _interval(trace: TargetTrace, span: SelectionSpan, rows: NDArray[np.intp]) -> float | None:
    """The mean time between the captures in these rows."""
    captures = trace.stream.captures
    if len(rows) < 2:
        return None
    first, last = (trace.target.time_of(int(captures.offset[row])) for row in (rows[0], rows[-1]))
    stamped = int(captures.timestamp[rows[-1]]) - int(captures.timestamp[rows[0]])
    # Timestamps are free of delays on the way. They are used unless they are plainly wrong.
    least, most = (last - first) / CLOCK_TOLERANCE, (span.until - span.since) * CLOCK_TOLERANCE
    return (stamped if stamped and least <= stamped <= most else last - first) / (len(rows) - 1)
