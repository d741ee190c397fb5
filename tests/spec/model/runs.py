"""Random runs of the model before the judge: `python -m tests.spec.model.runs [RUNS]`."""

import sys
from collections import Counter
from dataclasses import dataclass, field
from random import Random

from pipeprof_conformance.library.checking import judge
from spec.verifier.checks import MODEL, Bounds
from spec.verifier.spin import random_run
from tests.spec.model.transcripts import cut_short, transcript_of


def _bounds(moves, **sizes):
    return Bounds(moves=tuple(moves.split()), **{"in_flight": 3, "queue": 3, "networks": 2} | sizes)


_COUNTERS = "ack select select_more stop"
_TIMELINE = "ack stop activate deactivate load infer unload mark"
_ANYTHING = (
    f"commands {_COUNTERS} {_TIMELINE} ask_for_timeline hold_ack select_long together piece"
    " add register pause"
)
_HOST = "request select select_more stop per_job activate deactivate register hold_ack"

SCENARIOS = [
    ("target", _bounds(_COUNTERS, queue=1), 30),
    ("target", _bounds(f"{_COUNTERS} add", in_flight=1), 30),
    ("target", _bounds("ack select_more request register hold_ack", queue=1), 8),
    ("target", _bounds("ack select_more register", in_flight=6), 8),
    ("target", _bounds("ack stop activate deactivate load infer", in_flight=6), 80),
    ("target", _bounds(f"{_COUNTERS} request together", in_flight=6), 12),
    ("target", _bounds(_TIMELINE, queue=1), 40),
    ("target", _bounds(f"{_TIMELINE} ask_for_timeline request", in_flight=1), 60),
    ("target", _bounds("ack activate deactivate load infer unload mark", in_flight=1), 60),
    ("target", _bounds(_ANYTHING), 60),
    ("target", _bounds(f"{_ANYTHING} hang_up"), 60),
    ("target", _bounds(f"{_ANYTHING} oversize shut_reading exit"), 40),
    ("host", _bounds(f"{_HOST} piece unknown load infer"), 60),
    ("host", _bounds(f"{_HOST} hang_up silence wrong_metadata rubbish"), 30),
]
"""Each is a role, its bounds, and the number of moves. Seeds take them in turn."""


@dataclass
class Tally:
    false_alarms: list[str] = field(default_factory=list)
    races: Counter = field(default_factory=Counter)
    """In how many runs each race came."""
    held: Counter = field(default_factory=Counter)
    """In how many runs the judge saw each requirement hold."""


def run_of(seed):
    role, bounds, length = SCENARIOS[seed % len(SCENARIOS)]
    return role, random_run(MODEL / f"check_{role}.pml", bounds, length, seed)


def judge_runs(seeds):
    """Judge each run whole, and cut short at a random place."""
    tally = Tally()
    for seed in seeds:
        role, run = run_of(seed)
        assert not [each for each in run if each.verb == "violated"], f"seed {seed}"
        tally.races.update({each.name.lower() for each in run if each.verb == "race"})
        random = Random(seed)
        whole = transcript_of(role, run, sizes=random.choice([1, 3]))
        length = random.randint(1, len(whole.events))
        judgements = {"whole": judge(whole), f"cut at {length}": judge(cut_short(whole, length))}
        tally.held.update((+judgements["whole"].held).keys())
        for how, judgement in judgements.items():
            alarms = [f"{each.requirement}: {each.breach.message}" for each in judgement.charges]
            tally.false_alarms += [f"seed {seed}, {how}: {e}" for e in alarms + judgement.problems]
    return tally


if __name__ == "__main__":
    runs = int(sys.argv[1]) if sys.argv[1:] else 10_000
    tally = judge_runs(range(1, runs + 1))
    print(*tally.false_alarms, sep="\n")
    print(f"{runs:,} runs, {len(tally.false_alarms)} false alarms", end=", ")
    print(f"{len(tally.held)} requirements seen to hold. Runs with each race: {dict(tally.races)}")
    sys.exit(bool(tally.false_alarms))
