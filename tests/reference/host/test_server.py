"""The host on real sockets."""

import os
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from queue import Queue

import pytest

from pipeprof_conformance.target.reference import reference_service
from pipeprof_ref.host import Profiler, Server, Session, is_own_user
from pipeprof_ref.target import Options, running
from pipeprof_ref.transport import (
    Address,
    ConnectionWrapper,
    Peer,
    SocketConnection,
    socket_connector,
)
from pipeprof_ref.wire import ConnectionAck, PeriodicCounterCapture, StreamMetadata, encode
from tests.reference.target.rig import DEADLINE


@contextmanager
def serving(address, **parts):
    """A server on a thread, and the queue of all that it decodes."""
    seen = Queue()
    server = Server(lambda: Profiler(lambda *event: seen.put(event)), address, **parts)
    with server, ThreadPoolExecutor() as pool:
        served = pool.submit(server.serve)
        try:
            yield seen
        finally:
            server.stop()
        served.result()


def wait_for_captures(seen, *names):
    waiting = set(names)
    while waiting:
        session, packet = seen.get(timeout=DEADLINE)
        if isinstance(packet, PeriodicCounterCapture):
            assert len(session.selection.uids) == 12
            waiting.discard(session.metadata.process_name)


def target(address, byte_order="little"):
    options = Options(byte_order=byte_order, process_name=byte_order)
    return running(reference_service(options, connect=socket_connector(address)))


def test_silent_rude_and_abrupt_targets_disturb_no_other(address):
    with serving(address) as seen, ExitStack() as stack:
        silent, rude, abrupt = (
            stack.enter_context(Address.parse(address).connect(DEADLINE)) for _ in range(3)
        )
        silent.sendall(encode(StreamMetadata())[:20])
        rude.sendall(b"GET / HTTP/1.1\r\n\r\n")
        assert rude.recv(8) == b""
        abrupt.sendall(encode(StreamMetadata()))
        abrupt.recv(1)
        abrupt.close()
        with target(address, "little"), target(address, "big"):
            wait_for_captures(seen, "little", "big")


def test_a_socket_path_is_served_and_removed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with serving("./socket") as seen, target("./socket"):
        wait_for_captures(seen, "little")
    assert not list(tmp_path.iterdir())


def test_tcp_is_served():
    with socket.socket() as reserved:  # Keeps the port from others, without listening on it.
        reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp:{reserved.getsockname()[1]}"
        with serving(address) as seen, target(address):
            wait_for_captures(seen, "little")


def test_a_refused_peer_is_hung_up_on(address, caplog):
    with (
        serving(address, admit=lambda peer: peer.pid != os.getpid()),
        Address.parse(address).connect(DEADLINE) as refused,
    ):
        assert refused.recv(8) == b""
    assert f"refusing process {os.getpid()}" in caplog.text


@pytest.mark.parametrize(
    ("ours", "theirs", "admitted"), [(7, 7, True), (7, 8, False), (7, 0, False), (0, 8, True)]
)
def test_only_root_admits_other_users(monkeypatch, ours, theirs, admitted):
    monkeypatch.setattr(os, "geteuid", lambda: ours)
    assert is_own_user(Peer(pid=1, uid=theirs)) == admitted


def test_the_session_and_the_connection_can_be_replaced(address):
    writes = []

    class Eager(Session):
        def greet(self, metadata):
            super().greet(metadata)
            self.send(ConnectionAck())

    class Watched(ConnectionWrapper):
        def send(self, data):
            writes.append(data)
            return super().send(data)

    parts = {"session": Eager, "connection": lambda accepted: Watched(SocketConnection(accepted))}
    with serving(address, **parts) as seen, target(address):
        wait_for_captures(seen, "little")
    assert writes[:2] == [encode(ConnectionAck())] * 2
