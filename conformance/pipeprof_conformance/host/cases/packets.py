"""Many packets, large and empty ones, and those of unknown types."""

from typing import Literal

from pipeprof_conformance.host.capabilities import HostCapabilities
from pipeprof_conformance.host.directories import HUGE, MORE, SIMPLE
from pipeprof_conformance.host.steps import (
    SendBulk,
    SendDirectory,
    SendLoneHeader,
    SendMetadata,
    SendUnknown,
    Step,
)
from pipeprof_conformance.model.thresholds import LARGEST_STREAMED
from pipeprof_ref.wire import HEADER_SIZE, PacketType

from .contents import MESSAGES, SAMPLES, WITH_TIMELINE
from .registry import case

_MIB = 1 << 20
_ALLOWING_LARGE = SendMetadata(thread_id_size=4, max_body_length=_MIB)
_LOOK_ALIKES: dict[PacketType, Literal["a directory", "a capture", "timeline messages"]] = {
    PacketType.COUNTER_DIRECTORY: "a directory",
    PacketType.PERIODIC_COUNTER_CAPTURE: "a capture",
    PacketType.TIMELINE_MESSAGES: "timeline messages",
}


@case("H-DRAIN")
def busy_target(host: HostCapabilities) -> list[Step]:
    """Send more than a socket holds: the host must keep reading."""
    return [WITH_TIMELINE, SendDirectory(SIMPLE), SendBulk(320), SAMPLES, MESSAGES]


def _filled(length: int) -> list[Step]:
    full = SendDirectory(SIMPLE, length=length)
    return [SendMetadata(max_body_length=length), full, SendDirectory(MORE), SAMPLES]


@case("H-READ-LARGE")
def body_of_the_announced_maximum(host: HostCapabilities) -> list[Step]:
    """Announce 4,096 bytes, and send a body of exactly that: it must be read."""
    return _filled(4096)


@case("H-READ-LARGE")
def largest_packet(host: HostCapabilities) -> list[Step]:
    """Send the largest packet that a target may: it must be read."""
    return _filled(LARGEST_STREAMED - HEADER_SIZE)


@case("H-READ-LARGE")
def huge_directory(host: HostCapabilities) -> list[Step]:
    """Declare counters in almost 1 MiB: all must be read."""
    return [SendMetadata(max_body_length=_MIB), SendDirectory(HUGE), SAMPLES]


@case("H-READ-LARGE")
def large_timeline_packet(host: HostCapabilities) -> list[Step]:
    """Send 65 KiB of messages in one packet: the last one must be read, and the next packet."""
    return [
        _ALLOWING_LARGE,
        SendDirectory(SIMPLE),
        SendBulk(65, True),
        MESSAGES,
        SendDirectory(MORE),
    ]


@case("H-READ-LARGE")
def large_metadata(host: HostCapabilities) -> list[Step]:
    """Put the version table behind 64 KiB of text: the ack must come."""
    return [SendMetadata(max_body_length=_MIB, info_length=65_535), SendDirectory(SIMPLE)]


@case("H-DRAIN")
def lone_header(host: HostCapabilities) -> list[Step]:
    """Send a packet with an empty body, and nothing behind it: the host must read it."""
    return [WITH_TIMELINE, SendDirectory(SIMPLE), SendLoneHeader(), MESSAGES]


@case("H-READ-UNKNOWN")
def unknown_packets(host: HostCapabilities) -> list[Step]:
    """Send unknown ids and families, with and without a body: each must be skipped."""
    return [
        WITH_TIMELINE,
        SendUnknown(0, 99),
        SendUnknown(40, 1, 13),
        SendDirectory(SIMPLE),
        SendUnknown(3, 64, 4096),
        SAMPLES,
        MESSAGES,
    ]


@case("H-READ-UNKNOWN")
def unknown_by_one_bit(host: HostCapabilities) -> list[Step]:
    """Send known bodies under types that differ from theirs in one bit: each must be skipped."""
    unknown = [
        SendUnknown(code >> 10, code & 0x3FF, like=like)
        for known, like in _LOOK_ALIKES.items()
        for code in (known ^ 1 << bit for bit in range(16))
        if code not in set(PacketType)
    ]
    return [WITH_TIMELINE, SendDirectory(SIMPLE), MESSAGES, *unknown, SendDirectory(MORE), SAMPLES]


@case("H-READ-UNKNOWN")
def large_unknown_packet(host: HostCapabilities) -> list[Step]:
    """Send an unknown packet of 64 KiB and 4 bytes: all of it must be skipped."""
    return [_ALLOWING_LARGE, SendUnknown(0, 99, (1 << 16) + 4), SendDirectory(SIMPLE), SAMPLES]
