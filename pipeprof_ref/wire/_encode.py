"""Encodes packets. It shares no code with the generated parsers, so each checks the other.

Anything that the format can hold is written, legal or not, because tests need to send both.
"""

import struct
from collections.abc import Sequence
from itertools import accumulate

from . import _messages as timeline
from . import _packets as packets
from ._counters import Category, Counter, CounterDirectory
from ._decode import EMPTY_COMMANDS, METADATA_FIXED_SIZE
from ._errors import EncodingError
from ._messages import Message, TimelineDirectory, TimelineMessages
from ._packets import ByteOrder, Packet, PacketType, Sample, StreamMetadata, Version


def encode(packet: Packet, byte_order: ByteOrder = "little", *, thread_id_size: int = 4) -> bytes:
    """The packet's header and body. Raises EncodingError for a value that doesn't fit.

    The header's reserved bits are zero (T-FRAME-RESERVED), and no old dialect is written (T-DIALECT).
    """
    encoder = _Encoder(byte_order, thread_id_size)
    code, body = encoder.packet(packet)
    return encoder.pack("II", _halves(code, 0), len(body)) + body


def encode_message(
    message: Message, byte_order: ByteOrder = "little", *, thread_id_size: int = 4
) -> bytes:
    """Return the bytes of one timeline message, laid out as the specification declares it."""
    return _Encoder(byte_order, thread_id_size).message(message)


def _bits(value: int, width: int) -> int:
    if not 0 <= value < 1 << width:
        raise EncodingError(f"{value} doesn't fit in {width} bits")
    return value


def _halves(upper: int, lower: int) -> int:
    return _bits(upper, 16) << 16 | _bits(lower, 16)


def _version_word(version: Version) -> int:
    return (
        _bits(version.major, 10) << 22 | _bits(version.minor, 10) << 12 | _bits(version.patch, 12)
    )


def _terminated(text: str) -> bytes:
    try:
        return text.encode("latin-1") + b"\0"
    except UnicodeEncodeError:
        raise EncodingError(f"{text!r} has a character that doesn't fit in a byte") from None


def _offsets(start: int, parts: Sequence[bytes]) -> list[int]:
    """Where each part lies when they are put end to end at `start`."""
    return list(accumulate(map(len, parts), initial=start))[:-1]


class _Encoder:
    def __init__(self, byte_order: ByteOrder, thread_id_size: int) -> None:
        if byte_order not in ("little", "big"):
            raise EncodingError(f"the byte order is 'little' or 'big', not {byte_order!r}")
        if thread_id_size not in (4, 8):
            raise EncodingError(f"a thread id has 4 or 8 bytes, not {thread_id_size}")
        self._prefix = ">" if byte_order == "big" else "<"
        self._event_layout = "IQIQ" if thread_id_size == 4 else "IQQQ"

    def pack(self, layout: str, *values: float) -> bytes:
        try:
            return struct.pack(self._prefix + layout, *values)
        except struct.error as error:
            raise EncodingError(f"one of {values[:8]} doesn't fit its field: {error}") from None

    def string(self, text: str) -> bytes:
        terminated = _terminated(text)
        return self.pack("I", len(terminated)) + terminated + bytes(-len(terminated) % 4)

    def packet(self, packet: Packet) -> tuple[int, bytes]:
        match packet:
            case TimelineMessages(messages):
                return PacketType.TIMELINE_MESSAGES, b"".join(map(self.message, messages))
            case packets.PeriodicCounterCapture(timestamp, samples):
                body = self.pack("Q", timestamp) + self.samples(samples)
                return PacketType.PERIODIC_COUNTER_CAPTURE, body
            case packets.PerJobCounterCapture(timestamp, object_id, samples, after):
                body = self.pack("QQ", timestamp, object_id) + self.samples(samples)
                return PacketType.PER_JOB_COUNTER_CAPTURE_BEFORE + after, body
            case StreamMetadata():
                return PacketType.STREAM_METADATA, self.metadata(packet)
            case CounterDirectory():
                return PacketType.COUNTER_DIRECTORY, self.counter_directory(packet)
            case TimelineDirectory():
                return PacketType.TIMELINE_DIRECTORY, self.timeline_directory(packet)
            case packets.PeriodicCounterSelection(period, uids):
                return PacketType.PERIODIC_COUNTER_SELECTION, self.selection("I", period, uids)
            case packets.PerJobCounterSelection(object_id, uids):
                return PacketType.PER_JOB_COUNTER_SELECTION, self.selection("Q", object_id, uids)
            case packets.RawPacket(family, packet_id, body):
                return _bits(family, 6) << 10 | _bits(packet_id, 10), body
        for packet_type, command in EMPTY_COMMANDS.items():
            if packet == command:
                return packet_type, b""
        raise EncodingError(f"{packet!r} is not a packet")

    def selection(self, layout: str, first: int | None, uids: Sequence[int]) -> bytes:
        if first is None and uids:
            raise EncodingError("a selection with uids needs a period or an object id")
        return b"" if first is None else self.pack(f"{layout}{len(uids)}H", first, *uids)

    def samples(self, samples: Sequence[Sample]) -> bytes:
        return b"".join(self.pack("HI", *sample) for sample in samples)  # T-CAP-LAYOUT

    def metadata(self, packet: StreamMetadata) -> bytes:  # T-META-LAYOUT
        texts = (packet.info, packet.hardware_version, packet.software_version, packet.process_name)
        pool = [b"" if text is None else _terminated(text) for text in texts]
        table = self.pack("I", _halves(len(packet.packet_versions), 0)) + b"".join(
            self.pack("II", word, _version_word(version))
            for word, version in packet.packet_versions
        )
        parts = [*pool, table]
        offsets = _offsets(METADATA_FIXED_SIZE, parts)
        fixed = self.pack(
            "10I",
            packet.magic,  # T-META-MAGIC
            _version_word(packet.version),
            packet.max_body_length,
            packet.pid,
            *(offset if part else 0 for offset, part in zip(offsets, parts, strict=True)),
            0,
        )
        return fixed + b"".join(parts)

    def counter_directory(self, packet: CounterDirectory) -> bytes:  # T-DIR-LAYOUT
        groups = (
            [self.named(each.uid, each.cores, each.name) for each in packet.devices],
            [self.named(each.uid, each.count, each.name) for each in packet.counter_sets],
            [self.category(each) for each in packet.categories],
        )
        fixed = tables = pool = b""
        pool_start = 24 + 4 * sum(map(len, groups))
        for records in groups:
            table_start = 24 + len(tables)
            fixed += self.pack("II", _halves(len(records), 0), table_start)
            tables += self.table(pool_start + len(pool) - table_start, records)
            pool += b"".join(records)
        return fixed + tables + pool

    def table(self, first_record: int, records: Sequence[bytes]) -> bytes:
        return self.pack(f"{len(records)}I", *_offsets(first_record, records))

    def named(self, uid: int, number: int, name: str) -> bytes:
        """Encode the record of a device or of a counter set."""
        return self.pack("II", _halves(uid, number), 8) + self.string(name)

    def category(self, category: Category) -> bytes:
        records = [self.counter(counter) for counter in category.counters]
        name, table_size = self.string(category.name), 4 * len(records)
        fixed = self.pack("III", _halves(len(records), 0), 12, 12 + table_size)
        return fixed + self.table(table_size + len(name), records) + name + b"".join(records)

    def counter(self, counter: Counter) -> bytes:
        units = b"" if counter.units is None else self.string(counter.units)
        texts = [self.string(counter.name), self.string(counter.description), units]
        name_offset, description_offset, units_offset = _offsets(32, texts)
        fixed = self.pack(
            "IIIdIII",
            _halves(counter.max_uid, counter.uid),
            _halves(counter.device_uid, counter.counter_set_uid),
            _halves(counter.counter_class, counter.interpolation),
            counter.multiplier,
            name_offset,
            description_offset,
            units_offset if units else 0,
        )
        return fixed + b"".join(texts)

    def timeline_directory(self, packet: TimelineDirectory) -> bytes:  # T-TL-DIRECTORY-LENGTH
        sizes = (packet.stream_version, packet.guid_size, packet.thread_id_size)
        body = self.pack("BBBI", *sizes, len(packet.declarations))
        for each in packet.declarations:
            texts = (each.name, each.display_name, each.argument_types, each.argument_names)
            body += self.pack("I", each.declaration_id) + b"".join(map(self.string, texts))
        return body

    def message(self, message: Message) -> bytes:
        match message:
            case timeline.Relationship(link_type, guid, head, tail, attribute):
                return self.pack("IIQQQQ", 3, link_type, guid, head, tail, attribute)
            case timeline.Event(timestamp, thread_id, guid):
                return self.pack(self._event_layout, 4, timestamp, thread_id, guid)
            case timeline.Entity(guid):
                return self.pack("IQ", 1, guid)
            case timeline.Label(guid, text):
                return self.pack("IQ", 0, guid) + self.string(text)
            case timeline.EventClass(guid, name_guid):
                return self.pack("IQQ", 2, guid, name_guid)
        raise EncodingError(f"{message!r} is not one of the five specified messages")
