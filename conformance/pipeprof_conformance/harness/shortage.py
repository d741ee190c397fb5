"""Measures how long a subject was ready to run, and had to wait for a core."""

import os
from contextlib import suppress
from pathlib import Path


class CpuShortage:
    def __init__(self) -> None:
        self._waited: dict[str, int] = {}

    def since_last_time(self, pids: list[int]) -> int:
        """The longest wait of any thread of these processes, in nanoseconds."""
        longest = 0
        for pid in set(pids):
            with suppress(OSError):
                for thread in os.listdir(f"/proc/{pid}/task"):  # noqa: PTH208
                    total = int(
                        Path(f"/proc/{pid}/task/{thread}/schedstat").read_bytes().split()[1]
                    )
                    longest = max(longest, total - self._waited.get(thread, total))
                    self._waited[thread] = total
        return longest
