"""The choices that the specification leaves to a target, and what the target says about itself."""

from dataclasses import dataclass

from pipeprof_ref import __version__
from pipeprof_ref.wire import ByteOrder

from .errors import OptionError


@dataclass(frozen=True, kw_only=True)
class ProtocolOptions:
    """A target's settings. A connection keeps the options that it was made with."""

    enabled: bool = True
    """Whether to profile at all."""
    timeline_enabled: bool = False
    """Turn the timeline on with the ack, without waiting for the host to ask."""
    offer_timeline: bool = True
    """Whether to offer the timeline. If not, its packets aren't listed, sent or obeyed."""
    per_job_capture: bool = False
    """Echo per-job selections, and sample their counters before and after each inference."""
    enforce_set_limits: bool = False
    """Grant no more uids of a counter set than its count. A count of 0 is no limit."""

    byte_order: ByteOrder = "little"
    """The byte order of both directions. The host learns it from the metadata's magic number."""
    thread_id_size: int = 4
    """Bytes in an event's thread id: 4 or 8."""
    min_period: int = 10_000
    """A host's shorter period, other than 0, is raised to this many microseconds."""
    first_counter_uid: int = 0
    """The uid of the first counter. It has no effect once a counter is registered."""
    buffer_limit: int = 64 * 1024 * 1024
    """Unsent bytes past which inferences are dropped and rounds of capture are skipped."""

    info: str = "pipeprof reference target that reconnects"
    """The word `reconnects` tells a host that this target comes back after a hang-up."""
    hardware_version: str = ""
    software_version: str = f"pipeprof-ref {__version__}"
    process_name: str | None = None
    """By default, the name of the running script."""

    @property
    def shortest_period(self) -> int:
        return self.min_period

    def __post_init__(self) -> None:
        if self.timeline_enabled and not (self.enabled and self.offer_timeline):
            raise OptionError("timeline_enabled needs both enabled and offer_timeline")
        self._check_choice("byte_order", "little", "big")
        self._check_choice("thread_id_size", 4, 8)
        self._check_range("min_period", 1, 2**32 - 1)
        self._check_range("first_counter_uid", 0, 2**16 - 1)
        self._check_range("buffer_limit", 0, 2**63 - 1)

    def _check_choice(self, name: str, *allowed: object) -> None:
        if (value := getattr(self, name)) not in allowed:
            raise OptionError(f"{name} is {' or '.join(map(repr, allowed))}, not {value!r}")

    def _check_range(self, name: str, least: int, most: int) -> None:
        if not (isinstance(value := getattr(self, name), int) and least <= value <= most):
            raise OptionError(f"{name} is a whole number from {least} to {most}, not {value!r}")
