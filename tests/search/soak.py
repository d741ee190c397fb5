"""Generated steps on the whole reference service, in memory: `python -m tests.search.soak [STEPS]`."""

import logging
import sys
from collections import Counter

from pipeprof_conformance.harness.memory_target import MemoryTarget
from pipeprof_conformance.harness.performer import Bench, Script
from pipeprof_conformance.harness.run import Run
from pipeprof_conformance.harness.search import Search
from pipeprof_conformance.model.behaviour import MODEL
from pipeprof_conformance.model.requirements import ids_of
from pipeprof_conformance.target.performer import TargetPerformer
from pipeprof_conformance.target.reference import build_reference
from pipeprof_conformance.target.running import run_cases
from pipeprof_conformance.target.search import avoiding, simpler
from pipeprof_conformance.target.search.lifecycle import LifecycleMachine, with_controls


def soak(steps, seed, build=build_reference):
    """Returns the steps performed, how often each rule applied, and the model's pairs covered."""
    bench = Bench(MemoryTarget(with_controls(build)), TargetPerformer)
    target = run_cases(bench, Run("target", set(ids_of("target"))), probes_only=True)
    search = Search(bench, lambda: LifecycleMachine(target), simpler, avoiding, rules_per_script=40)
    performed, applied, covered = 0, Counter(), set()
    for script in search.scripts(seed):
        attempt = bench.attempt(Script("soak", (), script))
        judgement = attempt.judgement
        trouble = [
            *(breach.message for tally in judgement.tallies.values() for breach in tally.breaches),
            *(tally.doubt for tally in judgement.tallies.values()),
            *judgement.problems,
            attempt.transcript.events[-1].abandoned,
        ]
        assert not any(trouble), "\n".join([*filter(None, trouble), *map(str, script)])
        applied.update({id_: tally.applied for id_, tally in judgement.tallies.items()})
        covered |= set(judgement.coverage)
        performed += len(script)
        if performed >= steps:
            break
    return performed, +applied, covered


if __name__ == "__main__":
    logging.disable()
    performed, applied, covered = soak(int(sys.argv[1]) if sys.argv[1:] else 100_000, seed=2)
    print(f"{performed:,} steps with no violation: {len(applied)} requirements applied,", end=" ")
    print(f"in {len(covered)} of {len(MODEL)} pairs of state and command")
