"""The published schema, and the size of a report."""

import json

import jsonschema
import msgspec
import pytest

from pipeprof_ref import wire
from spec.generator.report_schema import generate
from tests.conformance.reports.samples import LATE, hostile_report
from tests.fixtures import recorded
from tests.support import ROOT, pipeprof

SCHEMA = ROOT / "docs/report.schema.json"


@pytest.fixture(scope="module")
def validator():
    schema = json.loads(SCHEMA.read_text())
    jsonschema.Draft202012Validator.check_schema(schema)
    return jsonschema.Draft202012Validator(schema)


def test_the_published_schema_is_current():
    assert generate() == {SCHEMA: SCHEMA.read_text()}


@pytest.mark.parametrize(
    "command",
    [("check", LATE), ("test", "target", "--driven", "--only", "T-ACK-REPEAT", "--examples", 0)],
    ids=["check", "test"],
)
def test_what_a_command_writes_is_valid(command, validator, tmp_path):
    pipeprof(*command, "--json", tmp_path / "report.json")
    written = json.loads((tmp_path / "report.json").read_text())
    assert written["requirements"]
    assert list(validator.iter_errors(written)) == []


def test_the_schema_refuses_what_is_no_report(validator):
    good = json.loads(msgspec.json.encode(hostile_report()))
    passed = good["requirements"][0] | {"verdict": "passed"}
    assert validator.is_valid(good)
    for bad in ({"requirements": []}, good | {"schema": 2}, good | {"requirements": [passed]}):
        assert not validator.is_valid(bad)


def test_100000_violations_give_the_first_few_and_the_count(tmp_path):
    events = [wire.Entity(1 << 63 | number) for number in range(100_000)]
    packets = (wire.TimelineMessages(tuple(events[n : n + 250])) for n in range(0, 100_000, 250))
    (tmp_path / "many.bin").write_bytes(recorded() + b"".join(map(wire.encode, packets)))
    outputs = ["--json", "json", "--junit", "xml", "--html", "html"]
    ran = pipeprof("check", "many.bin", *outputs, cwd=tmp_path)
    results = json.loads((tmp_path / "json").read_text())["requirements"]
    [broken] = [each for each in results if each["id"] == "T-TL-GUID-RANGE"]
    assert (broken["violations"], len(broken["findings"])) == (100_000, 5)
    assert (tmp_path / "json").stat().st_size < 200_000
    for text in (ran.stdout, (tmp_path / "xml").read_text(), (tmp_path / "html").read_text()):
        assert "100,000 times" in text
        assert len(text) < 200_000


@pytest.mark.parametrize("option", ["--json", "--junit", "--html", "--write-baseline"])
def test_an_unwritable_path_is_refused_before_the_run(option, tmp_path, address):
    output, witness = tmp_path / "absent/report", tmp_path / "started"
    ran = pipeprof("test", "target", "--address", address, option, output, "--", "touch", witness)
    assert (ran.returncode, witness.exists()) == (2, False)
    assert f"can't write {output}" in ran.stderr
