"""A packet as a JSON object, with every value as it was sent."""

import dataclasses
import math
from typing import Any

from pipeprof_ref import wire

from .entries import DecodedItem


def record_of(entry: DecodedItem) -> dict[str, Any]:
    record: dict[str, Any] = {"offset": entry.offset, "sender": entry.sender}
    if entry.time is not None:
        record |= {"time": entry.time, "connection": entry.connection}
    if entry.connection:
        record["connection"] = entry.connection
    if entry.is_join:
        record["begins_recording"] = True
    if (frame := entry.frame) is None:
        return record | {"type": None, "length": len(entry.data), "error": "no whole packet"}
    header = frame.header
    record |= {"type": header.label, "family": header.family, "id": header.packet_id}
    record["length"] = len(frame.body)
    try:
        return record | dict(_plain(wire.decode(frame, entry.directory)))
    except wire.ProtocolError as error:
        messages = entry.messages()
        return record | {"error": str(error)} | ({"messages": _plain(messages)} if messages else {})


_KINDS: dict[object, str] = {
    wire.Label: "label",
    wire.Entity: "entity",
    wire.EventClass: "event_class",
    wire.Relationship: "relationship",
    wire.Event: "event",
    wire.OtherMessage: "other",
}


def _plain(value: Any) -> Any:
    """A packet, or a part of one, in JSON's types."""
    if dataclasses.is_dataclass(value):
        kind = {"kind": _KINDS[type(value)]} if type(value) in _KINDS else {}
        return kind | {
            each.name: _plain(getattr(value, each.name)) for each in dataclasses.fields(value)
        }
    if isinstance(value, wire.Version) or (isinstance(value, float) and not math.isfinite(value)):
        return str(value)
    if hasattr(value, "_asdict"):
        return {name: _plain(item) for name, item in value._asdict().items()}
    if isinstance(value, tuple | list):
        return [_plain(item) for item in value]
    return value.hex() if isinstance(value, bytes) else value
