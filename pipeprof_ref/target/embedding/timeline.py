"""A timeline whose reports are posted as requests, so that the application never waits."""

from functools import partial
from typing import Any

from ..protocol.inferences import Inference
from ..protocol.per_job_capture import JobSelection
from ..protocol.timeline import Network, TimelineActivation, TimelineRecorder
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

    def inference(self, network: Network, times: tuple[int, int] | None) -> Inference:
        if before_work := self._hooks.before_work:
            before_work()
        return super().inference(network, times)

    def describe(self, network: Network) -> None:
        self._post(partial(super().describe, network))

    def _report_load(self, network: Network, thread_id: int) -> None:
        self._post(partial(super()._report_load, network, thread_id))

    def _report_unload(self, network: Network, time: int, thread_id: int) -> None:
        self._post(partial(super()._report_unload, network, time, thread_id))

    def _report_messages(self, packets: bytes, written_in: TimelineActivation) -> None:
        self._post(partial(super()._report_messages, packets, written_in))

    def _report_job(self, began_under: JobSelection, packets: bytes) -> None:
        report = partial(super()._report_job, began_under, packets)
        self._post_within_limit(report, len(packets), began_under.link.buffers.limit)

    def _report_inference(
        self, network: Network, packets: bytes, began_in: TimelineActivation
    ) -> None:
        report = partial(super()._report_inference, network, packets, began_in)
        if not self._post_within_limit(report, len(packets), began_in.link.buffers.limit):
            self._count_dropped_inference()

    def _post_within_limit(self, report: Work, size: int, limit: int) -> bool:
        """Requests pile up while a slow backend has the turn, so the buffer's limit holds for them."""
        if self._posted_bytes.total() > limit:
            return False

        def request() -> None:
            self._posted_bytes.subtract(size)
            report()

        self._posted_bytes.add(size)
        self._post(request)
        return True

    def _post(self, report: Work) -> None:
        self._turns.post(report)
        if self.is_on and (after_report := self._hooks.after_report):
            after_report()
