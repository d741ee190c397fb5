"""Recording a program that we start."""

import json
import os
import re
import select
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from pipeprof_conformance.harness.program import Program
from pipeprof_conformance.support.signals import StopRequests
from pipeprof_conformance.tools import started
from pipeprof_conformance.tools.user import User
from pipeprof_ref.transport import Address
from tests.conformance.tools.recording.rig import DEADLINE, ending, recording, said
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
        status, log = ending(process)  # They all hold its standard error, so they have all gone.
    assert (status, "at a second signal" in log) == (1, True)
    assert len(family) == 3  # With their guardian.
    assert pipeprof("check", path).returncode == 0


SAVES_SLOWLY = """
import signal, sys
from pipeprof_ref import wire
from pipeprof_ref.transport import Address
signal.pthread_sigmask(signal.SIG_BLOCK, endings := [signal.SIGINT, signal.SIGTERM])
(host := Address.parse().connect(60)).sendall(wire.encode(wire.StreamMetadata()))
print(signal.sigwait(endings).name, flush=True)
print("saved", sys.stdin.read())
"""


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM], ids=lambda each: each.name)
def test_the_first_signal_is_passed_on_and_the_program_may_finish(options, sent):
    with recording(*options, "--", sys.executable, "-c", SAVES_SLOWLY) as process:
        said(process, "recording")
        process.send_signal(sent)
        assert process.stdout.readline() == f"{sent.name}\n"
        process.stdin.close()
        assert (ending(process)[0], process.stdout.read()) == (0, "saved \n")


def test_a_program_may_take_seven_seconds_to_save_its_results(options):
    command = [
        sys.executable,
        "-c",
        SAVES_SLOWLY.replace("sys.stdin.read()", "__import__('time').sleep(7)"),
    ]
    with recording(*options, "--duration", "2s", "--", *command) as process:
        assert (ending(process)[0], process.stdout.read()) == (0, "SIGINT\nsaved None\n")


def test_a_program_is_killed_when_its_time_is_up(address, monkeypatch):
    monkeypatch.setattr(started, "PATIENCE_SECONDS", 0)
    user = User([].append, StopRequests())
    with Program(["sh", "-c", "trap '' INT; echo; sleep 600"], Address.parse(address)) as program:
        select.select([program.stdout], [], [], DEADLINE)
        assert "hadn't finished after 0 s" in started.stop_program(program, user, lambda: None)
        assert not program.is_running()


def test_a_failure_while_the_program_stops_is_told(address):
    script, notices = "trap 'exit 3' INT; echo; while :; do :; done", []
    with Program(["sh", "-c", script], Address.parse(address)) as program:
        select.select([program.stdout], [], [], DEADLINE)
        started.stop_program(program, User(notices.append, StopRequests()), os.sched_yield)
    assert "exited with status 3" in notices[-1]


def test_a_signal_that_comes_twice_at_once_is_one_request():
    with StopRequests() as requests:
        signal.raise_signal(signal.SIGTERM)
        signal.raise_signal(signal.SIGHUP)
        while not requests.signals:
            os.sched_yield()
    assert [number for _, number in requests._noted] == [signal.SIGTERM]


def test_what_a_failed_program_leaves_running_may_finish_too(options):
    helper = "trap 'kill $!; echo saved; exit' TERM; sleep 600 & echo ready; wait"
    with recording(*options, "--", "sh", "-c", f"({helper}) & {TARGET}; exit 3") as process:
        assert process.stdout.readline() == "ready\n"
        process.stdin.close()
        status, log = ending(process)
        assert (status, "with SIGTERM" in log, process.stdout.read()) == (1, True, "saved\n")


def test_standard_output_takes_all_targets_and_none_of_the_programs_text(address):
    script = "; ".join(f"printf 'load 1\\ninfer {count}\\n' | {TARGET}" for count in (2, 3))
    command = [*PIPEPROF, "record", "-o", "-", "--address", address, "--", "sh", "-c", script]
    capture = subprocess.run(command, capture_output=True, check=True).stdout
    shown = subprocess.run([*PIPEPROF, "summary", "-"], input=capture, capture_output=True).stdout
    assert re.findall(rb"^(\d+) inferences", shown, re.MULTILINE) == [b"2", b"3", b"5"]


def test_only_the_program_is_recorded(options, address, path):
    with recording(*options, "--", "sh", "-c", "echo started; read line") as process:
        assert process.stdout.readline() == "started\n"
        with Address.parse(address).connect(DEADLINE) as stranger:
            said(process, f"ignoring process {os.getpid()}")
            process.stdin.close()
            status, log = ending(process)
            stranger.sendall(bytes(1_000_000))  # More than a socket holds, so it is being read.
    assert (status, path.exists()) == (2, False)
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
