"""When a target's timeline was on, as far as its replies show."""

from typing import NamedTuple

from . import TargetTrace, once_per_trace
from .actions import Action
from .alignment import Exchange


class Activation(NamedTuple):
    """The exchange that turned the timeline on, and the offsets of its directory and the next one's."""

    exchange: Exchange
    start: int
    stop: int | None


@once_per_trace
def activations(trace: TargetTrace) -> list[Activation]:
    """Each time that the timeline came on: by a command, or with the ack."""
    found = [
        (each, reply.offset)
        for each in trace.exchanges
        if each.after.timeline
        and not each.row.state.timeline
        and (reply := each.replies.get("timeline_directory"))
    ]
    stops = [*(offset for _, offset in found[1:]), None]
    return [Activation(*each, stop) for each, stop in zip(found, stops, strict=False)]


def activation_by_the_ack(trace: TargetTrace) -> Activation | None:
    return next((e for e in activations(trace) if e.exchange.command.meant == "ack"), None)


@once_per_trace
def timeline_during(trace: TargetTrace, action: Action) -> bool | None:
    """Whether the timeline was on for the whole of an action. None if that isn't certain."""
    if not action.done or any(close.time < action.done for close in trace.ending.closes):
        return None
    state: bool | None = False
    for each in trace.exchanges:
        is_toggle = each.command.meant in ("activate", "deactivate")
        if each.command.sent > action.done:
            break
        if is_toggle and each.command.kind == "malformed":
            state = None
        elif each.row.requirement == "T-ACK-DIRECTORY" or (
            is_toggle and each.after.timeline != state
        ):
            is_sure = each.confirmed and each.confirmed < action.told and not each.missing
            state = each.after.timeline if is_sure else None
    return state
