"""Registration, values, periodic capture and backends."""

import math

import pytest

from pipeprof_conformance.target.reference import SimulatedBackend
from pipeprof_ref.target import (
    Counters,
    CounterValue,
    Options,
    Reading,
    RegistrationError,
    UnknownCounter,
    register_runtime_counters,
)
from pipeprof_ref.testing import FakeBackend
from pipeprof_ref.wire import ActivateTimeline, DeactivateTimeline, Framer, PerJobCounterSelection
from pipeprof_ref.wire import PeriodicCounterSelection as Selection
from tests.reference.target.rig import CYCLES, MEMORY, MS, REQUESTS, Rig, captures, kinds, values_of


@pytest.fixture
def counters():
    counters = Counters()
    counters.add_category("Main")
    counters.add_device("NPU 0", cores=4)
    counters.add_counter_set("PMU", count=2)
    counters.add_counter("Main", "Taken", "A counter")
    return counters


def test_per_core_counters_take_a_uid_for_each_core(counters):
    of_device = counters.add_counter("Main", "A", "a", device="NPU 0", counter_set="PMU")
    own = counters.add_counter("Main", "B", "b", device="NPU 0", cores=2)
    assert (of_device.uids, own.uids, len(counters)) == (range(1, 5), range(5, 7), 7)
    assert (of_device.device_uid, of_device.counter_set_uid) == (1, 2)
    assert counters.counter(3) == counters.find("A") == counters.directory().counters[1]
    (device,), (counter_set,) = counters.directory().devices, counters.directory().counter_sets
    assert (device.uid, device.name, counter_set.uid, counter_set.count) == (1, "NPU 0", 2, 2)


@pytest.mark.parametrize(
    ("method", "arguments"),
    [
        ("add_category", ("",)),
        ("add_category", ("two words",)),
        ("add_category", ("Main",)),
        ("add_device", ("naïve",)),
        ("add_device", ("NPU 0",)),
        ("add_device", ("Big", 65536)),
        ("add_counter_set", ("line\n",)),
        ("add_counter_set", ("PMU",)),
    ],
)
def test_a_refused_group_changes_nothing(counters, method, arguments):
    before = counters.directory()
    with pytest.raises(RegistrationError):
        getattr(counters, method)(*arguments)
    assert counters.directory() == before


@pytest.mark.parametrize(
    "wrong",
    [
        {"category": "Other"},
        {"name": ""},
        {"name": "Taken"},
        {"description": "nul\0"},
        {"units": "m/s"},
        {"counter_class": 2},
        {"interpolation": 2},
        {"multiplier": 0},
        {"multiplier": math.nan},
        {"device": "Other"},
        {"counter_set": "Other"},
        {"cores": -1},
    ],
)
def test_a_refused_counter_changes_nothing(counters, wrong):
    before = counters.directory()
    with pytest.raises(RegistrationError):
        counters.add_counter(**{"category": "Main", "name": "New", "description": "New", **wrong})
    assert counters.directory() == before


def test_uids_run_out_and_unknown_ones_are_errors():
    counters = Counters(first_uid=65535)
    assert counters.publish("Last").uid == 65535
    with pytest.raises(RegistrationError, match="uid"):
        counters.publish("One too many")
    with pytest.raises(UnknownCounter, match="uid 0"):
        counters.value(0)
    with pytest.raises(UnknownCounter):
        counters.find("Last", category="Other")


def test_the_biggest_directory_fits_the_announced_maximum():
    rig = Rig().connected()
    rig.service.counters.add_category("Empty")
    with pytest.raises(RegistrationError, match="no room"):
        for number in range(1000):
            rig.service.counters.publish(f"Wordy {number}", "x" * 50_001)
    rig.active()
    _, directory = Framer().feed(bytes(rig.connection.sent))
    assert 4_000_000 < len(directory.body) <= rig.connection.packets()[0].max_body_length


def test_values_are_exact_and_take_only_whole_numbers():
    value = CounterValue(0)
    value.subtract(1)
    assert value.read() == -1
    value.increment()
    value.add(2**32 + 7)
    with pytest.raises(TypeError):
        value.add(0.5)
    assert (value.read_and_clear(), value.read()) == (2**32 + 7, 0)


MAX = 2**32 - 1


@pytest.mark.parametrize(
    ("changes", "samples"),
    [
        ([5_000_000_000, 0, 0], [MAX, 5_000_000_000 - MAX, 0]),
        ([MAX, 1], [MAX, 1]),
        ([2, -5, 1, 6], [2, 0, 0, 2]),
    ],
)
@pytest.mark.parametrize("keeper", ["value", "source", "backend"])
def test_a_delta_is_carried_or_held_back_until_it_fits(keeper, changes, samples):
    rig, backend, pending = Rig().connected(), FakeBackend(values={0: 0}), [0]
    rig.service.backends.add(backend)
    value = rig.service.counters.publish("Own", source=pending.pop if keeper == "source" else None)
    uid = 12 if keeper == "backend" else value.uid
    rig.active().command(Selection(10_000, (uid,)))
    for change in changes:
        backend.values[0], pending[:] = change, [change]
        value.add(change if keeper == "value" else 0)
        rig.wait(10)
    assert values_of(uid, rig.connection.packets()) == [0, *samples]


@pytest.mark.parametrize(
    ("count", "unsent"), [(5 * MAX + 3, 0), (-4, -4), (1001 * MAX + 9, 9), (MAX, 0)]
)
def test_a_stop_sends_what_is_carried_and_logs_what_it_cannot(count, unsent, caplog):
    rig = Rig().active()
    rig.command(Selection(10_000, (REQUESTS, CYCLES)))
    rig.service.counters.value(REQUESTS).add(count)
    rig.service.stop()
    assert sum(values_of(REQUESTS, rig.connection.packets())) == count - unsent
    assert caplog.messages == [
        f"capture ends with a count of {unsent} unsent in 'Requests'"
    ] * bool(unsent)
    assert not rig.violations()


@pytest.mark.parametrize("level", [5 * 2**30, -1])
def test_an_absolute_value_that_does_not_fit_is_left_out(level, caplog):
    rig = Rig(Options(per_job_capture=True)).active()
    rig.service.counters.value(MEMORY).set(level)
    rig.command(Selection(10_000, (REQUESTS, MEMORY)), PerJobCounterSelection(1, (MEMORY,)))
    rig.do("load 1", "infer 1")
    assert [each.samples for each in rig.connection.take()] == [(), ()]
    rig.do(f"set {MEMORY} 7")
    rig.wait(10)
    assert values_of(MEMORY, rig.connection.packets()) == [7]
    assert values_of(REQUESTS, rig.connection.packets()) == [0, 0]
    assert f"unlike {level:,}" in caplog.text and "multiplier" in caplog.text


def test_the_adapters_add_wraps():
    rig = Rig().active()
    rig.do(*(f"add {uid} {amount}" for uid in (REQUESTS, MEMORY) for amount in (MAX, 5)))
    (capture,) = captures(rig.command(Selection(10_000, (REQUESTS, MEMORY))))
    assert capture.samples == ((REQUESTS, 4), (MEMORY, 4))


@pytest.mark.parametrize("wrong", [{"name": ""}, {"units": "m/s"}, {"multiplier": 0}, {}])
def test_a_refused_publish_leaves_no_category(wrong):
    counters = Counters(first_uid=65535 if not wrong else 0)
    counters.publish("First")
    before = counters.directory()
    with pytest.raises(RegistrationError):
        counters.publish(**{"name": "Second", "category": "New", **wrong})
    assert counters.directory() == before


def test_the_runtime_counters_start_at_the_backends_already_there():
    rig = Rig(initialiser=register_runtime_counters)
    rig.service.backends.add(FakeBackend(values={}))
    rig.service.update()
    assert [rig.service.counters.value(uid).read() for uid in range(5)] == [0, 0, 1, 0, 0]


def test_deltas_are_cleared_and_absolute_values_stay():
    rig = Rig().active()
    rig.do(f"add {REQUESTS} 3", f"set {MEMORY} 40")
    rig.command(Selection(10_000, (REQUESTS, MEMORY)))
    rig.do(f"add {REQUESTS} 2")
    rig.wait(20)
    assert values_of(REQUESTS, rig.connection.packets()) == [3, 2, 0]
    assert values_of(MEMORY, rig.connection.packets()) == [40, 40, 40]


def test_late_polls_and_repeated_selections_keep_the_schedule():
    rig = Rig().active()
    start, selection = rig.clock(), Selection(10_000, (0,))
    rig.command(selection)
    for lateness in (13, 9, 35):
        rig.clock.advance(lateness * MS)
        rig.command(selection)
    rig.wait(13)
    times = [(each.timestamp - start) // MS for each in captures(rig.connection.packets())]
    assert times == [0, 13, 22, 57, 60, 70]


@pytest.mark.parametrize("stop", [Selection(), Selection(0, (0,)), Selection(10_000, (999,))])
def test_a_selection_is_obeyed_at_once_whatever_the_period(stop):
    rig = Rig().active()
    rig.command(Selection(2**32 - 1, (0,)))
    assert len(captures(rig.command(Selection(10_000, (0,))))) == 1
    assert kinds(rig.command(stop)) == ["PeriodicCounterCapture", "PeriodicCounterSelection"]
    assert rig.service.poll() is None


def test_an_unreadable_counter_is_left_out_and_logged_once(caplog):
    rig = Rig().connected()
    readings = iter([1, None, None, 4])
    uid = rig.service.counters.publish("Fickle", absolute=True, source=lambda: next(readings)).uid
    rig.active().command(Selection(10_000, (0, uid)))
    rig.wait(30)
    assert values_of(uid, rig.connection.packets()) == [1, 4]
    assert len(values_of(0, rig.connection.packets())) == 4
    assert caplog.text.count(f"reading counter {uid} failed") == 1


def test_deltas_carry_forward_while_the_buffer_is_full():
    rig = Rig(Options(buffer_limit=100)).active()
    rig.connection.room = 0
    rig.command(Selection(10_000, (REQUESTS,)))
    for _ in range(50):
        rig.do(f"add {REQUESTS} 2")
        rig.wait(10)
    assert rig.service.link.buffers.backlog < 150
    rig.connection.room = None
    rig.wait(10)
    assert sum(values_of(REQUESTS, rig.connection.packets())) == 100


def rig_with(backend):
    rig = Rig().connected()
    rig.service.backends.add(backend)
    return rig.active()


def test_a_backend_hears_of_everything_under_its_own_ids():
    backend = FakeBackend(values={30: 3, 40: 4})
    rig = rig_with(backend)
    backends = rig.service.backends
    assert backends.owner_of(13) == ("Fake", 40)
    packets = rig.command(ActivateTimeline(), DeactivateTimeline(), Selection(20_000, (0, 13)))
    assert [each.samples for each in captures(packets)] == [((0, 0),), ((13, 4),)]
    rig.service.stop()
    assert backend.calls == [
        ("register_counters",),
        ("enable_profiling", True),
        ("enable_timeline", True),
        ("enable_timeline", False),
        ("select", 20_000, (40,)),
        ("report", rig.clock()),
        ("report", rig.clock()),
        ("select", 0, ()),
        ("enable_profiling", False),
    ]


def test_a_late_backend_is_told_what_is_on_and_a_namesake_is_refused():
    rig, backend = Rig(Options(timeline_enabled=True)).active(), FakeBackend()
    rig.service.backends.add(backend)
    assert backend.calls[1:] == [("enable_profiling", True), ("enable_timeline", True)]
    with pytest.raises(RegistrationError, match="Fake"):
        rig.service.backends.add(FakeBackend())


def test_a_backends_counter_is_sampled_again_after_period_0():
    rig = Rig().active()
    rig.command(Selection(10_000, (CYCLES,)), Selection(0, (CYCLES,)))
    assert values_of(CYCLES, rig.command(Selection(10_000, (CYCLES,)))) == [10_000]


@pytest.mark.parametrize(
    "method", ["register_counters", "select", "report", "enable_profiling", "enable_timeline"]
)
def test_a_backend_that_raises_disturbs_nothing_else(method, caplog):
    backend = FakeBackend()
    backend.refuses.add(method)
    rig = rig_with(backend)
    packets = rig.command(ActivateTimeline(), Selection(10_000, (0, CYCLES, 12)))
    assert (values_of(0, packets), values_of(CYCLES, packets)) == ([0], [10_000])
    assert f"Fake refuses {method}" in caplog.text


def test_a_backends_readings_are_made_valid():
    class Careless(FakeBackend):
        def report(self, now):
            return [Reading(now, {0: -1, 1: 5, 9: 5}), Reading(now - 15 * MS, {0: 2})]

    rig = rig_with(Careless(values={0: 0, 1: 0}))
    rig.command(Selection(10_000, (12,)))
    rig.wait(10)
    assert values_of(12, rig.connection.packets()) == [2, 0, 1, 0]
    assert not rig.violations()


@pytest.mark.parametrize("period", [10_000, 2**32 - 1])
@pytest.mark.parametrize(
    "end",
    [
        lambda rig: rig.service.stop(),
        lambda rig: rig.service.disconnect(),
        lambda rig: rig.service.reset(),
        lambda rig: rig.service.configure(Options(enabled=False)),
        lambda rig: rig.command(Selection()),
    ],
    ids=["stop", "disconnect", "reset", "configure", "the host"],
)
def test_a_stop_sends_a_last_round_even_past_a_full_buffer(end, period):
    rig = Rig().active()
    rig.command(Selection(period, (REQUESTS, MEMORY, CYCLES)))
    rig.service.link.buffers.limit = -1
    rig.do(f"add {REQUESTS} 3", f"set {MEMORY} 40")
    rig.wait(1)
    end(rig)
    packets = rig.connection.packets()
    assert (values_of(REQUESTS, packets), values_of(MEMORY, packets)) == ([0, 3], [0, 40])
    assert len(values_of(CYCLES, packets)) == 2
    assert not rig.violations()


def test_a_removed_backend_reports_once_more_and_its_counters_go_on_as_0():
    backend = FakeBackend(values={0: 5})
    rig = rig_with(backend)
    directory = rig.service.counters.directory()
    rig.command(ActivateTimeline(), Selection(10_000, (12,)))
    backend.calls.clear()
    rig.service.backends.remove(backend)
    rig.wait(20)
    assert backend.calls[1:] == [
        ("select", 10_000, ()),
        ("enable_timeline", False),
        ("enable_profiling", False),
    ]
    assert values_of(12, rig.connection.packets()) == [5, 5, 0]
    assert (len(rig.service.backends), rig.service.counters.directory()) == (1, directory)
    assert not rig.violations()
    with pytest.raises(RegistrationError, match="no backend called 'Fake'"):
        rig.service.backends.remove("Fake")


def test_a_backend_that_comes_back_takes_its_counters_over(caplog):
    rig = Rig().active()
    directory = rig.service.counters.directory()
    rig.command(Selection(10_000, (CYCLES,)))
    for _ in range(2):
        rig.service.backends.remove(SimulatedBackend.name)
        rig.wait(20)
        rig.service.backends.add(SimulatedBackend())
        rig.wait(10)
    assert values_of(CYCLES, rig.connection.packets()) == [10_000, *[10_000, 0, 10_000] * 2]
    assert (rig.service.counters.directory(), caplog.text) == (directory, "")


def test_a_removed_backends_counter_cannot_come_back_as_another():
    rig = rig_with(FakeBackend())
    rig.service.backends.remove("Fake")
    with pytest.raises(RegistrationError, match="already a counter in Fake called 'Counter 0'"):
        rig.service.counters.add_counter("Fake", "Counter 0", "Something else")
