"""`test target` and `replay`, with real processes and sockets."""

import json
import os
import shlex
import signal
import socket
import subprocess
import sys

import psutil
import pytest

from pipeprof_conformance.harness.program import is_alive
from pipeprof_conformance.model.requirements import requirement_ids
from pipeprof_ref import wire
from pipeprof_ref.transport import Address
from tests.conformance.reports.browser import assert_it_stands_alone
from tests.support import PIPEPROF, pipeprof

REFERENCE = [*PIPEPROF, "target"]
QUICK = [
    "--only",
    "T-META-*",
    "--skip",
    "T-META-REPEAT",
    "--skip",
    "T-META-STOP",
    "--skip",
    "T-META-TABLE",
]


def run_test(tmp_path, *arguments, command=()):
    report = tmp_path / "report.json"
    result = pipeprof(
        "test", "target", "--json", report, *arguments, *["--"] * bool(command), *command
    )
    return result, {each["id"]: each for each in json.loads(report.read_text())["requirements"]}


def having(results, verdict):
    return {id_ for id_, each in results.items() if each["verdict"] == verdict}


def python(source):
    return [sys.executable, "-c", source]


def started(*arguments):
    pipe = subprocess.PIPE
    return subprocess.Popen([*PIPEPROF, *map(str, arguments)], stdout=pipe, stderr=pipe, text=True)


def test_with_no_command_the_reference_holds_everything(tmp_path):
    options = ("--driven", "--strict", "--require", "T-*", "--seed", 1)
    result, results = run_test(tmp_path, *options, "--html", tmp_path / "report.html")
    assert result.returncode == 0, result.stdout
    assert having(results, "held") == set(requirement_ids("target"))
    assert "case 1: handshake" in result.stderr
    assert len(result.stderr.splitlines()) <= 20
    assert "counters: conforms, timeline: conforms" in result.stdout
    assert_it_stands_alone(tmp_path / "report.html", "The suite's own reference: conforms")


def test_the_plain_big_endian_reference_passes(tmp_path, address):
    arguments = ("--strict", "--address", address, "--seed", 2, "--examples", 5, "--jobs", 3)
    command = [*REFERENCE, "--byte-order", "big"]
    result, results = run_test(tmp_path, *arguments, "--only", "T-SEL-*", command=command)
    assert result.returncode == 0, result.stdout
    assert all(results[id_]["verdict"] == "held" for id_ in results if id_.startswith("T-SEL-"))
    assert results["T-SEL-ECHO"]["verdict"] == "held"
    assert "counters: partial, timeline: partial" in result.stdout


@pytest.mark.parametrize(
    ("command", "words"),
    [
        (["/nonexistent/program"], ["can't start", "No such file"]),
        (
            python("import sys; sys.exit('no model')"),
            ["status 1", "no model", "isn't enabled", "padded"],
        ),
        (python("input()"), ["didn't connect", "isn't enabled", "padded"]),
    ],
)
def test_a_program_that_never_connects(command, words, tmp_path, address):
    result, results = run_test(tmp_path, "--address", address, command=command)
    assert result.returncode == 2
    assert all(each in result.stderr for each in words), result.stderr
    assert not having(results, "held")


def test_a_launcher_that_fails(tmp_path, address):
    launcher = ["sh", "-c", "echo no route to board >&2; exit 255"]
    result, _ = run_test(tmp_path, "--remote", "--address", address, command=launcher)
    assert result.returncode == 2
    assert "the launcher" in result.stderr
    assert "no route to board" in result.stderr


def test_an_address_that_is_taken(address):
    with Address.parse(address).listen():
        result = pipeprof("test", "target", "--address", address, "--", "true")
    assert result.returncode == 2
    assert "another profiler" in result.stderr
    assert "--address" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--attach", "--", "true"], "takes no COMMAND"),
        (["--attach", "--driven"], "standard input"),
        (["--remote"], "needs the COMMAND"),
        (["--time-scale", "0"], "--time-scale"),
        (["--address", "tcp:nowhere"], "tcp:HOST:PORT"),
        (["--save-failures", "/proc/none"], "can't use"),
    ],
)
def test_bad_usage(arguments, words):
    result = pipeprof("test", "target", *arguments)
    assert result.returncode == 2
    assert words in result.stderr


def test_a_stranger_is_turned_away_and_a_daemon_of_the_program_is_judged(tmp_path, address):
    """The program waits at a gate until the stranger has been in, and then daemonises."""
    gate = socket.create_server(("127.0.0.1", 0))
    gate.settimeout(120)
    source = f"""
import os, socket
try:
    socket.create_connection({gate.getsockname()}).recv(1)
except OSError:
    pass
if not os.fork():
    os.setsid()
    os.execv({REFERENCE[0]!r}, {REFERENCE})
"""
    run = started(
        "test",
        "target",
        *QUICK,
        "--examples",
        0,
        "--time-scale",
        10,
        "--address",
        address,
        "--",
        *python(source),
    )
    with gate, gate.accept()[0], Address.parse(address).connect(120) as stranger:
        try:
            stranger.sendall(
                wire.encode(wire.StreamMetadata(version=wire.Version(9), info="reconnects"))
            )
            assert stranger.recv(8) == b""
        except ConnectionError:
            pass
    output, _ = run.communicate(timeout=300)
    assert run.returncode == 0, output
    assert "0 violated, 0 inconclusive, 6 held" in output


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_no_child_and_keeps_what_was_judged(ending, address, tmp_path):
    os.mkfifo(starts := tmp_path / "starts")
    stubborn = (
        f"trap '' TERM; setsid sleep 1000 & echo >{starts}; {shlex.join(REFERENCE)}; sleep 1000"
    )
    run = started("test", "target", "--address", address, "--", "sh", "-c", stubborn)
    family = set()
    with starts.open("r+b", buffering=0) as lines:
        for _ in range(6):  # By the sixth start, directory-request is over.
            lines.readline()
            family |= {each.pid for each in psutil.Process(run.pid).children(recursive=True)}
    while len(children := psutil.Process(run.pid).children(recursive=True)) < 3:
        assert run.poll() is None
    family |= {each.pid for each in children}
    run.send_signal(ending)
    output, errors = run.communicate(timeout=120)
    assert run.returncode == 2
    assert "interrupted" in errors
    assert "T-DIR-REQUEST" in output.partition("Held (")[2]
    assert not [pid for pid in family if is_alive(pid)]


def test_a_found_failure_is_shrunk_saved_replayed_and_checked(tmp_path, address):
    faulty = [*REFERENCE, "--fault", "second-ack-restarts-the-timeline"]
    folders = (
        "--save-failures",
        tmp_path / "failures",
        "--save-transcripts",
        tmp_path / "transcripts",
    )
    search = ("--only", "T-ACK-REPEAT", "--seed", 1, "--examples", 12, "--shrink-seconds", 600)
    result, results = run_test(tmp_path, *search, *folders, "--address", address, command=faulty)
    assert result.returncode == 1
    finding = results["T-ACK-REPEAT"]["findings"][0]
    assert finding["steps"][:3] == ["send ack", "send activate", "send ack"]
    assert "2. send activate" in result.stdout
    assert "from seed 1" in result.stdout

    again = pipeprof(*shlex.split(finding["replay"])[1:])
    assert again.returncode == 1
    assert "Violated: T-ACK-REPEAT." in again.stdout
    assert pipeprof("replay", tmp_path / "failures/T-ACK-REPEAT.json").returncode == 0

    saved = sorted((tmp_path / "transcripts").glob(f"*-{finding['case']}.jsonl"))[0]
    assert "Violated: T-ACK-REPEAT." in pipeprof("check", saved).stdout
    assert "connection_ack" in pipeprof("decode", saved).stdout


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"format": "other"}, "no saved failure"),
        ({"version": 2}, "version 2"),
        ({"steps": [{"step": "dance"}]}, "step 1 of"),
        (
            {"steps": [{"step": "send", "commands": [{"command": "select", "period": -1}]}]},
            "can't be sent",
        ),
    ],
)
def test_a_saved_failure_that_cannot_be_replayed(change, words, tmp_path):
    saved = {"format": "pipeprof-failure", "version": 1, "requirement": "T-HANGUP"} | change
    (tmp_path / "failure.json").write_text(json.dumps(saved))
    result = pipeprof("replay", tmp_path / "failure.json")
    assert result.returncode == 2
    assert words in result.stderr


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def test_through_tcp_nothing_that_a_bridge_can_mask_is_held(tmp_path):
    only = [
        word for id_ in ("T-READ-SPLIT", "T-META-PID", "T-SEL-ECHO") for word in ("--only", id_)
    ]
    arguments = (*only, "--examples", 0, "--address", f"tcp:127.0.0.1:{free_port()}")
    result, results = run_test(tmp_path, *arguments, command=REFERENCE)
    assert result.returncode == 0
    assert having(results, "held") == {"T-SEL-ECHO"}
    assert having(results, "not_exercised") == {"T-READ-SPLIT", "T-META-PID"}


def test_a_link_that_drops_is_inconclusive_and_the_rest_is_reported(tmp_path, address):
    """The launcher relays until it meets a directory request, and then fails as ssh does."""
    source = f"""
import os, select, subprocess, sys
from pipeprof_ref import wire
from pipeprof_ref.transport import Address
with Address.parse("{address}-board").listen() as listener:
    subprocess.Popen({[*REFERENCE, "--address", f"{address}-board"]})
    target, host = listener.accept()[0], Address.parse().connect(60)
while True:
    for source in select.select([target, host], [], [])[0]:
        data = source.recv(1 << 16)
        if data == wire.encode(wire.RequestCounterDirectory()):
            print("Connection reset by board", file=sys.stderr, flush=True)
            os._exit(255)
        (host if source is target else target).sendall(data)
"""
    arguments = ("--remote", "--only", "T-DIR-*", "--examples", 0, "--address", address)
    result, results = run_test(tmp_path, *arguments, command=python(source))
    assert result.returncode == 2
    assert "the link to the target dropped" in result.stderr
    assert "Connection reset by board" in result.stderr
    assert not having(results, "violated")
    assert results["T-DIR-REQUEST"]["verdict"] == "inconclusive"
    assert results["T-DIR-LAYOUT"]["verdict"] == "held"


def test_attaching_to_a_target_that_reconnects(tmp_path, address):
    with subprocess.Popen([*REFERENCE, "--address", address], stderr=subprocess.DEVNULL) as target:
        try:
            only = ("--only", "T-HANGUP*", "--only", "T-ACK-*", "--examples", 0)
            result, results = run_test(tmp_path, "--attach", "--address", address, *only)
            assert result.returncode == 0, result.stdout
            assert having(results, "held") == set(results)
            assert target.poll() is None
        finally:
            target.terminate()
