"""Faults in the form of packets."""

from dataclasses import replace
from itertools import count

from pipeprof_ref import wire
from pipeprof_ref.wire import HEADER_SIZE, Frame, Header, PacketType

from .edits import change_metadata
from .parts import Parts, bytes_of
from .registry import fault

_SEQUENCE_FLAG = 1 << 24


@fault("T-DIALECT")
def old_timeline(parts: Parts) -> None:
    """Speaks the timeline of 20.05, without attributes or the names of event classes."""
    shorter = ("declareEventClass", "declareRelationship")
    declarations = tuple(
        replace(
            each,
            argument_types=each.argument_types[:-1],
            argument_names=each.argument_names.rpartition(",")[0],
        )
        if each.name in shorter
        else each
        for each in wire.SPECIFIED_DECLARATIONS
    )

    def old_messages(frame: Frame) -> bytes:
        body = b""
        for _, each in wire.MessageReader(wire.TimelineDirectory(), frame.byte_order).read(
            frame.body
        ):
            encoded = wire.encode_message(each, frame.byte_order)
            body += (
                encoded[:-8] if isinstance(each, wire.EventClass | wire.Relationship) else encoded
            )
        return bytes_of(frame, body)

    parts.rewrite(wire.TimelineDirectory, lambda old: replace(old, declarations=declarations))
    parts.filters[PacketType.TIMELINE_MESSAGES] = old_messages


@fault("T-FRAME-WHOLE")
def directory_length_counts_header(parts: Parts) -> None:
    """Counts the header in the length of its counter directory."""

    def too_long(frame: Frame) -> bytes:
        header = Header(frame.header.type_word, HEADER_SIZE + len(frame.body))
        return header.to_bytes(frame.byte_order) + frame.body

    parts.filters[PacketType.COUNTER_DIRECTORY] = too_long


@fault("T-FRAME-WHOLE")
def aligned_packets(parts: Parts) -> None:
    """Pads each capture to a multiple of 4 bytes, outside its length."""
    parts.filters[PacketType.PERIODIC_COUNTER_CAPTURE] = lambda frame: (
        bytes_of(frame) + bytes(-len(frame.body) % 4)
    )


@fault("T-CAP-COMPLETE T-TL-DECLARATIONS")
def captures_in_family_1(parts: Parts) -> None:
    """Sends captures as 1/0, where they are broken timeline directories and no samples."""
    parts.filters[PacketType.PERIODIC_COUNTER_CAPTURE] = lambda frame: bytes_of(
        frame, type_word=PacketType.TIMELINE_DIRECTORY.word
    )


@fault("T-FRAME-KNOWN")
def vendor_packet(parts: Parts) -> None:
    """Follows its counter directory with a packet of its own invention, which it lists."""
    invented = wire.RawPacket(2, 0, b"acme")
    entry = wire.PacketVersion(invented.family << 26)
    parts.rewrite(wire.CounterDirectory, lambda directory: [directory, invented])
    parts.rewrite(
        wire.StreamMetadata, lambda old: replace(old, packet_versions=(*old.packet_versions, entry))
    )


@fault("T-FRAME-RESERVED")
def stream_id(parts: Parts) -> None:
    """Gives its timeline messages the stream id 1."""
    parts.filters[PacketType.TIMELINE_MESSAGES] = lambda frame: bytes_of(
        frame, type_word=frame.header.type_word | 1
    )


@fault("T-FRAME-RESERVED")
def sequence_numbers(parts: Parts) -> None:
    """Numbers its packets of timeline messages, with the flag that no host accepts."""
    numbers = count()

    def numbered(frame: Frame) -> bytes:
        header, order = frame.header, frame.byte_order
        flagged = replace(header, length_word=header.length_word | _SEQUENCE_FLAG)
        return flagged.to_bytes(order) + next(numbers).to_bytes(4, order) + frame.body

    parts.filters[PacketType.TIMELINE_MESSAGES] = numbered


@fault("T-FRAME-MAX-LENGTH")
def understated_maximum(parts: Parts) -> None:
    """Announces bodies of at most 512 bytes, and sends longer ones."""
    change_metadata(parts, max_body_length=512)


def _pad_first_directory(parts: Parts, size: int) -> None:
    """Make the directory that answers the ack a packet of this size, and announce as much."""
    padded = parts.per_connection(list[Frame]())

    def pad(frame: Frame) -> bytes:
        padded.append(frame)
        return bytes_of(frame, frame.body.ljust((size - HEADER_SIZE) * (len(padded) == 1), b"\0"))

    parts.filters[PacketType.COUNTER_DIRECTORY] = pad
    change_metadata(parts, max_body_length=size)


@fault("T-FRAME-LARGE")
def directory_above_1_mib(parts: Parts) -> None:
    """Sends its first directory with the unused rest of a buffer of 1 MiB."""
    _pad_first_directory(parts, HEADER_SIZE + (1 << 20))


@fault("T-FRAME-LARGE T-FRAME-LIMIT")
def directory_above_4_mib(parts: Parts) -> None:
    """Sends its first directory with the unused rest of a buffer of 4 MiB."""
    _pad_first_directory(parts, HEADER_SIZE + (4 << 20))
