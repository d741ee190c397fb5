"""The suite on real Arm NN: both releases, idle and busy, started and running already."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys

import pytest

from pipeprof_conformance.judging.transcript import Transcript
from spec.verifier.checks import CHECKS
from tests.conformance.reports.browser import assert_it_stands_alone
from tests.spec.model.recordings import refusal
from tests.suite import judge
from tests.support import PIPEPROF, ROOT, built_on_armnn, need, pipeprof

pytestmark = pytest.mark.interop

BASELINE = ROOT / "conformance/baselines/armnn-20.08.toml"
UNDRIVEN = {
    "T-READ-SPLIT",
    "T-READ-BURST",
    "T-READ-OVERSIZE",
    "T-HANGUP",
    "T-HANGUP-HALF",
    "T-SLOW-HOST",
    "T-SURVIVE",
    "T-SEL-DISTINCT",
    "T-SEL-PROMPT",
    "T-TL-DIRECTORY-LENGTH",
}
DRIVEN = UNDRIVEN | {
    "T-EXIT-PROMPT",
    "T-TL-UNLOAD",
    "T-TL-STRUCTURE-LARGE",
    "T-TL-ONE-PARENT",
    "T-TL-BUSY",
    "T-TL-SINGLE",
}


def having(path, verdict):
    return {
        each["id"]
        for each in json.loads(path.read_text())["requirements"]
        if each["verdict"] == verdict
    }


def test_undriven(armnn_adapter, private_network, tmp_path):
    report = tmp_path / "report.json"
    arguments = ("--seed", 1, "--jobs", 8, "--verbose", "--json", report, "--", armnn_adapter)
    result = pipeprof("test", "target", *arguments, prefix=private_network)
    assert result.returncode == 1
    assert having(report, "violated") == UNDRIVEN, result.stdout
    assert len(having(report, "held")) >= 35
    assert "died of SIGABRT" in " ".join(result.stdout.split())
    assert "SocketConnectionException" in result.stdout


def test_driven_against_the_baseline(armnn_adapter, private_network, tmp_path):
    report = tmp_path / "report.json"
    arguments = ("--driven", "--strict", "--baseline", BASELINE, "--seed", 1, "--json", report)
    arguments += ("--save-transcripts", tmp_path / "transcripts")
    arguments += ("--html", tmp_path / "report.html", "--jobs", 8)
    result = pipeprof("test", "target", *arguments, "--", armnn_adapter, prefix=private_network)
    assert result.returncode == 0, result.stdout + result.stderr
    assert having(report, "violated") - {"T-TL-REFERENCES"} == DRIVEN
    # It has no absolute counter, and a long body would only show T-READ-SPLIT again.
    assert having(report, "not_exercised") == {"T-CAP-ABSOLUTE", "T-READ-LONG"}
    opening = assert_it_stands_alone(tmp_path / "report.html", "Does not conform")
    assert "It violates T-READ-SPLIT, T-HANGUP, T-SURVIVE." in opening
    assert "T-TL-ONE-PARENT" in opening
    assert_the_model_accepts(tmp_path / "transcripts")
    assert len(result.stdout.splitlines()) <= 90
    made = json.loads(report.read_text())
    assert any(each["path"].startswith("libarmnn.so") for each in made["run"]["files"])
    large = next(each for each in made["requirements"] if each["id"] == "T-TL-STRUCTURE-LARGE")
    assert "expected an echo" not in large["findings"][0]["message"]


def test_the_example_for_pytest(armnn_adapter, private_network, tmp_path):
    shutil.copy(ROOT / "conformance/examples/test_my_target.py", tmp_path)
    done = subprocess.run(
        [*private_network, sys.executable, "-m", "pytest", "-q", "-n", "2"],
        cwd=tmp_path,
        env=os.environ | {"ADAPTER": str(armnn_adapter), "BASELINE": str(BASELINE)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout
    assert re.search(r"\d\d passed, \d skipped, 1[67] xfailed", done.stdout), done.stdout


def assert_the_model_accepts(folder):
    """It may refuse a transcript only for a known violation that is about order or state."""
    need(shutil.which("spin"), "spin is absent")
    saved = [judge(Transcript.parse(path.read_bytes(), path.name)) for path in folder.iterdir()]
    # The model's target never runs out of room, and Arm NN can at any point of an overload.
    transcripts = [each.transcript for each in saved if not each.overloads]
    refused = [each for each in transcripts if refusal(each)]
    assert len(refused) < len(transcripts) / 4
    modelled = (DRIVEN | {"T-TL-REFERENCES"}) & CHECKS["target"].faults.keys()
    modelled |= {"T-SEL-DISTINCT"}  # The model samples a counter once in a round.
    assert [each.setting.case for each in refused if not judge(each).broken & modelled] == []


def test_23_08_against_its_baseline(private_network, tmp_path):
    need(shutil.which("apt-get"), "Arm NN 23.08 comes from Debian, and this system has no apt")
    adapter, report = built_on_armnn("build/armnn-adapter-23.08"), tmp_path / "report.json"
    arguments = ("--driven", "--strict", "--baseline", BASELINE.with_name("armnn-23.08.toml"))
    arguments += ("--seed", 1, "--jobs", 8, "--json", report)
    result = pipeprof("test", "target", *arguments, "--", adapter, prefix=private_network)
    assert result.returncode == 0, result.stdout + result.stderr
    assert having(report, "not_exercised") == {"T-CAP-ABSOLUTE", "T-READ-LONG"}
    assert "Armnn 33.0" in json.loads(report.read_text())["software"]


def test_a_busy_program_is_charged_once_and_the_rest_is_judged(busy_app, private_network, tmp_path):
    report = tmp_path / "report.json"
    plain = {"T-DIR-REQUEST", "T-SEL-ECHO", "T-READ-MALFORMED", "T-READ-BATCH"}
    arguments = [word for id_ in ("T-TL-*", *sorted(plain)) for word in ("--only", id_)]
    arguments += ("--seed", 1, "--examples", 5, "--json", report)
    result = pipeprof("test", "target", *arguments, "--", busy_app, 30, 0, prefix=private_network)
    assert {"T-TL-BUSY"} <= having(report, "violated") <= DRIVEN, result.stdout
    assert plain <= having(report, "held")
    results = {each["id"]: each for each in json.loads(report.read_text())["requirements"]}
    finding = results["T-TL-BUSY"]["findings"][0]
    assert finding["message"].startswith("the application is busy")
    again = pipeprof(*shlex.split(finding["replay"])[1:], prefix=private_network)
    assert (again.returncode, "Violated: T-TL-BUSY." in again.stdout) == (1, True), again.stdout


def test_attaching_to_a_busy_program_leaves_its_timeline_off(busy_app, private_network, tmp_path):
    report = tmp_path / "report.json"
    source = f"""
from subprocess import PIPE, Popen
run = Popen({[*PIPEPROF, "test", "target", "--attach", "--json", str(report)]}, stderr=PIPE, text=True)
assert "waiting" in run.stderr.readline()
program = Popen([{str(busy_app)!r}, "30", "300"])
run.communicate()
status = program.poll()
program.kill()
assert status is None, status
"""
    subprocess.run([*private_network, sys.executable, "-c", source], check=True, timeout=600)
    assert {"T-TL-BUSY", "T-TL-ACTIVATE"} <= having(report, "not_exercised")
    assert "T-CAP-COMPLETE" in having(report, "held")


def test_attaching_leaves_it_alive(armnn_adapter, private_network, tmp_path):
    report = tmp_path / "report.json"
    source = f"""
from subprocess import PIPE, Popen
run = Popen({[*PIPEPROF, "test", "target", "--attach", "--json", str(report)]}, stderr=PIPE, text=True)
assert "waiting" in run.stderr.readline()
adapter = Popen([{str(armnn_adapter)!r}], stdin=PIPE, stdout=PIPE, text=True)
run.communicate()
answers, _ = adapter.communicate("load 1\\ninfer 50\\n")
assert (answers, adapter.returncode) == ("ok\\nok\\n", 0), (answers, adapter.returncode)
"""
    result = subprocess.run(
        [*private_network, sys.executable, "-c", source],
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert result.returncode == 0, result.stderr
    assert having(report, "violated") == {"T-SEL-DISTINCT", "T-TL-DIRECTORY-LENGTH"}
    assert {"T-HANGUP", "T-READ-SPLIT"} <= having(report, "not_exercised")
    assert len(having(report, "held")) >= 35
