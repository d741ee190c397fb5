"""The simulated application's answers to adapter lines."""

import pytest

from pipeprof_ref.wire import PeriodicCounterSelection
from tests.reference.target.rig import CYCLES, MEMORY, QUEUE, REQUESTS, Rig, captures


@pytest.mark.parametrize(
    ("line", "answer"),
    [
        ("  load\t0\r\n", "ok"),
        ("", "unsupported"),
        ("dance 3", "unsupported"),
        (f"add {CYCLES + 1} 1", "unsupported"),
        (f"set {QUEUE} 1", "unsupported"),
        ("infer 1", "error no network is loaded"),
        ("unload", "error no network is loaded"),
        ("load", "error expected `load N`"),
        ("set 1 2 3", "error expected `set UID N`"),
        ("load -1", "error expected a whole number from 0 to 4294967295, and got '-1'"),
        ("load 100001", "error a network has at most 100,000 inner layers"),
        ("add 99 1", "error no counter has uid 99"),
    ],
)
def test_answers(line, answer):
    assert Rig().active().application.obey(line) == answer


def test_every_counter_can_run_at_once_with_a_value_that_follows_from_the_lines():
    rig = Rig().active()
    rig.do("load 1", "load 2", "infer 3", "unload", "infer 1")
    rig.do(f"add {REQUESTS} 4", f"add {REQUESTS} 5", f"set {MEMORY} 70", f"add {MEMORY} 7")
    own, backend = captures(rig.command(PeriodicCounterSelection(10_000, tuple(range(12)))))
    assert own.samples == tuple(enumerate([2, 1, 1, 0, 4, 9, 77]))
    assert backend.samples == tuple(enumerate([10_000, 20_000, 30_000, 40_000, 1], CYCLES))
    assert rig.service.counters.directory().counter_sets[0].count >= len(backend.samples)


def test_it_works_before_the_service_is_initialised():
    rig = Rig()
    rig.do("load 1", "infer 1")
    assert len(rig.service.timeline.networks) == 1
