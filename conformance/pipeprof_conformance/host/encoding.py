"""Legal bytes that `wire.encode` doesn't write: other layouts, and further timeline messages."""

import struct
from collections.abc import Sequence
from itertools import accumulate, cycle, islice

from pipeprof_ref import wire

_FURTHER_IDS = (5, 0x100, 0x1_0001, 0x8000_0004)
"""Without their high bits, the last three are those of a label, an entity and an event."""
_FURTHER: tuple[tuple[str, str, str, str, tuple[int | str, ...]], ...] = (
    ("declareNote", "note", "pI", "guid,level", (1, 4)),
    ("declareRemark", "remark", "ps", "guid,text", (2**63 + 0xBAD, "no label")),
    ("declareNumbers", "numbers", "isLl", "a,b,c,d", (-1, "odd", 2**64 - 1, -2)),
    ("declareMark", "mark", "@tp", "timestamp,threadId,guid", (5_000_000_000, 7, 0xBAD)),
)
"""The rest of each further declaration, and the arguments of one such message."""

_GAP = bytes(8)


def further(turn: int) -> dict[wire.Declaration, wire.OtherMessage]:
    """Further declarations, each with a message. With each `turn`, the ids go to other layouts."""
    ids = islice(cycle(_FURTHER_IDS), turn, None)
    return {
        wire.Declaration(id_, name, shown, types, names): wire.OtherMessage(id_, arguments)
        for id_, (name, shown, types, names, arguments) in zip(ids, _FURTHER, strict=False)
    }


def messages_body(
    messages: Sequence[wire.Message], order: wire.ByteOrder, directory: wire.TimelineDirectory
) -> bytes:
    """The body of a packet of timeline messages, of which some may be `further` ones."""
    return b"".join(
        _further_message(each, order, directory)
        if isinstance(each, wire.OtherMessage)
        else wire.encode_message(each, order, thread_id_size=directory.thread_id_size)
        for each in messages
    )


def _further_message(
    message: wire.OtherMessage, order: wire.ByteOrder, directory: wire.TimelineDirectory
) -> bytes:
    (declaration,) = (
        e for e in directory.declarations if e.declaration_id == message.declaration_id
    )
    size = directory.thread_id_size
    formats = {"I": "I", "i": "i", "l": "q", "t": "I" if size == 4 else "Q"}
    return _pack(order, "I", message.declaration_id) + b"".join(
        _string(order, value)
        if isinstance(value, str)
        else _pack(order, formats.get(letter, "Q"), value)
        for letter, value in zip(declaration.argument_types, message.arguments, strict=True)
    )


def scattered_body(directory: wire.CounterDirectory, order: wire.ByteOrder) -> bytes:
    """A counter directory's body that can be read only by following its offsets.

    The tables, the records and the strings each lie in reverse order, with gaps between them.
    """

    def table(records: Sequence[bytes]) -> bytes:
        offsets, pool = _backwards(4 * len(records), records)
        return _pack(order, f"{len(records)}I", *offsets) + pool

    def named(uid: int, number: int, name: str) -> bytes:
        offsets, pool = _backwards(8, [_string(order, name)])
        return _pack(order, "II", uid << 16 | number, *offsets) + pool

    def counter(each: wire.Counter) -> bytes:
        texts = filter(None, (each.name, each.description, each.units))
        offsets, pool = _backwards(32, [_string(order, text) for text in texts])
        halves = (
            each.max_uid << 16 | each.uid,
            each.device_uid << 16 | each.counter_set_uid,
            each.counter_class << 16 | each.interpolation,
        )
        return _pack(order, "IIIdIII", *halves, each.multiplier, *[*offsets, 0][:3]) + pool

    def category(each: wire.Category) -> bytes:
        parts = [table(list(map(counter, each.counters))), _string(order, each.name)]
        offsets, pool = _backwards(12, parts)
        return _pack(order, "III", len(each.counters) << 16, *offsets) + pool

    groups = (
        [named(each.uid, each.cores, each.name) for each in directory.devices],
        [named(each.uid, each.count, each.name) for each in directory.counter_sets],
        [category(each) for each in directory.categories],
    )
    offsets, pool = _backwards(24, list(map(table, groups)))
    places = zip(groups, offsets, strict=True)
    return b"".join(_pack(order, "II", len(group) << 16, at) for group, at in places) + pool


def _backwards(start: int, parts: Sequence[bytes]) -> tuple[list[int], bytes]:
    """Lay the parts out from `start`, last first. Return each one's offset, and all the bytes."""
    spaced = [_GAP + part for part in reversed(parts)]
    offsets = list(accumulate(map(len, spaced), initial=start + len(_GAP)))[:-1]
    return offsets[::-1], b"".join(spaced)


def _pack(order: wire.ByteOrder, layout: str, *values: float) -> bytes:
    return struct.pack((">" if order == "big" else "<") + layout, *values)


def _string(order: wire.ByteOrder, text: str) -> bytes:
    return _pack(order, "I", len(text) + 1) + text.encode("latin-1") + bytes(4 - len(text) % 4)
