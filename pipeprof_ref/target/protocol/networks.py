"""Networks and their inferences, and how each appears in the timeline's graph."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from threading import get_native_id
from typing import TYPE_CHECKING, NamedTuple, Self

from .errors import RegistrationError
from .per_job_capture import Job
from .stream_metadata import as_text
from .timeline_packets import TimelineWriter

if TYPE_CHECKING:
    from .timeline import Activation, TimelineRecorder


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


class Network:
    """A loaded network, as `TimelineRecorder.load` gives it."""

    def __init__(
        self, recorder: "TimelineRecorder", layers: Sequence[Layer | str], backend: str
    ) -> None:
        self._recorder = recorder
        self._positions: dict[str | int, int] = {}
        self.layers = self._loaded(layers, backend)
        self.guid = recorder.guids.next()
        self.described_in: object = None
        """The mark of the latest activation in which its structure was sent."""

    def inference(self) -> "Inference":
        """A `with` block that times one run of the network."""
        recorder = self._recorder
        if recorder.activation is None and recorder.job_selection is None:
            return _UNRECORDED
        return _Recorded(recorder, self)

    def unload(self) -> None:
        self._recorder.unload(self)

    def layer(self, name_or_position: str | int) -> LoadedLayer | None:
        """Return the layer at this position, or the first with this name, or None."""
        try:
            position = self._positions.get(name_or_position)
        except TypeError:  # It isn't hashable.
            return None
        return None if position is None else self.layers[position]

    def describe(self, writer: TimelineWriter) -> None:
        """Write the structure: the network, its layers, their connections and their workloads."""
        writer.entity("network", self.guid)
        for layer in self.layers:
            writer.entity("layer", layer.guid)
            writer.attach(layer.guid, "name", layer.name)
            writer.retain(self.guid, layer.guid, "child")
            for source in layer.inputs:
                writer.retain(source, layer.guid, "connection")
            if layer.workload is not None:
                _describe_workload(writer, layer)

    def _loaded(self, given: Sequence[Layer | str], backend: str) -> tuple[LoadedLayer, ...]:
        layers = [
            each if isinstance(each, Layer) else Layer(each, [position - 1] if position else [])
            for position, each in enumerate(given)
        ]
        sources = []
        for position, layer in enumerate(layers):
            if unknown := [each for each in layer.inputs if each not in self._positions]:
                raise RegistrationError(f"{unknown[0]!r} is no layer before {layer.name!r}")
            sources.append([self._positions[each] for each in layer.inputs])
            self._positions[position] = position
            self._positions.setdefault(layer.name, position)
        feeding = {source for each in sources for source in each}
        new_guid = self._recorder.guids.next
        guids = [new_guid() for _ in layers]
        return tuple(
            LoadedLayer(
                guids[position],
                as_text(layer.name),
                as_text(layer.backend or backend),
                inputs=tuple(guids[source] for source in sources[position]),
                workload=new_guid() if layer.inputs and position in feeding else None,
            )
            for position, layer in enumerate(layers)
        )


class Inference:
    """A context manager that records one run of a network, if a host has asked for that.

    Whatever works with this one, which does nothing, must also work with the ones that record.
    """

    __slots__ = ()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        return None

    def span(self, layer: str | int) -> AbstractContextManager[object]:
        """A `with` block that times one layer, given by name or position. Any thread may use it."""
        return self


_UNRECORDED = Inference()


class _Execution(NamedTuple):
    layer: LoadedLayer
    start: int
    end: int
    thread_id: int


class _Recorded(Inference):
    """An inference that collects times as it runs and is sent at its end, whole or not at all."""

    __slots__ = ("_activation", "_job", "_network", "_start", "executions", "recorder")

    def __init__(self, recorder: "TimelineRecorder", network: Network) -> None:
        self.recorder = recorder
        self.executions: list[_Execution] = []
        self._network = network
        self._activation: Activation | None = None
        self._job: Job | None = None
        self._start = 0
        self._begin()

    def __enter__(self) -> Self:
        if not (self._activation or self._job):  # It is used for a second run.
            self._begin()
        return self

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        activation, job, executions = self._activation, self._job, self.executions
        self._activation, self._job, self.executions = None, None, []
        end = self.recorder.clock()
        if job:
            self.recorder.send_job(job)
        if activation:
            writer, thread_id = self.recorder.writer(), get_native_id()
            inference = writer.entity("inference")
            writer.retain(self._network.guid, inference, "execution_of")
            writer.start(inference, self._start, thread_id)
            for each in executions:
                if self._start <= each.start and each.end <= end:
                    _describe_execution(writer, inference, each)
            writer.end(inference, end, thread_id)
            self.recorder.send_inference(self._network, writer, activation)

    def span(self, layer: str | int) -> AbstractContextManager[object]:
        if found := self._network.layer(layer):
            return _Span(self, found)
        # Raising would break the application only while somebody profiles it.
        self.recorder.troubles.warn("span", f"a span is left out: there is no layer {layer!r}")
        return _UNRECORDED

    def _begin(self) -> None:
        recorder = self.recorder
        self._activation, selection = recorder.activation, recorder.job_selection
        self._job = Job(selection, recorder.clock) if selection else None
        self._start = recorder.clock()


class _Span(Inference):
    __slots__ = ("_inference", "_layer", "_starts")

    def __init__(self, inference: _Recorded, layer: LoadedLayer) -> None:
        self._inference = inference
        self._layer = layer
        self._starts: list[int] = []

    def __enter__(self) -> Self:
        self._starts.append(self._inference.recorder.clock())
        return self

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        if self._starts:
            start, end = self._starts.pop(), self._inference.recorder.clock()
            self._inference.executions.append(_Execution(self._layer, start, end, get_native_id()))

    def span(self, layer: str | int) -> AbstractContextManager[object]:
        return self._inference.span(layer)


def _describe_workload(writer: TimelineWriter, layer: LoadedLayer) -> int:
    workload = writer.entity("workload", layer.workload)
    writer.attach(workload, "backendId", layer.backend)
    writer.retain(layer.guid, workload, "child")
    return workload


def _describe_execution(writer: TimelineWriter, inference: int, execution: _Execution) -> None:
    layer, start, end, thread_id = execution
    workload = _describe_workload(writer, layer) if layer.workload is None else layer.workload
    guid = writer.entity("workload_execution")
    writer.retain(inference, guid, "child")
    writer.retain(workload, guid, "execution_of")
    writer.start(guid, start, thread_id)
    writer.end(guid, end, thread_id)
