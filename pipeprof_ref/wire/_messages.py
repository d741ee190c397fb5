"""The timeline's directory and messages."""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import TypeAlias


@dataclass(frozen=True, slots=True)
class Declaration:
    """An entry of the timeline directory, which gives the layout of one kind of message."""

    declaration_id: int
    name: str
    display_name: str
    argument_types: str
    """One letter for each argument."""
    argument_names: str
    """The arguments' names, separated by commas."""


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
"""The declarations of the five timeline messages that the specification defines."""


@dataclass(frozen=True, slots=True)
class TimelineDirectory:
    """The packet that declares the layout of timeline messages.

    The defaults are the directory that the specification gives.
    """

    thread_id_size: int = 4
    declarations: tuple[Declaration, ...] = SPECIFIED_DECLARATIONS
    stream_version: int = 4
    guid_size: int = 8
    missing_bytes: int = field(default=0, compare=False)
    """How many bytes of the last string the decoded body lacked. `encode` writes them all."""


class LinkType(IntEnum):
    """The kind of link that a `Relationship` makes from its head to its tail."""

    RETENTION = 0
    EXECUTION = 1
    DATA = 2
    LABEL = 3


@dataclass(frozen=True, slots=True)
class Label:
    """The timeline message that gives a text a GUID."""

    guid: int
    text: str


@dataclass(frozen=True, slots=True)
class Entity:
    """The timeline message that declares a thing, such as a network or a layer."""

    guid: int


@dataclass(frozen=True, slots=True)
class EventClass:
    """The timeline message that declares a kind of event, such as `start_of_life`."""

    guid: int
    name_guid: int = 0
    """The label that names it. Old dialects have none, which reads as 0."""


@dataclass(frozen=True, slots=True)
class Relationship:
    """The timeline message that links the GUID `head` to the GUID `tail`."""

    link_type: int
    guid: int
    head: int
    tail: int
    attribute: int = 0
    """The label or event class that gives the link its meaning, or 0 for none."""


@dataclass(frozen=True, slots=True)
class Event:
    """The timeline message that declares a point in time on one thread."""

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
"""Any decoded timeline message."""


@dataclass(frozen=True, slots=True)
class TimelineMessages:
    """The packet that carries timeline messages, each of them whole."""

    messages: tuple[Message, ...] = ()
