"""Fills the generated regions of the chapters.

A region lies between `<!-- generated: KIND ARGUMENT... -->` and `<!-- end -->`, each on a line of
its own. KIND names the function that writes it.
"""

import re
from collections.abc import Callable
from functools import partial

from . import (
    SPEC,
    Files,
    behaviour,
    checks,
    conformance,
    examples,
    implementations,
    layouts,
    reference,
    requirements,
    thresholds,
)

_REGION = re.compile(r"^(<!-- generated: ([^\n]+) -->\n).*?^(<!-- end -->)$", re.M | re.S)

_KINDS: dict[str, Callable[..., str]] = {
    "layout": layouts.layout,
    "recorded": examples.recorded,
    "encoded": examples.encoded,
    "requirements": partial(requirements.wording, reference.places()),
    "departures": implementations.departures,
    "other-departures": implementations.other_departures,
    "version": conformance.version,
    "classes": conformance.classes,
    "options": conformance.options,
    "effects": conformance.effects,
    "causes": implementations.causes,
    "limits": conformance.limits,
    "thresholds": thresholds.as_table,
    "glossary": behaviour.glossary,
    "rules": behaviour.rules,
    "properties": checks.properties,
    "searches": checks.searches,
    "state-diagram": behaviour.state_diagram,
}


def fill(text: str) -> str:
    """`text` with each of its regions written afresh."""

    def region(match: re.Match[str]) -> str:
        kind, *arguments = match[2].split()
        return f"{match[1]}{_KINDS[kind](*arguments)}\n{match[3]}"

    return _REGION.sub(region, text)


def generate() -> Files:
    texts = {path: path.read_text() for path in sorted(SPEC.glob("*.md"))}
    return {path: fill(text) for path, text in texts.items() if _REGION.search(text)}
