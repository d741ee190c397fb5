"""Baselines: reading them, holding a run to them, and writing them."""

import tomllib

import pytest

from pipeprof_conformance.judging.conclusion import conclude
from pipeprof_conformance.judging.report import Finding
from pipeprof_conformance.reports.baseline import (
    Baseline,
    BaselineEntry,
    load_baseline,
    render_baseline,
)
from pipeprof_conformance.support.errors import UsageError
from tests.conformance.reports.samples import ESCAPED, HOSTILE, LATE, report, result
from tests.support import ROOT, pipeprof

CLEAN = '[violations.T-HANGUP]\nreason = "It aborts."\nintermittent = true\n'


@pytest.fixture
def load(tmp_path):
    def load(text):
        (tmp_path / "known.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_baseline(tmp_path / "known.toml")

    return load


@pytest.mark.parametrize(
    ("judged", "intermittent", "mark", "status"),
    [
        (result("T-HANGUP", "violated"), False, "known", 0),
        (result("T-HANGUP", "violated"), True, "known", 0),
        (result("T-HANGUP", "held"), False, "stale", 1),
        (result("T-HANGUP", "held"), True, "", 0),
        (result("T-HANGUP", "not_exercised"), False, "", 0),
        (result("T-HANGUP", "inconclusive"), False, "", 2),
        (result("T-ACK-WAIT", "held"), False, "", 0),
        (result("T-ACK-WAIT", "violated"), False, "", 1),
    ],
)
def test_what_an_entry_does_to_a_run(judged, intermittent, mark, status):
    baseline = Baseline({"T-HANGUP": BaselineEntry("It aborts.", intermittent)})
    held_to_it = conclude(
        baseline.applied_to(report(judged, result("T-DIALECT", "held"))), strict=True
    )
    marked, _ = held_to_it.requirements
    assert (marked.baseline, held_to_it.exit_status) == (mark, status)
    assert marked.baseline_reason == ("It aborts." if mark else "")


def test_a_run_that_was_cut_short_makes_nothing_stale(load):
    baseline = Baseline({"T-HANGUP": BaselineEntry("It aborts.")})
    partial = report(result("T-HANGUP", "held"), problems=("interrupted",))
    assert baseline.applied_to(partial) == partial
    assert load(render_baseline(partial, baseline)) == baseline


@pytest.mark.parametrize(
    "text",
    [
        "version = 1\n" + CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "\n\n" + CLEAN.replace("\n", "  \n\n"),
        CLEAN.replace("T-HANGUP", "t-hangup"),
        "VERSION = 1\n" + CLEAN.replace("violations", "Violations").replace("reason", "REASON"),
        '[violations]\n" T-HANGUP" = { reason = """\n  It\n  aborts.\n""", intermittent = true }',
    ],
)
def test_other_spellings_read_as_the_clean_one(load, text):
    assert load(text).entries == {"T-HANGUP": BaselineEntry("It aborts.", intermittent=True)}


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (CLEAN.replace("HANGUP", "HANGPU"), "'T-HANGPU'. The nearest is T-HANGUP"),
        ("version = 2\n[[entries]]", "has version 2.*[Uu]pgrade"),
        ('version = "1"', "expected a version"),
        ("[violations.T-HANGUP]", "T-HANGUP.*missing.*reason"),
        ('[violations.T-HANGUP]\nreason = " "', "T-HANGUP has an empty reason"),
        (CLEAN.replace("intermittent", "flaky"), "T-HANGUP.*flaky"),
        (CLEAN.replace("true", '"yes"'), "T-HANGUP.*intermittent"),
        (CLEAN + CLEAN.lower(), "'t-hangup' twice"),
        (CLEAN.replace("violations.", ""), "'t-hangup' is neither"),
        ('violations = ["T-HANGUP"]', "isn't a table"),
        ("\nT-HANGUP\n", "isn't TOML.*line 2"),
        (CLEAN.encode("utf-16"), "isn't UTF-8"),
    ],
)
def test_a_mistake_is_named_with_its_file(load, text, complaint):
    with pytest.raises(UsageError, match=f"known.toml.*{complaint}"):
        load(text)


def test_rewriting_keeps_what_the_run_does_not_disprove(load):
    kept = {
        "T-HANGUP": BaselineEntry("Still so."),
        "T-READ-BURST": BaselineEntry("Now and then.", intermittent=True),
        "T-SLOW-HOST": BaselineEntry("Not exercised."),
        "H-ACK": BaselineEntry("Not in this run."),
    }
    run = report(
        result("T-HANGUP", "violated"),
        result("T-READ-BURST", "held"),
        result("T-SLOW-HOST", "not_exercised"),
        result("T-READ-SPLIT", "held"),
        result("T-ACK-WAIT", "violated", findings=(Finding(HOSTILE),)),
    )
    text = render_baseline(run, Baseline(kept | {"T-READ-SPLIT": BaselineEntry("Fixed since.")}))
    assert load(text).entries == kept | {"T-ACK-WAIT": BaselineEntry(ESCAPED)}
    assert tomllib.loads(text)["version"] == 1


@pytest.mark.parametrize(
    "text",
    [
        '[violations]\nT-HANGUP = {reason = "Stale."}\nH-ACK = {reason = "Mine."}',
        'violations = {T-HANGUP = {reason = "Stale."}, H-ACK = {reason = "Mine."}}',
        'violations.T-HANGUP.reason = "Stale."\nviolations.H-ACK.reason = "Mine."\nversion = 1',
    ],
)
def test_any_form_of_toml_is_brought_up_to_date(load, text):
    run = report(result("T-HANGUP", "held"), result("T-ACK-WAIT", "violated"))
    assert load(render_baseline(run, load(text))).entries.keys() == {"H-ACK", "T-ACK-WAIT"}


def test_a_baseline_is_brought_up_to_date_in_place(tmp_path):
    path = tmp_path / "known.toml"
    path.write_text('[violations.T-TL-ONE-PARENT]\nreason = "Mine."\n')
    options = ["--strict", "--baseline", path]
    assert pipeprof("check", LATE, *options, "--write-baseline", path).returncode == 1
    ran = pipeprof("check", LATE, *options)
    assert (ran.returncode, "Mine." in ran.stdout) == (0, True)
    assert pipeprof("check", LATE, *options, "--json", path).returncode == 2
    assert set(load_baseline(path).entries) == {"T-TL-ONE-PARENT", "T-TL-DIRECTORY-LENGTH"}


def test_the_shipped_baseline_covers_arm_nns_capture():
    baseline = ROOT / "conformance/baselines/armnn-20.08.toml"
    options = ("--strict", "--baseline", baseline, "--skip", "T-TL-SINGLE")  # It loads one model.
    assert pipeprof("check", LATE, *options).returncode == 0
