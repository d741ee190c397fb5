import pytest

from pipeprof_ref import wire
from pipeprof_ref.wire import Framer, Header, PacketType
from tests.reference.wire.bytes_by_hand import frames_of, words


def test_a_frame_comes_only_when_whole():
    framer, data = Framer("little"), words(0x0004_0000, 4, 10_000)
    assert (list(framer.feed(data[:-1])), framer.pending) == ([], 11)
    first, second = framer.feed(data[-1:] + words(0x0001_0000, 0))
    assert (first.header.label, first.body) == ("periodic_counter_selection", words(10_000))
    assert (second.header.packet_type, second.offset) == (PacketType.CONNECTION_ACK, 12)


def test_a_wrong_magic_number_is_named():
    with pytest.raises(wire.ProtocolError, match="magic number at byte 8, and got 01 00 00 00"):
        list(Framer().feed(words(0, 40, 1)))


def test_an_oversized_body_is_refused_from_its_header_after_the_packets_before_it():
    frames = Framer("little").feed(words(0x0001_0000, 0, 0x0004_0000, 0xFFFF_FFFF))
    assert next(frames).header.packet_type is PacketType.CONNECTION_ACK
    with pytest.raises(wire.LimitExceeded, match="byte 8 announces 4,294,967,295 bytes"):
        next(frames)


def test_a_sequence_number_is_stepped_over():
    (frame,) = frames_of(words(0x0401_0000, 1 << 24 | 4, 99, 7))
    assert (frame.body, frame.body_offset, frame.end) == (words(7), 12, 16)
    assert frame.header.has_reserved_bits


def test_only_timeline_headers_have_flags_in_their_length():
    assert Header(0x0C00_0000, 1 << 24).body_length == 1 << 24
    assert not Header(0x0C00_0000, 1 << 24).has_reserved_bits
    assert Header(0x0C00_0001, 0).has_reserved_bits


def test_an_unknown_type_is_named_by_family_and_id():
    (frame,) = frames_of(words(5 << 26 | 17 << 16, 4, 1))
    assert frame.header.label == "unknown_5_17"
    assert wire.decode(frame) == wire.RawPacket(5, 17, words(1))
