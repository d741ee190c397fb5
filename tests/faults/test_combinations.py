"""No legal option switches a rule off: each fault is still caught in a target that has the option."""

from pipeprof_conformance.judging.transcript import Exited, Wrote
from pipeprof_conformance.target.faults import TARGET_FAULTS, TARGET_VARIANTS
from pipeprof_conformance.target.faults.registry import ModifiedTarget
from tests.suite import SHOWN_ONLY_IN, target_run

OPTIONS = [
    "high-uids",
    "records-reversed",
    "no-counters",
    "one-counter",
    "late-counter",
    "tight-counter-set",
    "high-period-floor",
    "very-high-period-floor",
    "no-period-floor",
    "big-endian",
    "wide-thread-ids",
    "no-timeline",
    "timeline-from-ack",
    "other-guids",
    "later-minor-versions",
    "request-brings-counters-only",
    "empty-echo",
    "echo-in-descending-order",
    "per-job-capture",
    "extra-declaration",
    "application-counts-per-core",
]
"""The legal variants that change what a target declares or grants."""

HARMLESS = {}

FAULTS = [name for name, each in TARGET_FAULTS.items() if not each.needs_process]
PAIRS = [(option, fault) for option in OPTIONS for fault in FAULTS]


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
    return fault.violates - run.policy.violated if has_effect else set()
