"""Puts the policy's verdicts into a report, with the evidence for each."""

from collections import Counter
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Sequence
from textwrap import shorten
from typing import Any, TypeAlias

import msgspec
from msgspec.structs import astuple

import pipeprof_ref
from pipeprof_conformance.model.behaviour import MODEL, CommandKind, ModelState
from pipeprof_conformance.model.conformance import SPECIFICATION
from pipeprof_conformance.model.requirements import REQUIREMENTS, Scope, requirement_ids
from pipeprof_conformance.model.thresholds import FURTHER_TRIES, MAX_REPEATS

from .evidence import finding_of
from .judgement import NO_REQUIREMENT, Judgement, Trial
from .observations import CRASH, MAX_FINDINGS
from .policy import Policy, Ruling, is_intermittent
from .provenance import Provenance, combined
from .report import SCHEMA_VERSIONS, Coverage, Discount, Finding, Performed, Report, Result, Tried

_STEPS_SHOWN, _STEP_WIDTH = 16, 120

Again: TypeAlias = Callable[[Ruling, int], str]
"""Gives the command that reproduces a breach, from its ruling and the number of tries to make."""


def report_of(
    trials: Sequence[Trial],
    role: Scope,
    selected: Collection[str],
    *,
    is_live: bool,
    again: Again | None = None,
    cases: Container[str] = (),
) -> Report:
    """A report on the `selected` requirements, as yet without an exit status.

    `cases` are the names of the suite's own cases. For the role `both`, give the judgement of each
    end as a trial of its own.
    """
    policy = Policy(trials, is_live=is_live)
    judgements = [each for trial in trials for each in trial.tries]
    handled: Counter[tuple[ModelState, CommandKind]] = Counter()
    for each in judgements:
        handled.update(each.coverage)
    coverage = [Coverage(str(state), command, handled[state, command]) for state, command in MODEL]
    problems = [text for each in judgements for text in each.problems]
    for crash in policy.standing[NO_REQUIREMENT]:
        problems.append(f"{crash.breach.message}\n{crash.breach.stderr}")
    metadata = next((each.metadata for each in judgements if each.metadata), None)
    ids = [each for each in requirement_ids(role) if each in selected]
    results = worst_first(_result(id_, policy, trials, again, cases) for id_ in ids)
    return Report(
        schema=SCHEMA_VERSIONS[role],
        pipeprof_version=pipeprof_ref.__version__,
        role=role,
        software=metadata.software_version if metadata else "",
        run=Provenance(
            bridged=any(each.transcript.setting.bridged for each in judgements),
            lines_left_out=_lines_left_out(judgements),
            files=tuple(sorted({one for e in judgements for one in e.libraries}, key=astuple)),
            metadata=metadata,
            capabilities=combined([one for each in judgements for one in each.capabilities]),
        ),
        requirements=results,
        performed=_performed(trials, results),
        coverage=tuple(coverage) if handled else (),
        problems=tuple(dict.fromkeys(text.strip() for text in problems)),
    )


def worst_first(results: Iterable[Result]) -> tuple[Result, ...]:
    """The violated results by their effects, and then the others in the specification's order."""
    effects, ids = list(SPECIFICATION.effects), list(REQUIREMENTS)

    def rank(result: Result) -> tuple[int, bool, bool, int]:
        if result.verdict != "violated":
            return len(effects), False, False, ids.index(result.id)
        is_rare, is_advice = not result.provoked_by_gatord, result.level == "SHOULD"
        return effects.index(result.effect or "none"), is_rare, is_advice, ids.index(result.id)

    return tuple(sorted(results, key=rank))


def tries_to_see_again(tries: int, failed_tries: int) -> int:
    """One try for a failure that always came, and else enough to expect it three times."""
    rarity = min(tries, MAX_REPEATS * failed_tries) / failed_tries
    return 1 if failed_tries >= tries else max(FURTHER_TRIES, round(3 * rarity))


def _lines_left_out(judgements: list[Judgement]) -> tuple[str, ...]:
    """The lines that were refused, apart from under an overload that is charged with its failure."""
    calm = (each for each in judgements if each.broken.isdisjoint(each.overloads))
    refused = {word for each in calm for word in each.lines_refused}
    done = {word for each in judgements for word in each.lines_done}
    return tuple(sorted(refused - done))


def _result(
    id_: str, policy: Policy, trials: Sequence[Trial], again: Again | None, cases: Container[str]
) -> Result:
    judgements = [each for trial in trials for each in trial.tries]
    verdict, note = policy.verdict(id_)
    standing = policy.standing[id_]
    violations = sum(each.breach.times for each in standing)
    failed = {each.judgement for each in standing}
    return Result(
        id_,
        REQUIREMENTS[id_].level,
        verdict,
        0 if verdict == "not_exercised" else violations + sum(e.held[id_] for e in judgements),
        tuple(_findings(standing, again, cases)),
        violations,
        note,
        tries=sum(each in failed or bool(each.held[id_]) for each in judgements),
        failed_tries=len(failed),
        intermittent=is_intermittent(standing),
        discounted=_discounts([e for e in policy.rulings if e.requirement == id_ and e.reason]),
        kinds=tuple(sorted({each.breach.kind for each in standing})),
        unconfirmed_kinds=tuple(sorted(policy.unconfirmed_kinds(id_))),
        tried=tuple(_tried(id_, trials, failed)),
        effect="crash"
        if any(e.breach.kind == CRASH for e in standing)
        else REQUIREMENTS[id_].effect,
        provoked_by_gatord=REQUIREMENTS[id_].provoked_by_gatord,
    )


def _tried(id_: str, trials: Sequence[Trial], failed: set[Judgement]) -> Iterator[Tried]:
    applied, broken = Counter[str](), Counter[str]()
    unaimed = [e for e in trials if id_ not in e.script.aims and failed.intersection(e.tries)]
    for trial in trials:
        if trial.script.steps and (id_ in trial.script.aims or trial in unaimed[:MAX_FINDINGS]):
            applied[trial.script.name] += sum(e in failed or bool(e.held[id_]) for e in trial.tries)
            broken[trial.script.name] += len(failed.intersection(trial.tries))
    return (Tried(case, tries, broken[case]) for case, tries in applied.items())


def _performed(trials: Sequence[Trial], results: Sequence[Result]) -> tuple[Performed, ...]:
    named = {each.case for result in results for each in result.tried}
    scripts = {trial.script.name: trial.script.steps for trial in trials}
    return tuple(
        Performed(
            name,
            tuple(shorten(str(step), _STEP_WIDTH) for step in steps[:_STEPS_SHOWN]),
            len(steps[_STEPS_SHOWN:]),
        )
        for name, steps in scripts.items()
        if name in named
    )


def _findings(
    rulings: list[Ruling], again: Again | None, cases: Container[str]
) -> Iterator[Finding]:
    """The first few findings, and the first of each kind. Those that explain most come first.

    A shrunk script explains more than the one that it came from, and wrong bytes more than silence.
    """
    failed: dict[Trial, dict[Judgement, list[Ruling]]] = {}
    for each in rulings:
        failed.setdefault(each.trial, {}).setdefault(each.judgement, []).append(each)
    origins = {trial.origin for trial in failed}
    said: set[str] = set()
    distinct: list[Ruling] = []
    for trial in sorted(failed, key=lambda trial: trial in origins):
        first = sorted(next(iter(failed[trial].values())), key=lambda e: bool(e.breach.window))
        distinct += [each for each in first if each.breach.message not in said]
        said.update(each.breach.message for each in first)  # Equal messages are one finding.
    one_of_each = {each.breach.kind: each for each in reversed([*distinct, *rulings])}.values()
    shown = [*dict.fromkeys([*one_of_each, *distinct])][: max(MAX_FINDINGS, len(one_of_each))]
    known_scripts: set[Trial] = set()
    for each in dict.fromkeys(e for e in (*distinct, *shown) if e in shown):
        is_known = each.trial.script.name in cases or each.trial in known_scripts
        known_scripts.add(each.trial)
        tries = tries_to_see_again(len(each.trial.tries), len(failed[each.trial]))
        yield msgspec.structs.replace(
            finding_of(each.breach, each.charge.trace),
            message="; ".join([each.breach.message, *each.trial.thresholds]),
            steps=tuple(map(str, each.trial.script.steps)),
            replay=again(each, tries) if again else "",
            script=() if is_known else _stored(each.trial.script.steps),
        )


def _stored(steps: tuple[Any, ...]) -> tuple[dict[str, Any], ...]:
    """The steps as they are when read back from JSON."""
    return tuple(msgspec.json.decode(msgspec.json.encode(steps)))


def _discounts(rulings: list[Ruling]) -> tuple[Discount, ...]:
    """Group discounted breaches into one Discount for each reason in each case."""
    grouped: dict[tuple[object, str], list[Ruling]] = {}
    for each in rulings:
        grouped.setdefault((each.reason, each.trial.script.name), []).append(each)
    return tuple(
        Discount(
            first.reason,
            first.explanation,
            first.breach.message,
            first.trial.script.name,
            sum(each.breach.times for each in (first, *rest)),
        )
        for first, *rest in grouped.values()
        if first.reason
    )
