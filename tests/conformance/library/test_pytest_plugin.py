"""The plugin, in a pytest of a user's own. tests/interop runs its example on Arm NN."""

import subprocess
import sys

import pytest

from tests.support import PIPEPROF

HEAD = """
from pipeprof_conformance import Case
from pipeprof_conformance.pytest_plugin import requirement_tests
from pipeprof_conformance.target.steps import *
"""


@pytest.fixture
def pytest_on(tmp_path):
    def run(source, *options):
        (tmp_path / "test_it.py").write_text(source)
        command = [sys.executable, "-m", "pytest", "-q", "-rA", *options]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout

    return run


def faulty(fault, tmp_path):
    """A target that adds a line to the file `starts` each time that it is started."""
    return [
        "sh",
        "-c",
        f'echo >>{tmp_path}/starts; exec "$@"',
        "sh",
        *PIPEPROF,
        "target",
        "--fault",
        fault,
    ]


@pytest.mark.parametrize(
    ("more", "summary"),
    [
        ("", "2 passed, 1 xfailed"),
        ("strict=True", "1 failed, 2 passed"),
        ("strict=True, baseline='known.toml'", "2 passed, 1 xfailed"),
    ],
)
def test_a_should_is_treated_as_the_command_treats_it(more, summary, pytest_on, tmp_path, address):
    (tmp_path / "known.toml").write_text('[violations.T-META-PID]\nreason = "Known."\n')
    options = f"only='T-META-PID,T-META-MAGIC', cases='handshake', address={address!r}, {more}"
    test = f"test_it = requirement_tests('target', {faulty('pid-0', tmp_path)}, {options})"
    output = pytest_on(HEAD + test)
    assert summary in output.splitlines()[-1], output
    assert "PASSED test_it.py::test_it[T-META-MAGIC]" in output


def test_all_workers_share_one_run(pytest_on, tmp_path, address):
    options = f"only='T-META-*', cases='handshake', address={address!r}, progress=note"
    note = "def note(stage):\n    print(stage, file=open('stages', 'a'), flush=True)\n"
    test = f"test_it = requirement_tests('target', {[*PIPEPROF, 'target']}, {options})"
    output = pytest_on(HEAD + note + test, "-n", "2", "--dist", "each")
    assert "passed" in output and "failed" not in output, output
    assert (tmp_path / "stages").read_text().count("case 1: handshake") == 1


def test_a_subject_that_never_starts_fails_the_run_and_passes_nothing(pytest_on, address):
    test = f"test_it = requirement_tests('target', ['false'], only='T-META-*', address={address!r})"
    output = pytest_on(HEAD + test)
    assert "1 failed, 9 skipped" in output
    assert "before it connected" in output


def test_a_case_of_ones_own_fails_on_its_assertion_and_on_a_violation(pytest_on, tmp_path, address):
    source = f"""
CASE = Case("mine", [send(Ack()), send(Select(20_000, (4,))), Tell("load 1"), Tell("infer 3"),
                     Barrier(), Await("samples", 3)])
def test_right(pipeprof):
    assert pipeprof.run_case(CASE, driven=True).total("Inferences run") == 3
def test_wrong(pipeprof):
    assert pipeprof.run_case(CASE, driven=True).total("Inferences run") == 4
def test_violated(pipeprof):
    pipeprof.run_case(Case("ack", [send(Ack())]), {faulty("version-2", tmp_path)}, address={address!r})
"""
    output = pytest_on(HEAD + source)
    assert "2 failed, 1 passed" in output, output
    assert "assert 3 == 4" in output
    assert "T-META-VERSION: Expected major version 1" in output


def test_other_projects_load_next_to_nothing(pytest_on):
    source = """
import sys
def test_modules():
    ours = {name for name in sys.modules if name.startswith(("pipeprof", "msgspec", "numpy"))}
    assert ours == {"pipeprof_conformance", "pipeprof_conformance.pytest_plugin"}
"""
    assert "1 passed" in pytest_on(source)
