"""The command table of model.yaml, in Promela, for the model that Spin checks."""

import textwrap
from collections.abc import Iterable
from typing import Any

import yaml

from . import SPEC, Files

_HEADER = "/* Written by `make spec` from ../model.yaml and checks.yaml. Edit those. */"


def generate() -> Files:
    model = yaml.safe_load((SPEC / "model.yaml").read_text())
    checks = yaml.safe_load((SPEC / "model/checks.yaml").read_text())
    rules = model["rules"]
    replies = [reply for rule in rules for reply in (*_required(rule), *rule.get("allowed", ()))]
    properties = [id_ for role in checks.values() for id_ in role["faults"]]
    parts = [
        _HEADER,
        _names("Commands", model["commands"]),
        _names("Replies", replies),
        _names("Legal races", model["races"]),
        _names("Properties", [*properties, *(rule["requirement"] for rule in rules)]),
        _rule_numbers(rules),
        "/* What each rule says, by its number. */",
        _column("REQUIREMENT", [[rule["requirement"]] for rule in rules]),
        _column("REQUIRED", map(_required, rules)),
        _column("ALLOWED", [rule.get("allowed", ()) for rule in rules]),
        _next_state(rules),
    ]
    return {SPEC / "model/table.pml": "\n\n".join(parts) + "\n"}


def _symbol(name: str) -> str:
    return name.upper().replace("-", "_")


def _required(rule: dict[str, Any]) -> list[str]:
    return list(rule.get("required", ()))


def _braced(items: Iterable[str]) -> str:
    text = textwrap.fill(", ".join(items), 100, initial_indent="    ", subsequent_indent="    ")
    return f"{{\n{text}\n}};"


def _names(title: str, names: Iterable[str]) -> str:
    return f"/* {title} */\nmtype = {_braced(dict.fromkeys(map(_symbol, names)))}"


def _rule_numbers(rules: list[dict[str, Any]]) -> str:
    lines = [
        "/* The number of the first rule that fits, or 0 for what is no command. */",
        "#define RULE(command, is_active, timeline) \\",
    ]
    for number, rule in enumerate(rules, 1):
        commands = " || ".join(f"command == {_symbol(each)}" for each in rule["commands"])
        conditions = [*map(_condition, rule.get("when", {}).items()), f"({commands})"]
        lines.append(f"    ({' && '.join(conditions)} -> {number} : \\")
    return "\n".join([*lines, f"    0{')' * len(rules)}"])


def _condition(part: tuple[str, str | bool]) -> str:
    return {
        ("connection", "waiting_for_ack"): "!is_active",
        ("connection", "active"): "is_active",
        ("timeline", False): "!timeline",
        ("timeline", True): "timeline",
    }[part]


def _column(name: str, cells: Iterable[Iterable[str]]) -> str:
    """An array with the one name of each cell, or 0 where it has none."""
    symbols = ["0"]
    for cell in cells:
        (symbol,) = [*map(_symbol, cell)] or ["0"]
        symbols.append(symbol)
    return f"hidden byte {name}[{len(symbols)}] = {_braced(symbols)}"


def _next_state(rules: list[dict[str, Any]]) -> str:
    def any_rule(changes: Iterable[dict[str, Any]], part: str, value: object) -> str:
        numbers = (n for n, change in enumerate(changes, 1) if change.get(part) == value)
        return f"({' || '.join(f'rule == {number}' for number in numbers)})"

    sure = [rule.get("next", {}) for rule in rules]
    optional: list[dict[str, Any]] = [[*rule.get("allowed", {}).values(), {}][0] for rule in rules]
    activates = any_rule(sure, "connection", "active")
    turns_on, turns_off = (any_rule(sure, "timeline", value) for value in (True, False))
    may_turn_on = any_rule(optional, "timeline", True)
    return (
        "/* The state after a rule. `is_sent` says whether the target sends the allowed reply. */\n"
        f"#define ACTIVE_AFTER(rule, is_active) ({activates} || is_active)\n"
        "#define TIMELINE_AFTER(rule, timeline, is_sent) \\\n"
        f"    ({turns_on} || {may_turn_on} && (is_sent) || !{turns_off} && timeline)"
    )
