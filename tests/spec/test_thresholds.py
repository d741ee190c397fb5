"""The numbers that decide verdicts stand in one table."""

import ast

from pipeprof_conformance.model import thresholds
from tests.support import ROOT

SUITE = ROOT / "conformance/pipeprof_conformance"
JUDGES = (
    "*/rules/*.py",
    "*/trace/*.py",
    "*/attribution.py",
    "*/passive.py",
    "*/stressors.py",
    "judging/policy.py",
)


def is_a_threshold(node):
    """A fraction, or a number of seconds or milliseconds."""
    if isinstance(node, ast.BinOp) and getattr(node.right, "id", "") in ("SECOND", "MILLISECOND"):
        return isinstance(node.left, ast.Constant)
    return isinstance(node, ast.Constant) and isinstance(node.value, float) and node.value != 0


def test_what_judges_has_no_time_or_fraction_of_its_own():
    paths = [path for pattern in JUDGES for path in SUITE.glob(pattern)]
    nodes = [(path, node) for path in paths for node in ast.walk(ast.parse(path.read_text()))]
    assert nodes and [(path, node.lineno) for path, node in nodes if is_a_threshold(node)] == []


def test_every_threshold_is_used():
    trees = (ast.parse(e.read_text()) for e in SUITE.rglob("*.py") if e.name != "thresholds.py")
    used = {node.id for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Name)}
    assert set(filter(str.isupper, vars(thresholds))) <= used
