"""Decodes frames into packets, using the generated parsers."""

from typing import Any

from . import _packets as packets
from ._decode_counters import decode_counter_directory
from ._decode_timeline import MessageReader, decode_timeline_directory
from ._errors import MalformedPacket
from ._framing import Frame
from ._generated import (
    per_job_counter_capture,
    per_job_counter_selection,
    periodic_counter_capture,
    periodic_counter_selection,
    stream_metadata,
)
from ._messages import TimelineDirectory, TimelineMessages
from ._packets import Packet, PacketType, Sample, StreamMetadata, Version
from ._parsing import reading, stream_of, text_of

METADATA_FIXED_SIZE = 40

EMPTY_COMMANDS: dict[PacketType, Packet] = {
    PacketType.CONNECTION_ACK: packets.ConnectionAck(),
    PacketType.REQUEST_COUNTER_DIRECTORY: packets.RequestCounterDirectory(),
    PacketType.ACTIVATE_TIMELINE: packets.ActivateTimeline(),
    PacketType.DEACTIVATE_TIMELINE: packets.DeactivateTimeline(),
}


def decode(frame: Frame, directory: TimelineDirectory | None = None) -> Packet:
    """The packet in `frame`. Timeline messages are read as `directory` declares them.

    Raises MalformedPacket if the body doesn't fit its type, and LimitExceeded past a limit.
    """
    body, big_endian = frame.body, frame.byte_order == "big"
    match packet_type := frame.header.packet_type:
        case None:
            return packets.RawPacket(frame.header.family, frame.header.packet_id, body)
        case PacketType.STREAM_METADATA:
            return _metadata(body, big_endian)
        case PacketType.COUNTER_DIRECTORY:
            return decode_counter_directory(body, big_endian)
        case PacketType.TIMELINE_DIRECTORY:
            return decode_timeline_directory(body, big_endian)
        case PacketType.TIMELINE_MESSAGES:
            if directory is None:
                raise MalformedPacket(
                    "messages can't be read without a timeline directory", kind="no-directory"
                )
            messages = MessageReader(directory, frame.byte_order).read(body)
            return TimelineMessages(tuple(message for _, message in messages))
        case PacketType.PERIODIC_COUNTER_SELECTION:
            parser: Any = periodic_counter_selection.PeriodicCounterSelection
            parsed = _sized(parser, frame, "0 or 4 + 2n")
            return packets.PeriodicCounterSelection(
                getattr(parsed, "period", None), tuple(parsed.uids)
            )
        case PacketType.PER_JOB_COUNTER_SELECTION:
            parsed = _sized(per_job_counter_selection.PerJobCounterSelection, frame, "0 or 8 + 2n")
            return packets.PerJobCounterSelection(
                getattr(parsed, "object_id", None), tuple(parsed.uids)
            )
        case PacketType.PERIODIC_COUNTER_CAPTURE:
            parsed = _sized(periodic_counter_capture.PeriodicCounterCapture, frame, "8 + 6n")
            return packets.PeriodicCounterCapture(parsed.timestamp, _samples(parsed))
        case PacketType.PER_JOB_COUNTER_CAPTURE_BEFORE | PacketType.PER_JOB_COUNTER_CAPTURE_AFTER:
            parsed = _sized(per_job_counter_capture.PerJobCounterCapture, frame, "16 + 6n")
            after = packet_type is PacketType.PER_JOB_COUNTER_CAPTURE_AFTER
            return packets.PerJobCounterCapture(
                parsed.timestamp, parsed.object_id, _samples(parsed), after
            )
        case _ if body:
            raise MalformedPacket(
                f"expected an empty body, and got {len(body)} bytes", kind="wrong-length"
            )
        case _:
            return EMPTY_COMMANDS[packet_type]


class Decoder:
    """Decodes one sender's frames in order, and remembers its latest timeline directory."""

    def __init__(self) -> None:
        self.timeline_directory: TimelineDirectory | None = None

    def decode(self, frame: Frame) -> Packet:
        packet = decode(frame, self.timeline_directory)
        if isinstance(packet, TimelineDirectory):
            self.timeline_directory = packet
        return packet


def _sized(parser: Any, frame: Frame, sizes: str) -> Any:
    """Parse a body in which only the size can be wrong."""
    try:
        return parser(frame.byte_order == "big", stream_of(frame.body))
    except EOFError:
        reason = f"expected a body of {sizes} bytes, and got {len(frame.body)}"
        raise MalformedPacket(reason, kind="wrong-length") from None


def _samples(parsed: Any) -> tuple[Sample, ...]:  # H-CAPTURE
    return tuple(Sample(sample.uid, sample.value) for sample in parsed.samples)


def _version(parsed: Any) -> Version:
    return Version(parsed.major, parsed.minor, parsed.patch)


def _metadata(body: bytes, big_endian: bool) -> StreamMetadata:
    stream = stream_of(body)
    with reading("the fixed part", stream):
        parsed = stream_metadata.StreamMetadata(big_endian, stream)

    def follow(name: str, *, optional: bool) -> Any:
        what, offset = f"the {name.replace('_', ' ')}", getattr(parsed, f"ofs_{name}")
        if offset < METADATA_FIXED_SIZE and (offset or not optional):
            raise MalformedPacket(
                f"expected {what} at offset 40 or later, and got {offset}",
                16,
                kind="offset-in-fixed-part",
            )
        with reading(f"{what} at offset {offset}", stream):
            return getattr(parsed, name)

    def text(name: str) -> str | None:
        characters = follow(name, optional=True)
        return None if characters is None else text_of(characters)

    return StreamMetadata(
        magic=parsed.magic,
        version=_version(parsed.version),
        max_body_length=parsed.max_len_body,
        pid=parsed.pid,
        info=text("info"),
        hardware_version=text("hardware_version"),
        software_version=text("software_version"),
        process_name=text("process_name"),
        packet_versions=tuple(
            packets.PacketVersion(entry.type_word, _version(entry.version))
            for entry in follow("version_table", optional=False).entries
        ),
    )
