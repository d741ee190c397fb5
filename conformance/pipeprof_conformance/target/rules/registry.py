"""The list of rules for targets, and which requirements hide which. A rule looks at one connection.

One defect often breaks several requirements at once: a GUID that is used twice also gives a layer two
names. So that it is charged once, a rule declares the requirements whose breach would explain its own.
`T-TL-LAYOUT/bad-link-type` stands for only that kind of breach.
"""

from collections.abc import Callable, Container, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import NamedTuple, TypeAlias

from pipeprof_conformance.judging.observations import (
    Breach,
    Observation,
    Observations,
    Pending,
    Rules,
    Undecided,
)
from pipeprof_conformance.model.requirements import REQUIREMENTS, is_beyond_old_dialects
from pipeprof_conformance.target.trace import TargetTrace
from pipeprof_conformance.target.trace.kinds import kinds_of

Rule: TypeAlias = Callable[[TargetTrace], Observations]


class Hiding(NamedTuple):
    builds_on: tuple[str, ...]
    """If one of these requirements is broken, the rule is Undecided, and isn't run."""
    hidden_by: tuple[str, ...]
    """If one of these is broken, the rule can still hold, but a breach of it proves nothing."""


RULES = Rules[Rule]()
_HIDING: dict[Rule, Hiding] = {}
_COSTLIEST, _MANY_EVENTS = ("T-TL-NESTING", "T-TL-ORDER"), 100_000
"""With so many events, these requirements' rules start at once, in a second thread."""


def rule(
    requirement: str, *, builds_on: tuple[str, ...] = (), hidden_by: tuple[str, ...] = ()
) -> Callable[[Rule], Rule]:
    """A decorator that makes a function a rule for this requirement. `Hiding` explains the rest."""

    def register(check: Rule) -> Rule:
        _HIDING[check] = Hiding(builds_on, hidden_by)
        return RULES.declare(requirement)(check)

    return register


def observe(
    trace: TargetTrace, wanted: Container[str] = REQUIREMENTS
) -> list[tuple[str, list[Observation]]]:
    """Each `wanted` requirement that can be judged here, with all that its rules observe."""
    checks: dict[str, list[Rule]] = {}
    for id_, check in RULES:
        is_judgeable = trace.setting.driven or REQUIREMENTS[id_].needs != "driven"
        if is_judgeable and not (trace.is_old and is_beyond_old_dialects(id_)):
            checks.setdefault(id_, []).append(check)
    observed: dict[str, list[Observation]] = {}

    def observations_of(id_: str) -> list[Observation]:
        if id_ not in observed:
            observed[id_] = [each for check in checks.get(id_, ()) for each in run(check)]
        return observed[id_]

    def doubts(
        requirements: tuple[str, ...], signs: tuple[type, ...] = (Breach, Pending)
    ) -> Iterator[Observation]:
        for id_, _, kind in (each.partition("/") for each in requirements):
            seen = (each for each in observations_of(id_) if isinstance(each, signs))
            if any(not isinstance(each, Breach) or kind in ("", each.kind) for each in seen):
                yield Undecided(f"a defect that is charged to {id_} hides the answer")

    def run(check: Rule) -> list[Observation]:
        if doubt := next(doubts(_HIDING[check].builds_on), None):
            return [doubt]
        seen = started[check].result() if check in started else list(check(trace))
        hidden_by = _HIDING[check].hidden_by
        if any(isinstance(each, Breach) for each in seen):
            return list(islice(doubts(hidden_by), 1)) or seen
        if any(isinstance(each, Pending) for each in seen):  # Waiting for it would prove nothing.
            return list(islice(doubts(hidden_by, (Breach,)), 1)) or seen
        return seen

    is_long = trace.stream.timeline.events.size >= _MANY_EVENTS
    if costly := [check for id_ in _COSTLIEST for check in checks.get(id_, ()) if is_long]:
        kinds_of(trace)  # Or both threads would work this out.
    with ThreadPoolExecutor(1) as thread:
        started = {check: thread.submit(list, check(trace)) for check in costly}
        return [(id_, observations_of(id_)) for id_ in checks if id_ in wanted]
