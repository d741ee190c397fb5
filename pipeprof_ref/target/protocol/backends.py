"""Backends: parts of the application that keep counters of their own, under their own ids."""

import operator
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from pipeprof_ref.transport.interface import Clock
from pipeprof_ref.wire import Counter, PeriodicCounterCapture, Sample

from .counter_directory import Counters
from .directory_records import Key
from .errors import RegistrationError
from .log import ProblemLog

_Switch = Literal["profiling", "timeline"]


class Reading(NamedTuple):
    """Values of a backend's counters at one time."""

    timestamp: int
    """Nanoseconds of the target's clock."""
    values: Mapping[int, int]
    """The values, by the backend's own ids. A delta is the change since the last reading."""


class Backend:
    """A part of the target that runs work on some device, and may have counters of its own.

    Subclass it and override the methods that you need. If one raises, the target logs the
    exception and continues.
    """

    name = "Backend"

    def register_counters(self, counters: Counters) -> Mapping[int, Counter]:
        """Add the backend's counters to `counters`, and return them by the backend's own ids.

        A counter with a value for each core also takes the ids that follow its own.
        """
        return {}

    def select(self, period: int, ids: Sequence[int]) -> None:
        """Expect the counters `ids` to be read every `period` microseconds. No ids means stop."""

    def report(self, now: int) -> Iterable[Reading]:
        """The readings since the last call.

        While any id is selected, it is called once a period, and once more at the end.
        """
        return ()

    def enable_profiling(self, enabled: bool) -> None:
        """Called with True when a host sends the ack, and with False when the connection ends."""

    def enable_timeline(self, enabled: bool) -> None:
        """Called with True when the timeline is turned on, and with False when it is turned off."""


@dataclass
class _Entry:
    """What the target keeps about one backend."""

    backend: Backend
    uids: dict[int, int] = field(default_factory=dict)
    """The global uid of each of its own ids."""
    selected: tuple[int, ...] = ()
    latest_timestamp: int = 0
    records: set[Key] = field(default_factory=set)
    """The keys of the records that the backend has added to the directory."""


class Backends:
    """A target's backends, and the two-way map between their ids and the global uids."""

    def __init__(self, counters: Counters, clock: Clock) -> None:
        self._counters = counters
        self._clock = clock
        self._entries: dict[str, _Entry] = {}
        self._owners: dict[int, tuple[str, int]] = {}
        self._switched_on: list[_Switch] = []
        self._period, self._selected = 0, frozenset[int]()
        self._problems = ProblemLog()

    def add(self, backend: Backend) -> None:
        """Add `backend`, register its counters, and tell it if profiling or the timeline is on."""
        if backend.name in self._entries:
            raise RegistrationError(f"there is already a backend called {backend.name!r}")
        entry, records = _Entry(backend), self._counters.records
        of_others = records.by_key.keys() - records.unclaimed
        with self._asking(entry, "register its counters"):
            self._map_ids(entry, backend.register_counters(self._counters))
        entry.records = records.by_key.keys() - records.unclaimed - of_others
        self._entries[backend.name] = entry
        for switch in list(self._switched_on):
            self._tell_switch(entry, switch, True)
        self._tell_selection(entry, self._selected)

    def remove(self, backend: Backend | str) -> None:
        """Remove a backend, or the one of this name. It reports once more, and is told to stop.

        A directory never loses a counter (T-DIR-STABLE), so its counters stay, and are sampled as 0
        once their last deltas are sent. A backend that registers the same ones takes them over.
        """
        name = backend if isinstance(backend, str) else backend.name
        if (entry := self._entries.pop(name, None)) is None:
            raise RegistrationError(f"there is no backend called {name!r}")
        for capture in self._captures(entry, self._clock()):
            for uid, amount in capture.samples:
                if (value := self._counters.value(uid)).is_delta:
                    value.add(amount)
        for uid in entry.uids.values():
            del self._owners[uid]
        self._counters.records.unclaimed |= entry.records
        self._tell_selection(entry, frozenset())
        for switch in self._switched_on[::-1]:
            self._tell_switch(entry, switch, False)

    def __len__(self) -> int:
        return len(self._entries)

    def __iter__(self) -> Iterator[Backend]:
        return (entry.backend for entry in self._all())

    def owner_of(self, uid: int) -> tuple[str, int] | None:
        """The backend's name and its own id, or None if no backend has this uid."""
        return self._owners.get(uid)

    def select(self, period: int, uids: Iterable[int]) -> None:
        """Tell each backend which of its counters are selected, if any are or were."""
        self._period, self._selected = period, frozenset(uids)
        for entry in self._all():
            self._tell_selection(entry, self._selected)

    def captures(self, now: int) -> list[PeriodicCounterCapture]:
        """One capture for each timestamp that a backend with selected counters reports."""
        return [capture for entry in self._all() for capture in self._captures(entry, now)]

    def latest_timestamp(self) -> int:
        """The time of the latest reading of any backend."""
        return max((entry.latest_timestamp for entry in self._all()), default=0)

    def enable(self, switch: _Switch, enabled: bool) -> None:
        """Tell every backend that profiling or the timeline is on or off, if that is news."""
        if enabled != (switch in self._switched_on):
            (self._switched_on.append if enabled else self._switched_on.remove)(switch)
            for entry in self._all():
                self._tell_switch(entry, switch, enabled)

    def clear(self) -> None:
        self._entries, self._owners = {}, {}

    def forget_the_host(self) -> None:
        """Note that profiling, the timeline and capture are off, without telling any backend."""
        self._switched_on, self._selected = [], frozenset()
        for entry in self._all():
            entry.selected = ()

    def _all(self) -> list[_Entry]:
        """A copy, since a backend's method may add or remove a backend."""
        return list(self._entries.values())

    def _captures(self, entry: _Entry, now: int) -> list[PeriodicCounterCapture]:
        captures = []
        if entry.selected:
            with self._asking(entry, "report values"):
                for reading in sorted(entry.backend.report(now), key=lambda each: each[0]):
                    captures.append(self._capture(entry, *reading))
        return [capture for capture in captures if capture.samples]

    def _capture(
        self, entry: _Entry, timestamp: int, values: Mapping[int, int]
    ) -> PeriodicCounterCapture:
        """A reading as a capture of the selected uids, with no step back in time (T-CAP-ORDER)."""
        if operator.index(timestamp) >= 2**64:
            raise ValueError(f"the timestamp {timestamp} doesn't fit in 64 bits")
        entry.latest_timestamp = max(entry.latest_timestamp, timestamp)
        samples = []
        for own_id in entry.selected:
            if own_id in values:
                value = self._counters.value(entry.uids[own_id])
                with self._problems.log_exceptions(f"reading counter {value.uid}"):
                    samples.append(Sample(value.uid, value.sample_of(values[own_id])))
        return PeriodicCounterCapture(entry.latest_timestamp, tuple(samples))

    def _map_ids(self, entry: _Entry, counters: Mapping[int, Counter]) -> None:
        for first_id, counter in counters.items():
            for own_id, uid in enumerate(counter.uids, first_id):
                if own_id in entry.uids or uid in self._owners:
                    raise RegistrationError(f"id {own_id} or uid {uid} is used twice")
                entry.uids[own_id] = uid
                self._owners[uid] = entry.backend.name, own_id

    def _tell_selection(self, entry: _Entry, uids: frozenset[int]) -> None:
        before = entry.selected
        entry.selected = tuple(own_id for own_id, uid in entry.uids.items() if uid in uids)
        if entry.selected or before:
            with self._asking(entry, "select counters"):
                entry.backend.select(self._period, entry.selected)

    def _tell_switch(self, entry: _Entry, switch: _Switch, enabled: bool) -> None:
        with self._asking(entry, f"switch {switch}"):
            getattr(entry.backend, f"enable_{switch}")(enabled)

    def _asking(self, entry: _Entry, what: str) -> AbstractContextManager[None]:
        return self._problems.log_exceptions(f"asking backend {entry.backend.name} to {what}")
