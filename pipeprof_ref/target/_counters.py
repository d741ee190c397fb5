"""The counters that an application and its backends have registered."""

import threading
from collections.abc import Callable

from pipeprof_ref.wire import (
    MAX_DIRECTORY_RECORDS,
    Category,
    Counter,
    CounterClass,
    CounterDirectory,
    CounterSet,
    Device,
    Interpolation,
)

from . import _refusals as refusals
from ._errors import RegistrationError, UnknownCounter
from ._metadata import MAX_SENT_BODY
from ._values import CounterValue

_MAX_U16 = 0xFFFF
_RECORD_OVERHEAD = 64
"""More than any record takes beside the characters of its texts."""


class Counters:
    """The counter directory and the values behind it. Safe to use from any thread.

    Whatever would make the directory invalid raises RegistrationError, and changes nothing.
    """

    def __init__(self, first_uid: int = 0) -> None:
        self.first_uid = first_uid
        """The uid of the first counter to be registered."""
        self._lock = threading.RLock()
        self._categories: dict[str, dict[str, Counter]] = {}
        self._devices: dict[str, Device] = {}
        self._sets: dict[str, CounterSet] = {}
        self._by_uid: dict[int, tuple[Counter, CounterValue]] = {}
        self._records = self._size = 0

    def publish(
        self,
        name: str,
        description: str | None = None,
        *,
        units: str = "",
        absolute: bool = False,
        source: Callable[[], int] | None = None,
        category: str = "Application",
    ) -> CounterValue:
        """Add a counter, and its category if that is new. Return the value to update."""
        with self._lock:
            if category not in self._categories:
                self.add_category(category)
            kind = CounterClass.ABSOLUTE if absolute else CounterClass.DELTA
            counter = self.add_counter(
                category, name, description or name, units=units, counter_class=kind
            )
            value = self.value(counter.uid)
            value.source = source
            return value

    def add_category(self, name: str) -> None:
        refusals.check_name("a category's name", name)
        with self._lock:
            refusals.check_new("category", name, self._categories)
            self._make_room(name)
            self._categories[name] = {}

    def add_device(self, name: str, cores: int = 0) -> Device:
        refusals.check_string("a device's name", name)
        refusals.check_number("a number of cores", cores, _MAX_U16)
        with self._lock:
            refusals.check_new("device", name, self._devices)
            self._make_room(name)
            return self._devices.setdefault(name, Device(self._next_group_uid(), name, cores))

    def add_counter_set(self, name: str, count: int = 0) -> CounterSet:
        """Add a set, of whose counters `count` can run at once."""
        refusals.check_name("a counter set's name", name)
        refusals.check_number("a counter set's count", count, _MAX_U16)
        with self._lock:
            refusals.check_new("counter set", name, self._sets)
            self._make_room(name)
            return self._sets.setdefault(name, CounterSet(self._next_group_uid(), name, count))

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
        refusals.check_string("a counter's name", name)
        refusals.check_string("a counter's description", description)
        if units:
            refusals.check_name("a counter's unit", units)
        refusals.check_number("a counter's class", counter_class, 1)
        refusals.check_number("a counter's interpolation", interpolation, 1)
        refusals.check_multiplier(multiplier)
        with self._lock:
            refusals.check_known("category", category, self._categories)
            refusals.check_known("device", device, self._devices)
            refusals.check_known("counter set", counter_set, self._sets)
            refusals.check_new(f"counter in {category}", name, self._categories[category])
            if cores is None:
                cores = self._devices[device].cores if device else 0
            refusals.check_number("a number of cores", cores, _MAX_U16)
            uid = next(reversed(self._by_uid), self.first_uid - 1) + 1
            max_uid = uid + max(cores, 1) - 1
            refusals.check_number(f"the last uid of {name!r}", max_uid, _MAX_U16)
            self._make_room(name, description, units)
            counter = self._categories[category][name] = Counter(
                uid,
                max_uid,
                name,
                description,
                units or None,
                counter_class,
                interpolation,
                multiplier,
                device_uid=self._devices[device].uid if device else 0,
                counter_set_uid=self._sets[counter_set].uid if counter_set else 0,
            )
            for each in counter.uids:
                self._by_uid[each] = counter, CounterValue(each, counter_class)
            return counter

    def __len__(self) -> int:
        """The number of uids, so a counter with four cores counts as four."""
        return len(self._by_uid)

    def __contains__(self, uid: int) -> bool:
        return uid in self._by_uid

    def counter(self, uid: int) -> Counter:
        return self._entry(uid)[0]

    def value(self, uid: int) -> CounterValue:
        return self._entry(uid)[1]

    def find(self, name: str, category: str | None = None) -> Counter:
        """The counter of this name in `category`, or else in the first category that has one."""
        with self._lock:
            for each, counters in self._categories.items():
                if name in counters and category in (None, each):
                    return counters[name]
        raise UnknownCounter(f"no counter is called {name!r}")

    def category(self, name: str) -> Category | None:
        with self._lock:
            counters = self._categories.get(name)
            return None if counters is None else Category(name, tuple(counters.values()))

    def device(self, name_or_uid: str | int) -> Device | None:
        with self._lock:
            return next((d for d in self._devices.values() if name_or_uid in (d.name, d.uid)), None)

    def counter_set(self, name_or_uid: str | int) -> CounterSet | None:
        with self._lock:
            return next((s for s in self._sets.values() if name_or_uid in (s.name, s.uid)), None)

    def directory(self) -> CounterDirectory:
        """Return the counter directory packet that lists everything registered."""
        with self._lock:
            return CounterDirectory(
                tuple(Category(name, tuple(c.values())) for name, c in self._categories.items()),
                tuple(self._devices.values()),
                tuple(self._sets.values()),
            )

    def clear(self) -> None:
        """Forget everything. Values that the application still holds are no longer sampled."""
        with self._lock:
            self._categories, self._devices, self._sets, self._by_uid = {}, {}, {}, {}
            self._records = self._size = 0

    def _entry(self, uid: int) -> tuple[Counter, CounterValue]:
        try:
            return self._by_uid[uid]
        except KeyError:
            raise UnknownCounter(f"no counter has uid {uid}") from None

    def _next_group_uid(self) -> int:
        """Devices and sets draw from one sequence, in which 0 means none."""
        return len(self._devices) + len(self._sets) + 1

    def _make_room(self, *texts: str) -> None:
        """Account for one more record, so that the directory always fits in one packet."""
        size = self._size + _RECORD_OVERHEAD + sum(map(len, texts))
        if self._records >= MAX_DIRECTORY_RECORDS or size > MAX_SENT_BODY - _RECORD_OVERHEAD:
            raise RegistrationError(
                f"there is no room for {texts[0][:60]!r}: a directory holds at most "
                f"{MAX_DIRECTORY_RECORDS:,} records and {MAX_SENT_BODY:,} bytes"
            )
        self._records, self._size = self._records + 1, size
