"""Runs the cases on a target that we didn't start, and that must still be running afterwards."""

from collections.abc import Sequence
from dataclasses import replace

import msgspec

from pipeprof_conformance.harness.cases import ScriptedCase
from pipeprof_conformance.harness.libraries import Libraries
from pipeprof_conformance.harness.listening import AttachedTarget
from pipeprof_conformance.harness.performer import Performer
from pipeprof_conformance.harness.run import Run
from pipeprof_conformance.judging.judgement import Charge, Script, Trial
from pipeprof_conformance.judging.observations import NotApplicable
from pipeprof_conformance.model.requirements import REQUIREMENTS

from .steps import Ack, Await, Barrier, Deactivate, Select, Send, Step, send

_NEEDS_OWN_CONNECTION = NotApplicable(
    "it needs a connection of its own, and the target doesn't say that it connects again "
    "(if it does, pass --reconnects)"
)
_LEAVE_IT_IDLE = (send(Deactivate()), send(Select(0)), Barrier())

SHARED_CONNECTION = "shared-connection"
"""The name of the one script into which the cases are joined."""


def run_on_one_connection(run: Run[Step], cases: Sequence[ScriptedCase]) -> bool:
    """Run the cases on the target's only connection. Returns False if each can have its own."""
    if not isinstance(subject := run.subject, AttachedTarget):
        return False
    run.announce("waiting for the target to connect")
    if subject.reconnects:
        return False
    with subject.start() as link:
        performer = run.suite.performer(link)
        performer.run([Await("metadata")])
        if subject.will_reconnect(link):
            return False
        _share_connection(performer, run, cases)
    return True


def _share_connection(
    performer: Performer[Step], run: Run[Step], cases: Sequence[ScriptedCase]
) -> None:
    shared = [case for case in cases if case.is_harmless or "adapter" in case.needs]
    for case in cases:
        if case not in shared:
            run.remark(case.aims, _NEEDS_OWN_CONNECTION)
    whole, done = Script[Step](SHARED_CONNECTION, (), ()), []
    for case, script in run.scripts(shared):
        steps = _without_ack(script.steps) if whole.steps else script.steps
        whole = Script(whole.name, (*whole.aims, *script.aims), (*whole.steps, *steps))
        performer.run(steps)
        done.append(script)
        if case.is_probe:
            run.capabilities.learn(run.suite.judge(performer.snapshot(whole)))
    performer.run(_LEAVE_IT_IDLE)
    trial = Trial(whole, controls=dict.fromkeys(REQUIREMENTS))  # No control can be run here.
    run.add(trial, first := performer.finish(whole, run.suite.judge))
    (libraries := Libraries()).note(performer.link.local_pids())
    first.libraries = libraries.digests()
    # Lateness counts only if it recurs, so the late cases get a second try on the same connection.
    if late := {each.requirement for each in first.charges if each.breach.window}:
        for script in done:
            performer.run(_without_ack(script.steps) if late.intersection(script.aims) else ())
        performer.run(_LEAVE_IT_IDLE)
        both = performer.finish(whole, run.suite.judge)
        earlier = set(map(_breach_key, first.charges))
        new = [each for each in both.charges if _breach_key(each) not in earlier]
        run.add(trial, replace(both, charges=new))


def _breach_key(charge: Charge) -> tuple[str, int | None, tuple[int, ...]]:
    """A breach's identity, which stays the same when a longer transcript is judged again."""
    return charge.requirement, charge.breach.offset, (charge.breach.window or ())[:1]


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
