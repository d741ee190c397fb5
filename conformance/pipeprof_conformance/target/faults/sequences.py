"""Faults that show only after a sequence: one feature's command disturbs another feature."""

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
from .registry import sequence_fault


@sequence_fault("T-CAP-COMPLETE")
def deactivation_stops_capture(parts: Parts) -> None:
    """Stops sampling when the timeline is turned off."""

    def handle(service: Service, packet: Packet, obey: Handler) -> None:
        was_on = service.timeline.is_on
        obey(service, packet)
        if was_on:
            service.capture.select(PeriodicCounterSelection(0))

    parts.around(PacketType.DEACTIVATE_TIMELINE, handle)


@sequence_fault("T-CAP-DELTA")
def activation_clears_a_delta(parts: Parts) -> None:
    """Forgets the inferences that were counted and not yet sampled when the timeline is turned on."""

    def handle(service: Service, packet: Packet, obey: Handler) -> None:
        obey(service, packet)
        service.counters.value(service.counters.find("Inferences run").uid).read_and_clear()

    parts.around(PacketType.ACTIVATE_TIMELINE, handle)


@sequence_fault("T-TL-COMPLETE")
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


@sequence_fault("T-ACK-REPEAT")
def second_ack_restarts_the_timeline(parts: Parts) -> None:
    """Answers a further ack with the timeline directory, but only while the timeline is on."""

    def handle(service: Service, packet: Packet, obey: Handler) -> None:
        if service.timeline.is_on:
            service.link.send(TimelineDirectory(service.options.thread_id_size))
        obey(service, packet)

    parts.around(PacketType.CONNECTION_ACK, handle)


@sequence_fault("T-CAP-SELECTED")
def request_widens_the_selection(parts: Parts) -> None:
    """Samples all its counters after a directory request during capture."""

    def handle(service: Service, packet: Packet, obey: Handler) -> None:
        obey(service, packet)
        if service.selection.is_running:
            everything = tuple(sorted(service.link.declared_uids))
            service.capture.select(replace(service.selection, uids=everything))

    parts.around(PacketType.REQUEST_COUNTER_DIRECTORY, handle)
