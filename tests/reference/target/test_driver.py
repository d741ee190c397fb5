"""The service on a thread and a real socket."""

import gc
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import psutil
import pytest

from pipeprof_conformance.target.reference import SimulatedApplication, reference_service
from pipeprof_ref.target import Options, Service, State, WrongState, running
from pipeprof_ref.transport import Address, Peer, socket_connector
from pipeprof_ref.wire import (
    ActivateTimeline,
    ConnectionAck,
    CounterDirectory,
    DeactivateTimeline,
    Framer,
    PacketType,
    encode,
)
from pipeprof_ref.wire import PeriodicCounterSelection as Selection
from tests.reference.target.rig import (
    DEADLINE,
    REQUESTS,
    Wire,
    captures,
    graph_of,
    values_of,
    violations,
)

RELAY_HOST = """
import os, socket, sys
listener = socket.socket(socket.AF_UNIX)
listener.bind(("\\0" + sys.argv[1]).ljust(108, "\\0"))
listener.listen()
connection, _ = listener.accept()
os.write(1, connection.recv(65536))
connection.sendall(bytes.fromhex(sys.argv[2]))
while data := connection.recv(65536):
    sys.stdout.buffer.write(data)
    sys.stdout.flush()
"""


@contextmanager
def served(address, options=None):
    """A running service, and the host's end of its acknowledged connection."""
    service = reference_service(options, connect=socket_connector(address))
    with (
        Address.parse(address).listen() as listener,
        running(service, wait=0),
        Wire(listener) as wire,
    ):
        wire.ask(ConnectionAck(), reply=CounterDirectory)
        assert service.wait_until_active(DEADLINE)
        yield service, wire


@contextmanager
def inferring(service):
    """An application thread that loads, runs and unloads networks until the block ends."""
    application, done = SimulatedApplication(service), threading.Event()

    def work():
        application.load(2)
        while not done.wait(0.005):
            application.infer(1)
            application.load(1)
            application.infer(1)
            application.unload()

    with ThreadPoolExecutor() as pool:
        working = pool.submit(work)
        try:
            yield
        finally:
            done.set()
        working.result()


def test_the_deltas_of_eight_threads_add_up_exactly(address):
    with served(address) as (service, wire):
        requests = service.counters.value(REQUESTS)
        wire.ask(Selection(10_000, (REQUESTS,)), reply=Selection)

        def count():
            for _ in range(100_000):
                requests.increment()

        with ThreadPoolExecutor(8) as pool:
            for each in [pool.submit(count) for _ in range(8)]:
                each.result()
        finished = service.clock()
        wire.read_until(lambda: any(each.timestamp > finished for each in captures(wire.packets)))
        assert sum(values_of(REQUESTS, wire.packets)) == 800_000


def stream_of_a_killed_host(address, commands):
    """All the whole packets that one host got, which is killed once it has had some of each."""
    command = [sys.executable, "-S", "-c", RELAY_HOST, address, commands.hex()]
    data, framer, frames = b"", Framer(), []

    def count(packet_type):
        return sum(frame.header.packet_type is packet_type for frame in frames)

    with subprocess.Popen(command, stdout=subprocess.PIPE) as host:
        watchdog = threading.Timer(DEADLINE, host.kill)
        watchdog.start()
        try:
            while count(PacketType.TIMELINE_MESSAGES) < 12 or not count(
                PacketType.PERIODIC_COUNTER_CAPTURE
            ):
                portion = host.stdout.read1()
                assert portion, "the host ended early"
                data += portion
                frames += framer.feed(portion)
        finally:
            host.kill()
            watchdog.cancel()
            watchdog.join()
    return data[: frames[-1].end]


def test_twenty_killed_hosts_each_get_a_conforming_stream_and_nothing_leaks(address):
    asked = (ConnectionAck(), ActivateTimeline(), Selection(10_000, tuple(range(12))))
    commands = b"".join(map(encode, asked))
    gc.collect()
    descriptors, threads = psutil.Process().num_fds(), set(threading.enumerate())
    service = reference_service(connect=socket_connector(address))
    with running(service), inferring(service):
        streams = [stream_of_a_killed_host(address, commands) for _ in range(20)]
    assert psutil.Process().num_fds() <= descriptors
    assert set(threading.enumerate()) <= threads
    for stream in streams:
        assert len(graph_of(stream).inferences.guid) > 0
        assert not violations(stream, commands)


def test_switching_the_timeline_under_a_busy_application_keeps_the_stream_valid(address):
    with served(address) as (service, wire):
        with inferring(service), inferring(service):
            for _ in range(40):
                wire.ask(DeactivateTimeline(), ActivateTimeline(), Selection(), reply=Selection)
                wire.read()
            wire.read_until(lambda: len(graph_of(wire.received).inferences.guid))
        wire.ask(Selection(), reply=Selection)
    assert not violations(wire.received, wire.sent)


def test_a_backlog_beyond_the_sockets_own_is_sent_when_the_host_resumes(address):
    with served(address, Options(timeline_enabled=True)) as (service, wire):
        application = SimulatedApplication(service)
        application.load(3)
        application.infer(300)
        wire.ask(Selection(), reply=Selection)
        assert len(graph_of(wire.received).inferences.guid) == 300


def test_stopping_waits_for_neither_a_long_period_nor_a_stalled_host(address, caplog):
    with served(address, Options(timeline_enabled=True)) as (service, wire):
        wire.ask(Selection(2**32 - 1, (0,)), reply=Selection)
        application = SimulatedApplication(service)
        application.load(100)
        application.infer(40)
        assert service.stop() is State.NOT_CONNECTED
    assert "the host didn't take the last" in caplog.text


def test_a_host_that_shuts_its_reading_side_is_replaced(address):
    service = reference_service(connect=socket_connector(address))
    with (
        Address.parse(address).listen() as listener,
        running(service, wait=0),
        Wire(listener) as first,
    ):
        first.socket.shutdown(0)
        first.send(ConnectionAck())
        with Wire(listener) as second:
            second.ask(ConnectionAck(), reply=CounterDirectory)
            assert service.state is State.ACTIVE


def test_running_does_not_wait_where_no_host_listens(address):
    with running(Service(connect=socket_connector(address)), wait=10 * DEADLINE) as service:
        assert service.state is State.NOT_CONNECTED


def test_running_gives_up_on_a_host_that_says_nothing(address):
    service = reference_service(connect=socket_connector(address))
    with Address.parse(address).listen(), running(service, wait=0.05):
        assert service.state is not State.ACTIVE


@pytest.mark.parametrize(
    ("ours", "theirs", "any_user", "is_served"),
    [
        (1000, 1000, False, True),
        (1000, 0, False, True),
        (1000, 1001, True, True),
        (1000, 1001, False, False),
        (0, 1001, False, False),
    ],
)
def test_only_the_own_users_host_or_roots_is_sent_anything(
    ours, theirs, any_user, is_served, address, monkeypatch, caplog
):
    monkeypatch.setattr("os.geteuid", lambda: ours)
    monkeypatch.setattr("pipeprof_ref.transport._socket.peer_of", lambda _: Peer(1, theirs))
    service = Service(connect=socket_connector(address, any_user=any_user))
    with Address.parse(address).listen() as listener:
        service.update()
        service.poll()
        service.stop()
        with listener.accept()[0] as connection:
            assert bool(connection.recv(100)) == is_served
    assert (f"belongs to user {theirs}" in caplog.text) != is_served


def test_a_service_runs_once_at_a_time_and_can_run_again():
    service = Service(Options(file_only=True))
    for _ in range(2):
        with running(service):
            assert service.state is State.ACTIVE
            with pytest.raises(WrongState, match="running already"), running(service):
                pass
        assert service.state is State.NOT_CONNECTED


def test_the_initialisers_exception_reaches_the_application():
    service = Service(initialiser=lambda service: 1 / 0)
    with pytest.raises(ZeroDivisionError), running(service):
        pass
    assert (service.state, service.turns.wake_poller) == (State.UNINITIALISED, None)


def test_a_subclass_may_be_unhashable_and_have_a_lock_of_its_own():
    class Own(Service):
        __hash__ = None

    service = Own(Options(file_only=True))
    service.lock = threading.Lock()
    with service.lock, running(service):
        assert service.wait_until_active(DEADLINE)
    assert service.state is State.NOT_CONNECTED
