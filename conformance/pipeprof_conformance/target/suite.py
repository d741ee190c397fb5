"""The parts with which a run tests a target."""

from pipeprof_conformance.harness.attempts import Suite

from .capabilities import TargetCapabilities
from .cases import CASES
from .judge import judge
from .performer import TargetPerformer
from .steps import Step

SUITE = Suite[Step](Step, CASES, TargetCapabilities, TargetPerformer, judge)
