"""Bugs for `minimal_target.c`, written from the specification with no sight of the rules."""

import tomllib
from pathlib import Path

from tests.support import ROOT

SOURCE = ROOT / "conformance/adapters/minimal_target.c"
BUGS = [
    bug | {"name": f"{path.stem}-{bug['name']}"}
    for path in sorted(Path(__file__).parent.glob("set-*.toml"))
    for bug in tomllib.loads(path.read_text())["bug"]
]
"""Each has `old` and `new` text, and the ids that `fits` a report of it, which are model-labelled."""


def planted(bug):
    """The C source with this one bug in it."""
    source = SOURCE.read_text()
    assert source.count(bug["old"]) == 1, f"{bug['name']} no longer fits {SOURCE.name}"
    return source.replace(bug["old"], bug["new"])
