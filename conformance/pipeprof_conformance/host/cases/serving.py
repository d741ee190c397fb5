"""Busy, silent and misbehaving targets."""

from pipeprof_conformance.host.capabilities import HostCapabilities
from pipeprof_conformance.host.directories import SIMPLE, simple
from pipeprof_conformance.host.steps import (
    CLOSE,
    CONNECT,
    STOP_READING,
    SendBulk,
    SendBytes,
    SendDirectory,
    SendMetadata,
    Step,
    Wait,
)

from .contents import EVERYTHING, MESSAGES, SAMPLES, WITH_TIMELINE
from .registry import case


@case("H-DRAIN")
def busy_target(host: HostCapabilities) -> list[Step]:
    """Send more than a socket holds: the host must keep reading."""
    return [WITH_TIMELINE, SendDirectory(SIMPLE), SendBulk(320), SAMPLES, MESSAGES]


@case("H-CONCURRENT")
def beside_a_quiet_target(host: HostCapabilities) -> list[Step]:
    """Connect while another target is being served: both must be."""
    return [
        SendMetadata(),
        SendDirectory(simple(500)),
        CONNECT,
        SendMetadata(),
        SendDirectory(SIMPLE),
        CLOSE,
    ]


@case("H-CONCURRENT")
def beside_a_silent_connection(host: HostCapabilities) -> list[Step]:
    """Connect while another connection has sent nothing yet: both must be served."""
    return [
        Wait(100),
        CONNECT,
        SendMetadata(),
        SendDirectory(SIMPLE),
        CLOSE,
        SendMetadata(),
        SendDirectory(simple(500)),
    ]


@case("H-META-REJECT")
def wrong_version(host: HostCapabilities) -> list[Step]:
    """Announce major version 2: no ack must come."""
    return [SendMetadata(major=2)]


@case("H-META-REJECT")
def wrong_magic(host: HostCapabilities) -> list[Step]:
    """Send another magic number: no ack must come."""
    return [SendMetadata(magic=0x45495435)]


@case("H-SURVIVE")
def no_word(host: HostCapabilities) -> list[Step]:
    """Close without sending anything: the next target must be served."""
    return []


@case("H-SURVIVE")
def another_protocol(host: HostCapabilities) -> list[Step]:
    """Send an HTTP request: the next target must be served."""
    return [SendBytes(b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n".hex())]


@case("H-SURVIVE")
def cut_packet(host: HostCapabilities) -> list[Step]:
    """Close inside a packet: the next target must be served."""
    return [SendMetadata(), SendBytes("00000200 64000000 0000")]


@case("H-SURVIVE")
def wild_offsets(host: HostCapabilities) -> list[Step]:
    """Send a directory that points far outside itself: the next target must be served."""
    return [SendMetadata(), SendBytes("00000200 18000000" + " 0000ffff f0ffff7f" * 3)]


@case("H-SURVIVE")
def huge_length(host: HostCapabilities) -> list[Step]:
    """Announce a body of almost 4 GiB: the next target must be served."""
    return [SendMetadata(), SendBytes("00000200 f0ffffff 00000000")]


@case("H-SURVIVE")
def undeclared_message(host: HostCapabilities) -> list[Step]:
    """Send a timeline message with an undeclared id: the next target must be served."""
    return [WITH_TIMELINE, *EVERYTHING, SendBytes("00000104 0c000000 63000000 0100000000000000")]


@case("H-SURVIVE")
def commands_unread(host: HostCapabilities) -> list[Step]:
    """Close with the host's commands unread: the next target must be served."""
    return [STOP_READING, SendMetadata(), Wait(200)]
