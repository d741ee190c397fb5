"""The bulk decoder fills exactly the stream that the Kaitai parsers fill."""

from dataclasses import fields, is_dataclass

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeprof_ref import wire
from pipeprof_ref.stream import _parsed, _read, _runs, _scan, _walk, read_stream
from tests import strategies
from tests.benchmarks.captures import KINDS, capture
from tests.fixtures import recorded
from tests.reference.wire.bytes_by_hand import words

REALISTIC = st.sampled_from([recorded()[:7400], b"".join(capture("small", 3000, "big"))])


def plain(value):
    """A value that `==` can compare. A long stream's columns are narrower, and of the same kind."""
    if isinstance(value, np.ndarray):
        return value.dtype.kind, value.tolist()
    if is_dataclass(value):
        return {field.name: plain(getattr(value, field.name)) for field in fields(value)}
    return [plain(each) for each in value] if isinstance(value, tuple) else repr(value)


def assert_captures_as_parsed(stream):
    found, flawed = stream.captures, {each.offset for each in stream.flaws}
    offsets = stream.frames.offsets_of(wire.PacketType.PERIODIC_COUNTER_CAPTURE).tolist()
    assert stream.refusal or found.offset.tolist() == [at for at in offsets if at not in flawed]
    samples = tuple(zip(found.uid.tolist(), found.value.tolist(), strict=True))
    for row, offset in enumerate(found.offset.tolist()):
        packet = wire.decode(stream.frame(stream.frames.row_at(offset)))
        assert packet.timestamp == int(found.timestamp[row])
        assert packet.samples == samples[found.first[row] : found.first[row + 1]]


def assert_same_in_bulk(data, window=None):
    """A small `window` puts the edges of every unit of work within a small stream."""
    parsed = read_stream(data, bulk=False)
    assert_captures_as_parsed(parsed)
    expected = plain(parsed)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(_scan, "_RUN_FROM", 0)
        if window:
            patch.setattr(_runs, "WINDOW", window)
            patch.setattr(_runs, "STEPS", 1)
            patch.setattr(_read, "BATCH_BYTES", 2 * window)
        assert plain(read_stream(data, bulk=True)) == expected
        for way, value in (("FEW_BODIES", 1 if window else 0), ("MANY_ALIKE", 1)):
            patch.setattr(_walk, way, value)
            assert plain(read_stream(data, bulk=True)) == expected


windows = st.none() | st.integers(20, 900)


@settings(max_examples=50)
@given(strategies.target_streams(), windows)
def test_valid_streams(data, window):
    assert_same_in_bulk(data, window)


@settings(max_examples=80)
@given(strategies.damaged(strategies.target_streams()), windows)
def test_damaged_streams(data, window):
    assert_same_in_bulk(data, window)


@settings(max_examples=50)
@given(strategies.damaged(REALISTIC), windows)
def test_damaged_realistic_streams(data, window):
    assert_same_in_bulk(data, window)


@pytest.mark.parametrize("byte_order", ["little", "big"])
def test_every_change_to_one_byte_of_a_label(byte_order):
    start = wire.encode(wire.StreamMetadata(), byte_order)
    start += wire.encode(wire.TimelineDirectory(), byte_order)
    labels = wire.encode(wire.TimelineMessages((wire.Label(1, "abcde"),)), byte_order)
    other = wire.encode(wire.TimelineMessages((wire.Label(2, ""),)), byte_order)
    for place in range(len(labels)):
        for value in (0, 1, 255):
            changed = labels[:place] + bytes([value]) + labels[place + 1 :]
            assert_same_in_bulk(start + changed + labels + other + changed)


def test_headers_with_a_stream_id_or_a_sequence_number():
    data = recorded()[:1291] + words(0x0401_0003, 12, 1, 5, 0)
    data += words(0x0401_0000, 1 << 24 | 12, 99, 1, 6, 0) + words(0x0C00_0001, 8, 7, 0)
    assert_same_in_bulk(data)
    assert read_stream(data, bulk=True).timeline.entities.guid.tolist() == [5, 6]


@pytest.mark.parametrize("byte_order", ["little", "big"])
@pytest.mark.parametrize("kind", KINDS)
def test_the_parsers_get_no_message_or_capture_of_a_sound_stream(kind, byte_order, monkeypatch):
    data, decoded = b"".join(capture(kind, 9000, byte_order)), []
    assert_same_in_bulk(data)
    monkeypatch.setattr(_parsed.Parsed, "_decode_messages", decoded.append)
    monkeypatch.setattr(
        _parsed, "decode", lambda frame: decoded.append(frame) or wire.decode(frame)
    )
    assert len(read_stream(data).captures)
    assert {frame.header.label for frame in decoded} <= {
        "stream_metadata",
        "periodic_counter_selection",
    }
