"""The counters that an application and its backends have registered.

A counter has a category, and may belong to a device and to a counter set. It has one uid for each
core, by which a host selects it and a sample names it.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import cast

from pipeprof_ref import wire
from pipeprof_ref.wire import Category, Counter, CounterClass, CounterSet, Device

from . import validation
from .counter_values import CounterValue
from .directory_records import Key, Record, Records, Totals
from .errors import RegistrationError, UnknownCounter

_MAX_U16 = 0xFFFF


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
        validation.check_text("a category's name", category, is_name=True)
        kind = CounterClass.ABSOLUTE if absolute else CounterClass.DELTA
        counter = Counter(0, 0, name, description or name, units or None, kind)
        value = self.value(self._add_counter(category, counter, multiplier, 1).uid)
        value.source = source
        return value

    def add_category(self, name: str) -> None:
        validation.check_text("a category's name", name, is_name=True)
        self.records.add(Key("category", name), lambda _: Category(name))

    def add_device(self, name: str, cores: int = 0) -> Device:
        validation.check_text("a device's name", name)
        validation.check_number("a number of cores", cores, _MAX_U16)
        key = Key("device", name)
        return self.records.add(key, lambda used: Device(used.group_uid + 1, name, cores))

    def add_counter_set(self, name: str, count: int = 0) -> CounterSet:
        """Add a set, of whose uids `count` can be selected at once. 0 means any number."""
        validation.check_text("a counter set's name", name, is_name=True)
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
        interpolation: int = wire.Interpolation.LINEAR,
        multiplier: float = 1.0,
        device: str | None = None,
        counter_set: str | None = None,
        cores: int | None = None,
    ) -> Counter:
        """Add a counter with one uid for each core. `cores` defaults to the device's number."""
        self._existing("category", category)
        counter = Counter(0, 0, name, description, units or None, counter_class, interpolation)
        if device is not None:
            its_device = cast(Device, self._existing("device", device))
            counter = replace(counter, device_uid=its_device.uid)
            cores = its_device.cores if cores is None else cores
        if counter_set is not None:
            its_set = cast(CounterSet, self._existing("counter set", counter_set))
            counter = replace(counter, counter_set_uid=its_set.uid)
        return self._add_counter(category, counter, multiplier, cores or 0)

    def _existing(self, kind: str, name: str) -> Record:
        """The record that a new counter refers to, which must exist (T-DIR-REFERENCES)."""
        if (record := self.records.by_key.get(Key(kind, name))) is None:
            raise RegistrationError(f"there is no {kind} called {name!r}: add it first")
        return record

    def _add_counter(self, category: str, counter: Counter, scale: float, cores: int) -> Counter:
        """Give `counter` the next free uids (T-DIR-UID-UNIQUE), and at least one (T-DIR-CORES)."""
        counter = replace(counter, multiplier=scale)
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

    def counter(self, uid: int) -> Counter:
        return self._entry(uid)[0]

    def value(self, uid: int) -> CounterValue:
        return self._entry(uid)[1]

    def find(self, name: str, category: str | None = None) -> Counter:
        """The first counter of this name, in `category` if one is given."""
        for key, record in self.records.by_key.copy().items():
            if key.kind == "counter" and key.name == name and category in (None, key.category):
                return cast(Counter, record)
        raise UnknownCounter(f"no counter is called {name!r}")

    def directory(self) -> wire.CounterDirectory:
        """Return the counter directory packet that lists everything registered."""
        items = self.records.by_key.copy()
        categories: dict[str, list[Counter]] = {}
        for key, item in items.items():
            if isinstance(item, Category):
                categories[key.name] = []
            elif isinstance(item, Counter):
                categories[key.category].append(item)
        return wire.CounterDirectory(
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
