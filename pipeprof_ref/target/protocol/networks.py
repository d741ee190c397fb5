"""How a network and its inferences appear in the timeline's graph.

    network ----child----> layer ----child----> workload        layer --connection--> layer
       |                                           |
       | execution_of                              | execution_of
       v                                           v
    inference --------------child-------> workload_execution

These are the only retention links (T-TL-LINKS). A *workload* is the work that a backend does for a
layer. Each entity is written with all of its parts (T-TL-PARTS), and with each part once
(T-TL-SINGLE).
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from .errors import RegistrationError
from .timeline_packets import GuidGenerator, TimelineWriter


@dataclass(frozen=True)
class Layer:
    """The description of one layer of a network, to pass to `TimelineRecorder.load`."""

    name: str
    inputs: Sequence[str | int] = ()
    """The earlier layers that feed it, by name or by position."""
    backend: str | None = None
    """The name of the backend that runs the layer. By default, the network's backend."""


class LoadedLayer(NamedTuple):
    guid: int
    name: str
    backend: str
    inputs: tuple[int, ...]
    """The GUIDs of the layers that feed it."""
    workload: int | None
    """None for an input or an output layer, which gets a new workload each time that it runs."""


class Interval(NamedTuple):
    """When something ran, and on which thread."""

    start: int
    end: int
    thread_id: int


class Structure:
    """A network's layers, connections and workloads. They keep their GUIDs while it is loaded."""

    def __init__(self, layers: Sequence[Layer | str], backend: str, guids: GuidGenerator) -> None:
        self._positions: dict[str | int, int] = {}
        self.layers = self._load(layers, backend, guids)
        self.guid = guids.next()

    def layer(self, name_or_position: str | int) -> LoadedLayer | None:
        """Return the layer at this position, or the first with this name, or None."""
        try:
            position = self._positions.get(name_or_position)
        except TypeError:  # It isn't hashable.
            return None
        return None if position is None else self.layers[position]

    def describe(self, writer: TimelineWriter) -> None:
        """Write the network, its layers, their connections and their workloads."""
        writer.entity("network", self.guid)
        for layer in self.layers:
            writer.entity("layer", layer.guid)
            writer.attach(layer.guid, "name", layer.name)
            writer.retain(self.guid, layer.guid, "child")
            for source in layer.inputs:
                writer.retain(source, layer.guid, "connection")
            if layer.workload is not None:
                _describe_workload(writer, layer)

    def describe_inference(
        self, writer: TimelineWriter, whole: Interval, spans: list[tuple[LoadedLayer, Interval]]
    ) -> None:
        """Write an inference, with one execution of a layer's workload for each span."""
        inference = writer.entity("inference")
        writer.retain(self.guid, inference, "execution_of")
        writer.start(inference, whole.start, whole.thread_id)
        for layer, (start, end, thread_id) in spans:
            workload = layer.workload
            if workload is None:
                workload = _describe_workload(writer, layer)
            execution = writer.entity("workload_execution")
            writer.retain(inference, execution, "child")
            writer.retain(workload, execution, "execution_of")
            writer.start(execution, start, thread_id)
            writer.end(execution, end, thread_id)
        writer.end(inference, whole.end, whole.thread_id)

    def _load(
        self, given: Sequence[Layer | str], backend: str, guids: GuidGenerator
    ) -> tuple[LoadedLayer, ...]:
        layers = [
            each if isinstance(each, Layer) else Layer(each, [position - 1] if position else [])
            for position, each in enumerate(given)
        ]
        sources = []
        for position, layer in enumerate(layers):
            # T-TL-CYCLE: only an earlier layer can feed this one.
            if unknown := [each for each in layer.inputs if each not in self._positions]:
                raise RegistrationError(f"{unknown[0]!r} is no layer before {layer.name!r}")
            sources.append([self._positions[each] for each in layer.inputs])
            self._positions[position] = position
            self._positions.setdefault(layer.name, position)
        feeding = {source for each in sources for source in each}
        layer_guids = [guids.next() for _ in layers]
        return tuple(
            LoadedLayer(
                layer_guids[position],
                str(layer.name),
                str(layer.backend or backend),
                inputs=tuple(layer_guids[source] for source in sources[position]),
                workload=guids.next() if layer.inputs and position in feeding else None,
            )
            for position, layer in enumerate(layers)
        )


def _describe_workload(writer: TimelineWriter, layer: LoadedLayer) -> int:
    workload = writer.entity("workload", layer.workload)
    writer.attach(workload, "backendId", layer.backend)
    writer.retain(layer.guid, workload, "child")  # T-TL-ONE-PARENT
    return workload
