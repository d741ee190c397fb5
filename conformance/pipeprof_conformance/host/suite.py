"""The parts with which a run tests a host."""

from pipeprof_conformance.harness.attempts import Suite
from pipeprof_conformance.harness.late_failures import Waiting
from pipeprof_conformance.judging.judgement import Script

from .capabilities import PLAIN_TARGET, HostCapabilities, with_wait
from .cases import CASES
from .judge import judge
from .performer import HostPerformer
from .steps import Step

_WAITING = Waiting[Step](Script("plain-target", ("H-SURVIVE",), PLAIN_TARGET), with_wait)

SUITE = Suite[Step](Step, CASES, HostCapabilities, HostPerformer, judge, _WAITING)
