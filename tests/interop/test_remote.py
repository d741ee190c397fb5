"""Real Arm NN as a remote target: through ssh as the manual says, and in a container."""

import getpass
import shlex
import shutil
import subprocess
import sys

import pytest

from pipeprof_conformance.harness.namespace import enter_private_network
from tests.interop.test_armnn import BASELINE, DRIVEN, having
from tests.support import PIPEPROF, ROOT, need

pytestmark = pytest.mark.interop

BRIDGE = ROOT / "conformance/adapters/bridge.sh"
REMOTE = (*PIPEPROF, "test", "target", "--remote", "--driven", "--address", "tcp:127.0.0.1:7001")


def through_ssh(tmp_path, options, program, then=""):
    """Test a program on a board, which is this machine. `then` is Python to run afterwards."""
    sshd = shutil.which("sshd", path="/usr/sbin:/usr/bin")
    need(sshd and shutil.which("ssh") and shutil.which("socat"), "OpenSSH or socat is absent")
    for key in ("board", "user"):
        subprocess.run(["ssh-keygen", "-qted25519", "-N", "", "-f", tmp_path / key], check=True)
    (tmp_path / "known_hosts").write_text(
        f"[127.0.0.1]:2222 {(tmp_path / 'board.pub').read_text()}"
    )
    (tmp_path / "sshd_config").write_text(f"""
        ListenAddress 127.0.0.1:2222
        HostKey {tmp_path}/board
        AuthorizedKeysFile {tmp_path}/user.pub
        AuthenticationMethods publickey
        StrictModes no
        PidFile none
        SetEnv HOME={tmp_path}
    """)
    (tmp_path / "ssh_config").write_text(f"""
        Host board
            HostName 127.0.0.1
            Port 2222
            User {getpass.getuser()}
            IdentityFile {tmp_path}/user
            IdentitiesOnly yes
            UserKnownHostsFile {tmp_path}/known_hosts
            KexAlgorithms curve25519-sha256
            BatchMode yes
    """)
    command = [
        *(*options, "--json", tmp_path / "report.json", "--"),
        *("ssh", "-F", tmp_path / "ssh_config", "-R", "7002:127.0.0.1:7001", "board"),
        *(BRIDGE, "TCP:127.0.0.1:7002,nodelay", *program),
    ]
    source = f"""
import subprocess, sys, threading
sshd = subprocess.Popen({[sshd, "-De", "-f", str(tmp_path / "sshd_config")]}, stderr=subprocess.PIPE)
try:
    assert b"listening" in (line := sshd.stderr.readline()), line
    threading.Thread(target=sshd.stderr.raw.readall, daemon=True).start()
    status = subprocess.call({list(map(str, command))})
    {then}
finally:
    sshd.terminate()
sys.exit(status)
"""
    # `unshare -r` would make sshd take itself for root, without the rights that it then expects.
    return subprocess.run(
        [sys.executable, "-c", source],
        preexec_fn=enter_private_network,
        capture_output=True,
        text=True,
        timeout=900,
    )


def test_through_ssh_against_the_baseline(armnn_adapter, private_network, tmp_path):
    options = (*REMOTE, "--baseline", BASELINE, "--seed", 1, "--examples", 3)
    result, report = through_ssh(tmp_path, options, [armnn_adapter]), tmp_path / "report.json"
    assert result.returncode == 0, result.stdout + result.stderr
    masked = {"T-READ-SPLIT", "T-HANGUP-HALF", "T-SLOW-HOST", "T-READ-BURST"}
    assert DRIVEN - masked <= having(report, "violated"), result.stdout
    assert {"T-META-PID", "T-CAP-CLOCK", "T-HANGUP-HALF"} <= having(report, "not_exercised")
    assert len(having(report, "held")) >= 60


def test_through_ssh_an_undriven_program_ends_with_its_case(private_network, tmp_path):
    """Each instance holds a lock for as long as it lives, and fails if an earlier one still does."""
    lock = tmp_path / "lock"
    options = (*(each for each in REMOTE if each != "--driven"), "--cases", "repeated-*")
    program = ["flock", "--nonblock", lock, *PIPEPROF, "target"]
    awaited = f"subprocess.run(['flock', '--timeout', '60', {str(lock)!r}, 'true'], check=True)"
    result = through_ssh(tmp_path, options, program, awaited)
    assert result.returncode == 0, result.stdout + result.stderr
    assert {"T-ACK-REPEAT", "T-SEL-DISTINCT"} <= having(tmp_path / "report.json", "held")


def test_in_namespaces_of_its_own(armnn_adapter, private_network, tmp_path):
    """As in a container, it has other pids. A socket file leads out of its network."""
    need(shutil.which("socat") and shutil.which("ip"), "socat or iproute2 is absent")
    report = tmp_path / "report.json"
    command = [
        *(*REMOTE, "--cases", "inferences", "--cases", "repeated-uid", "--json", report, "--"),
        *("unshare", "-rnpf", "--kill-child", BRIDGE, "UNIX-CONNECT:forwarded.sock", armnn_adapter),
    ]
    script = f"""
        ip link set lo up
        socat UNIX-LISTEN:forwarded.sock,fork TCP:127.0.0.1:7001,nodelay >/dev/null 2>&1 &
        trap "kill $!" EXIT
        {shlex.join(map(str, command))}
    """
    result = subprocess.run(
        [*private_network, "sh", "-c", script],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert {"T-SEL-DISTINCT"} <= having(report, "violated") <= DRIVEN, result.stdout
    assert {"T-TL-PROCESS", "T-TL-COMPLETE"} <= having(report, "held")
    assert "T-META-PID" in having(report, "not_exercised")
