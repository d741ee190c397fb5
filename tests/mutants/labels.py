"""The labels of surviving mutants, which are kept in labels.toml."""

import tomllib
from pathlib import Path

import tomli_w

KINDS = {
    "no_change": "no change on the wire",
    "legal": "a change that the specification allows",
    "miss": "a miss",
}

_FILE = Path(__file__).with_name("labels.toml")
_HEADING = """\
# Why each of these mutants survives the conformance suite. All are model-labelled.
# `python -m tests.mutants --label KIND REASON --only ID...` adds to this file.

"""


def read_labels():
    """By a mutant's key, its `kind` and the `reason` for that."""
    return tomllib.loads(_FILE.read_text())


def write_labels(labels):
    _FILE.write_text(_HEADING + tomli_w.dumps(dict(sorted(labels.items()))))
