"""`pipeprof target` and `pipeprof host`, as users run them."""

import os
import signal
import subprocess
import threading
from contextlib import contextmanager
from subprocess import PIPE

import pytest

from pipeprof_ref.transport import Address
from pipeprof_ref.wire import (
    ActivateTimeline,
    ConnectionAck,
    PeriodicCounterSelection,
    PerJobCounterCapture,
    PerJobCounterSelection,
    byte_order_of,
)
from tests.reference.target.rig import DEADLINE, Wire, graph_of, values_of, violations
from tests.support import PIPEPROF, pipeprof


@contextmanager
def started(*arguments, **options):
    """The program with pipes on all three streams. It is killed if it outlasts the test."""
    streams = {"stdin": PIPE, "stdout": PIPE, "stderr": PIPE}
    with subprocess.Popen([*PIPEPROF, *arguments], text=True, **streams, **options) as process:
        watchdog = threading.Timer(DEADLINE, process.kill)
        watchdog.start()
        try:
            yield process
        finally:
            process.kill()
            watchdog.cancel()


def read_until(process, start):
    lines = []
    while not (lines and lines[-1].startswith(start)):
        lines.append(process.stdout.readline())
        assert lines[-1], f"no line starts with {start!r}"
    return lines


def ends_cleanly(process):
    return process.wait() == 0 and "Traceback" not in process.stderr.read()


@pytest.mark.parametrize("order", ["little", "big"])
def test_a_driven_target_obeys_and_sends_all_before_it_exits(address, order):
    environment = {**os.environ, "PIPEPROF_ADDRESS": address}
    with (
        Address.parse(address).listen() as listener,
        started("target", "--driven", "--byte-order", order, env=environment) as target,
        Wire(listener) as wire,
    ):
        selection = PeriodicCounterSelection(2**31, (4,))
        wire.ask(ConnectionAck(), ActivateTimeline(), selection, reply=PeriodicCounterSelection)
        answers, _ = target.communicate("load 2\ninfer 5\nfly\nunload\nunload")
        wire.read_to_end()
    assert answers.splitlines() == ["ok", "ok", "unsupported", "ok", "error no network is loaded"]
    assert (target.returncode, byte_order_of(wire.received)) == (0, order)
    assert wire.packets[0].pid == target.pid
    assert len(graph_of(wire.received).inferences.guid) == 5
    assert not violations(wire.received, wire.sent)


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGINT])
def test_a_plain_target_works_until_it_is_stopped(address, ending):
    def listen_for_interrupts():  # A shell has its background jobs ignore them.
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with (
        Address.parse(address).listen() as listener,
        started("target", "--address", address, preexec_fn=listen_for_interrupts) as target,
        Wire(listener) as wire,
    ):
        target.stdin.close()
        wire.send(ConnectionAck(), ActivateTimeline(), PeriodicCounterSelection(10_000, (4,)))
        wire.read_until(lambda: sum(map(bool, values_of(4, wire.packets))) > 2)
        target.send_signal(ending)
        wire.read_to_end()
        assert ends_cleanly(target)
    assert len(graph_of(wire.received).inferences.guid) > 0
    assert not violations(wire.received, wire.sent)


def test_a_target_takes_the_options_that_hosts_are_tested_against(address):
    options = ("--per-job", "--enforce-set-limits", "--address", address)
    with (
        Address.parse(address).listen() as listener,
        started("target", *options),
        Wire(listener) as wire,
    ):
        asked = (PeriodicCounterSelection(0, (7, 8, 9)), PerJobCounterSelection(3, (4,)))
        wire.ask(ConnectionAck(), *asked, reply=PerJobCounterCapture)
    assert PeriodicCounterSelection(0, (7, 8)) in wire.packets and asked[1] in wire.packets


@pytest.mark.parametrize("program", ["target", "host"])
def test_a_driven_program_with_no_input_at_all_exits(address, program):
    result = pipeprof(program, "--driven", "--address", address, preexec_fn=lambda: os.close(0))
    assert (result.returncode, result.stdout) == (0, "")


@pytest.mark.parametrize("ending", ["end of input", "SIGTERM", "closed output"])
def test_a_driven_host_shows_the_reference_target(address, ending):
    with (
        started("host", "--driven", "--address", address) as host,
        started("target", "--address", address),
    ):
        lines = read_until(host, "event ") + read_until(host, "sample 11 ")
        if ending == "closed output":
            host.stdout.close()
        else:
            host.terminate() if ending == "SIGTERM" else host.stdin.close()
            host.stdout.read()
        assert ends_cleanly(host)
    assert {"counter 4 Inferences run\n", "counter 10 Active cycles\n"} <= set(lines)
    assert any(line.startswith("label ") and line.endswith(" layer2\n") for line in lines)


def test_a_command_file_runs_for_each_connection(address, tmp_path):
    (path := tmp_path / "commands").write_text("SET 20000 4 999\nWAIT 1000\n")
    with (
        started("host", "-n", address, "-f", path, "-e") as host,
        started("target", "--address", address),
    ):
        for _ in range(2):
            assert read_until(host, "PeriodicCounterSelection")[-2:] == [
                "sampling: 1 counter every 20000 microseconds\n",
                "PeriodicCounterSelection(period=20000, uids=(4,))\n",
            ]
        host.terminate()
        assert "not selecting uid 999" in host.communicate()[1]


def test_bad_usage_is_refused_before_anything_is_sent(address, tmp_path):
    (path := tmp_path / "commands").write_text("LIST\nSET soon\n")
    refusals = {
        ("host", "-n", address, "-f", path): f"{path}, line 2: a period",
        ("host", "-n", address, "-f", tmp_path): "Is a directory",
        ("host", "-n", address, "--address", address): "give only one",
        ("host", "-n", address): f"the address {address} is taken",
        ("target", "--address", "tcp:nowhere"): "isn't tcp:HOST:PORT",
    }
    with Address.parse(address).listen():
        for arguments, message in refusals.items():
            result = pipeprof(*arguments)
            assert result.returncode == 2 and message in result.stderr, result.stderr
