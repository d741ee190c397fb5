"""Which end is charged, in sessions that are written out here, and in pairs of files."""

from itertools import count

import pytest
from msgspec.structs import replace

import pipeprof_conformance as suite
from pipeprof_conformance.judging.transcript import (
    MILLISECOND,
    SECOND,
    Blocked,
    Closed,
    Connected,
    Ended,
    Exited,
    Gone,
    HeldUp,
    Setting,
    Stalled,
    Transcript,
    Wrote,
)
from pipeprof_ref import wire
from tests.suite import having, result, violated

VERSIONS = tuple(
    wire.PacketVersion(e.word, wire.Version()) for e in wire.PacketType if e.family != 1
)
METADATA = wire.StreamMetadata(pid=7, packet_versions=VERSIONS)
ACK, REQUEST = wire.ConnectionAck(), wire.RequestCounterDirectory()
UNKNOWN = wire.RawPacket(0, 99, b"")


def directory(*uids):
    counters = tuple(wire.Counter(uid, uid, f"Counter {uid}", "Some counter") for uid in uids)
    return wire.CounterDirectory((wire.Category("Things", counters),))


def select(*uids):
    return wire.PeriodicCounterSelection(10_000_000, uids)


def encoded(packets, order="little"):
    return b"".join(e if isinstance(e, bytes) else wire.encode(e, order) for e in packets)


def target(ms, *packets, on=0):
    return Wrote(ms, "target", encoded(packets), on)


def host(ms, *packets, on=0):
    return Wrote(ms, "host", encoded(packets), on)


GREETED = (Connected(0, 0, (7,)), target(1, METADATA))
SERVED = (*GREETED, host(2, ACK), target(3, directory(1)))


@pytest.fixture
def watched(tmp_path):
    """The report on events whose times are in milliseconds."""

    def check(*events):
        ticks = count()
        timed = tuple(replace(each, time=each.time * MILLISECOND + next(ticks)) for each in events)
        Transcript(Setting(version=2, relayed=True), timed).save(tmp_path / "session.jsonl")
        return suite.check(tmp_path / "session.jsonl")

    return check


def reasons(report):
    return {each.id: each.discounted[0].reason for each in report.requirements if each.discounted}


@pytest.mark.parametrize(
    ("events", "expected"),
    [
        ((*SERVED, Closed(9000, "target"), Gone(9001, "target"), Exited(9002, 3)), set()),
        ((*SERVED, Closed(9000, "host")), set()),
        ((*GREETED, Closed(5, "host")), {"H-ACK"}),
        ((*GREETED, target(2000, METADATA), target(4000, METADATA)), {"H-ACK"}),
        ((*SERVED, host(10, REQUEST), Ended(5000)), {"T-DIR-REQUEST"}),
        ((*SERVED, host(10, select(2)), target(11, select())), {"H-SELECT-KNOWN"}),
        ((*SERVED, target(900, UNKNOWN), Closed(901, "host")), {"T-FRAME-KNOWN", "H-READ-UNKNOWN"}),
        ((*SERVED, Blocked(3200, 3100 * MILLISECOND)), {"H-DRAIN"}),
        ((*SERVED, Closed(900, "target", unread=True), Gone(3000, "host")), {"H-SURVIVE"}),
        ((*SERVED, Closed(900, "target"), Gone(1000, "host")), set()),
        ((*SERVED, Closed(900, "host"), Gone(2000, "target"), Exited(2001, -6)), {"T-HANGUP"}),
        ((*SERVED, Closed(900, "host"), Gone(1000, "target"), Exited(1001, 0)), set()),
    ],
    ids=[
        "the application fails by itself",
        "the user stops the host",
        "a hang-up for an ack",
        "no ack",
        "no reply",
        "an undeclared uid",
        "a hang-up on an unknown packet",
        "the host stops reading",
        "the host dies of a reset",
        "the host serves one target",
        "the target dies of a hang-up",
        "the target ends after a hang-up",
    ],
)
def test_a_fault_is_charged_to_its_own_end(watched, events, expected):
    report = watched(*events)
    assert (report.role, violated(report)) == ("both", expected)
    assert not (having(report, "inconclusive") or report.problems)


def test_a_host_may_refuse_a_target_that_breaks_a_must(watched):
    bare = wire.StreamMetadata(pid=7, packet_versions=VERSIONS[:1])
    report = watched(Connected(0, 0, (7,)), target(1, bare), Closed(2, "host"))
    assert (violated(report), reasons(report)) == ({"T-META-ENTRIES"}, {"H-ACK": "other_end"})


def test_faults_of_both_ends_hide_neither(watched):
    padded = wire.RawPacket(3, 0, bytes(9))
    report = watched(*SERVED, target(5, padded), host(6, UNKNOWN))
    assert violated(report) == {"T-CAP-LAYOUT", "H-COMMANDS"}


def test_a_target_that_its_host_holds_up_is_not_late(watched):
    held_up = HeldUp(5000, 4990 * MILLISECOND, "target", by_receiver=True)
    report = watched(*SERVED, host(10, REQUEST), Blocked(3200, 3100 * MILLISECOND), held_up)
    assert (violated(report), reasons(report)) == ({"H-DRAIN"}, {"T-DIR-REQUEST": "other_end"})


@pytest.mark.parametrize("stall", [300, 3000])
def test_no_end_is_late_by_a_delay_of_ours(watched, stall):
    stalled = Stalled(3200, stall * MILLISECOND)
    report = watched(*SERVED, host(10, REQUEST), stalled, target(3201, directory(1)))
    assert (violated(report), reasons(report)) == (set(), {"T-DIR-REQUEST": "stall"})
    report = watched(*GREETED, target(2000, METADATA), stalled, host(3201, ACK))
    assert (violated(report), reasons(report)) == (set(), {"H-ACK": "stall"})


def test_a_short_delay_of_ours_excuses_no_long_silence(watched):
    report = watched(*SERVED, host(10, REQUEST), Stalled(500, SECOND // 10), Ended(9000))
    assert violated(report) == {"T-DIR-REQUEST"}


def test_a_host_that_ends_while_it_is_profiling_is_in_doubt(watched):
    report = watched(*SERVED, Closed(9000, "host"), Gone(9010, "host"))
    assert (report.exit_status, reasons(report)) == (2, {"H-DIRECTORY": "finished"})


def test_a_crash_long_after_the_last_command_is_no_commands_fault(watched):
    opening = (*SERVED, host(10, wire.PerJobCounterSelection()))
    for ms, expected in ((20, {"T-SEL-PER-JOB"}), (9000, set())):
        report = watched(
            *opening, Closed(ms, "target"), Gone(ms + 1, "target"), Exited(ms + 2, -11)
        )
        assert (violated(report), bool(report.problems)) == (expected, not expected)


def test_each_target_is_judged_by_itself(watched):
    second = (Connected(10, 1, (8,)), target(11, METADATA, on=1), host(12, ACK, on=1))
    report = watched(*SERVED, *second, target(13, directory(2), on=1))
    assert violated(report) == {"T-META-PID"}
    assert result(report, "T-META-PID").findings[0].connection == 1
    assert result(report, "H-ACK").applied == 2
    assert "fewer than 16 targets" in result(report, "H-CONCURRENT").note


def test_a_watch_that_was_killed_at_once_has_no_verdict(watched):
    assert watched().exit_status == 2


@pytest.fixture
def checked(tmp_path):
    def check(sent, commands):
        (tmp_path / "target").write_bytes(encoded(sent))
        (tmp_path / "host").write_bytes(encoded(commands))
        return suite.check(tmp_path / "target", tmp_path / "host")

    return check


@pytest.mark.parametrize(
    ("commands", "expected"),
    [
        ([ACK], set()),
        ([ACK, ACK], {"H-ACK"}),
        ([REQUEST, ACK], {"H-ACK"}),
        ([UNKNOWN, ACK], {"H-COMMANDS"}),
        ([ACK, directory(1)], {"H-COMMANDS"}),
        ([ACK, b"\0\0\4"], {"H-COMMANDS"}),
        ([b"\1\0\1\0\0\0\0\0"], {"H-COMMANDS"}),
        ([ACK, wire.encode(REQUEST, "big")], {"H-BYTE-ORDER"}),
        ([ACK, select(256)], {"H-BYTE-ORDER"}),
        ([ACK, select(2)], {"H-SELECT-KNOWN"}),
    ],
)
def test_a_hosts_file_shows_its_faults(checked, commands, expected):
    report = checked([METADATA, directory(1)], commands)
    assert {each for each in violated(report) if each.startswith("H-")} == expected
    assert (report.role, report.exit_status == 1) == ("both", bool(expected - {"H-SELECT-KNOWN"}))


def test_the_wrong_byte_order_is_the_hosts_fault_unless_the_target_understood_it(checked):
    swapped = [wire.encode(ACK, "big")]
    assert violated(checked([METADATA, METADATA], swapped)) == {"H-BYTE-ORDER"}
    with pytest.raises(suite.UsageError, match="no pair"):
        checked([METADATA, directory(1)], swapped)


def test_files_show_reading_only_by_a_later_selection_and_nothing_about_time(checked):
    sent = [METADATA, METADATA, directory(1), UNKNOWN, directory(1, 2), select(1)]
    plain = {"H-ACK", "H-COMMANDS", "H-SELECT-KNOWN", "H-META-REPEAT"}
    for uid, held in ((1, plain), (2, plain | {"H-READ-UNKNOWN"})):
        report = checked([*sent[:-1], select(uid)], [ACK, select(uid)])
        assert {each for each in having(report, "held") if each.startswith("H-")} == held
