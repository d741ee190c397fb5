"""The terms and the packet types that `pipeprof explain` knows, from the tables that define them."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from . import ROOT, SPEC
from .layouts import fields_of
from .parsers import formats

_TERMS = ((SPEC / "overview.md", "Terms"), (ROOT / "docs/reference/glossary.md", "The suite"))


def entries() -> dict[str, list[dict[str, Any]]]:
    terms = [
        {"names": [term.lower(), *_bold(meaning)], "term": term, "meaning": _plain(meaning)}
        for path, heading in _TERMS
        for term, meaning in _rows(path, heading)
    ]
    return {"terms": terms, "packets": list(_packets())}


def _packets() -> Iterator[dict[str, Any]]:
    for number, word, name, sender, meaning, body in _rows(
        SPEC / "transport-and-framing.md", "Packet types"
    ):
        format_name = name.split("`")[1]
        has_body = format_name in formats()
        yield {
            "number": number,
            "type_word": _plain(word),
            "name": _plain(name).replace(", ", "_"),
            "sender": sender,
            "meaning": _plain(meaning),
            "fields": [list(map(_plain, e)) for e in fields_of(format_name)] if has_body else [],
            "page": re.sub(r".*\((.*)\)", r"\1", body) if has_body else "lifecycle.md",
        }


def _rows(path: Path, heading: str) -> list[list[str]]:
    """The cells of the first table under a heading, without the table's head."""
    section = path.read_text().partition(f"\n## {heading}\n")[2].partition("\n## ")[0]
    rows = [line.strip("| ").split(" | ") for line in section.splitlines() if line.startswith("|")]
    if not rows:
        raise SystemExit(f"{path.name} has no table under the heading {heading!r}")
    return rows[2:]


def _bold(text: str) -> list[str]:
    """The further terms that a meaning defines."""
    return re.findall(r"\*\*(.+?)\*\*", text.lower())


def _plain(markdown: str) -> str:
    return re.sub(r"\[(.*?)\]\(.*?\)", r"\1", markdown).replace("**", "").replace("`", "")
