"""Per-job capture: sampling the selected counters before and after each inference."""

from collections.abc import Sequence
from typing import NamedTuple

from pipeprof_ref.transport.interface import Clock
from pipeprof_ref.wire import PerJobCounterCapture, Sample

from .counter_values import CounterValue, require_u32
from .transport_and_framing import Channel


class JobSelection(NamedTuple):
    """The counters that a host has selected per job."""

    link: Channel
    object_id: int
    values: Sequence[CounterValue]


class JobCaptures:
    """The two captures of one job. Taking them changes no value, so periodic capture loses nothing.

    A delta counter is 0 before the job, and after it has what was counted in between. A value that
    doesn't fit in a sample is left out.
    """

    def __init__(self, selection: JobSelection, clock: Clock) -> None:
        self.selection = selection
        self._clock = clock
        self._totals = [value.total() for value in selection.values]
        self._before = self._capture(after=False)

    def finish(self) -> bytes:
        """Take the second capture, and return both, encoded."""
        link = self.selection.link
        return link.encode(self._before) + link.encode(self._capture(after=True))

    def _capture(self, *, after: bool) -> PerJobCounterCapture:
        samples, problems = [], self.selection.link.problems
        for value, total_before in zip(self.selection.values, self._totals, strict=True):
            counted = value.total() - total_before if after else 0
            with problems.log_exceptions(f"reading counter {value.uid} per job"):
                number = counted if value.is_delta else value.read()
                samples.append(Sample(value.uid, require_u32(number)))
        return PerJobCounterCapture(self._clock(), self.selection.object_id, tuple(samples), after)
