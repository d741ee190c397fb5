"""The cases, in the order in which they run: plain use first, and what can kill a host last."""

from dataclasses import dataclass

from pipeprof_conformance.host.steps import (
    CLOSE,
    CONNECT,
    REPEAT,
    STOP_READING,
    SendBulk,
    SendBytes,
    SendDirectory,
    SendMessages,
    SendMetadata,
    SendSamples,
    SendUnknown,
    SplitWrites,
    Step,
    Wait,
)
from pipeprof_ref.timeline import STATIC_GUID_BIT
from pipeprof_ref.wire import CounterDirectory, Event, Label

from .directories import GROWN, NEXT, PER_CORE, SIMPLE, WITH_SETS, simple


@dataclass(frozen=True)
class HostCase:
    """A stimulus. Its obligation is the requirements that it aims at."""

    name: str
    aims: tuple[str, ...]
    steps: tuple[Step, ...]
    is_basic: bool
    """Whether the others build on it, so that it always runs."""


GOOD_TARGET: tuple[Step, ...] = (CLOSE, CONNECT, SendMetadata(), SendDirectory(NEXT), CLOSE)
"""How every script ends, to see that the host is still well."""


def _case(name: str, aims: str, *steps: Step, basic: bool = False) -> HostCase:
    return HostCase(name, tuple(aims.split()), (*steps, *GOOD_TARGET), basic)


_SAMPLES = SendSamples((7, 70_000, 0x01020304))
_REPORT = SendMessages(
    tuple(Label(STATIC_GUID_BIT + 0x1000 + n, "conv 2d"[:n]) for n in (1, 2, 3, 4, 7)),
    (Event(5_000_000_123, 0x0102030405060708, 0), Event(5_000_000_456, 41, 1 << 33)),
)
_TIMELINE = SendMetadata(thread_id_size=4)
_EVERYTHING = (SendDirectory(SIMPLE), _SAMPLES, _REPORT)
_ORDINARY = "H-ACK H-COMMANDS H-WHOLE-WRITE"

HOST_CASES = [
    _case("plain-target", _ORDINARY, SendMetadata(), SendDirectory(SIMPLE), _SAMPLES, basic=True),
    _case("timeline", "H-TIMELINE", _TIMELINE, SendDirectory(SIMPLE), _REPORT, basic=True),
    _case(
        "growing-directory",
        "H-DIRECTORY",
        SendMetadata(),
        SendDirectory(SIMPLE),
        SendDirectory(GROWN),
        basic=True,
    ),
    _case(
        "devices-and-sets",
        "H-DIRECTORY H-SELECT-KNOWN",
        SendMetadata(),
        SendDirectory(WITH_SETS),
        _SAMPLES,
    ),
    _case(
        "per-core-counters",
        "H-DIRECTORY H-SELECT-KNOWN",
        SendMetadata(),
        SendDirectory(PER_CORE),
        _SAMPLES,
    ),
    _case(
        "empty-directory",
        "H-DIRECTORY",
        SendMetadata(),
        SendDirectory(CounterDirectory()),
        Wait(100),
        SendDirectory(SIMPLE),
    ),
    _case(
        "large-directory",
        "H-DIRECTORY",
        SendMetadata(max_body_length=32_768),
        SendDirectory(simple(1000, 200)),
    ),
    _case(
        "extreme-values",
        "H-CAPTURE",
        SendMetadata(),
        SendDirectory(SIMPLE),
        SendSamples((0, 2**31, 2**32 - 1)),
        _SAMPLES,
    ),
    _case(
        "short-timeline-directory",
        "H-TIMELINE",
        SendMetadata(thread_id_size=4, is_short=True),
        *_EVERYTHING,
    ),
    _case("long-thread-ids", "H-TIMELINE", SendMetadata(thread_id_size=8), *_EVERYTHING),
    _case("late-metadata", "H-ACK-WAIT", Wait(500), SendMetadata(), SendDirectory(SIMPLE)),
    _case(
        "metadata-again",
        "H-META-REPEAT",
        SendMetadata(copies=2),
        REPEAT,
        SendDirectory(SIMPLE),
        _SAMPLES,
    ),
    _case(
        "big-endian",
        "H-BYTE-ORDER",
        SendMetadata("big", 4),
        *_EVERYTHING,
        SendDirectory(GROWN),
        _SAMPLES,
    ),
    _case(
        "a-byte-at-a-time",
        "H-READ-SPLIT",
        SplitWrites((*range(1, 17), -1)),
        _TIMELINE,
        *_EVERYTHING,
    ),
    _case(
        "slow-pieces", "H-READ-SPLIT", _TIMELINE, SplitWrites((4, 8, -3), gap_ms=30), *_EVERYTHING
    ),
    _case(
        "unknown-packets",
        "H-READ-UNKNOWN",
        _TIMELINE,
        SendUnknown(0, 99),
        SendUnknown(40, 1, 13),
        SendDirectory(SIMPLE),
        SendUnknown(3, 64, 4096),
        _SAMPLES,
        _REPORT,
    ),
    _case(
        "busy-target", "H-DRAIN", _TIMELINE, SendDirectory(SIMPLE), SendBulk(320), _SAMPLES, _REPORT
    ),
    _case(
        "beside-a-quiet-target",
        "H-CONCURRENT",
        SendMetadata(),
        SendDirectory(simple(500)),
        CONNECT,
        SendMetadata(),
        SendDirectory(SIMPLE),
        CLOSE,
    ),
    _case(
        "beside-a-silent-connection",
        "H-CONCURRENT",
        Wait(100),
        CONNECT,
        SendMetadata(),
        SendDirectory(SIMPLE),
        CLOSE,
        SendMetadata(),
        SendDirectory(simple(500)),
    ),
    _case("wrong-version", "H-META-REJECT", SendMetadata(major=2)),
    _case("wrong-magic", "H-META-REJECT", SendMetadata(magic=0x45495435)),
    _case("no-word", "H-SURVIVE"),
    _case(
        "another-protocol",
        "H-SURVIVE",
        SendBytes(b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n".hex()),
    ),
    _case("cut-packet", "H-SURVIVE", SendMetadata(), SendBytes("00000200 64000000 0000")),
    _case(
        "wild-offsets",
        "H-SURVIVE",
        SendMetadata(),
        SendBytes("00000200 18000000" + " 0000ffff f0ffff7f" * 3),
    ),
    _case("huge-length", "H-SURVIVE", SendMetadata(), SendBytes("00000200 f0ffffff 00000000")),
    _case(
        "undeclared-message",
        "H-SURVIVE",
        _TIMELINE,
        *_EVERYTHING,
        SendBytes("00000104 0c000000 63000000 0100000000000000"),
    ),
    _case("commands-unread", "H-SURVIVE", STOP_READING, SendMetadata(), Wait(200)),
]
