"""Follows the counter directory's pointers, with a bound on the work that they can cause (H-DIRECTORY)."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from ._counters import Category, Counter, CounterDirectory, CounterSet, Device
from ._errors import LimitExceeded, MalformedPacket
from ._generated import counter_directory
from ._limits import MAX_DIRECTORY_RECORDS
from ._parsing import reading, stream_of, text_of

_Record = TypeVar("_Record")

_FIXED_SIZE = 24


def decode_counter_directory(body: bytes, big_endian: bool) -> CounterDirectory:
    stream = stream_of(body)
    with reading("the fixed part", stream):
        parsed = counter_directory.CounterDirectory(big_endian, stream)
    if _has_old_offsets(parsed):
        from ._generated import old_counter_directory  # Seldom needed, and slow to load.

        for dialect in ("2020-03", "20.02"):
            old_stream = stream_of(body)
            old = old_counter_directory.OldCounterDirectory(
                big_endian, dialect == "20.02", old_stream
            )
            with suppress(MalformedPacket):
                return _Walk(old_stream, dialect).directory(old)
    return _Walk(stream, None).directory(parsed)


def _has_old_offsets(parsed: Any) -> bool:
    """Whether the three tables lie end to end, counted from 0 and not from 24."""
    devices, counter_sets = parsed.num_devices, parsed.num_counter_sets
    offsets = (parsed.ofs_devices, parsed.ofs_counter_sets, parsed.ofs_categories)
    is_empty = not (devices or counter_sets or parsed.num_categories)
    return not is_empty and offsets == (0, 4 * devices, 4 * (devices + counter_sets))


class _Walk:
    """One pass over a directory, which reads each record and each string once."""

    def __init__(self, stream: Any, old_dialect: str | None) -> None:
        self._stream = stream
        self._old_dialect = old_dialect
        self._pointers = 0
        self._records: dict[tuple[str, int], Any] = {}
        self._texts: dict[int, str] = {}

    def directory(self, parsed: Any) -> CounterDirectory:
        self._count(parsed.num_devices + parsed.num_counter_sets + parsed.num_categories)
        return CounterDirectory(
            devices=self._table(parsed, "devices", self._device),
            counter_sets=self._table(parsed, "counter_sets", self._counter_set),
            categories=self._table(parsed, "categories", self._category),
            old_dialect=self._old_dialect,
        )

    def _device(self, record: Any) -> Device:
        return Device(record.uid, self._text(record, "name"), record.cores)

    def _counter_set(self, record: Any) -> CounterSet:
        return CounterSet(record.uid, self._text(record, "name"), record.count)

    def _category(self, record: Any) -> Category:
        self._count(record.num_counters)
        return Category(self._text(record, "name"), self._table(record, "counters", self._counter))

    def _counter(self, record: Any) -> Counter:
        return Counter(
            uid=record.uid,
            max_uid=record.max_uid,
            name=self._text(record, "name"),
            description=self._text(record, "description"),
            units=self._text(record, "units") if record.ofs_units else None,
            counter_class=record.counter_class,
            interpolation=record.interpolation,
            multiplier=record.multiplier,
            device_uid=record.device_uid,
            counter_set_uid=record.counter_set_uid,
        )

    def _count(self, pointers: int) -> None:
        """Add to the count of records, and raise if it is past the body's size or the limit."""
        self._pointers += pointers
        size = self._stream.size()
        if _FIXED_SIZE + 4 * self._pointers > size:
            raise MalformedPacket(
                f"{size} bytes can't hold tables of {self._pointers:,} records",
                kind="count-too-high",
            )
        if self._pointers > MAX_DIRECTORY_RECORDS:
            raise LimitExceeded(
                f"a counter directory has at least {self._pointers:,} records, "
                f"and the limit is {MAX_DIRECTORY_RECORDS:,}"
            )

    def _table(self, owner: Any, name: str, read: Callable[[Any], _Record]) -> tuple[_Record, ...]:
        what = f"the table of {name.replace('_', ' ')}"
        with reading(what, self._stream):
            pointers = getattr(owner, name)
        if pointers and pointers[0].origin < _FIXED_SIZE:
            raise MalformedPacket(
                f"{what} is at offset {pointers[0].origin}, in the fixed part",
                kind="offset-in-fixed-part",
            )
        records = []
        for pointer in pointers:
            position = pointer.origin + pointer.ofs_record
            # A category is read each time, so that its counters count each time.
            if name == "categories" or (name, position) not in self._records:
                with reading(f"the record at offset {position}, from {what},", self._stream):
                    record = pointer.record
                self._records[name, position] = read(record)
            records.append(self._records[name, position])
        return tuple(records)

    def _text(self, record: Any, name: str) -> str:
        base = record.ofs_pool if self._old_dialect else record.origin
        position = base + getattr(record, f"ofs_{name}")
        if position not in self._texts:
            what = f"the {name} of the record at offset {record.origin}"
            with reading(what, self._stream):
                text = text_of(getattr(record, name).characters)
            if "\0" in text:
                raise MalformedPacket(
                    f"{what} has a NUL before its end", position, kind="nul-in-string"
                )
            self._texts[position] = text
        return self._texts[position]
