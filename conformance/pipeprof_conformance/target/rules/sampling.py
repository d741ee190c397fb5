"""Periodic captures, against the times at which they came."""

from itertools import pairwise

import numpy as np

from pipeprof_conformance.judging.observations import (
    Breach,
    Held,
    Observations,
    Undecided,
)
from pipeprof_conformance.judging.transcript import MILLISECOND, SECOND
from pipeprof_conformance.support.text import numbers, seconds
from pipeprof_conformance.target.trace import TargetTrace
from pipeprof_conformance.target.trace.spans import Span, running_spans
from pipeprof_ref.wire import PacketType

from .registry import rule

RATE_TOLERANCE = 1.5
RATE_PERIODS, RATE_TIME = 15, 700 * MILLISECOND
"""The rate is judged only over at least this many periods, and this long."""


@rule("T-CAP-COMPLETE")
def every_counter_sampled(trace: TargetTrace) -> Observations:
    if not trace.setting.timed:
        return
    longest = 0
    for span in running_spans(trace):
        # Waiting out an earlier, longer period is the business of T-SEL-PROMPT.
        longest = max(longest, span.period)
        start = max(span.since, trace.ending.resumed)
        last = _last_arrivals(trace, span)
        limit = span.until - trace.transcript.deadline - longest
        silent = sorted(uid for uid in span.uids if max(last.get(uid, 0), start) <= limit)
        if silent and (why_unread := trace.why_unread(PacketType.PERIODIC_COUNTER_CAPTURE)):
            yield Undecided(why_unread)
        elif silent:
            since = max(start, *(last.get(uid, 0) for uid in silent))
            got = f"none came for {numbers(silent)} in {seconds(span.until - since)}"
            message = f"expected samples of every echoed counter, and {got}"
            yield (Breach(message, span.start, window=(since, span.until)))
        elif not (unsampled := sorted(span.uids - last.keys())):
            yield Held()
        elif span.stop == len(trace.stream.data) and longest <= SECOND:
            yield trace.not_yet(f"the uids {numbers(unsampled)} aren't sampled yet")


@rule("T-ACK-REPEAT")
def capture_outlasts_an_ack(trace: TargetTrace) -> Observations:
    """Rounds that came steadily up to a further ack, with nothing else sent, must go on."""
    acks = [each for each in pairwise(trace.exchanges) if each[1].row.requirement == "T-ACK-REPEAT"]
    if not (acks and trace.setting.timed) or trace.why_unread(PacketType.PERIODIC_COUNTER_CAPTURE):
        return
    for span in running_spans(trace):
        rounds = span.round_arrivals(trace)
        if not rounds or span.until - rounds[-1] < trace.transcript.deadline + span.period:
            continue
        for before, ack in ((one.command, other.command) for one, other in acks):
            is_steady = sum(before.sent < time < ack.sent for time in rounds) >= 2
            is_alone = not any(
                ack.sent <= each.sent < span.until for each in trace.commands if each is not ack
            )
            if is_steady and is_alone and abs(rounds[-1] - ack.sent) <= 2 * span.period:
                message = "expected a further connection_ack to change nothing, and capture stopped"
                yield (Breach(message, ack.frame.offset, "host", window=(ack.sent, span.until)))


def _last_arrivals(trace: TargetTrace, span: Span) -> dict[int, int]:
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
        if span.period < trace.transcript.scaled(10 * MILLISECOND):
            continue
        intervals = [
            each for uid in sorted(span.uids)[:64] if (each := _interval(trace, span, uid))
        ]
        if not intervals:
            continue
        # A backend may report less often than it is polled, or several values each time. The
        # target's own counters do neither, and are sure to be there only if all are selected.
        mean = min(intervals, key=lambda interval: abs(interval - span.period))
        if 1 / RATE_TOLERANCE <= mean / span.period <= RATE_TOLERANCE:
            yield Held()
        elif len(span.uids) >= len(trace.counters):
            message = f"expected a sample every {seconds(span.period)}, and one came every {seconds(mean)}"
            yield (Breach(message, span.start, window=(span.since, span.until)))


def _interval(trace: TargetTrace, span: Span, uid: int) -> float | None:
    """The mean time between a counter's samples, from the second on."""
    captures = trace.stream.captures
    rows = span.rows_with(captures, uid)[1:]
    if len(rows) < 2:
        return None
    first, last = (trace.target.time_of(int(captures.offset[row])) for row in (rows[0], rows[-1]))
    stamped = int(captures.timestamp[rows[-1]]) - int(captures.timestamp[rows[0]])
    # Timestamps are free of delays on the way. They are used unless they are plainly wrong.
    is_plausible = (last - first) / 2 <= stamped <= 2 * (span.until - span.since)
    return (stamped if is_plausible and stamped else last - first) / (len(rows) - 1)
