"""The records of a counter directory, in a form that needs no lock."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple, TypeAlias, TypeVar, cast

from pipeprof_ref.wire import MAX_DIRECTORY_RECORDS, Category, Counter, CounterSet, Device

from .counter_values import CounterValue
from .errors import RegistrationError
from .stream_metadata import MAX_SENT_BODY

Item: TypeAlias = Category | Device | CounterSet | Counter
_Item = TypeVar("_Item", Category, Device, CounterSet, Counter)

_RECORD_OVERHEAD = 64
"""More than any record takes beside the characters of its texts."""
_MAX_SIZE = MAX_SENT_BODY - _RECORD_OVERHEAD


class Key(NamedTuple):
    """What no two records have in common."""

    kind: str
    name: str
    category: str = ""


class Used(NamedTuple):
    """What the records up to some point have used up."""

    counter_uid: int | None = None
    group_uid: int = 0
    """Devices and sets draw from one sequence, in which 0 means none."""
    size: int = 0


class _Record(NamedTuple):
    key: Key
    item: Item
    values: list[CounterValue]
    used: Used


class Records:
    """A list that only grows, and the tables for looking things up in it.

    A record is added in one step, by claiming the next position. The tables follow from the list,
    and whoever finds them behind brings them up to date. So an `add` may be interrupted anywhere,
    even by another.
    """

    def __init__(self) -> None:
        self.by_key: dict[Key, Item] = {}
        self.by_uid: dict[int, tuple[Counter, CounterValue]] = {}
        self.categories: dict[str, dict[str, Counter]] = {}
        self.unclaimed: set[Key] = set()
        """The records of removed backends, which may be registered again as they are."""
        self._list: dict[int, _Record] = {}
        self._in_tables = 0

    def add(self, key: Key, make: Callable[[Used], _Item], *, may_exist: bool = False) -> _Item:
        """Add what `make` gives, and return it. It is called again if another record gets in first."""
        while True:
            position = self._update_tables()
            used = self._list[position - 1].used if position else Used()
            item = make(used)
            if old := self.by_key.get(key):
                if not (may_exist or (key in self.unclaimed and _is_alike(old, item))):
                    what = f"{key.kind} in {key.category}" if key.category else key.kind
                    raise RegistrationError(f"there is already a {what} called {key.name!r}")
                self.unclaimed.discard(key)
                return cast(_Item, old)
            record = _record(key, item, used)
            if position >= MAX_DIRECTORY_RECORDS or record.used.size > _MAX_SIZE:
                raise RegistrationError(
                    f"there is no room for {key.name[:60]!r}: a directory holds at most "
                    f"{MAX_DIRECTORY_RECORDS:,} records and {MAX_SENT_BODY:,} bytes"
                )
            if self._list.setdefault(position, record) is record:
                self._update_tables()
                return item

    def items(self) -> dict[Key, Item]:
        """All records, oldest first."""
        return {self._list[n].key: self._list[n].item for n in range(self._update_tables())}

    def _update_tables(self) -> int:
        """Enter the newest records, which does no harm if done twice. Return the number of all."""
        position = self._in_tables
        while record := self._list.get(position):
            key, item, values, _ = record
            if isinstance(item, Counter):
                self.by_uid.update((value.uid, (item, value)) for value in values)
                self.categories[key.category][key.name] = item
            elif isinstance(item, Category):
                self.categories.setdefault(key.name, {})
            self.by_key[key] = item
            self._in_tables = position = position + 1
        return position


def _record(key: Key, item: Item, before: Used) -> _Record:
    values, used, texts = [], before, item.name
    if isinstance(item, Counter):
        values = [CounterValue(uid, item.counter_class) for uid in item.uids]
        used = before._replace(counter_uid=item.max_uid)
        texts += item.description + (item.units or "")
    elif not isinstance(item, Category):
        used = before._replace(group_uid=item.uid)
    return _Record(key, item, values, used._replace(size=used.size + _RECORD_OVERHEAD + len(texts)))


def _is_alike(old: Item, new: Item) -> bool:
    """Whether the two differ in nothing but their uids."""
    if isinstance(old, Counter) and isinstance(new, Counter):
        return old == replace(new, uid=old.uid, max_uid=old.uid + len(new.uids) - 1)
    if isinstance(old, Category) or isinstance(new, Category | Counter):
        return old == new
    return old == replace(new, uid=old.uid)
