"""The requirements' wording, and links to it, from requirements.yaml."""

import re
from functools import cache

import yaml

from . import SPEC

ID = re.compile(r"\b[TH](?:-[A-Z]+)+\b")

_ORIGINS = {
    "observed": "observed in Arm NN",
    "gatord": "enforced by gatord",
    "decision": "our decision",
}
_NEEDS = {"file": "a capture file", "live": "a connection", "driven": "an adapter"}


@cache
def by_id() -> dict[str, dict[str, str]]:
    return {each["id"]: each for each in yaml.safe_load((SPEC / "requirements.yaml").read_text())}


def file_of(chapter: str) -> str:
    """The name of the file in `spec/` that has this title."""
    return chapter.lower().replace(" ", "-") + ".md"


def linked(text: str) -> str:
    """`text` with each requirement id turned into a link to its wording."""
    return ID.sub(lambda m: f"[{m[0]}]({file_of(by_id()[m[0]]['chapter'])}#{m[0].lower()})", text)


def wording(*title: str) -> str:
    """All requirements of the chapter with this title."""
    return "\n\n".join(
        _section(each) for each in by_id().values() if each["chapter"] == " ".join(title)
    )


def _section(each: dict[str, str]) -> str:
    lines = [
        f"### {each['id']}",
        "",
        each["wording"],
        "",
        f"- Why: {each['reason']}",
        f"- Origin: {_ORIGINS[each['origin']]}. Testing it needs {_NEEDS[each['needs']]}.",
    ]
    return "\n".join([*lines, f"- Known: {each['known']}"] if each["known"] else lines)
