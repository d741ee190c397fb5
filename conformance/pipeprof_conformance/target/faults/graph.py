"""Faults that leave each message well formed, and make the graph say something untrue."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace

from pipeprof_conformance.target.reference import SimulatedApplication
from pipeprof_ref.target import Inference, Layer, Network, TimelineRecorder
from pipeprof_ref.wire import Label, Message, Relationship

from .edits import change_links, change_messages, types_seen
from .parts import Parts
from .registry import fault


def _backwards(link: Relationship) -> Relationship:
    return replace(link, head=link.tail, tail=link.head)


@fault("T-TL-LINKS")
def executions_point_at_their_cause(parts: Parts) -> None:
    """Draws each `execution_of` link from the execution to what ran, as the label's name suggests."""
    change_links(parts, "execution_of", _backwards)


@fault("T-TL-LINKS")
def executions_of_layers(parts: Parts) -> None:
    """Links each execution to its layer, in place of that layer's workload."""

    def to_layer(link: Relationship) -> Relationship:
        networks = parts.service.timeline.networks
        layers = {each.workload: each.guid for network in networks for each in network.layers}
        return replace(link, head=layers.get(link.head, link.head))

    change_links(parts, "execution_of", to_layer)


@fault("T-TL-SINGLE")
def ends_sent_as_starts(parts: Parts) -> None:
    """Gives every end the event class of a start."""
    start, end = map(parts.guids.of_event_class, ("start_of_life", "end_of_life"))

    def as_start(each: Message) -> Message:
        is_end = isinstance(each, Relationship) and each.attribute == end
        return replace(each, attribute=start) if isinstance(each, Relationship) and is_end else each

    change_messages(parts, as_start)


@fault("T-TL-PARTS")
def workloads_without_backend(parts: Parts) -> None:
    """Never says which backend a workload runs on."""
    change_links(parts, "backendId", lambda link: None)


@fault("T-TL-PARTS")
def executions_never_end(parts: Parts) -> None:
    """Leaves out the end of each execution."""
    types, end = types_seen(parts), parts.guids.of_event_class("end_of_life")

    def without_end(each: Message) -> Message | None:
        is_execution = types(each) == "workload_execution"
        return (
            None
            if is_execution and isinstance(each, Relationship) and each.attribute == end
            else each
        )

    change_messages(parts, without_end)


@fault("T-TL-CYCLE")
def layers_feed_themselves(parts: Parts) -> None:
    """Draws each connection from a layer to that same layer."""
    change_links(parts, "connection", lambda link: replace(link, head=link.tail))


@fault("T-TL-PROCESS")
def parents_process(parts: Parts) -> None:
    """Says that its networks are in a process whose id is one too low."""
    pid = str(os.getpid())
    change_messages(
        parts,
        lambda m: (
            replace(m, text=str(int(pid) - 1)) if isinstance(m, Label) and m.text == pid else m
        ),
    )


@fault("T-TL-ORDER")
def connections_backwards(parts: Parts) -> None:
    """Draws each connection from a layer to the one that feeds it."""
    change_links(parts, "connection", _backwards)


@fault("T-TL-LOAD")
def load_without_process(parts: Parts) -> None:
    """Doesn't say which process a newly loaded network is in."""
    change_links(parts, "processId", lambda link: None)


def _building(parts: Parts, change: Callable[[Layer], Layer]) -> None:
    """Report each layer as `change` has it, and still answer with what was asked for."""

    class Misreporting(SimulatedApplication):
        def build(self, layers: Sequence[Layer]) -> None:
            super().build(list(map(change, layers)))

    parts.application = Misreporting


@fault("T-TL-LOAD T-TL-STRUCTURE")
def first_input_only(parts: Parts) -> None:
    """Connects a layer that has several inputs to its first one only."""
    _building(parts, lambda layer: Layer(layer.name, layer.inputs[:1]))


@fault("T-TL-LOAD")
def second_input_0_is_none(parts: Parts) -> None:
    """Takes a second input of 0 for none, and so loses a connection from the first layer."""
    _building(parts, lambda e: Layer(e.name, (*e.inputs[:1], *filter(None, e.inputs[1:]))))


@fault("T-TL-LOAD")
def long_names_cut(parts: Parts) -> None:
    """Reports only the first 63 characters of a layer's name."""
    _building(parts, lambda layer: Layer(layer.name[:63], layer.inputs))


@fault("T-TL-LOAD")
def names_lose_their_case(parts: Parts) -> None:
    """Reports each layer's name in small letters."""
    _building(parts, lambda layer: Layer(layer.name.lower(), layer.inputs))


@fault("T-TL-ACCURATE")
def layer_index_in_a_byte(parts: Parts) -> None:
    """Keeps a layer's position in 8 bits, so runs of later layers are charged to earlier ones."""

    class Narrowing(SimulatedApplication):
        def run_layers(self, network: Network, inference: Inference) -> None:
            for position in range(len(network.layers)):
                with inference.span(position % 256):
                    pass

    parts.application = Narrowing


@fault("T-TL-ACCURATE")
def one_workload_for_all(parts: Parts) -> None:
    """Charges the executions of all inner layers to the first one's workload."""

    def to_first(link: Relationship) -> Relationship:
        for network in parts.service.timeline.networks:
            workloads = [each.workload for each in network.layers if each.workload is not None]
            if link.head in workloads:
                return replace(link, head=workloads[0])
        return link

    change_links(parts, "execution_of", to_first)


@fault("T-TL-ACCURATE")
def unload_ends_the_oldest(parts: Parts) -> None:
    """Reports the end of the oldest network when the newest is unloaded."""
    types, end = types_seen(parts), parts.guids.of_event_class("end_of_life")
    ended = parts.per_connection(set[int]())

    def misplaced(each: Message) -> Message:
        if types(each) == "network" and isinstance(each, Relationship) and each.attribute == end:
            others = (e.guid for e in parts.service.timeline.networks if e.guid not in ended)
            each = replace(each, head=next(others, each.head))
            ended.add(each.head)
        return each

    change_messages(parts, misplaced)


@fault("T-TL-ACCURATE")
def unloaded_networks_come_back(parts: Parts) -> None:
    """On activation, also reports the networks that it has unloaded."""
    earlier = parts.per_connection(list[Network]())

    class Remembering(SimulatedApplication):
        def unload(self) -> None:
            earlier.extend(self.networks[-1:])
            super().unload()

    def report(timeline: TimelineRecorder) -> None:
        for network in earlier:
            network.describe(writer := timeline.writer())
            timeline.send(writer)
        timeline.describe_networks()

    parts.application, parts.reporter = Remembering, report


@fault("T-TL-COMPLETE")
def last_inner_layer_never_runs(parts: Parts) -> None:
    """Reports no execution for the layer before the output, in a network of five layers or more."""

    class Skipping(SimulatedApplication):
        def run_layers(self, network: Network, inference: Inference) -> None:
            for position in range(count := len(network.layers)):
                if position != count - 2 or count < 5:
                    with inference.span(position):
                        pass

    parts.application = Skipping


@fault("T-TL-SINGLE")
def reloaded_model_keeps_its_guids(parts: Parts) -> None:
    """Gives a model that is loaded twice the same layer GUIDs each time, as Arm NN 20.08 does."""
    first_guids: dict[int, int] = {}

    class Reusing(SimulatedApplication):
        def reload(self) -> None:
            first, guid = self.networks[-1].layers, parts.guids.next() + 1
            for layer in first:  # The new layers will lie as far apart as the first ones do.
                first_guids[guid + layer.guid - first[0].guid] = first_guids.get(
                    layer.guid, layer.guid
                )
            super().reload()

    def reused(message: Message) -> Message:
        if isinstance(message, Relationship):
            head, tail = (first_guids.get(each, each) for each in (message.head, message.tail))
            return replace(message, head=head, tail=tail)
        return message

    parts.application = Reusing
    change_messages(parts, reused)
