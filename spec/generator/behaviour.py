"""The behaviour table, from model.yaml, and the state diagram, from the reference target."""

from collections.abc import Callable, Iterator
from itertools import permutations
from typing import Any

import yaml
from transitions import Machine

from pipeprof_ref.target.protocol.lifecycle import CONNECTION, State
from pipeprof_ref.target.protocol.selection_and_capture import CAPTURE
from pipeprof_ref.target.protocol.timeline import TIMELINE

from . import SPEC
from .markdown import code, fenced, table
from .requirements import linked


def glossary(part: str) -> str:
    """The model's `commands` or its `races`."""
    titles = (part.removesuffix("s").title(), "Meaning")
    return table(titles, ((f"`{name}`", text) for name, text in _model()[part].items()))


def rules() -> str:
    titles = ("When", "Command", "Then", "Must send", "May send", "Must not send", "Races", "Rule")
    return table(titles, map(_rule, _model()["rules"]))


def state_diagram() -> str:
    """The reference target's three machines, with the two switches inside the state Active."""
    lines = [
        "stateDiagram-v2",
        *_arrows(CONNECTION, "    ", lambda name: State[name].value),
        f"    state {State.ACTIVE.value} {{",
        *_arrows(TIMELINE, "        ", lambda name: f"Timeline{name.title()}"),
        "        --",
        *_arrows(CAPTURE, "        ", lambda name: f"Capture{name.title()}"),
        "    }",
    ]
    return fenced(lines, "mermaid")


def _arrows(machine: Machine, indent: str, title: Callable[[str], str]) -> Iterator[str]:
    """One arrow for each pair of different states, with the triggers that lead along it."""
    yield f"{indent}[*] --> {title(next(iter(machine.states)))}"
    for source, destination in permutations(machine.states, 2):
        triggers = [
            name for name in machine.events if machine.get_transitions(name, source, destination)
        ]
        if triggers:
            yield f"{indent}{title(source)} --> {title(destination)}: {', '.join(triggers)}"


def _model() -> Any:
    return yaml.safe_load((SPEC / "model.yaml").read_text())


def _state(parts: dict[str, str | bool]) -> str:
    return ", ".join(
        f"{name} {'on' if value else 'off'}" if isinstance(value, bool) else value.replace("_", " ")
        for name, value in parts.items()
    )


def _rule(rule: dict[str, Any]) -> tuple[str, ...]:
    allowed = (
        f"`{reply}` (then {_state(change)})" if change else f"`{reply}`"
        for reply, change in rule.get("allowed", {}).items()
    )
    return (
        _state(rule.get("when", {})) or "otherwise",
        code(rule["commands"]),
        _state(rule.get("next", {})),
        code(rule.get("required", [])),
        ", ".join(allowed),
        code(rule.get("forbidden", [])),
        code(rule.get("races", [])),
        linked(rule["requirement"]),
    )
