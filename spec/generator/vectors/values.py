"""Decoded values of the parts of packets, in the vectors' JSON form."""

from typing import Any

Value = dict[str, Any]

ALL_TYPES = (*((0, packet_id) for packet_id in range(8)), (3, 0), (3, 8), (3, 9), (1, 0), (1, 1))
HIGH = 1 << 63
U32_MAX, U64_MAX = (1 << 32) - 1, (1 << 64) - 1


def listed(family: int, packet_id: int, version: tuple[int, ...] = (1, 0, 0)) -> Value:
    return {"family": family, "id": packet_id, "version": list(version)}


def device(uid: int, name: str, cores: int = 0) -> Value:
    return {"uid": uid, "name": name, "cores": cores}


def counter_set(uid: int, name: str, count: int = 0) -> Value:
    return {"uid": uid, "name": name, "count": count}


def category(name: str, *counters: Value) -> Value:
    return {"name": name, "counters": list(counters)}


def counter(uid: int, name: str = "", **changes: Any) -> Value:
    return {
        "uid": uid,
        "max_uid": uid,
        "name": name or f"Counter {uid}",
        "description": "A counter",
        "units": None,
        "counter_class": 0,
        "interpolation": 0,
        "multiplier": 1.0,
        "device_uid": 0,
        "counter_set_uid": 0,
    } | changes


def declaration(number: int, name: str, display_name: str, types: str, names: str) -> Value:
    return {
        "declaration_id": number,
        "name": name,
        "display_name": display_name,
        "argument_types": types,
        "argument_names": names,
    }


_LINK_NAMES = "relationshipType,relationshipGuid,headGuid,tailGuid,attributeGuid"
DECLARATIONS = (
    declaration(0, "declareLabel", "declare label", "ps", "guid,value"),
    declaration(1, "declareEntity", "declare entity", "p", "guid"),
    declaration(2, "declareEventClass", "declare event class", "pp", "guid,nameGuid"),
    declaration(3, "declareRelationship", "declare relationship", "Ipppp", _LINK_NAMES),
    declaration(4, "declareEvent", "declare event", "@tp", "timestamp,threadId,eventGuid"),
)


def label(guid: int, text: str) -> Value:
    return {"kind": "label", "guid": str(guid), "text": text}


def entity(guid: int) -> Value:
    return {"kind": "entity", "guid": str(guid)}


def event_class(guid: int, name_guid: int) -> Value:
    return {"kind": "event_class", "guid": str(guid), "name_guid": str(name_guid)}


def relationship(link_type: int, guid: int, head: int, tail: int, attribute: int = 0) -> Value:
    guids = {"guid": guid, "head": head, "tail": tail, "attribute": attribute}
    return {"kind": "relationship", "link_type": link_type} | {k: str(v) for k, v in guids.items()}


def event(timestamp: int, thread_id: int, guid: int) -> Value:
    numbers = {"timestamp": timestamp, "thread_id": thread_id, "guid": guid}
    return {"kind": "event"} | {name: str(number) for name, number in numbers.items()}
