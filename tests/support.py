"""Helpers for all tests."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
PIPEPROF = [sys.executable, "-m", "pipeprof_conformance"]


def need(present, reason):
    """Skip a test that needs something absent. CI installs everything, so there it fails."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def pipeprof(*arguments, prefix=(), **options):
    """Run the command to its end, as a user would."""
    command = [*prefix, *PIPEPROF, *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True, timeout=600, **options)
    assert "Traceback" not in result.stderr, result.stderr
    return result
