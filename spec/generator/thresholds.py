"""The numbers that decide verdicts, from thresholds.yaml: as constants, and as a table."""

import yaml

from . import ROOT, SPEC, Files
from .markdown import table
from .requirements import linked

_MODULE = ROOT / "conformance/pipeprof_conformance/model/thresholds.py"
_HEAD = '''"""Every number that decides a verdict. Times are in nanoseconds.

`make spec` generates this file from spec/thresholds.yaml.
"""
'''
_NANOSECONDS = {"s": 10**9, "ms": 10**6}


def _groups() -> dict[str, dict[str, tuple[str | float, str]]]:
    return dict(yaml.safe_load((SPEC / "thresholds.yaml").read_text()))


def _literal(value: str | float) -> str:
    if isinstance(value, str):
        number, unit = value.split()
        value = int(number) * _NANOSECONDS[unit]
    return f"{value:_}"


def generate() -> Files:
    lines = [_HEAD]
    for title, entries in _groups().items():
        lines.append(f"# {title}.\n")
        lines += (
            f'{name} = {_literal(value)}\n"""{text}"""' for name, (value, text) in entries.items()
        )
        lines.append("")
    return {_MODULE: "\n".join(lines)}


def as_table() -> str:
    rows = []
    for title, entries in _groups().items():
        rows.append((f"**{title}**", "", ""))
        for name, (value, text) in entries.items():
            rows.append(
                (f"`{name}`", value if isinstance(value, str) else f"{value:,}", linked(text))
            )
    return table(("Name", "Value", "Is"), rows)
