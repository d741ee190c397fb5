"""No output destroys data, and `-` is standard output."""

import json
import shutil
import subprocess
import tomllib

import pytest

import pipeprof_conformance as suite
from pipeprof_conformance.judging.inputs import load_transcript
from pipeprof_conformance.judging.outputs import check_outputs
from pipeprof_conformance.reports.baseline import load_baseline
from tests.conformance.reports.samples import LATE
from tests.fixtures import FIXTURES
from tests.support import PIPEPROF, ROOT, pipeprof

CAPTURE = FIXTURES / "armnn-20.08.target.bin"
BASELINE = ROOT / "conformance/baselines/armnn-20.08.toml"
STORED = FIXTURES / "stored"
TRANSCRIPT = min(STORED.rglob("*.jsonl"))


@pytest.mark.parametrize(
    "arguments",
    [
        ("summary", "--json"),
        ("summary", "--csv"),
        ("export", "-o"),
        ("check", "--json"),
        ("check", "--write-baseline"),
        ("compare", "--html"),
    ],
    ids=" ".join,
)
def test_a_glob_after_an_output_option_replaces_no_capture(arguments, tmp_path):
    files = [shutil.copyfile(CAPTURE, tmp_path / name) for name in ("run.bin", "run.bin.2")]
    ran = pipeprof(*arguments, *files)
    assert (ran.returncode, files[0].read_bytes()) == (2, CAPTURE.read_bytes())
    assert "run.bin holds a capture" in ran.stderr
    assert "--force" in ran.stderr


@pytest.mark.parametrize("file", sorted(e for e in STORED.rglob("*.*")), ids=lambda e: e.name)
def test_of_the_stored_files_only_reports_and_summaries_are_replaceable(file, tmp_path):
    copy = shutil.copyfile(file, tmp_path / "out")
    check_outputs([copy], [], force=True)
    if file.suffix == ".csv" or (
        file.suffix == ".json" and "schema" in json.loads(file.read_text())
    ):
        check_outputs([copy], [], force=False)
    else:
        with pytest.raises(suite.UsageError, match="out holds a"):
            check_outputs([copy], [], force=False)


@pytest.mark.parametrize(
    "arguments", [("summary", "--json"), ("export", "-o"), ("check", "--html")]
)
def test_an_earlier_result_is_replaced_and_with_force_even_the_input(arguments, tmp_path):
    file = shutil.copyfile(CAPTURE, tmp_path / "run.bin")
    assert pipeprof(*arguments, file, file, "--force").returncode == 0
    earlier = file.read_text()
    pipeprof(*arguments, file, LATE)
    assert file.read_text() != earlier


def test_a_file_in_the_command_is_an_input(tmp_path):
    (script := tmp_path / "app.sh").write_text("exit 0\n")
    with pytest.raises(suite.UsageError, match="also an input"):
        suite.run_target(["sh", script], json=script)


@pytest.mark.parametrize(
    ("arguments", "key"),
    [
        (("summary", "--json"), "networks"),
        (("export", "-o"), "traceEvents"),
        (("check", "--json"), "statement"),
    ],
)
def test_a_dash_gets_standard_output_to_itself(arguments, key, tmp_path):
    command = [*PIPEPROF, *arguments, "-", "-"]
    ran = subprocess.run(command, input=CAPTURE.read_bytes(), capture_output=True, cwd=tmp_path)
    assert key in json.loads(ran.stdout)
    assert (ran.returncode, bool(ran.stderr), list(tmp_path.iterdir())) == (0, True, [])


def test_two_outputs_cant_share_a_file():
    ran = pipeprof("summary", CAPTURE, "--json", "-", "--csv", "-", "--force")
    assert (ran.returncode, ran.stdout, "two outputs" in ran.stderr) == (2, "", True)


@pytest.mark.parametrize("force", [[], ["--force"]], ids=["by default", "forced"])
def test_a_watch_with_no_target_leaves_the_old_transcript(force, address, tmp_path):
    old = shutil.copyfile(TRANSCRIPT, tmp_path / "session.jsonl")
    where = ("--address", address, "--to", f"{address}-host")
    ran = pipeprof("watch", *where, "-o", old, *force, "--duration", "10ms")
    assert (ran.returncode, old.read_bytes()) == (2, TRANSCRIPT.read_bytes())
    assert ("no target connected" if force else "holds a transcript") in ran.stderr


def test_a_folder_holds_the_transcripts_of_one_run(tmp_path):
    old = shutil.copyfile(TRANSCRIPT, tmp_path / "900-old.jsonl")
    (notes := tmp_path / "901-notes.jsonl").write_text("{}")
    options = {"cases": "repeated-ack", "save_transcripts": tmp_path, "jobs": 1}
    with pytest.raises(suite.UsageError, match="holds an earlier run"):
        suite.run_target(**options)
    assert old.exists()
    suite.run_target(**options, force=True)
    assert (old.exists(), notes.exists()) == (False, True)
    assert load_transcript(min(tmp_path.iterdir())).connections()


@pytest.mark.parametrize("force", [False, True])
def test_a_baseline_is_never_started_afresh(force, tmp_path):
    known = shutil.copyfile(BASELINE, tmp_path / "known.toml")
    suite.check(LATE, write_baseline=known, force=force, skip="T-TL-SINGLE")  # It holds in LATE.
    assert known.read_text() == BASELINE.read_text()
    known.write_text(broken := BASELINE.read_text() + "oops\n")
    with pytest.raises(suite.UsageError, match="isn't TOML"):
        suite.check(LATE, write_baseline=known, force=force)
    assert known.read_text() == broken


def test_a_baseline_keeps_its_comments_and_takes_in_another(tmp_path):
    (known := tmp_path / "known.toml").write_text(
        '# Ours.\n[Violations.t-dialect]\nreason = "Stale."\n\n'
        '# See the ticket.\n[Violations.T-TL-ONE-PARENT]\nreason = "Mine."  # Since May.\n'
        'KINDS = ["no-layer"]\n'
    )
    suite.check(LATE, baseline=BASELINE, write_baseline=known, skip="T-TL-SINGLE")
    text, entries = known.read_text(), load_baseline(known).entries
    assert text.startswith("# Ours.\n# See the ticket.\n[Violations.T-TL-ONE-PARENT]\n")
    assert '"Mine."  # Since May.' in text
    assert entries["T-TL-ONE-PARENT"].kinds == ("no-layer", "several-layers")
    assert entries.keys() == tomllib.loads(BASELINE.read_text())["violations"].keys()
