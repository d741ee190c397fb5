"""The behaviour table, from model.yaml, and the state diagram, from the reference target."""

from typing import Any

import yaml

from pipeprof_ref.target import LIFECYCLE, State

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
    lines = ["stateDiagram-v2", f"    [*] --> {State.UNINITIALISED.value}"]
    for source, row in LIFECYCLE.items():
        for destination in dict.fromkeys(row.steps.values()):
            triggers = (each.value for each, state in row.steps.items() if state is destination)
            lines.append(f"    {source.value} --> {destination.value}: {', '.join(triggers)}")
    return fenced(lines, "mermaid")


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
