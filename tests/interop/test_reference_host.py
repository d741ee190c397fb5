"""The reference host serves real Arm NN."""

import subprocess
import threading
from subprocess import PIPE

import pytest

from tests.reference.target.rig import DEADLINE
from tests.support import PIPEPROF

pytestmark = pytest.mark.interop


def test_the_driven_host_shows_arm_nns_counters_and_timeline(private_network, armnn_adapter):
    pipes = {"stdin": PIPE, "stdout": PIPE, "text": True, "bufsize": 1}
    command = [*private_network, *PIPEPROF, "host", "--driven", "-n", "gatord_namespace"]
    lines = []

    def read_until(condition):
        while not condition():
            lines.append(host.stdout.readline().split())
            assert lines[-1], "the host ended early"

    def fields(*start):
        return [line[-1] for line in lines if tuple(line[: len(start)]) == start]

    with subprocess.Popen(command, stderr=PIPE, **pipes) as host:
        watchdog = threading.Timer(DEADLINE, host.kill)
        watchdog.daemon = True
        watchdog.start()
        assert "listening" in host.stderr.readline()
        beside_it = ["nsenter", "--preserve-credentials", "-U", "-n", "-t", str(host.pid)]
        with subprocess.Popen([*beside_it, armnn_adapter], **pipes) as armnn:
            read_until(lambda: fields("sample"))
            armnn.stdin.write("load 2\ninfer 3\n")
            # The network starts, and each inference and each of its 4 layers starts and ends.
            read_until(lambda: len(fields("event")) == 1 + 3 * 10)
            read_until(lambda: sum(map(int, fields("sample", "4"))) == 3)
            assert armnn.communicate(timeout=DEADLINE)[0] == "ok\nok\n"
        _, log = host.communicate()
        watchdog.cancel()
    assert (armnn.returncode, host.returncode, log) == (0, 0, "")
    assert ["counter", "4", "Inferences", "run"] in lines
    assert {"input", "layer0", "layer1", "output", "CpuRef"} <= set(fields("label"))
