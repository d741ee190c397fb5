"""A live service and a live host in one Hypothesis machine, which delays the bytes between them."""

from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from pipeprof_conformance.model import behaviour
from pipeprof_conformance.model.commands import classify
from pipeprof_ref.host import Conversation
from pipeprof_ref.target import GuidGenerator, Service, State
from pipeprof_ref.testing import FakeBackend, FakeConnection, FakeConnector, VirtualClock
from tests.reference.stateful.host import Listener
from tests.reference.stateful.service import DELTA, MS, RETRY, decoded
from tests.reference.target.rig import values_of, violations

ALL = 1 << 20
SIZES = st.sampled_from([ALL, 1, 9, 50])


def is_greeted(machine):
    return machine.session.metadata is not None


class JoinedMachine(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.clock, self.connector = VirtualClock(), FakeConnector()
        self.service = Service(connect=self.connector, clock=self.clock, guids=GuidGenerator())
        self.plant(self.service)
        self.delta = self.service.counters.publish("Delta")
        self.service.backends.add(FakeBackend())
        self.network = self.service.timeline.load(["input", "layer", "output"])
        self.service.update()
        self._accept()

    def plant(self, service):
        """A subclass may put a fault into the service here."""

    def _accept(self):
        self.clock.advance(RETRY, self.service.poll)
        self.target_end, self.host_end = self.connector.latest, FakeConnection()
        self.listener = Listener()
        self.conversation = Conversation(self.host_end, self.listener)
        self.session = self.conversation.session
        self.counted = self.delta.read()

    def _in_flight(self):
        """The bytes on their way to the host, and those on their way to the target."""
        return (
            bytes(self.target_end.sent[len(self.host_end.received) :]),
            bytes(self.host_end.sent[len(self.target_end.received) :]),
        )

    # The connection.

    @initialize(is_late=st.booleans())
    def connect(self, is_late):
        if not is_late:
            self.deliver_everything()

    @rule(size=SIZES)
    def deliver_to_the_host(self, size):
        self.host_end.inject(self._in_flight()[0][:size])
        self.conversation.poll(self.clock())

    @rule(size=SIZES)
    def deliver_to_the_target(self, size):
        self.target_end.inject(self._in_flight()[1][:size])
        self.service.poll()

    @rule()
    def deliver_everything(self):
        while any(self._in_flight()):
            self.deliver_to_the_target(ALL)
            self.deliver_to_the_host(ALL)

    @rule(is_late=st.booleans())
    def hang_up_and_accept_again(self, is_late):
        self._judge()
        self.target_end.hang_up()
        self._accept()
        self.connect(is_late)

    @rule(milliseconds=st.sampled_from([10, 35]))
    def wait(self, milliseconds):
        self.clock.advance(milliseconds * MS * (1 if is_greeted(self) else 100), self.service.poll)

    # The profiler.

    @precondition(is_greeted)
    @rule(period=st.sampled_from([10_000, 0, 1]), uids=st.sampled_from([None, (DELTA,), (1,), ()]))
    def select(self, period, uids):
        self.session.select(period, uids)
        self.conversation.poll(self.clock())

    @precondition(is_greeted)
    @rule(call=st.sampled_from(["activate_timeline", "deactivate_timeline", "request_directory"]))
    def command(self, call):
        getattr(self.session, call)()
        self.conversation.poll(self.clock())

    # The application.

    @rule()
    def count_and_infer(self):
        self.delta.increment()
        self.counted += 1
        with self.network.inference() as inference, inference.span("layer"):
            pass
        self.service.poll()

    @rule()
    def register(self):
        self.service.counters.publish(f"Late {len(self.service.counters)}")
        self.service.send_counter_directory()
        self.service.poll()

    # What must be so after every step.

    @invariant()
    def the_service_is_where_the_commands_that_reached_it_lead(self):
        state = behaviour.ModelState()
        for command in decoded(bytes(self.target_end.received)):
            kind, _ = classify(command, self.service.counters.records.by_uid, has_timeline=True)
            state = behaviour.MODEL[state, kind].next
        connection = "active" if self.service.state is State.ACTIVE else "waiting_for_ack"
        switches = self.service.timeline.is_on, self.service.selection.is_running
        assert behaviour.ModelState(connection, *switches) == state

    @precondition(lambda self: not any(self._in_flight()))
    @invariant()
    def both_ends_agree_once_nothing_is_in_flight(self):
        session = self.session
        assert not self.conversation.is_closed
        assert (session.directories_due, session.echoes_due) == (0, 0)
        assert session.selection == self.service.selection
        assert session.directory == self.service.counters.directory()
        assert sum(values_of(DELTA, self.listener.packets)) + self.delta.read() == self.counted

    def teardown(self):
        self._judge()

    def _judge(self):
        assert not violations(self.target_end.sent, self.target_end.received)
