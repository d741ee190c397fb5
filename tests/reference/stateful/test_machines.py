"""The reference ends pass their machines, and faults that need a history fail them."""

import logging
import re
from itertools import count

import pytest
from hypothesis import Phase, seed, settings
from hypothesis.stateful import run_state_machine_as_test

from pipeprof_ref import wire
from pipeprof_ref.host import Session
from pipeprof_ref.wire import PacketType
from tests.reference.stateful.host import HostMachine
from tests.reference.stateful.joined import JoinedMachine
from tests.reference.stateful.service import DELTA, ServiceMachine

SEARCH = settings(
    max_examples=50_000,  # It ends at the first failure, which takes luck in some draws.
    stateful_step_count=25,
    report_multiple_bugs=False,
    phases=[Phase.generate, Phase.shrink],
)


@pytest.fixture(autouse=True)
def _no_logging():
    """Both ends log each thing that they refuse, and pytest would keep it all."""
    logging.disable()
    yield
    logging.disable(logging.NOTSET)


@pytest.mark.parametrize(
    ("machine", "examples"), [(ServiceMachine, 200), (HostMachine, 100), (JoinedMachine, 40)]
)
def test_the_reference_passes(machine, examples):
    run_state_machine_as_test(
        machine, settings=settings(max_examples=examples, stateful_step_count=30)
    )


def around(service, packet_type, handler):
    obey = service.handlers[packet_type]
    service.handlers[packet_type] = lambda _, packet: handler(lambda: obey(service, packet))


def stops_echoing_at_its_fourth_selection(service):
    numbers = count(1)

    def select(obey):
        link = service.link
        if next(numbers) >= 4:
            link.send = lambda packet: None
        try:
            obey()
        finally:
            vars(link).pop("send", None)

    around(service, PacketType.PERIODIC_COUNTER_SELECTION, select)


def can_turn_the_timeline_on_only_once(service):
    def deactivate(obey):
        if service.timeline.is_on:
            service.handlers[PacketType.ACTIVATE_TIMELINE] = lambda service, packet: None
        obey()

    around(service, PacketType.DEACTIVATE_TIMELINE, deactivate)


def resumes_the_last_hosts_selection(service):
    selections = []

    def select(obey):
        obey()
        selections.append((service.link, service.selection))

    def acknowledge(obey):
        obey()
        if selections and selections[-1][0] is not service.link:
            service.capture.select(selections[-1][1])

    around(service, PacketType.PERIODIC_COUNTER_SELECTION, select)
    around(service, PacketType.CONNECTION_ACK, acknowledge)


def loses_a_count_when_a_selection_replaces_another(service):
    def select(obey):
        if service.selection.is_running:
            service.counters.value(DELTA).read_and_clear()
        obey()

    around(service, PacketType.PERIODIC_COUNTER_SELECTION, select)


def reports_networks_that_were_unloaded_while_off(service):
    unload = service.timeline.unload
    service.timeline.unload = lambda network: service.timeline.is_on and unload(network)


def steps_to_fail(machine):
    """The rules of the example that Hypothesis has shrunk the failure to, after the first."""
    with pytest.raises(AssertionError) as failure:
        run_state_machine_as_test(machine, settings=SEARCH)
    calls = re.findall(r"^state\.(\w+)\(", "\n".join(failure.value.__notes__), re.M)
    return [name for name in calls if hasattr(getattr(machine, name), "hypothesis_stateful_rule")]


def with_fault(machine, fault):
    return type(fault.__name__, (machine,), {"plant": staticmethod(fault)})


@pytest.mark.parametrize(
    ("fault", "fewest"),
    [
        (stops_echoing_at_its_fourth_selection, 4),
        (can_turn_the_timeline_on_only_once, 3),
        (resumes_the_last_hosts_selection, 3),
        (loses_a_count_when_a_selection_replaces_another, 3),
        (reports_networks_that_were_unloaded_while_off, 3),
    ],
)
def test_a_fault_in_the_service_is_caught_and_shrunk(fault, fewest):
    steps = steps_to_fail(with_fault(ServiceMachine, fault))
    assert fewest <= len(steps) <= fewest + 1, steps


def test_a_fault_in_the_host_is_caught_and_shrunk():
    class KeepsCountersThatAreGone(Session):
        def read(self, frame):
            before, packet = self.counters, super().read(frame)
            if isinstance(packet, wire.CounterDirectory):
                self.counters = before | self.counters
            return packet

    machine = type("Faulty", (HostMachine,), {"session_type": KeepsCountersThatAreGone})
    assert steps_to_fail(machine) == ["send_directory", "send_directory"]


def test_a_fault_between_the_two_is_caught_and_shrunk():
    steps = steps_to_fail(seed(1)(with_fault(JoinedMachine, resumes_the_last_hosts_selection)))
    assert len(steps) <= 6, steps
