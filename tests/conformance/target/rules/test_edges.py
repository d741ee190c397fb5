"""Where a fault ends and a legal race, a cut or a slow machine begins."""

import pytest

from pipeprof_conformance.judging import transcript as events
from pipeprof_conformance.judging.transcript import MILLISECOND, Setting, Transcript
from pipeprof_conformance.target.trace import TargetTrace
from pipeprof_conformance.target.trace.spans import spans
from pipeprof_ref import wire
from pipeprof_ref.wire import PeriodicCounterSelection as Selection
from tests.suite import checked, result, violated

PERIOD = 20_000
COUNTERS = tuple(wire.Counter(uid, uid, f"counter {uid}", "Counts") for uid in range(3))
METADATA = wire.StreamMetadata(pid=7)
DIRECTORY = wire.CounterDirectory((wire.Category("Things", COUNTERS),))
ACK = wire.ConnectionAck()


def stream(*packets):
    """A tuple of uids stands for one round of captures."""
    data = b""
    for number, each in enumerate((METADATA, DIRECTORY, *packets)):
        if isinstance(each, tuple):
            samples = tuple(wire.Sample(uid, 1) for uid in each)
            each = wire.PeriodicCounterCapture(number * PERIOD * 1000, samples)
        data += each if isinstance(each, bytes) else wire.encode(each)
    return data


def judged(target, *commands):
    host = b"".join(map(wire.encode, (ACK, *commands))) if commands else None
    return checked(Transcript.of_capture(target, host))


def live(*happenings, **setting):
    """After the handshake: packets as (sender, packet), milliseconds that pass, and events."""
    opening = [("target", METADATA), ("host", ACK), ("target", DIRECTORY)]
    recorded, time = [events.Connected(0, 0, (7,))], 0
    for each in (*opening, *happenings, events.Ended):
        time += MILLISECOND * (each if isinstance(each, int) else 1)
        if isinstance(each, tuple):
            data = each[1] if isinstance(each[1], bytes) else wire.encode(each[1])
            recorded.append(events.Wrote(time, each[0], data))
        elif callable(each):
            recorded.append(each(time))
    return checked(Transcript(Setting(**setting), tuple(recorded)))


def select(*uids):
    return Selection(PERIOD, uids)


def exits(status):
    return lambda time: events.Exited(time, status, "last words")


@pytest.mark.parametrize(
    ("packets", "expected"),
    [
        ([select(0), (0,), select(1), (0,), (1,)], set()),
        ([select(0), (0,), select(1), (0,), (0,), (1,)], {"T-CAP-SELECTED"}),
        ([select(0), (0,), select(1), (1,), (1,), (0,), (1,)], {"T-CAP-SELECTED"}),
        ([select(0), (0,), select(1), select(2), (0,), (2,)], set()),
        ([select(0), (0,), (1,), select(1), (1,)], set()),
        ([select(0), (0,), (1,), (1,), select(1)], set()),
        ([select(0), (0,), (2,), (1,), select(1)], {"T-CAP-SELECTED"}),
        ([select(0), (2,)], {"T-CAP-SELECTED"}),
        ([(0,)], {"T-CAP-SELECTED"}),
        ([select(0), (0,), Selection(0), (0,)], set()),
        ([select(0), (0,), Selection(0), (0,), (0,)], {"T-SEL-STOP"}),
        ([METADATA], set()),
        ([METADATA, METADATA], {"T-META-STOP"}),
    ],
)
def test_early_rounds_and_one_stale_round_may_cross_an_echo(packets, expected):
    assert violated(judged(stream(*packets))) == expected


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ([], [0, 0, 0, 0], set()),
        ([], [0, 0.25, 0.5, 0.75], set()),
        ([0], [0.25, 0.5, 0.75], set()),
        ([], [0, 0.25, 0.5, 0.75, 1], {"T-SEL-STOP"}),
        ([], [0] * 65, {"T-SEL-STOP"}),
        ([0, 1, 2], [3, 3.25], {"T-SEL-STOP"}),
        ([0, 0, 0, 0, 0, 0.5, 0.5, 1], [1, 1, 1, 1], set()),  # A coarse clock
        ([0, 0.5, 1, 1.5, 5, 5.5], [6, 6.5], set()),  # A stall
        ([0, 0.5, 1, 1.5, 2, 2.5], [4, 5.5], set()),  # A late round
        ([0, 0.5, 1, 1.5, 2, 2.5], [3, 3.5, 4], {"T-SEL-STOP"}),
    ],
)
def test_a_stale_round_can_have_several_timestamps(before, after, expected):
    """The numbers are the times of one counter's samples, in periods, on each side of a stop."""

    def samples(times):
        one = (wire.Sample(0, 1),)
        return [wire.PeriodicCounterCapture(int(each * PERIOD * 1000), one) for each in times]

    report = judged(stream(select(0), *samples(before), Selection(0), *samples(after)))
    assert violated(report) == expected


def test_what_comes_before_a_cut_is_judged_and_the_cut_is_a_finding():
    whole = stream(select(0), (2,), (0,))
    report = judged(whole[:-3])
    assert violated(report) == {"T-FRAME-WHOLE", "T-CAP-SELECTED"}
    assert result(report, "T-FRAME-WHOLE").findings[0].offset == len(stream(select(0), (2,)))


@pytest.mark.parametrize(
    ("bad", "requirement"),
    [
        (wire.RawPacket(9, 9, b"what"), "T-FRAME-KNOWN"),
        (wire.RawPacket(3, 0, bytes(9)), "T-CAP-LAYOUT"),
        (b"\xde\xad\xbe\xef" * 3, "T-FRAME-WHOLE"),
    ],
)
def test_one_bad_packet_hides_no_later_one(bad, requirement):
    later = wire.TimelineDirectory(stream_version=3)
    report = judged(stream(select(0), (0,), bad, (0,), later))
    assert violated(report) == {requirement, "T-TL-DECLARATIONS"}


def test_what_depends_on_a_broken_directory_is_inconclusive():
    broken = wire.RawPacket(0, 2, b"\0\0\xff\xff" * 6)
    report = judged(wire.encode(METADATA) + wire.encode(broken))
    assert violated(report) == {"T-DIR-LAYOUT"}
    assert report.verdicts["T-DIR-STRINGS"] == "inconclusive"


def test_a_lost_echo_is_not_taken_for_a_wrong_one():
    assert violated(judged(stream(select(1)), select(0), select(1))) == {"T-SEL-ECHO"}
    assert violated(judged(stream(select(1)), select(0))) == {"T-SEL-FILTER"}


def test_obeying_several_malformed_commands_is_likelier_than_any_fault():
    off, on = wire.RawPacket(0, 7, b"??"), wire.RawPacket(0, 6, b"??")
    twice = stream(wire.TimelineDirectory(), wire.TimelineDirectory())
    assert "T-ACK-REPEAT" not in violated(judged(twice, wire.ActivateTimeline(), off, on, ACK))
    assert "T-ACK-REPEAT" in violated(judged(twice, wire.ActivateTimeline(), ACK))


def test_a_directory_that_comes_unasked_doesnt_make_a_stray_of_the_answer():
    grown = wire.CounterDirectory((*DIRECTORY.categories, wire.Category("Later")))
    request = wire.RequestCounterDirectory()
    assert not violated(judged(stream(grown, grown), request, ACK))
    assert violated(judged(stream(DIRECTORY, DIRECTORY), request, ACK)) == {"T-ACK-REPEAT"}


def test_a_reply_is_missing_only_once_it_is_late():
    assert live(("host", select(0)), 2000).verdicts["T-SEL-ECHO"] == "inconclusive"
    assert violated(live(("host", select(0)), 3100)) == {"T-SEL-ECHO"}
    assert not violated(live(("host", select(0)), 3100, time_scale=2))


def test_lateness_while_the_machine_stalled_is_inconclusive():
    report = live(("host", select(0)), 3100, lambda time: events.Stalled(time, 2000 * MILLISECOND))
    late = result(report, "T-SEL-ECHO")
    assert (late.verdict, late.note) == ("inconclusive", "the machine stalled for 2 s")


def test_our_own_cut_is_no_fault_and_a_packet_that_never_ends_is():
    part = ("target", wire.encode(DIRECTORY)[:20])
    assert not violated(live(part))
    assert violated(live(part, 3100)) == {"T-FRAME-WHOLE"}


def test_a_crash_is_one_finding_with_the_signal_and_the_last_words():
    report = live(("host", wire.RawPacket(0, 99)), ("host", select(0)), exits(-11))
    assert violated(report) == {"T-READ-UNKNOWN"}
    (finding,) = result(report, "T-READ-UNKNOWN").findings
    assert "SIGSEGV" in finding.message
    assert finding.stderr == "last words"


def test_a_program_that_finishes_cleanly_is_neither_blamed_nor_passed():
    report = live(lambda time: events.Closed(time, "host"), 1500, exits(0))
    assert not violated(report)
    assert report.verdicts["T-HANGUP"] == "inconclusive"


@pytest.mark.parametrize("ending", [[], [exits(255)], [exits(-9)], [exits(134)]])
def test_a_dropped_link_is_no_violation(ending):
    dropped = (("host", select(0)), lambda time: events.Closed(time, "target"), 3200, *ending)
    report = live(*dropped, remote=True, bridged=True)
    assert not violated(report)
    assert "link" in report.problems[0]
    assert violated(live(*dropped)) == {"T-SEL-ECHO"}


def test_what_a_bridge_can_mask_is_not_shown_as_held():
    data = wire.encode(select(0))
    split = (("host", data[:3]), ("host", data[3:]), ("target", select(0)))
    assert live(*split).verdicts["T-READ-SPLIT"] == "held"
    assert live(*split, bridged=True).verdicts["T-READ-SPLIT"] == "not_exercised"


def _round_at(ms):
    return wire.PeriodicCounterCapture(ms * MILLISECOND, tuple(wire.Sample(n, 1) for n in range(3)))


def test_several_early_rounds_are_not_timed_by_the_long_period_before_them():
    long, short = Selection(10_000_000, (0, 1, 2)), Selection(PERIOD, (0, 1, 2))
    early = [_round_at(200 + 20 * number) for number in range(4)]
    assert violated(judged(stream(long, _round_at(1), *early, short))) == set()
    spaced = [each for capture in early for each in (("target", capture), 19)]
    before = [("host", long), ("target", long), 10, ("target", _round_at(1)), 180]
    assert violated(live(*before, ("host", short), *spaced, ("target", short))) == set()


def test_a_late_reply_right_after_a_stressor_is_charged_to_the_stressor():
    long, stop = Selection(4_000_000, (0,)), Selection(0)
    cut_short = (("host", long), ("target", long), 200, ("host", stop), ("target", stop))
    assert violated(live(*cut_short, ("host", stop), 3600, ("target", stop))) == {"T-SEL-PROMPT"}


@pytest.mark.parametrize("overflowing", [0, 1])
def test_a_capture_that_carries_an_overflow_is_no_round_of_its_own(overflowing):
    def one_round(time):
        full = [wire.Sample(uid, 2**32 - 1 if uid == overflowing else 1) for uid in (0, 1)]
        rest = [wire.Sample(overflowing, 5)]
        return [wire.PeriodicCounterCapture(time, tuple(each)) for each in (full, rest)]

    data = stream(select(0, 1), *one_round(1000), *one_round(2000))
    trace = TargetTrace(Transcript.of_capture(data, None), 0)
    rounds = spans(trace)[-1].rows_by_counter(trace.stream.captures)
    assert {uid: rows.tolist() for uid, rows in rounds} == {0: [0, 2], 1: [0, 2]}
