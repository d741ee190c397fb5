"""A target's lifecycle, as three state machines that run the service.

`CONNECTION` takes a service from its start to a host and back. While that one is in `ACTIVE`, the
host throws two switches, `TIMELINE` and `CAPTURE`, and leaving `ACTIVE` turns both off.

The rest of the package only fires triggers. The machine then finds the first transition from the
current state whose `conditions` hold, and makes these calls in order: the transition's `before`,
the old state's `on_exit`, the new state's `on_enter`, and the transition's `after`. A `dest` of
None means that nothing changes.

Each text in those lists names a method of the object that the machine runs. The machines hold no
state themselves, so all services share them.
"""

from collections.abc import Mapping
from enum import Enum
from typing import Any, NamedTuple

from transitions import Machine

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

from .errors import IllegalTransition, WrongState


class State(Enum):
    """A state in a service's lifecycle. `LIFECYCLE` gives the transitions between states."""

    UNINITIALISED = "Uninitialised"
    NOT_CONNECTED = "NotConnected"
    WAITING_FOR_ACK = "WaitingForAck"
    ACTIVE = "Active"


class Trigger(Enum):
    """An occurrence that moves a service from one `State` to the next."""

    INITIALISE = "initialise"
    """The application has asked for its first update."""
    CONNECT = "connect"
    """It is time to try to reach a host."""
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


class Switch(Enum):
    """The state of the timeline, or of capture."""

    OFF = "off"
    ON = "on"


def _machine(attribute: str, states: list[Any], transitions: list[Any]) -> Machine:
    """A machine that starts in the first of `states`, and keeps an object's state in `attribute`."""
    return Machine(
        model=None,
        model_attribute=attribute,
        states=states,
        initial=states[0]["name"],
        transitions=transitions,
        auto_transitions=False,
    )


_CONNECTED = [State.WAITING_FOR_ACK, State.ACTIVE]

CONNECTION = _machine(
    "state",
    states=[
        {"name": State.UNINITIALISED, "on_enter": ["_forget_counters_and_backends"]},
        {"name": State.NOT_CONNECTED},
        {
            "name": State.WAITING_FOR_ACK,
            "on_enter": ["_send_metadata_each_second"],
            "on_exit": ["_stop_sending_metadata"],
        },
        {
            "name": State.ACTIVE,
            "on_enter": ["_count_the_host", "_start_backends"],
            "on_exit": ["_turn_timeline_off", "_turn_capture_off", "_stop_backends"],
        },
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
            "conditions": ["_is_enabled", "_reaches_a_host"],
            "dest": State.WAITING_FOR_ACK,
        },
        {"trigger": "acknowledge", "source": State.WAITING_FOR_ACK, "dest": State.ACTIVE},
        {
            "trigger": "lose",
            "source": _CONNECTED,
            "dest": State.NOT_CONNECTED,
            "after": ["_close_at_once", "_connect_later"],
        },
        {
            "trigger": "stop",
            "source": _CONNECTED,
            "before": ["_send_last_round"],
            "dest": State.NOT_CONNECTED,
            "after": ["_flush_and_close"],
        },
        {
            "trigger": "disconnect",
            "source": State.ACTIVE,
            "before": ["_send_last_round"],
            "dest": State.NOT_CONNECTED,
            "after": ["_flush_and_close"],
        },
        {
            "trigger": "reset",
            "source": "*",
            "before": ["_send_last_round"],
            "dest": State.UNINITIALISED,
            "after": ["_flush_and_close"],
        },
    ],
)
"""Runs a `Lifecycle`."""

TIMELINE = _machine(
    "_switch",
    states=[
        {"name": Switch.OFF, "on_enter": ["_stop_recording", "_tell_backends"]},
        {"name": Switch.ON, "on_enter": ["_declare_labels_and_record"]},
    ],
    transitions=[
        {
            "trigger": "activate",
            "source": Switch.OFF,
            "conditions": ["_is_offered"],
            "before": ["_send_directory"],
            "dest": Switch.ON,
            "after": ["_report_structure", "_tell_backends"],
        },
        {"trigger": "activate", "source": Switch.ON, "dest": None},
        {"trigger": "deactivate", "source": "*", "dest": Switch.OFF},
        # For a handler of the application's own, which does the rest of an activation itself.
        {"trigger": "turn_on", "source": "*", "dest": Switch.ON},
    ],
)
"""Runs a `TimelineRecorder`."""

CAPTURE = _machine(
    "_switch",
    states=[
        {"name": Switch.OFF, "on_enter": ["_take_selection", "_tell_backends"]},
        {
            "name": Switch.ON,
            "on_enter": ["_take_selection", "_schedule_first_round", "_tell_backends"],
            "on_exit": ["_cancel_next_round"],
        },
    ],
    transitions=[
        # A host repeats its selection as a barrier, and that mustn't disturb the period.
        {"trigger": "select", "source": "*", "conditions": ["_is_current"], "dest": None},
        {"trigger": "select", "source": "*", "conditions": ["_is_running"], "dest": Switch.ON},
        {"trigger": "select", "source": "*", "dest": Switch.OFF},
    ],
)
"""Runs a `Capture`. Each of the methods is given the selection."""

_COMMANDS: Mapping[State, tuple[type[Packet], ...]] = {
    State.WAITING_FOR_ACK: (ConnectionAck,),
    State.ACTIVE: (
        ConnectionAck,
        RequestCounterDirectory,
        PeriodicCounterSelection,
        PerJobCounterSelection,
        ActivateTimeline,
        DeactivateTimeline,
        RawPacket,  # A command of the application's own.
    ),
}


class Row(NamedTuple):
    steps: Mapping[Trigger, State]
    commands: tuple[type[Packet], ...] = ()


LIFECYCLE: Mapping[State, Row] = {
    state: Row(
        steps={
            trigger: State[str(transition.dest)]
            for trigger in Trigger
            for transition in CONNECTION.get_transitions(trigger.value, state)
        },
        commands=_COMMANDS.get(state, ()),
    )
    for state in State
}
"""The service's state table: each state's transitions, and the commands that it accepts."""


class Lifecycle:
    """One service's current state, which changes only as `LIFECYCLE` allows.

    A lifecycle on its own only changes state. A service's also does the work of each step.
    """

    def __init__(self) -> None:
        self.state = State.UNINITIALISED

    def allows(self, trigger: Trigger) -> bool:
        return trigger in LIFECYCLE[self.state].steps

    def fire(self, trigger: Trigger) -> None:
        """Take the step, if its conditions hold. Raises IllegalTransition if there is none."""
        if not self.allows(trigger):
            raise IllegalTransition(f"can't {trigger.value} in state {self.state.value}")
        CONNECTION.events[trigger.value].trigger(self)

    def admit(self, command: Packet) -> None:
        """Raise WrongState unless the current state accepts `command`."""
        if not isinstance(command, LIFECYCLE[self.state].commands):
            raise WrongState(f"state {self.state.value} doesn't accept {type(command).__name__}")

    def _holds(self) -> bool:
        return True

    def _do_nothing(self) -> None:
        pass

    # `ServiceLifecycle` overrides all of these.
    _is_enabled = _reaches_a_host = _holds
    _run_initialiser = _forget_counters_and_backends = _do_nothing
    _connect_soon = _connect_later = _close_at_once = _flush_and_close = _do_nothing
    _send_metadata_each_second = _stop_sending_metadata = _count_the_host = _do_nothing
    _start_backends = _stop_backends = _turn_timeline_off = _turn_capture_off = _do_nothing
    _send_last_round = _do_nothing
