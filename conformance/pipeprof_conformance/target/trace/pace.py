"""Whether an application is busy, and when its timeline was on."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipeprof_conformance.judging.transcript import SECOND
from pipeprof_conformance.model.thresholds import (
    ENOUGH_FOR_A_RATE,
    MAX_ORDINARY_LOADED,
    MAX_ORDINARY_RATE,
)
from pipeprof_ref.wire import CounterClass

from . import TargetTrace, once_per_trace
from .actions import INFERENCES_RUN, Action


class Counted(NamedTuple):
    """The samples of the counter `Inferences run`, as columns."""

    offset: NDArray[np.int64]
    timestamp: NDArray[np.uint64]
    value: NDArray[np.uint32]


def back_to_back_runs(trace: TargetTrace) -> list[Action]:
    """The lines that had an adapter run inferences back to back."""
    return [e for e in trace.actions if e.verb == "rush" and e.answer != "unsupported"]


@once_per_trace
def is_busy(trace: TargetTrace) -> bool:
    """Whether the application was told to `rush` or, with no adapter, exceeds the ordinary load."""
    if trace.setting.driven:
        return bool(back_to_back_runs(trace))
    if not trace.setting.timed:
        return False
    return trace.setting.busy or _counter_shows_busy(trace) or timeline_shows_busy(trace)


def inferences_counted(trace: TargetTrace) -> Counted:
    uids = [
        uid
        for uid, counter in trace.counters.items()
        if (counter.name, counter.counter_class) == (INFERENCES_RUN, CounterClass.DELTA)
    ]
    captures = trace.stream.captures
    samples = np.flatnonzero(np.isin(captures.uid, uids[:1]))
    rows = captures.rows_of(samples)
    return Counted(captures.offset[rows], captures.timestamp[rows], captures.value[samples])


def _counter_shows_busy(trace: TargetTrace) -> bool:
    """Whether the counter `Inferences run` shows a busy application."""
    # The first sample is left out, since it holds the count from before the selection.
    counted = inferences_counted(trace)
    if len(counted.value) < 2:
        return False
    since = next((each.sent for each in trace.commands if each.kind == "select"), 0)
    until = trace.target.time_of(int(counted.offset[-1]))
    return _is_fast(int(counted.value[1:].sum()), until - since)


def timeline_shows_busy(trace: TargetTrace) -> bool:
    """Whether the timeline itself shows a busy application."""
    if not (stretches := timeline_intervals(trace)) or not trace.last_message:
        return False
    # The count of layers or of workloads can be too low, since a large report may be partly lost.
    inferences, *sizes = (len(trace.graph.of_type(e)) for e in ("inference", "layer", "workload"))
    unloaded = np.isin(trace.graph.of_type("network"), trace.graph.ends.entity).any()
    is_large = max(sizes) > MAX_ORDINARY_LOADED and not unloaded
    return is_large or _is_fast(inferences, trace.last_message - stretches[0][0])


def _is_fast(inferences: int, duration: int) -> bool:
    return inferences >= ENOUGH_FOR_A_RATE and inferences * SECOND > MAX_ORDINARY_RATE * duration


@once_per_trace
def timeline_intervals(trace: TargetTrace) -> list[tuple[int, int | None]]:
    """The intervals in which the timeline may have been on. The last may have no end.

    Each begins when a command is sent, since a target can fail before it answers.
    """
    stretches: list[tuple[int, int | None]] = []
    for each in trace.exchanges:
        is_on = bool(stretches) and stretches[-1][1] is None
        is_with_ack = each.row.requirement == "T-ACK-DIRECTORY" and has_timeline_from_the_ack(trace)
        if not is_on and (is_with_ack or each.command.meant == "activate"):
            stretches.append((each.command.sent, None))
        elif is_on and each.command.kind == "deactivate" and each.confirmed:
            stretches[-1] = (stretches[-1][0], each.confirmed)
    return stretches


def has_timeline_from_the_ack(trace: TargetTrace) -> bool:
    """Whether timeline messages came before any activation."""
    if not len(packets := trace.message_packets):
        return False
    activated = next((each.sent for each in trace.commands if each.meant == "activate"), None)
    return activated is None or trace.target.time_of(int(packets[0])) < activated
