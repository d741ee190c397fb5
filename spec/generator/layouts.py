"""Layout diagrams and field tables, from the .ksy files."""

import re
from collections.abc import Iterator
from typing import Any

from .markdown import fenced, table
from .parsers import formats
from .requirements import linked

Record = dict[str, Any]
"""A format, one of its types, or a field, as the .ksy file has it."""

_NUMBER = re.compile(r"([usf])([1248])")
_BIT_FIELD = re.compile(r"\(?(\w+)(?: >> (\d+)\))? & (0x[0-9a-f]+)")
_STRINGS = {"padded_string", "clipped_string"}
_COLUMNS_PER_BIT = 2


def layout(name: str, type_name: str | None = None) -> str:
    """A diagram and a table of a format, or of one of its types."""
    root = formats()[name]
    record = root["types"][type_name] if type_name else root
    return (
        _diagram(record, root)
        + "\n\n"
        + table(("At", "Field", "Type", "Meaning"), _fields(record, root))
    )


def fields_of(name: str) -> list[tuple[str, ...]]:
    """The place, the name, the type and the meaning of each field of a format."""
    return _fields(formats()[name], formats()[name])


def _type_name(field: Record) -> str:
    kind = field.get("type", "bytes")
    if isinstance(kind, dict):
        cases = [_type_name({"type": each}) for each in kind["cases"].values()]
        return " or ".join(cases) if len(cases) == 2 else "varies"
    kind = str(kind).partition("(")[0]
    if number := _NUMBER.fullmatch(kind):
        return f"{number[1]}{8 * int(number[2])}"
    return "text" if "terminator" in field else "string" if kind in _STRINGS else kind


def _size(field: Record, root: Record) -> int | None:
    """The field's size in bytes, if that is always the same."""
    kind = field.get("type")
    if "repeat" in field or not isinstance(kind, str):
        return None
    if number := _NUMBER.fullmatch(kind):
        return int(number[2])
    sizes = [_size(each, root) for each in root.get("types", {}).get(kind, {}).get("seq", [{}])]
    return None if None in sizes else sum(filter(None, sizes))


def _placed(record: Record, root: Record) -> Iterator[tuple[str, int | None, Record]]:
    """Each field with its offset, which is blank after one of variable size, and its size."""
    offset: int | None = 0
    for field in record["seq"]:
        size = _size(field, root)
        yield "" if offset is None else str(offset), size, field
        offset = None if offset is None or size is None else offset + size


def _bit_fields(record: Record, word: str) -> list[tuple[int, int, str]]:
    """The lowest bit, the width and the name of each part of a word, from the top down."""
    parts = [
        (int(match[2] or 0), int(match[3], 16).bit_length(), name)
        for name, instance in record.get("instances", {}).items()
        if (match := _BIT_FIELD.fullmatch(str(instance.get("value")))) and match[1] == word
    ]
    return sorted(parts, reverse=True)


def _cells(record: Record, field: Record, size: int | None) -> list[tuple[int, str]]:
    """The boxes of a field's row, each with its width in bits."""
    if parts := _bit_fields(record, field["id"]):
        cells = [(width, name) for _, width, name in parts]
        unused = parts[-1][0]
        return [*cells, (unused, "0")] if unused else cells
    if size is None:
        return [(32, f"{field['id']} ...")]
    return [(8 * size, field["id"])] if size <= 4 else [(32, f"{field['id']} ({8 * size} bits)")]


def _diagram(record: Record, root: Record) -> str:
    def border(*rows: list[tuple[int, str]]) -> str:
        corners = {0} | {
            _COLUMNS_PER_BIT * sum(width for width, _ in row[: index + 1])
            for row in rows
            for index in range(len(row))
        }
        return " " * 5 + "".join("+" if at in corners else "-" for at in range(max(corners) + 1))

    lines = [f"byte  {'bit 31':<32}{'bit 0':>31}"]
    above: list[tuple[int, str]] = []
    for offset, size, field in _placed(record, root):
        row = _cells(record, field, size)
        boxes = "|".join(name.center(_COLUMNS_PER_BIT * width - 1) for width, name in row)
        lines += [border(above, row), f"{offset:>4} |{boxes}|"]
        above = row
    has_parts = any(_bit_fields(record, field["id"]) for field in record["seq"])
    return fenced([lines[0] if has_parts else "byte", *lines[1:], border(above)])


def _fields(record: Record, root: Record) -> list[tuple[str, ...]]:
    def row(place: str, name: str, kind: str, field: Record) -> tuple[str, ...]:
        count = {"eos": ", to the end", "expr": f" × `{field.get('repeat-expr')}`"}
        kind += count.get(field.get("repeat", ""), "")
        return place, f"`{name}`", kind, linked(field["doc"])

    instances = record.get("instances", {})
    rows = []
    for offset, _, field in _placed(record, root):
        rows.append(row(offset or "next", field["id"], _type_name(field), field))
        rows += [
            row("", name, f"bits {low}-{low + width - 1}", instances[name])
            for low, width, name in _bit_fields(record, field["id"])
        ]
    rows += [
        row(f"`{str(field['pos']).replace('origin + ', '')}`", name, _type_name(field), field)
        for name, field in instances.items()
        if "pos" in field
    ]
    return rows
