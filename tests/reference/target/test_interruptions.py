"""Calls made in the middle of other calls, as by a signal handler or a finaliser, and Ctrl-C there."""

import logging
import sys
import threading
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

import numpy as np
import pytest

import pipeprof_ref.target
from pipeprof_ref.stream import read_stream
from pipeprof_ref.target import Options, State
from pipeprof_ref.target.embedding import turns
from pipeprof_ref.target.embedding.counters import SharedValue
from pipeprof_ref.target.embedding.hooks import Hooks
from pipeprof_ref.testing import FakeBackend
from pipeprof_ref.timeline import Graph
from pipeprof_ref.wire import (
    ActivateTimeline,
    ConnectionAck,
    CounterClass,
    DeactivateTimeline,
    RawPacket,
)
from pipeprof_ref.wire import PeriodicCounterSelection as Selection
from tests.reference.target.rig import DEADLINE, MS, Rig, values_of, violations

SOURCE = str(Path(pipeprof_ref.target.__file__).parent)


def interrupted(work, number, interruption, *, at_any_instruction=False):
    """Do `work`, with `interruption` at the service's place of this number. Say if there is one.

    The places are those where CPython runs signal handlers: as a function begins, and after a call.
    """
    places = set()

    def watch(frame, event, argument):
        if not frame.f_code.co_filename.startswith(SOURCE):
            return None
        frame.f_trace_opcodes = at_any_instruction
        if event in ("call", "c_return", "opcode") and len(places) <= number:
            places.add((frame.f_code, frame.f_lasti))
            if len(places) > number:
                interruption()
        return watch

    install = sys.settrace if at_any_instruction else sys.setprofile
    before = sys.gettrace() if at_any_instruction else sys.getprofile()
    install(watch)
    try:
        work()
    finally:
        install(before)
    return len(places) > number


@pytest.mark.parametrize("call", ["increment", "read", "read_and_clear", "sample"])
def test_no_count_is_lost_at_any_instruction(call):
    for number in count():
        value, taken = SharedValue(Hooks(), 0), []
        value.add(5)

        def work(value=value, taken=taken):
            taken.append(getattr(value, call)())

        if not interrupted(work, number, lambda v=value: v.add(100), at_any_instruction=True):
            break
        total = value.read() + (taken[0] if call in ("read_and_clear", "sample") else 0)
        assert total == 105 + (call == "increment")
    assert number > 20


def test_a_set_within_a_set_leaves_one_of_the_two_values():
    for number in count():
        value = SharedValue(Hooks(), 0, CounterClass.ABSOLUTE)
        value.add(5)
        if not interrupted(lambda v=value: v.set(7), number, lambda v=value: (v.add(1), v.set(9))):
            break
        assert value.read() in (7, 9)
    assert number > 2


class Application(Rig):
    """One counter and one network, which a host samples and records. It tallies what it does."""

    def __init__(self):
        super().__init__(Options(timeline_enabled=True), initialiser=None)
        self.items, self.counted, self.inferred = self.service.counters.publish("Items"), 0, 0
        self.network, self.spare = (self.service.timeline.load([name]) for name in "ab")
        self.service.backends.add(FakeBackend("First"))
        self.connected().connection.inject(ConnectionAck(), Selection(10_000, (0, 1)))
        self.service.poll()
        self.count()
        self.clock.advance(10 * MS)

    def count(self):
        self.items.add(3)
        self.counted += 3

    def infer(self):
        with self.network.inference() as inference, inference.span(0):
            pass
        self.inferred += 1

    def poll(self):
        self.connection.inject(DeactivateTimeline(), ActivateTimeline(), Selection(20_000, (0,)))
        self.service.poll()

    def do_everything(self):
        self.count()
        self.infer()
        self.service.timeline.load(["c"]).unload()
        self.spare.unload()
        self.service.counters.publish("Inner", category="Late")
        self.service.backends.add(FakeBackend("Inner"))
        self.service.backends.remove("Inner")
        self.service.send_counter_directory()
        self.service.wait_until_active(0)
        self.service.poll()

    def sent(self):
        """The total of the counter's samples, and the number of inferences, over all connections."""
        streams = [read_stream(bytes(each.sent)) for each in self.connector.connections]
        counted = sum(np.sum(each.captures.value[each.captures.uid == 0]) for each in streams)
        return counted, sum(len(Graph(each.timeline).inferences.guid) for each in streams)

    def serve_the_next_host(self):
        """Show that nothing is left half done."""
        self.service.stop()
        assert not (self.service.timeline.is_on or self.service.selection.is_running)
        assert self.connection.is_closed
        self.connected().connection.inject(ConnectionAck(), Selection(10_000, (0,)))
        self.service.poll()
        assert self.service.timeline.is_on and self.service.selection.is_running
        self.service.stop()


CALLS = {
    "infer": Application.infer,
    "unload": lambda it: it.spare.unload(),
    "publish": lambda it: it.service.counters.publish("Outer", category="Late"),
    "remove a backend": lambda it: it.service.backends.remove("First"),
    "send the directory": lambda it: it.service.send_counter_directory(),
    "poll": Application.poll,
    "stop": lambda it: it.service.stop(),
}


def press_ctrl_c(application):
    raise KeyboardInterrupt


def at_each_place(call, interruption):
    """Yield an application for each place in the call, once it has been interrupted there."""
    logging.disable()
    try:
        for number in count():
            application = Application()
            with suppress(KeyboardInterrupt):
                if not interrupted(
                    lambda it=application: CALLS[call](it),
                    number,
                    lambda it=application: interruption(it),
                ):
                    break
            yield application
    finally:
        logging.disable(logging.NOTSET)
    assert number > 10


def conforms(application, judged):
    """Many places give the same bytes, which are judged once."""
    connection = application.connector.connections[0]
    if (sent := bytes(connection.sent)) not in judged:
        judged.add(sent)
        assert not violations(sent, connection.received)


@pytest.mark.parametrize("call", CALLS)
def test_any_call_can_be_made_within_any_other(call):
    judged = set()
    for application in at_each_place(call, Application.do_everything):
        uids = [each.uid for each in application.service.counters.directory().counters]
        assert sorted(uids) == list(range(5 if call == "publish" else 4))
        application.serve_the_next_host()
        counted, inferred = application.sent()
        assert counted == application.counted
        # These two turn the timeline off, and an inference is rightly left out then.
        assert inferred == application.inferred or call in ("poll", "stop")
        conforms(application, judged)


@pytest.mark.parametrize("call", ["infer", "remove a backend", "poll", "stop"])
def test_a_stop_within_any_call_has_taken_effect_when_that_returns(call):
    for application in at_each_place(call, lambda it: it.service.stop()):
        assert application.service.state is State.NOT_CONNECTED
        assert application.sent()[0] == application.counted
        application.serve_the_next_host()


@pytest.mark.parametrize("call", ["infer", "publish", "poll", "stop"])
def test_ctrl_c_within_any_call_leaves_the_service_usable(call):
    judged = set()
    for application in at_each_place(call, press_ctrl_c):
        assert not application.service.turns.is_mine
        application.count()
        application.service.counters.publish("Afterwards")
        application.serve_the_next_host()
        assert application.sent()[0] in (application.counted, application.counted - 3)
        conforms(application, judged)


@contextmanager
def polling_elsewhere(rig):
    """For the length of the block, another thread has the turn, and is about to read commands."""
    is_reading, may_go_on, receive = threading.Event(), threading.Event(), rig.connection.receive

    def slow_receive():
        is_reading.set()
        assert may_go_on.wait(DEADLINE)
        return receive()

    rig.connection.receive = slow_receive
    polling = threading.Thread(target=rig.service.poll)
    polling.start()
    try:
        assert is_reading.wait(DEADLINE)
        yield
    finally:
        may_go_on.set()
        polling.join()


def test_what_ends_before_a_deactivation_is_reported_though_another_thread_has_the_turn():
    rig = Rig(Options(timeline_enabled=True)).active()
    with polling_elsewhere(rig):
        rig.application.load(1)
        rig.application.infer(3)
        rig.connection.inject(DeactivateTimeline())
    assert not rig.service.timeline.is_on
    assert len(rig.graph().inferences.guid) == 3
    assert not rig.violations()


def test_a_load_and_an_unload_show_at_once_though_another_thread_has_the_turn():
    rig = Rig(Options(timeline_enabled=True)).active()
    timeline = rig.service.timeline
    with polling_elsewhere(rig):
        network = timeline.load(["a"])
        assert timeline.networks == (network,)
        network.unload()
        timeline.describe(network)
        assert timeline.networks == ()
    rig.wait(0)
    assert len(rig.graph().networks) == 1
    assert not rig.violations()


def test_reports_within_the_turn_that_stops_the_service_are_sent():
    application = Application()

    def infer_and_stop(service, packet):
        application.infer()
        service.stop()

    class Reporting(FakeBackend):
        def report(self, now):
            application.infer()
            return []

    application.service.backends.add(Reporting())
    application.wait(0)
    application.service.handlers.register(9, 1, infer_and_stop)
    application.command(Selection(10_000, (2,)), RawPacket(9, 1))
    assert application.sent()[1] == application.inferred == 2


def test_reports_that_wait_for_the_turn_are_dropped_past_the_buffer_limit():
    rig = Rig(Options(timeline_enabled=True, buffer_limit=20_000)).active()
    rig.do("load 3")
    with polling_elsewhere(rig):
        rig.application.infer(50)
        assert 10 < rig.service.timeline.dropped_inferences < 50
    rig.wait(0)
    assert len(rig.graph().inferences.guid) == 50 - rig.service.timeline.dropped_inferences


def test_a_call_is_left_to_a_thread_that_waits_for_the_caller(monkeypatch, caplog):
    """The source wants a lock of the application's, which holds it while it stops the service."""
    monkeypatch.setattr(turns, "LONGEST_WAIT_SECONDS", 0.01)
    rig, theirs, is_reading = Rig().connected(), threading.Lock(), threading.Event()

    def source():
        is_reading.set()
        with theirs:
            return 7

    uid = rig.service.counters.publish("Guarded", absolute=True, source=source).uid
    rig.active().connection.inject(Selection(10_000, (uid,)))
    polling = threading.Thread(target=rig.service.poll)
    with theirs:
        polling.start()
        assert is_reading.wait(DEADLINE)
        assert rig.service.stop() is State.ACTIVE
    polling.join()
    assert rig.service.state is State.NOT_CONNECTED
    assert values_of(uid, rig.connection.packets()) == [7, 7]
    assert "takes effect later" in caplog.text
