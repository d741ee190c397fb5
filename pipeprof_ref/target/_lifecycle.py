"""The service's four states, the steps between them, and the commands that each accepts."""

from collections.abc import Mapping
from enum import Enum
from typing import NamedTuple

from transitions import Machine, MachineError

from pipeprof_ref.wire import (
    ActivateTimeline,
    ConnectionAck,
    DeactivateTimeline,
    Packet,
    PeriodicCounterSelection,
    PerJobCounterSelection,
    RawPacket,
    RequestCounterDirectory,
)

from ._errors import IllegalTransition, WrongState


class State(Enum):
    """A state in a service's lifecycle. `LIFECYCLE` gives the transitions between states."""

    UNINITIALISED = "Uninitialised"
    NOT_CONNECTED = "NotConnected"
    WAITING_FOR_ACK = "WaitingForAck"
    ACTIVE = "Active"


class Trigger(Enum):
    """An occurrence that moves a service from one `State` to the next."""

    INITIALISE = "initialise"
    """The first update with profiling enabled has run the initialiser."""
    CONNECT = "connect"
    """A host has accepted the connection."""
    ACKNOWLEDGE = "acknowledge"
    """The host has sent `connection_ack`."""
    LOSE = "lose"
    """The host has gone, or has sent what can't be framed."""
    STOP = "stop"
    """The application has stopped the service, or configured profiling off."""
    DISCONNECT = "disconnect"
    """The application has ended an active connection."""
    RESET = "reset"
    """The application has had the service forget its counters and backends."""


class Row(NamedTuple):
    steps: Mapping[Trigger, State]
    commands: tuple[type[Packet], ...] = ()


LIFECYCLE: Mapping[State, Row] = {
    State.UNINITIALISED: Row(
        steps={
            Trigger.INITIALISE: State.NOT_CONNECTED,
            Trigger.RESET: State.UNINITIALISED,
        },
    ),
    State.NOT_CONNECTED: Row(
        steps={
            Trigger.CONNECT: State.WAITING_FOR_ACK,
            Trigger.RESET: State.UNINITIALISED,
        },
    ),
    State.WAITING_FOR_ACK: Row(
        steps={
            Trigger.ACKNOWLEDGE: State.ACTIVE,
            Trigger.LOSE: State.NOT_CONNECTED,
            Trigger.STOP: State.NOT_CONNECTED,
            Trigger.RESET: State.UNINITIALISED,
        },
        commands=(ConnectionAck,),
    ),
    State.ACTIVE: Row(
        steps={
            Trigger.LOSE: State.NOT_CONNECTED,
            Trigger.STOP: State.NOT_CONNECTED,
            Trigger.DISCONNECT: State.NOT_CONNECTED,
            Trigger.RESET: State.UNINITIALISED,
        },
        commands=(
            ConnectionAck,
            RequestCounterDirectory,
            PeriodicCounterSelection,
            PerJobCounterSelection,
            ActivateTimeline,
            DeactivateTimeline,
            RawPacket,  # A command of the application's own.
        ),
    ),
}
"""The service's state table: each state's transitions, and the commands that it accepts."""

# The machine holds only the table. Each Lifecycle is a model of it, and holds its own state.
_MACHINE = Machine(
    model=None,
    states=State,
    initial=State.UNINITIALISED,
    auto_transitions=False,
    transitions=[
        {"trigger": trigger.value, "source": source, "dest": destination}
        for source, row in LIFECYCLE.items()
        for trigger, destination in row.steps.items()
    ],
)


class Lifecycle:
    """One service's current state, which changes only as `LIFECYCLE` allows."""

    def __init__(self) -> None:
        self.state = State.UNINITIALISED

    def allows(self, trigger: Trigger) -> bool:
        return trigger in LIFECYCLE[self.state].steps

    def fire(self, trigger: Trigger) -> None:
        """Change state on `trigger`. Raises IllegalTransition if `LIFECYCLE` doesn't allow it."""
        try:
            _MACHINE.events[trigger.value].trigger(self)
        except MachineError:
            raise IllegalTransition(f"can't {trigger.value} in state {self.state.value}") from None

    def admit(self, command: Packet) -> None:
        """Raise WrongState unless the current state accepts `command`."""
        if not isinstance(command, LIFECYCLE[self.state].commands):
            raise WrongState(f"state {self.state.value} doesn't accept {type(command).__name__}")
