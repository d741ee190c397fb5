"""The rules allow a delta that is carried into later samples, and no more than that."""

import pytest

from pipeprof_conformance.judging.judgement import Script
from pipeprof_conformance.target.faults import TARGET_VARIANTS, ModifiedTarget
from pipeprof_conformance.target.steps import Ack, Await, Select, Tell, send
from pipeprof_ref.wire import PeriodicCounterCapture, Sample
from tests.reference.target.rig import REQUESTS
from tests.suite import probed, target_run

MAX = 2**32 - 1


def always_full(parts):
    """Sends the largest sample for ever."""
    full = (Sample(REQUESTS, MAX),)
    parts.rewrite(PeriodicCounterCapture, lambda old: PeriodicCounterCapture(old.timestamp, full))


@pytest.mark.parametrize(
    ("target", "verdict"),
    [(TARGET_VARIANTS["carries-deltas"], "held"), (ModifiedTarget(always_full), "violated")],
)
def test_a_full_sample_may_leave_a_rest_but_not_exceed_the_count(target, verdict):
    run = target_run(target.build, {"T-CAP-DELTA"})
    counting = [Tell(f"set {REQUESTS} 9"), *[Tell(f"add {REQUESTS} {MAX}")] * 5]
    steps = [send(Ack()), *counting, send(Select(10_000, (REQUESTS,))), Await("samples", 10)]
    probed(run).perform(Script("carrying", ("T-CAP-DELTA",), tuple(steps)))
    assert run.report().verdicts["T-CAP-DELTA"] == verdict
