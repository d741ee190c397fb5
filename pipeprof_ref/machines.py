"""Builds the state machines that run both ends, with the `transitions` library.

Code changes a state only by firing a trigger. The machine finds the first transition from the
current state whose `conditions` hold, and makes these calls in order: the transition's `before`,
the old state's `on_exit`, the new state's `on_enter`, and the transition's `after`. A `dest` of
None means that the state is neither left nor entered.

Each text in those lists names a method of the object that the machine runs. That object also holds
the state, so one machine serves all objects of a class.
"""

from typing import Any

from transitions import Machine


def machine(attribute: str, states: list[Any], transitions: list[Any]) -> Machine:
    """Return a machine that keeps the state in `attribute`. The first state is the initial one."""
    return Machine(
        model=None,
        model_attribute=attribute,
        states=states,
        initial=states[0]["name"],
        transitions=transitions,
        auto_transitions=False,
    )
