"""Targets that are busy or that flood, and a suite that is stopped for a while."""

import shutil
import subprocess
import sys

import pytest

import pipeprof_conformance as suite
from tests.support import PIPEPROF, need, pipeprof

BUSY = """
import os, sys, time
from pipeprof_conformance.target.reference import SimulatedApplication, reference_service
from pipeprof_ref.target import Options, running
from pipeprof_ref.transport import Address, socket_connector

options = Options(timeline_enabled="from-the-ack" in sys.argv)
service = reference_service(options, connect=socket_connector(Address.parse()))
with running(service, wait=0):
    application = SimulatedApplication(service)
    application.load(30 if "large" in sys.argv else 1)
    counted = service.counters.value(service.counters.find("Inferences run").uid)
    reported = 0
    while True:
        application.infer(0 if "idle" in sys.argv else 1 if "large" in sys.argv else 10)
        reported += service.timeline.is_on
        if "dies" in sys.argv and reported > 4:
            os.abort()
        if "drops" in sys.argv and service.timeline.is_on:
            counted.add(90)
        time.sleep(0.02)
        while "falls-silent" in sys.argv and reported > 4:
            counted.add(10)
            time.sleep(0.02)
"""
CASES = ["busy-timeline", "activation", "capturing-gatord", "batch", "directory-request"]


def having(report, verdict):
    return {id_ for id_, each in report.verdicts.items() if each == verdict}


def busy(address, *habits):
    return suite.run_target([sys.executable, "-c", BUSY, *habits], address=address, cases=CASES)


def test_a_busy_target_that_bears_its_timeline_holds(address):
    report = busy(address)
    assert not having(report, "violated")
    assert {"T-TL-BUSY", "T-TL-ACTIVATE", "T-READ-BATCH"} <= having(report, "held")


@pytest.mark.parametrize("habits", ["dies", "drops", "dies from-the-ack", "dies large"])
def test_a_busy_target_that_does_not_is_charged_once(habits, address):
    report = busy(address, *habits.split())
    assert having(report, "violated") == {"T-TL-BUSY", *["T-SURVIVE"] * ("dies" in habits)}
    assert {"T-DIR-REQUEST", "T-SEL-ECHO", "T-READ-BATCH"} <= having(report, "held")
    assert not report.problems


def test_a_timeline_that_falls_silent_while_inferences_are_counted_is_lost(address):
    command = [sys.executable, "-c", BUSY, "falls-silent", "large"]
    report = suite.run_target(command, address=address, cases="busy-timeline")
    assert having(report, "violated") == {"T-TL-BUSY"}


def test_the_crash_of_a_daemon_is_seen(address):
    command = ["setsid", "--fork", sys.executable, "-c", BUSY, "dies", "large"]
    report = suite.run_target(command, address=address, cases="busy-timeline")
    assert having(report, "violated") == {"T-TL-BUSY", "T-SURVIVE"}


def test_an_idle_target_that_dies_of_its_timeline_is_not_excused(address):
    report = busy(address, "dies", "idle")
    assert report.verdicts["T-TL-BUSY"] == "not_exercised"
    assert report.exit_status


FLOOD = """
import sys
from pipeprof_ref import wire
from pipeprof_ref.transport import Address

directory = wire.CounterDirectory()
flood = {
    "directories": directory,
    "captures": wire.PeriodicCounterCapture(5, (wire.Sample(0, 1),)),
    "unknown": wire.RawPacket(9, 9, b""),
}[sys.argv[1]]
host = Address.parse().connect(600)
host.sendall(wire.encode(wire.StreamMetadata()))
host.recv(8)
host.sendall(wire.encode(directory))
while True:
    host.sendall(wire.encode(flood) * 100)
"""


@pytest.mark.parametrize("packets", ["directories", "captures", "unknown"])
def test_a_flood_ends_the_run_and_is_named(packets, address):
    report = suite.run_target([sys.executable, "-c", FLOOD, packets], address=address, examples=0)
    assert report.cases < 10
    assert any("more than the limit of" in each for each in report.problems), report.problems
    assert report.verdicts["T-HANGUP"] == "inconclusive"


def test_an_adapter_that_floods_its_output_and_never_connects_is_a_problem(address):
    options = {"address": address, "cases": "handshake", "driven": True, "time_scale": 20}
    report = suite.run_target(["cat", "/dev/zero"], **options)
    assert any("256 MiB to its standard output" in each for each in report.problems)


@pytest.mark.parametrize("when", ["before it connects", "between its metadata packets"])
def test_stopping_the_suite_blames_nobody(when, tmp_path, address):
    """When it is started for the case, the target stops the suite for longer than any time-out."""
    source = f"""
import threading, time, psutil
from pipeprof_conformance.tools.programs import target
suite = psutil.Process().parent().parent()

def stop_the_suite():
    suite.suspend()
    time.sleep(6.5)
    suite.resume()

with open({str(tmp_path / "starts")!r}, "a") as starts:
    is_for_the_case = starts.tell() == 4  # After the probes.
    starts.write("x")
if is_for_the_case and {when == "before it connects"}:
    stop_the_suite()
elif is_for_the_case:
    threading.Timer(0.5, stop_the_suite).start()
target.main(None, None, None, driven=False)
"""
    options = ("--cases", "late-ack", "--require", "T-META-REPEAT", "--address", address)
    result = pipeprof("test", "target", *options, "--", sys.executable, "-c", source)
    assert result.returncode == 0, result.stdout + result.stderr
    assert len((tmp_path / "starts").read_text()) > 4


@pytest.mark.parametrize(
    ("is_tunnelled", "complaint"),
    [
        (False, "stayed connected after its launcher was ended"),
        (True, "is that of an earlier case"),
    ],
)
def test_a_target_that_outlives_its_launcher_is_not_judged(address, is_tunnelled, complaint):
    """The launcher starts nothing of its own. Its tunnel, if it has one, ends with it."""
    need(shutil.which("socat"), "socat is absent")
    board = f"{address}-board" if is_tunnelled else address
    names = (f"ABSTRACT-LISTEN:{board}", f"ABSTRACT-CONNECT:{address}")
    tunnel = ["socat", *(f"{each},unix-tightsocklen=0" for each in names)]
    with subprocess.Popen([*PIPEPROF, "target", "--address", board]) as leftover:
        try:
            options = ("--remote", "--address", address, "--cases", "periods")
            result = pipeprof(
                "test", "target", *options, "--", *(tunnel if is_tunnelled else ["cat"])
            )
        finally:
            leftover.kill()
    assert result.returncode == 2
    assert complaint in result.stderr


def test_fresh_instances_may_announce_one_pid_if_the_user_says_so(address):
    source = (
        "import os; os.getpid = lambda: 1000; from pipeprof_conformance.cli import main; main()"
    )
    command = [sys.executable, "-c", source, "target"]
    options = {"remote": True, "address": address, "cases": "periods"}
    assert "the pid 1000" in suite.run_target(command, **options).conclusion
    assert suite.run_target(command, same_pid=True, **options).exit_status == 0
