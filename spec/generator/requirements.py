"""The requirements' wording, and links to it, from requirements.yaml."""

import re
from functools import cache
from typing import Any

import yaml

from . import SPEC

ID = re.compile(r"\b[TH](?:-[A-Z]+)+\b")

FIELDS = [
    "id",
    "level",
    "effect",
    "provoked_by_gatord",
    "role",
    "needs",
    "chapter",
    "summary",
    "wording",
    "reason",
    "origin",
    "known",
]
_ORIGINS = {
    "observed": "observed in Arm NN",
    "gatord": "enforced by gatord",
    "decision": "our decision",
}
_NEEDS = {"file": "a capture file", "live": "a connection", "driven": "an adapter"}


@cache
def by_id() -> dict[str, dict[str, str]]:
    return checked(yaml.safe_load((SPEC / "requirements.yaml").read_text()))


@cache
def _effects() -> dict[str, str]:
    effects: dict[str, str] = yaml.safe_load((SPEC / "conformance.yaml").read_text())["effects"]
    return effects


@cache
def arm_nn_causes() -> list[dict[str, Any]]:
    """The causes of Arm NN's departures, each with its places in the source and its fix."""
    causes: list[dict[str, Any]] = yaml.safe_load((SPEC / "arm-nn.yaml").read_text())
    return causes


def checked(entries: list[dict[str, str]]) -> dict[str, dict[str, str]]:
    """The entries by id. Exits at the first that the chapters couldn't be written from."""
    found: dict[str, dict[str, str]] = {}
    for number, each in enumerate(entries, 1):
        if problem := "its id is taken" if each.get("id") in found else _problem_with(each):
            raise SystemExit(f"requirements.yaml, {each.get('id', f'entry {number}')}: {problem}")
        found[each["id"]] = each
    return found


def _problem_with(entry: dict[str, str]) -> str | None:
    if missing := [field for field in FIELDS if field not in entry]:
        return f"it lacks {', '.join(missing)}"
    choices = {"level": ("MUST", "SHOULD"), "role": ("target", "host"), "effect": _effects()}
    for field, values in (*choices.items(), ("needs", _NEEDS), ("origin", _ORIGINS)):
        if entry[field] not in values:
            return f"its {field} is {entry[field]!r}, and must be one of {', '.join(values)}"
    if not (SPEC / file_of(entry["chapter"])).exists():
        return f"no page in spec/ has the title {entry['chapter']!r}"
    return None


def file_of(chapter: str) -> str:
    """The name of the file in `spec/` that has this title."""
    return chapter.lower().replace(" ", "-") + ".md"


def linked(text: str) -> str:
    """`text` with each requirement id turned into a link to its wording."""
    return ID.sub(lambda m: f"[{m[0]}]({file_of(by_id()[m[0]]['chapter'])}#{m[0].lower()})", text)


def wording(places: dict[str, list[str]], *title: str) -> str:
    """All requirements of the chapter with this title, with their `places` in the reference."""
    return "\n\n".join(
        _section(each, places.get(each["id"], []))
        for each in by_id().values()
        if each["chapter"] == " ".join(title)
    )


def _section(each: dict[str, str], places: list[str]) -> str:
    lines = [
        f"### {each['id']}",
        "",
        each["wording"],
        "",
        f"- Why: {each['reason']}",
        f"- Effect: at worst, {_effects()[each['effect']]}."
        + " gatord can provoke it." * bool(each["provoked_by_gatord"]),
        f"- Origin: {_ORIGINS[each['origin']]}. Testing it needs {_NEEDS[each['needs']]}.",
        f"- In the reference: {', '.join(places)}",
    ]
    lines += [f"- Known: {each['known']}"] * bool(each["known"])
    causes = [
        f"[{cause['title']}](real-implementations.md#{anchor(cause['title'])})"
        for cause in arm_nn_causes()
        if each["id"] in cause["requirements"]
    ]
    return "\n".join(
        [*lines, f"- Where to look in Arm NN: {'; '.join(causes)}"] if causes else lines
    )


def anchor(heading: str) -> str:
    return re.sub(r"[^a-z0-9_ -]", "", heading.lower()).replace(" ", "-")
