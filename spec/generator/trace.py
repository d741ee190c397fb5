"""The trace from each requirement to its chapter, rule, cases and planted faults."""

import inspect
from collections.abc import Iterable
from pathlib import Path

from pipeprof_conformance.host import rules as host
from pipeprof_conformance.host.cases import CASES as HOST_CASES
from pipeprof_conformance.host.faults import HOST_FAULTS
from pipeprof_conformance.target import attribution, rules
from pipeprof_conformance.target.cases import CASES
from pipeprof_conformance.target.faults import SEQUENCE_FAULTS, TARGET_FAULTS

from . import ROOT, SPEC, Files
from .markdown import table
from .reference import places
from .requirements import by_id, file_of, linked

_INTRODUCTION = """\
# Trace

Each requirement, with the places in the reference that meet it, the rule that judges it, the cases that
provoke it, and the planted faults that show that it can fail. `pipeprof target --fault NAME` and
`pipeprof host --fault NAME` run a fault. `make spec` writes this page, and fails if any cell would be empty.
"""
_FAULTS = [
    *((name, each.violates) for name, each in (TARGET_FAULTS | SEQUENCE_FAULTS).items()),
    *((name, each.violates) for name, each in HOST_FAULTS.items()),
]


def generate() -> Files:
    rows = {id_: _row(id_) for id_ in by_id()}
    titles = ("Requirement", "Chapter", "Reference", "Rule", "Cases", "Planted faults")
    gaps = [
        f"{id_} has no entry under {title}"
        for id_, row in rows.items()
        for title, cell in zip(titles, row, strict=True)
        if not cell
    ]
    named = {id_ for id_, _ in (*rules.RULES, *host.RULES)}
    named.update(id_ for each in (*CASES, *HOST_CASES) for id_ in each.aims)
    named.update(id_ for _, violates in _FAULTS for id_ in violates)
    named.update(places())
    gaps += [
        f"{id_} is named in the code, and isn't in requirements.yaml"
        for id_ in sorted(named - rows.keys())
    ]
    if gaps:
        raise SystemExit("\n".join(gaps))
    return {SPEC / "trace.md": f"{_INTRODUCTION}\n{table(titles, rows.values())}\n"}


def _row(id_: str) -> tuple[str, ...]:
    chapter = by_id()[id_]["chapter"]
    has_wording = f"### {id_}\n" in (SPEC / file_of(chapter)).read_text()
    checks: list[object] = [check for each, check in (*rules.RULES, *host.RULES) if each == id_]
    checks += [attribution.attribute] * (id_ in attribution.JUDGED_HERE)
    cases = [each.name for each in CASES if id_ in each.aims]
    cases += [each.name for each in HOST_CASES if id_ in each.aims]
    faults = [name for name, violates in _FAULTS if id_ in violates]
    return (
        linked(id_),
        f"[{chapter}]({file_of(chapter)})" * has_wording,
        ", ".join(places().get(id_, ())),
        ", ".join(map(_source_link, checks)),
        _names(cases),
        _names(faults),
    )


def _source_link(function: object) -> str:
    assert inspect.isfunction(function)
    path = Path(inspect.getfile(function)).resolve().relative_to(ROOT)
    return f"[`{function.__name__}`](../{path})"


def _names(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)
