"""Runs the cases on a target that we didn't start, and that must still be running afterwards."""

import msgspec

from pipeprof_conformance.harness.listening import AttachedTarget
from pipeprof_conformance.harness.performer import Bench, Script
from pipeprof_conformance.harness.run import Run

from .capabilities import TargetCapabilities
from .cases import CASES
from .performer import TargetPerformer
from .running import run_cases, scripts
from .steps import Ack, Await, Barrier, Deactivate, Select, Send, Step, send

_NOT_ON_A_SHARED_CONNECTION = (
    "it needs a connection of its own, and the target doesn't say that it connects again "
    "(if it does, pass --reconnects)"
)


def run_attached(subject: AttachedTarget, run: Run) -> TargetCapabilities | None:
    """Returns the target's profile if it reconnects, so that more can be run on it."""
    run.announce("waiting for the target to connect")
    if not subject.reconnects:
        with subject.start() as link:
            performer = TargetPerformer(link)
            performer.run([Await("metadata")])
            if not subject.will_reconnect(link):
                _share_connection(performer, run)
                return None
    return run_cases(Bench(subject, TargetPerformer), run)


def _share_connection(performer: TargetPerformer, run: Run) -> None:
    target = TargetCapabilities(watched=False, violated=run.violated)
    for case in CASES:
        if not case.is_harmless and "adapter" not in case.needs:
            run.leave_out(case.aims, _NOT_ON_A_SHARED_CONNECTION)
    whole: Script[Step] = Script("shared-connection", (), ())

    def perform(script: Script[Step]) -> None:
        nonlocal whole
        steps = _without_ack(script.steps) if whole.steps else script.steps
        whole = Script(whole.name, (*whole.aims, *script.aims), (*whole.steps, *steps))
        performer.run(steps)

    done = []
    cases = [case for case in CASES if case.is_harmless or "adapter" in case.needs]
    for case, script in scripts(cases, target, run, driven=False):
        perform(script)
        done.append(script)
        if case.is_probe:
            target.learn(performer.snapshot(whole))
    # What rests on timing must happen again to count, here on the same connection.
    first = performer.finish(whole).judgement.tallies
    late = {id_ for id_, tally in first.items() if tally.rests_on_timing}
    for script in done:
        if late.intersection(script.aims):
            perform(script)
    perform(
        Script("", (), (send(Deactivate()), send(Select(0)), Barrier())[not target.has_timeline :])
    )
    attempt = performer.finish(whole)
    for id_ in late:
        if attempt.judgement.tallies[id_].violations <= first[id_].violations:
            attempt.judgement.tallies[id_].withdraw(
                "it was late once, and that couldn't be repeated"
            )
    run.add(attempt)


def _without_ack(steps: tuple[Step, ...]) -> tuple[Step, ...]:
    """A case's steps, for a connection that is acknowledged already."""
    kept: list[Step] = []
    for step in steps:
        if isinstance(step, Send):
            commands = tuple(each for each in step.commands if not isinstance(each, Ack))
            kept += [msgspec.structs.replace(step, commands=commands)] if commands else []
        else:
            kept.append(step)
    return tuple(kept)
