"""Options as people type them, and stopping a command at any stage."""

import json
import os
import signal
import subprocess
import sys

import pytest
import typer

from pipeprof_conformance.cli.options import parse_period
from tests.fixtures import FIXTURES
from tests.support import PIPEPROF, pipeprof

CAPTURE = FIXTURES / "armnn-20.08.target.bin"


@pytest.mark.parametrize("text", ["10000", "10ms", "10 MS", "0.01s", "10_000us", "10000µs", "1e4"])
def test_a_period_takes_any_unit(text):
    assert parse_period(text) == 10_000


@pytest.mark.parametrize("text", ["", "0", "-5", "nan", "inf", "10,000", "10 parsecs", "1ns", "2h"])
def test_a_wrong_period_is_shown_a_right_one(text):
    with pytest.raises(typer.BadParameter, match=r"such as .*ms"):
        parse_period(text)


@pytest.fixture
def failures(tmp_path):
    """Two saved failures, of which each exercises a requirement that the other doesn't."""
    commands = {
        "T-SEL-ECHO": {"command": "select", "period": 20_000, "uids": [0]},
        "T-DIR-REQUEST": {"command": "request"},
    }
    for requirement, command in commands.items():
        steps = [{"step": "send", "commands": [each]} for each in ({"command": "ack"}, command)]
        saved = {"format": "pipeprof-failure", "version": 1, "requirement": requirement}
        (tmp_path / f"{requirement}.json").write_text(json.dumps(saved | {"steps": steps}))
    return sorted(tmp_path.iterdir())


@pytest.mark.parametrize("as_folder", [False, True])
def test_replay_takes_several_failures(failures, as_folder, tmp_path, address):
    required = ["--require", "T-SEL-ECHO", "--require", "T-DIR-REQUEST", "--address", address]
    files = [tmp_path] if as_folder else failures
    ran = pipeprof("replay", *files, *required, "--", *PIPEPROF, "target")
    assert ran.returncode == 0, ran.stdout + ran.stderr


@pytest.mark.parametrize("arguments", [("test", "target"), ("watch",), ("record", "-o", "run.bin")])
def test_a_word_before_the_dashes_is_never_run(arguments, address, tmp_path):
    ran = pipeprof(*arguments, "--address", address, "touch", "--", "ran", cwd=tmp_path)
    assert (ran.returncode, list(tmp_path.iterdir())) == (2, [])
    assert "'touch' belongs to no option" in ran.stderr


def test_an_option_is_not_taken_for_the_name_of_an_output(tmp_path):
    ran = pipeprof("check", CAPTURE, "--json", "--strict", cwd=tmp_path)
    assert (ran.returncode, list(tmp_path.iterdir())) == (2, [])


def test_a_capture_that_is_named_twice_counts_once():
    ran = pipeprof("summary", CAPTURE, CAPTURE.name, "--json", "-", cwd=FIXTURES)
    assert len(json.loads(ran.stdout)["processes"]) == 1


@pytest.mark.parametrize("module", ["/typer/main.py", "/cli/watch.py", "/numpy/__init__.py"])
def test_ctrl_c_during_start_up_prints_nothing(module):
    script = f"""
import signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
def interrupt(event, about):
    if event == "exec" and about[0].co_filename.endswith({module!r}):
        signal.raise_signal(signal.SIGINT)
sys.addaudithook(interrupt)
from pipeprof_conformance.cli import main
main()
"""
    ran = subprocess.run([sys.executable, "-c", script, "check", CAPTURE], capture_output=True)
    assert (ran.returncode in (130, -signal.SIGINT), ran.stderr) == (True, b"")


@pytest.mark.parametrize("arguments", [("decode", "--hex"), ("export", "-o", "-")], ids=" ".join)
def test_a_reader_that_has_stalled_does_not_keep_a_command_from_stopping(arguments, tmp_path):
    (file := tmp_path / "run.bin").write_bytes(CAPTURE.read_bytes() * 20)
    reading, writing = os.pipe()
    command = [*PIPEPROF, *arguments, file]
    with subprocess.Popen(command, stdout=writing, stderr=subprocess.PIPE) as process:
        os.close(writing)
        os.read(reading, 1)
        process.terminate()
        assert (process.wait(60), process.stderr.read()) == (130, b"")
    os.close(reading)
