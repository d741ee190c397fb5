"""A timeline whose reports are posted as requests, so that the application never waits."""

from typing import Any

from ..protocol.inferences import Inference
from ..protocol.timeline import Network, TimelineRecorder
from ..protocol.timeline_packets import TimelineWriter
from .counters import SharedValue
from .hooks import Hooks
from .turns import Turns, Work


class SharedTimeline(TimelineRecorder):
    """Inferences are timed and encoded on the application's thread. Only queueing needs a turn."""

    def __init__(self, turns: Turns, hooks: Hooks, *parts: Any) -> None:
        super().__init__(*parts)
        self._turns = turns
        self._hooks = hooks
        self._posted_bytes = SharedValue(Hooks(), 0)

    def inference(self, network: Network, times: tuple[float, float] | None) -> Inference:
        if before_report := self._hooks.before_report:
            before_report()
        return super().inference(network, times)

    def send(self, writer: TimelineWriter) -> bool:
        if before_report := self._hooks.before_report:
            before_report()
        return super().send(writer)

    def turn_off(self) -> None:
        """Reports that were made while the timeline was on are sent first, even this turn's own."""
        self._turns.serve_reports()
        super().turn_off()

    def _submit(self, report: Work, droppable_bytes: int = 0) -> bool:
        """Reports pile up while a slow backend has the turn, so the buffer's limit holds for them."""
        sending = self.activation or self.job_selection
        if droppable_bytes and sending and self._posted_bytes.total() > sending.link.buffers.limit:
            return False

        def request() -> None:
            self._posted_bytes.subtract(droppable_bytes)
            report()

        self._posted_bytes.add(droppable_bytes)
        self._turns.post(request, is_report=True)
        if self.is_on and (after_report := self._hooks.after_report):
            after_report()
        return True
