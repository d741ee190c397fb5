"""The metadata, the byte order, and how packets arrive."""

from pipeprof_conformance.host.capabilities import HostCapabilities
from pipeprof_conformance.host.directories import GROWN, SIMPLE
from pipeprof_conformance.host.steps import (
    REPEAT,
    SendDirectory,
    SendMetadata,
    SendUnknown,
    SplitWrites,
    Step,
    Wait,
)

from .contents import EVERYTHING, MESSAGES, SAMPLES, WITH_TIMELINE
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
