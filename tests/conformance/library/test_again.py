"""The command that comes with a finding brings it about again, and stored files are read rightly."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import pipeprof_conformance as suite
from pipeprof_conformance.library.again import FailureStore
from pipeprof_conformance.target.faults import TARGET_FAULTS
from tests.suite import completed, result, target_run
from tests.support import PIPEPROF, ROOT, pipeprof

STORED = ROOT / "tests/fixtures/stored/v1"
TARGET = shlex.join([*PIPEPROF, "target", "--driven"])


def in_a_shell(line):
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    return subprocess.run(line, shell=True, env=os.environ | {"PATH": path}, capture_output=True)


def again(report, requirement):
    line = result(report, requirement).findings[0].replay
    done = in_a_shell(line)
    assert (done.returncode, f"Violated: {requirement}.".encode() in done.stdout) == (1, True), done
    return done.stdout.decode()


@pytest.mark.parametrize(
    ("fault", "case"),
    [("reserved-bit-in-a-large-network", "large-network"), ("pid-0", "handshake")],
    ids=["in a case with another aim", "a SHOULD"],
)
def test_it_works_for_a_command_with_newlines(fault, case, address):
    command = ["sh", "-c", f"true\nexec {TARGET} --fault {fault}\n"]
    report = suite.run_target(command, driven=True, address=address, cases=case)
    again(report, *TARGET_FAULTS[fault].violates)


def test_it_works_for_a_fault_at_every_fifth_start(address, tmp_path):
    script = (
        f"echo >> $0; [ $(($(wc -l < $0) % 5)) = 0 ] && set -- --fault no-echo; exec {TARGET} $@"
    )
    command = ["sh", "-c", script, tmp_path / "starts"]
    report = suite.run_target(command, address=address, cases="periods", tries=3, time_scale=0.5)
    found = result(report, "T-SEL-ECHO")
    assert (found.verdict, found.intermittent) == ("violated", True)
    assert " tries." in again(report, "T-SEL-ECHO")


@pytest.fixture(scope="module")
def ruling():
    run = target_run(TARGET_FAULTS["wrong-magic"].build, {"T-META-MAGIC"})
    completed(run)
    return run.policy.rulings[0]


def test_it_keeps_the_options_that_name_the_subject(ruling):
    options = {"attach": True, "reconnects": True, "address": "tcp:7001", "time_scale": 2.5}
    line = FailureStore([], options, ()).again(ruling, 1)
    assert line.endswith("--attach --reconnects --address tcp:7001 --time-scale 2.5")


def test_a_word_that_cannot_be_shown_is_escaped(ruling):
    assert FailureStore(["\x1b[0m\udcff"], {}, ()).again(ruling, 1).isprintable()


def test_the_shell_gives_back_any_printable_word(ruling):
    words = ["a\nb", "end\n\n", "", "it's", "\\n%s", "$HOME `x`"]
    line = FailureStore(words, {}, ()).again(ruling, 1).partition(" -- ")[2]
    assert in_a_shell(f"printf '%s\\0' {line}").stdout.split(b"\0")[:-1] == list(
        map(os.fsencode, words)
    )


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [('"steps"', '"Steps"', 'under "steps"'), ('"uids"', '"uid"', "unknown field `uid`")],
)
def test_a_mistyped_saved_failure_is_refused(old, new, words, tmp_path):
    (tmp_path / "failure.json").write_text(
        (STORED / "target-failure.json").read_text().replace(old, new)
    )
    done = pipeprof("replay", tmp_path / "failure.json")
    assert (done.returncode, words in done.stderr) == (2, True), done.stderr


def test_a_transcript_whose_keys_another_tool_sorted_opens(tmp_path):
    report = suite.run_target(cases="handshake", save_transcripts=tmp_path)
    (path,) = tmp_path.glob("*-handshake.jsonl")
    before, lines = suite.check(path).verdicts, list(map(json.loads, path.read_text().splitlines()))
    path.write_text("".join(json.dumps(line, sort_keys=True) + "\n" for line in lines))
    assert suite.check(path).verdicts == before
    assert before["T-META-MAGIC"] == report.verdicts["T-META-MAGIC"] == "held"
    path.write_text("".join(json.dumps(line, indent=2) + "\n" for line in lines))
    with pytest.raises(suite.UsageError, match="several lines"):
        suite.check(path)
