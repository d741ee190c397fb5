"""Each command in each state: whatever the behaviour model doesn't change must carry on.

No selection or activation is sent between a command and the check of its effects, because that
would revive a capture or a timeline which the command had stopped.
"""

from pipeprof_conformance.target.capabilities import TargetCapabilities
from pipeprof_conformance.target.steps import (
    Ack,
    Activate,
    Await,
    Command,
    Deactivate,
    PerJob,
    Raw,
    Request,
    Select,
    Step,
    Tell,
    Wait,
    send,
)

from .registry import case
from .values import counted_uids, sampled, tell_each


def _neutral_commands(target: TargetCapabilities) -> list[Command]:
    """Commands that change no state, without those that the target is known to get wrong."""
    commands: dict[str, list[Command]] = {
        "T-DIR-REQUEST": [Request()],
        "T-ACK-REPEAT": [Ack()],
        "T-SEL-PER-JOB": [PerJob(), PerJob(7, target.uids[-1:])],
        # The last two are one bit away from a deactivation.
        "T-READ-UNKNOWN": [Raw(0, 99, 4), Raw(0, 7 + 512), Raw(32, 7)],
        "T-READ-MALFORMED": [Raw(0, 5, 3)],
    }
    return [each for id_, some in commands.items() if id_ not in target.violated for each in some]


def _switch(target: TargetCapabilities, *, on: bool, is_repeat: bool = False) -> list[Command]:
    """The command that turns the timeline on or off, if it can be used on this target."""
    needs = {"T-TL-ACTIVATE", "T-TL-ACTIVATE-REPEAT" if on and is_repeat else ""}
    if not target.has_timeline or needs & target.violated:
        return []
    return [Activate() if on else Deactivate()]


def _walk(target: TargetCapabilities, *, timeline: bool, capture: bool) -> list[Step]:
    """Enter a state, send each command that keeps it, then switch the timeline and change capture."""
    is_driven = target.setting.driven
    some = target.uids[: (len(target.uids) + 1) // 2]  # So that a wider selection shows too.
    start, stop = Select(target.period, some), Select(0, some)

    def watch(commands: list[Command], *, is_capturing: bool) -> list[Step]:
        look: list[Step] = [target.passive_barrier]
        # Two rounds show that capture runs. If it should be off, two periods let a stray round come.
        look += [Await("samples", 2) if is_capturing else Wait(2 * target.period // 1000)]
        look += [Tell("infer 1", "try")] * is_driven
        return [step for command in commands for step in (send(command), *look)]

    switches = [*_switch(target, on=False), *_switch(target, on=True) * timeline]
    steps = [send(Ack()), *target.one_by_one(*switches)]
    steps += [Tell("load 1", "try")] * is_driven
    steps += watch([start], is_capturing=True)
    steps += watch([] if capture else [stop], is_capturing=False)
    keeping = [*_switch(target, on=timeline, is_repeat=True), *_neutral_commands(target)]
    there_and_back = [*_switch(target, on=not timeline), *_switch(target, on=timeline)]
    steps += watch([*keeping, *there_and_back], is_capturing=capture)
    if capture:
        # A target that obeys the malformed selection echoes it, and no samples are due then.
        malformed = [Raw(0, 4, 3)] * ("T-READ-MALFORMED" not in target.violated)
        steps += watch([start, target.everything, *malformed], is_capturing=True)
    else:
        steps.append(Wait(3 * target.period // 1000))
        # Next to a request, a timeline directory that answers an ack could pass for the request's.
        steps += [target.barrier, send(Ack()), target.barrier] * (Ack() in keeping)
    steps += watch([Select(), Select(target.period)], is_capturing=False)
    return [*steps, send(target.everything), *sampled(target)]


@case("T-SEL-STOP T-TL-DEACTIVATE")
def commands_when_idle(target: TargetCapabilities) -> list[Step]:
    """Send each command with capture and the timeline off: neither must start."""
    return _walk(target, timeline=False, capture=False)


@case("T-CAP-COMPLETE T-CAP-SELECTED T-TL-DEACTIVATE", "counters")
def commands_during_capture(target: TargetCapabilities) -> list[Step]:
    """Send each command during capture: the same samples must go on, and the timeline stay off."""
    return _walk(target, timeline=False, capture=True)


@case("T-SEL-STOP T-TL-COMPLETE", "timeline")
def commands_during_the_timeline(target: TargetCapabilities) -> list[Step]:
    """Send each command with the timeline on: it must stay on, and capture stay off."""
    return _walk(target, timeline=True, capture=False)


@case("T-CAP-COMPLETE T-CAP-SELECTED T-TL-COMPLETE", "counters", "timeline")
def commands_during_both(target: TargetCapabilities) -> list[Step]:
    """Send each command during capture with the timeline on: both must carry on."""
    return _walk(target, timeline=True, capture=True)


def _all_but_selections(target: TargetCapabilities) -> list[Step]:
    """Each command but a periodic selection, with the timeline off and with it on."""
    off, on, others = _switch(target, on=False), _switch(target, on=True), _neutral_commands(target)
    commands = [*off, *others, *on, *others, *off]
    return [step for command in commands for step in (send(command), target.passive_barrier)]


@case("T-CAP-RATE", "counters")
def period_outlasts_commands(target: TargetCapabilities) -> list[Step]:
    """Send each command during capture: the period must stay as it was echoed."""
    period = max(target.period, 50_000)
    select = send(Select(period, target.uids))
    return [send(Ack()), select, *_all_but_selections(target), Wait(17 * period // 1000)]


@case("T-CAP-DELTA T-CAP-ABSOLUTE", "counters", "adapter")
def values_outlast_commands(target: TargetCapabilities) -> list[Step]:
    """Send each command while counts wait to be sampled: the values must stay as they were."""
    uids = counted_uids(target)
    commands = _all_but_selections(target)
    stops = [send(each) for each in (Select(), Select(0, uids), Select(target.period))]
    return [
        *(send(Ack()), *tell_each("set", uids, 70_001), *tell_each("add", uids, 13)),
        *(*commands, *stops, send(Select(target.period, uids[:1])), *commands),
        *(send(Select(target.period, uids)), *sampled(target)),
    ]


@case("T-CAP-DELTA", "counters", "adapter")
def values_outlast_jobs(target: TargetCapabilities) -> list[Step]:
    """Select per job, and run inferences while counts wait to be sampled: none must be lost."""
    uids = counted_uids(target)
    per_job: list[Step] = [send(PerJob(7, uids)), target.barrier]
    per_job *= "T-SEL-PER-JOB" not in target.violated
    return [
        *(send(Ack()), *tell_each("set", uids, 70_001), *tell_each("add", uids, 13)),
        *(*per_job, Tell("load 1", "try"), Tell("infer 2", "try")),
        *(send(Select(target.period, uids)), *sampled(target)),
    ]
