"""`pipeprof record`: each target's stream, with all its counters and its timeline on, as a file."""

from .supervisor import record

__all__ = ["record"]
