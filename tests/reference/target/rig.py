"""The reference service in memory, and helpers for reading what a target sent."""

import socket

from pipeprof_conformance.judging.transcript import Transcript
from pipeprof_conformance.library.checking import judge
from pipeprof_conformance.target.reference import SimulatedApplication, reference_service
from pipeprof_ref.stream import read_stream
from pipeprof_ref.target import GuidGenerator, Options
from pipeprof_ref.testing import FakeConnector, VirtualClock
from pipeprof_ref.timeline import Graph
from pipeprof_ref.wire import ConnectionAck, Decoder, Framer, PeriodicCounterCapture, encode

MS = 1_000_000
DEADLINE = 60
"""Seconds after which a test that waits for an event gives up."""

REQUESTS, MEMORY, CYCLES, QUEUE = 5, 6, 7, 11
"""Uids of the reference's own counters."""


class Rig:
    def __init__(self, options=None, **parts):
        self.clock = VirtualClock()
        self.connector = FakeConnector()
        parts = {"connect": self.connector, "guids": GuidGenerator(), **parts}
        self.service = reference_service(options or Options(), clock=self.clock, **parts)
        self.application = SimulatedApplication(self.service)

    @property
    def connection(self):
        return self.connector.latest

    def connected(self):
        self.service.update()
        self.wait(0)
        return self

    def active(self):
        self.connected().command(ConnectionAck())
        return self

    def command(self, *packets):
        """Send commands, and return only what they bring."""
        self.connection.take()
        self.connection.inject(*packets)
        self.wait(0)
        return self.connection.take()

    def do(self, *lines):
        for line in lines:
            assert self.application.obey(line) == "ok", line
        self.wait(0)

    def wait(self, milliseconds):
        self.clock.advance(milliseconds * MS, self.service.poll)

    def graph(self):
        return graph_of(self.connection.sent)

    def violations(self):
        return violations(self.connection.sent, self.connection.received)


def with_both_options(connect, clock):
    """Build the reference for the suite, with per-job capture and the limits of sets on."""
    options = Options(per_job_capture=True, enforce_set_limits=True)
    service = reference_service(options, connect=connect, clock=clock, guids=GuidGenerator())
    return service, SimulatedApplication(service)


def graph_of(sent):
    return Graph(read_stream(bytes(sent)).timeline)


def violations(sent, received=None):
    host = None if received is None else bytes(received)
    return set(judge(Transcript.of_capture(bytes(sent), host)).broken)


def kinds(packets):
    return [type(packet).__name__ for packet in packets]


def captures(packets):
    return [packet for packet in packets if isinstance(packet, PeriodicCounterCapture)]


def values_of(uid, packets):
    return [value for each in captures(packets) for found, value in each.samples if found == uid]


class Wire:
    """A host's end of a real socket, with blocking calls."""

    def __init__(self, listener: socket.socket):
        listener.settimeout(DEADLINE)
        self.socket, _ = listener.accept()
        self.socket.settimeout(DEADLINE)
        self.received = bytearray()
        self.sent = bytearray()
        self.packets = []
        self._framer = Framer()
        self._decoder = Decoder()
        self.read_until(lambda: self.packets)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.socket.close()

    def send(self, *packets):
        data = b"".join(encode(packet, self._framer.byte_order) for packet in packets)
        self.sent += data
        self.socket.sendall(data)

    def read(self):
        """Read once, and say whether the target is still there."""
        data = self.socket.recv(1 << 20)
        self.received += data
        self.packets += map(self._decoder.decode, self._framer.feed(data))
        return bool(data)

    def read_until(self, condition):
        while not condition():
            assert self.read(), "the target hung up"

    def read_to_end(self):
        while self.read():
            pass

    def ask(self, *packets, reply):
        """Send commands, and wait for one more packet of the type `reply`."""
        start = len(self.packets)
        self.send(*packets)
        self.read_until(lambda: any(isinstance(each, reply) for each in self.packets[start:]))
