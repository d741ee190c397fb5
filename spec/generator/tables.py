"""The requirements and the behaviour model, as the conformance package ships them."""

import json
from typing import Any

import yaml

from . import ROOT, SPEC, Files, conformance, vocabulary
from .requirements import arm_nn_causes, by_id

PACKAGE = ROOT / "conformance/pipeprof_conformance/model/generated"


def generate() -> Files:
    requirements = list(by_id().values())
    model = yaml.safe_load((SPEC / "model.yaml").read_text())
    table = [
        _row(model["rules"], state, command)
        for state in model["states"]
        for command in model["commands"]
    ]
    return {
        PACKAGE / "requirements.json": json.dumps(requirements, indent=1) + "\n",
        PACKAGE / "conformance.json": json.dumps(conformance.resolved(), indent=1) + "\n",
        PACKAGE / "arm-nn.json": json.dumps(arm_nn_causes(), indent=1) + "\n",
        PACKAGE / "vocabulary.json": json.dumps(vocabulary.entries(), indent=1) + "\n",
        PACKAGE / "model.json": json.dumps(table, indent=1) + "\n",
    }


def _row(rules: list[dict[str, Any]], state: dict[str, Any], command: str) -> dict[str, Any]:
    rule = next(
        rule
        for rule in rules
        if command in rule["commands"] and rule.get("when", {}).items() <= state.items()
    )
    following = state | rule.get("next", {})
    return {
        "state": state,
        "command": command,
        "requirement": rule["requirement"],
        "next": following,
        "required": rule.get("required", []),
        "allowed": {reply: following | change for reply, change in rule.get("allowed", {}).items()},
        "forbidden": rule.get("forbidden", []),
        "races": rule.get("races", []),
    }
