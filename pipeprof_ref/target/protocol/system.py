"""The facts that a target needs from the operating system."""

from collections.abc import Callable
from typing import NamedTuple

from pipeprof_ref.transport.interface import Clock


class System(NamedTuple):
    clock: Clock
    """Stamps both samples and events (T-TL-CLOCK), in nanoseconds (T-CAP-TIME, T-TL-TIME)."""
    pid: Callable[[], int]
    thread_id: Callable[[], int]
