from itertools import pairwise

import pytest

from pipeprof_ref import wire
from tests.fixtures import recorded
from tests.reference.wire import bytes_by_hand as by_hand
from tests.reference.wire.bytes_by_hand import frame, frames_of, words

OLD = by_hand.old_counter_directory("20.02") + by_hand.old_timeline()


@pytest.mark.parametrize("data", [recorded()[:5271], OLD], ids=["20.08", "20.02"])
def test_named_fields_cover_every_byte(data):
    decoder = wire.Decoder()
    for each in frames_of(data):
        decoder.decode(each)
        fields = wire.annotate(each, decoder.timeline_directory)
        assert (fields[0].start, fields[-1].end) == (0, each.end - each.offset)
        assert all(one.end == other.start for one, other in pairwise(fields))
        # A terminated text's NUL is the only thing that no field claims.
        assert {field.value for field in fields if not field.name} <= {b"\0"}


@pytest.mark.parametrize("byte_order", ["little", "big"])
def test_fields_have_their_place_name_and_value(byte_order):
    data = wire.encode(wire.PeriodicCounterCapture(5, (wire.Sample(2, 9),)), byte_order)
    assert wire.annotate(*frames_of(data, byte_order))[2:] == [
        wire.Field(8, 16, "timestamp", 5),
        wire.Field(16, 18, "samples[0].uid", 2),
        wire.Field(18, 22, "samples[0].value", 9),
    ]


def test_a_malformed_body_is_read_as_far_as_it_goes():
    messages = frame(wire.PacketType.TIMELINE_MESSAGES, words(1, 7, 0, 99))
    assert wire.annotate(messages, wire.TimelineDirectory())[3:] == [
        wire.Field(12, 20, "[0] Entity.guid", 7),
        wire.Field(20, 24, "", words(99)),
    ]


def test_messages_without_a_directory_are_plain_bytes():
    messages = frame(wire.PacketType.TIMELINE_MESSAGES, words(1, 7, 0))
    assert wire.annotate(messages)[2:] == [wire.Field(8, 20, "", messages.body)]
