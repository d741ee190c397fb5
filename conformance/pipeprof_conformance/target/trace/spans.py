"""Cuts a target's stream at its echoes, into the stretches in which one selection is in force."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from pipeprof_conformance.target.trace import TargetTrace, once_per_trace
from pipeprof_ref.stream import Captures
from pipeprof_ref.timeline import distinct
from pipeprof_ref.wire import PeriodicCounterSelection

from .alignment import ECHO


@dataclass(frozen=True)
class SelectionSpan:
    echo: PeriodicCounterSelection | None
    """None if the echo is malformed. Before any echo, it is the empty selection."""
    start: int
    stop: int
    rows: range
    """The span's rows in the stream's captures."""
    asked: int
    """When the span's selection was sent, or 0 if that isn't known."""
    since: int
    """When the echo arrived."""
    until: int
    """When the next selection was sent, or we stopped listening."""
    requested: tuple[int, ...]
    """The uids that the selection asked for. A counter set's limit may keep some out of the echo."""
    repeats: int = 0
    """How often the selection was repeated. The target may restart its period each time."""
    last_asked: int = 0
    """When it was last repeated."""

    @cached_property
    def uids(self) -> frozenset[int]:
        """The counters that are sampled."""
        return frozenset(self.echo.uids if self.echo and self.echo.is_running else ())

    @property
    def period(self) -> int:
        """In nanoseconds."""
        return 1000 * (self.echo.period or 0) if self.echo else 0

    def samples(self, captures: Captures) -> slice:
        return slice(int(captures.first[self.rows.start]), int(captures.first[self.rows.stop]))

    def rows_with(self, captures: Captures, uid: int) -> NDArray[np.intp]:
        """The captures with a sample of this counter, except those that carry a count's overflow."""
        is_its = captures.uid[self.samples(captures)] == uid
        values = captures.value[self.samples(captures)][is_its]
        return _without_overflow(captures, self.rows_where(captures, is_its), values)

    def rows_by_counter(self, captures: Captures) -> Iterator[tuple[int, NDArray[np.intp]]]:
        """Each selected uid, lowest first, with the captures that have a sample of it."""
        lowest, *others = sorted(self.uids)
        yield lowest, self.rows_with(captures, lowest)  # Callers often stop here, before the sort.
        samples = self.samples(captures)
        order = np.argsort(captures.uid[samples], kind="stable")
        uids = captures.uid[samples][order]
        starts, stops = uids.searchsorted(others), uids.searchsorted(others, "right")
        for uid, start, stop in zip(others, starts, stops, strict=True):
            its = order[start:stop] + samples.start
            rows = np.unique(captures.rows_of(its))
            yield uid, _without_overflow(captures, rows, captures.value[its])

    def rows_where(self, captures: Captures, marked: NDArray[np.bool_]) -> NDArray[np.intp]:
        """The captures that have a marked sample. There is a mark for each sample of the span."""
        first = captures.first[self.rows.start : self.rows.stop + 1]
        rows = first.searchsorted(marked.nonzero()[0] + first[0], "right") + (self.rows.start - 1)
        return distinct(rows.view(np.uint64)).view(np.intp)

    def round_arrivals(self, trace: TargetTrace) -> list[int]:
        """When each round arrived, going by the first selected counter that was sampled."""
        captures = trace.stream.captures
        sampled = (uid for uid in captures.uid[self.samples(captures)].tolist() if uid in self.uids)
        rows = self.rows_with(captures, next(sampled, min(self.uids)))
        return [trace.target.time_of(offset) for offset in captures.offset[rows].tolist()]


def _without_overflow(
    captures: Captures, rows: NDArray[np.intp], values: NDArray[np.uint32]
) -> NDArray[np.intp]:
    """One counter's captures, less those that follow a full sample with the same timestamp."""
    is_full = values == 2**32 - 1
    if len(is_full) != len(rows) or not is_full.any():
        return rows
    is_rest = is_full[:-1] & (np.diff(captures.timestamp[rows]) == 0)
    return np.delete(rows, is_rest.nonzero()[0] + 1)


@once_per_trace
def spans(trace: TargetTrace) -> list[SelectionSpan]:
    """A span from the start of the stream, and a span from each echo."""
    echoes = [reply for reply in trace.replies if reply.label == ECHO]
    starts = [0, *(echo.offset for echo in echoes), len(trace.stream.data)]
    rows = np.searchsorted(trace.stream.captures.offset, starts).tolist()
    requests = [each for each in trace.exchanges if each.command.meant in ("select", "stop")]
    commands = {
        each.replies[ECHO].offset: each.command for each in requests if ECHO in each.replies
    }
    unanswered = [each.command.sent for each in requests if each.missing and not each.confirmed]
    end = min([trace.ending.listened_until, *unanswered])
    selections = [PeriodicCounterSelection(), *(echo.packet for echo in echoes)]
    since = [0, *(echo.arrived for echo in echoes)]
    until = [*(commands[e.offset].sent if e.offset in commands else e.arrived for e in echoes), end]
    found = []
    for n, (start, stop) in enumerate(pairwise(starts)):
        packet, command = selections[n], commands.get(start)
        echo = packet if isinstance(packet, PeriodicCounterSelection) else None
        own, asked = range(rows[n], rows[n + 1]), command.sent if command else 0
        requested = command.selection.uids if command and command.selection else ()
        found.append(SelectionSpan(echo, start, stop, own, asked, since[n], until[n], requested))
    return found


@once_per_trace
def running_spans(trace: TargetTrace) -> list[SelectionSpan]:
    """The spans in which capture runs. A repeated selection, such as a barrier, starts no new one."""
    found: list[SelectionSpan] = []
    for span in spans(trace):
        last = found[-1] if found else None
        if last and last.start and (last.uids, last.period) == (span.uids, span.period):
            rows = range(last.rows.start, span.rows.stop)
            found[-1] = replace(
                last,
                stop=span.stop,
                rows=rows,
                until=span.until,
                repeats=last.repeats + 1,
                last_asked=span.asked,
            )
        else:
            found.append(span)
    return [span for span in found if span.uids]
