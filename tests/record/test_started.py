"""Recording a program that we start."""

import json
import os
import re
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from pipeprof_ref.transport import Address
from tests.record.rig import DEADLINE, ending, recording, said
from tests.support import PIPEPROF, pipeprof

TARGET = shlex.join([sys.executable, str(Path(__file__).with_name("application.py"))])


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.bin"


@pytest.fixture
def options(path, address):
    return ["-o", path, "--address", address]


def test_the_program_keeps_our_streams_and_is_left_to_finish(options, path):
    script = f"{TARGET}; echo afterwards; echo aside >&2"
    with recording(*options, "--", "sh", "-c", script) as process:
        said(process, "recording")
        process.stdin.write("load 2\ninfer 4\n")
        process.stdin.close()
        status, log = ending(process)
        assert (status, process.stdout.read()) == (0, "ok\nok\nafterwards\n")
    assert log.index("aside") < log.index(f"wrote {path}")
    assert pipeprof("summary", path, "--json", path.with_suffix(".json")).returncode == 0
    [network] = json.loads(path.with_suffix(".json").read_text())["networks"]
    assert [layer["time_ns"]["count"] for layer in network["layers"]] == [4] * 4


def test_a_programs_failure_is_passed_on_with_its_capture(options, path):
    with recording(*options, "--", "sh", "-c", f"{TARGET}; exit 3") as process:
        said(process, "recording")
        process.stdin.close()
        status, log = ending(process)
    assert (status, "exited with status 3" in log) == (1, True)
    assert pipeprof("check", path).returncode == 0


@pytest.mark.parametrize("ctrl_c", [signal.SIGINT, signal.SIGTERM], ids=["SIGINT", "SIGTERM"])
def test_ctrl_c_leaves_a_capture_and_nothing_running(options, path, ctrl_c):
    # The sleeper is in a session of its own, and deaf to every signal but SIGKILL.
    script = f"(trap '' INT TERM; exec setsid sleep 600) & exec {TARGET}"
    with recording(*options, "--", "sh", "-c", script) as process:
        said(process, "recording")
        family = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(ctrl_c)
        said(process, "interrupted")
        process.send_signal(ctrl_c)
        assert ending(process)[0] == 0  # They all hold its standard error, so they have all gone.
    assert len(family) == 3  # With their guardian.
    assert pipeprof("check", path).returncode == 0


def test_only_the_program_is_recorded(options, address, path):
    with recording(*options, "--", "sh", "-c", "echo started; read line") as process:
        assert process.stdout.readline() == "started\n"
        with Address.parse(address).connect(DEADLINE) as stranger:
            assert stranger.recv(1) == b""
        process.stdin.close()
        status, log = ending(process)
    assert (status, path.exists()) == (2, False)
    assert "refused a connection" in log
    assert "no target connected" in log
    assert "m_EnableProfiling" in log


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["--", "/no/such/program"], "can't start /no/such/program"),
        (["-o", "/no/such/folder/run.bin"], "can't write /no/such/folder/run.bin"),
        (["--address", "tcp:x"], "--address"),
        (["--duration", "nan"], "--duration"),
    ],
)
def test_bad_usage_is_named(options, path, arguments, complaint):
    ran = pipeprof("record", *options, *arguments)
    assert (ran.returncode, path.exists()) == (2, False)
    assert complaint in ran.stderr


def test_targets_that_run_one_after_the_other_are_all_recorded(options, path):
    script = "; ".join(f"printf 'load 1\\ninfer {count}\\n' | {TARGET}" for count in (2, 3))
    assert pipeprof("record", *options, "--", "sh", "-c", script).returncode == 0
    shown = pipeprof("summary", path, f"{path}.2").stdout
    assert re.findall(r"^(\d+) inferences", shown, re.MULTILINE) == ["2", "3", "5"]


def test_a_terminal_stays_one_for_the_program(options):
    screen, terminal = os.openpty()
    command = [*PIPEPROF, "record", *options, "--", "sh", "-c", "test -t 2 && echo yes-it-is >&2"]
    subprocess.run(command, stderr=terminal, timeout=DEADLINE)
    os.close(terminal)
    assert os.read(screen, 11) == b"yes-it-is\r\n"
    os.close(screen)
