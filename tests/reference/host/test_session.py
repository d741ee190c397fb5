"""The host's protocol, in memory."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeprof_ref.host import Conversation, Observer, Profiler, Session
from pipeprof_ref.testing import FakeConnection
from pipeprof_ref.wire import (
    ActivateTimeline,
    Category,
    ConnectionAck,
    Counter,
    CounterDirectory,
    DeactivateTimeline,
    Entity,
    PeriodicCounterCapture,
    PeriodicCounterSelection,
    PerJobCounterSelection,
    ProtocolError,
    RawPacket,
    RequestCounterDirectory,
    StreamMetadata,
    TimelineDirectory,
    TimelineMessages,
    Version,
    encode,
)

DIRECTORY = CounterDirectory((Category("Main", (Counter(2, 4, "Cycles", "Per core"),)),))
STREAM = [
    StreamMetadata(),
    DIRECTORY,
    TimelineDirectory(),
    TimelineMessages((Entity(1),)),
    PeriodicCounterCapture(5),
]


def receive(session, *packets, order="little"):
    return list(session.receive(b"".join(encode(packet, order) for packet in packets)))


@pytest.mark.parametrize("order", ["little", "big"])
def test_single_bytes_give_the_same_packets_and_one_ack(order):
    session, data = Session(), b"".join(encode(packet, order) for packet in STREAM)
    assert [packet for byte in data for packet in session.receive(bytes([byte]))] == STREAM
    assert list(session.outbox) == [encode(ConnectionAck(), order)]


def test_all_six_commands_go_out_in_the_targets_order_with_declared_uids(caplog):
    session = Session()
    receive(session, StreamMetadata(), DIRECTORY, order="big")
    session.request_directory()
    session.select(500, [4, 9, 2, 4])
    session.select_per_job(7)
    session.activate_timeline()
    session.deactivate_timeline()
    expected = [
        ConnectionAck(),
        RequestCounterDirectory(),
        PeriodicCounterSelection(500, (2, 4)),
        PerJobCounterSelection(7, (2, 3, 4)),
        ActivateTimeline(),
        DeactivateTimeline(),
    ]
    assert list(session.outbox) == [encode(command, "big") for command in expected]
    assert "not selecting uid 9" in caplog.text


def test_nothing_can_be_sent_before_the_metadata():
    with pytest.raises(RuntimeError, match="before the target's metadata"):
        Session().request_directory()


@pytest.mark.parametrize(
    "first",
    [
        StreamMetadata(magic=0x12345678),
        StreamMetadata(version=Version(2)),
        RawPacket(0, 0, b"4TIE"),
        RawPacket(0, 2, b"4TIE"),
    ],
)
def test_a_wrong_start_is_not_acknowledged(first):
    session = Session()
    with pytest.raises(ProtocolError):
        receive(session, first)
    assert not session.outbox


@pytest.mark.parametrize(
    "odd",
    [
        StreamMetadata(),
        RawPacket(9, 9, b"unknown"),
        ConnectionAck(),
        RawPacket(3, 0, b"short"),
        TimelineMessages((Entity(1),)),
    ],
)
def test_what_cannot_be_used_is_skipped(odd):
    session = Session()
    assert receive(session, STREAM[0], odd, DIRECTORY) == STREAM[:2]
    assert len(session.outbox) == 1


def test_a_profiler_asks_for_everything_with_one_write_a_command():
    connection, seen = FakeConnection(), []
    connection.inject(*STREAM)
    assert Conversation(connection, Profiler(lambda _, packet: seen.append(packet))).poll(0) is None
    asked = [ConnectionAck(), ActivateTimeline(), PeriodicCounterSelection(10_000, (2, 3, 4))]
    assert connection.writes == list(map(encode, asked))
    assert seen == STREAM


def test_a_target_that_has_gone_is_still_read_to_its_end():
    connection, seen = FakeConnection(), []
    connection.inject(*STREAM)
    connection.hang_up()
    conversation = Conversation(connection, Profiler(lambda _, packet: seen.append(packet)))
    conversation.poll(0)
    assert (seen, conversation.is_closed, connection.is_closed) == (STREAM, True, True)


def test_a_finished_observer_hangs_up_only_when_its_commands_are_written():
    connection, observer = FakeConnection(), Observer()
    conversation = Conversation(connection, observer)
    connection.inject(StreamMetadata())
    connection.room, observer.is_finished = 3, True
    conversation.poll(0)
    assert conversation.is_blocked and not conversation.is_closed
    connection.room = None
    conversation.poll(0)
    assert conversation.is_closed and connection.packets() == [ConnectionAck()]


@given(st.integers(0, 800), st.binary(min_size=1, max_size=8))
def test_damage_anywhere_raises_nothing(position, damage):
    data = b"".join(map(encode, STREAM))
    connection = FakeConnection()
    connection.inject(data[:position] + damage + data[position + len(damage) :])
    connection.hang_up()
    conversation = Conversation(connection, Profiler(lambda session, packet: None))
    conversation.poll(0)
    assert conversation.is_closed


def test_every_recorded_target_is_read(recordings, caplog):
    for path in recordings.glob("*.target.bin"):
        session = Session()
        assert len(list(session.receive(path.read_bytes()))) > 2, path
        assert session.counters, path
    assert not caplog.records
