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


UNRECORDED = Inference()


class RecordedInference(Inference):
    """`begin` is called at the start of each run, and gives the function that reports that run."""

    def __init__(
        self, network: Structure, system: System, problems: ProblemLog, begin: Callable[[], Report]
    ) -> None:
        self.system = system
        self.spans: list[tuple[LoadedLayer, Interval]] = []
        self._network = network
        self._problems = problems
        self._begin = begin
        self._report: Report | None = begin()
        self._start = system.clock()

    def __enter__(self) -> Self:
        if self._report is None:  # This object is used for a second run.
            self._report, self._start = self._begin(), self.system.clock()
        return self

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        report, spans, self._report, self.spans = self._report, self.spans, None, []
        whole = Interval(self._start, self.system.clock(), self.system.thread_id())
        # T-TL-NESTING, T-TL-LIFETIME
        within = [
            (layer, it) for layer, it in spans if whole.start <= it.start <= it.end <= whole.end
        ]
        if report:
            report(whole, within)

    def span(self, layer: str | int) -> AbstractContextManager[object]:
        if found := self._network.layer(layer):
            return _Span(self, found)
        self._problems.warn("span", f"a span is left out: there is no layer {layer!r}")
        return UNRECORDED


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
