"""The wire format: typed packets, framing, decoding and encoding. Nothing here does I/O."""

from ._annotate import Field, annotate
from ._counters import (
    Category,
    Counter,
    CounterClass,
    CounterDirectory,
    CounterSet,
    Device,
    Interpolation,
)
from ._decode import Decoder, decode
from ._decode_timeline import MessageReader
from ._encode import encode, encode_message
from ._errors import EncodingError, LimitExceeded, MalformedPacket, ProtocolError
from ._framing import HEADER_SIZE, Frame, Framer, Header, byte_order_of
from ._limits import MAX_BODY_LENGTH, MAX_DECLARATIONS, MAX_DIRECTORY_RECORDS, MAX_STRING_LENGTH
from ._messages import (
    SPECIFIED_DECLARATIONS,
    Declaration,
    Entity,
    Event,
    EventClass,
    Label,
    LinkType,
    Message,
    OtherMessage,
    Relationship,
    TimelineDirectory,
    TimelineMessages,
)
from ._packets import (
    HOST_PACKET_TYPES,
    MAGIC,
    TARGET_PACKET_TYPES,
    ActivateTimeline,
    ByteOrder,
    ConnectionAck,
    DeactivateTimeline,
    Packet,
    PacketType,
    PacketVersion,
    PeriodicCounterCapture,
    PeriodicCounterSelection,
    PerJobCounterCapture,
    PerJobCounterSelection,
    RawPacket,
    RequestCounterDirectory,
    Sample,
    StreamMetadata,
    Version,
)
from ._vocabulary import EVENT_CLASSES, STATIC_GUID_BIT, WELL_KNOWN_LABELS

__all__ = [
    "ActivateTimeline",
    "Category",
    "ConnectionAck",
    "Counter",
    "CounterClass",
    "CounterDirectory",
    "CounterSet",
    "DeactivateTimeline",
    "Device",
    "Entity",
    "Event",
    "EventClass",
    "Interpolation",
    "Label",
    "Packet",
    "PerJobCounterCapture",
    "PerJobCounterSelection",
    "PeriodicCounterCapture",
    "PeriodicCounterSelection",
    "RawPacket",
    "Relationship",
    "RequestCounterDirectory",
    "StreamMetadata",
    "TimelineDirectory",
    "TimelineMessages",
]
