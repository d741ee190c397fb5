"""A live service in a Hypothesis machine, compared with the behaviour model after every step."""

from collections import Counter
from dataclasses import replace
from functools import cache, wraps

from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from pipeprof_conformance.model import behaviour
from pipeprof_conformance.model.commands import classify
from pipeprof_ref import wire
from pipeprof_ref.target import GuidGenerator, Options, Service, State
from pipeprof_ref.testing import FakeBackend, FakeBufferPool, FakeConnector, VirtualClock

MS = 1_000_000
FLOOR, RETRY, METADATA_INTERVAL = 10_000, 100 * MS, 1000 * MS
DELTA, ABSOLUTE, OF_BACKEND = 0, 1, 2
"""The uids of the counters that the service starts with."""
BACKEND_VALUE = 7

SELECTIONS = st.builds(
    wire.PeriodicCounterSelection,
    st.sampled_from([FLOOR, 0, 1, 25_000]),
    st.sampled_from([(DELTA,), (), (ABSOLUTE,), (OF_BACKEND, DELTA, DELTA), (99, 3, ABSOLUTE)]),
)
OTHER_COMMANDS = st.sampled_from(
    [
        wire.RequestCounterDirectory(),
        wire.ConnectionAck(),
        wire.PeriodicCounterSelection(),
        wire.PerJobCounterSelection(1, (DELTA,)),
        wire.RawPacket(0, 99, b"unknown"),
        wire.RawPacket(0, 4, b"?"),
    ]
)
SWITCHES = st.sampled_from([wire.ActivateTimeline(), wire.DeactivateTimeline()])

_REPLIES = {
    wire.CounterDirectory: "counter_directory",
    wire.TimelineDirectory: "timeline_directory",
    wire.PeriodicCounterSelection: "periodic_counter_selection",
    wire.PerJobCounterSelection: "per_job_counter_selection",
}
_TYPE_OF = {GuidGenerator().of_label(name): name for name in ("network", "inference")}
_CONNECTED = (State.WAITING_FOR_ACK, State.ACTIVE)


@cache
def decoded(data):
    """The same bytes come again and again, and decoding them would take most of the time."""
    return [
        wire.decode(each, wire.TimelineDirectory()) for each in wire.Framer("little").feed(data)
    ]


def only_if(condition):
    """Have a rule do nothing unless `condition` holds. Hypothesis shrinks a precondition less well."""

    def decorate(method):
        @wraps(method)
        def guarded(machine, **arguments):
            if condition(machine):
                method(machine, **arguments)

        return guarded

    return decorate


def is_connected(machine):
    return machine.lifecycle in _CONNECTED


def is_initialised(machine):
    return machine.lifecycle is not State.UNINITIALISED


class ServiceMachine(RuleBasedStateMachine):
    """Each rule does one thing to the service, and notes what the specification makes of it."""

    def __init__(self):
        super().__init__()
        self.clock, self.connector = VirtualClock(), FakeConnector()
        self.service = Service(
            initialiser=self._register,
            connect=self.connector,
            clock=self.clock,
            guids=GuidGenerator(),
            buffers=FakeBufferPool,
        )
        self.plant(self.service)
        self.backend, self.networks, self.sent, self.read = None, [], [], 0

        # What the specification expects.
        self.lifecycle, self.options, self.connect_at = State.UNINITIALISED, Options(), None
        self.values = {}
        """By uid, the value that is still to be sampled."""
        self._expect_no_connection()
        self._expect_nothing_sent()

    def plant(self, service):
        """A subclass may put a fault into the service here."""

    def _register(self, service):
        service.counters.publish("Delta")
        service.counters.publish("Absolute", absolute=True)
        self.backend = FakeBackend(values={0: BACKEND_VALUE})
        service.backends.add(self.backend)

    # The expectations.

    def _expect_nothing_sent(self):
        self.row, self.echo, self.samples, self.also_sent = None, None, [], Counter()

    def _expect_no_connection(self):
        self.model, self.selection = behaviour.ModelState(), wire.PeriodicCounterSelection(0)
        self.round_at = self.metadata_at = None
        self.declared, self.is_exhausted = set(), False

    def _expect_to_leave(self, lifecycle, connect_at=None):
        self.lifecycle, self.connect_at = lifecycle, connect_at
        self._expect_no_connection()

    def _expect_a_last_round(self):
        for uid in self.selection.uids if self.selection.is_running else ():
            self._expect_a_sample(self.clock(), uid)
            while uid == DELTA and self.values[uid]:
                self._expect_a_sample(self.clock(), uid)

    def _expect_a_sample(self, time, uid):
        if uid == DELTA:
            self.samples.append((time, uid, sample := min(self.values[uid], 2**32 - 1)))
            self.values[uid] -= sample
        elif self.values[uid] < 2**32:
            self.samples.append((time, uid, self.values[uid]))

    def _expect_an_update(self):
        if self.options.enabled and self.lifecycle is State.UNINITIALISED:
            self.lifecycle = State.NOT_CONNECTED
            self.values = {DELTA: 0, ABSOLUTE: 0, OF_BACKEND: BACKEND_VALUE}
        if self.options.enabled and self.lifecycle is State.NOT_CONNECTED:
            self.connect_at = self.clock()

    def _pass(self, duration=0):
        """Let the service do all that falls due, and expect each of those things."""
        self.clock.advance(duration, self.service.poll)
        now = self.clock()
        if self.connect_at is not None and self.connect_at <= now:
            self.lifecycle, self.metadata_at = State.WAITING_FOR_ACK, self.connect_at
            self.connect_at, self.read = None, 0
            self.asked_for_timeline = self.options.timeline_enabled
        while self.metadata_at is not None and self.metadata_at <= now:
            self.also_sent["metadata"] += 1
            self.metadata_at += METADATA_INTERVAL
        while self.round_at is not None and self.round_at <= now:
            for uid in () if self.is_exhausted else self.selection.uids:
                self._expect_a_sample(self.round_at, uid)
            self.round_at += self.selection.period * 1000
        if self.connector.connections:
            data = bytes(self.connector.latest.sent[self.read :])
            self.read += len(data)
            self.sent += decoded(data)

    # The host.

    @initialize(is_acknowledged=st.sampled_from([True, False]))
    def start(self, is_acknowledged):
        self.update()
        if is_acknowledged:
            self._command(wire.ConnectionAck())

    @rule()
    @only_if(lambda self: self.lifecycle is State.WAITING_FOR_ACK)
    def acknowledge(self):
        self._command(wire.ConnectionAck())

    @rule(selection=SELECTIONS)
    @only_if(is_connected)
    def select(self, selection):
        self._command(selection)

    @rule(command=SWITCHES)
    @only_if(is_connected)
    def switch_timeline(self, command):
        self._command(command)

    @rule(command=OTHER_COMMANDS)
    @only_if(is_connected)
    def send(self, command):
        self._command(command)

    def _command(self, packet):
        kind, _ = classify(packet, self.declared, has_timeline=True)
        self.row = row = behaviour.MODEL[self.model, kind]
        was_on, self.model = self.model.timeline, row.next
        if row.requirement == "T-ACK-DIRECTORY":
            self.lifecycle, self.metadata_at = State.ACTIVE, None
            if self.asked_for_timeline:
                self.model = row.allowed["timeline_directory"]
        if "counter_directory" in row.required:
            self.declared = set(self.values)
        if "periodic_counter_selection" in row.required:
            period = packet.period and max(packet.period, FLOOR)
            uids = tuple(sorted(self.declared & set(packet.uids)))
            self.echo = wire.PeriodicCounterSelection(period or 0, uids)
            if not self.echo.is_running:
                self._expect_a_last_round()
            if self.echo != self.selection:
                self.selection = self.echo
                self.round_at = self.clock() if self.model.capture else None
        if self.model.timeline and not was_on:
            self.also_sent.update(event_class=2, network=len(self.networks))
        self.connector.latest.inject(packet)
        self._pass()

    @rule(waits=st.sampled_from([True, False]))
    @only_if(is_connected)
    def hang_up(self, waits):
        self.connector.latest.hang_up()
        self._expect_to_leave(State.NOT_CONNECTED, self.clock() + RETRY)
        self._pass(RETRY if waits else 0)

    @rule(milliseconds=st.sampled_from([10, 3, 60, 120]))
    def wait(self, milliseconds):
        self._pass(milliseconds * MS * (1 if self.model.capture else 10))

    @rule(is_exhausted=st.booleans())
    @only_if(is_connected)
    def fill_or_free_the_buffers(self, is_exhausted):
        self.service.link.buffers.is_exhausted = self.is_exhausted = is_exhausted

    # The application.

    @rule()
    @only_if(lambda self: not is_connected(self))
    def update(self):
        self.service.update()
        self._expect_an_update()
        self._pass()

    @rule(
        call=st.sampled_from(["stop", "disconnect", "reset", "configure"]),
        options=st.sampled_from([{}, {"timeline_enabled": True}, {"enabled": False}]),
    )
    def control(self, call, options):
        if call == "configure":
            self.options = replace(Options(), **options)
            self.service.configure(self.options)
            self._expect_an_update()
            call = "nothing" if self.options.enabled else "stop"
        else:
            getattr(self.service, call)()
        if call != "nothing":
            self._expect_a_last_round()
        if call == "reset":
            self._expect_to_leave(State.UNINITIALISED)
            self.values = {}
        elif call == "stop" or (call == "disconnect" and self.lifecycle is State.ACTIVE):
            self._expect_to_leave(State.NOT_CONNECTED if is_initialised(self) else self.lifecycle)
        self._pass()

    @rule(uid=st.sampled_from([DELTA, ABSOLUTE]), amount=st.sampled_from([1, 2**32 - 1]))
    @only_if(is_initialised)
    def count(self, uid, amount):
        self.service.counters.value(uid).add(amount)
        self.values[uid] += amount

    @rule(is_announced=st.booleans())
    @only_if(is_initialised)
    def register(self, is_announced):
        self.service.counters.publish(f"Late {len(self.values)}")
        self.values[len(self.values)] = 0
        if is_announced:
            self.service.send_counter_directory()
        if self.lifecycle is State.ACTIVE and (is_announced or not self.is_exhausted):
            self.declared = set(self.values)
            self.also_sent["counter_directory"] += 1
        self._pass()

    @rule()
    def load(self):
        self.networks.append(self.service.timeline.load(["input", "layer", "output"]))
        self._expect_if_on(network=1, event=1)

    @rule()
    @only_if(lambda self: self.networks)
    def infer(self):
        with self.networks[-1].inference() as inference, inference.span("layer"):
            pass
        self._expect_if_on(**{} if self.is_exhausted else {"inference": 1, "event": 4})

    @rule()
    @only_if(lambda self: self.networks)
    def unload(self):
        self.networks.pop().unload()
        self._expect_if_on(event=1)

    def _expect_if_on(self, **messages):
        self.also_sent.update(messages if self.model.timeline else {})
        self._pass()

    # What must be so after every step.

    @invariant()
    def it_is_in_the_expected_state(self):
        service = self.service
        assert service.state is self.lifecycle
        assert (service.timeline.is_on, service.selection.is_running) == (
            self.model.timeline,
            self.model.capture,
        )
        assert service.selection == self.selection
        assert sum(not each.is_closed for each in self.connector.connections) == is_connected(self)

    @precondition(is_initialised)
    @invariant()
    def its_backend_knows_the_state(self):
        latest = {method: arguments for method, *arguments in self.backend.calls}
        assert latest.get("enable_profiling", [False]) == [self.lifecycle is State.ACTIVE]
        assert latest.get("enable_timeline", [False]) == [self.model.timeline]
        is_sampled = self.model.capture and OF_BACKEND in self.selection.uids
        assert latest.get("select", [0, ()])[1] == ((0,) if is_sampled else ())

    @invariant()
    def it_sent_exactly_what_was_due(self):
        replies = [_REPLIES[type(each)] for each in self.sent if type(each) in _REPLIES]
        required = list(self.row.required) if self.row else []
        required += ["counter_directory"] * self.also_sent.pop("counter_directory", 0)
        assert replies in (required, [*required, *(self.row.allowed if self.row else ())])
        samples, others = [], Counter()
        for packet in self.sent:
            match packet:
                case wire.StreamMetadata():
                    others["metadata"] += 1
                case wire.CounterDirectory():
                    assert set(packet.by_uid()) == self.declared
                case wire.PeriodicCounterSelection():
                    assert packet == self.echo
                case wire.PeriodicCounterCapture():
                    samples += [(packet.timestamp, *each) for each in packet.samples]
                case wire.TimelineMessages():
                    others.update(filter(None, map(_what_it_reports, packet.messages)))
        assert sorted(samples) == sorted(self.samples)
        assert others == self.also_sent
        self.sent = []
        self._expect_nothing_sent()


def _what_it_reports(message):
    match message:
        case wire.EventClass():
            return "event_class"
        case wire.Event():
            return "event"
        case wire.Relationship(link_type=wire.LinkType.LABEL):
            return _TYPE_OF.get(message.tail)
    return None
