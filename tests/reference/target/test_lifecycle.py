"""Every pair of state and event, against tables that are written out again here."""

import pytest

from pipeprof_ref.target import LIFECYCLE, OptionError, Options, State, WrongState
from pipeprof_ref.target.protocol.lifecycle import Trigger
from pipeprof_ref.wire import (
    ActivateTimeline,
    ConnectionAck,
    DeactivateTimeline,
    PacketType,
    PeriodicCounterSelection,
    PerJobCounterSelection,
    RequestCounterDirectory,
    StreamMetadata,
)
from tests.reference.target.rig import Rig, kinds

U, N, W, A = State
STEPS = {  # Where each trigger leads from U, N, W and A. None is illegal.
    Trigger.INITIALISE: (N, None, None, None),
    Trigger.CONNECT: (None, W, None, None),
    Trigger.ACKNOWLEDGE: (None, None, A, None),
    Trigger.LOSE: (None, None, N, N),
    Trigger.STOP: (None, N, N, N),
    Trigger.DISCONNECT: (None, None, None, N),
    Trigger.RESET: (U, U, U, U),
    Trigger.RECOVER: (None, N, N, N),
    Trigger.FORK: (U, N, N, N),
}
CALLS = {
    "update": (lambda service: service.update(), (N, W, W, A)),
    "stop": (lambda service: service.stop(), (U, N, N, N)),
    "disconnect": (lambda service: service.disconnect(), (U, N, W, N)),
    "reset": (lambda service: service.reset(), (U, U, U, U)),
    "on": (lambda service: service.configure(Options()), (W, W, W, A)),
    "off": (lambda service: service.configure(Options(enabled=False)), (U, N, N, N)),
    "reset, on": (lambda service: service.configure(Options(), reset=True), (W, W, W, W)),
    "reset, off": (lambda s: s.configure(Options(enabled=False), reset=True), (U, U, U, U)),
}
COMMANDS = {
    PacketType.CONNECTION_ACK: ConnectionAck(),
    PacketType.REQUEST_COUNTER_DIRECTORY: RequestCounterDirectory(),
    PacketType.PERIODIC_COUNTER_SELECTION: PeriodicCounterSelection(10_000, (0,)),
    PacketType.PER_JOB_COUNTER_SELECTION: PerJobCounterSelection(),
    PacketType.ACTIVATE_TIMELINE: ActivateTimeline(),
    PacketType.DEACTIVATE_TIMELINE: DeactivateTimeline(),
}


def rig_in(state):
    rig = Rig()
    {U: lambda: None, N: rig.service.update, W: rig.connected, A: rig.active}[state]()
    assert rig.service.state is state
    return rig


@pytest.mark.parametrize("state", State)
@pytest.mark.parametrize("trigger", Trigger)
def test_each_trigger_in_each_state(state, trigger):
    service = rig_in(state).service
    expected = dict(zip(State, STEPS[trigger], strict=True))[state]
    assert LIFECYCLE[state].steps.get(trigger) is expected
    if expected is None:
        with pytest.raises(match=f"{trigger.value} in state {state.value}"):
            service.fire(trigger)
    else:
        service.fire(trigger)
    assert service.state is (expected or state)


@pytest.mark.parametrize("state", State)
@pytest.mark.parametrize("name", CALLS)
def test_each_call_in_each_state(state, name):
    rig, (call, results) = rig_in(state), CALLS[name]
    expected = dict(zip(State, results, strict=True))[state]
    assert call(rig.service) is rig.service.state is expected
    still_open = [each for each in rig.connector.connections if not each.is_closed]
    assert len(still_open) == (expected in (W, A))


@pytest.mark.parametrize("state", State)
@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_in_each_state(state, command):
    service = rig_in(state).service
    handler, packet = service.handlers[command], COMMANDS[command]
    with pytest.raises(TypeError):
        handler(service, StreamMetadata())
    if state is A or (state, command) == (W, PacketType.CONNECTION_ACK):
        handler(service, packet)
        assert service.state is A
    else:
        with pytest.raises(WrongState, match=state.value):
            handler(service, packet)
        assert service.state is state


def test_lifecycles_share_no_state():
    first, second = Rig().service, Rig().service
    first.fire(Trigger.INITIALISE)
    assert (first.state, second.state) == (N, U)


def test_nothing_happens_while_profiling_is_disabled():
    rig = Rig(Options(enabled=False))
    assert rig.service.update() is U
    assert (rig.service.poll(), rig.connector.attempts, len(rig.service.counters)) == (None, 0, 0)


def test_metadata_repeats_each_second_until_the_ack():
    rig = Rig().connected()
    rig.wait(2999)
    assert rig.connection.counts() == {"stream_metadata": 3}
    assert not rig.service.wait_until_active(0)
    rig.command(ConnectionAck())
    assert rig.service.wait_until_active(0)
    assert rig.service.poll() is None


def test_a_missing_host_is_tried_ten_times_a_second_and_logged_once(caplog):
    rig = Rig()
    rig.connector.is_listening = False
    rig.connected().wait(1000)
    assert (rig.service.state, rig.connector.attempts, len(caplog.records)) == (N, 11, 1)
    rig.connector.is_listening = True
    rig.wait(100)
    assert rig.service.state is W


def test_a_returning_host_is_told_everything_again():
    rig = Rig().active()
    rig.command(ActivateTimeline(), PeriodicCounterSelection(10_000, (0,)))
    rig.do("load 2", "infer 1")
    directory = rig.service.counters.directory()
    rig.connection.hang_up()
    rig.wait(100)
    assert not rig.service.selection.is_running
    assert rig.command(ConnectionAck()) == [directory]
    rig.command(ActivateTimeline())
    rig.do("infer 1")
    assert len(rig.connector.connections) == 2
    assert len(rig.graph().networks[0].layers) == 4
    assert len(rig.graph().inferences.guid) == 1
    assert not rig.violations()


@pytest.mark.parametrize("call", ["stop", "disconnect"])
def test_hanging_up_sends_what_is_buffered_and_stays_away(call):
    rig = Rig(Options(timeline_enabled=True)).active()
    rig.application.load(1)
    rig.application.infer(3)
    getattr(rig.service, call)()
    assert len(rig.graph().inferences.guid) == 3
    rig.wait(5000)
    assert (rig.service.state, rig.connector.attempts) == (N, 1)
    assert rig.service.update() is W


def test_reset_forgets_counters_and_backends_and_initialises_again():
    rig = Rig().active()
    rig.do("load 1", "add 5 9")
    rig.service.reset()
    assert (len(rig.service.counters), len(rig.service.backends)) == (0, 0)
    assert kinds(rig.connected().command(ConnectionAck())) == ["CounterDirectory"]
    assert (len(rig.service.counters), rig.service.counters.value(5).read()) == (12, 0)
    assert len(rig.service.timeline.networks) == 1


@pytest.mark.parametrize(
    "wrong",
    [
        {"enabled": False, "timeline_enabled": True},
        {"offer_timeline": False, "timeline_enabled": True},
        {"file_format": "json"},
        {"byte_order": "middle"},
        {"thread_id_size": 2},
        {"min_period": 0},
        {"first_counter_uid": 65536},
        {"buffer_limit": -1},
        {"capture_period": 0.5},
        {"outgoing_capture_file": 5},
        {"incoming_capture_file": "nul\0"},
    ],
)
def test_wrong_options_are_refused_by_name(wrong):
    with pytest.raises(OptionError, match=list(wrong)[-1]):
        Options(**wrong)
