"""Takes the stressors for given requirements out of a host's script.

A control leaves out a stressor, to see whether that is to blame. Later scripts leave out what is
known to fail, so that one fault doesn't hide the others.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace as with_fields
from itertools import pairwise

from msgspec.structs import replace

from pipeprof_conformance.model.thresholds import LARGE_BODY
from pipeprof_ref import wire

from .steps import (
    CLOSE,
    CONNECT,
    REPEAT,
    STOP_WRITING,
    SWITCH,
    AnswerSelections,
    CloseDuringNext,
    SendBulk,
    SendDirectory,
    SendJob,
    SendLoneHeader,
    SendMessages,
    SendMetadata,
    SendSamples,
    SendUnknown,
    SplitWrites,
    Step,
)
from .trace.connection import share_a_uid

_NEEDED_FOR_LARGE_PACKETS = {"H-READ-LARGE", "H-READ-SPLIT", "H-DRAIN"}


def without(
    steps: Sequence[Step], requirements: Collection[str], wholly: Collection[str]
) -> Iterator[Step]:
    """The steps, without the stressors for these requirements.

    A simple directory and an ordinary timeline stay, unless their requirement is in `wholly` too.
    """
    for step in _without_shared_uids(steps) if "H-SEPARATE" in requirements else steps:
        if not _is_left_out(step, requirements, wholly):
            yield _plainer(step, requirements, wholly)


def _is_left_out(step: Step, requirements: Collection[str], wholly: Collection[str]) -> bool:
    match step:
        case SendDirectory(directory):
            has_parts = directory.devices or directory.counter_sets
            is_simple = not has_parts and 0 < len(directory.by_uid()) == len(directory.counters)
            return "H-DIRECTORY" in (wholly if is_simple else requirements)
        case SendSamples():
            return "H-CAPTURE" in requirements
        case SendJob():
            return "H-PER-JOB" in requirements
        case SendMessages():
            return "H-TIMELINE" in wholly
        case SendBulk() | SendLoneHeader():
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
    def shortened(category: wire.Category) -> wire.Category:
        counters = (with_fields(e, description=e.description[:60]) for e in category.counters)
        return wire.Category(category.name, tuple(counters))

    return with_fields(directory, categories=tuple(map(shortened, directory.categories)))


def _without_shared_uids(steps: Sequence[Step]) -> Sequence[Step]:
    """Drop each target that gives a uid another meaning than a later target does."""
    targets = _by_target(steps)
    declared = [[e.directory for e in each if isinstance(e, SendDirectory)] for each in targets]
    kept = [
        each
        for index, each in enumerate(targets)
        if not any(
            share_a_uid(own, other)
            for own in declared[index]
            for later in declared[index + 1 :]
            for other in later
        )
    ]
    return steps if len(kept) == len(targets) else _joined(kept)


def in_turn(steps: Sequence[Step]) -> Sequence[Step]:
    """The same targets, each connecting only after the previous target has left."""
    return _joined(_by_target(steps)) if has_two_at_once(steps) else steps


def _joined(targets: list[list[Step]]) -> list[Step]:
    return [step for each in targets for step in (CONNECT, *each, CLOSE)][1:]


def with_known_types(steps: Sequence[Step]) -> Iterator[Step]:
    """The steps with a directory of the same length in place of each unknown packet, if one fits.

    Otherwise the packet's type would get the blame for what its length does.
    """
    declared = [each.directory for each in steps if isinstance(each, SendDirectory)][:1]
    for step in steps:
        declared += [step.directory] if isinstance(step, SendDirectory) else []
        if not isinstance(step, SendUnknown):
            yield step
        elif declared and len(wire.encode(declared[-1])) - wire.HEADER_SIZE <= step.length:
            yield SendDirectory(declared[-1], length=step.length)


def _by_target(steps: Sequence[Step]) -> list[list[Step]]:
    """The steps that act on each connection, in the order in which those are made."""
    targets: list[list[Step]] = [[]]
    still_open = targets.copy()
    for step in steps:
        if step == CONNECT:
            targets.append([])
            still_open.append(targets[-1])
        elif still_open and step in (CLOSE, STOP_WRITING):
            still_open.pop()
        elif still_open and step == SWITCH:
            still_open.append(still_open.pop(0))
        elif still_open:
            still_open[-1].append(step)
    return targets


def has_two_at_once(steps: Sequence[Step]) -> bool:
    """Whether the script waits to be served on one connection while another is open."""
    still_open = 1
    for step, following in pairwise([*steps, None]):
        is_leaving = step in (CLOSE, STOP_WRITING) or isinstance(step, CloseDuringNext)
        still_open = max(still_open + (step == CONNECT) - is_leaving, 0)
        if still_open > 1 and not isinstance(following, CloseDuringNext):
            return True
    return False
