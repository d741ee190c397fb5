"""Sampled values, against what a driven application was told to count."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pipeprof_conformance.judging.observations import (
    Breach,
    Held,
    Observations,
    check,
)
from pipeprof_conformance.target.trace import TargetTrace
from pipeprof_conformance.target.trace.actions import Action
from pipeprof_ref.wire import CounterClass, PacketType

from .registry import rule

INFERENCES_RUN = "Inferences run"
_U32 = 1 << 32


class _Sample(NamedTuple):
    offset: int
    value: int


def _samples(trace: TargetTrace, uid: int) -> list[_Sample]:
    captures = trace.stream.captures
    found = np.flatnonzero(captures.uid == uid)
    offsets = captures.offset[captures.rows_of(found)]
    return list(map(_Sample, offsets.tolist(), captures.value[found].tolist()))


def _taken_after(trace: TargetTrace, time: int, samples: list[_Sample]) -> list[_Sample]:
    """The samples that were surely read after `time`: behind a later barrier, and its stale round."""
    barriers = (each for each in trace.exchanges if each.command.sent > time)
    offset = next((reply.offset for each in barriers for reply in each.replies.values()), None)
    return [] if offset is None else [each for each in samples if each.offset > offset][1:]


def _touched(trace: TargetTrace, counter_class: CounterClass) -> Iterator[tuple[int, list[Action]]]:
    """Each counter of this class, and the actions that are meant to change it."""
    if trace.why_unread(PacketType.PERIODIC_COUNTER_CAPTURE):
        return
    actions = [each for each in trace.actions if each.answer != "unsupported"]
    for uid, counter in trace.counters.items() if actions else ():
        own = [
            each
            for each in actions
            if (each.verb in ("add", "set") and each.number() == uid)
            or (each.verb == "infer" and counter.name == INFERENCES_RUN)
        ]
        if counter.counter_class == counter_class and own and all(each.done for each in own):
            yield uid, [each for each in own if each.told > trace.connected.time]


def _side_effects(trace: TargetTrace, uid: int) -> list[Action]:
    """The actions that may have changed a counter by an amount that we don't know."""
    if trace.counters[uid].name == INFERENCES_RUN:
        return []
    return [each for each in trace.actions if each.verb in ("load", "infer", "unload")]


def _amount(action: Action) -> int:
    return action.number(0 if action.verb == "infer" else 1)


@rule("T-CAP-DELTA")
def deltas_add_up(trace: TargetTrace) -> Observations:
    for uid, actions in _touched(trace, CounterClass.DELTA):
        samples, counted = _samples(trace, uid), sum(map(_amount, actions))
        # An adapter's counters start below 2^31, so within this range none wraps.
        if (
            not samples
            or not 0 < counted < _U32 // 2
            or any(each.verb == "set" for each in actions)
        ):
            continue
        # The first sample also holds whatever the counter started with, so it has no upper bound.
        asked = min(
            (each.sent for each in trace.commands if each.selection and uid in each.selection.uids),
            default=0,
        )
        if trace.target.time_of(samples[0].offset) < asked:  # It was sampled unasked.
            asked = 0
        since_selected = sum(_amount(each) for each in actions if (each.done or 0) > asked)
        later = sum(each.value for each in samples[1:])
        if later > since_selected and not _side_effects(trace, uid):
            expected = (
                f"the deltas of counter {uid} after its first to add up to at most {since_selected}"
            )
            yield (Breach(f"expected {expected}, and they make {later}", samples[-1].offset))
        elif _taken_after(trace, actions[-1].done or 0, samples):
            total = samples[0].value + later
            message = f"expected the deltas of counter {uid} to add up to {counted}, and they make {total}"
            yield (
                Held() if total >= counted else Breach(message, samples[-1].offset, is_missing=True)
            )


@rule("T-CAP-ABSOLUTE")
def absolute_values(trace: TargetTrace) -> Observations:
    for uid, actions in _touched(trace, CounterClass.ABSOLUTE):
        samples, value = _samples(trace, uid), None
        changes = sorted(actions + _side_effects(trace, uid), key=lambda each: each.told)
        for index, action in enumerate(changes):
            if action.verb == "set":
                value = _amount(action) % _U32
            elif action.verb == "add" and value is not None:
                value = (value + _amount(action)) % _U32
            else:
                value = None
                continue
            following = (
                changes[index + 1].told if index + 1 < len(changes) else trace.ending.end + 1
            )
            stop = trace.target.length_at(following)
            for offset, got in _taken_after(trace, action.done or 0, samples):
                if offset < stop:
                    message = (
                        f"expected counter {uid} at {value} after `{action.line}`, and got {got}"
                    )
                    yield check(got == value, message, offset)
