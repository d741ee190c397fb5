"""Pairs replies with the commands that they answer, by the behaviour model.

Replies carry no reference to their command, some are optional, and a malformed command may or may
not be obeyed. So a conversation can have several readings. A cheapest-path search finds the reading
that is kindest to the target: a fault is reported only if every reading has a fault.

The costs say what is likelier. A wrong echo is likelier than a stray echo together with one that is
still on its way. A lost echo is likelier than a wrong one, unless a malformed command must have been
echoed in its place. A timeline directory answers an activation rather than the ack before it.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from heapq import heappop, heappush
from itertools import count
from typing import NamedTuple

from pipeprof_conformance.model.behaviour import MODEL, CommandKind, ModelState, Row
from pipeprof_conformance.model.thresholds import (
    COST_OF_A_LEGAL_CHOICE,
    COST_OF_A_LOST_REPLY,
    COST_OF_A_REPLY_STILL_DUE,
    COST_OF_A_STRAY_DIRECTORY,
    COST_OF_A_STRAY_ECHO,
    COST_OF_A_WRONG_ECHO,
    COST_OF_AN_EARLY_OPTION,
    COST_OF_AN_UNPROMPTED_CHANGE,
    COST_OF_ECHOING_MALFORMED,
    MAX_DETOURS,
    MAX_LAG,
    STEPS_PER_PACKET,
)
from pipeprof_ref import wire

from .commands import SentCommand

ECHO = "periodic_counter_selection"

_TIE_BREAK = COST_OF_A_LEGAL_CHOICE**2


@dataclass(frozen=True, slots=True)
class Reply:
    label: str
    offset: int
    arrived: int
    packet: wire.Packet | None
    """None if the packet is malformed."""
    is_changed_directory: bool = False
    """Whether the reply is a changed counter directory, which a target may send unasked."""


@dataclass(slots=True)
class Exchange:
    """A command, with its replies and the model's state after it."""

    command: SentCommand
    row: Row
    """The behaviour model's row for the command, as the target understood it."""
    after: ModelState
    replies: dict[str, Reply] = field(default_factory=dict)
    confirmed: int | None = None
    """When a reply to a later command showed that the target had finished with this command."""

    @property
    def missing(self) -> list[str]:
        return [label for label in self.row.required if label not in self.replies]

    @property
    def echo(self) -> wire.PeriodicCounterSelection | None:
        packet = self.replies[ECHO].packet if ECHO in self.replies else None
        return packet if isinstance(packet, wire.PeriodicCounterSelection) else None


class UnsolicitedReply(NamedTuple):
    """A reply that answers nothing."""

    reply: Reply
    after: int
    """The index of the command that follows the last one answered before this reply."""


class Alignment(NamedTuple):
    exchanges: list[Exchange]
    unsolicited: list[UnsolicitedReply]


class _Place(NamedTuple):
    """A node of the search: how many commands and replies are consumed, and the model's state."""

    commands: int
    replies: int
    state: ModelState
    obeyed_in: tuple[ModelState, CommandKind] | None
    """The model's key for the open command, which is the last one consumed."""
    expected: frozenset[str]
    """The replies that the open command can still get."""


# A long session has a great many places, so they share these few keys and sets.
_OPENINGS = {
    key: (row, key, frozenset((*row.required, *row.allowed))) for key, row in MODEL.items()
}


@cache
def _without(labels: frozenset[str], label: str) -> frozenset[str]:
    return labels - {label}


def align(
    commands: Sequence[SentCommand],
    replies: Sequence[Reply],
    fits: Callable[[SentCommand, Reply], bool],
    is_overdue: Callable[[SentCommand], bool],
) -> Alignment | None:
    """The kindest reading, or None if the replies match the commands too poorly to find it."""

    def moves(place: _Place) -> Iterator[tuple[float, str, _Place]]:
        cost: float
        opened, passed, state, key, expected = place
        row = MODEL[key] if key else None
        command = commands[opened - 1] if opened else None
        reply = replies[passed] if passed < len(replies) else None
        if reply:
            if row and command and reply.label in expected and reply.arrived > command.sent:
                after, rest = row.allowed.get(reply.label, state), _without(expected, reply.label)
                cost = COST_OF_AN_UNPROMPTED_CHANGE * (after != state)
                cost += COST_OF_AN_EARLY_OPTION * (not rest.isdisjoint(row.required))
                answered = _Place(opened, passed + 1, after, key, rest)
                yield cost if fits(command, reply) else COST_OF_A_WRONG_ECHO, "answer", answered
            is_directory = reply.label.endswith("directory")
            cost = COST_OF_A_STRAY_DIRECTORY if is_directory else COST_OF_A_STRAY_ECHO
            cost = COST_OF_A_LEGAL_CHOICE if reply.is_changed_directory else cost
            # Of two equal replies, prefer as the stray the one that a wrongly obeyed command explains.
            cost -= _TIE_BREAK * bool(row and reply.label in row.forbidden)
            yield cost, "stray", _Place(opened, passed + 1, state, key, expected)
        unanswered = len(expected.intersection(row.required)) if row else 0
        is_lost = unanswered and command and (reply or is_overdue(command))
        cost = unanswered * (COST_OF_A_LOST_REPLY if is_lost else COST_OF_A_REPLY_STILL_DUE)
        if opened < len(commands):
            following = commands[opened]
            for kind in dict.fromkeys((following.kind, following.meant)):
                row, its_key, its_replies = _OPENINGS[state, kind]
                obeying = (
                    COST_OF_ECHOING_MALFORMED if ECHO in row.required else COST_OF_A_LEGAL_CHOICE
                )
                next_place = _Place(opened + 1, passed, row.next, its_key, its_replies)
                yield cost + obeying * (kind != following.kind), "open", next_place
        elif not reply:
            yield cost, "end", place._replace(commands=len(commands) + 1)

    start = _Place(0, 0, ModelState(), None, frozenset())
    came_from: dict[_Place, tuple[_Place, str]] = {}
    order, furthest = count(), 0
    queue = [(0.0, next(order), start, start, "", False)]
    most_places = MAX_DETOURS + STEPS_PER_PACKET * (len(commands) + len(replies))
    while len(came_from) < most_places:
        cost, _, place, previous, move, has_fault = heappop(queue)
        progress = place.commands + place.replies
        if place in came_from or (has_fault and progress < furthest - MAX_LAG):
            continue
        furthest = max(furthest, progress)
        came_from[place] = previous, move
        if move == "end":
            return _retrace(previous, came_from, commands, replies)
        for step_cost, move, following in moves(place):
            is_faulty = has_fault or step_cost >= COST_OF_A_LOST_REPLY
            heappush(queue, (cost + step_cost, next(order), following, place, move, is_faulty))
    return None


def _retrace(
    place: _Place,
    came_from: dict[_Place, tuple[_Place, str]],
    commands: Sequence[SentCommand],
    replies: Sequence[Reply],
) -> Alignment:
    path = []
    while move := came_from[place][1]:
        path.append((move, place))
        place = came_from[place][0]
    exchanges: list[Exchange] = []
    unsolicited: list[UnsolicitedReply] = []
    answered = 0
    for move, place in reversed(path):
        if move == "open" and place.obeyed_in:
            row = MODEL[place.obeyed_in]
            exchanges.append(Exchange(commands[place.commands - 1], row, place.state))
            continue
        reply = replies[place.replies - 1]
        if move == "stray":
            unsolicited.append(UnsolicitedReply(reply, answered))
            continue
        exchanges[-1].replies[reply.label] = reply
        exchanges[-1].after = place.state
        for earlier in exchanges[max(answered - 1, 0) : -1]:
            earlier.confirmed = earlier.confirmed or reply.arrived
        answered = len(exchanges)
    return Alignment(exchanges, unsolicited)
