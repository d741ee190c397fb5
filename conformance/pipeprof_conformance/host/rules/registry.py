"""The list of rules for hosts. A rule looks at one connection, among all those of the case."""

from collections.abc import Callable

from pipeprof_conformance.host.trace import HostConnection, HostTrace
from pipeprof_conformance.judging.observations import Observations, Rules

RULES = Rules[Callable[[HostTrace, HostConnection], Observations]]()
rule = RULES.declare
