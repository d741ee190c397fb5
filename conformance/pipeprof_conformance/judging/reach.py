"""How far a test went: the largest value of each magnitude, and the pairs that it met."""

from collections.abc import Collection, Iterable, Sequence
from itertools import accumulate, pairwise
from typing import TypeAlias

import msgspec
import numpy as np

from .direction import Direction
from .trace import ConnectionTrace
from .transcript import MILLISECOND

Pair: TypeAlias = tuple[str, str]
"""A condition, and a stimulus or a second condition."""


class Reach(msgspec.Struct, frozen=True, kw_only=True):
    """The most that one script tried on one instance. 0 is for what wasn't tried."""

    life_ms: int = 0
    silence_ms: int = 0
    """The longest time in which we sent nothing on an open connection."""
    pause_in_a_packet_ms: int = 0
    unread_ms: int = 0
    """The longest time for which we stopped reading."""
    period_ms: int = 0
    execution_ms: int = 0
    """The longest time that `spend` had a workload take."""
    bytes: int = 0
    """On one connection, from the target. So are the next two."""
    guids: int = 0
    samples: int = 0
    commands: int = 0
    networks: int = 0
    early_links: int = 0
    """Links that came before the declarations of their GUIDs."""
    connections_in_turn: int = 0
    connections_at_once: int = 0
    pairs_met: int = 0
    """Of all scripts together: stimuli under conditions, and conditions with each other."""
    pairs_not_met: tuple[Pair, ...] = ()
    never_met: tuple[str, ...] = ()
    """The conditions and stimuli that are in no pair that was met."""


_MAGNITUDES = Reach.__struct_fields__[: Reach.__struct_fields__.index("pairs_met")]


def reach_of(traces: Sequence[ConnectionTrace], more: Reach) -> Reach:
    """The magnitudes of one script's connections. `more` has those that only one role knows."""
    opens = [(each.connected.time, 1) for each in traces]
    closes = [(each.ending.closes[0].time, -1) for each in traces if each.ending.closes]
    at_once = max(accumulate(change for _, change in sorted(opens + closes)), default=0)
    connections = Reach(connections_in_turn=len(traces) - at_once + 1, connections_at_once=at_once)
    return furthest([more, connections, *map(_of_connection, traces)])


def _of_connection(trace: ConnectionTrace) -> Reach:
    stream, ending = trace.stream, trace.ending
    ours, our_stream = trace.host, trace.host_stream
    if trace.setting.role == "host":
        ours, our_stream = trace.target, stream
    until = min([ending.end, *(each.time for each in ending.closes)])
    times = [trace.connected.time, *(time for time in ours.times if time < until), until]
    timeline = stream.timeline
    return Reach(
        life_ms=ending.end // MILLISECOND,
        silence_ms=max(stop - start for start, stop in pairwise(times)) // MILLISECOND,
        pause_in_a_packet_ms=_longest_pause(ours, our_stream.frames.offset.tolist()) // MILLISECOND,
        unread_ms=max((b - a for a, b in ending.pauses if b), default=0) // MILLISECOND,
        bytes=len(trace.target.data),
        guids=len(np.unique(timeline.entities.guid))
        + len(np.unique(timeline.labels.guid))
        + timeline.events.size
        + timeline.relationships.size,
        samples=len(stream.captures.uid),
    )


def _longest_pause(ours: Direction, packets: list[int]) -> int:
    """The longest time between two of our writes, of which the first ended inside a packet."""
    starts = set(packets)
    gaps = zip(ours.ends, pairwise(ours.times), strict=False)
    return max((stop - start for end, (start, stop) in gaps if end not in starts), default=0)


def furthest(reaches: Iterable[Reach]) -> Reach:
    """The largest value of each magnitude."""
    found = [*reaches, Reach()]
    return Reach(**{name: max(getattr(each, name) for each in found) for name in _MAGNITUDES})


def with_pairs(reach: Reach, possible: Sequence[Pair], met: Collection[Pair]) -> Reach:
    """The reach, with the `possible` pairs that were met and those that weren't."""
    unmet = tuple(each for each in possible if each not in met)
    seen = {name for each in possible if each in met for name in each}
    never = dict.fromkeys(name for each in unmet for name in each if name not in seen)
    return msgspec.structs.replace(
        reach, pairs_met=len(possible) - len(unmet), pairs_not_met=unmet, never_met=tuple(never)
    )
