"""A target's states, the steps between them, and the commands that each state accepts.

    Uninitialised --initialise--> NotConnected --connect--> WaitingForAck --acknowledge--> Active

Every other step leads back to NotConnected or to Uninitialised. In Active, the host also sets two
switches, capture and the timeline, which have machines of their own in their chapters' files.

The table names methods of `Target`. A step runs its `conditions`, `before`, the new state's
`on_enter`, and `after`, in that order. `dest: None` stays in the state. A lost connection takes the
selections, the timeline's switch and unsent bytes with it. Counters, backends and networks stay.
"""

from collections.abc import Mapping
from enum import Enum
from typing import NamedTuple

from pipeprof_ref import wire
from pipeprof_ref.machines import machine


class State(Enum):
    """A state in a target's lifecycle."""

    UNINITIALISED = "Uninitialised"
    NOT_CONNECTED = "NotConnected"
    WAITING_FOR_ACK = "WaitingForAck"
    ACTIVE = "Active"


class Trigger(Enum):
    """An occurrence that moves a target from one `State` to the next."""

    INITIALISE = "initialise"
    """The application has asked for its first update."""
    CONNECT = "connect"
    """It is time to try to reach a host."""
    ACKNOWLEDGE = "acknowledge"
    """The host has sent `connection_ack`."""
    LOSE = "lose"
    """The host has gone, or has sent bytes that can't be split into packets."""
    STOP = "stop"
    """The application has stopped profiling."""
    DISCONNECT = "disconnect"
    """The application has ended an active connection."""
    RESET = "reset"
    """The application has had the target forget its counters and backends."""
    RECOVER = "recover"
    """An exception has cut a step or a reply short. The stream may be incomplete, so reconnect."""
    FORK = "fork"
    """The application has forked, and this is the child. Connection and counts are the parent's."""


_CONNECTED = [State.WAITING_FOR_ACK, State.ACTIVE]
_INITIALISED = [State.NOT_CONNECTED, *_CONNECTED]

CONNECTION = machine(
    "state",
    states=[
        {
            "name": State.UNINITIALISED,
            "on_enter": ["_turn_all_off", "_forget_counters_and_backends"],
        },
        {"name": State.NOT_CONNECTED, "on_enter": ["_turn_all_off"]},
        # T-META-FIRST
        {"name": State.WAITING_FOR_ACK, "on_enter": ["_turn_all_off", "_send_metadata"]},
        # T-META-STOP
        {"name": State.ACTIVE, "on_enter": ["_stop_sending_metadata", "_start_backends"]},
    ],
    transitions=[
        {
            "trigger": "initialise",
            "source": State.UNINITIALISED,
            "conditions": ["_is_enabled"],
            "before": ["_run_initialiser"],
            "dest": State.NOT_CONNECTED,
            "after": ["_connect_soon"],
        },
        {
            "trigger": "connect",
            "source": State.NOT_CONNECTED,
            "conditions": ["_is_enabled", "_try_to_connect"],
            "dest": State.WAITING_FOR_ACK,
        },
        {"trigger": "acknowledge", "source": State.WAITING_FOR_ACK, "dest": State.ACTIVE},
        {
            "trigger": "lose",
            "source": _CONNECTED,
            "dest": State.NOT_CONNECTED,
            "after": ["_connect_later", "_close_at_once"],
        },
        # T-EXIT-PROMPT: the last round is sent at once, however much of the period is left.
        *(
            {
                "trigger": trigger,
                "source": source,
                "before": ["_send_last_round"],
                "dest": destination,
                "after": ["_stop_connecting", "_flush_and_close"],
            }
            for trigger, source, destination in [
                ("stop", _INITIALISED, State.NOT_CONNECTED),
                ("disconnect", State.ACTIVE, State.NOT_CONNECTED),
                ("reset", "*", State.UNINITIALISED),
            ]
        ),
        {
            "trigger": "recover",
            "source": _INITIALISED,
            "conditions": ["is_started"],
            "before": ["_send_last_round"],
            "dest": State.NOT_CONNECTED,
            "after": ["_connect_later", "_flush_and_close"],
        },
        {
            "trigger": "fork",
            "source": _INITIALISED,
            "before": ["_detach_after_fork"],
            "dest": State.NOT_CONNECTED,
            "after": ["_stop_connecting"],
        },
        {
            "trigger": "fork",
            "source": State.UNINITIALISED,
            "before": ["_detach_after_fork"],
            "dest": None,
        },
    ],
)

_ACCEPTED_COMMANDS: Mapping[State, tuple[type[wire.Packet], ...]] = {
    State.WAITING_FOR_ACK: (wire.ConnectionAck,),  # T-ACK-WAIT: any other is discarded for good.
    State.ACTIVE: (
        wire.ConnectionAck,
        wire.RequestCounterDirectory,
        wire.PeriodicCounterSelection,
        wire.PerJobCounterSelection,
        wire.ActivateTimeline,
        wire.DeactivateTimeline,
        wire.RawPacket,  # A command that the application has defined.
    ),
}


class StateRules(NamedTuple):
    steps: Mapping[Trigger, State]
    commands: tuple[type[wire.Packet], ...]


LIFECYCLE: Mapping[State, StateRules] = {
    state: StateRules(
        steps={
            trigger: State[str(transition.dest or state.name)]
            for trigger in Trigger
            for transition in CONNECTION.get_transitions(trigger.value, state)
        },
        commands=_ACCEPTED_COMMANDS.get(state, ()),
    )
    for state in State
}
"""For each state, where each trigger leads, and the commands that are accepted."""
