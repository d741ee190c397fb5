"""The records of a counter directory, which are only ever added to (T-DIR-STABLE)."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple, TypeAlias, TypeVar, cast

from pipeprof_ref.wire import MAX_DIRECTORY_RECORDS, Category, Counter, CounterSet, Device

from .counter_values import CounterValue
from .errors import RegistrationError
from .stream_metadata import MAX_SENT_BODY

Record: TypeAlias = Category | Device | CounterSet | Counter
AnyRecord = TypeVar("AnyRecord", Category, Device, CounterSet, Counter)

_RECORD_OVERHEAD = 64
"""More bytes than any record takes beside the characters of its texts."""


class Key(NamedTuple):
    """A record's unique key (T-DIR-NAME-UNIQUE)."""

    kind: str
    name: str
    category: str = ""


class Totals(NamedTuple):
    """The uids and the room that all records so far have taken."""

    counter_uid: int | None = None
    """The highest uid of a counter."""
    group_uid: int = 0
    """The highest uid of a device or a set. They start at 1, because 0 means none."""
    records: int = 0
    size: int = _RECORD_OVERHEAD


class Addition(NamedTuple):
    """A record that has been checked, with a counter's values, and the totals that include it."""

    key: Key
    record: Record
    values: list[CounterValue]
    totals: Totals


class Records:
    """The tables in which records and values are looked up."""

    def __init__(self, new_value: Callable[[int, int], CounterValue] = CounterValue) -> None:
        self.by_key: dict[Key, Record] = {}
        self.by_uid: dict[int, tuple[Counter, CounterValue]] = {}
        self.unclaimed: set[Key] = set()
        """The records of removed backends, which may be registered again as they are."""
        self._totals = Totals()
        self._new_value = new_value

    def add(self, key: Key, make: Callable[[Totals], AnyRecord]) -> AnyRecord:
        """Add and return the record that `make` gives, and a counter's category if that is new."""
        addition = self._check(key, make(self._totals), self._totals)
        self._enter(addition)
        self._totals = addition.totals
        return cast(AnyRecord, addition.record)

    def _check(self, key: Key, record: Record, before: Totals) -> Addition:
        if old := self.by_key.get(key):
            if not (key in self.unclaimed and _differ_only_in_uids(old, record)):
                what = f"{key.kind} in {key.category}" if key.category else key.kind
                raise RegistrationError(f"there is already a {what} called {key.name!r}")
            return Addition(key, old, [], before)
        totals = _including(record, before)
        if key.category and Key("category", key.category) not in self.by_key:
            totals = _including(Category(key.category), totals)
        if totals.records > MAX_DIRECTORY_RECORDS or totals.size > MAX_SENT_BODY:
            raise RegistrationError(  # T-FRAME-MAX-LENGTH
                f"there is no room for {key.name[:60]!r}: a directory holds at most "
                f"{MAX_DIRECTORY_RECORDS:,} records and {MAX_SENT_BODY:,} bytes"
            )
        if isinstance(record, Counter):
            values = [self._new_value(uid, record.counter_class) for uid in record.uids]
            return Addition(key, record, values, totals)
        return Addition(key, record, [], totals)

    def _enter(self, addition: Addition) -> None:
        key, record, values, totals = addition
        if isinstance(record, Counter):
            self._enter(Addition(Key("category", key.category), Category(key.category), [], totals))
            self.by_uid.update({value.uid: (record, value) for value in values})
        self.by_key[key] = record
        self.unclaimed.discard(key)


def _including(record: Record, totals: Totals) -> Totals:
    texts = record.name
    if isinstance(record, Counter):
        totals = totals._replace(counter_uid=record.max_uid)
        texts += record.description + (record.units or "")
    elif not isinstance(record, Category):
        totals = totals._replace(group_uid=record.uid)
    size = totals.size + _RECORD_OVERHEAD + len(texts)
    return totals._replace(records=totals.records + 1, size=size)


def _differ_only_in_uids(old: Record, new: Record) -> bool:
    if isinstance(old, Counter) and isinstance(new, Counter):
        return old == replace(new, uid=old.uid, max_uid=old.uid + len(new.uids) - 1)
    if isinstance(old, Category) or isinstance(new, Category | Counter):
        return old == new
    return old == replace(new, uid=old.uid)
