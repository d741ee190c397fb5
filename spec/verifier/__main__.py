"""Check every property of the model, and that each one fails when its fault is planted."""

import argparse
import os
import shutil
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from .checks import CHECKS, Search, symbol
from .diagram import sequence_diagram
from .spin import Counterexample, Unfinished, verifier_for


def run_search(role: str, search: Search) -> tuple[bool, str]:
    """Whether it finished and found nothing, and a line about it."""
    title = f"{role}, {search.name}"
    try:
        states, found = verifier_for(role).search(search)
    except Unfinished as report:
        return False, f"{title}: the search was cut short\n{report}"
    if found:
        return False, f"{title}: {found.broken} fails\n{_listed(found)}"
    checked = "safety, deadlock and liveness" if search.liveness else "safety and deadlock"
    return True, f"{title}: {checked} in {states:,} states"


def plant_fault(role: str, name: str) -> tuple[bool, str]:
    """Whether a property fails with its fault planted, and a line about it."""
    found = verifier_for(role).short_counterexample(CHECKS[role].faults[name], name)
    if not found or found.broken != symbol(name):
        return False, f"{name}: its fault gives no counterexample"
    return True, f"{name}: its fault gives a counterexample to {found.kind}"


def find_race(role: str, name: str) -> tuple[bool, str]:
    """Whether a legal race really happens in the model, and a line about it."""
    if found := verifier_for(role).short_counterexample(CHECKS[role].races[name], name):
        return True, f"{name}: it happens in a run of {len(found.events)} events"
    return False, f"{name}: it never happens"


def _listed(found: Counterexample) -> str:
    cycle = ["and then, again and again:", *found.cycle] if found.cycle else []
    return "\n".join(f"    {each}" for each in [*found.events[-100:], *cycle])


def main() -> int:
    target = CHECKS["target"]
    drawable = {**target.faults, **target.races}
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument(
        "name",
        nargs="?",
        choices=drawable,
        metavar="NAME",
        help="only draw the counterexample to this property of the target, or a run with this race",
    )
    name = options.parse_args().name
    if not (shutil.which("spin") and shutil.which("gcc")):
        options.error("spin and gcc are needed: install the Debian packages of those names")
    if not name:
        return check_everything()
    found = verifier_for("target").short_counterexample(drawable[name], name)
    print(sequence_diagram(found) if found else "There is none.")
    return int(not found)


def check_everything() -> int:
    jobs: list[Callable[[], tuple[bool, str]]] = []
    for role, checks in CHECKS.items():
        jobs += [partial(run_search, role, search) for search in checks.searches]
        jobs += [partial(plant_fault, role, name) for name in checks.faults]
        jobs += [partial(find_race, role, name) for name in checks.races]
    failures = 0
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
        for is_good, text in pool.map(lambda job: job(), jobs):
            print("ok    " if is_good else "FAILED", text, flush=True)
            failures += not is_good
    print(f"{len(jobs) - failures} of {len(jobs)} checks passed")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
