"""A simulated accelerator, for the parts of a directory that Arm NN's own counters don't use."""

from collections.abc import Iterable, Mapping, Sequence

from pipeprof_ref.target import Backend, Counters, Reading
from pipeprof_ref.wire import Counter, CounterClass, Interpolation

_CORES = 4
_CYCLES_ID = 0
_QUEUE_ID = _CYCLES_ID + _CORES


class SimulatedBackend(Backend):
    """A device with per-core counters in a set. Its values follow from the selections alone.

    `limit` is the set's count. By default there is room for all five uids.
    """

    name = "SimulatedNpu"

    def __init__(self, limit: int = _CORES + 1) -> None:
        self._limit = limit
        self._period = 0
        self._rounds = 0

    def register_counters(self, counters: Counters) -> Mapping[int, Counter]:
        counters.add_category(self.name)
        device = counters.add_device("Simulated NPU", cores=_CORES)
        monitor = counters.add_counter_set("PMU", count=self._limit)
        cycles = counters.add_counter(
            self.name,
            "Active cycles",
            "Cycles in which the core was busy",
            units="cycles",
            device=device.name,
            counter_set=monitor.name,
        )
        queue = counters.add_counter(
            self.name,
            "Queued jobs",
            "Jobs that wait for a core",
            units="jobs",
            counter_class=CounterClass.ABSOLUTE,
            interpolation=Interpolation.STEP,
            device=device.name,
            counter_set=monitor.name,
            cores=1,
        )
        return {_CYCLES_ID: cycles, _QUEUE_ID: queue}

    def select(self, period: int, ids: Sequence[int]) -> None:
        self._period = period

    def report(self, now: int) -> Iterable[Reading]:
        """Core n is busy for n + 1 cycles in each microsecond, and the queue fills and empties."""
        self._rounds += 1
        cycles = {_CYCLES_ID + core: (core + 1) * self._period for core in range(_CORES)}
        return [Reading(now, {**cycles, _QUEUE_ID: self._rounds % 8})]
