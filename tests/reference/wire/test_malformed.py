"""Bodies that can't be read, and bodies past the limits."""

from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeprof_ref import wire
from pipeprof_ref.wire import PacketType
from tests import strategies
from tests.fixtures import recorded
from tests.reference.wire.bytes_by_hand import frame, frames_of, string, words

METADATA = wire.encode(wire.StreamMetadata(info="info"))[8:]
DEVICE = wire.encode(wire.CounterDirectory(devices=(wire.Device(1, "NPU"),)))[8:]
DIRECTORY = wire.encode(wire.TimelineDirectory())[8:]


def patched(body, place, new):
    return body[:place] + new + body[place + len(new) :]


MALFORMED = [
    (PacketType.CONNECTION_ACK, b"x", "expected an empty body, and got 1"),
    (PacketType.PERIODIC_COUNTER_SELECTION, bytes(2), r"0 or 4 \+ 2n bytes, and got 2"),
    (PacketType.PERIODIC_COUNTER_SELECTION, bytes(5), r"0 or 4 \+ 2n bytes, and got 5"),
    (PacketType.PER_JOB_COUNTER_SELECTION, bytes(4), r"0 or 8 \+ 2n bytes, and got 4"),
    (PacketType.PERIODIC_COUNTER_CAPTURE, b"", r"8 \+ 6n bytes, and got 0"),
    (PacketType.PERIODIC_COUNTER_CAPTURE, bytes(16), r"8 \+ 6n bytes, and got 16"),
    (PacketType.PER_JOB_COUNTER_CAPTURE_AFTER, bytes(14), r"16 \+ 6n bytes, and got 14"),
    (PacketType.STREAM_METADATA, METADATA[:39], "the fixed part runs past the end"),
    (PacketType.STREAM_METADATA, patched(METADATA, 16, words(8)), "info at offset 40 or later"),
    (PacketType.STREAM_METADATA, patched(METADATA, 16, words(999)), "info at offset 999 runs past"),
    (PacketType.STREAM_METADATA, patched(METADATA, 32, words(0)), "table at offset 40 or later"),
    (PacketType.STREAM_METADATA, METADATA[:-1], "version table at offset 48 runs past"),
    (PacketType.COUNTER_DIRECTORY, DEVICE[:20], "the fixed part runs past the end"),
    (PacketType.COUNTER_DIRECTORY, patched(DEVICE, 0, words(99 << 16)), "tables of 99 records"),
    (PacketType.COUNTER_DIRECTORY, patched(DEVICE, 4, words(8)), "offset 8, in the fixed part"),
    (PacketType.COUNTER_DIRECTORY, patched(DEVICE, 24, words(500)), "record at offset 524"),
    (PacketType.COUNTER_DIRECTORY, patched(DEVICE, 36, words(0)), "a string has length 0"),
    (PacketType.COUNTER_DIRECTORY, patched(DEVICE, 36, words(2**32 - 1)), "runs past the end"),
    (PacketType.COUNTER_DIRECTORY, patched(DEVICE, 43, b"!"), "doesn't end in a NUL"),
    (PacketType.COUNTER_DIRECTORY, patched(DEVICE, 41, b"\0"), "has a NUL before its end"),
    (PacketType.TIMELINE_DIRECTORY, DIRECTORY[:-5], "a string runs past the end"),
    (PacketType.TIMELINE_DIRECTORY, DIRECTORY + bytes(4), "4 bytes follow the last"),
    (PacketType.TIMELINE_DIRECTORY, patched(DIRECTORY, 27, b"!"), "doesn't end in a NUL"),
    (PacketType.TIMELINE_DIRECTORY, patched(DIRECTORY, 3, words(2**32 - 1)), "can't hold 4,294"),
    (PacketType.TIMELINE_MESSAGES, words(5, 0, 0), "id 5, which the directory doesn't declare"),
    (PacketType.TIMELINE_MESSAGES, words(1, 0), "a message runs past the end"),
    (PacketType.TIMELINE_MESSAGES, words(1, 0, 0) + b"\1", "a message runs past the end"),
    (PacketType.TIMELINE_MESSAGES, words(0, 1, 1, 0), "a string has length 0"),
    (PacketType.TIMELINE_MESSAGES, words(0, 1, 1, 2) + b"a\0\0!", "doesn't end in a NUL"),
]


@pytest.mark.parametrize(
    ("packet_type", "body", "reason"), MALFORMED, ids=[e[2] for e in MALFORMED]
)
def test_a_malformed_body_says_what_is_wrong(packet_type, body, reason):
    with pytest.raises(wire.MalformedPacket, match=reason):
        wire.decode(frame(packet_type, body), wire.TimelineDirectory())


@pytest.mark.parametrize(
    ("directory", "reason"),
    [
        (None, "without a timeline directory"),
        (wire.TimelineDirectory(thread_id_size=2), "2-byte thread ids"),
        (wire.TimelineDirectory(guid_size=4), "4-byte GUIDs"),
        (wire.TimelineDirectory(4, (wire.Declaration(1, "a", "a", "?", "a"),)), "unknown types"),
    ],
)
def test_messages_need_a_usable_directory(directory, reason):
    with pytest.raises(wire.MalformedPacket, match=reason):
        wire.decode(frame(PacketType.TIMELINE_MESSAGES, words(1, 0, 0)), directory)


def test_the_messages_before_a_bad_one_are_given():
    messages = wire.MessageReader(wire.TimelineDirectory(), "little").read(words(1, 7, 0, 99))
    assert next(messages) == (0, wire.Entity(7))
    with pytest.raises(wire.MalformedPacket) as caught:
        next(messages)
    assert caught.value.position == 12


def test_the_longest_text_is_read_and_a_longer_one_refused():
    def label(length):
        body = words(0, 1, 1) + string("x" * length)
        return wire.decode(frame(PacketType.TIMELINE_MESSAGES, body), wire.TimelineDirectory())

    assert len(label(wire.MAX_STRING_LENGTH).messages[0].text) == wire.MAX_STRING_LENGTH
    with pytest.raises(wire.LimitExceeded, match="65,536 characters"):
        label(wire.MAX_STRING_LENGTH + 1)


def test_too_many_declarations_are_refused():
    declarations = wire.SPECIFIED_DECLARATIONS[:1] * (wire.MAX_DECLARATIONS + 1)
    with pytest.raises(wire.LimitExceeded, match="1,025 declarations"):
        wire.decode(*frames_of(wire.encode(wire.TimelineDirectory(4, declarations))))


def test_too_many_records_are_refused():
    count = wire.MAX_DIRECTORY_RECORDS + 1
    body = words(count << 16, 24, 0, 24, 0, 24) + bytes(4 * count)
    with pytest.raises(wire.LimitExceeded, match="16,385 records"):
        wire.decode(frame(PacketType.COUNTER_DIRECTORY, body))


def test_many_pointers_to_one_record_read_it_once():
    body = words(50 << 16, 24, 0, 24, 0, 24) + words(200) * 50 + words(1 << 16, 8) + string("NPU")
    devices = wire.decode(frame(PacketType.COUNTER_DIRECTORY, body)).devices
    assert devices == (wire.Device(1, "NPU"),) * 50
    assert len(set(map(id, devices))) == 1


@settings(max_examples=120)
@given(st.sampled_from(frames_of(recorded())[:9]), st.data())
def test_damage_raises_only_protocol_errors_and_can_be_annotated(real, data):
    broken = frame(real.header.packet_type, data.draw(strategies.damaged(st.just(real.body))))
    with suppress(wire.ProtocolError):
        wire.decode(broken, wire.TimelineDirectory())
    assert wire.annotate(broken, wire.TimelineDirectory())[-1].end == broken.end
