"""Where a fault ends and a legal race, a cut or a slow machine begins."""

import pytest

from pipeprof_conformance.judging import transcript as events
from pipeprof_conformance.judging.transcript import MILLISECOND, Setting, Transcript
from pipeprof_conformance.library.judge import judge
from pipeprof_ref import wire
from pipeprof_ref.wire import PeriodicCounterSelection as Selection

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
    return judge(Transcript.of_capture(target, host))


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
    return judge(Transcript(Setting(**setting), tuple(recorded)))


def select(*uids):
    return Selection(PERIOD, uids)


def exits(status):
    return lambda time: events.Exited(time, status, "last words")


@pytest.mark.parametrize(
    ("packets", "violated"),
    [
        ([select(0), (0,), select(1), (0,), (1,)], set()),
        ([select(0), (0,), select(1), (0,), (0,), (1,)], {"T-CAP-SELECTED"}),
        ([select(0), (0,), select(1), (1,), (1,), (0,), (1,)], {"T-CAP-SELECTED"}),
        ([select(0), (0,), select(1), select(2), (0,), (2,)], set()),
        ([select(0), (0,), (1,), select(1), (1,)], set()),
        ([select(0), (0,), (1,), (1,), select(1)], {"T-CAP-SELECTED"}),
        ([select(0), (2,)], {"T-CAP-SELECTED"}),
        ([(0,)], {"T-CAP-SELECTED"}),
        ([select(0), (0,), Selection(0), (0,)], set()),
        ([select(0), (0,), Selection(0), (0,), (0,)], {"T-SEL-STOP"}),
        ([METADATA], set()),
        ([METADATA, METADATA], {"T-META-STOP"}),
    ],
)
def test_one_round_may_race_and_two_may_not(packets, violated):
    assert judged(stream(*packets)).violated == violated


def test_what_comes_before_a_cut_is_judged_and_the_cut_is_a_finding():
    whole = stream(select(0), (2,), (0,))
    judgement = judged(whole[:-3])
    assert judgement.violated == {"T-FRAME-WHOLE", "T-CAP-SELECTED"}
    assert judgement.tallies["T-FRAME-WHOLE"].findings[0].offset == len(stream(select(0), (2,)))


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
    judgement = judged(stream(select(0), (0,), bad, (0,), later))
    assert judgement.violated == {requirement, "T-TL-DECLARATIONS"}


def test_what_depends_on_a_broken_directory_is_inconclusive():
    broken = wire.RawPacket(0, 2, b"\0\0\xff\xff" * 6)
    judgement = judged(wire.encode(METADATA) + wire.encode(broken))
    assert judgement.violated == {"T-DIR-LAYOUT"}
    assert judgement.tallies["T-DIR-STRINGS"].verdict == "inconclusive"


def test_a_lost_echo_is_not_taken_for_a_wrong_one():
    assert judged(stream(select(1)), select(0), select(1)).violated == {"T-SEL-ECHO"}
    assert judged(stream(select(1)), select(0)).violated == {"T-SEL-FILTER"}


def test_obeying_several_malformed_commands_is_likelier_than_any_fault():
    off, on = wire.RawPacket(0, 7, b"??"), wire.RawPacket(0, 6, b"??")
    twice = stream(wire.TimelineDirectory(), wire.TimelineDirectory())
    assert "T-ACK-REPEAT" not in judged(twice, wire.ActivateTimeline(), off, on, ACK).violated
    assert "T-ACK-REPEAT" in judged(twice, wire.ActivateTimeline(), ACK).violated


def test_a_directory_that_comes_unasked_doesnt_make_a_stray_of_the_answer():
    grown = wire.CounterDirectory((*DIRECTORY.categories, wire.Category("Later")))
    request = wire.RequestCounterDirectory()
    assert not judged(stream(grown, grown), request, ACK).violated
    assert judged(stream(DIRECTORY, DIRECTORY), request, ACK).violated == {"T-ACK-REPEAT"}


def test_a_reply_is_missing_only_once_it_is_late():
    assert live(("host", select(0)), 2000).tallies["T-SEL-ECHO"].verdict == "inconclusive"
    assert live(("host", select(0)), 3100).violated == {"T-SEL-ECHO"}
    assert not live(("host", select(0)), 3100, time_scale=2).violated


def test_lateness_while_the_machine_stalled_is_inconclusive():
    judgement = live(
        ("host", select(0)), 3100, lambda time: events.Stalled(time, 2000 * MILLISECOND)
    )
    tally = judgement.tallies["T-SEL-ECHO"]
    assert (tally.verdict, tally.doubt) == ("inconclusive", "the machine stalled for 2 s")


def test_our_own_cut_is_no_fault_and_a_packet_that_never_ends_is():
    part = ("target", wire.encode(DIRECTORY)[:20])
    assert not live(part).violated
    assert live(part, 3100).violated == {"T-FRAME-WHOLE"}


def test_a_crash_is_one_finding_with_the_signal_and_the_last_words():
    judgement = live(("host", wire.RawPacket(0, 99)), ("host", select(0)), exits(-11))
    assert judgement.violated == {"T-READ-UNKNOWN"}
    (finding,) = judgement.tallies["T-READ-UNKNOWN"].findings
    assert "SIGSEGV" in finding.message
    assert finding.stderr == "last words"


def test_a_program_that_finishes_cleanly_is_neither_blamed_nor_passed():
    judgement = live(lambda time: events.Closed(time, "host"), 1500, exits(0))
    assert not judgement.violated
    assert judgement.tallies["T-HANGUP"].verdict == "inconclusive"


@pytest.mark.parametrize("ending", [[], [exits(255)], [exits(-9)], [exits(134)]])
def test_a_dropped_link_is_no_violation(ending):
    dropped = (("host", select(0)), lambda time: events.Closed(time, "target"), 3200, *ending)
    judgement = live(*dropped, remote=True, bridged=True)
    assert not judgement.violated
    assert "link" in judgement.problems[0]
    assert live(*dropped).violated == {"T-SEL-ECHO"}


def test_what_a_bridge_can_mask_is_not_shown_as_held():
    data = wire.encode(select(0))
    split = (("host", data[:3]), ("host", data[3:]), ("target", select(0)))
    assert live(*split).tallies["T-READ-SPLIT"].verdict == "held"
    assert live(*split, bridged=True).tallies["T-READ-SPLIT"].verdict == "not_exercised"
