"""`--jobs`, with real processes and sockets."""

import os
import pty
import shlex
import signal
import socket
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

import pipeprof_conformance as suite
from pipeprof_conformance.harness.program import is_alive
from pipeprof_conformance.judging.transcript import Transcript
from tests.support import PIPEPROF, pipeprof

REFERENCE = [*PIPEPROF, "target"]
FEW = {"only": ["T-SEL-DISTINCT", "T-ACK-REPEAT"], "seed": 3, "examples": 3}


def run(command, folder, **options):
    """The report, what was announced, and what was sent in each case."""
    said = []
    report = suite.run_target(command, progress=said.append, save_transcripts=folder, **options)
    transcripts = (Transcript.parse(e.read_bytes(), e.name) for e in sorted(folder.iterdir()))
    sent = {e.setting.case: b"".join(w.data for w in e.writes("host", 0)) for e in transcripts}
    return report, " ".join(said), list(sent.items())


def test_the_verdicts_and_the_scripts_do_not_depend_on_the_jobs(tmp_path, address):
    faulty = [*REFERENCE, "--fault", "keeps-duplicates"]
    one, _, sent_by_one = run(faulty, tmp_path / "1", address=address, jobs=1, **FEW)
    many, said, sent_by_many = run(faulty, tmp_path / "4", address=address, jobs=3, **FEW)
    assert "one case at a time" not in said
    assert one.verdicts == many.verdicts
    assert many.verdicts["T-SEL-DISTINCT"] == "violated"
    assert sent_by_one == sent_by_many
    assert sum(case.startswith("search-") for case, _ in sent_by_many) == 3


@pytest.mark.parametrize(("role", "only"), [("target", "T-SEL-DISTINCT"), ("host", "H-ACK-WAIT")])
def test_a_subject_with_a_fixed_address_gets_networks_of_its_own(
    role, only, private_network, tmp_path, address
):
    log = tmp_path / "networks"
    subject = shlex.join([*PIPEPROF, role, "--address", address])
    script = f"readlink /proc/self/ns/net >>{log}; exec {subject}"
    options = ("--only", only, "--examples", 0, "-j", 2, "--address", address)
    result = pipeprof("test", role, *options, "--", "sh", "-c", script)
    assert (result.returncode, "one case at a time" in result.stderr) == (0, False), result.stderr
    assert len(set(log.read_text().split())) == 3  # Ours, where it is tried first, and two more.


def test_where_namespaces_are_forbidden_it_says_so_and_runs_on(private_network, address):
    """The limit is that of the test's own user namespace."""
    forbid = 'echo 0 >/proc/sys/user/max_net_namespaces && exec "$@"'
    result = pipeprof(
        *("test", "target", "--only", "T-META-MAGIC", "-j", 2, "--address", address),
        *("--examples", 0, "--", *REFERENCE, "--address", address),
        prefix=[*private_network, "sh", "-c", forbid, "sh"],
    )
    assert result.returncode == 0, result.stderr
    assert "one case at a time, because this system doesn't let us make" in result.stderr


def test_a_subject_that_allows_one_instance_is_run_one_at_a_time(tmp_path, address):
    alone = ["flock", "--nonblock", tmp_path / "device", *REFERENCE]
    options = {"address": address, "jobs": 3, "only": "T-SEL-DISTINCT", "examples": 0}
    report, said, _ = run(alone, tmp_path / "transcripts", **options)
    assert "one case at a time" in said
    assert (report.verdicts, report.exit_status) == ({"T-SEL-DISTINCT": "held"}, 0)


def test_a_path_that_leaves_no_room_for_others_is_used_one_at_a_time(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (folder := tmp_path / ("d" * 100)).mkdir()
    options = {"address": f"{folder.name}/s", "jobs": 2, "cases": "handshake"}
    report, said, _ = run(REFERENCE, tmp_path / "transcripts", **options)
    assert "one case at a time" in said
    assert report.verdicts["T-META-MAGIC"] == "held"


def test_workers_keep_none_of_the_callers_sockets_open():
    ours, theirs = socket.socketpair()
    heard = []

    def hang_up(stage):
        if stage.startswith("case 2:"):
            ours.close()
            heard.append(theirs.recv(1, socket.MSG_DONTWAIT))

    with ours, theirs:
        suite.run_target(cases="periods", jobs=2, progress=hang_up)
    assert heard == [b""]


@pytest.mark.parametrize(
    "surroundings",
    [
        "files = [os.open(os.devnull, os.O_RDONLY) for _ in range(1100)]",
        "os.closerange(0, 3)",
    ],
    ids=["many open files", "no standard streams"],
)
def test_the_library_runs_whatever_files_its_caller_has_open(surroundings):
    source = f"""
import os, resource, pipeprof_conformance as suite
resource.setrlimit(resource.RLIMIT_NOFILE, (2048, 2048))
{surroundings}
reports = [suite.run_target(cases="handshake", jobs=jobs) for jobs in (1, 2)]
os._exit(any(each.problems or each.verdicts["T-META-MAGIC"] != "held" for each in reports))
"""
    assert subprocess.run([sys.executable, "-c", source], timeout=120, check=False).returncode == 0


@pytest.mark.parametrize("jobs", [0, -1, 65])
def test_a_wrong_number_of_jobs(jobs):
    with pytest.raises(suite.UsageError, match="--jobs is from 1 to 64"):
        suite.run_target(jobs=jobs)


def is_sleeper(process):
    with suppress(psutil.Error):
        return process.name() == "sleep"
    return False


@pytest.mark.parametrize("jobs", [1, 3])
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL], ids=["SIGINT", "SIGKILL"])
def test_nothing_outlives_a_run_that_is_ended(ending, jobs, address):
    stubborn = f"trap '' TERM; (setsid env -i sleep 1000 &); exec {shlex.join(REFERENCE)}"
    options = ("--only", "T-META-REPEAT", "--tries", "9", "-j", str(jobs), "--address", address)
    command = [*PIPEPROF, "test", "target", *options, "--", "sh", "-c", stubborn]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        process.stderr.readline()
        while sum(map(is_sleeper, family := psutil.Process(process.pid).children(True))) < jobs:
            assert process.poll() is None
        process.send_signal(ending)
        process.wait(120)
    if ending == signal.SIGKILL:  # Their guardians end them, without the suite.
        psutil.wait_procs(list(filter(is_sleeper, family)), 60)
        family = [each for each in family if is_sleeper(each)]
    assert not [each for each in family if is_alive(each.pid)]


def test_on_a_terminal_the_progress_is_one_bar():
    ours, theirs = pty.openpty()
    command = [*PIPEPROF, "test", "target", "--only", "T-SEL-DISTINCT", "--examples", "0"]
    environment = os.environ | {"TERM": "xterm", "PYTHONIOENCODING": "utf-8", "NO_COLOR": ""}
    with subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=theirs, env=environment
    ) as run:
        os.close(theirs)
        shown = b""
        with os.fdopen(ours, "rb", buffering=0) as terminal, suppress(OSError):
            while True:
                shown += terminal.read(4096)
    assert run.returncode == 0
    assert "━".encode() in shown
    assert shown.count(b"\n") <= 1
