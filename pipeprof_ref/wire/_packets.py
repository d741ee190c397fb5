"""The packets, as frozen records.

A record holds whatever the bytes said, legal or not, so that a conformance check can inspect it.
Strings are Latin-1, so any bytes survive decoding and encoding.
"""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import Literal, NamedTuple, TypeAlias

from ._counters import CounterDirectory
from ._messages import TimelineDirectory, TimelineMessages

ByteOrder: TypeAlias = Literal["little", "big"]
"""The byte order of a connection, which the target chooses."""

MAGIC = 0x45495434
"""The first word of the stream metadata's body, from which a host learns the byte order."""


class PacketType(IntEnum):
    """A packet's type: its family (6 bits) above its id (10 bits).

    The value is the upper half of the header's first word.
    """

    STREAM_METADATA = 0x000
    CONNECTION_ACK = 0x001
    COUNTER_DIRECTORY = 0x002
    REQUEST_COUNTER_DIRECTORY = 0x003
    PERIODIC_COUNTER_SELECTION = 0x004
    PER_JOB_COUNTER_SELECTION = 0x005
    ACTIVATE_TIMELINE = 0x006
    DEACTIVATE_TIMELINE = 0x007
    TIMELINE_DIRECTORY = 0x400
    TIMELINE_MESSAGES = 0x401
    PERIODIC_COUNTER_CAPTURE = 0xC00
    PER_JOB_COUNTER_CAPTURE_BEFORE = 0xC08
    PER_JOB_COUNTER_CAPTURE_AFTER = 0xC09

    @property
    def family(self) -> int:
        return self >> 10

    @property
    def packet_id(self) -> int:
        return self & 0x3FF

    @property
    def word(self) -> int:
        """The first word of a header of this type."""
        return self << 16

    @property
    def label(self) -> str:
        """The type's name in reports and logs. Both per-job captures have the same name."""
        return self.name.lower().removesuffix("_before").removesuffix("_after")


HOST_PACKET_TYPES = frozenset(PacketType(packet_id) for packet_id in (1, 3, 4, 5, 6, 7))
"""The packet types that a host sends: the commands."""
TARGET_PACKET_TYPES = frozenset(PacketType) - HOST_PACKET_TYPES | {
    PacketType.PERIODIC_COUNTER_SELECTION,
    PacketType.PER_JOB_COUNTER_SELECTION,
}
"""The packet types that a target sends, which include its echoes of selections."""


class Version(NamedTuple):
    """The version of the stream format, or of one packet type."""

    major: int = 1
    minor: int = 0
    patch: int = 0

    def __str__(self) -> str:
        return f"{self.major}.{self.minor}.{self.patch}"


class PacketVersion(NamedTuple):
    """One packet type and its version: an entry of the stream metadata's version table."""

    type_word: int
    """The first word of that type's header."""
    version: Version = Version()


@dataclass(frozen=True, slots=True)
class StreamMetadata:
    """The target's first packet, in which it describes itself.

    A string is None where its offset is 0, as in old dialects.
    """

    pid: int = 0
    info: str | None = ""
    hardware_version: str | None = ""
    software_version: str | None = ""
    process_name: str | None = ""
    packet_versions: tuple[PacketVersion, ...] = tuple(PacketVersion(t.word) for t in PacketType)
    """Every packet type that the target sends."""
    max_body_length: int = 4096
    """The longest body that the target will send."""
    version: Version = field(default_factory=Version)
    magic: int = MAGIC

    @property
    def offers_timeline(self) -> bool:
        listed = {entry.type_word >> 16 for entry in self.packet_versions}
        return {PacketType.TIMELINE_DIRECTORY, PacketType.TIMELINE_MESSAGES} <= listed


@dataclass(frozen=True, slots=True)
class ConnectionAck:
    """The ack: the command with which the host accepts the stream metadata."""


@dataclass(frozen=True, slots=True)
class RequestCounterDirectory:
    """The command that asks the target for its counter directory."""


@dataclass(frozen=True, slots=True)
class ActivateTimeline:
    """The command that turns the timeline on."""


@dataclass(frozen=True, slots=True)
class DeactivateTimeline:
    """The command that turns the timeline off."""


@dataclass(frozen=True, slots=True)
class PeriodicCounterSelection:
    """The counters to sample: the host's request, or the target's echo."""

    period: int | None = None
    """Microseconds between samples. None is the empty body, which counts as 0."""
    uids: tuple[int, ...] = ()

    @property
    def is_running(self) -> bool:
        """Whether anything is sampled under this selection."""
        return bool(self.period and self.uids)


@dataclass(frozen=True, slots=True)
class PerJobCounterSelection:
    """The counters to sample around one job."""

    object_id: int | None = None
    """The job. None is the empty body."""
    uids: tuple[int, ...] = ()


class Sample(NamedTuple):
    """One counter's uid and value in a capture."""

    uid: int
    value: int


@dataclass(frozen=True, slots=True)
class PeriodicCounterCapture:
    """The values of some or all of the selected counters at one time."""

    timestamp: int
    """Nanoseconds of a monotonic clock."""
    samples: tuple[Sample, ...] = ()


@dataclass(frozen=True, slots=True)
class PerJobCounterCapture:
    """Counter values just before a job, or just after it."""

    timestamp: int
    object_id: int
    samples: tuple[Sample, ...] = ()
    after: bool = False


@dataclass(frozen=True, slots=True)
class RawPacket:
    """A packet whose body isn't interpreted. `decode` returns one for an unknown type."""

    family: int
    packet_id: int
    body: bytes = b""


Packet: TypeAlias = (
    StreamMetadata
    | ConnectionAck
    | CounterDirectory
    | RequestCounterDirectory
    | PeriodicCounterSelection
    | PerJobCounterSelection
    | ActivateTimeline
    | DeactivateTimeline
    | TimelineDirectory
    | TimelineMessages
    | PeriodicCounterCapture
    | PerJobCounterCapture
    | RawPacket
)
"""Any decoded packet, from a target or from a host."""
