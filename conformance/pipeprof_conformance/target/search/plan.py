"""The planned scripts for a target: every pair, each move many times over, and long lives."""

from collections.abc import Callable, Iterable, Iterator
from itertools import product
from typing import TypeAlias

from pipeprof_conformance.harness.situation import LONG_SILENCE, LONG_SILENCE_MS
from pipeprof_conformance.target import situation as the
from pipeprof_conformance.target.situation import TargetSituation
from pipeprof_conformance.target.steps import (
    EXIT,
    SETTLE,
    Activate,
    Await,
    Deactivate,
    Do,
    KeepSilent,
    Raw,
    Select,
    Step,
    Tell,
    Wait,
    send,
)

from .machine import ACCEPT, TargetMachine

New: TypeAlias = Callable[[str], TargetMachine]
Planned: TypeAlias = Iterator[tuple[str, TargetMachine]]

_CONDITIONS = TargetSituation.CONDITIONS
_LAST = (*the.ENDINGS, the.TOLD_TO_EXIT)
_TOGETHER_AT_THE_END = (
    (the.SHORT_CAPTURE, the.TIMELINE_ON, the.UNDER_WAY, the.HALF_SENT),
    (the.LONG_CAPTURE, the.TIMELINE_OFF),
    (the.BACKLOG,),
)
"""A target needn't connect again, so each ending costs a script, and meets several conditions."""

_PASSING = (the.BACKLOG, the.NOT_READING, the.UNDER_WAY)
_LATER_SCRIPTS = 3
_BEYOND_A_TIME_OUT_MS = 11_000
"""Ten seconds is a common choice for one."""
_BEYOND_THE_DEADLINE_MS = 4200
_REPEATS_WITHIN_MS = 2000

_SHORT = "script-* before-the-ack-* pairs-* later-connections-*"
_COMMANDS = f"{_SHORT} many-commands many-counters"
ONLY_SHOWN_BY = {
    "T-META-REPEAT T-META-STOP T-ACK-WAIT": f"{_SHORT} long-and-idle",
    "T-DIALECT T-META-* T-ACK-DIRECTORY": "before-the-ack-* later-connections-*",
    "T-DIR-REQUEST T-READ-UNKNOWN T-READ-MALFORMED T-READ-BATCH T-READ-BURST T-READ-LONG": _COMMANDS,
    "T-ACK-REPEAT T-SEL-PER-JOB T-SEL-FILTER T-SEL-PERIOD T-SEL-DISTINCT": _COMMANDS,
    "T-DIR-*": "pairs-* later-connections-* many-counters",
    "T-READ-OVERSIZE": _SHORT,
    "T-HANGUP-HALF T-EXIT-PROMPT": f"{_SHORT} *-behind-a-backlog exit-* long-without-a-host",
    "T-HANGUP": f"{_SHORT} endings-behind-a-backlog long-without-a-host long-and-busy",
    "T-TL-DIRECTORY-LENGTH T-TL-DECLARATIONS": "later-connections-* many-activations",
    "T-TL-ACTIVATE-REPEAT T-TL-STRUCTURE-LARGE T-TL-UNLOAD T-TL-BUSY T-TL-ONE-PARENT "
    "T-TL-CYCLE T-TL-PROCESS": f"{_SHORT} many-activations many-networks",
    "T-SLOW-HOST": f"{_SHORT} commands-behind-a-backlog long-unread",
}
"""For `--only`: by globs of requirements, the scripts that do what those are about. The first entry
that matches counts, and any script can bear on a requirement that has none."""


def plan(new: New) -> Planned:
    yield from _on_first_connections(new)
    yield from _on_later_connections(new)
    for script in (*_MANY, *_LONG):
        name = script.__name__.strip("_").replace("_", "-")
        script(machine := new(name))
        yield name, machine


def _pairs(machine: TargetMachine) -> list[tuple[str, str]]:
    """The pairs after which a connection goes on, in random order."""
    pairs = [each for each in TargetSituation.pairs() if each[1] not in (*_LAST, LONG_SILENCE)]
    machine.random.shuffle(pairs)
    return pairs


def _on_first_connections(new: New) -> Planned:
    pairs = [each for each in _pairs(new("pairs")) if the.LATER not in each]
    early = [each for each in pairs if the.BEFORE_ACK in each and the.ACK not in each]
    for number, ending in enumerate(the.ENDINGS):
        machine = new(name := f"before-the-ack-{number + 1}")
        machine.accepts_again = False
        for pair in early[number :: len(the.ENDINGS)]:
            machine.meet(*pair)
        machine.make(ending)
        yield name, machine
    pairs = [each for each in pairs if the.BEFORE_ACK not in each]
    pairs += product(_PASSING, ("the timeline off and on again", "capture off and on again"))
    ends = [(conditions, last) for last in _LAST for conditions in _TOGETHER_AT_THE_END]
    for number, (conditions, last) in enumerate(ends):
        machine = new(name := f"pairs-{number + 1}")
        machine.accepts_again = False
        # What comes before the ack must be forgotten, which only a script that goes on can show.
        for pair in early[number :: len(ends)]:
            machine.meet(*pair)
        machine.acknowledge()
        for pair in pairs[number :: len(ends)]:
            _meet(machine, *pair)
        machine.check_everything()
        machine.make(*conditions)
        machine.make(last)
        yield name, machine


def _meet(machine: TargetMachine, condition: str, other: str) -> None:
    """Meet a pair, in a state in which the stimulus has something to change."""
    if (condition, other) == (the.TIMELINE_OFF, the.BACKLOG):  # It takes the timeline to make one.
        condition, other = the.BACKLOG, the.DEACTIVATE
    if other == the.ACTIVATE:
        machine.make(the.TIMELINE_OFF)
    elif other in (the.DEACTIVATE, *the.LINES) or machine.chance():
        machine.make(the.TIMELINE_ON)
    if other in (the.STOP, the.SELECT, the.SELECT_LONG, "`add`", "`set`") or machine.chance():
        machine.make(the.SHORT_CAPTURE)
    machine.meet(condition, other)
    if condition == the.TIMELINE_OFF:  # What has changed meanwhile shows at the next activation.
        machine.make(*["one network in place of another"] * (other not in the.LINES[:3]))
        machine.meet(the.TIMELINE_ON)


def _on_later_connections(new: New) -> Planned:
    """Each ending under each condition by itself, of which the next connection must keep nothing."""
    pairs = [each for each in _pairs(new("later")) if the.LATER in each]
    ends = [(condition, ending) for condition in _CONDITIONS[1:] for ending in the.ENDINGS]
    new("endings").random.shuffle(ends)
    for number in range(_LATER_SCRIPTS):
        machine = new(name := f"later-connections-{number + 1}")
        if number:
            machine.check_everything()
        else:  # Counts that this connection never samples are owed to the next.
            machine.make(the.ACK, "`add`", "`infer`", "`unload`")
        machine.make(the.LATER)
        machine.check_everything()
        for pair in pairs[number::_LATER_SCRIPTS]:
            machine.meet(*pair)
        for pair in ends[number::_LATER_SCRIPTS]:
            machine.meet(*pair)
            machine.check_everything()
        machine.make(the.TOLD_TO_EXIT)
        yield name, machine


# Each move many times over. The numbers are just above 2^6, 2^8 and 2^10.


def _in_full_use(machine: TargetMachine) -> None:
    machine.acknowledge_once()
    machine.make("`set`", "`load`")
    machine.check_everything()


def _many(machine: TargetMachine, times: int, *moves: str) -> None:
    with machine.repeated(times * machine.scale, _REPEATS_WITHIN_MS * machine.scale):
        machine.make(*moves)
    machine.check_everything()


def _many_commands(machine: TargetMachine) -> None:
    _in_full_use(machine)
    _many(machine, 1030, the.UNKNOWN, the.PER_JOB, the.ACK, the.SELECT)
    _many(machine, 260, the.MALFORMED, the.REQUEST)
    with machine.repeated(135 * machine.scale, _REPEATS_WITHIN_MS):  # More than 1 MiB of commands.
        machine.send(Raw(0, 99, 7999))
        machine.make(the.SELECT)


def _many_stops(machine: TargetMachine) -> None:
    _in_full_use(machine)
    _many(machine, 260, the.STOP, "`add`", the.SELECT)
    _many(machine, 70, the.HALF_SENT, the.REQUEST)
    machine.add(KeepSilent(750))  # Long enough to measure the rate.


def _many_activations(machine: TargetMachine) -> None:
    _in_full_use(machine)
    _many(machine, 260, the.DEACTIVATE, the.TIMELINE_ON, "`infer`")


def _many_networks(machine: TargetMachine) -> None:
    _in_full_use(machine)
    _many(machine, 260, "`load`", "`infer`", "`unload`")
    if "adapter" in machine.features:
        for _ in range(70 * machine.scale):
            machine.build(layers=5)
        machine.make(the.TIMELINE_OFF, the.TIMELINE_ON, "`infer`")
        machine.add(SETTLE, EXIT)


def _many_counters(machine: TargetMachine) -> None:
    _in_full_use(machine)
    _many(machine, 70, "`register`", the.REQUEST, the.SELECT)
    last = max(machine.target.counters, default=0)
    machine.send(Select(machine.period, tuple(range(last, min(last + 80, 1 << 16)))))


def _much_work_just_before(machine: TargetMachine) -> None:
    """A deactivation, and an exit, come while the report may still be queued."""
    _in_full_use(machine)
    if "adapter" in machine.features:
        for last in (send(Deactivate()), EXIT):
            machine.make(the.TIMELINE_ON)
            machine.add(Tell("load 6", "try"), Tell("infer 40", "try"), last)


def _deep_backlog(machine: TargetMachine, lines: Iterable[Tell], ms: int = 300) -> None:
    """Stop reading a target whose queue then grows by megabytes, or makes its application wait."""
    machine.tell("load 10")
    machine.add(Do("stop reading"), *lines, Wait(ms))


def _commands_behind_a_backlog(machine: TargetMachine) -> None:
    _in_full_use(machine)
    if machine.can_make(the.BACKLOG):
        with machine.relying_on("T-SLOW-HOST"):
            # An application that rests between inferences takes longer to fill the queue.
            for command, ms in ((the.DEACTIVATE, 1500), (the.STOP, 300)):
                machine.make(the.TIMELINE_ON, the.SHORT_CAPTURE)
                _deep_backlog(machine, 2 * the.FILL_THE_SOCKET, ms)
                machine.make("`add`", command)
                machine.add(Wait(50), Do("read again"), Await("answers"), SETTLE)
        machine.make("an exit while the host reads slowly")


def _endings_behind_a_backlog(machine: TargetMachine) -> None:
    for ending in (the.HANG_UP, the.SHUT_READING) * machine.can_make(the.BACKLOG):
        _in_full_use(machine)
        with machine.relying_on("T-SLOW-HOST"):
            _deep_backlog(machine, sorted(8 * the.OVERFILL, key=the.OVERFILL.index))
            machine.meet(ending)


def _exit_into_a_shut_socket(machine: TargetMachine) -> None:
    """The first write that fails is one that the exit makes."""
    _in_full_use(machine)
    if "adapter" in machine.features:
        with machine.relying_on("T-HANGUP-HALF"):
            machine.make(the.LONG_CAPTURE, "`add`")
            machine.add(SETTLE, Do("shut the reading side"), EXIT)


def _work_across_an_activation(machine: TargetMachine) -> None:
    """An inference begins well after a deactivation, and ends after the next activation."""
    _in_full_use(machine)
    if machine.can_make(the.BACKLOG):
        machine.tell("load 1")
        machine.make(the.TIMELINE_OFF)
        machine.add(Wait(200), Tell("spend 250", "go_on"), Wait(120))
        machine.make(the.ACTIVATE)


def _many_races(machine: TargetMachine) -> None:
    """The timeline is switched again and again while the application loads, runs and unloads."""
    _in_full_use(machine)
    if not machine.can_make(the.BACKLOG):
        return
    off: list[Step] = [send(Deactivate()), machine.target.barrier]
    on: list[Step] = [send(Activate()), machine.target.barrier]
    run, unload, answers = Tell("infer 1", "try"), Tell("unload", "try"), Await("answers")
    loads: list[Step] = []
    for ms in (1, 2, 4):
        loads += [*off, Tell("load 200", "go_on"), Wait(ms), *on, answers, run, unload]
    unloads: list[Step] = [
        *off,
        *[Tell("load 60", "try")] * 4,
        *[Tell("unload", "go_on")] * 4,
        *on,
        answers,
    ]
    runs: list[Step] = [
        Tell("load 1", "try"),
        *[Tell("rush 100", "go_on")] * 3,
        *(off + on) * 5,
        answers,
        unload,
    ]
    for steps in (loads, unloads, runs):
        with (
            machine.relying_on("T-TL-BUSY"),
            machine.relying_on("T-TL-STRUCTURE-LARGE"),
            machine.repeated(10 * machine.scale, _REPEATS_WITHIN_MS // 2),
        ):
            machine.add(*steps)


_MANY = (
    _many_races,
    _commands_behind_a_backlog,
    _endings_behind_a_backlog,
    _exit_into_a_shut_socket,
    _work_across_an_activation,
    _many_commands,
    _many_stops,
    _many_activations,
    _many_networks,
    _many_counters,
    _much_work_just_before,
)


# Long lives, with long silences under each condition.


def _keep_silent(machine: TargetMachine) -> None:
    machine.add(KeepSilent(LONG_SILENCE_MS * machine.scale))


def _long_and_busy(machine: TargetMachine) -> None:
    """More than 8 MiB and 100,000 GUIDs, a pause inside a command, and 40 connections."""
    _in_full_use(machine)
    machine.send(Select(max(machine.target.floor, 2000), machine.target.uids[:16]))
    if "adapter" in machine.features:
        machine.tell("load 10")
        with machine.repeated(62 * machine.scale, LONG_SILENCE_MS * machine.scale - 500):
            machine.tell("infer 50")
    _keep_silent(machine)
    with machine.relying_on("T-READ-SPLIT"):
        machine.make("`add`", the.HALF_SENT)
        _keep_silent(machine)
    machine.check_everything()
    with machine.repeated(40 * machine.scale, 10_000 * machine.scale):
        machine.add(Do("hang up"), ACCEPT)
        machine.make(the.SHORT_CAPTURE, the.TIMELINE_ON, "`infer`", "`add`")


def _long_and_idle(machine: TargetMachine) -> None:
    machine.make("`load`")
    _keep_silent(machine)
    _in_full_use(machine)
    machine.make(the.TIMELINE_OFF, the.STOP, "`add`")
    _keep_silent(machine)


def _long_inference(machine: TargetMachine) -> None:
    """An execution that needs more than 32 bits of nanoseconds, and a report that nothing pushes."""
    _in_full_use(machine)
    if "adapter" in machine.features:
        machine.tell("load 1")
        machine.add(SETTLE, Tell("spend 4400", "go_on"))
        _keep_silent(machine)
        machine.add(Await("answers"))
        machine.make("`infer`")
    machine.add(KeepSilent(_BEYOND_A_TIME_OUT_MS * machine.scale))


def _long_unread(machine: TargetMachine) -> None:
    _in_full_use(machine)
    with machine.relying_on("T-SLOW-HOST"):
        machine.make(the.BACKLOG, the.NOT_READING)
        for _ in range(3):  # Counts come when few rounds are queued, and when many are.
            machine.add(Wait(LONG_SILENCE_MS * machine.scale // 3 - 100))
            machine.make("`add`")
        machine.add(KeepSilent(LONG_SILENCE_MS * machine.scale + 200))
        # No later work may push the backlog out.
        machine.add(Do("read again"), Await("answers"), SETTLE)


def _long_period(machine: TargetMachine) -> None:
    _in_full_use(machine)
    with machine.relying_on("T-SEL-PROMPT"):
        machine.send(Select(max(machine.target.floor, 4_400_000), machine.target.uids))
        machine.make(the.HALF_SENT)
    if machine.can_make(the.BACKLOG):  # No capture comes to push the reports out.
        machine.trickle(_BEYOND_THE_DEADLINE_MS * machine.scale)
    with machine.relying_on("T-SEL-PROMPT"):
        machine.add(KeepSilent(_BEYOND_A_TIME_OUT_MS * machine.scale))


def _long_on_a_later_connection(machine: TargetMachine) -> None:
    _in_full_use(machine)
    machine.make(the.LATER)
    _keep_silent(machine)
    machine.check_everything()
    _keep_silent(machine)


def _long_without_a_host(machine: TargetMachine) -> None:
    """A target that waits ever longer between its attempts to connect is in a long wait at the exit."""
    _in_full_use(machine)
    machine.go_away(300)
    machine.check()
    machine.check_everything()
    machine.go_away(8000 * machine.scale)
    machine.make("`infer`")


_LONG = (
    _long_without_a_host,
    _long_and_busy,
    _long_and_idle,
    _long_inference,
    _long_unread,
    _long_period,
    _long_on_a_later_connection,
)
