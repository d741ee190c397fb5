"""Measures how long a subject was ready to run, and had to wait for a core."""

import os
from contextlib import suppress
from pathlib import Path

from pipeprof_conformance.model.thresholds import WAIT_FOR_LITTLE_WORK


class CpuShortage:
    """Reads threads' waits for a core from /proc. `sleepers_only` leaves out CPU-bound threads.

    Such a thread is always short of CPU on a busy machine, also if it is merely stuck in a loop.
    """

    def __init__(self, *, sleepers_only: bool = False) -> None:
        self.sleepers_only = sleepers_only
        self._totals: dict[str, tuple[int, int]] = {}

    def since_last_time(self, pids: list[int]) -> int:
        """The longest wait of any of these processes' threads since the last call, in ns."""
        longest = 0
        for pid in set(pids):
            with suppress(OSError):
                for thread in os.listdir(f"/proc/{pid}/task"):  # noqa: PTH208
                    times = Path(f"/proc/{pid}/task/{thread}/schedstat").read_bytes().split()
                    now = int(times[0]), int(times[1])
                    before, self._totals[thread] = self._totals.get(thread, now), now
                    ran, waited = now[0] - before[0], now[1] - before[1]
                    if not self.sleepers_only or waited > WAIT_FOR_LITTLE_WORK * ran:
                        longest = max(longest, waited)
        return longest
