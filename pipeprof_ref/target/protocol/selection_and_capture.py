"""Periodic capture: sampling the selected counters on a fixed schedule."""

from pipeprof_ref.transport import Clock
from pipeprof_ref.wire import PeriodicCounterCapture, PeriodicCounterSelection, Sample

from .backends import Backends
from .counter_directory import Counters
from .lifecycle import CAPTURE, Switch
from .log import Troubles
from .transport_and_framing import Link

NO_SELECTION = PeriodicCounterSelection(0)


class Capture:
    """The state of periodic capture: the current selection, and when its next round is due."""

    def __init__(self, counters: Counters, backends: Backends, clock: Clock) -> None:
        self.selection = NO_SELECTION
        self.deadline: int | None = None
        self._switch = Switch.OFF
        self._counters = counters
        self._backends = backends
        self._clock = clock
        self._troubles = Troubles()

    def select(self, selection: PeriodicCounterSelection) -> None:
        """Replace the selection. A new one is due at once, and a repeated one keeps its schedule."""
        CAPTURE.events["select"].trigger(self, selection)

    def turn_off(self) -> None:
        """Select nothing, even if a `select` was interrupted halfway."""
        self.select(NO_SELECTION)
        self._cancel_next_round(NO_SELECTION)
        self._tell_backends(NO_SELECTION)

    def poll(self, link: Link) -> None:
        """Send a round of captures, if one is due."""
        now, period = self._clock(), (self.selection.period or 0) * 1000
        if self.deadline is None or now < self.deadline:
            return
        # Counting from the deadline, and not from now, keeps lateness from adding up.
        self.deadline += ((now - self.deadline) // period + 1) * period
        if link.buffers.is_full:
            # Nothing is read, so the deltas carry forward into the next round that is sent.
            self._troubles.warn("full", "the buffer is full, so capture waits for the host")
            return
        self._troubles.over("full")
        self._send_round(link, now)

    def send_last_round(self, link: Link) -> None:
        """If capture is on, send a round at once, so that what was counted since the last is sent."""
        if self.selection.is_running and not link.is_in_a_write:
            self._send_round(link, self._clock())

    def _send_round(self, link: Link, now: int) -> None:
        if samples := self._own_samples():
            link.send(PeriodicCounterCapture(now, samples))
        for capture in self._backends.captures(now):
            link.send(capture)

    def _own_samples(self) -> tuple[Sample, ...]:
        samples = []
        for uid in self.selection.uids:
            if self._backends.owner_of(uid) is None:
                with self._troubles.surviving(f"reading counter {uid}"):
                    samples.append(Sample(uid, self._counters.value(uid).sample()))
        return tuple(samples)

    # What the `CAPTURE` machine calls.

    def _is_current(self, selection: PeriodicCounterSelection) -> bool:
        return selection == self.selection

    def _is_running(self, selection: PeriodicCounterSelection) -> bool:
        return selection.is_running

    def _take_selection(self, selection: PeriodicCounterSelection) -> None:
        self.selection = selection

    def _schedule_first_round(self, selection: PeriodicCounterSelection) -> None:
        self.deadline = self._clock()

    def _cancel_next_round(self, selection: PeriodicCounterSelection) -> None:
        self.deadline = None

    def _tell_backends(self, selection: PeriodicCounterSelection) -> None:
        self._backends.select(selection.period or 0, selection.uids if selection.is_running else ())
