"""Rules that compare sampled values with what a driven application was told to count.

A sample is read at a moment that we don't know. But some of the application's actions were surely
done by then, and others surely not begun, so its value has bounds. Once a barrier has passed and
nothing is under way, the bounds meet, and the value is known exactly.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pipeprof_conformance.judging.observations import (
    Breach,
    Held,
    NotApplicable,
    Observation,
    Observations,
    check_all,
)
from pipeprof_conformance.model.thresholds import HIGHEST_START
from pipeprof_conformance.target.trace import TargetTrace
from pipeprof_conformance.target.trace.actions import COUNTED_LINES, INFERS, Action, was_reset
from pipeprof_conformance.target.trace.alignment import ECHO
from pipeprof_ref.wire import CounterClass, PacketType

from .registry import rule

_U32 = 1 << 32

_SHARED_OUT = "several connections may each have a part of the counts"

_Column: TypeAlias = NDArray[np.int64]
_Check: TypeAlias = Callable[[TargetTrace, int, list[Action]], Observations]


class _Samples(NamedTuple):
    """One counter's samples, as columns."""

    offset: _Column
    value: _Column
    done: _Column
    """How many of the actions were surely done when the sample was read."""
    begun: _Column
    """How many of the actions can have begun by then."""


class _Checked(NamedTuple):
    """The observations about one counter on one connection."""

    trace: TargetTrace
    observations: list[Observation]
    is_idle: bool
    """Whether the counter was sampled on this connection, and was always 0."""


def _samples(trace: TargetTrace, uid: int, actions: list[Action]) -> _Samples:
    captures = trace.stream.captures
    found = np.flatnonzero(captures.uid == uid)
    rows = captures.rows_of(found)
    offsets = captures.offset[rows]
    arrived = np.array(trace.target.times)[np.searchsorted(trace.target.ends, offsets, "right")]
    read_after = _last_barrier(trace, offsets, ECHO)
    if len(rows):
        if arrived[0] > (asked := _first_selected(trace, uid)):  # Otherwise it is sampled unasked.
            read_after = np.maximum(read_after, asked)
        # Any other reply can overtake rounds that wait to be sent, so the timestamps must agree.
        stamped = (captures.timestamp[rows] - captures.timestamp[rows[0]]).astype(np.int64)
        by_its_clock = stamped + (read_after - stamped).max()
        read_after = np.maximum(read_after, np.minimum(_last_barrier(trace, offsets), by_its_clock))
    never = trace.ending.end + 1
    return _Samples(
        offsets,
        captures.value[found].astype(np.int64),
        np.searchsorted(np.maximum.accumulate([e.answered or never for e in actions]), read_after),
        np.searchsorted([each.told for each in actions], arrived, "right"),
    )


def _last_barrier(trace: TargetTrace, offsets: _Column, label: str = "") -> _Column:
    """For each sample, when the last command was sent whose reply came before the previous sample.

    The first sample behind a reply can be a stale round's. `label` admits only one kind of reply.
    """
    barriers = sorted(
        (reply.offset, each.command.sent)
        for each in trace.exchanges
        for reply in each.replies.values()
        if label in ("", reply.label)
    )
    replied, sent = np.array([(-1, 0), *barriers], np.int64).T
    times: _Column = sent[np.searchsorted(replied, np.concatenate([[0], offsets])[:-1]) - 1]
    return times


def _first_selected(trace: TargetTrace, uid: int) -> int:
    """When the counter was first asked for, or 0."""
    asking = (each for each in trace.commands if each.selection and uid in each.selection.uids)
    return next((each.sent for each in asking), 0)


def _changed_counters(
    trace: TargetTrace, counter_class: CounterClass
) -> Iterator[tuple[int, list[Action]]]:
    """Each counter of this class that the adapter changed, with the actions that changed it."""
    if trace.why_unread(PacketType.PERIODIC_COUNTER_CAPTURE) or was_reset(trace.actions):
        return
    actions = [each for each in trace.actions if each.answer != "unsupported"]
    for uid, counter in trace.counters.items() if actions else ():
        if counter.counter_class != counter_class:
            continue
        own = [each for each in actions if _is_meant_for(trace, uid, each)]
        if own and all(each.done for each in own):
            yield uid, own


def _is_meant_for(trace: TargetTrace, uid: int, action: Action) -> bool:
    if action.verb in ("add", "set"):
        return action.number() == uid
    counter = trace.counters[uid]
    is_delta = counter.counter_class == CounterClass.DELTA
    return is_delta and action.verb in COUNTED_LINES.get(counter.name, ())


def _amount(action: Action) -> int:
    if action.verb in ("add", "set"):
        return action.number(1) % _U32
    return action.inferences % _U32 if action.verb in INFERS else 1


def _check_on_counting_connection(
    trace: TargetTrace, counter_class: CounterClass, check: _Check
) -> Observations:
    """Check each counter on the connection that carries its counts, of those open together."""
    found: defaultdict[int | str, list[_Checked]] = defaultdict(list)
    for each in trace.concurrent:
        captures = each.stream.captures
        for uid, actions in _changed_counters(each, counter_class):
            values = captures.value[captures.uid == uid]
            counter = name if (name := each.counters[uid].name) in COUNTED_LINES else uid
            is_idle = bool(len(values)) and not values.any()
            found[counter].append(_Checked(each, list(check(each, uid, actions)), is_idle))
    for checked in found.values():
        busy = [each for each in checked if not each.is_idle] or checked[:1]
        if len(busy) == 1:
            yield from busy[0].observations if busy[0].trace is trace else ()
        elif own := next((each for each in busy if each.trace is trace), None):
            is_right = not any(isinstance(each, Breach) for each in own.observations)
            yield from own.observations if is_right else [NotApplicable(_SHARED_OUT)]


@rule("T-CAP-DELTA")
def deltas_add_up(trace: TargetTrace) -> Observations:
    yield from _check_on_counting_connection(trace, CounterClass.DELTA, _check_deltas)


def _left_by_earlier_connections(
    trace: TargetTrace, uid: int, actions: list[Action]
) -> tuple[list[Action], int, int]:
    """The actions that this connection's samples can count, and the most that they can start at.

    The third result is the time until which the counter can have been sampled for another host.
    """
    if not trace.earlier:  # A program that we didn't start can have had other hosts.
        is_first = actions[0].told > trace.connected.time
        return actions, HIGHEST_START if is_first else _U32, trace.connected.time
    if any(len(each.concurrent) > 1 for each in (*trace.earlier, trace)):
        return actions, _U32, trace.connected.time
    start, sampled, until = HIGHEST_START, 0, 0
    for each, following in pairwise([*trace.earlier, trace]):
        if _first_selected(each, uid):
            until = following.target.time_of(0) if following.target.times else trace.ending.end
        samples = _samples(each, uid, actions)
        if len(samples.offset):
            # A full sample can have left any amount to be carried.
            is_full = samples.value[-1] == _U32 - 1
            start, sampled = _U32 * int(is_full), int(samples.done[-1])
    return actions[sampled:], start, until


def _check_deltas(trace: TargetTrace, uid: int, actions: list[Action]) -> Observations:
    if not (trace.stream.captures.uid == uid).any():
        return
    actions, start, sampled_until = _left_by_earlier_connections(trace, uid, actions)
    samples = _samples(trace, uid, actions)
    least, most = [0], [0]  # The bounds of the total, by the number of actions done.
    for index, action in enumerate(actions):
        if action.verb != "set":
            least.append(least[-1] + _amount(action) * (action.told > sampled_until))
            most.append(most[-1] + _amount(action))
        elif samples.done[0] > index:
            start = 0
            least.append(_amount(action) * (action.told > sampled_until))
            most.append(_amount(action))
        else:
            break  # A `set` discards the counts that weren't sampled yet, and those are unknown.
    known = int(np.searchsorted(samples.begun, len(least)))
    if trace.ending.input_ended and actions[:1] and actions[0].verb == "unload":
        # On its way out, an application unloads its other networks unasked.
        before_exit = trace.target.length_at(trace.ending.input_ended)
        known = min(known, int(np.searchsorted(samples.offset, before_exit)))
    if not known:
        return
    totals = np.cumsum(samples.value[:known])
    low, high = np.array(least)[samples.done[:known]], np.array(most)[samples.begun[:known]]
    # A sample of 2**32 - 1 may carry a remainder into the next, unless the count is used up.
    is_settled = (samples.value[:known] < _U32 - 1) | (totals > high + start)
    bounds = [(low, high + start)]
    if start or trace.earlier:
        # The sample with the tightest bounds shows the counter's starting value.
        best = np.lexsort((high - low, ~is_settled))[0]
        bounds.append((low + totals[best] - high[best], high + totals[best] - low[best]))
    for lower, upper in bounds:
        if len(wrong := np.flatnonzero(is_settled & ((totals - lower) % _U32 > upper - lower))):
            row = wrong[0]  # Every later total has the same error in it.
            got, expected = int(totals[row]) % _U32, int(lower[row]) % _U32
            is_short = (got - expected) % _U32 > HIGHEST_START
            if lower[row] != upper[row]:
                words = f"at least {expected}" if is_short else f"at most {upper[row] % _U32}"
            else:
                words = str(expected)
            done = f" after `{actions[index - 1].line}`" if (index := samples.begun[row]) else ""
            message = f"expected the deltas of counter {uid} to add up to {words}{done}"
            yield Breach(
                f"{message}, and they make {got}",
                int(samples.offset[row]),
                is_missing=is_short,
                kind="counts-lost" if is_short else "counts-added",
            )
            return
    yield Held(bool((low[samples.done[:known] == samples.begun[:known]] > 0).any()))


@rule("T-CAP-ABSOLUTE")
def absolute_values(trace: TargetTrace) -> Observations:
    yield from _check_on_counting_connection(trace, CounterClass.ABSOLUTE, _check_levels)


def _check_levels(trace: TargetTrace, uid: int, actions: list[Action]) -> Observations:
    samples = _samples(trace, uid, actions)
    levels = [-1]  # The value by the number of actions done, or -1 if it isn't known.
    for action in actions:
        if action.verb == "set":
            levels.append(_amount(action))
        elif levels[-1] >= 0:
            levels.append((levels[-1] + _amount(action)) % _U32)
        else:
            levels.append(-1)
    # While an action is under way, the value can be that before it or that after it. An `add`
    # can also be half done.
    is_settled = samples.done == samples.begun
    is_setting = np.array([False, *(each.verb == "set" for each in actions)])[samples.begun]
    old, new = np.array(levels)[samples.done], np.array(levels)[samples.begun]
    is_known = (old >= 0) & (is_settled | (is_setting & (samples.begun == samples.done + 1)))

    def breach(row: int) -> Breach:
        expected = " or ".join(map(str, dict.fromkeys((old[row], new[row]))))
        line = actions[samples.begun[row] - 1].line
        message = (
            f"expected counter {uid} at {expected} after `{line}`, and got {samples.value[row]}"
        )
        return Breach(message, int(samples.offset[row]), kind="wrong-value")

    wrong = np.flatnonzero(is_known & (samples.value != old) & (samples.value != new))
    yield from check_all(int((is_known & is_settled).sum()), wrong, breach)
