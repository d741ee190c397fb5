"""`pipeprof record`: each target's stream, with all its counters and its timeline on, as a file."""

from .capture import CaptureFile
from .supervisor import record

__all__ = ["CaptureFile", "record"]
