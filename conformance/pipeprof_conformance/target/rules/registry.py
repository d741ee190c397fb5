"""The list of rules."""

from collections.abc import Callable
from typing import TypeAlias

from pipeprof_conformance.judging.tally import Tally
from pipeprof_conformance.target.trace import TargetTrace

Rule: TypeAlias = Callable[[TargetTrace, Tally], None]

RULES: list[tuple[str, Rule]] = []


def rule(requirement: str) -> Callable[[Rule], Rule]:
    """Declare a function to be the rule for a requirement."""

    def register(check: Rule) -> Rule:
        RULES.append((requirement, check))
        return check

    return register
