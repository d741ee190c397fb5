"""The counter directory and its records."""

from dataclasses import dataclass
from enum import IntEnum


class CounterClass(IntEnum):
    """Whether a counter's samples are changes or current values."""

    DELTA = 0
    """A sample is the change since the one before."""
    ABSOLUTE = 1
    """A sample is the current value."""


class Interpolation(IntEnum):
    """How a host draws a counter between samples."""

    LINEAR = 0
    STEP = 1


@dataclass(frozen=True, slots=True)
class Device:
    """A piece of hardware that counters belong to."""

    uid: int
    name: str
    cores: int = 0


@dataclass(frozen=True, slots=True)
class CounterSet:
    """Counters that compete for the same hardware."""

    uid: int
    name: str
    count: int = 0
    """How many of them can run at once."""


@dataclass(frozen=True, slots=True)
class Counter:
    """One counter. With a value per core, it covers the uids from `uid` to `max_uid`."""

    uid: int
    max_uid: int
    name: str
    description: str
    units: str | None = None
    counter_class: int = CounterClass.DELTA
    interpolation: int = Interpolation.LINEAR
    multiplier: float = 1.0
    """What a host multiplies values by."""
    device_uid: int = 0
    """The uid of the counter's device, or 0 for none."""
    counter_set_uid: int = 0
    """The uid of the counter's counter set, or 0 for none."""

    @property
    def uids(self) -> range:
        return range(self.uid, self.max_uid + 1)


@dataclass(frozen=True, slots=True)
class Category:
    """A named group of counters."""

    name: str
    counters: tuple[Counter, ...] = ()


@dataclass(frozen=True, slots=True)
class CounterDirectory:
    """The packet that lists a target's counters, by category, with its devices and counter sets."""

    categories: tuple[Category, ...] = ()
    devices: tuple[Device, ...] = ()
    counter_sets: tuple[CounterSet, ...] = ()
    old_dialect: str | None = None
    """`20.02` or `2020-03` if it was read with that dialect's offsets, which are never written."""

    @property
    def counters(self) -> tuple[Counter, ...]:
        return tuple(counter for category in self.categories for counter in category.counters)

    def by_uid(self) -> dict[int, Counter]:
        """Map each uid to its counter. Where uid ranges overlap, the one that starts first wins."""
        found: dict[int, Counter] = {}
        first_free = 0
        for counter in sorted(self.counters, key=lambda counter: counter.uid):
            stop = counter.max_uid + 1
            found.update(dict.fromkeys(range(max(counter.uid, first_free), stop), counter))
            first_free = max(first_free, stop)
        return found
