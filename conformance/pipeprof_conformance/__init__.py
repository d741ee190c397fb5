"""The conformance suite as a library. docs/library.md describes it.

The names in `__all__` are public, and so are those of `target.steps` and `host.steps`.
"""

from importlib import import_module

TYPE_CHECKING = False  # Importing `typing` would take longer than all else before `cli.main` runs.
if TYPE_CHECKING:
    from typing import Any

    from pipeprof_conformance.judging.report import Report, Result
    from pipeprof_conformance.library.checking import check
    from pipeprof_conformance.library.options import Case
    from pipeprof_conformance.library.received import Received
    from pipeprof_conformance.library.replaying import replay
    from pipeprof_conformance.library.testing import run_case, run_host, run_target
    from pipeprof_conformance.model.requirements import requirement_ids
    from pipeprof_conformance.support.errors import UsageError

__all__ = [
    "Case",
    "Received",
    "Report",
    "Result",
    "UsageError",
    "check",
    "replay",
    "requirement_ids",
    "run_case",
    "run_host",
    "run_target",
]

_MODULES = {
    "Case": "library.options",
    "Report": "judging.report",
    "Result": "judging.report",
    "UsageError": "support.errors",
    "check": "library.checking",
    "replay": "library.replaying",
    "Received": "library.received",
    "run_case": "library.testing",
    "requirement_ids": "model.requirements",
    "run_host": "library.testing",
    "run_target": "library.testing",
}


def __getattr__(name: str) -> "Any":
    """Load a name when it is first used, so that `pipeprof target` starts without the suite."""
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_MODULES[name]}", __name__), name)


def __dir__() -> list[str]:
    return __all__
