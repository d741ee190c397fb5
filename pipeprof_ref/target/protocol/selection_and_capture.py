"""Periodic capture: granting a host's selection, and sampling it on a fixed schedule.

Once a period the target sends a *round*: one capture with a sample of each of its own selected
counters, and then one capture for each reading that a backend reports.
"""

from collections import Counter as Tally
from collections.abc import Iterable

from pipeprof_ref.machines import machine
from pipeprof_ref.transport.interface import Clock
from pipeprof_ref.wire import PeriodicCounterCapture, Sample
from pipeprof_ref.wire import PeriodicCounterSelection as Selection

from .backends import Backends
from .counter_directory import Counters
from .log import ProblemLog, log
from .transport_and_framing import Channel

NO_SELECTION = Selection(0)
_MAX_EXTRA_CAPTURES = 1000
"""How many captures may follow the last round, for each counter that carries an excess."""

CAPTURE = machine(
    "_switch",
    states=[
        # T-SEL-STOP
        {"name": "Off", "on_enter": ["_take_selection", "_cancel_rounds", "_tell_backends"]},
        {"name": "On", "on_enter": ["_take_selection", "_start_rounds", "_tell_backends"]},
    ],
    transitions=[
        # A host may repeat its selection just to get a reply. That mustn't disturb the schedule.
        {"trigger": "select", "source": "On", "conditions": ["_is_current"], "dest": None},
        {"trigger": "select", "source": "*", "conditions": ["_is_running"], "dest": "On"},
        {"trigger": "select", "source": "*", "dest": "Off"},
    ],
)
"""Runs a `Capture`. Each of the methods that it names is given the selection."""


def granted_period(requested: int | None, link: Channel) -> int:
    """The period in microseconds, raised to the floor unless it is 0 or absent (T-SEL-PERIOD)."""
    return max(requested, link.options.shortest_period) if requested else 0


def granted_uids(requested: Iterable[int], link: Channel, counters: Counters) -> tuple[int, ...]:
    """The requested uids that this host has been told of (T-SEL-FILTER), each once (T-SEL-DISTINCT).

    If the limits of counter sets are enforced, each set grants its lowest uids.
    """
    uids = sorted(link.declared_uids.intersection(requested))
    if not link.options.enforce_set_limits:
        return tuple(uids)
    limits = {each.uid: each.count for each in counters.directory().counter_sets}
    granted, wanted = [], Tally[int]()
    for uid in uids:
        its_set = counters.counter(uid).counter_set_uid
        wanted[its_set] += 1
        if not limits.get(its_set) or wanted[its_set] <= limits[its_set]:
            granted.append(uid)
    return tuple(granted)


class Capture:
    """The state of periodic capture: the current selection, and when its next round is due."""

    def __init__(self, counters: Counters, backends: Backends, clock: Clock) -> None:
        self.selection = NO_SELECTION
        self.deadline: int | None = None
        self._switch = "Off"
        self._counters = counters
        self._backends = backends
        self._clock = clock
        self._problems = ProblemLog()

    def select(self, selection: Selection) -> None:
        """Replace the selection. The first round of a new one is due at once."""
        CAPTURE.events["select"].trigger(self, selection)

    def poll(self, link: Channel) -> None:
        """Send a round, if one is due."""
        now, period = self._clock(), (self.selection.period or 0) * 1000
        if self.deadline is None or now < self.deadline:
            return
        # T-CAP-RATE: counting from the deadline, and not from now, keeps lateness from adding up.
        self.deadline += ((now - self.deadline) // period + 1) * period
        if link.buffers.is_full:
            # Nothing is sampled, so the deltas carry forward into the next round that is sent.
            self._problems.warn("full", "the buffer is full, so capture waits for the host")
            return
        self._problems.resolve("full")
        self._send_round(link, now)

    def send_last_round(self, link: Channel) -> None:
        """If capture is on, send a round at once, and then the counts that didn't fit in it."""
        if not self.selection.is_running or link.is_in_a_write:
            return
        now = self._clock()
        self._send_round(link, now)
        now = max(now, self._backends.latest_timestamp())
        deltas = [each for each in map(self._counters.value, self.selection.uids) if each.is_delta]
        for value in deltas:
            for _ in range(_MAX_EXTRA_CAPTURES):
                if value.is_carrying:
                    link.send(PeriodicCounterCapture(now, (Sample(value.uid, value.sample_of(0)),)))
            if value.is_carrying or value.read() < 0:
                name = self._counters.counter(value.uid).name
                log.warning("capture ends with a count of %d unsent in %r", value.read(), name)

    def _send_round(self, link: Channel, now: int) -> None:
        """Sample every selected counter (T-CAP-COMPLETE), and no other (T-CAP-SELECTED)."""
        samples = []
        for uid in self.selection.uids:
            if self._backends.owner_of(uid) is None:
                # A counter that can't be read is left out of this round.
                with self._problems.log_exceptions(f"reading counter {uid}"):
                    samples.append(Sample(uid, self._counters.value(uid).sample()))
        if samples:
            link.send(PeriodicCounterCapture(now, tuple(samples)))
        for capture in self._backends.captures(now):
            link.send(capture)

    # The conditions and actions of the `CAPTURE` machine.

    def _is_current(self, selection: Selection) -> bool:
        return selection == self.selection

    def _is_running(self, selection: Selection) -> bool:
        return selection.is_running

    def _take_selection(self, selection: Selection) -> None:
        self.selection = selection

    def _start_rounds(self, selection: Selection) -> None:
        self.deadline = self._clock()

    def _cancel_rounds(self, selection: Selection) -> None:
        self.deadline = None

    def _tell_backends(self, selection: Selection) -> None:
        self._backends.select(selection.period or 0, selection.uids if selection.is_running else ())
