"""Several targets, and silent and misbehaving ones."""

from pipeprof_conformance.host.capabilities import HostCapabilities
from pipeprof_conformance.host.directories import SIMPLE, simple
from pipeprof_conformance.host.steps import (
    CLOSE,
    CLOSE_AT_ONCE,
    CONNECT,
    STOP_READING,
    STOP_WRITING,
    SWITCH,
    CloseDuringNext,
    Repeat,
    SendBytes,
    SendDirectory,
    SendMessages,
    SendMetadata,
    SendSamples,
    Step,
    Wait,
)
from pipeprof_conformance.model.thresholds import TARGETS_AT_ONCE
from pipeprof_ref.timeline import STATIC_GUID_BIT
from pipeprof_ref.wire import Event, Label

from .contents import EVERYTHING, MESSAGES, SAMPLES, WITH_TIMELINE
from .registry import case


@case("H-CLOSE")
def end_of_stream(host: HostCapabilities) -> list[Step]:
    """End the stream in good order: the host must close its end too."""
    return [SendMetadata(), SendDirectory(SIMPLE), STOP_WRITING]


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


def _profile(name: str, number: int) -> list[Step]:
    """Counters and messages whose uids and GUIDs are the same for every name and number."""
    label, event = Label(STATIC_GUID_BIT + 0x3000, name), Event(1000 * number, number, 64)
    directory = SendDirectory(simple(700, 2 + number, name))
    return [directory, SendSamples((number,)), SendMessages((label,), (event,))]


@case("H-SEPARATE")
def same_uids_in_turn(host: HostCapabilities) -> list[Step]:
    """Give a target the uids and GUIDs of the one before, for other things: both must be read."""
    return [
        WITH_TIMELINE,
        *_profile("First", 2),
        CLOSE,
        CONNECT,
        WITH_TIMELINE,
        *_profile("Second", 1),
    ]


@case("H-SEPARATE")
def same_uids_at_once(host: HostCapabilities) -> list[Step]:
    """Alternate two targets that also differ in byte order and thread ids: both must be read."""
    return [
        SendMetadata(thread_id_size=8),
        *_profile("First", 2),
        CONNECT,
        SendMetadata("big", 4),
        *_profile("Second", 1),
        SWITCH,
        SendDirectory(simple(700, 5, "First")),
        SAMPLES,
        MESSAGES,
        CLOSE,
        SendSamples((31, 32)),
        MESSAGES,
    ]


@case("H-META-REJECT")
def wrong_version(host: HostCapabilities) -> list[Step]:
    """Announce major version 2: no ack must come."""
    return [SendMetadata(major=2)]


@case("H-META-REJECT")
def wrong_magic(host: HostCapabilities) -> list[Step]:
    """Send another magic number: no ack must come."""
    return [SendMetadata(magic=0x45495435)]


@case("H-META-REJECT")
def wrong_in_a_high_bit(host: HostCapabilities) -> list[Step]:
    """Announce major version 513, and then change the magic number's top bit: no ack must come."""
    return [SendMetadata(major=513), CLOSE, CONNECT, SendMetadata(magic=0xC5495434)]


@case("H-META-REJECT")
def version_zero(host: HostCapabilities) -> list[Step]:
    """Announce major version 0: no ack must come."""
    return [SendMetadata(major=0)]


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
def cut_metadata(host: HostCapabilities) -> list[Step]:
    """Close inside the first header, before the magic number, and after it: serve the next."""
    steps: list[Step] = []
    for length in (3, 8, 20):
        steps += [CONNECT, CloseDuringNext(length), SendMetadata()]
    return steps[1:]


@case("H-SURVIVE")
def cut_while_profiling(host: HostCapabilities) -> list[Step]:
    """Close inside a header while sampling, with the timeline on: serve the next target."""
    return [WITH_TIMELINE, *EVERYTHING, CloseDuringNext(5), SendDirectory(SIMPLE)]


@case("H-SURVIVE")
def directory_first(host: HostCapabilities) -> list[Step]:
    """Send a directory in place of the metadata: the next target must be served."""
    return [SendBytes("00000200 18000000" + " 00000000 18000000" * 3)]


@case("H-SURVIVE")
def magic_in_an_unknown_packet(host: HostCapabilities) -> list[Step]:
    """Start with an unknown packet that holds the magic number: the next target must be served."""
    return [SendBytes("00000001 08000000 34544945 00004000")]


@case("H-SURVIVE")
def wild_metadata(host: HostCapabilities) -> list[Step]:
    """Send metadata whose offsets point far outside it: the next target must be served."""
    start = "00000000 28000000 34544945 00004000 00100000 01000000"
    return [SendBytes(start + " f0ffff7f" * 5 + " 00000000")]


@case("H-SURVIVE")
def rubbish_beside_a_good_target(host: HostCapabilities) -> list[Step]:
    """Have a second target send rubbish and leave: the first must still be served."""
    intruder = (CONNECT, SendMetadata(), SendBytes("00000200 f0ffffff 00000000"), CLOSE)
    return [SendMetadata(), SendDirectory(SIMPLE), *intruder, SAMPLES]


@case("H-SURVIVE")
def gone_after_an_unknown_packet(host: HostCapabilities) -> list[Step]:
    """Close right behind an unknown packet: whatever the host makes of that, it must serve the next."""
    unknown = SendBytes("00006300 04000000 00000000")
    return [SendMetadata(), SendDirectory(SIMPLE), CloseDuringNext(), unknown]


@case("H-SURVIVE")
def gone_beside_another_target(host: HostCapabilities) -> list[Step]:
    """Have a second target connect and leave at once: a host that serves one at a time must go on."""
    return [SendMetadata(), SendDirectory(SIMPLE), CONNECT, CloseDuringNext(), SendMetadata()]


# This comes before the next case, which leaves the ack unread only if the host is very quick.
@case("H-SURVIVE")
def commands_unread(host: HostCapabilities) -> list[Step]:
    """Close with the host's commands unread: the next target must be served."""
    return [STOP_READING, SendMetadata(), Wait(200)]


@case("H-SURVIVE")
def gone_before_the_ack(host: HostCapabilities) -> list[Step]:
    """Close right behind the metadata: the next target must be served."""
    return [CloseDuringNext(), SendMetadata()]


@case("H-SURVIVE")
def broken_pipe(host: HostCapabilities) -> list[Step]:
    """Shut the reading side before the ack, and before a selection: serve the next target."""
    deaf = CloseDuringNext(shuts_reading_first=True)
    return [deaf, SendMetadata(), CONNECT, SendMetadata(), deaf, SendDirectory(SIMPLE)]


# These come last: a host that fails them can still serve two targets at once, and is judged on that.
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


@case("H-CONCURRENT")
def sixteen_at_once(host: HostCapabilities) -> list[Step]:
    """Connect 16 targets, of which none leaves: all must be acknowledged."""
    others = TARGETS_AT_ONCE - 1
    return [
        SendMetadata(),
        Repeat(others, (CONNECT, SendMetadata())),
        Repeat(others, (CLOSE_AT_ONCE,)),
    ]
