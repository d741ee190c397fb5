"""The things that can be done to a host. Cases, the search and saved failures all use these.

A step acts on the newest connection that is still open, unless `Do("switch")` has turned to another.
A script starts with one connection.
"""

from typing import Annotated, Literal, TypeAlias

from msgspec import Meta

from pipeprof_conformance.harness.steps import Repetition, StoredStep
from pipeprof_conformance.judging.describe import describe
from pipeprof_conformance.support.text import numbers, plural
from pipeprof_ref import wire

__all__ = [
    "AnswerSelections",
    "CloseDuringNext",
    "Do",
    "Flood",
    "HoldBack",
    "KeepSilent",
    "Repeat",
    "SendBulk",
    "SendBytes",
    "SendDirectory",
    "SendJob",
    "SendLoneHeader",
    "SendMany",
    "SendMessages",
    "SendMetadata",
    "SendSamples",
    "SendTimelineDirectory",
    "SendUnknown",
    "SetClock",
    "SplitWrites",
    "Step",
    "Wait",
]

_Milliseconds: TypeAlias = Annotated[int, Meta(ge=0, le=60_000)]


class SendMetadata(StoredStep, frozen=True, tag="greet"):
    """Send the metadata, and wait for the answer."""

    byte_order: wire.ByteOrder = "little"
    thread_id_size: Literal[0, 4, 8] = 0
    """0 for a target without a timeline."""
    is_short: bool = False
    """Whether the timeline directory lacks its last 4 bytes, as Arm NN's does."""
    copies: Annotated[int, Meta(ge=1, le=100)] = 1
    max_body_length: int = 4096
    magic: int = wire.MAGIC
    major: int = 1
    minor: Annotated[int, Meta(ge=0, lt=1 << 10)] = 0
    """With `patch`, the minor part of the stream's version and of each packet type's version."""
    patch: Annotated[int, Meta(ge=0, lt=1 << 12)] = 0
    info_length: Annotated[int, Meta(ge=0, le=65_535)] | None = None
    """The length of the info text. With 0, all four texts are empty."""
    lists_unknown_types: bool = False
    """Whether the version table also lists types that the specification lacks, and is reversed."""

    @property
    def is_valid(self) -> bool:
        return (self.magic, self.major) == (wire.MAGIC, 1)

    def __str__(self) -> str:
        text = f"send {self.byte_order}-endian metadata"
        text += f" {self.copies} times" * (self.copies > 1)
        text += f" with the magic number {self.magic:#010x}" * (self.magic != wire.MAGIC)
        version = wire.Version(self.major, self.minor, self.patch)
        text += f" of version {version}" * (version != wire.Version())
        if self.info_length is not None:
            text += f", with {plural(self.info_length, 'character')} of info"
        text += ", listing unknown packet types" * self.lists_unknown_types
        if self.thread_id_size:
            text += f", offering a timeline with {self.thread_id_size}-byte thread ids"
            text += " and a short directory" * self.is_short
        return text


class SendDirectory(StoredStep, frozen=True, tag="declare"):
    """Send a counter directory. From the first one on, the host's commands are answered."""

    directory: wire.CounterDirectory
    is_scattered: bool = False
    """Whether its tables, records and strings lie in reverse order, with gaps between them."""
    length: Annotated[int, Meta(ge=0, le=wire.MAX_BODY_LENGTH)] = 0
    """A shorter body is filled up to this length with unused bytes."""

    def __str__(self) -> str:
        uids = numbers(list(self.directory.by_uid()))
        text = f"declare {describe(self.directory)}, with the uids {uids}"
        text += ", laid out backwards" * self.is_scattered
        return text + f", in a body of {self.length:,} bytes" * bool(self.length)


class AnswerSelections(StoredStep, frozen=True, tag="answer"):
    """Choose how later selections are answered. By default an echo repeats what was asked for."""

    floor: Annotated[int, Meta(ge=0, lt=1 << 32)] = 0
    """The shortest period, in microseconds."""
    drops_and_reorders: bool = False
    """Whether an echo keeps to the limits of counter sets, and lists the highest uid first."""
    may_be_empty: bool = False
    """Whether the echo of an empty selection is empty too."""
    has_races: bool = False
    """Whether a round for the new selection precedes each echo, and one for the old follows it."""
    echoes_per_job: bool = False

    def __str__(self) -> str:
        ways = {
            f"raise the period to {self.floor:,} microseconds": self.floor,
            "keep to the sets' limits and reverse the uids": self.drops_and_reorders,
            "echo an empty selection with an empty body": self.may_be_empty,
            "let rounds of captures cross each echo": self.has_races,
            "echo per-job selections": self.echoes_per_job,
        }
        chosen = ", ".join(text for text, is_chosen in ways.items() if is_chosen)
        return f"from now on, {chosen or 'echo each periodic selection as it is'}"


class SendSamples(StoredStep, frozen=True, tag="sample"):
    """Send one capture, in which the selected counters take these values in turn."""

    values: Annotated[tuple[int, ...], Meta(min_length=1)]
    ahead: Annotated[int, Meta(ge=0)] = 0
    """How many nanoseconds the target's clock is ahead of this machine's, from now on."""
    one_by_one: bool = False
    """Whether each sample has a capture of its own, stamped earlier than the one before."""

    def __str__(self) -> str:
        text = f"sample the selected counters as {numbers(self.values)}"
        text += ", one to a capture" * self.one_by_one
        return text + f", with the clock {self.ahead:,} ns ahead" * bool(self.ahead)


class SendJob(StoredStep, frozen=True, tag="job"):
    """Send the per-job captures before and after one job, whether or not the host asked for them."""

    object_id: int
    values: Annotated[tuple[int, ...], Meta(min_length=1)]
    """The declared counters take these in turn, and after the job in reverse order."""

    def __str__(self) -> str:
        return f"sample all counters around the job {self.object_id} as {numbers(self.values)}"


class SendMessages(StoredStep, frozen=True, tag="report"):
    """Send a packet of timeline messages. Each event starts the life of an entity of its own."""

    labels: tuple[wire.Label, ...] = ()
    events: tuple[wire.Event, ...] = ()
    """The two GUIDs after each event's GUID are taken for its entity and its link."""
    links: tuple[wire.Relationship, ...] = ()
    """Each head or tail that is none of the labels or events is declared as an entity."""
    links_first: bool = False
    """Whether the links come in a packet ahead of the rest, which is then declared twice."""
    has_further: bool = False
    """Whether a new timeline directory declares further messages, which come between these."""

    def __str__(self) -> str:
        text = f"report {plural(len(self.labels), 'label')} and {plural(len(self.events), 'event')}"
        text += f", with {plural(len(self.links), 'more link')}" * bool(self.links)
        text += ", the links first" * self.links_first
        return text + ", among further declared messages" * self.has_further


class SendTimelineDirectory(StoredStep, frozen=True, tag="activation"):
    """Send the timeline directory and the well-known labels anew. Later messages go by it."""

    thread_id_size: Literal[4, 8]
    is_short: bool = False

    def __str__(self) -> str:
        which = "a short" if self.is_short else "a new"
        return f"send {which} timeline directory, with {self.thread_id_size}-byte thread ids"


class SendMany(StoredStep, frozen=True, tag="many"):
    """Send many things of one kind, all different, as fast as the host takes them.

    The GUIDs that `early links` use stay undeclared until `Do("declare the GUIDs")`.
    """

    what: Literal["captures", "entities", "events", "labels", "early links"]
    count: Annotated[int, Meta(ge=1, le=1_000_000)]
    text_length: Annotated[int, Meta(ge=1, le=4000)] = 8
    """That of each label."""

    def __str__(self) -> str:
        what = "links whose GUIDs aren't declared" if self.what == "early links" else self.what
        texts = f" of {plural(self.text_length, 'character')}" * (self.what == "labels")
        return f"send {what}{texts}, {self.count:,} in all"


class Flood(StoredStep, frozen=True, tag="flood"):
    """Send without a pause, until the host has read a directory that the target before sends meanwhile."""

    def __str__(self) -> str:
        return "flood the host, while the target before sends its directory again"


class SetClock(StoredStep, frozen=True, tag="clock"):
    """Stamp later captures by a clock that ticks only so often. 0 is an exact clock."""

    tick_ms: Annotated[int, Meta(ge=0, le=20)]

    def __str__(self) -> str:
        return f"from now on, have the clock tick every {self.tick_ms} ms"


class HoldBack(StoredStep, frozen=True, tag="hold"):
    """Write only the start of the next step's last packet. The rest goes with the next write."""

    length: Annotated[int, Meta(ge=0)] = 0
    """How many of its bytes are written. With 0, all that the step sends is held back."""

    def __str__(self) -> str:
        if not self.length:
            return "keep the next packets for a later write"
        return f"send only the first {plural(self.length, 'byte')} of the next packet"


class KeepSilent(StoredStep, frozen=True, tag="silence"):
    """Send nothing for this long, apart from answers to the host's commands."""

    ms: Annotated[int, Meta(ge=0)]

    def __str__(self) -> str:
        return f"keep silent for {self.ms:,} ms"


class SendLoneHeader(StoredStep, frozen=True, tag="lone"):
    """Send a packet of no timeline messages, and nothing behind it until the host has read it."""

    def __str__(self) -> str:
        return "send a timeline packet with an empty body"


class SendBulk(StoredStep, frozen=True, tag="busy"):
    """Send timeline messages as fast as the host takes them."""

    kib: Annotated[int, Meta(ge=1, le=65_536)]
    is_one_packet: bool = False

    def __str__(self) -> str:
        how = "in one packet" if self.is_one_packet else "at once"
        return f"report {self.kib:,} KiB of timeline messages {how}"


class SendUnknown(StoredStep, frozen=True, tag="unknown"):
    """Send a packet of a type that the specification doesn't have."""

    family: int
    packet_id: int
    length: Annotated[int, Meta(ge=0, le=wire.MAX_BODY_LENGTH)] = 0
    like: Literal["", "a directory", "a capture", "timeline messages"] = ""
    """A known packet whose body it has, in place of `length` bytes without a meaning."""

    def __str__(self) -> str:
        if self.like:
            return f"send an unknown {self.family}/{self.packet_id} that looks like {self.like}"
        return f"send an unknown {self.family}/{self.packet_id} of {plural(self.length, 'byte')}"


class SplitWrites(StoredStep, frozen=True, tag="split"):
    """Write every later packet in pieces."""

    cuts: tuple[int, ...]
    """The bytes before which it is cut. A negative one counts from its end."""
    gap_ms: _Milliseconds = 2

    def __str__(self) -> str:
        return f"from now on, split each packet before its bytes {numbers(self.cuts)}"


class SendBytes(StoredStep, frozen=True, tag="rubbish"):
    """Send any bytes, given in hexadecimal."""

    hex: Annotated[str, Meta(pattern="^([0-9a-fA-F]{2} ?)+$")]

    def __str__(self) -> str:
        return f"send the bytes {self.hex[:72]}{'...' * (len(self.hex) > 72)}"


class Wait(StoredStep, frozen=True, tag="wait"):
    """Let time pass. --time-scale stretches it."""

    ms: _Milliseconds

    def __str__(self) -> str:
        return f"wait {self.ms} ms"


class CloseDuringNext(StoredStep, frozen=True, tag="leave"):
    """Make the next packet the last: write some of it, and close without reading or waiting."""

    length: Annotated[int, Meta(ge=1)] | None = None
    """How many of its bytes are written. By default, all."""
    shuts_reading_first: bool = False
    """Whether the reading side is shut beforehand, so that the host's answer meets a broken pipe."""

    def __str__(self) -> str:
        part = f"{plural(self.length, 'byte')} of " if self.length else ""
        first = "shut the reading side, and " * self.shuts_reading_first
        return f"{first}close after {part}the next packet"


class Do(StoredStep, frozen=True, tag="do"):
    """Do something to a connection, or make a new one.

    `switch` turns to the next open connection. `stop writing` ends the target's stream, and closes
    the connection when the host has done so. `close at once` doesn't wait until the host has read the
    last packets. `wait out the deadline` gives a host that is slow to
    die the time for that.
    """

    what: Literal[
        "connect",
        "switch",
        "repeat the metadata",
        "send the rest",
        "declare the GUIDs",
        "close at once",
        "stop reading",
        "stop writing",
        "close the connection",
        "wait out the deadline",
    ]

    def __str__(self) -> str:
        return self.what


class Repeat(Repetition, frozen=True, tag="repeat"):
    """Do some steps so many times, or as often as fits `within_ms`."""

    steps: "tuple[Step, ...]"


Step: TypeAlias = (
    SendMetadata
    | SendTimelineDirectory
    | SendMany
    | Flood
    | SetClock
    | HoldBack
    | KeepSilent
    | Repeat
    | SendDirectory
    | AnswerSelections
    | SendSamples
    | SendJob
    | SendLoneHeader
    | CloseDuringNext
    | SendMessages
    | SendBulk
    | SendUnknown
    | SplitWrites
    | SendBytes
    | Wait
    | Do
)
"""Any step for a host."""

CONNECT = Do("connect")
SWITCH = Do("switch")
REPEAT = Do("repeat the metadata")
SEND_THE_REST = Do("send the rest")
DECLARE = Do("declare the GUIDs")
CLOSE_AT_ONCE = Do("close at once")
STOP_READING = Do("stop reading")
STOP_WRITING = Do("stop writing")
CLOSE = Do("close the connection")
WAIT_OUT = Do("wait out the deadline")
