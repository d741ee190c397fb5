"""Whole streams, through the parsers and in bulk alike."""

import json
from functools import partial

import pytest

from pipeprof_ref import wire
from pipeprof_ref.stream import MAX_FLAWS, _scan, likely_byte_order, read_stream
from pipeprof_ref.timeline import Graph
from pipeprof_ref.wire import PacketType, encode
from tests.fixtures import recorded
from tests.reference.wire.bytes_by_hand import packet, string, words

METADATA, DIRECTORY = encode(wire.StreamMetadata()), encode(wire.TimelineDirectory())
BAD_CAPTURE = packet(PacketType.PERIODIC_COUNTER_CAPTURE, bytes(9))


@pytest.fixture(params=[False, True], ids=["parsers", "bulk"])
def read(request):
    return partial(read_stream, bulk=request.param)


def capture(timestamp, *values):
    samples = tuple(wire.Sample(*each) for each in enumerate(values))
    return encode(wire.PeriodicCounterCapture(timestamp, samples))


def entities(*guids):
    return encode(wire.TimelineMessages(tuple(map(wire.Entity, guids))))


def test_outside_recordings_match_an_independent_reader(read, recordings):
    for name, expected in json.loads((recordings / "expected.json").read_text()).items():
        stream = read((recordings / f"{name}.target.bin").read_bytes())
        assert (stream.flaws, stream.gaps, stream.refusal) == ((), (), None)
        assert stream.dialect == expected["dialect"]
        assert stream.packet_counts() == expected["packets"]
        assert stream.timeline.counts() == expected["messages"]
        if "inferences" in expected:
            assert len(Graph(stream.timeline).inferences.guid) == expected["inferences"]


def test_captures_become_columns(read):
    captures = read(METADATA + capture(10, 1, 2) + capture(20) + capture(2**64 - 1, 3)).captures
    assert captures.timestamp.tolist() == [10, 20, 2**64 - 1]
    assert (captures.uid.tolist(), captures.value.tolist()) == ([0, 1, 0], [1, 2, 3])
    assert captures.rows_of([0, 1, 2]).tolist() == [0, 0, 2]
    assert (captures.offset - len(METADATA)).tolist() == [0, 28, 44]


def test_nothing_reads_as_nothing(read):
    stream = read(b"")
    assert (len(stream.frames), stream.packet_counts(), stream.gaps) == (0, {}, ())


def test_a_bad_packet_hides_neither_its_first_messages_nor_later_packets(read):
    before = METADATA + DIRECTORY + entities(1)
    bad = packet(PacketType.TIMELINE_MESSAGES, words(1, 2, 0, 99, 1, 3, 0))
    stream = read(before + bad + BAD_CAPTURE + entities(4) + capture(5))
    assert stream.timeline.entities.guid.tolist() == [1, 2, 4]
    assert [flaw.offset - len(before) for flaw in stream.flaws] == [0, len(bad)]
    assert (stream.flaws[0].position, len(stream.captures)) == (len(before) + 20, 1)


def test_messages_are_read_by_the_latest_directory_or_else_the_first(read):
    def event(size):
        return encode(wire.TimelineMessages((wire.Event(1, size, 2),)), thread_id_size=size)

    wide = encode(wire.TimelineDirectory(8))
    stream = read(METADATA + event(8) + wide + event(8) + DIRECTORY + event(4) + wide + event(8))
    assert (stream.timeline.events.thread_id.tolist(), stream.flaws) == ([8, 8, 4, 8], ())
    assert read(METADATA + event(4)).timeline.counts() == {}


@pytest.mark.parametrize(("kept", "reason"), [(3, "3 bytes into a header"), (12, "ends after 4")])
def test_a_cut_keeps_all_before_it(read, kept, reason):
    whole = METADATA + capture(1, 5)
    stream = read(whole + capture(2, 6)[:kept])
    (gap,) = stream.gaps
    assert (gap.kind, gap.start, len(stream.captures)) == ("cut", len(whole), 1)
    assert reason in gap.reason


@pytest.mark.parametrize("error", [-7, -4, -1, 1, 4, 13, 2**31])
def test_packets_are_found_again_after_a_wrong_length(read, error):
    good = capture(0x0102_0304_0506_0708, 0x1111_1111, 0x2222_2222)
    wrong = good[:4] + words(len(good) - 8 + error) + good[8:]
    stream = read(METADATA + good + wrong + good * 3)
    (gap,) = stream.gaps
    assert (gap.kind, gap.end) == ("garbled", len(METADATA) + 2 * len(good))
    assert stream.captures.offset[-3:].tolist() == [gap.end + n * len(good) for n in range(3)]


def test_packets_are_found_again_far_on(read):
    stream = read(METADATA + b"\xab" * 100_000 + capture(1) + METADATA)
    assert [(gap.start, gap.end - gap.start) for gap in stream.gaps] == [(len(METADATA), 100_000)]
    assert stream.packet_counts() == {"stream_metadata": 2, "periodic_counter_capture": 1}


def test_a_header_inside_a_body_is_no_packet(read):
    inner = wire.RawPacket(9, 9, capture(1) * 3)
    stream = read(METADATA + capture(2) + encode(inner) + capture(3))
    assert stream.captures.timestamp.tolist() == [2, 3]


def test_reading_stops_at_the_limit_of_flaws(read):
    pair = BAD_CAPTURE + packet(PacketType.CONNECTION_ACK, b"x")
    stream = read(METADATA + DIRECTORY + (entities(1) + capture(1) + pair) * MAX_FLAWS + METADATA)
    assert (len(stream.flaws), stream.refusal.offset) == (MAX_FLAWS, stream.flaws[-1].offset)
    assert len(stream.captures) == len(stream.timeline.entities.guid) == MAX_FLAWS // 2
    assert len(stream.packets) == 2


def test_reading_stops_at_the_limit_of_gaps(read):
    stream = read(METADATA + (b"\xab" * 9 + capture(1) * 2) * (MAX_FLAWS + 5))
    assert len(stream.gaps) == MAX_FLAWS
    assert "the framing broke 1,000 times" in stream.refusal.reason


def test_reading_stops_at_the_limit_of_other_packets(read, monkeypatch):
    monkeypatch.setattr(_scan, "MAX_OTHER_PACKETS", 3)
    stream = read((METADATA + capture(1)) * 5)
    assert (len(stream.packets), len(stream.captures)) == (3, 3)
    assert stream.refusal.offset == 3 * len(METADATA + capture(1))


def test_reading_stops_at_a_text_past_the_limit(read):
    before = METADATA + DIRECTORY + entities(1)
    label = words(0, 1, 1) + string("x" * (wire.MAX_STRING_LENGTH + 1))
    stream = read(before + packet(PacketType.TIMELINE_MESSAGES, label) + entities(2) + capture(1))
    assert stream.refusal.offset == len(before)
    assert (stream.timeline.counts(), len(stream.captures)) == ({"entity": 1}, 0)


def test_reading_stops_at_a_body_past_the_limit(read):
    huge = packet(PacketType.PERIODIC_COUNTER_CAPTURE, bytes(wire.MAX_BODY_LENGTH + 4))
    assert "the limit is 16,777,216" in read(METADATA + huge).refusal.reason


def test_progress_rises_to_the_size(read):
    data, reports = recorded() + capture(1) * 600, []
    read(data, progress=reports.append)
    assert len(reports) > 1
    assert (reports, reports[-1]) == (sorted(reports), len(data))


@pytest.mark.parametrize("byte_order", ["little", "big"])
def test_without_the_magic_number_the_first_header_suggests_the_order(byte_order):
    assert likely_byte_order(encode(wire.ConnectionAck(), byte_order)) == byte_order
    assert likely_byte_order(encode(wire.StreamMetadata(magic=1), byte_order)) == byte_order
