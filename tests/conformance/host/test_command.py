"""`pipeprof test host` on real processes and sockets."""

import json
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from pipeprof_conformance.host.faults import HOST_FAULTS, HOST_VARIANTS
from pipeprof_ref.transport import Address
from tests.suite import HOST_IDS
from tests.support import PIPEPROF, pipeprof

HOST = [*PIPEPROF, "host"]
RELAY = [sys.executable, Path(__file__).with_name("relay.py")]


@pytest.fixture
def run(tmp_path, address):
    """Gives the finished command, with the report's verdicts. A loaded machine starts slowly."""

    def run(*options, command=(), verb=("test", "host", "--examples", 0), at=address, scale=2):
        report = tmp_path / "report.json"
        where = ("--address", at, "--time-scale", scale, "--json", report)
        result = pipeprof(*verb, *where, *options, *(["--", *command] if command else []))
        results = json.loads(report.read_text())["requirements"]
        result.verdicts = {each["id"]: each["verdict"] for each in results}
        return result

    return run


@pytest.fixture
def port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def running_host(address, *options):
    command = [*HOST, "--address", address, *options]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as host:
        try:
            assert b"listening" in host.stderr.readline()
            yield host
        finally:
            host.kill()


def test_the_driven_reference_holds_every_requirement(run):
    result = run("--driven", "--examples", 2, "--strict", scale=1.5)
    assert result.verdicts == dict.fromkeys(HOST_IDS, "held")
    assert (result.returncode, "host: partial" in result.stdout) == (0, True)


def test_a_death_is_saved_checked_and_replayed(run, tmp_path):
    gatord = [*HOST, "--fault", "exits-on-reset"]
    saving = ("--save-failures", tmp_path, "--save-transcripts", tmp_path)
    result = run("--only", "H-SURVIVE", "--cases", "commands-*", *saving, command=gatord)
    assert (result.returncode, result.verdicts) == (1, {"H-SURVIVE": "violated"})
    assert "closed with commands unread" in result.stdout
    assert "connection reset by a target" in result.stdout

    checked = pipeprof("check", next(tmp_path.glob("*commands-unread.jsonl")))
    assert checked.returncode == 1
    assert "exited with status 1" in checked.stdout

    replay = ("replay", tmp_path / "H-SURVIVE.json")
    assert run(verb=replay, command=gatord).verdicts["H-SURVIVE"] == "violated"
    assert run(verb=replay, command=HOST).verdicts["H-SURVIVE"] == "held"


def test_a_host_that_died_is_restarted(run):
    command = [*HOST, "--fault", "exits-when-a-target-leaves"]
    result = run("--only", "H-SURVIVE", "--only", "H-BYTE-ORDER", command=command)
    assert result.verdicts == {"H-SURVIVE": "violated", "H-BYTE-ORDER": "held"}


@pytest.mark.parametrize(("name", "scale"), [("stops-reading", 1), ("header-then-body", 2)])
def test_faults_that_the_socket_shows(run, address, name, scale):
    (requirement,) = HOST_FAULTS[name].violates
    with running_host(address, "--fault", name) as host:
        result = run("--attach", "--only", requirement, scale=scale)
        assert result.verdicts == {requirement: "violated"}
        assert host.poll() is None


def test_a_host_that_finishes_its_command_file_is_not_blamed(run, tmp_path):
    (tmp_path / "commands").write_text("LIST\nENABLE\nWAIT 20000\n")
    only = ("--only", "H-ACK", "--only", "H-TIMELINE", "--only", "H-META-REPEAT")
    result = run(*only, command=[*HOST, "-f", tmp_path / "commands"])
    assert result.verdicts["H-ACK"] == "held"
    assert "violated" not in result.verdicts.values()


def test_over_tcp_what_a_bridge_can_hide_is_not_held(run, port):
    result = run("--only", "H-ACK", "--only", "H-WHOLE-WRITE", at=f"tcp:{port}", command=HOST)
    assert result.verdicts == {"H-ACK": "held", "H-WHOLE-WRITE": "not_exercised"}


def test_a_remote_host_is_driven_through_its_launcher(run, port, address):
    command = [*RELAY, port, address, "never sent", *HOST, "--driven"]
    result = run("--remote", "--driven", "--only", "H-CAPTURE", at=f"tcp:{port}", command=command)
    assert (result.returncode, result.verdicts) == (0, {"H-CAPTURE": "held"})


def test_a_dropped_link_is_inconclusive(run, port, address):
    command = [*RELAY, port, address, "EIT4", *HOST]  # The big-endian magic number.
    only = ("--only", "H-ACK", "--only", "H-BYTE-ORDER")
    result = run("--remote", *only, at=f"tcp:{port}", command=command)
    assert result.returncode == 2
    assert "the link dropped" in result.stderr
    assert "Connection to the board closed" in result.stderr
    assert result.verdicts == {"H-ACK": "held", "H-BYTE-ORDER": "inconclusive"}


@pytest.mark.parametrize(
    ("options", "command", "scale", "message"),
    [
        ((), ["sleep", "60"], 0.1, "didn't listen on"),
        ((), ["sh", "-c", "echo no licence >&2; exit 3"], 2, "status 3 before a host listened"),
        ((), ["no-such-host-program"], 2, "can't start no-such-host-program"),
        (("--remote",), ["sh", "-c", "echo no route >&2; exit 255"], 2, "  no route"),
        (("--attach",), [], 0.1, "no host listens on"),
    ],
)
def test_a_host_that_is_never_reached_gives_no_verdict(run, options, command, scale, message):
    result = run(*options, command=command, scale=scale)
    assert result.returncode == 2
    assert message in result.stderr
    assert set(result.verdicts.values()) == {"not_exercised"}


def test_another_process_at_the_address_is_left_alone(run, address):
    with Address.parse(address).listen() as other:
        result = run(command=HOST)
        other.setblocking(False)
        with pytest.raises(BlockingIOError):
            other.accept()
    assert result.returncode == 2
    assert "is taken by a process that isn't the host under test" in result.stderr


def test_faults_are_listed_and_a_typo_gets_the_nearest():
    listed = pipeprof("host", "--fault", "list").stdout
    assert [line.split()[0] for line in listed.splitlines()] == [*HOST_FAULTS, *HOST_VARIANTS]
    result = pipeprof("host", "--fault", "swap-halfs")
    assert result.returncode == 2
    assert "The nearest is swaps-halves" in result.stderr
