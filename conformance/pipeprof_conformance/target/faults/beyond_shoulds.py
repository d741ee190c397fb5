"""Faults that show where a SHOULD is tested, and go beyond what that SHOULD excuses."""

from pipeprof_conformance.target.reference import SimulatedApplication
from pipeprof_ref.target import Handler, Service
from pipeprof_ref.transport import ConnectionWrapper
from pipeprof_ref.wire import Packet, PacketType

from .parts import Parts
from .registry import fault


@fault("T-SURVIVE")
def aborts_on_an_unload_while_off(parts: Parts) -> None:
    """Aborts when it unloads a network while its timeline is off."""

    class Fragile(SimulatedApplication):
        def unload(self) -> None:
            if not self.service.timeline.is_on:
                parts.crash()
            super().unload()

    parts.application = Fragile


@fault("T-TL-STRUCTURE-LARGE T-SURVIVE")
def aborts_on_300_layers(parts: Parts) -> None:
    """Aborts when it loads a network of more than 255 inner layers."""

    class Exhausted(SimulatedApplication):
        def load(self, inner_layers: int) -> None:
            if inner_layers > 255:
                parts.crash()
            super().load(inner_layers)

    parts.application = Exhausted


@fault("T-EXIT-PROMPT T-SURVIVE", needs_process=True)
def never_exits(parts: Parts) -> None:
    """Waits for ever when it closes its connection."""

    class Stuck(ConnectionWrapper):
        def close(self) -> None:
            parts.sleep(1e6)
            self.inner.close()

    parts.wrap(Stuck)


@fault("T-TL-COMPLETE")
def reports_255_inferences(parts: Parts) -> None:
    """Reports no more than 255 inferences, however slowly they come."""

    class Counting(SimulatedApplication):
        left = 255

        def infer(self, count: int) -> None:
            reported, counters = min(count, self.left), self.service.counters
            self.left -= reported
            super().infer(reported)
            counters.value(counters.find("Inferences run").uid).add(count - reported)

    parts.application = Counting


@fault("T-TL-ACTIVATE-REPEAT T-SEL-ECHO")
def deaf_after_a_second_activation(parts: Parts) -> None:
    """Answers no selection once it has been activated while its timeline was on."""
    repeats = parts.per_connection(list[Packet]())

    def activate(service: Service, packet: Packet, obey: Handler) -> None:
        repeats.extend([packet] * service.timeline.is_on)
        obey(service, packet)

    def select(service: Service, packet: Packet, obey: Handler) -> None:
        if not repeats:
            obey(service, packet)

    parts.around(PacketType.ACTIVATE_TIMELINE, activate)
    parts.around(PacketType.PERIODIC_COUNTER_SELECTION, select)


@fault("T-SEL-PROMPT T-SEL-ECHO")
def deaf_in_a_long_period(parts: Parts) -> None:
    """Answers no selection once it captures with a period of 4 to 10 s."""

    def select(service: Service, packet: Packet, obey: Handler) -> None:
        if not (4_000_000 <= sum(periods) <= 10_000_000):
            obey(service, packet)
            periods[:] = [getattr(packet, "period", 0) or 0] * bool(getattr(packet, "uids", ()))

    periods = parts.per_connection(list[int]())
    parts.around(PacketType.PERIODIC_COUNTER_SELECTION, select)
