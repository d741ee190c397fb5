"""How a service behaves, and what it says about itself."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from os import PathLike, fsencode

from pipeprof_ref import __version__
from pipeprof_ref.wire import ByteOrder, Packet

from .errors import OptionError


@dataclass(frozen=True, kw_only=True)
class Options:
    """The settings of a `Service`. A connection keeps the options that it was made with."""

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

    outgoing_capture_file: str | PathLike[str] | None = None
    """A file for a copy of the bytes sent. For a second host, `.2` is appended, and so on."""
    incoming_capture_file: str | PathLike[str] | None = None
    """A file for a copy of the bytes received, numbered like `outgoing_capture_file`."""
    file_format: str = "binary"
    """The format of capture files. Only `binary` exists."""
    file_only: bool = False
    """Use no host: the service acknowledges itself."""
    capture_period: int = 0
    """In file-only mode, the microseconds between samples of all counters. 0 for no samples."""
    local_packet_handlers: Sequence[Callable[[Packet], object]] = ()
    """In file-only mode, each is called with every outgoing packet."""

    byte_order: ByteOrder = "little"
    thread_id_size: int = 4
    """Bytes in an event's thread id: 4 or 8."""
    min_period: int = 10_000
    """A shorter period, other than 0, is raised to this many microseconds."""
    first_counter_uid: int = 0
    """The uid of the first counter. It has no effect once a counter is registered."""
    buffer_limit: int = 64 * 1024 * 1024
    """Unsent bytes past which inferences are dropped and rounds of capture are put off."""

    info: str = "pipeprof reference target that reconnects"
    """The word `reconnects` tells a host that this target comes back after a hang-up."""
    hardware_version: str = ""
    software_version: str = f"pipeprof-ref {__version__}"
    process_name: str | None = None
    """By default, the name of the running script."""

    def __post_init__(self) -> None:
        if self.timeline_enabled and not (self.enabled and self.offer_timeline):
            raise OptionError("timeline_enabled needs both enabled and offer_timeline")
        choices = {
            "file_format": ("binary",),
            "byte_order": ("little", "big"),
            "thread_id_size": (4, 8),
        }
        for name, allowed in choices.items():
            if (value := getattr(self, name)) not in allowed:
                raise OptionError(f"{name} is {' or '.join(map(repr, allowed))}, not {value!r}")
        for name in ("outgoing_capture_file", "incoming_capture_file"):
            if (value := getattr(self, name)) and not _is_path(value):
                raise OptionError(f"{name} is a path, unlike {value!r}")
        ranges = {
            "capture_period": (0, 2**32 - 1),
            "min_period": (1, 2**32 - 1),
            "first_counter_uid": (0, 2**16 - 1),
            "buffer_limit": (0, 2**63 - 1),
        }
        for name, (least, most) in ranges.items():
            if not (isinstance(value := getattr(self, name), int) and least <= value <= most):
                raise OptionError(f"{name} is a whole number from {least} to {most}, not {value!r}")


def _is_path(value: str | PathLike[str]) -> bool:
    try:
        return b"\0" not in fsencode(value)
    except (TypeError, UnicodeError):
        return False
