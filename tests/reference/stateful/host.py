"""A live host in a Hypothesis machine that plays its target."""

from collections import Counter

from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from pipeprof_conformance.model import behaviour
from pipeprof_conformance.model.commands import classify
from pipeprof_ref import wire
from pipeprof_ref.host import Conversation, Observer, Session
from pipeprof_ref.testing import FakeConnection

UIDS = st.sampled_from([(0,), (), (0, 1), (1, 2, 65535)])
NEWS = st.sampled_from(
    [
        wire.PeriodicCounterCapture(5, (wire.Sample(0, 2**32 - 1), wire.Sample(1, 1))),
        wire.TimelineDirectory(),
        wire.TimelineMessages((wire.Entity(1), wire.Event(2, 3, 4))),
    ]
)
SKIPPED = st.sampled_from(
    [wire.StreamMetadata(), wire.RawPacket(9, 9, b"unknown"), wire.RawPacket(3, 0, b"malformed")]
)


class Listener(Observer):
    def __init__(self):
        self.packets, self.closes = [], 0

    def on_packet(self, session, packet):
        self.packets.append(packet)

    def on_close(self, session):
        self.closes += 1


def is_open(machine):
    return machine.is_open


def is_greeted(machine):
    return machine.is_open and bool(machine.commands)


class HostMachine(RuleBasedStateMachine):
    """The target's bytes wait in `unsent`, and reach the host in portions of any size."""

    session_type = Session

    def __init__(self):
        super().__init__()
        self.connection, self.listener = FakeConnection(), Listener()
        self.session = self.session_type()
        self.conversation = Conversation(self.connection, self.listener, self.session)
        self.unsent, self.written = b"", 0
        self.on_the_way = []
        """Each packet, after the number of bytes with which it is complete."""

        # What the specification expects.
        self.is_open, self.model, self.due = True, behaviour.ModelState(), Counter()
        self.commands, self.packets = [], []
        self.declared, self.selection = set(), wire.PeriodicCounterSelection(0)

    # The target.

    @initialize(
        byte_order=st.sampled_from(["little", "big"]),
        major=st.sampled_from([1, 1, 1, 1, 2]),
        is_late=st.booleans(),
    )
    def connect(self, byte_order, major, is_late):
        self.byte_order = byte_order
        self._write(wire.StreamMetadata(version=wire.Version(major)), is_late)

    @rule(uids=UIDS, is_late=st.booleans())
    def send_directory(self, uids, is_late):
        counters = tuple(wire.Counter(uid, uid, f"Counter {uid}", "A counter") for uid in uids)
        self._write(wire.CounterDirectory((wire.Category("Test", counters),)), is_late)

    @rule(uids=UIDS, is_late=st.booleans())
    def send_echo(self, uids, is_late):
        self._write(wire.PeriodicCounterSelection(10_000, uids), is_late)

    @rule(packet=st.one_of(NEWS, SKIPPED), is_late=st.booleans())
    def send(self, packet, is_late):
        self._write(packet, is_late)

    def _write(self, packet, is_late):
        self.unsent += wire.encode(packet, self.byte_order)
        self.on_the_way.append((self.written + len(self.unsent), packet))
        self.deliver(0 if is_late else len(self.unsent))

    @precondition(lambda self: self.unsent)
    @rule(size=st.sampled_from([1000, 1, 7, 13]))
    def deliver(self, size):
        data, self.unsent = self.unsent[:size], self.unsent[size:]
        self.written += len(data)
        self.connection.inject(data)
        while self.is_open and self.on_the_way and self.on_the_way[0][0] <= self.written:
            self._expect_it_to_read(self.on_the_way.pop(0)[1])
        self.conversation.poll(0)

    @rule(room=st.sampled_from([None, 0, 3]))
    def read_only_so_much(self, room):
        self.connection.room = room
        self.conversation.poll(0)

    @precondition(lambda self: self.is_open and len(self.packets) > 3)
    @rule()
    def hang_up(self):
        self.connection.hang_up()
        self.is_open = False
        self.conversation.poll(0)

    def _expect_it_to_read(self, packet):
        match packet:
            case wire.StreamMetadata() if not self.commands and packet.version.major != 1:
                self.is_open = False
                return
            case wire.StreamMetadata() if not self.commands:
                self._expect_it_to_send(wire.ConnectionAck())
            case wire.StreamMetadata() | wire.RawPacket():
                return
            case wire.TimelineMessages() if wire.TimelineDirectory() not in self.packets:
                return
            case wire.CounterDirectory():
                self.declared = set(packet.by_uid())
                self.due -= Counter(["counter_directory"])
            case wire.PeriodicCounterSelection():
                self.selection = packet
                self.due -= Counter(["periodic_counter_selection"])
        self.packets.append(packet)

    # The profiler that uses the host.

    @precondition(is_greeted)
    @rule(period=st.sampled_from([10_000, 0]), uids=st.none() | UIDS)
    def select(self, period, uids):
        self.session.select(period, uids)
        known = self.declared if uids is None else self.declared & set(uids)
        self._expect_it_to_send(wire.PeriodicCounterSelection(period, tuple(sorted(known))))
        self.conversation.poll(0)

    @precondition(is_greeted)
    @rule(call=st.sampled_from(["request_directory", "activate_timeline", "deactivate_timeline"]))
    def command(self, call):
        getattr(self.session, call)()
        packets = {
            "request_directory": wire.RequestCounterDirectory(),
            "activate_timeline": wire.ActivateTimeline(),
            "deactivate_timeline": wire.DeactivateTimeline(),
        }
        self._expect_it_to_send(packets[call])
        self.conversation.poll(0)

    def _expect_it_to_send(self, command):
        row = behaviour.MODEL[self.model, classify(command, self.declared, has_timeline=True)[0]]
        self.model = row.next
        self.due.update(row.required)
        self.commands.append(command)

    # What must be so after every step.

    @invariant()
    def it_is_open_only_for_a_good_target(self):
        assert self.connection.is_closed == (not self.is_open) == self.listener.closes

    @invariant()
    def it_sent_the_ack_and_then_each_command(self):
        expected = b"".join(wire.encode(each, self.byte_order) for each in self.commands)
        assert expected.startswith(self.connection.sent)
        if self.is_open and self.connection.room != 0:
            assert self.connection.sent == expected

    @invariant()
    def it_read_each_packet_even_while_it_cannot_write(self):
        assert self.listener.packets == self.packets
        assert (set(self.session.counters), self.session.selection) == (
            self.declared,
            self.selection,
        )

    @invariant()
    def it_waits_for_the_replies_that_the_model_requires(self):
        assert self.session.directories_due == self.due["counter_directory"]
        assert self.session.echoes_due == self.due["periodic_counter_selection"]
