"""Sessions that are large in one way only, to show that no cost grows faster than that dimension."""

from itertools import islice

import msgspec

from pipeprof_conformance.judging import transcript as events
from pipeprof_ref import wire
from pipeprof_ref.wire import PeriodicCounterSelection as Selection

from .application import PID, Application
from .captures import message_packets

_PERIOD = 10_000


class Session:
    """What a target and its host sent, from the handshake on."""

    def __init__(self, counters=5):
        self.application = Application()
        self.target, self.host = bytearray(), bytearray()
        declared = tuple(wire.Counter(uid, uid, f"c{uid}", "A counter") for uid in range(counters))
        self.send(
            wire.StreamMetadata(
                PID, "ArmNN", "", "Armnn 22.0", "benchmark", max_body_length=1 << 20
            )
        )
        self.ask(wire.ConnectionAck(), wire.CounterDirectory((wire.Category("all", declared),)))

    def send(self, *packets):
        self.target += b"".join(map(wire.encode, packets))

    def ask(self, command, *replies):
        self.host += wire.encode(command)
        self.send(*replies)

    def report(self, groups):
        self.target += b"".join(message_packets(groups))

    def activate(self):
        self.ask(wire.ActivateTimeline(), wire.TimelineDirectory())
        self.report(self.application.well_known())

    def run(self, inner_layers, inferences=1):
        """Load a network, and run it."""
        network, groups = self.application.load(inner_layers)
        self.report(groups)
        for _ in range(inferences):
            self.report(self.application.infer(network))
        return network

    def select(self, uids, rounds):
        selection = Selection(_PERIOD, tuple(uids))
        self.ask(selection, selection)
        self.sample(uids, rounds)

    def sample(self, uids, rounds):
        empty = wire.PeriodicCounterCapture(0, tuple(wire.Sample(uid, 1) for uid in uids))
        packet = wire.encode(empty)
        for _ in range(rounds):
            self.application.now += 1000 * _PERIOD
            self.target += packet[:8] + self.application.now.to_bytes(8, "little") + packet[16:]

    def save(self, folder):
        (folder / "target.bin").write_bytes(self.target)
        (folder / "host.bin").write_bytes(self.host)
        return folder / "target.bin", "--host-file", folder / "host.bin"


class Connections:
    """A transcript in which a target connects again and again, and does the same each time."""

    def __init__(self, session, count):
        self._session, self._count = session, count

    def save(self, folder):
        sent, size = bytes(self._session.target), 1024
        first = wire.HEADER_SIZE + int.from_bytes(sent[4:8], "little")
        writes = [("target", sent[:first]), ("host", bytes(self._session.host))]
        writes += [("target", sent[at : at + size]) for at in range(first, len(sent), size)]
        found = []
        for number in range(self._count):
            found.append(events.Connected(0, number))
            found += [events.Wrote(0, sender, data, number) for sender, data in writes]
            found.append(events.Closed(0, "host", number))
        timed = (msgspec.structs.replace(e, time=1000 * n) for n, e in enumerate(found))
        events.Transcript(events.Setting(), tuple(timed)).save(folder / "transcript.jsonl")
        return (folder / "transcript.jsonl",)


class Watched:
    """A transcript of `watch`, in which one target after another has the same session."""

    def __init__(self, session, count):
        self._session, self._count = session, count

    def save(self, folder):
        sent, commands = bytes(self._session.target), bytes(self._session.host)
        metadata, directory = (each.end for each in islice(wire.Framer().feed(sent), 2))
        writes = [("target", sent[:metadata]), ("host", commands[: wire.HEADER_SIZE])]
        writes += [("target", sent[metadata:directory]), ("host", commands[wire.HEADER_SIZE :])]
        writes.append(("target", sent[directory:]))
        found = []
        for number in range(self._count):
            found.append(events.Connected(0, number))
            found += [events.Wrote(0, sender, data, number) for sender, data in writes]
            found.append(events.Closed(0, "target", number))
        timed = (msgspec.structs.replace(e, time=1000 * n) for n, e in enumerate(found))
        setting = events.Setting(version=events.RELAYED_VERSION, relayed=True)
        events.Transcript(setting, tuple(timed)).save(folder / "transcript.jsonl")
        return (folder / "transcript.jsonl",)


def networks(count):
    session = Session()
    session.activate()
    for _ in range(count):
        session.run(3)
    return session


def layers(count):
    session = Session()
    session.activate()
    session.run(count, inferences=2)
    return session


def counters(count):
    session = Session(count)
    for first in range(4):
        session.select(range(first, count), 50)
    return session


def selections(count):
    """Each ends with a stale round, and every fourth is a stop."""
    session, before = Session(), ()
    for number in range(count):
        uids = range(number % 4, 5) if number % 4 else ()
        session.select(uids, 0)
        session.sample(before, bool(before))
        session.sample(uids, 20 * bool(uids))
        before = uids
    return session


def activations(count):
    session = Session()
    for _ in range(count):
        session.activate()
        session.run(1)
        session.ask(wire.DeactivateTimeline())
    return session


def connections(count):
    session = networks(1)
    session.select(range(5), 4000)
    return Connections(session, count)


def watched_targets(count):
    session = networks(1)
    session.select(range(4), 4000)
    return Watched(session, count)


def findings(count):
    """Samples that weren't selected, inferences with holes, and now and then a wrong echo."""
    session = Session()
    session.activate()
    network = session.run(1)
    for number in range(count):
        session.select((0, 1 + number % 3), 2)
        session.sample((4,), 2)
        session.ask(wire.PerJobCounterSelection(number, (0,)))
        if number % 250 == 100:
            asked = Selection(_PERIOD, (1, 2))
            session.ask(
                asked, *[[Selection(_PERIOD + 1, (1, 2))], [asked, asked]][number // 250 % 2]
            )
        *workloads, inference = session.application.infer(network)
        del inference[number % len(inference)]
        session.report([*workloads, inference])
    return session


def per_job_captures(count):
    session, samples = Session(), (wire.Sample(0, 1),)
    session.ask(wire.PerJobCounterSelection(7, (0,)))
    pair = [wire.PerJobCounterCapture(1, 7, samples, after) for after in (False, True)]
    session.target += b"".join(map(wire.encode, pair)) * (count // 2)
    return session


DIMENSIONS = {
    networks: 450,
    layers: 2000,
    counters: 1500,
    selections: 3000,
    activations: 300,
    connections: 25,
    watched_targets: 25,
    findings: 500,
    per_job_captures: 300_000,
}
"""Each, with the smaller of the two counts that are measured."""


def save(session, count, folder):
    """Write the files of one of `DIMENSIONS`, and return the arguments of `check`."""
    return session(count).save(folder)
