"""The packets, as frozen records.

A record holds whatever the bytes said, legal or not, so that a judge can look at it. Texts map
each byte to the character of the same number, so any bytes survive decoding and encoding.
"""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import Literal, NamedTuple, TypeAlias

from ._counters import CounterDirectory
from ._messages import TimelineDirectory, TimelineMessages

ByteOrder: TypeAlias = Literal["little", "big"]

MAGIC = 0x45495434


class PacketType(IntEnum):
    """A family (6 bits) above an id (10 bits): the upper half of a header's first word."""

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
        """The name in output, which both per-job captures share."""
        return self.name.lower().removesuffix("_before").removesuffix("_after")


HOST_PACKET_TYPES = frozenset(PacketType(packet_id) for packet_id in (1, 3, 4, 5, 6, 7))
TARGET_PACKET_TYPES = frozenset(PacketType) - HOST_PACKET_TYPES | {
    PacketType.PERIODIC_COUNTER_SELECTION,
    PacketType.PER_JOB_COUNTER_SELECTION,
}


class Version(NamedTuple):
    major: int = 1
    minor: int = 0
    patch: int = 0

    def __str__(self) -> str:
        return f"{self.major}.{self.minor}.{self.patch}"


class PacketVersion(NamedTuple):
    """An entry of the version table."""

    type_word: int
    """The first word of that type's header."""
    version: Version = Version()


@dataclass(frozen=True, slots=True)
class StreamMetadata:
    """The target's first packet. A text is None where its offset is 0, as in old dialects."""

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
    """The host has read the metadata."""


@dataclass(frozen=True, slots=True)
class RequestCounterDirectory:
    """The host asks for the counter directory."""


@dataclass(frozen=True, slots=True)
class ActivateTimeline:
    """The host turns the timeline on."""


@dataclass(frozen=True, slots=True)
class DeactivateTimeline:
    """The host turns the timeline off."""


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
    """A body that isn't interpreted. Decoding gives one for an unknown type."""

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
