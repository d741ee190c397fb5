"""Faults that show only when inferences come back to back."""

from pipeprof_conformance.target.reference import SimulatedApplication

from .parts import Parts
from .registry import fault

_BUFFERS = 15


@fault("T-TL-BUSY T-SURVIVE")
def aborts_when_rushed(parts: Parts) -> None:
    """Aborts at the 16th inference in a row if its timeline is on, as if it had no buffer left."""

    class Exhausted(SimulatedApplication):
        def rush(self, count: int) -> None:
            super().rush(min(count, _BUFFERS))
            if count > _BUFFERS and self.service.timeline.is_on:
                parts.crash()

    parts.application = Exhausted


@fault("T-TL-BUSY")
def drops_when_rushed(parts: Parts) -> None:
    """Reports no more than 15 inferences in a row."""

    class Dropping(SimulatedApplication):
        def rush(self, count: int) -> None:
            super().rush(min(count, _BUFFERS))
            counters = self.service.counters
            counters.value(counters.find("Inferences run").uid).add(max(count - _BUFFERS, 0))

    parts.application = Dropping
