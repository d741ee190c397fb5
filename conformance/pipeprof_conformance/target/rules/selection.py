"""The rules for the echoes of selections."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pipeprof_conformance.judging.observations import (
    NO_REPLY,
    Breach,
    Held,
    NotApplicable,
    Observations,
    Undecided,
    check_all,
    check_packet,
)
from pipeprof_conformance.model.thresholds import PROMPT_SELECTION
from pipeprof_conformance.support.text import numbers, seconds
from pipeprof_conformance.target.stressors import shortens_long_period
from pipeprof_conformance.target.trace import TargetTrace
from pipeprof_conformance.target.trace.alignment import ECHO
from pipeprof_conformance.target.trace.order import answered_out_of_turn
from pipeprof_conformance.target.trace.spans import SelectionSpan, running_spans
from pipeprof_ref.wire import PacketType, PeriodicCounterSelection, PerJobCounterSelection, decode

from .registry import rule


class _Echoed(NamedTuple):
    request: PeriodicCounterSelection
    echo: PeriodicCounterSelection
    offset: int


def _echoed(trace: TargetTrace) -> Iterator[_Echoed]:
    out_of_turn = answered_out_of_turn(trace)
    for index, each in enumerate(trace.exchanges):
        request, reply = each.command.selection, out_of_turn.get(index) or each.replies.get(ECHO)
        if request and reply and isinstance(reply.packet, PeriodicCounterSelection):
            yield _Echoed(request, reply.packet, reply.offset)


@rule("T-SEL-ECHO")
def well_formed_echoes(trace: TargetTrace) -> Observations:
    for flaw in trace.flaws(PacketType.PERIODIC_COUNTER_SELECTION):
        yield Breach(f"in the echo, {flaw.reason}", flaw.offset, kind="malformed-echo")


@rule("T-SEL-PER-JOB")
def well_formed_per_job_echoes(trace: TargetTrace) -> Observations:
    for flaw in trace.flaws(PacketType.PER_JOB_COUNTER_SELECTION):
        yield Breach(f"in the echo, {flaw.reason}", flaw.offset, kind="malformed-echo")


@rule("T-SEL-PER-JOB")
def per_job_echo_is_of_a_request(trace: TargetTrace) -> Observations:
    """A per-job echo is optional, so it may answer any request with the same object id."""
    echoes = trace.stream.all_of(PerJobCounterSelection)
    requests = [each for each in trace.commands if each.meant == "per_job"] if echoes else []
    if not requests or any(each.kind == "malformed" for each in requests):
        return
    asked: defaultdict[int, set[int]] = defaultdict(set)
    for request in (decode(each.frame) for each in requests):
        assert isinstance(request, PerJobCounterSelection)
        asked[request.object_id or 0].update(request.uids)
    for each in echoes:
        job, uids = each.packet.object_id or 0, set(each.packet.uids)
        if job not in asked and (job or uids):
            expected = f"the object id of a request, {numbers(sorted(asked))}"
            yield Breach(
                f"expected {expected}, and the echo has {job}", each.offset, kind="wrong-object-id"
            )
        elif unasked := sorted(uids - asked.get(job, set())):
            message = f"expected only requested uids, and the echo also has {numbers(unasked)}"
            yield Breach(message, each.offset, kind="unrequested-uid")


@rule("T-SEL-FILTER")
def echoes_what_it_has(trace: TargetTrace) -> Observations:
    echoed = [each for each in _echoed(trace) if each.request.uids or each.echo.uids]
    if not echoed:
        return
    if (reason := trace.why_unread(PacketType.COUNTER_DIRECTORY)) or not trace.directories:
        yield Undecided(reason or "no counter directory came")
        return
    # An echo may have a counter before a directory declares it. It must have the counter afterwards,
    # unless the directory and the selection crossed on the wire.
    first_declared: dict[int, int] = {}
    for directory in reversed(trace.distinct_directories):
        first_declared |= dict.fromkeys(directory.packet.by_uid(), directory.offset)
        first_declared |= {counter.uid: directory.offset for counter in directory.packet.counters}
    settled = _settled_before(trace)
    for request, echo, offset in echoed:
        known = {uid for uid in request.uids if uid in first_declared}
        limit = min(offset, settled.get(offset, offset))
        due = {uid for uid in known if first_declared[uid] < limit and uid in trace.counters}
        missing = due - set(echo.uids) - _crowded_out(trace, due, set(echo.uids))
        differences = (
            ("uid-left-out", "lacks", missing),
            ("undeclared-uid", "also has", (set(echo.uids) - known) & set(request.uids)),
            ("unrequested-uid", "also has", set(echo.uids) - set(request.uids)),
        )
        expected = f"the requested uids that are declared, {numbers(sorted(due))}"
        problems = {
            kind: f"expected {expected}, and the echo {how} {numbers(sorted(uids))}"
            for kind, how, uids in differences
            if uids
        }
        yield from check_packet(problems, offset)


def _settled_before(trace: TargetTrace) -> dict[int, int]:
    """For each echo, the offset that the target had surely reached before it read the selection."""
    settled, replied = {}, 0
    for each in trace.exchanges:
        if echo := each.replies.get(ECHO):
            arrived = trace.target.length_at(each.command.sent) if trace.setting.timed else 0
            settled[echo.offset] = max(replied, arrived)
        replied = max([replied, *(reply.offset + 1 for reply in each.replies.values())])
    return settled


def _crowded_out(trace: TargetTrace, wanted: set[int], echoed: set[int]) -> set[int]:
    """The wanted uids of counter sets that are already full. A count of 0 is no limit."""
    sets = trace.directories[-1].packet.counter_sets
    limits = {each.uid: each.count for each in sets if each.count}
    set_of = {uid: trace.counters[uid].counter_set_uid for uid in wanted}
    running = Counter(set_of[uid] for uid in wanted & echoed)
    return {uid for uid, its in set_of.items() if its in limits and running[its] >= limits[its]}


@rule("T-SEL-PERIOD")
def period_or_floor(trace: TargetTrace) -> Observations:
    periods = [
        (each.request.period or 0, each.echo.period or 0, each.offset) for each in _echoed(trace)
    ]
    floor = next((got for asked, got, _ in periods if 0 < asked < got), 0)
    for asked, got, offset in periods:
        expected = max(asked, floor) if asked else 0
        why = f", since {floor} was its floor elsewhere" if 0 < asked < floor else ""
        message = (
            f"expected period {expected} for a request of {asked}{why}, and the echo has {got}"
        )
        if got == expected:
            yield Held()
        else:
            kind = "wrong-period" if asked else "period-in-stop"
            yield Breach(message, offset, position=offset + 8, kind=kind)


@rule("T-SEL-DISTINCT")
def each_uid_once(trace: TargetTrace) -> Observations:
    for request, echo, offset in _echoed(trace):
        if len(set(echo.uids)) < len(echo.uids):
            message = f"expected each uid once, and the echo has {numbers(echo.uids)}"
            yield Breach(message, offset, position=offset + 12, kind="repeated-in-echo")
        elif any(count > 1 and uid in echo.uids for uid, count in Counter(request.uids).items()):
            yield Held()


@rule("T-SEL-DISTINCT")
def each_uid_once_in_a_capture(trace: TargetTrace) -> Observations:
    captures = trace.stream.captures
    if not trace.setting.timed:
        return
    rows = np.repeat(np.arange(len(captures)), np.diff(captures.first))
    samples = np.sort(rows << 16 | captures.uid, kind="stable")  # They are nearly sorted already.
    # A uid that is repeated in the echo and in the captures is one bug, so it has one kind.
    echoes = (each.packet.uids for each in trace.stream.all_of(PeriodicCounterSelection))
    is_echoed = any(len(set(uids)) < len(uids) for uids in echoes)
    kind = "repeated-in-echo" if is_echoed else "repeated-in-capture"

    def breach(row: int) -> Breach:
        uids = captures.uid[captures.first[row] : captures.first[row + 1]].tolist()
        message = f"expected each uid once, and the capture has {numbers(uids)}"
        return Breach(message, int(captures.offset[row]), kind=kind)

    yield from check_all(0, np.unique(samples[1:][samples[1:] == samples[:-1]] >> 16), breach)


@rule("T-SEL-PROMPT")
def long_periods_end_promptly(trace: TargetTrace) -> Observations:
    limit = trace.transcript.scaled(PROMPT_SELECTION)
    for index, each, _ in shortens_long_period(trace):
        # A target can echo first, and only then wait. That delays its next reply.
        answered = [later for later in trace.exchanges[index:] if later.replies][:2]
        if not answered or answered[0] is not each:
            continue
        times = [
            (one.command, min(reply.arrived for reply in one.replies.values())) for one in answered
        ]
        for command, arrived in times:
            if arrived - (since := max(command.sent, trace.excused_until(arrived))) > limit:
                expected = f"an answer to {command} within {seconds(limit)}"
                took = seconds(arrived - since)
                message = f"after a long period, expected {expected}, and it took {took}"
                window = (since, arrived)
                yield Breach(message, command.frame.offset, "host", window=window, kind=NO_REPLY)
                break
        else:
            start = each.replies[ECHO].offset
            if span := next((span for span in running_spans(trace) if span.start == start), None):
                yield from _check_new_period(trace, span, each.command.sent)
            else:
                yield Held(len(answered) == 2)


def _check_new_period(trace: TargetTrace, span: SelectionSpan, asked: int) -> Observations:
    """Check the new period by its second round, because the first may be the long period's last."""
    limit, rounds = trace.transcript.scaled(PROMPT_SELECTION), span.round_arrivals(trace)
    second = rounds[1] if len(rounds) > 1 else span.until
    asked = max(asked, trace.excused_until(second))
    if why_unread := trace.why_unread(PacketType.PERIODIC_COUNTER_CAPTURE):
        yield Undecided(why_unread)
    elif not len(trace.stream.captures):
        yield NotApplicable("no capture came at any period")
    elif second - asked > limit + 2 * span.period:
        expected = (
            f"a period of {seconds(span.period)} to replace the long one within {seconds(limit)}"
        )
        message = f"expected {expected}, and it hadn't after {seconds(second - asked)}"
        yield Breach(message, span.start, window=(asked, second), kind="long-period-kept")
    else:
        yield Held(len(rounds) > 1)
