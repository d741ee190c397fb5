"""No command kills a program that it didn't start. Arm NN 20.08 aborts when it is hung up on."""

import signal
import subprocess
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path
from subprocess import PIPE

import pytest

from tests.conformance.tools.recording.rig import DEADLINE, said
from tests.support import PIPEPROF

pytestmark = pytest.mark.interop

WAITS = ("--", "sh", "-c", "exec sleep 600")


@contextmanager
def running(*command, **options):
    with subprocess.Popen(command, 1, None, PIPE, PIPE, PIPE, text=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def await_sockets(pid, count):
    """Wait for so many sockets with the protocol's name: the listener, and its connections."""
    deadline = time.monotonic() + DEADLINE
    while Path(f"/proc/{pid}/net/unix").read_text().count("@gatord_namespace") < count:
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.fixture
def meet(private_network, armnn_adapter, tmp_path):
    """Starts a command, and returns it with an Arm NN program that has connected to it."""
    with ExitStack() as stack:

        def meet(*command):
            network = stack.enter_context(running(*private_network, "sh", "-c", "echo; read x"))
            network.stdout.readline()
            inside = ["nsenter", "--preserve-credentials", "-U", "-n", "-t", str(network.pid)]
            ours = stack.enter_context(running(*inside, *command, cwd=tmp_path))
            await_sockets(network.pid, 1)
            armnn = stack.enter_context(running(*inside, armnn_adapter, "--timeline"))
            await_sockets(network.pid, 2)
            return ours, armnn

        yield meet


def assert_it_outlives(ours, armnn):
    ours.send_signal(signal.SIGTERM)
    assert "Traceback" not in ours.communicate(timeout=DEADLINE)[1]
    answers, errors = armnn.communicate("load 1\ninfer 30\n", DEADLINE)
    assert (answers, armnn.returncode) == ("ok\nok\n", 0), errors


@pytest.mark.parametrize(
    "arguments",
    [
        ("record", "-o", "run.bin", *WAITS),
        ("test", "target", "--time-scale", "100", *WAITS),
        ("test", "target", "--time-scale", "100", "--jobs", "2", *WAITS),
        ("watch", "--to", "absent-host", "-o", "session.jsonl"),
    ],
    ids=["record", "test", "test with jobs", "watch with no host"],
)
def test_a_stranger_runs_to_its_end_and_nothing_of_it_is_kept(arguments, meet, tmp_path):
    assert_it_outlives(*meet(*PIPEPROF, *arguments))
    assert list(tmp_path.iterdir()) == []


def test_it_outlives_the_host_that_served_it(meet):
    host, armnn = meet(*PIPEPROF, "host")
    armnn.stdin.write("load 1\n")
    assert armnn.stdout.readline() == "ok\n"
    assert_it_outlives(host, armnn)


@pytest.mark.parametrize("arguments", [("record", "-o", "run.bin"), ("host",)], ids=lambda e: e[0])
def test_another_users_command_leaves_it_alone(arguments, meet, tmp_path):
    """A user namespace has only one user, so the command is told that it is another."""
    as_another_user = "import os; os.geteuid = lambda: 54321; import pipeprof_conformance.__main__"
    ours, armnn = meet(PIPEPROF[0], "-c", as_another_user, *arguments)
    said(ours, "isn't this user's")
    assert_it_outlives(ours, armnn)
    assert list(tmp_path.iterdir()) == []
