"""What one end does, the other sees as if nothing were between them."""

import random
import socket
from contextlib import suppress
from types import SimpleNamespace

import pytest

from pipeprof_conformance.judging.direction import Direction
from pipeprof_conformance.judging.inputs import load_transcript
from pipeprof_conformance.judging.transcript import Blocked, Closed, Connected, HeldUp, Setting
from pipeprof_conformance.tools.watching.log import Log
from pipeprof_conformance.tools.watching.relay import Relay
from pipeprof_ref import wire

EITHER_WAY = pytest.mark.parametrize(("one", "other"), [("target", "host"), ("host", "target")])


@pytest.fixture
def rig(tmp_path):
    (target, from_target), (host, to_host) = socket.socketpair(), socket.socketpair()
    log = Log(tmp_path / "log", Setting(relayed=True))
    log.record(Connected)
    relay = Relay(from_target, to_host, 0, log, patience=0)

    def transcript():
        log.end()
        return load_transcript(tmp_path / "log")

    with target, host, from_target, to_host:
        target.setblocking(False)
        host.setblocking(False)
        yield SimpleNamespace(
            ends={"target": target, "host": host},
            pump=lambda: relay.is_open and relay.pump(),
            transcript=transcript,
        )


def waiting(end):
    with suppress(BlockingIOError):
        return end.recv(1 << 20)
    return b""


def fill(rig, sender, chunk):
    """Write until the sender is held up, and return how many chunks that took."""
    for count in range(10_000):
        rig.pump()
        try:
            assert rig.ends[sender].send(chunk) == len(chunk)
        except BlockingIOError:
            return count
    pytest.fail("the sender was never held up")


def test_any_bytes_pass_both_ways_unchanged(rig):
    dice = random.Random(1)
    sent, received = ({"target": b"", "host": b""} for _ in range(2))
    for step in range(400):
        for name, end in rig.ends.items():
            data = dice.randbytes(dice.choice([0, 1, 7, 5000, 70_000]) * (step < 300))
            with suppress(BlockingIOError):
                sent[name] += data[: end.send(data)]
            if step > 300 or dice.random() < 0.2:
                received[name] += waiting(end)
        rig.pump()
    assert (received["host"], received["target"]) == (sent["target"], sent["host"])
    transcript = rig.transcript()
    assert {name: Direction(transcript, name, 0).data for name in sent} == sent


def test_a_host_that_stops_reading_holds_the_target_up_and_gets_no_packet_in_pieces(rig):
    metadata = wire.encode(wire.StreamMetadata())
    packet = wire.encode(wire.RawPacket(0, 99, bytes(3001)))
    rig.ends["target"].send(metadata)
    count, framer, packets = fill(rig, "target", packet), wire.Framer(), 0
    while data := waiting(rig.ends["host"]):
        packets += len(list(framer.feed(data)))
        assert not framer.pending
        rig.pump()
    assert packets == 1 + count
    events = rig.transcript().events
    assert any(isinstance(each, Blocked) for each in events)
    assert any(isinstance(each, HeldUp) and each.by_receiver for each in events)


@EITHER_WAY
def test_a_close_comes_after_the_last_byte(rig, one, other):
    count, received = fill(rig, one, bytes(1000)), 0
    rig.ends[one].close()
    while data := rig.ends[other].recv(1 << 20):
        received += len(data)
        rig.pump()
    assert received == count * 1000


@EITHER_WAY
@pytest.mark.parametrize("has_read", [True, False])
def test_only_a_close_with_bytes_unread_is_a_reset(rig, one, other, has_read):
    rig.ends[other].send(b"a command")
    rig.pump()
    if has_read:
        assert waiting(rig.ends[one]) == b"a command"
    rig.pump()
    rig.ends[one].close()
    rig.pump()
    if has_read:
        assert rig.ends[other].recv(1) == b""
    else:
        with pytest.raises(ConnectionResetError):
            rig.ends[other].recv(1)
    (close,) = (each for each in rig.transcript().events if isinstance(each, Closed))
    assert (close.by, close.unread) == (one, not has_read)


@EITHER_WAY
def test_each_side_of_a_connection_is_shut_by_itself(rig, one, other):
    rig.ends[one].shutdown(socket.SHUT_WR)
    rig.ends[other].send(b"still heard")
    rig.pump()
    assert (rig.ends[other].recv(1), waiting(rig.ends[one])) == (b"", b"still heard")


@EITHER_WAY
def test_a_shut_reading_side_breaks_the_others_pipe(rig, one, other):
    rig.ends[one].shutdown(socket.SHUT_RD)
    rig.ends[one].send(b"still heard")
    rig.pump()
    assert waiting(rig.ends[other]) == b"still heard"
    with pytest.raises(BrokenPipeError):
        rig.ends[other].send(b"unheard")
