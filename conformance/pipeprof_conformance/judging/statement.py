"""Derives the conformance statement from a report's verdicts, as spec/conformance.md defines."""

from collections import defaultdict
from collections.abc import Iterator

import msgspec

from pipeprof_conformance.model.conformance import SPECIFICATION, ConformanceClass
from pipeprof_conformance.model.requirements import REQUIREMENTS, Requirement, requirement_ids
from pipeprof_conformance.model.thresholds import EXAMPLES

from .provenance import Provenance
from .report import Conformance, Gap, Grounds, Report, Result

_USE_AN_ADAPTER = {
    "target": "write an adapter, and run `pipeprof test target --driven -- ADAPTER`",
    "host": "write an adapter that prints what the host reads, and run "
    "`pipeprof test host --driven -- ADAPTER`",
}
_RUN_TO_THE_END = "remove the cause, and run the test to its end"
_WHOLE_TEST = "run `pipeprof test` again"
_NO_FILTER = "run the test without `--only` and `--skip`"
_ALL_CASES = "run the test without `--cases`"
_UNTRIED_WITHOUT = {
    "load": "networks of every size",
    "build": "every shape of network",
    "reload": "a model that is loaded twice",
    "infer": "every number of inferences",
    "rush": "inferences back to back",
    "spend": "slow workloads",
    "unload": "unloading",
    "add": "counting by given amounts",
    "set": "setting a counter",
    "register": "counters that are registered late",
}


def with_statement(report: Report) -> Report:
    """The report with a statement on each class of its role, and the grounds for each."""
    run, statement, grounds = report.run or Provenance(), {}, {}
    for each in SPECIFICATION.classes:
        if report.role in (each.role, "both"):
            statement[each.name], grounds[each.name] = _statement_on(each, report, run)
    conditions = tuple(_conditions(report, run))
    return msgspec.structs.replace(
        report, statement=statement, conditions=conditions, grounds=grounds
    )


def _conditions(report: Report, run: Provenance) -> Iterator[str]:
    for result in report.requirements:
        is_lossy = result.verdict == "violated" and set(result.kinds) != {"crash"}
        if is_lossy and result.id in SPECIFICATION.losses:
            yield SPECIFICATION.losses[result.id]
    if (scale := run.options.get("time_scale", 1)) > 1:
        yield f"It was given {scale:g} times as long as the specification allows for each deadline."
    if report.role == "host" and run.lines_left_out:
        kinds = ", ".join(f"`{each}`" for each in run.lines_left_out)
        yield f"It didn't print the optional lines {kinds}, so its reading of those fields wasn't checked."
    refused = [
        f"{what} (`{verb}`)"
        for verb, what in _UNTRIED_WITHOUT.items()
        if verb in run.lines_left_out
    ]
    if report.role == "target" and refused:
        yield f"It wasn't tried with what its adapter refused: {', '.join(refused)}."


def _statement_on(
    class_: ConformanceClass, report: Report, run: Provenance
) -> tuple[Conformance, Grounds]:
    results, verdicts = {each.id: each for each in report.requirements}, report.verdicts
    musts = [id_ for id_ in class_.requirements if REQUIREMENTS[id_].level == "MUST"]
    held = sum(verdicts.get(id_) == "held" for id_ in musts)
    violated = tuple(id_ for id_ in musts if verdicts.get(id_) == "violated")
    lacks_timeline = run.capabilities is not None and run.capabilities.timeline is False
    if class_.name == "timeline" and lacks_timeline and not violated:
        return "not_offered", Grounds(len(musts), held)
    missing, excused = defaultdict(list), defaultdict(list)
    for id_ in musts:
        verdict = verdicts.get(id_, "not_exercised")
        if verdict == "not_exercised" and (lack := _lack_that_excuses(id_, run)):
            excused[f"the target {lack}"].append(id_)
        elif verdict not in ("held", "violated"):
            missing[_why_undecided(REQUIREMENTS[id_], results.get(id_), report, run)].append(id_)
    gaps = [Gap(tuple(ids), *why) for why, ids in missing.items()] or [*_shortfalls(report, run)]
    excuses = tuple(Gap(tuple(ids), reason) for reason, ids in excused.items())
    value: Conformance = "does_not_conform" if violated else "partial" if gaps else "conforms"
    return value, Grounds(len(musts), held, violated, tuple(gaps), excuses)


def _lack_that_excuses(requirement: str, run: Provenance) -> str:
    lacks = (
        option.lack
        for option in reversed(SPECIFICATION.options)
        if requirement in option.requirements and getattr(run.capabilities, option.name, None) == 0
    )
    return next(lacks, "")


def _shortfalls(report: Report, run: Provenance) -> Iterator[Gap]:
    """Why a run can't earn `conforms`, even though no MUST is undecided."""
    if report.problems:
        yield Gap((), "the run was incomplete", _RUN_TO_THE_END)
    elif run.options.get("cases"):
        yield Gap((), "only chosen cases were run", _ALL_CASES)
    elif any(id_ not in report.verdicts for id_ in requirement_ids(report.role)):
        yield Gap((), "a filter left out cases in which a MUST can break", _NO_FILTER)
    elif report.examples < EXAMPLES:
        reason = f"the search ran {report.examples} of the default {EXAMPLES} generated scripts"
        yield Gap((), reason, "run the test without `--examples`")


def _why_undecided(
    requirement: Requirement, result: Result | None, report: Report, run: Provenance
) -> tuple[str, str]:
    """Why a MUST is undecided, and what the user can do to get it decided."""
    options, drive = run.options, _USE_AN_ADAPTER[requirement.role]
    if result is None and run.action != "replay":
        return "a filter left them out", _NO_FILTER
    if result and result.verdict == "inconclusive":
        reason = result.note or "the run could not decide"
        return reason, "fix any violation that hides them, and run the test on a quiet machine"
    if run.action == "replay" or result is None:
        return "a replay runs only a part of the test", _WHOLE_TEST
    if run.action != "test":
        return "one session doesn't show them", drive
    if report.problems:
        return "the run was incomplete", _RUN_TO_THE_END
    if requirement.needs == "driven" and not options.get("driven"):
        return "they need an adapter", drive
    reason = result.note or "nothing made them apply"
    if options.get("cases"):
        return "only chosen cases were run", _ALL_CASES
    if options.get("attach"):
        return reason, "let the suite start the program: give its command in place of `--attach`"
    if run.bridged and requirement.needs == "live":
        return reason, "run the suite on the subject's own machine, over a Unix socket"
    if not options.get("driven"):
        return "they need an adapter", drive
    if options.get("only") or options.get("skip"):
        return reason, _NO_FILTER
    return reason, "fix any violation, and have the adapter obey every line that isn't optional"
