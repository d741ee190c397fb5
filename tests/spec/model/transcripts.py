"""Turns a run of the model into a transcript, by giving its events bytes and times."""

import os
from collections import deque
from dataclasses import replace
from itertools import cycle

from pipeprof_conformance.judging import transcript as events
from pipeprof_conformance.judging.transcript import MILLISECOND, SECOND, Setting, Transcript
from pipeprof_ref import wire
from pipeprof_ref.target import GuidGenerator, TimelineWriter
from pipeprof_ref.target.protocol.networks import Structure

A, B, LONG, COUNTED, LATER, MARKED = 1, 2, 4, 4, 8, 16
"""The bits of a value, as in common.pml."""

PERIOD, LONG_PERIOD = 10 * MILLISECOND, 10 * SECOND
STEP = MILLISECOND // 50
"""The time between any two events, at the least."""
METADATA_INTERVAL = 510 * MILLISECOND
SILENCE = 4 * SECOND
"""How long the transcript goes on after the run. It is past every deadline."""
UPTIME = 1000 * SECOND
AMOUNT = 5
PIECE = bytes(2)
"""Every little-endian packet starts with these."""

COUNTERS = {A: wire.Counter(0, 0, "A", "A counter"), B: wire.Counter(1, 1, "B", "Another")}
METADATA = wire.StreamMetadata(pid=os.getpid())
UNKNOWN = wire.RawPacket(0, 99, b"?")
COMMANDS = {
    "ACK": wire.encode(wire.ConnectionAck(), "little"),
    "REQUEST": wire.encode(wire.RequestCounterDirectory(), "little"),
    "PER_JOB": wire.encode(wire.PerJobCounterSelection(), "little"),
    "ACTIVATE": wire.encode(wire.ActivateTimeline(), "little"),
    "DEACTIVATE": wire.encode(wire.DeactivateTimeline(), "little"),
    "UNKNOWN": wire.encode(UNKNOWN, "little"),
    "MALFORMED": wire.encode(wire.RawPacket(0, 4, b"?"), "little"),
    "OVERSIZE": wire.Header(wire.PacketType.PERIODIC_COUNTER_SELECTION.word, 1 << 26).to_bytes(
        "little"
    ),
}
STRANGERS = {
    "SILENCE": b"",
    "WRONG_METADATA": wire.encode(wire.StreamMetadata(version=wire.Version(2)), "little"),
    "RUBBISH": wire.encode(wire.RawPacket(0, 0, b"\xff" * 40), "little"),
}
LINES = {"INFER": "infer 1", "UNLOAD": "unload", "ADD": f"add 0 {AMOUNT}"}


def transcript_of(role, run, sizes=1):
    """A run that has come to rest, and the silence after it. Networks come in so many `sizes`."""
    writer = _Writer(role, pause=0, sizes=sizes)
    writer.take(run)
    return writer.finish(SILENCE)


def transcript_of_counterexample(role, found):
    """One to safety ends with its last event. Any other goes on as it is, past every deadline."""
    writer = _Writer(role, pause=2 * SECOND, sizes=3)
    writer.take(found.events)
    if found.kind == "safety" and not found.broken.endswith("DEADLOCK"):
        return writer.finish(0)
    if not found.cycle:
        return writer.finish(SILENCE)
    end = writer.now + SILENCE
    while writer.now < end:
        writer.now += PERIOD
        writer.take(found.cycle)
    return writer.finish(0)


def cut_short(transcript, length):
    """The transcript as it would be had the test stopped after so many events."""
    kept = transcript.events[: min(length, len(transcript.events) - 1)]
    return Transcript(transcript.setting, (*kept, events.Ended(kept[-1].time + 1)))


def _uids(value):
    return tuple(counter.uid for bit, counter in COUNTERS.items() if value & bit)


def _selection(value):
    period = LONG_PERIOD if value & LONG else PERIOD if value else 0
    return wire.PeriodicCounterSelection(period // 1000, _uids(value))


class _Application:
    """Writes the timeline messages of the model's networks."""

    def __init__(self, sizes):
        self.sizes, self.size = cycle(range(1, sizes + 1)), 0
        self.guids = GuidGenerator()
        self.networks = []
        self.listed = []
        """The networks as an activation found them."""
        self.report = None
        """The messages about the latest line."""

    def begin(self, line, time):
        writer = TimelineWriter(self.guids)
        if line == "LOAD":
            names = ["input", *(f"layer{index}" for index in range(self.size)), "output"]
            network = Structure(names, "Backend", self.guids)
            self.networks.append(network)
            network.describe(writer)
            writer.start(network.guid, time, 1)
            writer.attach(network.guid, "processId", str(METADATA.pid))
        elif line == "UNLOAD":
            self.before_unload, self.unloaded_at = self.networks.copy(), time
            self.networks.pop()
        elif line == "INFER":
            self._infer(writer, self.networks[-1], time)
        self.report = writer.messages

    def messages(self, name, value):
        writer, index = TimelineWriter(self.guids), (value & ~MARKED) - 1
        if name == "LABELS":
            writer.declare_well_known()
        elif name == "STRUCTURE":
            self.listed[index].describe(writer)
        elif name == "UNLOADED":
            writer.end(self.before_unload[index].guid, self.unloaded_at, 1)
        else:
            return self.report
        return writer.messages

    @staticmethod
    def _infer(writer, network, time):
        inference = writer.entity("inference")
        writer.retain(network.guid, inference, "execution_of")
        writer.start(inference, time, 1)
        for layer in network.layers:
            if (workload := layer.workload) is None:
                workload = writer.entity("workload")
                writer.attach(workload, "backendId", layer.backend)
                writer.retain(layer.guid, workload, "child")
            execution = writer.entity("workload_execution")
            writer.retain(inference, execution, "child")
            writer.retain(workload, execution, "execution_of")
            writer.start(execution, time + 1000, 1)
            writer.end(execution, time := time + 2000, 1)
        writer.end(inference, time + 1000, 1)


class _Writer:
    """Has one method for each verb that the model prints."""

    def __init__(self, role, pause, sizes):
        self.setting = Setting(role=role, driven=role == "target", clocks=(UPTIME,))
        self.events, self.now, self.pause = [], 0, pause
        self.application, self.line = _Application(sizes), ""
        self.connections = 0
        self.connection = self.stranger = None
        self.left = []
        self.stamps, self.next_round = {}, 0
        self.is_unread = False

    def take(self, run):
        for event in run:
            self.now += STEP
            if event.verb not in ("race", "awaits", "violated"):
                getattr(self, event.verb)(event.name, event.value)

    def record(self, kind, *fields):
        self.now += 1
        self.events.append(kind(self.now, *fields))

    def finish(self, silence):
        if silence and not any(isinstance(each, events.Exited) for each in self.events):
            self.now += silence
            if self.is_unread:
                self.record(events.Blocked, silence, self.connection)
        self.record(events.Ended)
        return Transcript(self.setting, tuple(self.events))

    def _connect(self):
        self.record(events.Connected, self.connections, (METADATA.pid,))
        self.connections += 1
        return self.connections - 1

    def _write(self, sender, data):
        if sender in self.in_packet:
            self.in_packet.remove(sender)
            data = data.removeprefix(PIECE)
        elif data == PIECE:
            self.in_packet.add(sender)
        if self.joins:
            data, self.joins = self.events.pop().data + data, False
        self.record(events.Wrote, sender, data, self.connection)

    # The connection.

    def connected(self, name, value):
        self.connection, self.queue, self.in_packet = self._connect(), deque(), set()
        self.next_metadata, self.is_acknowledged, self.joins = 0, False, False

    def closed(self, how, value):
        by = "host" if how in ("HANG_UP", "SHUT_READING") else "target"
        is_left_to_the_host = (self.setting.role, by) == ("host", "target")
        self.record(events.Closed, by, self.connection, how == "SHUT_READING", is_left_to_the_host)
        self.left += [self.connection] * is_left_to_the_host
        self.is_unread = False

    def exited(self, name, has_crashed):
        self.record(events.Exited, -6 if has_crashed else 0)

    # The host.

    def sent(self, command, value):
        self.is_acknowledged |= command == "ACK"
        data = PIECE if command == "PIECE" else COMMANDS.get(command)
        selection = _selection(value)
        if self.setting.role == "host" and selection.period:  # As gatord, it asks for too much.
            selection = replace(selection, period=1000)
        self._write("host", data or wire.encode(selection, "little"))

    def together(self, name, value):
        self.joins = True

    def paused(self, name, value):
        self.record(events.Paused)
        self.resume_at = self.now + self.pause

    def resumed(self, name, value):
        self.now = max(self.now, self.resume_at)
        self.record(events.Resumed)

    def released(self, name, value):
        while self.left:
            self.record(events.Closed, "host", self.left.pop())

    def read(self, name, value):
        self.is_unread = False

    # The target.

    def sampled(self, name, value):
        self.now = max(self.now, self.next_round)
        self.stamps[value & LATER], self.next_round = UPTIME + self.now, self.now + PERIOD

    def listed(self, name, value):
        self.application.listed = self.application.networks.copy()

    def queued(self, name, value):
        self.queue.append(wire.encode(self._packet(name, value), "little"))

    def arrived(self, name, value):
        if name == "STREAM_METADATA" and self.setting.role == "target" and not self.is_acknowledged:
            self.now = max(self.now, self.next_metadata)
            self.next_metadata = self.now + METADATA_INTERVAL
        inserted = {"PIECE": PIECE, "UNKNOWN": COMMANDS["UNKNOWN"]}
        self._write("target", inserted.get(name) or self.queue.popleft())
        self.is_unread = self.setting.role == "host"

    def _packet(self, name, value):
        match name:
            case "STREAM_METADATA":
                return METADATA
            case "COUNTER_DIRECTORY":
                counters = tuple(counter for bit, counter in COUNTERS.items() if value & bit)
                return wire.CounterDirectory(categories=(wire.Category("Model", counters),))
            case "PERIODIC_COUNTER_SELECTION":
                return wire.PeriodicCounterSelection(self.period, _uids(value))
            case "PER_JOB_COUNTER_SELECTION":
                return wire.PerJobCounterSelection()
            case "TIMELINE_DIRECTORY":
                return wire.TimelineDirectory()
            case "CAPTURE":
                sample = wire.Sample(_uids(value)[0], AMOUNT if value & COUNTED else 0)
                return wire.PeriodicCounterCapture(self.stamps[value & LATER], (sample,))
        return wire.TimelineMessages(tuple(self.application.messages(name, value)))

    def selects(self, name, value):
        """An echo has the period that was asked for, even if no counter is left."""
        self.period = _selection(value).period

    # The application.

    def told(self, line, value):
        self.line = line
        if line == "EXIT":
            self.record(events.InputEnded)
        elif line == "LOAD":
            self.application.size = next(self.application.sizes)
            self._tell(f"load {self.application.size}")
        elif line in LINES:
            self._tell(LINES[line])

    def _tell(self, line):
        if self.setting.driven:
            self.record(events.Told, line)

    def began(self, name, value):
        self.application.begin(self.line, UPTIME + self.now)

    def answered(self, name, value):
        self.record(events.Said, "ok")

    # A second connection to a host.

    def strange(self, what, value):
        self.stranger = self._connect()
        if data := STRANGERS[what]:
            self.record(events.Wrote, "target", data, self.stranger)

    def greeted(self, name, value):
        self.record(events.Wrote, "host", COMMANDS["ACK"], self.stranger)

    def dismissed(self, name, value):
        self.record(events.Closed, "host", self.stranger)
