"""Faults in what the timeline reports, and when."""

from pipeprof_conformance.target.reference import SimulatedApplication
from pipeprof_ref import wire
from pipeprof_ref.target import Handler, Service, TimelineRecorder
from pipeprof_ref.wire import Label, Packet, PacketType, Relationship

from .edits import change_messages
from .parts import Parts
from .registry import fault


@fault("T-TL-ACTIVATE")
def ignores_activation(parts: Parts) -> None:
    """Offers the timeline, and never turns it on."""
    parts.handlers[PacketType.ACTIVATE_TIMELINE] = lambda service, packet: None


@fault("T-TL-ACTIVATE")
def well_known_label_missing(parts: Parts) -> None:
    """Leaves out `index`, the well-known label that it never uses."""
    change_messages(parts, lambda m: None if isinstance(m, Label) and m.text == "index" else m)


@fault("T-TL-ACTIVATE")
def labels_only_once(parts: Parts) -> None:
    """Declares each label once on a connection, and not again at the next activation."""
    declared = parts.per_connection(set[wire.Message]())

    def once(message: wire.Message) -> wire.Message | None:
        if message in declared:
            return None
        if isinstance(message, Label):
            declared.add(message)
        return message

    change_messages(parts, once)


@fault("T-TL-ACTIVATE-REPEAT")
def activates_again(parts: Parts) -> None:
    """Sends everything again at an activation while on, as releases before 20.08 do."""

    def activate(service: Service, packet: Packet, obey: Handler) -> None:
        service.timeline.turn_off()
        obey(service, packet)

    parts.around(PacketType.ACTIVATE_TIMELINE, activate)


@fault("T-TL-STRUCTURE")
def newest_network_only(parts: Parts) -> None:
    """On activation, reports only the network that was loaded last."""

    def report(timeline: TimelineRecorder) -> None:
        for network in timeline.networks[-1:]:
            timeline.describe(network)

    parts.reporter = report


@fault("T-TL-LOAD T-TL-STRUCTURE")
def no_connections(parts: Parts) -> None:
    """Reports layers without the connections between them."""
    connection = parts.guids.of_label("connection")
    change_messages(
        parts, lambda m: None if isinstance(m, Relationship) and m.attribute == connection else m
    )


@fault("T-TL-STRUCTURE-LARGE")
def structure_cut_short(parts: Parts) -> None:
    """On activation, reports only the first 500 messages of each network."""

    def report(timeline: TimelineRecorder) -> None:
        for network in timeline.networks:
            writer = timeline.writer()
            network.describe(writer)
            del writer.messages[500:]
            timeline.send(writer)

    parts.reporter = report


@fault("T-TL-STRUCTURE-LARGE")
def eight_networks_at_most(parts: Parts) -> None:
    """On activation, reports only the first eight networks."""

    def report(timeline: TimelineRecorder) -> None:
        for network in timeline.networks[:8]:
            timeline.describe(network)

    parts.reporter = report


@fault("T-TL-DEACTIVATE")
def reports_while_off(parts: Parts) -> None:
    """Notes a deactivation, and goes on reporting."""
    noted = parts.per_connection(list[Packet]())

    def activate(service: Service, packet: Packet, obey: Handler) -> None:
        if noted:
            noted.clear()
            service.timeline.turn_off()
        obey(service, packet)

    parts.handlers[PacketType.DEACTIVATE_TIMELINE] = lambda service, packet: noted.append(packet)
    parts.around(PacketType.ACTIVATE_TIMELINE, activate)


@fault("T-TL-DEACTIVATE")
def aborts_on_deactivation(parts: Parts) -> None:
    """Aborts when it is told to turn off a timeline that is on."""

    def deactivate(service: Service, packet: Packet, obey: Handler) -> None:
        if service.timeline.is_on:
            parts.crash()
        obey(service, packet)

    parts.around(PacketType.DEACTIVATE_TIMELINE, deactivate)


@fault("T-TL-COMPLETE")
def capture_crowds_out_inferences(parts: Parts) -> None:
    """Reports no inference while it captures counters."""

    class Crowded(SimulatedApplication):
        def infer(self, count: int) -> None:
            if not (self.service.selection.is_running and self.networks):
                super().infer(count)
                return
            counters = self.service.counters
            counters.value(counters.find("Inferences run").uid).add(count)

    parts.application = Crowded


@fault("T-TL-UNLOAD")
def unload_unreported(parts: Parts) -> None:
    """Never reports the end of a network, as in Arm NN."""
    end_of_life = parts.guids.of_event_class("end_of_life")
    network, networks = parts.guids.of_label("network"), set[int]()

    def without_ends(message: wire.Message) -> wire.Message | None:
        if isinstance(message, Relationship):
            if message.tail == network:
                networks.add(message.head)
            elif message.head in networks and message.attribute == end_of_life:
                return None
        return message

    change_messages(parts, without_ends)
