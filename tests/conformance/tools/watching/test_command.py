"""`pipeprof watch` on real processes."""

import json
import shlex
import signal
import subprocess
import time
from contextlib import contextmanager

import pytest

import pipeprof_conformance as suite
from pipeprof_conformance.judging.inputs import load_transcript
from pipeprof_ref import wire
from pipeprof_ref.transport import Address
from tests.suite import result, violated
from tests.support import PIPEPROF, ROOT, pipeprof

CAPTURE = ROOT / "tests/fixtures/armnn-20.08.target.bin"
METADATA = CAPTURE.read_bytes()[: next(wire.Framer().feed(CAPTURE.read_bytes())).end]
ACK = wire.encode(wire.ConnectionAck())
PATIENCE = 120


@contextmanager
def watching(*arguments):
    command = [*PIPEPROF, "watch", *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def accepted(listener):
    listener.settimeout(PATIENCE)
    connection = listener.accept()[0]
    connection.settimeout(PATIENCE)
    return connection


def receive(connection, size):
    with connection.makefile("rb", buffering=0) as stream:
        data = b""
        while len(data) < size and (more := stream.read(size - len(data))):
            data += more
        return data


def test_targets_in_a_namespace_reach_a_host_of_the_same_name(address, private_network, tmp_path):
    """Two targets at once, one of them faulty. Ctrl-C ends them, and keeps the transcript."""
    transcript, report = tmp_path / "session.jsonl", tmp_path / "report.json"
    target = shlex.join([*PIPEPROF, "target"])
    command = ["sh", "-c", f"trap 'kill $!' INT; {target} --fault pid-0 & {target}; wait"]
    options = ("--address", address, "--to", address, "-o", transcript, "--json", report)
    with (
        Address.parse(address).listen() as listener,
        watching(*options, "--", *command) as watch,
        accepted(listener) as one,
        accepted(listener) as other,
    ):
        for connection in (one, other):
            assert receive(connection, 12)[8:] == b"4TIE"
            connection.sendall(ACK + wire.encode(wire.RawPacket(0, 99, b"")))
            seen = b""  # The directory shows that the commands have passed.
            while b"Inferences run" not in seen:
                seen += receive(connection, 1)
        watch.send_signal(signal.SIGINT)
        printed, _ = watch.communicate(timeout=PATIENCE)
    checked = suite.check(transcript)
    assert violated(checked) - {"H-ACK"} == {"T-META-PID", "H-COMMANDS"}, printed
    assert len(load_transcript(transcript).connections()) == 2
    written = json.loads(report.read_text())
    assert {each["id"]: each["verdict"] for each in written["requirements"]} == checked.verdicts
    assert (watch.returncode, written["role"]) == (1, "both")


def test_the_host_may_come_late_and_a_stopped_watch_blames_nobody(address, tmp_path):
    transcript, to = tmp_path / "session.jsonl", f"{address}-host"
    options = ("--address", address, "--to", to, "-o", transcript, "--time-scale", 0.3)
    with watching(*options) as watch:
        assert "waiting for targets" in watch.stderr.readline()
        with Address.parse(address).connect(PATIENCE) as target:
            target.sendall(METADATA)
            assert "waiting for a host" in watch.stderr.readline()
            with Address.parse(to).listen() as listener, accepted(listener) as host:
                assert receive(host, len(METADATA)) == METADATA
                watch.send_signal(signal.SIGSTOP)
                host.sendall(ACK)
                time.sleep(1.2)  # The stall itself, which is longer than the deadline.
                watch.send_signal(signal.SIGCONT)
                assert receive(target, len(ACK)) == ACK
                target.close()
                assert host.recv(1) == b""
        watch.send_signal(signal.SIGTERM)
        watch.communicate(timeout=PATIENCE)
    report = suite.check(transcript, only="H-*")
    assert not violated(report)
    assert [each.reason for each in result(report, "H-ACK").discounted] in (["stall"], [])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--to", "{}"], "since its host does"),
        (["--to", "tcp:"], "--to: "),
        (["--to", "{}-host", "--duration", "0"], "above 0"),
        (["--to", "{}-host", "-o", "/nonexistent/session"], "can't write"),
        (["--to", "{}-host", "--", "no-such-target"], "can't start no-such-target"),
        (["--to", "{}-host", "--", "true"], "no target connected"),
    ],
)
def test_without_a_session_there_is_no_verdict(address, arguments, message):
    ran = pipeprof("watch", "--address", address, *(each.format(address) for each in arguments))
    assert ran.returncode == 2
    assert message in ran.stderr


def test_a_program_that_has_to_be_killed_fails_the_watch(address):
    script = "trap '' INT; echo started >&2; sleep 600"
    with watching(
        "--address", address, "--to", f"{address}-host", "--", "sh", "-c", script
    ) as watch:
        assert watch.stderr.readline() == "started\n"
        watch.send_signal(signal.SIGINT)
        assert "interrupted" in watch.stderr.readline()
        watch.send_signal(signal.SIGINT)
        assert "at a second signal" in watch.stderr.read()
        assert watch.wait() == 2


def test_a_system_that_forbids_namespaces_is_named(address, private_network):
    """The limits belong to a user namespace of the test's own."""
    forbid = "for each in net user; do echo 0 >/proc/sys/user/max_${each}_namespaces; done"
    prefix = [*private_network, "sh", "-ec", f'{forbid}; exec "$@"', "sh"]
    ran = pipeprof("watch", "--", "true", prefix=prefix)
    assert ran.returncode == 2
    assert "doesn't let us make a network namespace" in ran.stderr
    assert "different addresses" in ran.stderr
    assert "needs root" not in ran.stderr  # In the user namespace, that is who we are.
    assert (
        "no target connected"
        in pipeprof("watch", "--to", address, "--", "true", prefix=prefix).stderr
    )
