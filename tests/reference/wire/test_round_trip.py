"""The hand-written encoders and the generated parsers check each other."""

from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeprof_ref import wire
from tests import strategies
from tests.fixtures import FIXTURES


@pytest.mark.parametrize("byte_order", ["little", "big"])
@pytest.mark.parametrize("kind", get_args(wire.Packet), ids=lambda kind: kind.__name__)
@settings(max_examples=20)
@given(data=st.data(), size=strategies.thread_id_sizes)
def test_packets_come_back_however_the_bytes_are_chunked(kind, byte_order, data, size):
    packets = data.draw(st.lists(strategies.packets_by_kind(size)[kind], min_size=1, max_size=2))
    sent = [wire.StreamMetadata(), wire.TimelineDirectory(size), *packets]
    encoded = b"".join(wire.encode(each, byte_order, thread_id_size=size) for each in sent)
    framer, decoder = wire.Framer(), wire.Decoder()
    chunks = data.draw(strategies.chunkings(encoded))
    assert [decoder.decode(frame) for chunk in chunks for frame in framer.feed(chunk)] == sent
    assert (framer.byte_order, framer.pending) == (byte_order, 0)


def assert_encodes_the_same(path):
    data, decoder = path.read_bytes(), wire.Decoder()
    frames = list(wire.Framer("little").feed(data))
    assert frames[-1].end == len(data)
    for frame in frames:
        packet = decoder.decode(frame)
        if isinstance(packet, wire.TimelineDirectory):
            assert (packet, packet.missing_bytes) == (wire.TimelineDirectory(), 4)
            assert wire.encode(packet)[wire.HEADER_SIZE :] == frame.body + bytes(4)
        else:
            assert wire.encode(packet) == data[frame.offset : frame.end], (path, frame.offset)


@pytest.mark.parametrize("path", sorted(FIXTURES.glob("armnn-*.bin")), ids=lambda path: path.name)
def test_real_packets_encode_to_the_same_bytes(path):
    assert_encodes_the_same(path)


def test_outside_recordings_encode_to_the_same_bytes(recordings):
    paths = sorted(recordings.glob("*20.08*.bin"))
    assert paths
    for path in paths:
        assert_encodes_the_same(path)


def test_a_word_with_two_halves_is_swapped_whole():
    directory = wire.CounterDirectory(devices=(wire.Device(1, "a", cores=2),))
    assert wire.encode(directory, "little")[36:40] == bytes([2, 0, 1, 0])
    assert wire.encode(directory, "big")[36:40] == bytes([0, 1, 0, 2])


@pytest.mark.parametrize(
    ("packet", "reason"),
    [
        (wire.PeriodicCounterSelection(1, (65536,)), "doesn't fit its field"),
        (wire.PeriodicCounterSelection(None, (1,)), "needs a period"),
        (wire.PeriodicCounterCapture(-1), "doesn't fit its field"),
        (wire.StreamMetadata(version=wire.Version(1024)), "1024 doesn't fit in 10 bits"),
        (wire.StreamMetadata(info="€"), "doesn't fit in a byte"),
        (wire.RawPacket(64, 0), "64 doesn't fit in 6 bits"),
        (wire.TimelineMessages((wire.Event(0, 1 << 32, 0),)), "doesn't fit its field"),
        (wire.TimelineMessages((wire.OtherMessage(9, ()),)), "not one of the five"),
        ("ack", "is not a packet"),
    ],
)
def test_what_the_format_cannot_hold_is_the_callers_mistake(packet, reason):
    with pytest.raises(wire.EncodingError, match=reason):
        wire.encode(packet)
