"""One report on a target and its host."""

import json
from xml.etree import ElementTree

import jsonschema
import pytest

from pipeprof_conformance.host.faults import HOST_FAULTS
from pipeprof_conformance.judging.results import report_of
from pipeprof_conformance.library.provenance import Origin
from pipeprof_conformance.library.reporting import Reporter
from pipeprof_conformance.reports import terminal
from pipeprof_conformance.reports.stored import load_report
from pipeprof_conformance.support.errors import UsageError
from pipeprof_conformance.target.faults import TARGET_FAULTS
from tests.suite import host_run, probed, target_run, violated
from tests.support import ROOT


@pytest.fixture(scope="module")
def trials():
    target = probed(target_run(TARGET_FAULTS["version-2"].build))
    return target.trials + probed(host_run(HOST_FAULTS["selects-an-undeclared-uid"])).trials


def finished(trials, **options):
    reporter = Reporter(options, "both", origin=Origin("check", options))
    return reporter.finish(report_of(trials, "both", reporter.selected, is_live=True))


def test_every_format_has_both_ends(trials, tmp_path, capsys):
    files = {name: tmp_path / name for name in ("json", "junit", "html", "write_baseline")}
    report = finished(trials, strict=True, **files)
    assert violated(report) == {"T-META-VERSION", "H-SELECT-KNOWN"}
    terminal.show(report)
    for text in (capsys.readouterr().out, *(path.read_text() for path in files.values())):
        assert all(id_ in text for id_ in violated(report))
    written = json.loads(files["json"].read_text())
    assert (written["schema"], written["role"]) == (2, "both")
    assert list(written["statement"]) == ["counters", "timeline", "host"]
    jsonschema.validate(written, json.loads((ROOT / "docs/report.schema.json").read_text()))
    assert load_report(files["json"]) == report
    groups = {case.get("classname") for case in ElementTree.parse(files["junit"]).iter("testcase")}
    assert {group.split(".")[1] for group in groups} == {"target", "host"}
    assert finished(trials, strict=True, baseline=files["write_baseline"]).exit_status != 1


def test_filters_take_the_ids_of_either_end(trials):
    report = finished(trials, only=["H-SELECT-*", "T-META-V*"])
    assert set(report.verdicts) == {"T-META-VERSION", "H-SELECT-KNOWN"}
    with pytest.raises(UsageError, match="matches no requirement"):
        finished(trials, only="X-*")
