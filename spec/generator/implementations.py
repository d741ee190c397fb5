"""What real implementations do against the requirements, from the baselines that CI holds them to."""

import re
import tomllib
from collections import defaultdict
from functools import cache
from typing import Any

from . import ROOT
from .markdown import table
from .requirements import arm_nn_causes, by_id, linked

_NAMES = {"armnn": "Arm NN", "gatordmock": "GatordMock"}
_NOT_RUN = re.compile(r"\bgatord\b")


@cache
def _baselines() -> dict[str, dict[str, Any]]:
    """The violations of each implementation, by its name and version."""
    found = {}
    for path in sorted((ROOT / "conformance/baselines").glob("*.toml")):
        name, version = path.stem.split("-")
        link = f"[{_NAMES[name]} {version}](../{path.relative_to(ROOT)})"
        found[link] = tomllib.loads(path.read_text())["violations"]
    return found


def departures(role: str) -> str:
    """One row for each way in which a requirement of this role is violated."""
    ids = [id_ for id_, each in by_id().items() if each["role"] == role]
    subjects = {name: its for name, its in _baselines().items() if its.keys() & ids}
    rows = []
    for id_ in ids:
        by_reason: defaultdict[str, dict[str, str]] = defaultdict(dict)
        for name, violations in subjects.items():
            if entry := violations.get(id_):
                by_reason[entry["reason"]][name] = (
                    "at times" if entry.get("intermittent") else "yes"
                )
        rows += [
            (
                linked(id_),
                by_id()[id_]["level"],
                *(how.get(e, "") for e in subjects),
                linked(reason),
            )
            for reason, how in by_reason.items()
        ]
    return table(("Requirement", "Level", *subjects, "What happens"), rows)


def causes() -> str:
    """A section for each cause of Arm NN's departures. Exits if a baseline has one with no cause."""
    explained = {id_ for each in arm_nn_causes() for id_ in each["requirements"]}
    listed = {id_ for name, its in _baselines().items() if "Arm NN" in name for id_ in its}
    if missing := sorted(listed - explained):
        raise SystemExit(f"arm-nn.yaml gives no cause for {', '.join(missing)}")
    return "\n\n".join(
        "\n".join(
            [
                f"### {each['title']}\n",
                f"- Departures: {linked(', '.join(each['requirements']))}",
                *(f"- In `{e['file']}`: `{e['function']}`" for e in each["places"]),
                f"- Fix: {linked(each['fix'])}",
            ]
        )
        for each in arm_nn_causes()
    )


def other_departures() -> str:
    """What is known of implementations, or of uses of them, that CI doesn't run."""
    listed = {id_ for violations in _baselines().values() for id_ in violations}
    return table(
        ("Requirement", "Level", "What happens"),
        (
            (linked(id_), each["level"], each["known"])
            for id_, each in by_id().items()
            if each["known"] and (id_ not in listed or _NOT_RUN.search(each["known"]))
        ),
    )
