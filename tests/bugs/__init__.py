"""Bugs for `minimal_target.c`, written from the specification with no sight of the rules."""

import tomllib
from pathlib import Path

from tests.support import ROOT

SOURCE = ROOT / "conformance/adapters/minimal_target.c"
BUGS = tomllib.loads(Path(__file__).with_name("bugs.toml").read_text())["bug"]


def planted(bug):
    """The C source with this one bug in it."""
    source = SOURCE.read_text()
    assert source.count(bug["old"]) == 1, f"{bug['name']} no longer fits {SOURCE.name}"
    return source.replace(bug["old"], bug["new"])
