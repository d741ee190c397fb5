"""The parts with which a run tests a host."""

from pipeprof_conformance.harness.run import Suite

from .capabilities import HostCapabilities
from .cases import CASES
from .judge import judge
from .performer import HostPerformer
from .steps import Step

SUITE = Suite[Step](Step, CASES, HostCapabilities, HostPerformer, judge)
