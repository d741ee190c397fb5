"""The counters that an application and its backends have registered.

A counter has a category, and may belong to a device and to a counter set. It has one uid for each
core, by which a host selects it and a sample names it.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from pipeprof_ref.wire import (
    Category,
    Counter,
    CounterClass,
    CounterDirectory,
    CounterSet,
    Device,
    Interpolation,
)

from . import validation
from .counter_values import CounterValue
from .directory_records import Key, Records, Totals
from .errors import UnknownCounter

_MAX_U16 = 0xFFFF
_Group = TypeVar("_Group", Device, CounterSet)


class Counters:
    """The counter directory and the values behind it.

    Whatever would make the directory invalid raises RegistrationError, and changes nothing.
    """

    def __init__(self, first_uid: int = 0, new_records: Callable[[], Records] = Records) -> None:
        self.first_uid = first_uid
        """The uid of the first counter to be registered."""
        self.records = new_records()
        self._new_records = new_records

    def publish(
        self,
        name: str,
        description: str | None = None,
        *,
        units: str = "",
        absolute: bool = False,
        source: Callable[[], int] | None = None,
        category: str = "Application",
        multiplier: float = 1.0,
    ) -> CounterValue:
        """Add a counter, and its category if that is new. Return the value to update."""
        validation.check_name("a category's name", category)
        kind = CounterClass.ABSOLUTE if absolute else CounterClass.DELTA
        counter = Counter(
            0, 0, name, description or name, units or None, kind, multiplier=multiplier
        )
        value = self.value(self._add_counter(category, counter, cores=1).uid)
        value.source = source
        return value

    def add_category(self, name: str) -> None:
        validation.check_name("a category's name", name)
        self.records.add(Key("category", name), lambda _: Category(name))

    def add_device(self, name: str, cores: int = 0) -> Device:
        validation.check_string("a device's name", name)
        validation.check_number("a number of cores", cores, _MAX_U16)
        key = Key("device", name)
        return self.records.add(key, lambda used: Device(used.group_uid + 1, name, cores))

    def add_counter_set(self, name: str, count: int = 0) -> CounterSet:
        """Add a set, of whose uids `count` can be selected at once. 0 means any number."""
        validation.check_name("a counter set's name", name)
        validation.check_number("a counter set's count", count, _MAX_U16)
        key = Key("counter set", name)
        return self.records.add(key, lambda used: CounterSet(used.group_uid + 1, name, count))

    def add_counter(
        self,
        category: str,
        name: str,
        description: str,
        *,
        units: str = "",
        counter_class: int = CounterClass.DELTA,
        interpolation: int = Interpolation.LINEAR,
        multiplier: float = 1.0,
        device: str | None = None,
        counter_set: str | None = None,
        cores: int | None = None,
    ) -> Counter:
        """Add a counter with one uid for each core. `cores` defaults to the device's number."""
        # T-DIR-REFERENCES
        validation.check_known(
            "category", category, self.records.by_key.get(Key("category", category))
        )
        its_device = None if device is None else self.device(device)
        validation.check_known("device", device, its_device)
        its_set = None if counter_set is None else self.counter_set(counter_set)
        validation.check_known("counter set", counter_set, its_set)
        if cores is None:
            cores = its_device.cores if its_device else 0
        texts = name, description, units or None
        groups = its_device.uid if its_device else 0, its_set.uid if its_set else 0
        counter = Counter(0, 0, *texts, counter_class, interpolation, multiplier, *groups)
        return self._add_counter(category, counter, cores)

    def _add_counter(self, category: str, counter: Counter, cores: int) -> Counter:
        """Give `counter` the next free uids (T-DIR-UID-UNIQUE), and at least one (T-DIR-CORES)."""
        validation.check_counter(counter)
        validation.check_number("a number of cores", cores, _MAX_U16)

        def with_uids(used: Totals) -> Counter:
            uid = self.first_uid if used.counter_uid is None else used.counter_uid + 1
            max_uid = uid + max(cores, 1) - 1
            validation.check_number(f"the last uid of {counter.name!r}", max_uid, _MAX_U16)
            return replace(counter, uid=uid, max_uid=max_uid)

        return self.records.add(Key("counter", counter.name, category), with_uids)

    def __len__(self) -> int:
        """The number of uids, so a counter with four cores counts as four."""
        return len(self.records.by_uid)

    def __contains__(self, uid: int) -> bool:
        return uid in self.records.by_uid

    def counter(self, uid: int) -> Counter:
        return self._entry(uid)[0]

    def value(self, uid: int) -> CounterValue:
        return self._entry(uid)[1]

    def find(self, name: str, category: str | None = None) -> Counter:
        """The counter of this name in `category`, or else in the first category that has one."""
        for each in [category] if category else self.records.categories.copy():
            if isinstance(found := self.records.by_key.get(Key("counter", name, each)), Counter):
                return found
        raise UnknownCounter(f"no counter is called {name!r}")

    def category(self, name: str) -> Category | None:
        return next((each for each in self.directory().categories if each.name == name), None)

    def device(self, name_or_uid: str | int) -> Device | None:
        return self._group(Device, name_or_uid)

    def counter_set(self, name_or_uid: str | int) -> CounterSet | None:
        return self._group(CounterSet, name_or_uid)

    def directory(self) -> CounterDirectory:
        """Return the counter directory packet that lists everything registered."""
        items = self.records.by_key.copy()
        categories: dict[str, list[Counter]] = {}
        for key, item in items.items():
            if isinstance(item, Category):
                categories[key.name] = []
            elif isinstance(item, Counter):
                categories[key.category].append(item)
        return CounterDirectory(
            tuple(Category(name, tuple(counters)) for name, counters in categories.items()),
            tuple(each for each in items.values() if isinstance(each, Device)),
            tuple(each for each in items.values() if isinstance(each, CounterSet)),
        )

    def clear_deltas(self) -> None:
        for _, value in list(self.records.by_uid.values()):
            if value.is_delta:
                value.read_and_clear()

    def clear(self) -> None:
        """Forget everything. Values that the application still holds are no longer sampled."""
        self.records = self._new_records()

    def _entry(self, uid: int) -> tuple[Counter, CounterValue]:
        try:
            return self.records.by_uid[uid]
        except KeyError:
            raise UnknownCounter(f"no counter has uid {uid}") from None

    def _group(self, kind: type[_Group], name_or_uid: str | int) -> _Group | None:
        groups = (each for each in self.records.groups.copy().values() if isinstance(each, kind))
        return next((each for each in groups if name_or_uid in (each.name, each.uid)), None)
