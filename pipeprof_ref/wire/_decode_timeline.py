"""Reads the timeline directory, and messages as that directory declares them (H-TIMELINE)."""

from collections.abc import Callable, Iterator
from typing import Any

from . import _messages as timeline
from ._errors import LimitExceeded, MalformedPacket
from ._generated import declared_message, timeline_directory, timeline_messages
from ._limits import MAX_DECLARATIONS
from ._messages import Declaration, EventClass, Message, Relationship, TimelineDirectory
from ._packets import ByteOrder
from ._parsing import PARSE_ERRORS, explain, reading, stream_of, text_of

_SMALLEST_DECLARATION = 32
_TYPE_LETTERS = frozenset("psI@tilLF")
_ARGUMENT_FIELDS = ("word", "long_word", "signed_word", "signed_long_word", "real")

_SPECIFIED: dict[int, Callable[[Any], Message]] = {
    0: lambda parsed: timeline.Label(parsed.guid, text_of(parsed.text.characters)),
    1: lambda parsed: timeline.Entity(parsed.guid),
    2: lambda parsed: EventClass(parsed.guid, parsed.name_guid),
    3: lambda parsed: Relationship(
        parsed.link_type, parsed.guid, parsed.head, parsed.tail, parsed.attribute
    ),
    4: lambda parsed: timeline.Event(parsed.timestamp, parsed.thread_id, parsed.guid),
}

_KINDS: dict[tuple[str, str], Callable[..., Message]] = {
    ("declareLabel", "ps"): timeline.Label,
    ("declareEntity", "p"): timeline.Entity,
    ("declareEventClass", "pp"): EventClass,
    ("declareEventClass", "p"): EventClass,
    ("declareRelationship", "Ipppp"): Relationship,
    ("declareRelationship", "Ippp"): Relationship,
    ("declareEvent", "@tp"): timeline.Event,
}
"""The messages whose meaning is known under any id, the old dialects' forms among them."""


def decode_timeline_directory(body: bytes, big_endian: bool) -> TimelineDirectory:
    count = int.from_bytes(body[3:7], "big" if big_endian else "little")
    if count * _SMALLEST_DECLARATION > len(body):
        raise MalformedPacket(
            f"{len(body)} bytes can't hold {count:,} declarations", 3, kind="count-too-high"
        )
    if count > MAX_DECLARATIONS:
        raise LimitExceeded(
            f"a timeline directory has {count:,} declarations, and the limit is {MAX_DECLARATIONS:,}"
        )
    stream = stream_of(body)
    with reading("a declaration", stream):
        parsed = timeline_directory.TimelineDirectory(big_endian, stream)
    if not stream.is_eof():
        left = len(body) - stream.pos()
        raise MalformedPacket(
            f"{left} bytes follow the last declaration", stream.pos(), kind="trailing-bytes"
        )
    last = parsed.declarations[-1].argument_names if parsed.declarations else None
    return TimelineDirectory(
        stream_version=parsed.stream_version,
        guid_size=parsed.len_guid,
        thread_id_size=parsed.len_thread_id,
        declarations=tuple(_declaration(each) for each in parsed.declarations),
        missing_bytes=last.len_padded - len(last.padded) if last else 0,
    )


def _declaration(parsed: Any) -> Declaration:
    def text(string: Any) -> str:
        length = string.len_terminated - 1
        if any(string.padded[length:]):
            raise MalformedPacket(
                f"in declaration {parsed.declaration_id}, "
                "a string doesn't end in a NUL and zero padding",
                kind="malformed-string",
            )
        return text_of(string.padded[:length])

    strings = (parsed.name, parsed.display_name, parsed.argument_types, parsed.argument_names)
    return Declaration(parsed.declaration_id, *map(text, strings))


class MessageReader:
    """Reads the bodies of `timeline_messages` packets under one directory."""

    def __init__(self, directory: TimelineDirectory, byte_order: ByteOrder) -> None:
        self.directory = directory
        self.byte_order = byte_order
        self._declared = {each.declaration_id: each for each in directory.declarations}
        self.specified_ids = frozenset(
            each.declaration_id
            for each in timeline.SPECIFIED_DECLARATIONS
            if (found := self._declared.get(each.declaration_id))
            and (found.name, found.argument_types) == (each.name, each.argument_types)
        )
        """The ids whose messages are laid out as the specification says."""

    def read(self, body: bytes) -> Iterator[tuple[int, Message]]:
        """Each message and its position in `body`, up to the first that raises MalformedPacket."""
        thread_id_size, guid_size = self.directory.thread_id_size, self.directory.guid_size
        if thread_id_size not in (4, 8) or guid_size != 8:
            raise MalformedPacket(
                f"messages can't be read with {guid_size}-byte GUIDs "
                f"and {thread_id_size}-byte thread ids",
                kind="unreadable-sizes",
            )
        stream = stream_of(body)
        big_endian = self.byte_order == "big"
        parser = timeline_messages.TimelineMessages.Message
        while (position := stream.pos()) < len(body):
            declaration_id = int.from_bytes(body[position : position + 4], self.byte_order)
            try:
                if declaration_id in self.specified_ids:
                    parsed = parser(big_endian, thread_id_size, stream, _is_le=not big_endian)
                    message = _SPECIFIED[declaration_id](parsed.arguments)
                else:
                    message = self._as_declared(declaration_id, stream)
            except PARSE_ERRORS as error:
                cause = explain(error, "a message", stream)
                raise MalformedPacket(str(cause), position, kind=cause.kind) from None
            yield position, message

    def _as_declared(self, declaration_id: int, stream: Any) -> Message:
        """Read a message by the argument types in its declaration (H-TIMELINE-FURTHER)."""
        declaration = self._declared.get(declaration_id)
        if declaration is None:
            reason = f"a message has id {declaration_id}, which the directory doesn't declare"
            raise MalformedPacket(reason, stream.pos(), kind="undeclared-message")
        letters = declaration.argument_types
        if not _TYPE_LETTERS.issuperset(letters):
            reason = f"message {declaration_id} is declared with unknown types {letters[:40]!r}"
            raise MalformedPacket(reason, stream.pos(), kind="unknown-argument-type")
        parsed = declared_message.DeclaredMessage(
            self.byte_order == "big", self.directory.thread_id_size, letters, stream
        )
        values = tuple(_value(argument) for argument in parsed.arguments)
        kind = _KINDS.get((declaration.name, letters))
        return kind(*values) if kind else timeline.OtherMessage(declaration_id, values)


def _value(argument: Any) -> int | float | str:
    if argument.letter == "s":
        return text_of(argument.text.characters)
    number: int | float = next(
        getattr(argument, name) for name in _ARGUMENT_FIELDS if hasattr(argument, name)
    )
    return number
