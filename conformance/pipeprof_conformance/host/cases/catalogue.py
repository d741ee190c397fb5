"""The cases, in the order in which they run: plain use first, and what can kill a host last."""

from dataclasses import dataclass

from pipeprof_conformance.host.steps import (
    CLOSE,
    CONNECT,
    REPEAT,
    STOP_READING,
    Busy,
    Declare,
    Greet,
    Report,
    Rubbish,
    Sample,
    Split,
    Step,
    Unknown,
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


GOOD_TARGET: tuple[Step, ...] = (CLOSE, CONNECT, Greet(), Declare(NEXT), CLOSE)
"""How every script ends, to see that the host is still well."""


def _case(name: str, aims: str, *steps: Step, basic: bool = False) -> HostCase:
    return HostCase(name, tuple(aims.split()), (*steps, *GOOD_TARGET), basic)


_SAMPLES = Sample((7, 70_000, 0x01020304))
_REPORT = Report(
    tuple(Label(STATIC_GUID_BIT + 0x1000 + n, "conv 2d"[:n]) for n in (1, 2, 3, 4, 7)),
    (Event(5_000_000_123, 0x0102030405060708, 0), Event(5_000_000_456, 41, 1 << 33)),
)
_TIMELINE = Greet(thread_id_size=4)
_EVERYTHING = (Declare(SIMPLE), _SAMPLES, _REPORT)
_ORDINARY = "H-ACK H-COMMANDS H-WHOLE-WRITE"

HOST_CASES = [
    _case("plain-target", _ORDINARY, Greet(), Declare(SIMPLE), _SAMPLES, basic=True),
    _case("timeline", "H-TIMELINE", _TIMELINE, Declare(SIMPLE), _REPORT, basic=True),
    _case("growing-directory", "H-DIRECTORY", Greet(), Declare(SIMPLE), Declare(GROWN), basic=True),
    _case("devices-and-sets", "H-DIRECTORY H-SELECT-KNOWN", Greet(), Declare(WITH_SETS), _SAMPLES),
    _case("per-core-counters", "H-DIRECTORY H-SELECT-KNOWN", Greet(), Declare(PER_CORE), _SAMPLES),
    _case(
        "empty-directory",
        "H-DIRECTORY",
        Greet(),
        Declare(CounterDirectory()),
        Wait(100),
        Declare(SIMPLE),
    ),
    _case(
        "large-directory", "H-DIRECTORY", Greet(max_body_length=32_768), Declare(simple(1000, 200))
    ),
    _case(
        "extreme-values",
        "H-CAPTURE",
        Greet(),
        Declare(SIMPLE),
        Sample((0, 2**31, 2**32 - 1)),
        _SAMPLES,
    ),
    _case(
        "short-timeline-directory",
        "H-TIMELINE",
        Greet(thread_id_size=4, is_short=True),
        *_EVERYTHING,
    ),
    _case("long-thread-ids", "H-TIMELINE", Greet(thread_id_size=8), *_EVERYTHING),
    _case("late-metadata", "H-ACK-WAIT", Wait(500), Greet(), Declare(SIMPLE)),
    _case("metadata-again", "H-META-REPEAT", Greet(copies=2), REPEAT, Declare(SIMPLE), _SAMPLES),
    _case("big-endian", "H-BYTE-ORDER", Greet("big", 4), *_EVERYTHING, Declare(GROWN), _SAMPLES),
    _case("a-byte-at-a-time", "H-READ-SPLIT", Split((*range(1, 17), -1)), _TIMELINE, *_EVERYTHING),
    _case("slow-pieces", "H-READ-SPLIT", _TIMELINE, Split((4, 8, -3), gap_ms=30), *_EVERYTHING),
    _case(
        "unknown-packets",
        "H-READ-UNKNOWN",
        _TIMELINE,
        Unknown(0, 99),
        Unknown(40, 1, 13),
        Declare(SIMPLE),
        Unknown(3, 64, 4096),
        _SAMPLES,
        _REPORT,
    ),
    _case("busy-target", "H-DRAIN", _TIMELINE, Declare(SIMPLE), Busy(320), _SAMPLES, _REPORT),
    _case(
        "beside-a-quiet-target",
        "H-CONCURRENT",
        Greet(),
        Declare(simple(500)),
        CONNECT,
        Greet(),
        Declare(SIMPLE),
        CLOSE,
    ),
    _case(
        "beside-a-silent-connection",
        "H-CONCURRENT",
        Wait(100),
        CONNECT,
        Greet(),
        Declare(SIMPLE),
        CLOSE,
        Greet(),
        Declare(simple(500)),
    ),
    _case("wrong-version", "H-META-REJECT", Greet(major=2)),
    _case("wrong-magic", "H-META-REJECT", Greet(magic=0x45495435)),
    _case("no-word", "H-SURVIVE"),
    _case(
        "another-protocol", "H-SURVIVE", Rubbish(b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n".hex())
    ),
    _case("cut-packet", "H-SURVIVE", Greet(), Rubbish("00000200 64000000 0000")),
    _case(
        "wild-offsets",
        "H-SURVIVE",
        Greet(),
        Rubbish("00000200 18000000" + " 0000ffff f0ffff7f" * 3),
    ),
    _case("huge-length", "H-SURVIVE", Greet(), Rubbish("00000200 f0ffffff 00000000")),
    _case(
        "undeclared-message",
        "H-SURVIVE",
        _TIMELINE,
        *_EVERYTHING,
        Rubbish("00000104 0c000000 63000000 0100000000000000"),
    ),
    _case("commands-unread", "H-SURVIVE", STOP_READING, Greet(), Wait(200)),
]
