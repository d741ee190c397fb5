"""Real GatordMock: under the suite, over the reference target, and watched with real Arm NN."""

import json
import os
import shlex
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from pipeprof_conformance.judging.direction import Direction
from pipeprof_conformance.judging.inputs import load_transcript
from pipeprof_ref import wire
from pipeprof_ref.stream import read_stream
from tests.support import PIPEPROF, ROOT, built_on_armnn, need, pipeprof

pytestmark = pytest.mark.interop

BASELINES = ROOT / "conformance/baselines"
# The command file selects fixed uids, without waiting for the directory.
UNAVOIDABLE = {"T-TL-DIRECTORY-LENGTH", "H-SELECT-KNOWN"}


@pytest.fixture(scope="module")
def gatordmock():
    boost = Path("/usr/include/boost/program_options.hpp")
    need(boost.exists(), "Boost is absent: install libboost-program-options-dev")
    return built_on_armnn("build/gatordmock")


@pytest.fixture(scope="module")
def tap(gatordmock, tmp_path_factory):
    library = tmp_path_factory.mktemp("tap") / "tap.so"
    source = Path(__file__).with_name("tap.c")
    subprocess.run(["gcc", "-shared", "-fPIC", "-pthread", source, "-o", library], check=True)
    return library


def violated(path):
    results = json.loads(path.read_text())["requirements"]
    return {each["id"] for each in results if each["verdict"] == "violated"}


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@contextmanager
def listening(command, name, **options):
    """A GatordMock that listens at this name, in its own network namespace if it makes one."""
    with subprocess.Popen(command, stderr=subprocess.DEVNULL, **options) as process:
        try:
            until(lambda: is_gatordmock_listening(process.pid, name))
            yield process
        finally:
            process.kill()


def is_gatordmock_listening(pid, name):
    is_started = Path(f"/proc/{pid}/comm").read_text() == "gatordmock\n"
    sockets = Path(f"/proc/{pid}/net/unix").read_text(errors="replace").splitlines()
    return is_started and any(f"@{name}@" in line and " 00010000 " in line for line in sockets)


def test_against_the_baseline(gatordmock, private_network, tmp_path):
    report, baseline = tmp_path / "report.json", BASELINES / "gatordmock-20.08.toml"
    options = ("--strict", "--baseline", baseline, "--examples", 0, "--jobs", 4, "--json", report)
    command = (gatordmock, "-f", BASELINES / "gatordmock-commands.txt")
    result = pipeprof("test", "host", *options, "--", *command, prefix=private_network)
    assert result.returncode == 0, result.stdout + result.stderr
    assert violated(report) >= {"H-DRAIN", "H-TIMELINE-FURTHER"}


def test_it_profiles_the_reference_target(gatordmock, address, tmp_path):
    commands, printed = tmp_path / "commands", tmp_path / "printed"
    commands.write_text("LIST\nENABLE\nSET 10000 4 5\nWAIT 1000000\n")
    with (
        printed.open("w") as output,
        listening(
            [gatordmock, "-n", address, "-f", commands, "-e"], address, stdout=output
        ) as host,
        subprocess.Popen([*PIPEPROF, "target", "--address", address]) as target,
    ):
        try:  # When its commands are done, it prints the timeline that it has decoded.
            until(lambda: "RELATIONSHIPS" in printed.read_text(errors="replace"))
            assert (host.poll(), target.poll()) == (None, None)
        finally:
            target.kill()
    text = printed.read_text(errors="replace")
    for decoded in ("Inferences run", "Memory in use", "declareEventClass", "workload_execution"):
        assert decoded in text


@pytest.mark.parametrize(
    ("flips", "expected"),
    [({}, set()), ({"target": 44}, {"T-META-LAYOUT"}), ({"host": 8}, {"H-COMMANDS"})],
    ids=["no fault", "in Arm NN", "in GatordMock"],
)
def test_watched_with_arm_nn(
    gatordmock, armnn_adapter, tap, private_network, tmp_path, flips, expected
):
    """Both use the protocol's own name. A fault is a reserved bit in the metadata or a header."""

    def tapped(end):
        flip = {"TAP_FLIP": str(flips[end])} if end in flips else {}
        return {"LD_PRELOAD": str(tap), "TAP": str(tmp_path / end), **flip}

    def bytes_of(name):
        return (tmp_path / name).read_bytes()

    commands, report, transcript = (
        tmp_path / each for each in ("commands", "report", "transcript")
    )
    commands.write_text("LIST\nSET 200000 0 4\nWAIT 300000\nSET 0 0\nWAIT 600000000\n")
    variables = [f"{name}={value}" for name, value in tapped("target").items()]
    armnn = shlex.join(["env", *variables, str(armnn_adapter), "--timeline"])
    # GatordMock reads no more once a target has closed. So the adapter runs on until it has done
    # its work, has echoed the stop, and GatordMock has read everything.
    stop = wire.encode(wire.PeriodicCounterSelection(0, (0,))).hex()
    (tmp_path / "wait.py").write_text(f"""
import pathlib, time
def read(name):
    path = pathlib.Path({str(tmp_path)!r}, name)
    return path.read_bytes() if path.exists() else b""
def is_done():
    sent = read("target.sent")
    is_quiet = read("answers").count(b"ok") == 2 and bytes.fromhex({stop!r}) in sent
    return is_quiet and read("host.received") == sent
while not is_done():
    time.sleep(0.05)
""")
    lines = f"printf 'load 1\\ninfer 5\\n'; {sys.executable} {tmp_path}/wait.py"
    script = f"({lines}) | {armnn} >{tmp_path}/answers"
    command = [*private_network, gatordmock, "-f", commands]
    options = {"env": os.environ | tapped("host"), "stdout": subprocess.DEVNULL}
    with listening(command, "gatord_namespace", **options) as host:
        beside_it = ["nsenter", "--preserve-credentials", "-U", "-n", "-t", str(host.pid)]
        arguments = ("watch", "-o", transcript, "--json", report, "--", "sh", "-c", script)
        result = pipeprof(*arguments, prefix=beside_it)
    assert violated(report) - UNAVOIDABLE == expected, result.stdout
    assert bytes_of("host.received") == bytes_of("target.sent")
    assert bytes_of("target.received") == bytes_of("host.sent")
    assert read_stream(bytes_of("host.received")).all_of(wire.TimelineDirectory)
    for end in ("target", "host"):
        assert Direction(load_transcript(transcript), end, 0).data == bytes_of(f"{end}.sent")
