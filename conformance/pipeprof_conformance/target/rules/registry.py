"""The list of rules for targets. A rule looks at one connection."""

from collections.abc import Callable
from typing import TypeAlias

from pipeprof_conformance.judging.observations import Observations, Rules
from pipeprof_conformance.target.trace import TargetTrace

Rule: TypeAlias = Callable[[TargetTrace], Observations]

RULES = Rules[Rule]()
rule = RULES.declare
