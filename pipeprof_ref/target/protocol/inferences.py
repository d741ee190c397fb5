"""The `with` blocks in which an application times an inference and its layers.

Times are only collected while the inference runs. It is reported at its end, whole or not at all.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Self, TypeAlias

from pipeprof_ref.transport.interface import System

from .log import ProblemLog
from .networks import Interval, LoadedLayer, Structure

Report: TypeAlias = Callable[[Interval, list[tuple[LoadedLayer, Interval]]], None]
"""Reports an inference that has ended, given its times and those of its layers."""


class Inference:
    """A context manager for one run of a network. This base class records nothing.

    A call that succeeds here must also succeed while recording, or else profiling would break the
    application. So a mistake is logged, and not raised.
    """

    __slots__ = ()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        return None

    def span(self, layer: str | int) -> AbstractContextManager[object]:
        """A `with` block that times one layer, given by name or position."""
        return self

    def add_span(self, layer: str | int, start: float, end: float) -> None:
        """Add a run of a layer that is over, with its times in nanoseconds of the target's clock."""


UNRECORDED = Inference()


@dataclass(eq=False)
class RecordedInference(Inference):
    """A run of a network while the timeline or per-job capture is on."""

    network: Structure
    system: System
    problems: ProblemLog
    begin: Callable[[], Report]
    """Called at the start of a run. It gives the function that reports that run."""
    given: tuple[float, float] | None
    """The start and the end, if the application has measured them itself."""
    spans: list[tuple[LoadedLayer, Interval]] = field(default_factory=list)
    _report: Report | None = None
    _start: int = 0

    def __enter__(self) -> Self:
        self._report, self._start = self.begin(), self.system.clock()
        return self

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        report, spans, self._report, self.spans = self._report, self.spans, None, []
        with self.problems.log_exceptions("reporting an inference"):
            start, end = map(round, self.given or (self._start, self.system.clock()))
            # T-TL-NESTING, T-TL-LIFETIME
            within = [(layer, it) for layer, it in spans if start <= it.start <= it.end <= end]
            if len(within) < len(spans):
                self.problems.warn("times", "a span is left out: it isn't within its inference")
            if report:
                report(Interval(start, end, self.system.thread_id()), within)

    def span(self, layer: str | int) -> AbstractContextManager[object]:
        found = self._find(layer)
        return _Span(self, found) if found else UNRECORDED

    def add_span(self, layer: str | int, start: float, end: float) -> None:
        if found := self._find(layer):
            with self.problems.log_exceptions("adding a span"):
                interval = Interval(round(start), round(end), self.system.thread_id())
                self.spans.append((found, interval))

    def _find(self, layer: str | int) -> LoadedLayer | None:
        if not (found := self.network.layer(layer)):
            self.problems.warn("span", f"a span is left out: there is no layer {layer!r}")
        return found


@dataclass(eq=False, slots=True)
class _Span:
    """Times a layer as it runs, so executions are in the order in which they ran (T-TL-ORDER)."""

    _inference: RecordedInference
    _layer: LoadedLayer
    _starts: list[int] = field(default_factory=list)

    def __enter__(self) -> Inference:
        self._starts.append(self._inference.system.clock())
        return self._inference

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        if self._starts:
            system = self._inference.system
            interval = Interval(self._starts.pop(), system.clock(), system.thread_id())
            self._inference.spans.append((self._layer, interval))
