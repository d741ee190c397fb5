"""Per-job capture, the limits of counter sets, and that the reference conforms with both on."""

import pytest

from pipeprof_ref.target import Options
from pipeprof_ref.wire import (
    ActivateTimeline,
    ConnectionAck,
    PerJobCounterCapture,
    PerJobCounterSelection,
)
from pipeprof_ref.wire import PeriodicCounterSelection as Selection
from tests.reference.target.rig import (
    CYCLES,
    MEMORY,
    MS,
    QUEUE,
    REQUESTS,
    Rig,
    values_of,
    with_both_options,
)
from tests.suite import TARGET_IDS, completed, having, target_run


def test_the_reference_conforms_with_both_on():
    report = completed(target_run(with_both_options), examples=10)
    assert having(report, "held").keys() == TARGET_IDS
    assert not report.problems


def jobs(rig):
    rig.wait(0)
    return [each for each in rig.connection.take() if isinstance(each, PerJobCounterCapture)]


@pytest.mark.parametrize("timeline", [[], [ActivateTimeline()]], ids=["off", "on"])
def test_each_inference_is_a_job_and_periodic_capture_loses_nothing(timeline):
    rig = Rig(Options(per_job_capture=True)).active()
    rig.command(*timeline, Selection(10_000, (REQUESTS,)))
    asked = PerJobCounterSelection(2**40, (MEMORY, 999, REQUESTS, CYCLES, REQUESTS))
    assert rig.command(asked) == [PerJobCounterSelection(2**40, (REQUESTS, MEMORY))]
    rig.do(f"add {REQUESTS} 1", f"set {MEMORY} 40")
    start = rig.clock()
    with rig.service.timeline.load(["only"]).inference() as inference, inference.span(0):
        rig.do(f"add {REQUESTS} 2")
        rig.wait(15)
        rig.do(f"add {REQUESTS} 4", f"set {MEMORY} 50")
    assert jobs(rig) == [
        PerJobCounterCapture(start, 2**40, ((REQUESTS, 0), (MEMORY, 40))),
        PerJobCounterCapture(start + 15 * MS, 2**40, ((REQUESTS, 6), (MEMORY, 50)), after=True),
    ]
    rig.service.stop()
    assert sum(values_of(REQUESTS, rig.connection.packets())) == 7
    assert len(rig.graph().inferences.guid) == len(timeline)
    assert not rig.violations()


@pytest.mark.parametrize("ending", ["empty", "no uids", "another host", "full buffer"])
def test_per_job_captures_end(ending):
    rig = Rig(Options(per_job_capture=True, buffer_limit=100)).active()
    rig.command(PerJobCounterSelection(7, (REQUESTS,)))
    rig.do("load 1", "infer 1")
    assert len(jobs(rig)) == 2
    if ending == "another host":
        rig.connection.hang_up()
        rig.wait(100)
        rig.command(ConnectionAck())
    elif ending == "full buffer":
        rig.service.link.buffers.reserve(100)
    else:
        stop = PerJobCounterSelection(None if ending == "empty" else 7)
        assert rig.command(stop) == [stop]
    rig.do("infer 1")
    assert jobs(rig) == []


def rig_with_sets(**options):
    """The uids 0 to 3 are in a set with room for two, 4 to 7 in one with no limit, and 8 in none."""

    def register(service):
        service.counters.add_category("Main")
        for name, limit in (("Pair", 2), ("Any", 0)):
            service.counters.add_counter_set(name, limit)
            service.counters.add_counter("Main", name, name, counter_set=name, cores=4)
        service.counters.publish("Free")

    return Rig(Options(**options), initialiser=register).active()


@pytest.mark.parametrize(
    ("is_enforced", "granted"), [(True, (1, 2, 4, 5, 6, 7, 8)), (False, tuple(range(1, 9)))]
)
def test_a_sets_limit_is_enforced_only_on_request(is_enforced, granted):
    rig = rig_with_sets(enforce_set_limits=is_enforced, per_job_capture=True)
    asked = (8, 7, 6, 5, 4, 3, 2, 1, 1)
    echo, capture = rig.command(Selection(10_000, asked))
    assert echo.uids == tuple(uid for uid, _ in capture.samples) == granted
    assert rig.command(PerJobCounterSelection(1, asked))[0].uids == granted
    assert not rig.violations()


def test_the_simulated_backends_set_can_be_exceeded_when_limits_are_enforced():
    rig = Rig(Options(enforce_set_limits=True)).active()
    echo, *_ = rig.command(Selection(10_000, (0, *range(CYCLES, QUEUE + 1))))
    assert echo.uids == (0, CYCLES, CYCLES + 1)
