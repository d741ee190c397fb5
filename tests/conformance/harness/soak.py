"""The long run of generated scripts on the reference, which `make soak` makes."""

import logging
import sys
from collections import Counter

from pipeprof_conformance.judging.observations import Undecided
from pipeprof_conformance.model.behaviour import MODEL
from pipeprof_conformance.target.reference import build_reference
from pipeprof_conformance.target.search.lifecycle import lifecycle_search, with_controls
from tests.suite import probed, target_run


def soak(steps, seed, build=build_reference):
    """Returns the steps performed, how often each rule applied, and the model's pairs covered."""
    run = probed(target_run(with_controls(build)))
    performed, applied, covered = 0, Counter(), set()
    for script in lifecycle_search(run).random_scripts(seed):
        judgement = run.attempt(script)
        remarks = [each for some in judgement.remarks.values() for each in some]
        trouble = [
            *(each.breach.message for each in judgement.charges),
            *(each.reason for each in remarks if isinstance(each, Undecided)),
            *judgement.problems,
            *(each.text for each in judgement.undone if each.ended_the_script),
        ]
        assert not any(trouble), "\n".join([*filter(None, trouble), *map(str, script.steps)])
        applied.update(judgement.held)
        covered |= set(judgement.coverage)
        performed += len(script.steps)
        if performed >= steps:
            break
    return performed, +applied, covered


if __name__ == "__main__":
    logging.disable()
    performed, applied, covered = soak(int(sys.argv[1]) if sys.argv[1:] else 100_000, seed=2)
    print(f"{performed:,} steps with no violation: {len(applied)} requirements applied,", end=" ")
    print(f"in {len(covered)} of {len(MODEL)} pairs of state and command")
