"""The timeline messages that real Arm NN sends for a chain network, in its order and packets."""

from dataclasses import dataclass
from hashlib import blake2b

from pipeprof_ref.timeline import EVENT_CLASSES, STATIC_GUID_BIT, WELL_KNOWN_LABELS
from pipeprof_ref.wire import Entity, Event, EventClass, Label, LinkType, Relationship

PID = 4242


def static_guid(text):
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest()) | STATIC_GUID_BIT


def event_class(name):
    return static_guid(f"class {name}")


@dataclass
class Network:
    guid: int
    layers: list[int]
    workloads: list[int]
    """Those of the inner layers."""


class Application:
    """Each method gives lists of messages. Arm NN starts a new packet for each list."""

    def __init__(self):
        self.next_guid = 0
        self.now = 10**12

    def guid(self):
        self.next_guid += 1
        return self.next_guid - 1

    def well_known(self):
        labels = [Label(static_guid(text), text) for text in WELL_KNOWN_LABELS]
        return [labels + [EventClass(event_class(n), static_guid(n)) for n in EVENT_CLASSES]]

    def load(self, inner_layers, name=lambda index: f"layer{index}", backend="CpuRef"):
        """The network, and its messages."""
        names = ["input", *map(name, range(inner_layers)), "output"]
        layers = [self.guid() for _ in names]
        network = Network(self.guid(), layers, [])
        messages = self.entity(network.guid, "network") + self.event(network.guid, "start_of_life")
        messages += self.text(network.guid, str(PID), "processId")
        for index, (layer, text) in enumerate(zip(layers, names, strict=True)):
            messages += [*self.entity(layer, "layer"), *self.text(layer, text, "name")]
            messages.append(self.retain(network.guid, layer, "child"))
            if index:
                messages.append(self.retain(layers[index - 1], layer, "connection"))
            if 0 < index <= inner_layers:
                network.workloads.append(self.guid())
                messages += self.workload(network.workloads[-1], layer, backend)
        return network, [messages]

    def infer(self, network):
        first, last = self.guid(), self.guid()
        ends = [self.workload(first, network.layers[0]), self.workload(last, network.layers[-1])]
        inference = self.guid()
        messages = self.entity(inference, "inference")
        messages.append(self.retain(network.guid, inference, "execution_of"))
        messages += self.event(inference, "start_of_life")
        for workload in (first, *network.workloads, last):
            execution = self.guid()
            messages += self.entity(execution, "workload_execution")
            messages.append(self.retain(inference, execution, "child"))
            messages.append(self.retain(workload, execution, "execution_of"))
            messages += self.event(execution, "start_of_life") + self.event(
                execution, "end_of_life"
            )
        return [*ends, messages + self.event(inference, "end_of_life")]

    def workload(self, guid, layer, backend="CpuRef"):
        described = self.entity(guid, "workload") + self.text(guid, backend, "backendId")
        return [*described, self.retain(layer, guid, "child")]

    def entity(self, guid, type_name):
        return [Entity(guid), self.link(LinkType.LABEL, guid, static_guid(type_name), "type")]

    def text(self, guid, text, attribute):
        label = Label(static_guid(text), text)
        return [label, self.link(LinkType.LABEL, guid, label.guid, attribute)]

    def retain(self, head, tail, attribute):
        return self.link(LinkType.RETENTION, head, tail, attribute)

    def link(self, link_type, head, tail, attribute):
        return Relationship(link_type, self.guid(), head, tail, static_guid(attribute))

    def event(self, guid, name):
        self.now += 700 + self.next_guid * 7919 % 9000
        event = Event(self.now, PID, self.guid())
        link = Relationship(LinkType.EXECUTION, self.guid(), guid, event.guid, event_class(name))
        return [event, link]
