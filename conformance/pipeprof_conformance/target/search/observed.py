"""Learns the steps of a service by running it: what it sends, and becomes, on each event."""

from typing import NamedTuple, TypeAlias

from pipeprof_conformance.harness.memory_target import Build
from pipeprof_conformance.model.behaviour import CommandKind
from pipeprof_ref import wire
from pipeprof_ref.testing import FakeConnector, VirtualClock

COMMANDS: dict[CommandKind, wire.Packet] = {
    "ack": wire.ConnectionAck(),
    "request": wire.RequestCounterDirectory(),
    "select": wire.PeriodicCounterSelection(50_000, (0,)),
    "stop": wire.PeriodicCounterSelection(0, (0,)),
    "per_job": wire.PerJobCounterSelection(1, (0,)),
    "activate": wire.ActivateTimeline(),
    "deactivate": wire.DeactivateTimeline(),
    "unknown": wire.RawPacket(0, 99, b"?"),
    "malformed": wire.RawPacket(0, 4, b"?"),
}
_EVENTS = (*COMMANDS, "time passes", "update", "disconnect", "stop profiling", "reset", "hang up")


class Situation(NamedTuple):
    """What a service's next step may depend on."""

    state: str
    timeline: bool
    capture: bool
    has_deadline: bool

    @property
    def is_connected(self) -> bool:
        return self.state in ("WaitingForAck", "Active")


_Outcome: TypeAlias = tuple[Situation, tuple[str, ...]]
Steps: TypeAlias = dict[tuple[Situation, str], _Outcome]


class Violation(Exception):
    """The service did something that the model doesn't allow. The message has the way there."""


def observe(build: Build) -> tuple[Situation, Steps]:
    """The first situation, and every step. Each step is tried after every step that leads to it."""
    start, _ = _perform(build, ())
    paths: list[tuple[Situation, tuple[str, ...]]] = [(start, ())]
    steps: Steps = {}
    for situation, path in paths:  # It grows as it is walked.
        for event in _EVENTS:
            outcome = _perform(build, (*path, event))
            if (situation, event) not in steps:
                steps[situation, event] = outcome
                paths.append((outcome[0], (*path, event)))
            elif steps[situation, event] != outcome:
                raise Violation(
                    f"`{event}` has another effect in {situation} after: {'; '.join(path)}"
                )
    return start, steps


def _perform(build: Build, events: tuple[str, ...]) -> _Outcome:
    """Where the events lead a new service, and what it sends on the last."""
    connector, clock = FakeConnector(), VirtualClock()
    service, _ = build(connector, clock)
    deadline, before = None, 0
    for event in events:
        before = sum(len(each.sent) for each in connector.connections)
        if event in COMMANDS and connector.connections:
            connector.latest.inject(COMMANDS[event])
        elif event == "hang up" and connector.connections:
            connector.latest.hang_up()
        elif event == "time passes":
            clock.now = max(clock.now, deadline or 0)
        elif event in ("update", "disconnect", "stop profiling", "reset"):
            getattr(service, event.split()[0])()
        deadline = service.poll()
    sent = b"".join(each.sent for each in connector.connections)[before:]
    situation = Situation(
        service.state.value,
        service.timeline.is_on,
        service.selection.is_running,
        deadline is not None,
    )
    frames = wire.Framer(service.options.byte_order).feed(sent)
    return situation, tuple(map(_name, frames)) if situation.is_connected else ()


def _name(frame: wire.Frame) -> str:
    if frame.header.packet_type is wire.PacketType.PERIODIC_COUNTER_SELECTION:
        is_running = wire.decode(frame) == COMMANDS["select"]
        return f"{frame.header.label} ({'select' if is_running else 'stop'})"
    return frame.header.label
