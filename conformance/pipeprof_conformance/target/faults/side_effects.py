"""Faults in which one feature's command disturbs another feature."""

from collections.abc import Callable
from dataclasses import replace

from pipeprof_conformance.target.reference import SimulatedApplication
from pipeprof_ref.target import Handler, Service
from pipeprof_ref.wire import (
    Packet,
    PacketType,
    PeriodicCounterSelection,
    TimelineDirectory,
)

from .parts import Parts
from .registry import fault
from .values import clear_deltas


@fault("T-CAP-COMPLETE")
def deactivation_stops_capture(parts: Parts) -> None:
    """Stops sampling when the timeline is turned off."""

    def handle(service: Service, packet: Packet, obey: Handler) -> None:
        was_on = service.timeline.is_on
        obey(service, packet)
        if was_on:
            service.capture.select(PeriodicCounterSelection(0))

    parts.around(PacketType.DEACTIVATE_TIMELINE, handle)


@fault("T-CAP-DELTA")
def activation_clears_a_delta(parts: Parts) -> None:
    """Forgets the inferences that were counted and not yet sampled when the timeline is turned on."""

    def handle(service: Service, packet: Packet, obey: Handler) -> None:
        obey(service, packet)
        service.counters.value(service.counters.find("Inferences run").uid).read_and_clear()

    parts.around(PacketType.ACTIVATE_TIMELINE, handle)


@fault("T-CAP-DELTA")
def jobs_clear_deltas(parts: Parts) -> None:
    """Resets the delta counters that are selected per job, whenever it runs a job."""
    parts.options = replace(parts.options, per_job_capture=True)

    class Clearing(SimulatedApplication):
        def infer(self, count: int) -> None:
            selection = self.service.timeline.job_selection
            for value in selection.values if selection else ():
                value.sample()
            super().infer(count)

    parts.application = Clearing


@fault("T-TL-COMPLETE")
def per_job_selection_loses_an_inference(parts: Parts) -> None:
    """Doesn't report the inference that follows a per-job selection."""
    jobs = parts.per_connection(list[Packet]())

    class Forgetful(SimulatedApplication):
        def infer(self, count: int) -> None:
            if jobs and count and self.networks:
                jobs.clear()
                counters = self.service.counters
                counters.value(counters.find("Inferences run").uid).increment()
                count -= 1
            super().infer(count)

    parts.application = Forgetful
    parts.around(PacketType.PER_JOB_COUNTER_SELECTION, lambda _, packet, obey: jobs.append(packet))


@fault("T-ACK-REPEAT")
def second_ack_restarts_the_timeline(parts: Parts) -> None:
    """Answers a further ack with the timeline directory, but only while the timeline is on."""

    def handle(service: Service, packet: Packet, obey: Handler) -> None:
        if service.timeline.is_on:
            service.link.send(TimelineDirectory(service.options.thread_id_size))
        obey(service, packet)

    parts.around(PacketType.CONNECTION_ACK, handle)


@fault("T-CAP-SELECTED")
def request_widens_the_selection(parts: Parts) -> None:
    """Samples all its counters after a directory request during capture."""

    def handle(service: Service, packet: Packet, obey: Handler) -> None:
        obey(service, packet)
        if service.selection.is_running:
            everything = tuple(sorted(service.link.declared_uids))
            service.capture.select(replace(service.selection, uids=everything))

    parts.around(PacketType.REQUEST_COUNTER_DIRECTORY, handle)


def _after(parts: Parts, command: PacketType, effect: Callable[[Service], object]) -> None:
    """Give a command one more effect, once the target is active."""

    def handle(service: Service, packet: Packet, obey: Handler) -> None:
        obey(service, packet)
        effect(service)

    parts.around(command, handle)


@fault("T-CAP-COMPLETE")
def per_job_selection_stops_capture(parts: Parts) -> None:
    """Takes a per-job selection as the end of the periodic one."""
    stopped = PeriodicCounterSelection(0)
    _after(parts, PacketType.PER_JOB_COUNTER_SELECTION, lambda it: it.capture.select(stopped))


@fault("T-SEL-STOP")
def activation_restarts_capture(parts: Parts) -> None:
    """Samples again when the timeline is turned on, if the selection that stopped it had uids."""

    def restart(service: Service) -> None:
        if not service.selection.period:
            service.capture.select(replace(service.selection, period=service.options.min_period))

    _after(parts, PacketType.ACTIVATE_TIMELINE, restart)


@fault("T-CAP-RATE")
def deactivation_resets_the_period(parts: Parts) -> None:
    """Falls back to its shortest period at a deactivation."""

    def reset(service: Service) -> None:
        if service.selection.is_running:
            service.capture.select(replace(service.selection, period=service.options.min_period))

    _after(parts, PacketType.DEACTIVATE_TIMELINE, reset)


@fault("T-CAP-DELTA")
def request_clears_deltas(parts: Parts) -> None:
    """Forgets what its delta counters hold when it is asked for the directory."""
    _after(parts, PacketType.REQUEST_COUNTER_DIRECTORY, lambda service: clear_deltas(parts))


@fault("T-TL-COMPLETE")
def empty_selection_ends_the_timeline(parts: Parts) -> None:
    """Takes an empty selection as the end of all profiling, and turns the timeline off."""

    def handle(service: Service, packet: Packet, obey: Handler) -> None:
        obey(service, packet)
        if packet == PeriodicCounterSelection():
            service.timeline.turn_off()

    parts.around(PacketType.PERIODIC_COUNTER_SELECTION, handle)
