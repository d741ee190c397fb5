"""Runs the scripted cases on a target."""

from collections.abc import Iterator

from pipeprof_conformance.harness.performer import Bench, Script
from pipeprof_conformance.harness.run import Run

from .capabilities import TRIES, TargetCapabilities
from .cases import CASES, Case
from .steps import Do, Step, relied_on


def run_cases(
    bench: Bench[Step], run: Run, *, probes_only: bool = False, tries: int = TRIES
) -> TargetCapabilities:
    """Each case gets a fresh instance. Returns what they showed about the target.

    A target that always does the same needs only one of the `tries` that provoke a race.
    """
    setting = bench.subject.setting
    target = TargetCapabilities(watched=setting.watched, violated=run.violated, tries=tries)
    cases = [case for case in CASES if case.is_probe or not probes_only]
    for case, script in scripts(cases, target, run, driven=setting.driven):
        attempt = bench.confirmed(script, known=run.violated)
        run.add(attempt)
        if case.is_probe or "T-DIALECT" in attempt.judgement.violated:
            target.learn(attempt.transcript)
    return target


def scripts(
    cases: list[Case], target: TargetCapabilities, run: Run, *, driven: bool
) -> Iterator[tuple[Case, Script[Step]]]:
    """The cases that are needed and can be run, each built from what is known by then."""
    wanted = [case for case in cases if case.is_probe or run.selected.intersection(case.aims)]
    for case in [case for case in wanted if "adapter" in case.needs and not driven]:
        run.leave_out(case.aims, "it needs --driven")
        wanted.remove(case)
    for number, case in enumerate(wanted, 1):
        aims = case.aims
        if "timeline" in case.needs and not target.has_timeline:
            run.leave_out(aims, "the target doesn't offer the specified timeline")
        elif "counters" in case.needs and not target.has_directory:
            run.give_up(aims, "no counter directory could be read")
        elif "counters" in case.needs and not target.counters:
            run.leave_out(aims, "the target has no counters")
        elif broken := _broken_ground(case, steps := tuple(case.build(target)), run):
            run.give_up(aims, f"its case relies on {broken[0]}, which is violated")
        else:
            run.announce(f"case {number} of {len(wanted)}: {case.name}")
            run.cases += 1
            yield case, Script(case.name, aims, steps)


def _broken_ground(case: Case, steps: tuple[Step, ...], run: Run) -> list[str]:
    ground = relied_on(steps) | {"T-FRAME-WHOLE"}
    if Do("stop reading") in steps:  # A pause can't be blamed for what is lost without one.
        ground.add("T-TL-COMPLETE")
    return sorted((ground & run.violated) - set(case.aims))
