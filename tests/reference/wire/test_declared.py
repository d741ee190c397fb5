"""Old dialects, and messages that are read as the stream's own directory declares them."""

import struct

import pytest

from pipeprof_ref import wire
from pipeprof_ref.stream import read_stream
from tests.reference.wire import bytes_by_hand as by_hand
from tests.reference.wire.bytes_by_hand import frames_of, string, words

METADATA = wire.encode(wire.StreamMetadata(software_version="Armnn 20.02"))
NEW_DIRECTORY = wire.encode(wire.CounterDirectory((wire.Category("Core"),)))


@pytest.mark.parametrize("dialect", ["20.02", "2020-03"])
def test_old_offsets_are_followed(dialect):
    counter = wire.Counter(7, 7, "Cycles", "Busy cycles", "ticks", 1, 0, 2.0, device_uid=1)
    assert wire.decode(*frames_of(by_hand.old_counter_directory(dialect))) == wire.CounterDirectory(
        (wire.Category("Core", (counter,)),), (wire.Device(1, "NPU", 4),), old_dialect=dialect
    )


@pytest.mark.parametrize("thread_id_size", [4, 8])
def test_old_messages_read_with_no_attribute(thread_id_size):
    decoder, static = wire.Decoder(), 1 << 63
    _, packet = map(decoder.decode, frames_of(by_hand.old_timeline(thread_id_size)))
    assert packet.messages == (
        wire.Label(static | 9, "layer"),
        wire.Entity(5),
        wire.EventClass(static | 8, 0),
        wire.Relationship(3, 6, 5, static | 9, 0),
        wire.Event(1000, 77, 7),
    )


@pytest.mark.parametrize(
    ("packets", "dialect"),
    [
        (by_hand.old_counter_directory("20.02") + by_hand.old_timeline(), "20.02"),
        (by_hand.old_counter_directory("2020-03"), "2020-03"),
        (NEW_DIRECTORY + by_hand.old_timeline(), "20.05"),
        (by_hand.old_timeline(), "20.05 or older"),
        (NEW_DIRECTORY, "20.08"),
        (wire.encode(wire.CounterDirectory()), "20.08"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_structure_names_the_dialect_and_the_version_text_does_not(packets, dialect):
    stream = read_stream(METADATA + packets)
    assert (stream.dialect, stream.flaws, stream.gaps) == (dialect, (), ())


def test_an_added_kind_of_message_is_read_by_its_letters():
    added = wire.Declaration(9, "declareNote", "note", "IilLF@tps", "a,b,c,d,e,f,g,h,i")
    directory = wire.TimelineDirectory(4, (*wire.SPECIFIED_DECLARATIONS, added))
    body = struct.pack("<IIiqQdQIQ", 9, 1, -2, -3, 4, 0.5, 6, 7, 8) + string("hi") + words(1, 5, 0)
    packet = wire.decode(by_hand.frame(wire.PacketType.TIMELINE_MESSAGES, body), directory)
    note = wire.OtherMessage(9, (1, -2, -3, 4, 0.5, 6, 7, 8, "hi"))
    assert packet.messages == (note, wire.Entity(5))


def test_a_known_message_keeps_its_meaning_under_another_id():
    directory = wire.TimelineDirectory(4, (wire.Declaration(3, "declareEntity", "e", "p", "guid"),))
    frame = by_hand.frame(wire.PacketType.TIMELINE_MESSAGES, words(3, 5, 0))
    assert wire.decode(frame, directory).messages == (wire.Entity(5),)
