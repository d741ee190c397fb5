"""Faults that show only after a sequence which no scripted case has."""

from dataclasses import replace

from pipeprof_conformance.target.reference import SimulatedApplication
from pipeprof_ref.target import Handler, Service
from pipeprof_ref.wire import (
    Frame,
    Packet,
    PacketType,
    PeriodicCounterSelection,
    TimelineDirectory,
)

from .connections import read_with
from .parts import Parts
from .registry import sequence_fault


@sequence_fault("T-CAP-COMPLETE")
def split_command_stops_capture(parts: Parts) -> None:
    """Stops sampling when a command comes in pieces. A selection that does so starts it again."""

    def read(frames: list[Frame], start: int) -> list[Frame]:
        if any(each.offset < start for each in frames):
            parts.service.capture.select(PeriodicCounterSelection(0))
        return frames

    read_with(parts, read)


@sequence_fault("T-CAP-DELTA")
def unload_clears_a_delta(parts: Parts) -> None:
    """Forgets the inferences that were counted and not yet sampled at an unload, timeline on."""

    class Forgetful(SimulatedApplication):
        def unload(self) -> None:
            super().unload()
            counters = self.service.counters
            if self.service.timeline.is_on:
                counters.value(counters.find("Inferences run").uid).read_and_clear()

    parts.application = Forgetful


@sequence_fault("T-TL-COMPLETE")
def batch_loses_an_inference(parts: Parts) -> None:
    """Doesn't report the inference that follows several commands in one read, timeline on."""
    batches = parts.per_connection(list[Frame]())

    def read(frames: list[Frame], start: int) -> list[Frame]:
        batches.extend(frames[1:] if parts.service.timeline.is_on else ())
        return frames

    class Forgetful(SimulatedApplication):
        def infer(self, count: int) -> None:
            if batches and count and self.networks:
                batches.clear()
                counters = self.service.counters
                counters.value(counters.find("Inferences run").uid).increment()
                count -= 1
            super().infer(count)

    parts.application = Forgetful
    read_with(parts, read)


@sequence_fault("T-ACK-REPEAT")
def ack_in_a_batch_restarts_the_timeline(parts: Parts) -> None:
    """Answers a further ack with the timeline directory, if other commands came with it."""
    together = parts.per_connection(list[Frame]())

    def read(frames: list[Frame], start: int) -> list[Frame]:
        together[:] = frames
        return frames

    def handle(service: Service, packet: Packet, obey: Handler) -> None:
        if service.timeline.is_on and len(together) > 1:
            service.link.send(TimelineDirectory(service.options.thread_id_size))
        obey(service, packet)

    read_with(parts, read)
    parts.around(PacketType.CONNECTION_ACK, handle)


@sequence_fault("T-CAP-SELECTED")
def second_network_widens_the_selection(parts: Parts) -> None:
    """Samples all its counters once a second network is loaded during capture."""

    class Widening(SimulatedApplication):
        def load(self, inner_layers: int) -> None:
            super().load(inner_layers)
            service = self.service
            if len(self.networks) > 1 and service.selection.is_running:
                everything = tuple(sorted(service.link.declared_uids))
                service.capture.select(replace(service.selection, uids=everything))

    parts.application = Widening
