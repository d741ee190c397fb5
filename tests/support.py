"""Helpers for all tests."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
MANUAL = sorted([*ROOT.glob("docs/*.md"), *ROOT.glob("docs/reference/*.md")])
PIPEPROF = [sys.executable, "-m", "pipeprof_conformance"]


def need(present, reason):
    """Skip a test that needs something absent. CI installs everything, so there it fails."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def built_on_armnn(target):
    """The path of one of the Makefile's programs that need Arm NN, which one test at a time builds."""
    need(Path("/usr/include/armnn/ArmNN.hpp").exists(), "Arm NN is absent: install libarmnn-dev")
    need(shutil.which("g++"), "g++ is absent")
    lock = ROOT / "build" / f"{Path(target).name}.lock"
    lock.parent.mkdir(exist_ok=True)
    subprocess.run(["flock", lock, "make", "-s", target], cwd=ROOT, check=True)
    return ROOT / target


def pipeprof(*arguments, prefix=(), **options):
    """Run the command to its end, as a user would."""
    command = [*prefix, *PIPEPROF, *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True, timeout=600, **options)
    assert "Traceback" not in result.stderr, result.stderr
    return result
