"""No legal option switches a rule off: each fault is still caught in a target that has the option."""

import pytest

from pipeprof_conformance.judging.transcript import Exited, Wrote
from pipeprof_conformance.target.faults import TARGET_FAULTS, TARGET_VARIANTS
from pipeprof_conformance.target.faults.registry import ModifiedTarget
from tests.suite import EVERY_CASE, SHOWN_ONLY_IN, completed, having, target_run, violated

OPTIONS = [
    "high-uids", "records-reversed", "no-counters", "one-counter", "late-counter",
    "tight-counter-set", "high-period-floor", "very-high-period-floor", "no-period-floor",
    "big-endian", "wide-thread-ids", "no-timeline", "timeline-from-ack", "other-guids",
    "later-minor-versions", "request-brings-counters-only", "empty-echo",
    "echo-in-descending-order", "per-job-capture", "extra-declaration",
    "application-counts-per-core",
]  # fmt: skip
"""The legal variants that change what a target declares or grants."""

_NEED_ARM_NNS_COUNTERS = """reports-255-inferences drops-when-rushed reserved-bit-after-many-unloads
per-job-selection-loses-an-inference capture-crowds-out-inferences"""
_NEED_SEVERAL_COUNTERS = """selections-accumulate two-stale-rounds backend-silent-after-pause
interpolations-from-1 drops-backend-uids no-limit-taken-as-no-room understated-maximum"""
_DROWNED_BY_A_LONG_PERIOD = "backend-slow-to-start floor-not-echoed clock-stops-with-capture"
NO_FAULT_THERE = {
    "high-uids": "first-cores-swapped",  # Its further counters find no free uid.
    "no-counters": f"{_NEED_ARM_NNS_COUNTERS} understated-maximum captures-not-listed",
    "one-counter": f"{_NEED_ARM_NNS_COUNTERS} {_NEED_SEVERAL_COUNTERS}",
    "high-period-floor": _DROWNED_BY_A_LONG_PERIOD,
    "very-high-period-floor": f"""{_DROWNED_BY_A_LONG_PERIOD} clock-steps-back period-as-timestamp
        period-negative-in-nanoseconds deaf-in-a-long-period""",
    "no-period-floor": "floor-only-in-the-echo",
    "other-guids": "events-count-down",  # It counts down from below those GUIDs.
}
"""By option, the faults that can't be planted beside it, or then stay within the tolerances."""

FAULTS = [name for name, each in TARGET_FAULTS.items() if not each.needs_process]
PAIRS = [
    (option, fault)
    for option in OPTIONS
    for fault in FAULTS
    if fault not in NO_FAULT_THERE.get(option, "").split()
]


def combined(*modified):
    return ModifiedTarget(lambda parts: [each.change(parts) for each in modified])


def all_that_it_did(run):
    events = (e for trial in run.trials for e in trial.tries[0].transcript.events)
    return [e.data if isinstance(e, Wrote) else e for e in events if isinstance(e, Wrote | Exited)]


def missed(option, name):
    """The fault's requirements that aren't violated, though it changes what the target does."""
    fault, variant = TARGET_FAULTS[name], TARGET_VARIANTS[option]
    run = target_run(combined(variant, fault).build, only=fault.violates)
    cases = run.cases_for_selected()
    cases += [each for each in run.suite.cases if each.name == SHOWN_ONLY_IN.get(name)]
    for case in cases:
        run.run_cases([case])
        if fault.violates <= run.policy.violated:
            return set()
    faultless = target_run(variant.build)
    faultless.run_cases(cases)
    has_effect = all_that_it_did(run) != all_that_it_did(faultless)
    applicable = fault.violates & having(faultless.report(), "held").keys()
    return applicable - run.policy.violated if has_effect else set()


@pytest.mark.parametrize(("option", "name"), PAIRS if EVERY_CASE else PAIRS[::97])
def test_a_fault_is_caught_beside_a_legal_option(option, name):
    assert missed(option, name) == set()


def test_a_wrong_rate_is_caught_though_a_counter_set_is_too_full():
    fault = combined(TARGET_VARIANTS["tight-counter-set"], TARGET_FAULTS["samples-twice-as-often"])
    assert violated(completed(target_run(fault.build, only={"T-CAP-RATE"}))) == {"T-CAP-RATE"}
