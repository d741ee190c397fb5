"""The places in the reference that name a requirement, and so claim to meet it."""

import ast
from collections import defaultdict
from functools import cache

from . import ROOT
from .requirements import ID

_Definition = ast.ClassDef | ast.FunctionDef


@cache
def places() -> dict[str, list[str]]:
    """By requirement id, a link from `spec/` for each function, class or file that names it."""
    found: defaultdict[str, list[str]] = defaultdict(list)
    for path in sorted((ROOT / "pipeprof_ref").rglob("*.py")):
        if "_generated" in path.parts:
            continue
        source = path.read_text()
        definitions = [
            each for each in ast.walk(ast.parse(source)) if isinstance(each, _Definition)
        ]
        for number, line in enumerate(source.splitlines(), 1):
            for id_ in ID.findall(line):
                around = (e.name for e in definitions if e.lineno <= number <= (e.end_lineno or 0))
                link = f"[`{'.'.join(around) or path.name}`](../{path.relative_to(ROOT)})"
                found[id_] += [link] * (link not in found[id_])
    return dict(found)
