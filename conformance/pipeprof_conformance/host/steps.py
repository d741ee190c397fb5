"""The things that can be done to a host. Cases, the search and saved failures all use these.

A step acts on the newest connection that is still open. A script starts with one.
"""

from typing import Annotated, Literal, TypeAlias

from msgspec import Meta

from pipeprof_conformance.harness.steps import StoredStep
from pipeprof_conformance.judging.describe import describe
from pipeprof_conformance.support.text import numbers, plural
from pipeprof_ref import wire

__all__ = [
    "Do",
    "SendBulk",
    "SendBytes",
    "SendDirectory",
    "SendMessages",
    "SendMetadata",
    "SendSamples",
    "SendUnknown",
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

    @property
    def is_valid(self) -> bool:
        return (self.magic, self.major) == (wire.MAGIC, 1)

    def __str__(self) -> str:
        text = f"send {self.byte_order}-endian metadata"
        text += f" {self.copies} times" * (self.copies > 1)
        text += f" with the magic number {self.magic:#010x}" * (self.magic != wire.MAGIC)
        text += f" of version {self.major}" * (self.major != 1)
        if self.thread_id_size:
            text += f", offering a timeline with {self.thread_id_size}-byte thread ids"
            text += " and a short directory" * self.is_short
        return text


class SendDirectory(StoredStep, frozen=True, tag="declare"):
    """Send a counter directory. From the first one on, the host's commands are answered."""

    directory: wire.CounterDirectory

    def __str__(self) -> str:
        uids = numbers(list(self.directory.by_uid()))
        return f"declare {describe(self.directory)}, with the uids {uids}"


class SendSamples(StoredStep, frozen=True, tag="sample"):
    """Send one capture, in which the selected counters take these values in turn."""

    values: Annotated[tuple[int, ...], Meta(min_length=1)]

    def __str__(self) -> str:
        return f"sample the selected counters as {numbers(self.values)}"


class SendMessages(StoredStep, frozen=True, tag="report"):
    """Send a packet of timeline messages. Each event starts the life of an entity of its own."""

    labels: tuple[wire.Label, ...] = ()
    events: tuple[wire.Event, ...] = ()
    """The two GUIDs after each one's are taken for its entity and its link."""

    def __str__(self) -> str:
        return f"report {plural(len(self.labels), 'label')} and {plural(len(self.events), 'event')}"


class SendBulk(StoredStep, frozen=True, tag="busy"):
    """Send timeline messages as fast as the host takes them."""

    kib: Annotated[int, Meta(ge=1, le=65_536)]

    def __str__(self) -> str:
        return f"report {self.kib:,} KiB of timeline messages at once"


class SendUnknown(StoredStep, frozen=True, tag="unknown"):
    """Send a packet of a type that the specification doesn't have."""

    family: int
    packet_id: int
    length: Annotated[int, Meta(ge=0, le=wire.MAX_BODY_LENGTH)] = 0

    def __str__(self) -> str:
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


class Do(StoredStep, frozen=True, tag="do"):
    """Do something to a connection, or make a new one."""

    what: Literal["connect", "repeat the metadata", "stop reading", "close the connection"]

    def __str__(self) -> str:
        return self.what


Step: TypeAlias = (
    SendMetadata
    | SendDirectory
    | SendSamples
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
REPEAT = Do("repeat the metadata")
STOP_READING = Do("stop reading")
CLOSE = Do("close the connection")
