"""What each command brings, and what a host can't do to the service."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeprof_ref.target import GuidGenerator, HandlerRegistry, Options, State, standard_handlers
from pipeprof_ref.testing import FakeBackend
from pipeprof_ref.wire import (
    ActivateTimeline,
    ConnectionAck,
    DeactivateTimeline,
    Framer,
    Header,
    PacketType,
    PerJobCounterSelection,
    RawPacket,
    RequestCounterDirectory,
    StreamMetadata,
    Version,
    encode,
)
from pipeprof_ref.wire import PeriodicCounterSelection as Selection
from tests.fixtures import FIXTURES
from tests.reference.target.rig import Rig, kinds

STOP = Selection(0)


def test_the_metadata_is_ascii_and_says_that_the_target_reconnects():
    (metadata,) = Rig(Options(process_name="é" * 60)).connected().connection.packets()
    assert "reconnects" in metadata.info.split()
    assert metadata.process_name == "\\xe9" * 15


def test_nothing_is_obeyed_before_the_ack():
    rig = Rig().connected()
    early = (RequestCounterDirectory(), Selection(10_000, (0,)), ActivateTimeline())
    assert rig.command(*early) == []
    assert kinds(rig.command(ConnectionAck())) == ["CounterDirectory"]
    assert (rig.service.selection, rig.service.timeline.is_on) == (STOP, False)


@pytest.mark.parametrize(
    ("command", "replies"),
    [
        (ConnectionAck(), []),
        (RequestCounterDirectory(), ["CounterDirectory", "TimelineDirectory"]),
        (PerJobCounterSelection(1, (0,)), []),
        (ActivateTimeline(), ["TimelineDirectory", "TimelineMessages"]),
        (DeactivateTimeline(), []),
        (RawPacket(9, 9, b"abc"), []),
        (StreamMetadata(), []),
        (RawPacket(0, 3, b"a body"), []),
        (RawPacket(0, 4, b"odd"), []),
    ],
)
def test_replies_come_in_order(command, replies):
    assert kinds(Rig().active().command(command, STOP)) == [*replies, "PeriodicCounterSelection"]


@pytest.mark.parametrize(
    ("asked", "echo"),
    [
        (Selection(), STOP),
        (Selection(0, (4,)), Selection(0, (4,))),
        (Selection(1, (4, 999, 0, 4, 8)), Selection(10_000, (0, 4, 8))),
        (Selection(10_001, (999,)), Selection(10_001)),
        (Selection(2**32 - 1, (1,)), Selection(2**32 - 1, (1,))),
    ],
)
def test_the_echo_is_what_was_granted(asked, echo):
    rig = Rig().active()
    assert rig.command(asked)[0] == echo == rig.service.selection


def test_a_late_counter_is_declared_unasked_and_can_then_be_selected():
    rig = Rig().active()
    late = rig.service.counters.publish("Late").uid
    refusal, directory = rig.command(Selection(0, (late,)))
    assert (refusal, directory.by_uid()[late].name) == (STOP, "Late")
    assert rig.command(Selection(0, (late,))) == [Selection(0, (late,))]
    rig.service.backends.add(FakeBackend("Last"))
    rig.service.stop()
    assert kinds(rig.connection.take()) == ["CounterDirectory"]


def test_a_target_without_a_timeline_never_mentions_it():
    rig = Rig(Options(offer_timeline=False)).active()
    rig.do("load 1")
    assert not rig.connection.packets()[0].offers_timeline
    assert kinds(rig.command(ActivateTimeline(), RequestCounterDirectory())) == ["CounterDirectory"]


def test_an_oversize_header_ends_only_that_connection():
    rig = Rig().active()
    rig.command(Header(PacketType.PERIODIC_COUNTER_SELECTION.word, 1 << 26).to_bytes("little"))
    assert rig.connection.is_closed
    rig.wait(100)
    assert kinds(rig.command(ConnectionAck())) == ["CounterDirectory"]


def test_a_host_that_asks_and_never_reads_is_given_up():
    rig = Rig(Options(buffer_limit=0)).connected()
    for number in range(50):
        rig.service.counters.publish(f"Wordy {number}", "x" * 65_000)
    rig.connection.room = 0
    rig.command(ConnectionAck(), *[RequestCounterDirectory()] * 1000)
    assert rig.connection.is_closed


def test_a_flood_of_commands_is_answered_in_full():
    rig = Rig().active()
    assert rig.command(*[STOP] * 6000) == [STOP] * 6000


@given(st.binary(max_size=64), st.sampled_from(PacketType))
def test_no_body_stops_the_service(body, packet_type):
    packet = RawPacket(packet_type.family, packet_type.packet_id, body)
    assert Rig().active().command(packet, STOP)[-1] == STOP


def test_a_users_own_command_is_obeyed_only_while_active():
    seen, handlers = [], standard_handlers()
    handlers.register(9, 1, lambda service, packet: seen.append(packet.body))
    rig = Rig(handlers=handlers).connected()
    rig.command(RawPacket(9, 1, b"early"), ConnectionAck(), RawPacket(9, 1, b"late"))
    assert seen == [b"late"]


def test_a_handler_that_raises_is_logged_and_the_next_is_obeyed(caplog):
    rig = Rig().active()
    rig.service.handlers[PacketType.ACTIVATE_TIMELINE] = lambda service, packet: 1 / 0
    assert rig.command(ActivateTimeline(), STOP) == [STOP]
    assert "obeying activate_timeline failed: ZeroDivisionError" in caplog.text


def test_a_handler_may_hang_up():
    rig = Rig().active()
    rig.service.handlers[PacketType.ACTIVATE_TIMELINE] = lambda service, _: service.disconnect()
    assert rig.command(ActivateTimeline(), STOP) == []
    assert rig.service.state is State.NOT_CONNECTED


def test_handlers_are_found_by_the_resolved_version():
    registry = HandlerRegistry()
    registry.register(0, 6, print, Version(1, 0, 0))
    assert registry.find(0, 6) is None
    registry.register(0, 6, repr, Version(1, 1, 0))
    assert registry[PacketType.ACTIVATE_TIMELINE] is repr


@pytest.mark.parametrize(
    "options",
    [
        Options(),
        Options(byte_order="big", thread_id_size=8, timeline_enabled=True),
        Options(first_counter_uid=40_000, min_period=50_000),
    ],
)
def test_a_whole_session_conforms_though_it_comes_a_byte_at_a_time(options):
    rig = Rig(options, guids=GuidGenerator(2**40, lambda text: hash(text))).connected()
    uids = tuple(rig.service.counters.directory().by_uid())
    rig.do("load 3")
    for command in (ConnectionAck(), ActivateTimeline(), Selection(1, uids)):
        for byte in encode(command, options.byte_order):
            rig.command(bytes([byte]))
    rig.do("infer 2", "load 0", "infer 1", "unload")
    rig.wait(100)
    assert rig.service.selection == Selection(options.min_period, uids)
    assert len(rig.graph().inferences.guid) == 3
    assert not rig.violations()


def replay(path):
    """Drive the reference with a recorded host's commands, one by one and then all at once."""
    data = path.read_bytes()
    one_by_one = [data[frame.offset : frame.end] for frame in Framer("little").feed(data)]
    for portions in (one_by_one, [data]):
        rig = Rig().connected()
        rig.do("load 2")
        for portion in portions:
            rig.command(portion)
            rig.do("infer 1")
            rig.wait(25)
        assert rig.service.state is State.ACTIVE, path
        assert not rig.violations(), path


def test_the_fixtures_hosts_drive_the_reference():
    paths = sorted(FIXTURES.glob("*.host.bin"))
    assert paths
    for path in paths:
        replay(path)


def test_recorded_hosts_drive_the_reference(recordings):
    paths = sorted(recordings.glob("*.host.bin"))
    assert any(path.name.startswith("gator") for path in paths)
    for path in paths:
        replay(path)
