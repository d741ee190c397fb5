"""Takes the stressors for given requirements out of a host's script.

A control leaves out a stressor, to see whether that is to blame. Later scripts leave out what is
known to fail, so that one fault doesn't hide the others.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace as with_fields
from itertools import count, pairwise

from msgspec.structs import replace

from pipeprof_conformance.harness.steps import unrolled, with_body
from pipeprof_conformance.model.thresholds import LARGE_BODY
from pipeprof_ref import wire

from .situation import HostSituation
from .steps import (
    CLOSE,
    CLOSE_AT_ONCE,
    CONNECT,
    REPEAT,
    SEND_THE_REST,
    STOP_READING,
    STOP_WRITING,
    SWITCH,
    AnswerSelections,
    CloseDuringNext,
    Flood,
    HoldBack,
    KeepSilent,
    Repeat,
    SendBulk,
    SendBytes,
    SendDirectory,
    SendJob,
    SendLoneHeader,
    SendMany,
    SendMessages,
    SendMetadata,
    SendSamples,
    SendTimelineDirectory,
    SendUnknown,
    SetClock,
    SplitWrites,
    Step,
)
from .trace.connection import share_a_uid

_CLOSES = (CLOSE, CLOSE_AT_ONCE, STOP_WRITING)
_NEEDED_FOR_LARGE_PACKETS = {"H-READ-LARGE", "H-READ-SPLIT", "H-DRAIN"}


def without(
    steps: Sequence[Step], requirements: Collection[str], wholly: Collection[str]
) -> Iterator[Step]:
    """The steps, without the stressors for these requirements.

    A simple directory and an ordinary timeline stay, unless their requirement is in `wholly` too.
    """
    if "H-SEPARATE" in requirements:
        steps = _without_shared_uids(steps)
    waiting: list[Step] = []  # These act on the next packet, and go if that does.
    for step in steps:
        if isinstance(step, Repeat):
            yield from with_body(step, lambda body: without(body, requirements, wholly))
        elif _is_left_out(step, requirements, wholly):
            waiting = [each for each in waiting if isinstance(each, CloseDuringNext)]
        elif isinstance(step, HoldBack | CloseDuringNext):
            waiting.append(step)
        else:
            yield from (*waiting, _plainer(step, requirements, wholly))
            waiting = []


def with_good_targets(steps: Sequence[Step]) -> list[Step]:
    """The steps, without the targets that only misbehave. Those that end badly close in good order."""
    situation, kept = HostSituation(), list[tuple[int, Step]]()
    dropped: set[int] = set()
    for step in _with_connections_unrolled(steps):
        target = situation.open[-1] if situation.open else None
        situation.apply(step)
        number = situation.open[-1].number if step == CONNECT else target.number if target else -1
        if target and target.misbehaves and target not in situation.open:
            dropped |= set() if target.directories else {number}
            kept += [(number, SEND_THE_REST), (number, CLOSE)]
        elif not (isinstance(step, SendBytes | CloseDuringNext) or step == STOP_READING):
            kept.append((number, step))
    first: list[Step] = [SendMetadata(), CLOSE] if 0 in dropped else []
    good = [*first, *(step for number, step in kept if number not in dropped)]
    return good if situation.has_had_a_bad_target else list(steps)


def _with_connections_unrolled(steps: Sequence[Step]) -> Iterator[Step]:
    for step in steps:
        yield from (
            unrolled([step]) if isinstance(step, Repeat) and CONNECT in step.steps else [step]
        )


def _is_left_out(step: Step, requirements: Collection[str], wholly: Collection[str]) -> bool:
    match step:
        case SendDirectory(directory):
            has_parts = directory.devices or directory.counter_sets
            is_simple = not has_parts and 0 < len(directory.by_uid()) == len(directory.counters)
            return "H-DIRECTORY" in (wholly if is_simple else requirements)
        case SendSamples() | SendMany("captures") | SetClock():
            return "H-CAPTURE" in requirements
        case SendJob():
            return "H-PER-JOB" in requirements
        case SendMessages():
            return "H-TIMELINE" in wholly
        case SendTimelineDirectory():
            return "H-TIMELINE" in requirements
        case SendMany(what):
            is_early = what == "early links" and "H-TIMELINE-ORDER" in requirements
            return is_early or "H-TIMELINE" in requirements or "H-DRAIN" in wholly
        case KeepSilent():
            return "H-DRAIN" in requirements
        case HoldBack(length):
            return "H-READ-SPLIT" in requirements and length > 0
        case SendBulk() | SendLoneHeader() | Flood():
            return "H-TIMELINE" in wholly or "H-DRAIN" in requirements
        case SplitWrites():
            return "H-READ-SPLIT" in requirements
        case SendUnknown(length=length):
            is_too_large = (
                length >= LARGE_BODY and _NEEDED_FOR_LARGE_PACKETS.intersection(requirements)
            ) or (length >= SendMetadata().max_body_length and "H-READ-LARGE" in requirements)
            return "H-READ-UNKNOWN" in requirements or bool(is_too_large)
    return step == REPEAT and "H-META-REPEAT" in requirements


def _plainer(step: Step, requirements: Collection[str], wholly: Collection[str]) -> Step:
    """The step, with the fields that test these requirements at ordinary values."""
    if step == CLOSE_AT_ONCE and "H-DRAIN" in requirements:
        return CLOSE
    if step == STOP_WRITING and "H-CLOSE" in requirements:
        return CLOSE
    fields: dict[str, dict[str, object]] = {}
    match step:
        case SendMetadata():
            is_offered = step.thread_id_size and "H-TIMELINE" not in wholly
            fields = {
                "H-ACK": {"minor": 0, "patch": 0, "lists_unknown_types": False},
                "H-BYTE-ORDER": {"byte_order": "little"},
                "H-META-REPEAT": {"copies": 1},
                "H-READ-LARGE": {"info_length": None},
                "H-TIMELINE": {"thread_id_size": 4 if is_offered else 0, "is_short": False},
            }
        case SendDirectory(directory):
            fields = {
                "H-DIRECTORY": {"is_scattered": False},
                "H-READ-LARGE": {"directory": _with_short_descriptions(directory), "length": 0},
            }
        case AnswerSelections():
            fields = {
                "H-DRAIN": {"may_be_empty": False},
                "H-ECHO": {"floor": 0, "drops_and_reorders": False, "may_be_empty": False},
                "H-PER-JOB": {"echoes_per_job": False},
                "H-RACES": {"has_races": False},
            }
        case SendMessages():
            fields = {
                "H-TIMELINE-FURTHER": {"has_further": False},
                "H-TIMELINE-ORDER": {"links_first": False},
            }
        case SendBulk():
            fields = {"H-READ-LARGE": {"is_one_packet": False}}
        case SendUnknown(length=0):
            fields = {"H-DRAIN": {"length": 4}}
    for requirement in fields.keys() & requirements:
        step = replace(step, **fields[requirement])
    return step


def _with_short_descriptions(directory: wire.CounterDirectory) -> wire.CounterDirectory:
    return _with_counters(
        directory, lambda each: with_fields(each, description=each.description[:60])
    )


def _with_counters(
    directory: wire.CounterDirectory, change: Callable[[wire.Counter], wire.Counter]
) -> wire.CounterDirectory:
    changed = (wire.Category(e.name, tuple(map(change, e.counters))) for e in directory.categories)
    return with_fields(directory, categories=tuple(changed))


def _without_shared_uids(steps: Sequence[Step]) -> Sequence[Step]:
    """The steps, with other uids and GUIDs for each target that shares a uid with an earlier one."""
    taken: list[wire.CounterDirectory] = []
    shifts: dict[int, int] = {}
    for number, own in enumerate(_by_target(steps)):
        for last in [each.directory for each in own if isinstance(each, SendDirectory)][-1:]:
            if any(share_a_uid(last, other) for other in taken):
                used = {uid for each in taken for uid in each.by_uid()}
                uids = last.by_uid()
                shifts[number] = next(
                    n for n in count(1) if used.isdisjoint(uid + n for uid in uids)
                )
            taken.append(_shifted(last, shifts.get(number, 0)))
    if not shifts:
        return steps
    situation, changed = HostSituation(), []
    for step in _with_connections_unrolled(steps):
        number = situation.open[-1].number if situation.open else -1
        situation.apply(step)
        if number in shifts and isinstance(step, SendDirectory):
            step = replace(step, directory=_shifted(step.directory, shifts[number]))
        elif number in shifts and isinstance(step, SendMessages) and not step.links:
            labels = (with_fields(e, guid=e.guid + (number << 20)) for e in step.labels)
            events = (with_fields(e, guid=e.guid + (number << 20)) for e in step.events)
            step = replace(step, labels=tuple(labels), events=tuple(events))
        changed.append(step)
    return changed


def _shifted(directory: wire.CounterDirectory, shift: int) -> wire.CounterDirectory:
    return _with_counters(
        directory, lambda e: with_fields(e, uid=e.uid + shift, max_uid=e.max_uid + shift)
    )


def in_turn(steps: Sequence[Step]) -> Sequence[Step]:
    """The same targets, each connecting only after the previous target has left."""
    return _joined(_by_target(steps)) if has_two_at_once(steps) else steps


def _joined(targets: list[list[Step]]) -> list[Step]:
    joined: list[Step] = []
    for each in targets:
        has_left = any(step in _CLOSES or isinstance(step, CloseDuringNext) for step in each)
        joined += [CONNECT, *each, *[CLOSE] * (not has_left)]
    return joined[1:]


def with_known_types(steps: Sequence[Step]) -> Iterator[Step]:
    """The steps with a directory of the same length in place of each unknown packet, if one fits.

    Otherwise the packet's type would get the blame for what its length does.
    """
    situation = HostSituation()
    declared = dict(enumerate([e.directory for e in steps if isinstance(e, SendDirectory)][:1]))
    for step in unrolled(steps):
        number = situation.open[-1].number if situation.open else -1
        situation.apply(step)
        if isinstance(step, SendDirectory):
            declared[number] = step.directory
        if not isinstance(step, SendUnknown):
            yield step
        elif (
            number in declared
            and len(wire.encode(declared[number])) - wire.HEADER_SIZE <= step.length
        ):
            yield SendDirectory(declared[number], length=step.length)


def _by_target(steps: Sequence[Step]) -> list[list[Step]]:
    """The steps that act on each connection, in the order in which those are made."""
    targets: list[list[Step]] = [[]]
    situation = HostSituation()
    for step in unrolled(steps):
        if step == CONNECT:
            targets.append([])
        elif situation.open and step != SWITCH:
            targets[situation.open[-1].number].append(step)
        situation.apply(step)
    return targets


def has_two_at_once(steps: Sequence[Step]) -> bool:
    """Whether the script waits to be served on one connection while another is open."""
    still_open = 1
    for step, following in pairwise([*unrolled(steps, 2), None]):
        is_leaving = step in _CLOSES or isinstance(step, CloseDuringNext)
        still_open = max(still_open + (step == CONNECT) - is_leaving, 0)
        if still_open > 1 and not isinstance(following, CloseDuringNext):
            return True
    return False
