"""The scripted cases for targets, by chapter. Cases only stimulate: the rules judge."""

from pipeprof_conformance.support.modules import import_all

from .registry import CASES

__all__ = ["CASES"]

# Plain use comes first, so that a fault in it isn't blamed on the harder cases that rely on it.
import_all(
    __name__,
    first=(
        "opening",
        "lifecycle",
        "counters",
        "busy",
        "timeline",
        "transport",
        "endings",
        "widths",
        "values",
    ),
)
