"""Helpers for judging either role from a transcript of `watch`, which only relays bytes."""

from bisect import bisect_left
from collections.abc import Hashable, Mapping
from dataclasses import replace
from typing import TypeVar

from pipeprof_conformance.model.requirements import Role
from pipeprof_conformance.model.thresholds import SHARE_STALLED

from .judgement import Charge
from .observations import CRASH, OtherCause
from .transcript import Closed, Connected, Event, HeldUp, Stalled, Transcript

_Group = TypeVar("_Group", bound=Hashable)


def split(transcript: Transcript, groups: Mapping[int, _Group]) -> dict[_Group, list[Event]]:
    """The events of each group of connections, and the stalls during them, in order of time."""
    found: dict[_Group, list[Event]] = {group: [] for group in groups.values()}
    stalls: list[Event] = []
    for event in transcript.events:
        if isinstance(event, Stalled):
            stalls.append(event)
        elif (connection := getattr(event, "connection", None)) is not None:
            found[groups[connection]].append(event)
    for own in found.values():
        first = bisect_left(stalls, own[0].time, key=_time)
        has_ended = _open_connections(own) == 0
        # A stall is recorded when it is over, which can be after the last event that it delayed.
        last = bisect_left(stalls, own[-1].time, key=_time) + 1 if has_ended else len(stalls)
        own += stalls[first:last]
        own.sort(key=_time)
    return found


def _time(event: Event) -> int:
    return event.time


def _open_connections(events: list[Event]) -> int:
    closed = {
        e.connection for e in events if isinstance(e, Closed) and not (e.half or e.writing_only)
    }
    return sum(isinstance(each, Connected) for each in events) - len(closed)


def _delays_end(held_up: HeldUp, role: Role) -> bool:
    # Commands that we have let pile up reach the target as a burst that the host never sent.
    return held_up.sender == role or (role == "target" and not held_up.by_receiver)


class Delays:
    """The periods in which `watch` delayed one end's bytes, through no fault of that end."""

    def __init__(self, transcript: Transcript, role: Role) -> None:
        self._deadline = transcript.deadline
        self._end = transcript.events[-1].time
        self._delays = [
            each
            for each in transcript.events
            if isinstance(each, Stalled) or (isinstance(each, HeldUp) and _delays_end(each, role))
        ]
        self._longest = max((each.duration for each in self._delays), default=0)
        held_up = [each for each in reversed(self._delays) if isinstance(each, HeldUp)]
        self._first_held_up = {each.by_receiver: each for each in held_up}.values()

    def mark(self, charge: Charge) -> Charge:
        """The charge, with a delay as its other cause if one can explain it."""
        breach = charge.breach
        if breach.other_cause:
            return charge
        delays: list[Stalled | HeldUp] = []
        if breach.symptom == CRASH:
            time = charge.trace.ending.listened_until
            delays += (
                e for e in self._during(time - self._deadline, time) if isinstance(e, HeldUp)
            )
        elif breach.is_missing:  # A target whose socket is full drops packets.
            stop = breach.window[1] if breach.window else self._end
            delays += (e for e in self._first_held_up if e.time - e.duration < stop)
        if breach.window and not delays:
            delays = self._decisive(*breach.window)
        if not delays:
            return charge
        is_theirs = any(isinstance(each, HeldUp) and each.by_receiver for each in delays)
        cause: OtherCause = "other_end" if is_theirs else "stall"
        return charge._replace(breach=replace(breach, other_cause=cause))

    def _during(self, start: int, stop: int) -> list[Stalled | HeldUp]:
        first = bisect_left(self._delays, start, key=_time)
        last = bisect_left(self._delays, stop + self._longest, key=_time)
        return [each for each in self._delays[first:last] if each.time - each.duration < stop]

    def _decisive(self, start: int, stop: int) -> list[Stalled | HeldUp]:
        """The delays during a wait, if they took much of it or made it miss the deadline."""
        delays = self._during(start, stop)
        lost = sum(min(stop, e.time) - max(start, e.time - e.duration) for e in delays)
        is_decisive = (
            lost > SHARE_STALLED * (stop - start)
            or stop - start - lost < self._deadline <= stop - start
        )
        return delays if is_decisive else []
