"""Backends: parts of the application that keep counters of their own, under their own ids."""

import operator
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import NamedTuple

from pipeprof_ref.wire import Counter, PeriodicCounterCapture, Sample

from ._counters import Counters
from ._errors import RegistrationError, UnknownCounter
from ._log import Troubles
from ._values import U32_MASK


class Reading(NamedTuple):
    """Values of a backend's counters at one time."""

    timestamp: int
    """Nanoseconds of the service's clock."""
    values: Mapping[int, int]
    """The values, by the backend's own ids. A delta is the change since the last reading."""


class Backend:
    """A part of the target that runs work on some device, and may have counters of its own.

    Subclass it and override the methods that you need. If one raises, the service logs the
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
        """The readings since the last call. It is called once a period, while any id is selected."""
        return ()

    def enable_profiling(self, enabled: bool) -> None:
        """Called with True when a host sends the ack, and with False when the connection ends."""

    def enable_timeline(self, enabled: bool) -> None:
        """Called with True when the timeline is turned on, and with False when it is turned off."""


@dataclass
class _Entry:
    backend: Backend
    uids: dict[int, int] = field(default_factory=dict)
    """The global uid of each of its own ids."""
    selected: tuple[int, ...] = ()
    latest_timestamp: int = 0


class Backends:
    """A service's backends, and the two-way map between their ids and the global uids."""

    def __init__(self, counters: Counters, lock: AbstractContextManager[object]) -> None:
        self._counters = counters
        self._lock = lock
        self._entries: dict[str, _Entry] = {}
        self._owners: dict[int, tuple[str, int]] = {}
        self._profiling = self._timeline = False
        self._troubles = Troubles()

    def add(self, backend: Backend) -> None:
        """Add `backend`, register its counters, and tell it if profiling or the timeline is on."""
        with self._lock:
            if backend.name in self._entries:
                raise RegistrationError(f"there is already a backend called {backend.name!r}")
            entry = self._entries[backend.name] = _Entry(backend)
            with self._asking(entry, "register its counters"):
                self._map_ids(entry, backend.register_counters(self._counters))
            if self._profiling:
                self._tell_profiling(entry)
            if self._timeline:
                self._tell_timeline(entry)

    def __len__(self) -> int:
        return len(self._entries)

    def __iter__(self) -> Iterator[Backend]:
        return (entry.backend for entry in self._all())

    def uid_of(self, backend_name: str, own_id: int) -> int:
        try:
            return self._entries[backend_name].uids[own_id]
        except KeyError:
            raise UnknownCounter(f"backend {backend_name!r} has no counter {own_id}") from None

    def owner_of(self, uid: int) -> tuple[str, int] | None:
        """The backend's name and its own id, or None if no backend has this uid."""
        return self._owners.get(uid)

    def select(self, period: int, uids: Iterable[int]) -> None:
        """Tell each backend which of its counters are selected, if any are or were."""
        wanted = set(uids)
        for entry in self._all():
            before = entry.selected
            entry.selected = tuple(own_id for own_id, uid in entry.uids.items() if uid in wanted)
            if entry.selected or before:
                with self._asking(entry, "select counters"):
                    entry.backend.select(period, entry.selected)

    def captures(self, now: int) -> list[PeriodicCounterCapture]:
        """One capture for each timestamp that a backend with selected counters reports."""
        captures = []
        for entry in self._all():
            if entry.selected:
                with self._asking(entry, "report values"):
                    for reading in sorted(entry.backend.report(now), key=lambda each: each[0]):
                        captures.append(_capture(entry, *reading))
        return [capture for capture in captures if capture.samples]

    def enable_profiling(self, enabled: bool) -> None:
        if enabled != self._profiling:
            self._profiling = enabled
            for entry in self._all():
                self._tell_profiling(entry)

    def enable_timeline(self, enabled: bool) -> None:
        if enabled != self._timeline:
            self._timeline = enabled
            for entry in self._all():
                self._tell_timeline(entry)

    def clear(self) -> None:
        with self._lock:
            self._entries, self._owners = {}, {}

    def _all(self) -> list[_Entry]:
        return list(self._entries.values())

    def _map_ids(self, entry: _Entry, counters: Mapping[int, Counter]) -> None:
        for first_id, counter in counters.items():
            for own_id, uid in enumerate(counter.uids, first_id):
                if own_id in entry.uids or uid in self._owners:
                    raise RegistrationError(f"id {own_id} or uid {uid} is used twice")
                entry.uids[own_id] = uid
                self._owners[uid] = entry.backend.name, own_id

    def _tell_profiling(self, entry: _Entry) -> None:
        with self._asking(entry, "switch profiling"):
            entry.backend.enable_profiling(self._profiling)

    def _tell_timeline(self, entry: _Entry) -> None:
        with self._asking(entry, "switch the timeline"):
            entry.backend.enable_timeline(self._timeline)

    def _asking(self, entry: _Entry, what: str) -> AbstractContextManager[None, bool]:
        return self._troubles.surviving(f"asking backend {entry.backend.name} to {what}")


def _capture(entry: _Entry, timestamp: int, values: Mapping[int, int]) -> PeriodicCounterCapture:
    """Return a backend's reading as a capture, with selected uids only and no step back in time."""
    if operator.index(timestamp) >= 2**64:
        raise ValueError(f"the timestamp {timestamp} doesn't fit in 64 bits")
    entry.latest_timestamp = max(entry.latest_timestamp, timestamp)
    samples = tuple(
        Sample(entry.uids[own_id], operator.index(values[own_id]) & U32_MASK)
        for own_id in entry.selected
        if own_id in values
    )
    return PeriodicCounterCapture(entry.latest_timestamp, samples)
