"""`pipeprof target --play`."""

import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from pipeprof_conformance.judging.transcript import Transcript
from pipeprof_conformance.support.errors import UsageError
from pipeprof_conformance.tools.playback import Recording, play
from pipeprof_ref import wire
from pipeprof_ref.transport import Address
from tests.support import ROOT, pipeprof

CAPTURE = ROOT / "tests/fixtures/armnn-20.08.target.bin"
HOST_CAPTURE = ROOT / "tests/fixtures/armnn-20.08.host.bin"
PATIENCE = 120


@contextmanager
def hosting(address, action):
    """Start `action`, and give the connection that it makes, and its future."""
    with Address.parse(address).listen() as listener, ThreadPoolExecutor(1) as pool:
        listener.settimeout(PATIENCE)
        outcome = pool.submit(action)
        with listener.accept()[0] as connection:
            connection.settimeout(PATIENCE)
            yield connection, outcome


def playing(address, recording, patience=PATIENCE):
    return hosting(address, lambda: play(recording, Address.parse(address), patience))


def read(connection, size=-1):
    with connection.makefile("rb", buffering=0) as stream:
        data = b""
        while len(data) != size and (more := stream.read(size - len(data) if size > 0 else -1)):
            data += more
        return data


def long_recording(tmp_path, order):
    """Far more than a socket holds."""
    capture = wire.PeriodicCounterCapture(1, (wire.Sample(0, 0),) * 100)
    path = tmp_path / "long.bin"
    path.write_bytes(wire.encode(wire.StreamMetadata(), order) + wire.encode(capture, order) * 5000)
    return Recording.load(path)


def test_the_command_sends_the_metadata_and_after_the_ack_the_rest(address):
    data = CAPTURE.read_bytes()
    metadata = next(wire.Framer().feed(data))
    arguments = ("target", "--play", CAPTURE, "--address", address)
    with hosting(address, lambda: pipeprof(*arguments)) as (connection, outcome):
        assert read(connection, metadata.end) == data[: metadata.end]
        connection.sendall(wire.encode(wire.ConnectionAck()))
        assert read(connection) == data[metadata.end :]
    assert (outcome.result().returncode, outcome.result().stderr) == (0, "")


@pytest.mark.parametrize("order", ["little", "big"])
def test_it_reads_a_host_that_writes_before_it_reads(tmp_path, address, order):
    recording = long_recording(tmp_path, order)
    with playing(address, recording) as (connection, outcome):
        connection.sendall(wire.encode(wire.ConnectionAck(), order))
        connection.sendall(wire.encode(wire.ActivateTimeline(), order) * 200_000)
        assert read(connection) == recording.data
        connection.shutdown(socket.SHUT_WR)
        assert outcome.result() is None
        assert connection.recv(1) == b""  # Bytes left unread would make this a reset.


def test_a_transcript_plays_as_its_capture_does(tmp_path):
    path = tmp_path / "run.jsonl"
    Transcript.of_capture(CAPTURE.read_bytes(), HOST_CAPTURE.read_bytes()).save(path)
    assert Recording.load(path) == Recording.load(CAPTURE)


def test_no_host(address):
    with pytest.raises(UsageError, match=f"no host listened at {address}"):
        play(Recording.load(CAPTURE), Address.parse(address), patience=0.01)


def test_without_an_ack_only_the_metadata_is_sent(address):
    recording = Recording.load(CAPTURE)
    with playing(address, recording, patience=0.3) as (connection, outcome):
        assert read(connection) == recording.data[: recording.opening]
        with pytest.raises(UsageError, match=r"let 0\.3 s pass without acknowledging"):
            outcome.result()


def test_a_host_that_hangs_up_before_the_ack(address):
    with playing(address, Recording.load(CAPTURE)) as (connection, outcome):
        connection.close()
        with pytest.raises(UsageError, match="closed the connection without acknowledging"):
            outcome.result()


def test_a_host_that_hangs_up_part_of_the_way(tmp_path, address):
    recording = long_recording(tmp_path, "little")
    with playing(address, recording) as (connection, outcome):
        connection.sendall(wire.encode(wire.ConnectionAck()))
        read(connection, recording.opening + 100)
        connection.close()
        with pytest.raises(UsageError, match=f"closed .* of {len(recording.data):,} bytes"):
            outcome.result()


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (b"", "is empty"),
        (b"some notes\n", "is no capture"),
        (HOST_CAPTURE.read_bytes(), "looks like a host's capture"),
        (CAPTURE.read_bytes()[:50], "doesn't start with a whole stream_metadata"),
    ],
    ids=["empty", "text", "host", "cut"],
)
def test_a_file_that_cannot_be_played(tmp_path, content, complaint):
    (path := tmp_path / "file").write_bytes(content)
    with pytest.raises(UsageError, match=complaint):
        Recording.load(path)


@pytest.mark.parametrize(
    ("option", "complaint"),
    [
        (["--driven"], "doesn't go with --driven"),
        (["--fault", "pid-0"], "doesn't go with --fault"),
        (["--byte-order", "big"], "is little-endian"),
    ],
)
def test_options_that_contradict_a_recording(address, option, complaint):
    result = pipeprof("target", "--play", CAPTURE, "--address", address, *option)
    assert result.returncode == 2
    assert complaint in result.stderr


@pytest.mark.parametrize("share", [0.5, 1])
def test_a_host_that_hangs_up_on_a_recording_that_fits_in_the_socket(address, share):
    recording = Recording.load(CAPTURE)
    with playing(address, recording) as (connection, outcome):
        connection.sendall(wire.encode(wire.ConnectionAck()))
        read(connection, int(share * len(recording.data)))
        connection.close()
        with pytest.raises(UsageError, match="closed the connection"):
            outcome.result()
