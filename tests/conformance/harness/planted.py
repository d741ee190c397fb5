"""Bugs about time, volume, many connections and history, which only the search brings out.

Each is listed with the requirements that it can violate, the generated scripts that show it, and
any words that its shrunk finding must have.
"""

from dataclasses import replace
from typing import NamedTuple

from pipeprof_conformance.host.faults import ModifiedHost
from pipeprof_conformance.host.faults.parts import Rewriting, Wrapper
from pipeprof_conformance.judging.transcript import SECOND
from pipeprof_conformance.target.faults.connections import Delaying
from pipeprof_conformance.target.faults.registry import ModifiedTarget
from pipeprof_conformance.target.reference import SimulatedApplication
from pipeprof_ref import wire
from pipeprof_ref.host import Session
from pipeprof_ref.target import BufferPool, GuidGenerator
from pipeprof_ref.transport import ConnectionWrapper


class Planted(NamedTuple):
    subject: object
    violates: set[str]
    scripts: str
    words: str


TARGET_BUGS, HOST_BUGS = {}, {}


def bug(violates, scripts, words=""):
    def declare(change):
        bugs, kind = (
            (HOST_BUGS, ModifiedHost) if isinstance(change, type) else (TARGET_BUGS, ModifiedTarget)
        )
        bugs[change.__name__] = Planted(kind(change), set(violates.split()), scripts, words)
        return change

    return declare


def _whole_packets(data):
    """How many bytes at the start of little-endian `data` are whole packets."""
    return max((frame.end for frame in wire.Framer("little").feed(bytes(data))), default=0)


@bug("T-CAP-ORDER T-CAP-CLOCK T-CAP-TIME", "long-and-idle")
def sample_clock_wraps(parts):
    start = parts.clock()
    parts.rewrite(
        wire.PeriodicCounterCapture,
        lambda each: replace(each, timestamp=start + (each.timestamp - start) % 2**32),
    )


@bug("T-READ-SPLIT", "long-and-busy", "it fails with a silence of 5,")
def drops_half_a_command(parts):
    class Impatient(ConnectionWrapper):
        held, since = b"", 0

        def receive(self):
            if data := self.inner.receive():
                is_stale = parts.clock() - self.since > 5 * SECOND
                self.held, self.since = self.held * (not is_stale) + data, parts.clock()
            length = _whole_packets(self.held)
            whole, self.held = self.held[:length], self.held[length:]
            return whole

    parts.wrap(Impatient)


@bug("T-TL-TIME", "pairs-2", "it fails with executions of ")
def durations_in_16_bits(parts):
    class Truncating(SimulatedApplication):
        def spend(self, milliseconds):
            super().spend(milliseconds * 1000 % 2**16 // 1000)

    parts.application = Truncating


@bug("T-TL-GUID-UNIQUE", "long-and-busy", " repeats, and not with ")
def guids_wrap_at_16_bits(parts):
    class Wrapping(GuidGenerator):
        def next(self):
            return super().next() % 2**16

    parts.guids = Wrapping()


@bug("T-HANGUP", "later-connections-1")
def dies_at_its_fifth_connection(parts):
    made = []

    def counted(connection):
        made.append(connection)
        return parts.crash() if len(made) == 5 else connection

    parts.wrap(counted)


@bug("T-SEL-STOP T-CAP-SELECTED", "pairs-5")
def echo_overtakes_queued_captures(parts):
    class Hasty(BufferPool):
        """Queues whole packets behind the bytes that it has begun to send."""

        waiting = ()

        def commit(self, packets):
            self.release(len(packets))
            is_echo = packets.startswith(b"\0\0\4\0")
            place = [each[:4] for each in (*self.waiting, b"\0\0\0\x0c")].index(b"\0\0\0\x0c")
            place = place if is_echo and self.is_blocked else len(self.waiting)
            self.waiting = (*self.waiting[:place], packets, *self.waiting[place:])
            self.mark_read(0)

        def mark_read(self, size):
            super().mark_read(size)
            if self.waiting and not self._committed:
                self._committed += self.waiting[0]
                self.waiting = self.waiting[1:]

        @property
        def is_blocked(self):
            return len(self.waiting) > 6

    parts.buffers = Hasty


@bug("T-TL-ACCURATE T-TL-STRUCTURE T-TL-REFERENCES", "pairs-13")
def keeps_the_structure_until_the_count_changes(parts):
    cached = []

    def report(timeline):
        if len(cached) != len(timeline.networks):
            cached[:] = timeline.networks
        for network in cached:
            writer = timeline.writer()
            network.describe(writer)
            timeline.activation.link.send_messages(writer.messages)
        timeline.activation.described.update(each.guid for each in timeline.networks)

    parts.reporter = report


@bug("T-CAP-DELTA", "later-connections-1")
def forgets_counts_at_a_new_connection(parts):
    made = []

    def forgetful(connection):
        for counter in parts.service.counters.directory().counters if made else ():
            if counter.name == "Inferences run":
                parts.service.counters.value(counter.uid).read_and_clear()
        made.append(connection)
        return connection

    parts.wrap(forgetful)


@bug("T-DIR-REQUEST T-SEL-FILTER", "many-counters")
def caches_its_directory(parts):
    first = []
    parts.rewrite(wire.CounterDirectory, lambda each: first.append(each) or first[0])


@bug("T-TL-COMPLETE", "many-activations", "it fails with 25")
def counts_activations_in_a_byte(parts):
    activations = []
    parts.around(
        wire.PacketType.DEACTIVATE_TIMELINE,
        lambda service, packet, obey: activations.append(obey(service, packet)),
    )

    class Silent(SimulatedApplication):
        def infer(self, count):
            if len(activations) < 256:
                return super().infer(count)
            return self._count("Inferences run") if count == 1 else super().infer(count)

    parts.application = Silent


@bug("T-TL-COMPLETE T-TL-LOAD T-TL-ACTIVATE T-TL-STRUCTURE", "long-period")
def reports_only_when_idle(parts):
    class Debouncing(Delaying):
        def send(self, data):
            if data.startswith(b"\0\0\1\4"):  # Timeline messages put off those before them.
                self._held = [(parts.clock() + SECOND // 10, each) for _, each in self._held]
            return super().send(data)

    delays = {
        wire.PacketType.TIMELINE_MESSAGES.word: SECOND // 10,
        wire.PacketType.TIMELINE_DIRECTORY.word: None,
    }
    parts.wrap(lambda inner: Debouncing(inner, parts, lambda f: delays.get(f.header.type_word, 0)))


@bug("T-HANGUP-HALF T-SURVIVE", "exit-into")
def dies_of_a_failed_write_at_its_exit(parts):
    class Careless(ConnectionWrapper):
        is_exiting = False

        def send(self, data):
            try:
                return self.inner.send(data)
            except OSError:
                if self.is_exiting:
                    parts.crash()
                raise

    def wrap(inner):
        connection, stop = Careless(inner), parts.service.stop
        parts.service.stop = lambda: setattr(connection, "is_exiting", True) or stop()
        return connection

    parts.wrap(wrap)


@bug("T-SLOW-HOST", "long-unread")
def drops_rounds_after_seconds_unread(parts):
    class Bounded(BufferPool):
        last_read = 0

        def commit(self, packets):
            is_capture = packets.startswith(b"\0\0\0\x0c")
            if is_capture and self._committed and parts.clock() - self.last_read > 3 * SECOND:
                return self.release(len(packets))
            return super().commit(packets)

        def mark_read(self, size):
            self.last_read = parts.clock() if size else self.last_read
            super().mark_read(size)

    parts.buffers = Bounded


@bug("H-READ-SPLIT", "long-and-idle", "it fails with a silence of 2,")
class DropsHalfAPacket(Wrapper):
    held, since = b"", 0

    def receive(self):
        if data := super().receive():
            if self.clock() - self.since > 2 * SECOND and self.held:
                raise ConnectionError
            self.held, self.since = self.held + data, self.clock()
            order = self.__dict__.setdefault("order", wire.byte_order_of(self.held) or "little")
            frames = wire.Framer(order).feed(self.held)
            self.held = self.held[max((each.end for each in frames), default=0) :]
        return data


@bug("H-DRAIN", "long-handshake", "it fails with a silence of ")
class DropsASilentTarget(Wrapper):
    since = 0

    def receive(self):
        if data := super().receive():
            self.since = self.clock()
        elif self.received > 200 and self.clock() - self.since > 5 * SECOND:
            raise ConnectionError
        return data


@bug("H-TIMELINE-ORDER", "pairs|script", "it fails with 65 early links, and not with 64")
class KeepsFewEarlyLinks(Rewriting):
    def rewrite(self, packet):
        if not isinstance(packet, wire.TimelineMessages):
            return packet
        entities, kept = self.__dict__.setdefault("entities", set()), []
        waiting = self.__dict__.setdefault("waiting", set())
        for each in packet.messages:
            if isinstance(each, wire.Entity):
                entities.add(each.guid)
                waiting.discard(each.guid)
            elif isinstance(each, wire.Relationship) and each.head not in entities:
                if len(waiting) >= 64:
                    continue
                waiting.add(each.head)
            kept.append(each)
        return wire.TimelineMessages(tuple(kept))


@bug("H-SURVIVE", "many-bad-targets-2$", " repeats, and not with ")
class LosesASlotToEachBadTarget(Wrapper):
    is_answered = False

    def receive(self):
        if len(self.connections) > 32:
            raise ConnectionError
        return super().receive()

    def send(self, data):
        self.is_answered = True
        return super().send(data)

    def close(self):
        super().close()
        if self.received and not self.is_answered:
            self.connections.append(self)


@bug("H-META-REPEAT", "pairs-[1-5]$")
class ForgetsTheDirectoryAtRepeatedMetadata(Rewriting):
    has_forgotten = False

    def read(self, frame):
        if frame.header.packet_type is wire.PacketType.STREAM_METADATA:
            self.has_forgotten = bool(self.directory)
        return super().read(frame)

    def rewrite(self, packet):
        is_lost = self.has_forgotten and isinstance(packet, wire.PeriodicCounterCapture)
        return replace(packet, samples=()) if is_lost else packet


@bug("H-DRAIN", "many-closes")
class LooksForTheCloseFirst(Wrapper):
    def receive(self):
        if self.inner.has_target_closed:
            raise ConnectionError
        return super().receive()


@bug("H-TIMELINE", "pairs")
class KeepsTheFirstThreadIdSize(Session):
    def read(self, frame):
        if frame.header.packet_type is wire.PacketType.TIMELINE_DIRECTORY:
            size = self.__dict__.setdefault("size", frame.body[2:3])
            frame = replace(frame, body=frame.body[:2] + size + frame.body[3:])
        return super().read(frame)
