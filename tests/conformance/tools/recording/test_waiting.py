"""Recording a target that we didn't start. Here the test is that target."""

import os
import re
import shutil
import signal
import socket
from contextlib import ExitStack, closing

import psutil
import pytest

from pipeprof_conformance.support.errors import UsageError
from pipeprof_conformance.tools.recording.capture import FileSet
from pipeprof_conformance.tools.recording.recorder import Recorder
from pipeprof_ref import wire
from pipeprof_ref.transport import Address
from tests.conformance.tools.recording.rig import DEADLINE, ending, recording, said
from tests.fixtures import recorded
from tests.support import need, pipeprof

METADATA = wire.encode(wire.StreamMetadata(pid=7, process_name="\x1b[2J", info="reconnects"))
COUNTERS = wire.CounterDirectory((wire.Category("Test", (wire.Counter(0, 2, "a", "b"),)),))
SAMPLE = wire.encode(wire.PeriodicCounterCapture(1, (wire.Sample(0, 1),)))


def encoded(*packets, byte_order="little"):
    return b"".join(wire.encode(packet, byte_order) for packet in packets)


def expect(target, *packets):
    wanted, got = encoded(*packets), b""
    while len(got) < len(wanted) and (more := target.recv(len(wanted) - len(got))):
        got += more
    assert got == wanted


def greet(target, metadata=METADATA):
    """Returns what was sent."""
    target.sendall(opening := metadata + encoded(COUNTERS))
    selection = wire.PeriodicCounterSelection(10_000, (0, 1, 2))
    expect(target, wire.ConnectionAck(), wire.ActivateTimeline(), selection)
    target.sendall(encoded(selection))
    return opening + encoded(selection)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.bin"


@pytest.fixture
def start(path, address):
    """Starts the command, and connects to it."""
    with ExitStack() as stack:

        def start(*options, **more):
            process = stack.enter_context(
                recording("-o", path, "--address", address, *options, **more)
            )
            said(process, "waiting for a target")
            return process, stack.enter_context(Address.parse(address).connect(DEADLINE))

        yield start


@pytest.mark.parametrize("byte_order", ["little", "big"])
def test_the_ack_and_the_activation_go_in_one_write(path, byte_order):
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)  # Keeps writes apart.
    file = FileSet(path).new_capture()
    with ours, theirs:
        theirs.send(wire.encode(wire.StreamMetadata(), byte_order))
        Recorder(ours, file, 10_000).pump()
        both = encoded(wire.ConnectionAck(), wire.ActivateTimeline(), byte_order=byte_order)
        assert theirs.recv(100) == both
    file.close()


def test_the_file_has_only_whole_packets_at_every_moment(path):
    stream, file, sizes = recorded()[:3000], FileSet(path).new_capture(), set()
    ours, theirs = socket.socketpair()
    with ours, theirs:
        recorder = Recorder(ours, file, 10_000)
        for byte in stream:
            theirs.send(bytes([byte]))
            recorder.pump()
            sizes.add(path.stat().st_size if path.exists() else 0)
    file.close()
    assert sizes == {0, *(frame.end for frame in wire.Framer().feed(stream))}
    assert path.read_bytes() == stream[: max(sizes)]


def test_a_target_that_dies_in_a_packet_leaves_the_ones_before(start, path):
    process, target = start()
    sent = greet(target) + SAMPLE
    target.sendall(SAMPLE + SAMPLE[:11])
    target.close()
    status, log = ending(process)
    assert (status, path.read_bytes()) == (0, sent)
    assert "left out 11 bytes of an unfinished packet" in log
    assert "no timeline: the target sent none" in log
    assert r"recording '\x1b[2J', pid 7" in log


def test_being_killed_leaves_what_had_come(start, path):
    process, target = start()
    sent = greet(target)
    said(process, "recording")
    process.kill()
    process.wait()
    assert path.read_bytes().startswith(METADATA)
    assert sent.startswith(path.read_bytes())


def test_ctrl_c_switches_the_target_off_and_keeps_its_last_packets(start, path):
    process, target = start()
    sent = greet(target)
    process.send_signal(signal.SIGINT)
    expect(target, wire.DeactivateTimeline(), stop := wire.PeriodicCounterSelection(0))
    target.sendall(last := SAMPLE + encoded(stop))
    assert ending(process)[0] == 0
    assert (path.read_bytes(), target.recv(1)) == (sent + last, b"")


def test_a_target_that_does_not_reconnect_is_not_hung_up_on(start):
    process, target = start("--duration", 3)
    greet(target, encoded(wire.StreamMetadata()))
    expect(target, wire.DeactivateTimeline(), stop := wire.PeriodicCounterSelection(0))
    target.sendall(encoded(stop))
    status, log = ending(process)
    holder = psutil.Process(int(re.search(r"process (\d+) holds", log)[1]))
    target.sendall(bytes(1_000_000))
    assert (status, holder.is_running()) == (0, True)


def test_a_probe_and_a_silent_connection_are_not_the_target(start, path, address):
    process, _silent = start()
    Address.parse(address).connect(DEADLINE).close()
    with Address.parse(address).connect(DEADLINE) as target:
        sent = greet(target)
    assert (ending(process)[0], path.read_bytes()) == (0, sent)


def test_a_target_without_a_timeline_is_not_asked_for_one(start):
    process, target = start("--period", 50_000)
    target.sendall(encoded(wire.StreamMetadata(packet_versions=()), COUNTERS))
    expect(target, wire.ConnectionAck(), wire.PeriodicCounterSelection(50_000, (0, 1, 2)))
    target.close()
    assert "no timeline: the target offers none" in ending(process)[1]


@pytest.mark.parametrize(
    ("data", "complaint"),
    [
        (b"GET / HTTP/1.1\r\n\r\n", "expected the magic number"),
        (encoded(wire.StreamMetadata(version=wire.Version(2))), "expected stream version 1"),
        (METADATA[:20], "sent no whole packet"),
    ],
    ids=["rubbish", "version", "cut"],
)
def test_what_is_no_target_leaves_no_file(start, path, data, complaint):
    process, target = start()
    target.sendall(data)
    target.close()
    status, log = ending(process)
    assert (status, path.exists()) == (2, False)
    assert complaint in log


def test_a_full_disk_leaves_whole_packets(start, path):
    # The limit would cut Python's compiled modules short too.
    need(shutil.which("prlimit"), "prlimit is absent: install util-linux")
    process, target = start(prefix=["env", "PYTHONDONTWRITEBYTECODE=1", "prlimit", "--fsize=1001"])
    sent = greet(target) + SAMPLE * 100
    target.sendall(SAMPLE * 100)
    status, log = ending(process)
    assert (status, f"can't write {path}" in log) == (2, True)
    assert path.stat().st_size in {frame.end for frame in wire.Framer().feed(sent)}


def test_a_file_is_replaced_only_with_force_and_only_by_a_recording(start, path, address):
    path.write_bytes(b"precious" * 1000)
    options = ["record", "-o", path, "--address", address, "--duration", 0.1]
    refused, waited = pipeprof(*options), pipeprof(*options, "--force")
    assert (refused.returncode, "--force" in refused.stderr) == (2, True)
    assert (waited.returncode, "no target connected" in waited.stderr) == (2, True)
    assert path.read_bytes() == b"precious" * 1000
    process, target = start("--force")
    sent = greet(target)
    target.close()
    assert (ending(process)[0], path.read_bytes()) == (0, sent)


def test_each_target_has_a_file_and_the_last_to_leave_ends_it(start, path, address):
    process, first = start()
    sent = greet(first)
    with Address.parse(address).connect(DEADLINE) as rubbish:
        rubbish.sendall(b"GET / HTTP/1.1\r\n\r\n")
        said(process, "can't be recorded")
        with Address.parse(address).connect(DEADLINE) as second:
            also_sent = greet(second, encoded(wire.StreamMetadata(pid=8)))
            first.sendall(SAMPLE)
            first.close()
            second.sendall(SAMPLE * 2)
        status, log = ending(process)
    assert (status, f"pipeprof summary {path} {path}.2\n" in log) == (0, True)
    written = [each.read_bytes() for each in sorted(path.parent.iterdir())]
    assert written == [sent + SAMPLE, also_sent + SAMPLE * 2]


def test_ctrl_c_switches_every_target_off(start, address):
    process, first = start()
    with Address.parse(address).connect(DEADLINE) as second:
        greet(first), greet(second)
        process.send_signal(signal.SIGINT)
        for target in (first, second):
            expect(target, wire.DeactivateTimeline(), stop := wire.PeriodicCounterSelection(0))
            target.sendall(encoded(stop))
        assert ending(process)[0] == 0


def test_one_recording_is_one_set_of_files(path):
    old = {"run.bin.2": METADATA, "run.bin.3": b"notes", "run.bin.10": METADATA}
    old |= {"run.bin.1": METADATA, "run.bin.2.bak": METADATA}
    for name, data in old.items():
        path.with_name(name).write_bytes(data)

    def contents():
        return {each.name: each.read_bytes() for each in path.parent.iterdir()}

    with pytest.raises(UsageError, match=r"part of an earlier recording.*--force"):
        FileSet(path)
    files = FileSet(path, force=True)
    captures = {data: files.new_capture() for data in (b"a", b"b", b"c")}
    assert contents() == old
    for data, capture in captures.items():
        with closing(capture):
            capture.append(data)
    del old["run.bin.10"]
    assert contents() == old | {"run.bin": b"a", "run.bin.2": b"b", "run.bin.4": b"c"}


@pytest.mark.parametrize(
    ("has_reader", "stop"),
    [(False, signal.SIGINT), (True, signal.SIGTERM), (True, None)],
    ids=["absent, Ctrl-C", "stalled, SIGTERM", "stalled, duration"],
)
def test_a_fifos_reader_cant_keep_a_recording_from_stopping(start, path, has_reader, stop):
    os.mkfifo(path)
    with ExitStack() as stack:
        if has_reader:
            stack.callback(os.close, os.open(path, os.O_RDONLY | os.O_NONBLOCK))
        process, target = start(*[] if stop else ["--duration", 3])
        greet(target)
        target.sendall(SAMPLE * 20_000)
        target.close()
        if stop:
            process.send_signal(stop)
        status, log = ending(process)
    assert (status, "nothing read the last" in log) == (2, True)


def test_a_fifos_reader_may_come_late(start, path):
    os.mkfifo(path)
    process, target = start()
    sent = greet(target)
    target.close()
    said(process, "waiting for a reader")
    assert (path.read_bytes(), ending(process)[0]) == (sent, 0)


def test_a_stranger_that_reconnects_is_hung_up_on(path, address):
    with recording("-o", path, "--address", address, "--", "sh", "-c", "echo; read x") as process:
        process.stdout.readline()
        with Address.parse(address).connect(DEADLINE) as stranger:
            stranger.sendall(METADATA)
            assert stranger.recv(1) == b""


def test_no_timeline_turns_off_one_that_the_application_enabled(start, path):
    process, target = start("--no-timeline")
    target.sendall(METADATA)
    expect(target, wire.ConnectionAck(), wire.DeactivateTimeline())
    timeline = encoded(wire.TimelineDirectory(4), wire.TimelineMessages((wire.Entity(1),)))
    target.sendall(encoded(COUNTERS) + timeline + SAMPLE)
    expect(target, wire.PeriodicCounterSelection(10_000, (0, 1, 2)))
    target.close()
    status, log = ending(process)
    assert (status, path.read_bytes()) == (0, METADATA + encoded(COUNTERS) + SAMPLE)
    assert "left out 2 timeline packets" in log
    assert "no timeline:" not in log


@pytest.mark.parametrize(
    ("last", "is_abrupt"), [(b"", True), (SAMPLE, False)], ids=["abort", "exit"]
)
def test_arm_nn_that_leaves_abruptly_may_have_run_out_of_buffers(start, last, is_abrupt):
    process, target = start()
    greet(target, encoded(wire.StreamMetadata(software_version="Armnn 22.0")))
    target.sendall(last)
    target.close()
    assert ("if Arm NN aborted with BufferExhaustion" in ending(process)[1]) == is_abrupt
