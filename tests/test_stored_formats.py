"""What a release stored opens in every later one. The files in fixtures/stored never change."""

import pytest

from tests.support import ROOT, pipeprof

VERSIONS = [ROOT / "tests/fixtures/stored/v1"]
BROKEN = {"target": "T-SEL-DISTINCT", "host": "H-READ-UNKNOWN"}
# The target in these files describes Arm NN's five counters in words of its own.
ALSO_BROKEN = {"target": ["T-DIR-RUNTIME"], "host": []}


@pytest.fixture(params=VERSIONS, ids=lambda folder: folder.name)
def stored(request):
    return request.param


@pytest.mark.parametrize("role", BROKEN)
def test_a_transcript_still_shows_its_violation(stored, role):
    result = pipeprof("check", "--strict", stored / f"{role}-transcript.jsonl")
    assert f"Violated: {', '.join([BROKEN[role], *ALSO_BROKEN[role]])}." in result.stdout


@pytest.mark.parametrize("role", BROKEN)
def test_a_failure_still_replays_and_the_reference_passes_it(stored, role):
    result = pipeprof(
        "replay", "--strict", "--require", BROKEN[role], stored / f"{role}-failure.json"
    )
    assert result.returncode == 0, result.stdout + result.stderr


def test_a_baseline_still_excuses_its_violation(stored):
    baseline = ("--baseline", stored / "baseline.toml", "--only", BROKEN["target"])
    assert (
        pipeprof("check", "--strict", *baseline, stored / "target-transcript.jsonl").returncode == 0
    )


def test_a_transcript_of_watch_still_shows_both_ends_violations():
    result = pipeprof("check", "--strict", ROOT / "tests/fixtures/stored/v2/watch-transcript.jsonl")
    assert "Violated: T-META-PID, H-SELECT-KNOWN." in result.stdout


def test_a_report_still_compares(stored, tmp_path):
    pipeprof("check", stored / "target-transcript.jsonl", "--json", tmp_path / "today.json")
    result = pipeprof("compare", stored / "report.json", tmp_path / "today.json")
    assert result.returncode == 0, result.stderr
    assert BROKEN["target"] in result.stdout


def test_a_report_on_both_ends_still_compares():
    old, both = (ROOT / "tests/fixtures/stored" / each / "report.json" for each in ("v1", "v2"))
    result = pipeprof("compare", old, both)
    assert result.returncode == 0, result.stderr
    assert "H-SELECT-KNOWN" in result.stdout
