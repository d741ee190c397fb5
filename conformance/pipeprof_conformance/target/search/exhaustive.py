"""Checks a service against the behaviour model, in every order in which packets can be delivered.

The service's own steps are observed first, by running it in memory. Then every interleaving of
those steps with a host's is explored, with up to three packets in flight each way.
`python -m pipeprof_conformance.target.search.exhaustive` checks the reference.
"""

import logging
from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from pipeprof_conformance.harness.memory_target import Build
from pipeprof_conformance.model.behaviour import MODEL, CommandKind, State
from pipeprof_conformance.target.reference import build_reference

from .observed import COMMANDS, Situation, Steps, Violation, observe

_ECHO = "periodic_counter_selection"


class _Host(NamedTuple):
    """What a host knows, from the commands that it has sent and the packets that have come."""

    state: State = State()
    due: tuple[tuple[str, bool], ...] = ()
    """The replies that may still come, in order, each with whether it must."""
    is_answered: bool = False
    is_capturing: bool = False
    knows_timeline: bool = False


class _World(NamedTuple):
    service: Situation
    host: _Host = _Host()
    to_target: tuple[CommandKind, ...] = ()
    to_host: tuple[str, ...] = ()


@dataclass(frozen=True)
class Exploration:
    service_states: int
    states: int
    transitions: int


def explore(build: Build = build_reference, in_flight: int = 3) -> Exploration:
    """Raises Violation for a wrong packet, a deadlock, or a state from which Active is out of reach."""
    start, steps = observe(build)
    worlds = [_World(start)]
    numbers = {worlds[0]: 0}
    came_by: list[tuple[int, str]] = [(0, "")]
    sources: defaultdict[int, list[int]] = defaultdict(list)

    def violation(number: int, problem: str) -> Violation:
        path: deque[str] = deque()
        while number:
            number, move = came_by[number]
            path.appendleft(move)
        return Violation(f"{problem}, after: {'; '.join(path)}")

    for number, world in enumerate(worlds):  # It grows as it is walked.
        try:
            _check_progress(world, steps, in_flight)
            for move, following in _moves(world, steps, in_flight):
                if (known := numbers.setdefault(following, len(worlds))) == len(worlds):
                    worlds.append(following)
                    came_by.append((number, move))
                sources[known].append(number)
        except Violation as problem:
            raise violation(number, str(problem)) from None

    # Backwards from the states in which it has only just become active.
    reached = [n for n, (before, _) in enumerate(came_by) if _activates(worlds[before], worlds[n])]
    can_activate = set(reached)
    for number in reached:
        fresh = set(sources[number]) - can_activate
        can_activate |= fresh
        reached += fresh
    if stuck := set(range(len(worlds))) - can_activate:
        raise violation(min(stuck), "Active can't be reached again")
    return Exploration(
        len({each for each, _ in steps}), len(worlds), sum(map(len, sources.values()))
    )


def _activates(before: _World, after: _World) -> bool:
    return before.service.state != "Active" == after.service.state


def _check_progress(world: _World, steps: Steps, in_flight: int) -> None:
    if world.to_host:
        return
    if world.to_target:
        if len(steps[world.service, world.to_target[0]][1]) > in_flight:
            raise Violation(f"deadlock: the replies to {world.to_target[0]} never have room")
    elif owed := [reply for reply, is_required in world.host.due if is_required]:
        raise Violation(f"deadlock: nothing is in flight, and the host waits for {owed[0]}")
    elif world.service.is_connected:
        service, state = world.service, world.host.state
        found = (service.state == "Active", service.timeline, service.capture)
        if found != (state.connection == "active", state.timeline, state.capture):
            raise Violation(f"the model says `{state}`, and the service is in {service}")
        timed = steps[service, "time passes"][1]
        if (state.capture or state.connection != "active") and not timed:
            raise Violation(f"it sends nothing as time passes in `{state}`")


def _moves(world: _World, steps: Steps, in_flight: int) -> Iterator[tuple[str, _World]]:
    service, host, to_target, to_host = world
    if service.is_connected and len(to_target) < in_flight:
        for command in COMMANDS:
            yield (
                f"send {command}",
                _World(service, _sent(host, command), (*to_target, command), to_host),
            )
    if to_host:
        yield (
            f"receive {to_host[0]}",
            _World(service, _received(host, to_host[0]), to_target, to_host[1:]),
        )
    for event, rest in [
        *((command, to_target[1:]) for command in to_target[:1]),
        ("time passes", to_target),
    ]:
        after, packets = steps[service, event]
        if after.is_connected and len(to_host) + len(packets) <= in_flight:
            yield f"handle {event}", _World(after, host, rest, to_host + packets)
        elif service.is_connected and not after.is_connected:
            raise Violation(f"it hangs up on {event}")
    for event in ("update", "disconnect", "stop profiling", "reset", "hang up"):
        after, packets = steps[service, event]
        if not (service.is_connected and after.is_connected):  # What was in flight is lost.
            yield event, _World(after, to_host=packets)


def _sent(host: _Host, command: CommandKind) -> _Host:
    row = MODEL[host.state, command]
    echo = f"{_ECHO} ({command})"
    required = [(echo if reply == _ECHO else reply, True) for reply in row.required]
    # The reference sends one of the optional replies. Any other counts as unexpected.
    allowed = [(reply, False) for reply in row.allowed if command == "request"]
    due = (*host.due, *required, *allowed)
    return host._replace(state=row.next, due=due)


def _received(host: _Host, packet: str) -> _Host:
    if packet == "stream_metadata":
        if host.is_answered:
            raise Violation("metadata follows the answer to the ack")
    elif packet == "periodic_counter_capture":
        if not host.is_capturing:
            raise Violation("a capture comes with no selection")
    elif packet == "timeline_messages":
        if not host.knows_timeline:
            raise Violation("messages come before the timeline directory")
    else:
        skipped = next(
            (i for i, (reply, must) in enumerate(host.due) if must or reply == packet), None
        )
        if skipped is None or host.due[skipped][0] != packet:
            raise Violation(
                f"{packet} comes when the host expects {[each for each, _ in host.due]}"
            )
        return _Host(
            host.state,
            host.due[skipped + 1 :],
            is_answered=True,
            is_capturing=packet.endswith("(select)")
            if packet.startswith(_ECHO)
            else host.is_capturing,
            knows_timeline=host.knows_timeline or packet == "timeline_directory",
        )
    return host


if __name__ == "__main__":
    logging.disable()  # The service logs each command that it refuses.
    print(explore())
