"""The requirements of the specification, as `make spec` packaged them."""

from collections.abc import Iterable
from difflib import get_close_matches
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Literal, TypeAlias

import msgspec

from pipeprof_conformance.support.errors import UsageError
from pipeprof_conformance.support.text import quoted

Role: TypeAlias = Literal["target", "host"]
Scope: TypeAlias = Literal["target", "host", "both"]
"""The ends that a report is about."""

Effect: TypeAlias = Literal["crash", "wrong_data", "lost_data", "refused", "delay", "none"]
"""The worst that a violation does to a user, the worst first."""


class Requirement(msgspec.Struct, frozen=True):
    id: str
    level: Literal["MUST", "SHOULD"]
    effect: Effect
    provoked_by_gatord: bool
    """Whether what gatord is known to do can bring a target's violation about."""
    role: Role
    needs: Literal["file", "live", "driven"]
    """What it takes to judge it: a capture file, a connection, or an adapter."""
    chapter: str
    summary: str
    wording: str
    reason: str
    origin: Literal["observed", "gatord", "decision"]
    known: str
    """What real implementations are known to do against it."""


ORIGINS = {
    "observed": "observed in Arm NN",
    "gatord": "enforced by gatord",
    "decision": "a decision of this specification",
}

REQUIREMENTS = {
    each.id: each
    for each in msgspec.json.decode(
        (Path(__file__).parent / "generated/requirements.json").read_bytes(), type=list[Requirement]
    )
}


def requirement_ids(role: Scope) -> list[str]:
    """The id of each requirement of a role, "target", "host" or "both", in the specification's order."""
    return [each.id for each in REQUIREMENTS.values() if role in (each.role, "both")]


def nearest(text: str, among: Iterable[str] = REQUIREMENTS) -> str:
    """The id that someone who typed `text` most likely meant."""
    return get_close_matches(text.upper(), list(among), n=1, cutoff=0)[0]


def matching(option: str, patterns: Iterable[str], role: Scope) -> set[str]:
    """The ids that any of the globs match. Raises UsageError if a glob matches nothing."""
    ids, found = requirement_ids(role), set()
    for pattern in patterns:
        matches = {each for each in ids if fnmatchcase(each, pattern.strip().upper())}
        if not matches:
            whose = "" if role == "both" else f"{role} "
            raise UsageError(
                f"{option} {quoted(pattern)} matches no {whose}requirement. "
                f"The nearest is {nearest(pattern, ids)}, and `pipeprof explain` lists them all."
            )
        found |= matches
    return found


def is_beyond_old_dialects(requirement: str) -> bool:
    """Whether a requirement is about something that the old dialects do differently."""
    metadata = ("T-META-LAYOUT", "T-META-TABLE", "T-META-ENTRIES")
    others = (*metadata, "T-DIR-LAYOUT", "T-CAP-DELTA", "T-SLOW-HOST")
    return requirement.startswith("T-TL-") or requirement in others
