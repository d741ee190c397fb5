"""Cases with the packets of a well-behaved target. The first three are the probes."""

from pipeprof_conformance.host.capabilities import HostCapabilities
from pipeprof_conformance.host.directories import GROWN, PER_CORE, SIMPLE, WIDE, WITH_SETS, simple
from pipeprof_conformance.host.steps import (
    CLOSE,
    CONNECT,
    SendDirectory,
    SendMetadata,
    SendSamples,
    Step,
    Wait,
)
from pipeprof_ref.wire import CounterDirectory

from .contents import EVERYTHING, MESSAGES, SAMPLES, WITH_TIMELINE
from .registry import case


@case("H-ACK H-COMMANDS H-WHOLE-WRITE", probe=True)
def plain_target(host: HostCapabilities) -> list[Step]:
    """Send metadata, simple counters and samples: the host must acknowledge and read on."""
    return [SendMetadata(), SendDirectory(SIMPLE), SAMPLES]


@case("H-TIMELINE", probe=True)
def timeline(host: HostCapabilities) -> list[Step]:
    """Send labels and events: each must be read."""
    return [WITH_TIMELINE, SendDirectory(SIMPLE), MESSAGES]


@case("H-DIRECTORY", probe=True)
def growing_directory(host: HostCapabilities) -> list[Step]:
    """Declare more counters later: the second directory must be read too."""
    return [SendMetadata(), SendDirectory(SIMPLE), SendDirectory(GROWN)]


@case("H-DIRECTORY H-SELECT-KNOWN")
def devices_and_sets(host: HostCapabilities) -> list[Step]:
    """Declare counters on devices and in sets: each must be read as what it is."""
    return [SendMetadata(), SendDirectory(WITH_SETS), SAMPLES]


@case("H-DIRECTORY H-SELECT-KNOWN")
def per_core_counters(host: HostCapabilities) -> list[Step]:
    """Declare counters with a uid for each core: every core must be read."""
    return [SendMetadata(), SendDirectory(PER_CORE), SAMPLES]


@case("H-DIRECTORY")
def empty_directory(host: HostCapabilities) -> list[Step]:
    """Declare no counter at first: the host must wait for the later ones."""
    return [SendMetadata(), SendDirectory(CounterDirectory()), Wait(100), SendDirectory(SIMPLE)]


@case("H-DIRECTORY")
def large_directory(host: HostCapabilities) -> list[Step]:
    """Declare 200 counters, in more than 4 KiB: all must be read."""
    return [SendMetadata(max_body_length=32_768), SendDirectory(simple(1000, 200))]


@case("H-DIRECTORY H-SELECT-KNOWN")
def wide_directory(host: HostCapabilities) -> list[Step]:
    """Use every bit of uids, counts and multipliers, and long names: all must be read."""
    return [SendMetadata(), SendDirectory(WIDE), SAMPLES]


@case("H-DIRECTORY")
def scattered_directory(host: HostCapabilities) -> list[Step]:
    """Lay a directory out backwards, with gaps: the host must follow its offsets."""
    return [SendMetadata(), SendDirectory(GROWN, is_scattered=True)]


@case("H-CAPTURE")
def partial_captures(host: HostCapabilities) -> list[Step]:
    """Send each sample alone, each stamped earlier than the last: all must be read."""
    return [SendMetadata(), SendDirectory(SIMPLE), SendSamples((4, 5, 6), one_by_one=True), SAMPLES]


@case("H-CAPTURE")
def late_timestamps(host: HostCapabilities) -> list[Step]:
    """Have one target's clock above 2^53, and the next one's above 2^63: both must be read."""
    start = (SendMetadata(), SendDirectory(SIMPLE))
    return [*start, SendSamples((8, 9), 2**53), CLOSE, CONNECT, *start, SendSamples((8, 9), 2**63)]


@case("H-CAPTURE")
def extreme_values(host: HostCapabilities) -> list[Step]:
    """Sample 0, 2^31 and 2^32 - 1: each must be read as unsigned."""
    return [SendMetadata(), SendDirectory(SIMPLE), SendSamples((0, 2**31, 2**32 - 1)), SAMPLES]


@case("H-TIMELINE")
def short_timeline_directory(host: HostCapabilities) -> list[Step]:
    """Cut the timeline directory short, as Arm NN does: the messages must be read."""
    return [SendMetadata(thread_id_size=4, is_short=True), *EVERYTHING]


@case("H-TIMELINE")
def long_thread_ids(host: HostCapabilities) -> list[Step]:
    """Use 8-byte thread ids: the messages must be read."""
    return [SendMetadata(thread_id_size=8), *EVERYTHING]
