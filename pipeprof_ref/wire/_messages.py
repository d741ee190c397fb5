"""The timeline's directory and messages."""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import TypeAlias


@dataclass(frozen=True, slots=True)
class Declaration:
    """One kind of message."""

    declaration_id: int
    name: str
    display_name: str
    argument_types: str
    """One letter for each argument."""
    argument_names: str
    """Separated by commas."""


SPECIFIED_DECLARATIONS = (
    Declaration(0, "declareLabel", "declare label", "ps", "guid,value"),
    Declaration(1, "declareEntity", "declare entity", "p", "guid"),
    Declaration(2, "declareEventClass", "declare event class", "pp", "guid,nameGuid"),
    Declaration(
        3,
        "declareRelationship",
        "declare relationship",
        "Ipppp",
        "relationshipType,relationshipGuid,headGuid,tailGuid,attributeGuid",
    ),
    Declaration(4, "declareEvent", "declare event", "@tp", "timestamp,threadId,eventGuid"),
)


@dataclass(frozen=True, slots=True)
class TimelineDirectory:
    """How to read the messages that follow. The defaults are the specified directory."""

    thread_id_size: int = 4
    declarations: tuple[Declaration, ...] = SPECIFIED_DECLARATIONS
    stream_version: int = 4
    guid_size: int = 8
    missing_bytes: int = field(default=0, compare=False)
    """How much of its last string was cut off. It is always written whole."""


class LinkType(IntEnum):
    RETENTION = 0
    EXECUTION = 1
    DATA = 2
    LABEL = 3


@dataclass(frozen=True, slots=True)
class Label:
    """Gives a text a GUID."""

    guid: int
    text: str


@dataclass(frozen=True, slots=True)
class Entity:
    """Declares a thing, such as a network or a layer."""

    guid: int


@dataclass(frozen=True, slots=True)
class EventClass:
    """Declares a kind of event."""

    guid: int
    name_guid: int = 0
    """The label that names it. Old dialects have none, which reads as 0."""


@dataclass(frozen=True, slots=True)
class Relationship:
    """Links `head` to `tail`."""

    link_type: int
    guid: int
    head: int
    tail: int
    attribute: int = 0
    """The label or event class that gives the link its meaning, or 0 for none."""


@dataclass(frozen=True, slots=True)
class Event:
    """Declares a moment."""

    timestamp: int
    """Nanoseconds of a monotonic clock."""
    thread_id: int
    guid: int


@dataclass(frozen=True, slots=True)
class OtherMessage:
    """A kind of message that the stream's directory declares and the specification doesn't."""

    declaration_id: int
    arguments: tuple[int | float | str, ...]


Message: TypeAlias = Label | Entity | EventClass | Relationship | Event | OtherMessage


@dataclass(frozen=True, slots=True)
class TimelineMessages:
    """A packet of whole messages."""

    messages: tuple[Message, ...] = ()
