"""Maps a packet's bytes to its fields, using the debug builds of the generated parsers."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from itertools import islice
from typing import Any

from kaitaistruct import KaitaiStruct

from ._decode import EMPTY_COMMANDS
from ._decode_counters import decode_counter_directory
from ._decode_timeline import MessageReader
from ._errors import ProtocolError
from ._framing import HEADER_SIZE, Frame
from ._messages import TimelineDirectory
from ._packets import PacketType
from ._parsing import PARSE_ERRORS, stream_of

_MAX_FIELDS = 20_000


@dataclass(frozen=True, slots=True)
class Field:
    """One field of a packet. `start` and `end` count bytes from the start of the header."""

    start: int
    end: int
    name: str
    """Its path in the .ksy file, or empty for bytes that no field accounts for."""
    value: int | float | bytes


def annotate(frame: Frame, directory: TimelineDirectory | None = None) -> list[Field]:
    """Return the fields that cover the whole packet, in order.

    A malformed packet is read as far as possible. Timeline messages need `directory`.
    """
    header, shift = frame.header, frame.header.size
    fields = [
        Field(0, 4, "type_word", header.type_word),
        Field(4, 8, "length_word", header.length_word),
    ]
    if shift > HEADER_SIZE:
        fields.append(Field(HEADER_SIZE, shift, "sequence_number", b""))
    found = sorted(islice(_body_fields(frame, directory), _MAX_FIELDS), key=lambda f: f.start)
    covered, size = 0, len(frame.body)
    for field in [*found, Field(size, size, "", b"")]:
        if field.start > covered:
            fields.append(
                Field(shift + covered, shift + field.start, "", frame.body[covered : field.start])
            )
            covered = field.start
        if field.start == covered < field.end:
            fields.append(Field(shift + field.start, shift + field.end, field.name, field.value))
            covered = field.end
    return fields


def _body_fields(frame: Frame, directory: TimelineDirectory | None) -> Iterator[Field]:
    packet_type, big_endian = frame.header.packet_type, frame.byte_order == "big"
    if packet_type is PacketType.TIMELINE_MESSAGES:
        if directory is not None:
            yield from _message_fields(frame, directory)
    elif packet_type is PacketType.COUNTER_DIRECTORY and (old := _old_dialect(frame)):
        yield from _parse("old_counter_directory", frame.body, big_endian, old == "20.02")
    elif packet_type is not None and packet_type not in EMPTY_COMMANDS:
        yield from _parse(packet_type.label, frame.body, big_endian)


def _old_dialect(frame: Frame) -> str | None:
    with suppress(ProtocolError):
        return decode_counter_directory(frame.body, frame.byte_order == "big").old_dialect
    return None


def _message_fields(frame: Frame, directory: TimelineDirectory) -> Iterator[Field]:
    reader = MessageReader(directory, frame.byte_order)
    parameters = (frame.byte_order == "big", directory.thread_id_size)
    types = {each.declaration_id: each.argument_types for each in directory.declarations}
    with suppress(ProtocolError):
        for index, (position, message) in enumerate(reader.read(frame.body)):
            declaration_id = int.from_bytes(frame.body[position : position + 4], frame.byte_order)
            stream = stream_of(frame.body)
            stream.seek(position)
            if declaration_id in reader.specified_ids:
                parser = _parser("timeline_messages").Message
                parsed = parser(*parameters, stream, _is_le=frame.byte_order == "little")
            else:
                parsed = _parser("declared_message")(*parameters, types[declaration_id], stream)
            parsed._read()
            yield from _walk(parsed, f"[{index}] {type(message).__name__}.")


def _parser(name: str) -> Any:
    module = import_module(f"{__package__}._generated.debug.{name}")
    return getattr(module, name.title().replace("_", ""))


def _parse(name: str, body: bytes, *parameters: bool) -> Iterator[Field]:
    parsed = _parser(name)(*parameters, stream_of(body))
    with suppress(*PARSE_ERRORS):
        parsed._read()
    return _walk(parsed, "")


def _walk(parsed: Any, prefix: str) -> Iterator[Field]:
    """The fields that were read, then those that the record points to."""
    pointed = [name for name, value in vars(type(parsed)).items() if isinstance(value, property)]
    for name in [*parsed.SEQ_FIELDS, *pointed]:
        with suppress(AttributeError, *PARSE_ERRORS):  # What a malformed body left unread.
            value = getattr(parsed, name)
            place = parsed._debug.get(name) or parsed._debug.get(f"_m_{name}") or {}
            if isinstance(value, list):
                for index, (item, item_place) in enumerate(zip(value, place["arr"], strict=False)):
                    yield from _leaves(item, item_place, f"{prefix}{name}[{index}]")
            else:
                yield from _leaves(value, place, prefix + name)


def _leaves(value: Any, place: dict[str, int], name: str) -> Iterator[Field]:
    if isinstance(value, KaitaiStruct):
        # These two only wrap the fields below them.
        yield from _walk(value, name.removesuffix(".record").removesuffix(".arguments") + ".")
    elif "end" in place:
        yield Field(place["start"], place["end"], name, value)
