"""The metadata, the byte order, and how packets arrive."""

from pipeprof_conformance.host.capabilities import HostCapabilities
from pipeprof_conformance.host.directories import GROWN, SIMPLE
from pipeprof_conformance.host.steps import (
    REPEAT,
    SendDirectory,
    SendMetadata,
    SplitWrites,
    Step,
    Wait,
)

from .contents import EVERYTHING, SAMPLES, WITH_TIMELINE
from .registry import case


@case("H-ACK-WAIT")
def late_metadata(host: HostCapabilities) -> list[Step]:
    """Hold the metadata back: the host must say nothing until it comes."""
    return [Wait(500), SendMetadata(), SendDirectory(SIMPLE)]


@case("H-META-REPEAT")
def metadata_again(host: HostCapabilities) -> list[Step]:
    """Repeat the metadata before and after the ack: the host must serve on."""
    return [SendMetadata(copies=2), REPEAT, SendDirectory(SIMPLE), SAMPLES]


@case("H-BYTE-ORDER")
def big_endian(host: HostCapabilities) -> list[Step]:
    """Speak big-endian: the host must read that, and answer in it."""
    return [SendMetadata("big", 4), *EVERYTHING, SendDirectory(GROWN), SAMPLES]


@case("H-READ-SPLIT")
def a_byte_at_a_time(host: HostCapabilities) -> list[Step]:
    """Write each packet's start a byte at a time: the host must join the pieces."""
    return [SplitWrites((*range(1, 17), -1)), WITH_TIMELINE, *EVERYTHING]


@case("H-READ-SPLIT")
def slow_pieces(host: HostCapabilities) -> list[Step]:
    """Pause inside each packet: the host must wait for the rest."""
    return [WITH_TIMELINE, SplitWrites((4, 8, -3), gap_ms=30), *EVERYTHING]


@case("H-ACK")
def later_minor_version(host: HostCapabilities) -> list[Step]:
    """Announce version 1.1023.4095, unknown packet types and no texts: the ack must come."""
    unusual = SendMetadata(
        max_body_length=1 << 16, minor=1023, patch=4095, info_length=0, lists_unknown_types=True
    )
    return [unusual, SendDirectory(SIMPLE), SAMPLES]
