"""`pipeprof summary` and `pipeprof export`, as a user runs them."""

import csv
import json

import pytest

from tests.conformance.tools.profiles.streams import encoded
from tests.fixtures import FIXTURES, recorded
from tests.reference.wire.bytes_by_hand import old_counter_directory
from tests.support import pipeprof

REAL = FIXTURES / "armnn-20.08.target.bin"


@pytest.fixture
def file(tmp_path):
    return tmp_path / "run.bin"


def test_summary_in_all_three_forms(tmp_path):
    result = pipeprof("summary", REAL, "--csv", "s.csv", "--json", "s.json", cwd=tmp_path)
    assert (result.returncode, result.stderr) == (0, "")
    assert all(text in result.stdout for text in ("5 inferences", "layer2", "Inferences run"))
    layers = json.loads((tmp_path / "s.json").read_text())["networks"][0]["layers"]
    rows = csv.DictReader((tmp_path / "s.csv").read_text().splitlines())
    assert [(row["name"], int(row["total"])) for row in rows if row["kind"] == "layer"] == [
        (layer["name"], layer["time_ns"]["total"]) for layer in layers
    ]


def test_a_cut_capture_is_exported_up_to_the_cut(file, tmp_path):
    file.write_bytes(recorded()[:-400])
    result = pipeprof("export", file, "-o", tmp_path / "trace.json")
    trace = json.loads((tmp_path / "trace.json").read_text())
    assert result.returncode == 0
    assert "warning: The capture is cut off at byte" in result.stderr
    assert [event["name"] for event in trace["traceEvents"]].count("inference") == 4


@pytest.mark.parametrize("command", [["summary"], ["export", "-o", "trace.json"]])
def test_an_old_dialect_is_refused_by_name(command, file, tmp_path):
    file.write_bytes(encoded() + old_counter_directory("20.02"))
    result = pipeprof(*command, file, cwd=tmp_path)
    assert (result.returncode, list(tmp_path.iterdir())) == (2, [file])
    assert "old dialect 20.02" in result.stderr


def test_an_unwritable_output_is_refused_before_the_capture_is_read(tmp_path):
    result = pipeprof("summary", "absent.bin", "--csv", "no/folder.csv", cwd=tmp_path)
    assert result.returncode == 2
    assert "can't write no/folder.csv" in result.stderr


def test_the_capture_is_never_overwritten(file):
    file.write_bytes(recorded())
    assert pipeprof("export", file, "-o", file).returncode == 2
    assert file.read_bytes() == recorded()


def test_with_nothing_to_export_it_says_why(file, tmp_path):
    file.write_bytes(encoded())
    result = pipeprof("export", file, "-o", tmp_path / "trace.json")
    assert result.returncode == 2
    assert "the timeline was never on" in result.stderr
