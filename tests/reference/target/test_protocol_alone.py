"""`protocol/` is a whole target, without anything of `embedding/`."""

import os

from pipeprof_conformance.target.reference import SimulatedApplication, initialise
from pipeprof_ref.target import Counters, GuidGenerator, TimelineRecorder, standard_handlers
from pipeprof_ref.target.protocol.backends import Backends
from pipeprof_ref.target.protocol.options import ProtocolOptions
from pipeprof_ref.target.protocol.target import Target
from pipeprof_ref.transport.interface import System
from tests.suite import TARGET_IDS, completed, having, target_run


def build(connect, clock):
    system, counters = System(clock, os.getpid, lambda: 1), Counters()
    backends = Backends(counters, clock)
    target = Target(
        ProtocolOptions(),
        connect,
        system,
        counters=counters,
        backends=backends,
        timeline=TimelineRecorder(GuidGenerator(), system, backends),
        handlers=standard_handlers(),
        initialiser=initialise,
    )
    return target, SimulatedApplication(target)


def test_it_holds_every_requirement():
    assert having(completed(target_run(build)), "held").keys() == TARGET_IDS
