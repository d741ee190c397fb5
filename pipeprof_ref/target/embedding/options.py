"""A service's settings: the protocol's, and those of capture files."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from os import PathLike, fsencode

from pipeprof_ref.wire import Packet

from ..protocol.errors import OptionError
from ..protocol.options import ProtocolOptions


@dataclass(frozen=True, kw_only=True)
class Options(ProtocolOptions):
    """The settings of a `Service`. A connection keeps the options that it was made with."""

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

    @property
    def shortest_period(self) -> int:
        """The floor guards against a host. In file-only mode, the period is the application's own."""
        return 1 if self.file_only else self.min_period

    def __post_init__(self) -> None:
        super().__post_init__()
        self._check_choice("file_format", "binary")
        self._check_range("capture_period", 0, 2**32 - 1)
        for name in ("outgoing_capture_file", "incoming_capture_file"):
            if (value := getattr(self, name)) and not _is_path(value):
                raise OptionError(f"{name} is a path, unlike {value!r}")


def _is_path(value: str | PathLike[str]) -> bool:
    try:
        return b"\0" not in fsencode(value)
    except (TypeError, UnicodeError):
        return False
