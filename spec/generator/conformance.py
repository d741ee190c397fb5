"""The specification's version, classes and options, from conformance.yaml."""

from fnmatch import fnmatchcase
from functools import cache
from typing import Any

import yaml

from . import SPEC
from .markdown import code, table
from .requirements import by_id, linked


@cache
def resolved() -> dict[str, Any]:
    """The file's contents, with ids in place of its globs, and a target's classes first."""
    source: dict[str, Any] = yaml.safe_load((SPEC / "conformance.yaml").read_text())
    left = list(by_id())
    for each in source["classes"]:
        each["requirements"] = _matching(each["requirements"], left)
        left = [id_ for id_ in left if id_ not in each["requirements"]]
    source["classes"].sort(key=lambda each: (each["role"] != "target", each["name"]))
    for each in source["options"]:
        each["requirements"] = _musts(_matching(each["requirements"], list(by_id())))
    return source


def _matching(globs: list[str], ids: list[str]) -> list[str]:
    return [id_ for id_ in ids if any(fnmatchcase(id_, glob) for glob in globs)]


def _musts(ids: list[str]) -> list[str]:
    return [id_ for id_ in ids if by_id()[id_]["level"] == "MUST"]


def version() -> str:
    return (
        f"This is **version {resolved()['version']}** of the specification. Every report names it."
    )


def classes() -> str:
    return table(
        ("Class", "Role", "Is", "Its MUSTs"),
        (
            (code([each["name"]]), each["role"], each["summary"], _links(each["requirements"]))
            for each in resolved()["classes"]
        ),
    )


def options() -> str:
    return table(
        ("If the target", "These needn't hold"),
        ((each["lack"], _links(each["requirements"])) for each in resolved()["options"]),
    )


def effects() -> str:
    return table(
        ("Effect", "Means that"), ((code([e]), t) for e, t in resolved()["effects"].items())
    )


def limits() -> str:
    return "\n".join(f"- {each}" for each in resolved()["limits"])


def _links(ids: list[str]) -> str:
    return linked(", ".join(_musts(ids)))
