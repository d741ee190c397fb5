"""The scripted cases for targets, by chapter. Cases only stimulate: the judge judges."""

from importlib import import_module

from .registry import CASES, Case

__all__ = ["CASES", "Case"]

# Plain use comes first, so that a fault in it isn't blamed on the harder cases that rely on it.
for _chapter in ("opening", "lifecycle", "counters", "timeline", "transport"):
    import_module(f"{__name__}.{_chapter}")
