"""Keeps a test from killing a host that runs already, unless the user asks for that."""

from typing import Any

from pipeprof_conformance.harness.cases import ScriptedCase
from pipeprof_conformance.harness.run import Run
from pipeprof_conformance.judging.observations import NotApplicable

from .options import RunOptions, globs

_FATAL = "H-SURVIVE"
"""A host that violates this requirement, as gatord does, dies of its cases."""
_LEFT_OUT = NotApplicable(
    f"its cases can kill a host that we didn't start (to run them, pass --require {_FATAL})"
)


def without_fatal_cases(
    run: Run[Any], cases: list[ScriptedCase], options: RunOptions
) -> list[ScriptedCase]:
    """With `--attach`, leave out the cases for H-SURVIVE, unless `--only` or `--require` names it."""
    named = [*globs(options.get("only")), *globs(options.get("require"))]
    if not options.get("attach") or _FATAL in (each.strip().upper() for each in named):
        return cases
    kept = [case for case in cases if _FATAL not in case.aims]
    if kept != cases:
        run.remark([_FATAL], _LEFT_OUT)
    return kept
