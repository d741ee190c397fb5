"""The `with` blocks in which an application times an inference and its layers.

Times are only collected while the inference runs. It is reported at its end, whole or not at all.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Self, TypeAlias

from .log import ProblemLog
from .networks import Interval, LoadedLayer, Structure
from .system import System

Report: TypeAlias = Callable[[Interval, list[tuple[LoadedLayer, Interval]]], None]
"""Reports an inference that has ended, given its times and those of its layers."""


class Inference:
    """A context manager for one run of a network. This base class records nothing.

    A call that succeeds here must also succeed on a subclass, or else profiling would break the
    application. So the subclasses log a mistake, and don't raise.
    """

    __slots__ = ()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        return None

    def span(self, layer: str | int) -> AbstractContextManager[object]:
        """A `with` block that times one layer, given by name or position."""
        return self

    def add_span(self, layer: str | int, start: int, end: int) -> None:
        """Add a run of a layer that is over, with its times in nanoseconds of the target's clock."""


UNRECORDED = Inference()


class RecordedInference(Inference):
    """`begin` is called at the start of each run, and gives the function that reports that run.

    `given` has the start and the end, if the application has measured them itself.
    """

    def __init__(
        self,
        network: Structure,
        system: System,
        problems: ProblemLog,
        begin: Callable[[], Report],
        given: tuple[int, int] | None,
    ) -> None:
        self.system = system
        self.spans: list[tuple[LoadedLayer, Interval]] = []
        self._network = network
        self._problems = problems
        self._begin = begin
        self._given = given
        self._report: Report | None = begin()
        self._start = system.clock()

    def __enter__(self) -> Self:
        if self._report is None:  # This object is used for a second run.
            self._report, self._start = self._begin(), self.system.clock()
        return self

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        report, spans, self._report, self.spans = self._report, self.spans, None, []
        with self._problems.log_exceptions("reporting an inference"):
            start, end = self._given or (self._start, self.system.clock())
            # T-TL-NESTING, T-TL-LIFETIME
            within = [(layer, it) for layer, it in spans if start <= it.start <= it.end <= end]
            if len(within) < len(spans):
                self._problems.warn("times", "a span is left out: it isn't within its inference")
            if report:
                report(Interval(start, end, self.system.thread_id()), within)

    def span(self, layer: str | int) -> AbstractContextManager[object]:
        found = self._find(layer)
        return _Span(self, found) if found else UNRECORDED

    def add_span(self, layer: str | int, start: int, end: int) -> None:
        if found := self._find(layer):
            self.spans.append((found, Interval(start, end, self.system.thread_id())))

    def _find(self, layer: str | int) -> LoadedLayer | None:
        if not (found := self._network.layer(layer)):
            self._problems.warn("span", f"a span is left out: there is no layer {layer!r}")
        return found


class _Span(Inference):
    """Times a layer as it runs, so executions are in the order in which they ran (T-TL-ORDER)."""

    __slots__ = ("_inference", "_layer", "_starts")

    def __init__(self, inference: RecordedInference, layer: LoadedLayer) -> None:
        self._inference = inference
        self._layer = layer
        self._starts: list[int] = []

    def __enter__(self) -> Self:
        self._starts.append(self._inference.system.clock())
        return self

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        if self._starts:
            system = self._inference.system
            interval = Interval(self._starts.pop(), system.clock(), system.thread_id())
            self._inference.spans.append((self._layer, interval))

    def span(self, layer: str | int) -> AbstractContextManager[object]:
        return self._inference.span(layer)

    def add_span(self, layer: str | int, start: int, end: int) -> None:
        self._inference.add_span(layer, start, end)
