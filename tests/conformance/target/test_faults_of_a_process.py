"""`pipeprof target --fault`, as a process on a real socket."""

import json

import pytest

from pipeprof_conformance.target.faults import TARGET_FAULTS, TARGET_VARIANTS
from tests.support import PIPEPROF, pipeprof


def verdicts(tmp_path, address, only, *target_arguments, cases=()):
    report = tmp_path / "report.json"
    pipeprof(
        *("test", "target", "--driven", "--examples", 0, "--address", address, "--json", report),
        *("--time-scale", 3, "--jobs", 2),  # On a loaded machine, merely starting takes seconds.
        *(word for id_ in only for word in ("--only", id_)),
        *(word for case in cases for word in ("--cases", case)),
        *("--", *PIPEPROF, "target", "--driven", *target_arguments),
    )
    return {each["id"]: each["verdict"] for each in json.loads(report.read_text())["requirements"]}


@pytest.mark.parametrize(
    "name",
    ["dies-of-sigpipe", *(each.name for each in TARGET_FAULTS.values() if each.needs_process)],
)
def test_a_fault_of_the_process_gives_its_violations(tmp_path, address, name):
    violates = TARGET_FAULTS[name].violates
    cases = ("hang-up", "hang-up-with-bytes-unread", "half-close", "exit-in-a-long-period")
    cases = cases[-1:] if name == "never-exits" else cases  # Each of its tries takes 30 s.
    found = verdicts(tmp_path, address, {"T-HANGUP", *violates}, "--fault", name, cases=cases)
    assert {id_ for id_, verdict in found.items() if verdict == "violated"} == violates


def test_a_fault_works_in_the_other_byte_order(tmp_path, address):
    arguments = ("--fault", "name-offsets-in-words", "--byte-order", "big")
    found = verdicts(tmp_path, address, ["T-DIR-LAYOUT", "T-META-MAGIC"], *arguments)
    assert found == {"T-META-MAGIC": "held", "T-DIR-LAYOUT": "violated"}


def test_the_list_has_every_fault_and_variant():
    result = pipeprof("target", "--fault", "list")
    lines = dict(line.split(maxsplit=1) for line in result.stdout.splitlines())
    assert result.returncode == 0
    assert lines.keys() >= {*TARGET_FAULTS, *TARGET_VARIANTS}
    assert lines["running-totals"].startswith("T-CAP-DELTA: ")
    assert lines["big-endian"].startswith("legal: ")


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["--fault", "runing-total"], "The nearest is running-totals"),
        (["--fault", "T-META-PID"], "The nearest is pid-0"),
        (["--fault", "big-endian", "--byte-order", "little"], "contradicts --byte-order little"),
    ],
)
def test_a_wrong_fault_is_refused(address, arguments, complaint):
    result = pipeprof("target", "--address", address, *arguments)
    assert result.returncode == 2
    assert complaint in result.stderr


@pytest.mark.parametrize("role", ["target", "host"])
def test_a_faulty_end_starts_without_numpy(role):
    """The suite starts it once for each try, and importing NumPy would double that time."""
    imports = pipeprof(role, "--fault", "list", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert f"pipeprof_conformance.{role}.faults" in imports
    assert "numpy" not in imports
