"""The rules for targets: one small function for each requirement, by chapter."""

from . import (
    captures,
    counter_values,
    directory,
    framing,
    graph,
    metadata,
    reporting,
    sampling,
    selection,
    timeline,
)
from .registry import RULES

__all__ = [
    "RULES",
    "captures",
    "counter_values",
    "directory",
    "framing",
    "graph",
    "metadata",
    "reporting",
    "sampling",
    "selection",
    "timeline",
]
