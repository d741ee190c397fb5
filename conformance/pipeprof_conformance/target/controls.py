"""Which requirements a step tests, and how to take the test of a requirement out of a script.

A control leaves out a stressor, to see whether the stressor is to blame. The search leaves out the
steps that are known to fail, so that one fault doesn't use up all its scripts.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import TypeAlias

from msgspec.structs import replace

from pipeprof_conformance.harness.steps import unrolled, with_body
from pipeprof_conformance.model.behaviour import MODEL, CommandKind, ModelState, Row
from pipeprof_conformance.model.thresholds import (
    LONG_PERIOD,
    MAX_BATCH,
    MAX_ORDINARY_BODY,
    MAX_ORDINARY_LAYERS,
    MAX_ORDINARY_LOADED,
)
from pipeprof_ref.wire import HEADER_SIZE

from .steps import (
    Ack,
    Activate,
    Await,
    Barrier,
    Command,
    Deactivate,
    Do,
    PerJob,
    Raw,
    Repeat,
    Select,
    Send,
    SendPart,
    Step,
    Tell,
    Wait,
    encoded,
    send,
)
from .trace.actions import INFERS, LOADS, Action

KindOf: TypeAlias = Callable[[Command], CommandKind]

_REQUIREMENT_OF_DO = {
    "stop reading": "T-SLOW-HOST",
    "read again": "T-SLOW-HOST",
    "read slowly": "T-SLOW-HOST",
    "refuse connections": "T-HANGUP",
    "announce 64 MiB": "T-READ-OVERSIZE",
    "announce 2 GiB": "T-READ-OVERSIZE",
    "announce 4 GiB": "T-READ-OVERSIZE",
    "hang up": "T-HANGUP",
    "shut the writing side": "T-HANGUP",
    "shut the reading side": "T-HANGUP-HALF",
    "send half a command": "T-READ-SPLIT",
    "send the rest": "T-READ-SPLIT",
}
_LARGE = "T-TL-STRUCTURE-LARGE"
_LOADING = {"T-TL-STRUCTURE", "T-TL-LOAD"}
_REQUIREMENTS_OF_VERB = {
    **dict.fromkeys(LOADS, _LOADING),
    "reload": _LOADING | {"T-TL-SINGLE"},
    **dict.fromkeys(INFERS, _LOADING | {"T-TL-COMPLETE"}),  # With no network, nothing can run.
    "unload": _LOADING | {"T-TL-UNLOAD"},
}
_OVERLOAD_OF_VERB = {"infer": "T-SLOW-HOST", "rush": "T-TL-BUSY"}
_IN_A_ROW, _REST = 10, Wait(20)
_HARMLESS_TO_RELY_ON = {"T-ACK-WAIT", "T-ACK-REPEAT", "T-TL-ACTIVATE-REPEAT", "T-TL-DEACTIVATE"}
"""A target that violates these requirements can still be tested with steps that involve them."""


def relied_on(steps: Sequence[Step], kind_of: KindOf) -> set[str]:
    """The requirements that a target must meet for these steps to show anything else."""
    found = {"T-FRAME-WHOLE"}
    for step, rows in _with_rows(unrolled(steps, 1), kind_of, [ModelState()]):
        found |= {row.requirement for row in rows} | _tested_by_writes(step)
        if isinstance(step, Barrier):
            found.add(_tested_by_barrier(step))
        elif step == Do("read again") or (isinstance(step, Tell) and step.line.startswith("rush")):
            found.add("T-TL-COMPLETE")  # Or the overload would be blamed for an ordinary loss.
        elif isinstance(step, SendPart):
            found.add("T-READ-SPLIT")
    return found - _HARMLESS_TO_RELY_ON


def without(
    steps: Sequence[Step], requirements: Collection[str], kind_of: KindOf, period: int
) -> Iterator[Step]:
    """The steps, changed so as not to test these requirements. `period` replaces a long period."""
    yield from _without(steps, requirements, kind_of, period, [ModelState()], [])


def _without(
    steps: Sequence[Step],
    requirements: Collection[str],
    kind_of: KindOf,
    period: int,
    state: list[ModelState],
    loaded: list[int],
) -> Iterator[Step]:
    """`state` holds the behaviour model's state, and `loaded` the layers of each network."""
    for step, rows in _with_rows(steps, kind_of, state):
        match step:
            case Repeat():
                before = len(loaded)
                body = tuple(_without(step.steps, requirements, kind_of, period, state, loaded))
                # Loads that pile up make one large load together.
                yield from body if len(loaded) > before else with_body(step, lambda _: body)  # noqa: B023
            case SendPart(command):
                whole = _without([send(command)], requirements, kind_of, period, state, loaded)
                for each in whole:
                    assert isinstance(each, Send)
                    is_whole = "T-READ-SPLIT" in requirements
                    yield each if is_whole else replace(step, command=each.commands[0])
            case Send():
                commands = tuple(
                    _ordinary(command, requirements, period)
                    for command, row in zip(step.commands, rows, strict=True)
                    if row.requirement not in requirements
                )
                cuts = () if "T-READ-SPLIT" in requirements else step.cuts
                if _tested_by_writes(Send(commands)).intersection(requirements):
                    yield from map(send, commands)
                elif commands:
                    yield replace(step, commands=commands, cuts=cuts)
            case Tell(line):
                verb, number = (action := Action(line, told=0)).verb, action.number()
                if verb == "load" and _LARGE in requirements and number > MAX_ORDINARY_LAYERS:
                    step = replace(step, line="load 3")
                if verb == "unload" and "T-TL-UNLOAD" not in requirements:
                    del loaded[-1:]
                elif verb in LOADS and _LARGE in requirements:
                    layers = Action(step.line, told=0).layers or sum(loaded[-1:])
                    if sum(loaded) + layers > MAX_ORDINARY_LOADED:
                        continue
                    loaded.append(layers)
                if _REQUIREMENTS_OF_VERB.get(verb, set()).isdisjoint(requirements):
                    is_rushed = verb == "rush" or (verb == "infer" and number > _IN_A_ROW)
                    is_spared = is_rushed and _OVERLOAD_OF_VERB[verb] in requirements
                    yield from _paced_inferences(step, number) if is_spared else [step]
            case Barrier() if _tested_by_barrier(step) in requirements:
                pass
            case Await("samples") if "T-CAP-COMPLETE" in requirements:
                pass
            case Do() if is_accept(step) and "T-HANGUP" in requirements:
                pass
            case Do(what) if _REQUIREMENT_OF_DO.get(what) in requirements:
                pass
            case _:
                yield step


def _paced_inferences(step: Tell, inferences: int) -> Iterator[Step]:
    """The same number of inferences, a few at a time, so that a loss due to their number still shows."""
    then = "go_on" if step.then == "go_on" and inferences <= _IN_A_ROW else "try"
    for done in range(0, inferences, _IN_A_ROW):
        yield from (
            replace(step, line=f"infer {min(inferences - done, _IN_A_ROW)}", then=then),
            _REST,
        )


def is_overload(step: Step) -> bool:
    """Whether the step is a burst, a large network, or a long run of inferences."""
    if isinstance(step, Tell):
        action = Action(step.line, told=0)
        return (action.layers if action.verb in LOADS else action.inferences) > MAX_ORDINARY_LOADED
    return "T-READ-BURST" in _tested_by_writes(step)


def with_timeline_off(steps: Sequence[Step], *, is_on_from_the_ack: bool) -> Iterator[Step]:
    """The steps without any activation. If the ack turns the timeline on, a deactivation follows it."""
    for step, following in pairwise([*steps, None]):
        if isinstance(step, Repeat):
            yield from with_body(
                step, partial(with_timeline_off, is_on_from_the_ack=is_on_from_the_ack)
            )
        elif not isinstance(step, Send):
            yield from filter(None, [step])
        elif commands := tuple(each for each in step.commands if not _activates(each)):
            yield replace(step, commands=commands)
            if is_on_from_the_ack and Ack() in commands and following != send(Deactivate()):
                yield from (send(Deactivate()), Barrier())


def _activates(command: Command) -> bool:
    """Whether the command can turn the timeline on. A target may obey a malformed activation."""
    is_malformed = isinstance(command, Raw) and (command.family, command.packet_id) == (0, 6)
    return is_malformed or command == Activate()


def _with_rows(
    steps: Iterable[Step], kind_of: KindOf, state: list[ModelState]
) -> Iterator[tuple[Step, list[Row]]]:
    """Each step, with the behaviour model's row for each command in it. `state` follows them."""
    for step in steps:
        rows = []
        for command in step.commands if isinstance(step, Send) else ():
            rows.append(MODEL[state[0], kind_of(command)])
            state[0] = rows[-1].next
        if is_accept(step):
            state[0] = ModelState()
        yield step, rows


def is_ending(step: Step) -> bool:
    ends = ("T-HANGUP", "T-HANGUP-HALF", "T-READ-OVERSIZE")
    is_ending = isinstance(step, Do) and _REQUIREMENT_OF_DO.get(step.what) in ends
    return is_ending and step != Do("refuse connections")


def is_accept(step: Step) -> bool:
    return isinstance(step, Do) and step.what.startswith("accept")


def _tested_by_barrier(step: Barrier) -> str:
    return "T-SEL-ECHO" if step.by == "selection" else "T-DIR-REQUEST"


def _tested_by_writes(step: Step) -> set[str]:
    """The requirements that a step tests by how its commands are cut up or joined."""
    if not isinstance(step, Send):
        return set()
    tests = {
        "T-READ-SPLIT": bool(step.cuts),
        "T-READ-BATCH": len(step.commands) > 1,
        "T-READ-BURST": len(step.commands) > MAX_BATCH,
    }
    return {requirement for requirement, is_tested in tests.items() if is_tested}


def _ordinary(command: Command, requirements: Collection[str], period: int) -> Command:
    """The command without the long body, repeated uids or long period that tests `requirements`."""
    may_be_long = isinstance(command, Raw | Select | PerJob) and "T-READ-LONG" in requirements
    if may_be_long and len(encoded(command, "little")) > HEADER_SIZE + MAX_ORDINARY_BODY:
        if isinstance(command, Raw):
            command = replace(command, length=command.length % 4 + MAX_ORDINARY_BODY // 2)
        elif isinstance(command, Select | PerJob):
            command = replace(command, uids=command.uids[-MAX_ORDINARY_BODY // 8 :])
    if isinstance(command, Select):
        if "T-SEL-DISTINCT" in requirements:
            command = replace(command, uids=tuple(dict.fromkeys(command.uids)))
        waits_it_out = "T-SEL-PROMPT" in requirements or "T-EXIT-PROMPT" in requirements
        if waits_it_out and 1000 * (command.period or 0) >= LONG_PERIOD:
            command = replace(command, period=period)
    return command
