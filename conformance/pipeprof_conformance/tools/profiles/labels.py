"""What to call layers and networks, so that a person can tell them apart.

The protocol gives a network no name, and a layer's name may be missing, or shared with others.
"""

import heapq
from collections import Counter, defaultdict
from dataclasses import dataclass

from pipeprof_conformance.support.text import plural
from pipeprof_ref.timeline import GraphLayer, GraphNetwork

_UNNAMED = (None, "", "<Unnamed>")  # The last is Arm NN's.
_INPUTS_SHOWN = 3
_LONGEST_MENTION = 40


@dataclass(frozen=True)
class LayerLabel:
    name: str
    """The layer's own name, or its label if it has none."""
    label: str
    """Its name if that is unique in the network, and otherwise a text with its place."""
    place: int
    """Its number in the graph, from 1. A layer comes after those that feed it."""
    inputs: tuple[int, ...]
    """The places of the layers that feed it."""
    is_unique: bool
    """Whether it has a name that no other layer of the network has."""


def label_layers(network: GraphNetwork) -> dict[int, LayerLabel]:
    """Each layer's label by its GUID, in the order of the layers' places."""
    layers = _in_graph_order(network.layers)
    places = {layer.guid: place for place, layer in enumerate(layers, start=1)}
    names = [None if layer.name in _UNNAMED else layer.name for layer in layers]
    uses = Counter(names)
    feeders = {guid for layer in layers for guid in layer.inputs}

    def mention(place: int) -> str:
        name = names[place - 1]
        return _shortened(name) if name and uses[name] == 1 else f"#{place}"

    labels = {}
    for layer, name in zip(layers, names, strict=True):
        place = places[layer.guid]
        inputs = tuple(sorted(places[guid] for guid in layer.inputs if guid in places))
        if name:
            label = name if uses[name] == 1 else f"{name} #{place}"
        elif inputs:
            after = ", ".join(map(mention, inputs[:_INPUTS_SHOWN]))
            after += ", ..." if inputs[_INPUTS_SHOWN:] else ""
            label = f"#{place} ({'' if layer.guid in feeders else 'end, '}after {after})"
        else:
            label = f"#{place} ({'start' if layer.guid in feeders else 'unconnected'})"
        labels[layer.guid] = LayerLabel(name or label, label, place, inputs, label == name)
    return labels


def label_network(network: GraphNetwork) -> str:
    """Such as `image > conv1 > ... > scores, 31 layers`: the names at both its ends, and its size."""
    layers = _in_graph_order(network.layers)
    if not layers:
        return "no layers reported"
    names = [
        _shortened(layer.name) for layer in layers if layer.name and layer.name not in _UNNAMED
    ]
    if not names:
        backends = sorted({_shortened(each) for layer in layers for each in layer.backends})
        on = f" on {', '.join(backends[:_INPUTS_SHOWN])}" if backends else ""
        return plural(len(layers), "unnamed layer") + on
    if len(names) > 4:
        names[2:-1] = ["..."]
    return f"{' > '.join(names)}, {plural(len(layers), 'layer')}"


def _in_graph_order(layers: tuple[GraphLayer, ...]) -> list[GraphLayer]:
    """Sort the layers so that each follows its inputs. Layers in or after a cycle come last."""
    numbers = {layer.guid: number for number, layer in enumerate(layers)}
    fed: dict[int, list[int]] = defaultdict(list)
    unplaced_inputs = [0] * len(layers)
    for number, layer in enumerate(layers):
        for guid in layer.inputs:
            if guid in numbers:
                fed[numbers[guid]].append(number)
                unplaced_inputs[number] += 1
    ready = [number for number, count in enumerate(unplaced_inputs) if not count]
    order = []
    while ready:
        order.append(heapq.heappop(ready))
        for number in fed[order[-1]]:
            unplaced_inputs[number] -= 1
            if not unplaced_inputs[number]:
                heapq.heappush(ready, number)
    order += [number for number, count in enumerate(unplaced_inputs) if count]
    return [layers[number] for number in order]


def _shortened(name: str) -> str:
    """Keep the end of a long name, since its start is often a path that many names share."""
    return name if len(name) <= _LONGEST_MENTION else f"...{name[3 - _LONGEST_MENTION :]}"
