"""The networks in a driven target's timeline, each with its inferences and its events."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from pipeprof_ref.timeline import Graph, Moments, is_in
from pipeprof_ref.wire import LinkType

from . import TargetTrace, once_per_trace
from .activations import activations
from .kinds import Kind, kinds_of, shared_workloads
from .shapes import Shape


class Moment(NamedTuple):
    """A start or an end: its timestamp, and where in the stream it is."""

    timestamp: int
    offset: int


class Execution(NamedTuple):
    workload: int
    start: int
    end: int


@dataclass
class ReportedInference:
    guid: int
    start: Moment
    end: Moment
    executions: list[Execution]

    @property
    def runs(self) -> Counter[int]:
        """How often each workload ran in this inference."""
        return Counter(each.workload for each in self.executions)


@dataclass(eq=False)
class ReportedNetwork:
    trace: TargetTrace
    guid: int
    offset: int
    """Where the network first appears in the stream."""
    shape: Shape
    start: Moment | None
    end: Moment | None
    has_process: bool
    inferences: list[ReportedInference] = field(default_factory=list)
    """The inferences with a start and an end, in the order of their starts."""
    begun: int = 0
    """How many inferences the network has, finished or not."""


@once_per_trace
def reported_networks(trace: TargetTrace) -> list[ReportedNetwork]:
    if not trace.stream.timeline.relationships.size:
        return []
    graph, kinds = trace.graph, kinds_of(trace)
    starts, ends = _by_entity(graph.starts), _by_entity(graph.ends)
    declared = kinds.declarations(Kind.NETWORK)
    offsets = dict(zip(declared.head.tolist()[::-1], declared.offset.tolist()[::-1], strict=True))
    in_a_process = set(graph.links(LinkType.LABEL, "processId").head.tolist())
    networks = {}
    for guid, shape in _shapes(trace, graph).items():
        if guid in offsets:  # False if the label `network` shares its GUID with another type.
            start, end, has_process = starts.get(guid), ends.get(guid), guid in in_a_process
            networks[guid] = ReportedNetwork(
                trace, guid, offsets[guid], shape, start, end, has_process
            )
    executions, spans = defaultdict(list), graph.executions
    columns = (spans.parent, spans.subject, spans.start, spans.end)
    for inference, *execution in zip(*(each.tolist() for each in columns), strict=True):
        executions[inference].append(Execution(*execution))
    runs = kinds.links(Kind.NETWORK, "execution_of", Kind.INFERENCE)
    for guid, network in dict(zip(runs.tail.tolist(), runs.head.tolist(), strict=True)).items():
        networks[network].begun += 1
        if guid in starts and guid in ends:
            whole = ReportedInference(guid, starts[guid], ends[guid], executions[guid])
            networks[network].inferences.append(whole)
    for network in networks.values():
        network.inferences.sort(key=lambda each: each.start)
    return list(networks.values())


@once_per_trace
def reported_on_activation(trace: TargetTrace) -> list[tuple[Graph, dict[int, Shape]]]:
    """For each activation, the graph up to the next one, and the networks in it by their GUIDs."""
    graphs = (trace.graph.between(each.start, each.stop) for each in activations(trace))
    return [(graph, _shapes(trace, graph)) for graph in graphs]


def _shapes(trace: TargetTrace, graph: Graph) -> dict[int, Shape]:
    workloads = graph.of_type("workload")
    workloads = workloads[~is_in(workloads, shared_workloads(trace))]
    backends = dict(zip(workloads.tolist(), graph.texts_of(workloads, "backendId"), strict=True))
    return {each.guid: Shape.of(each, backends) for each in graph.networks}


def _by_entity(moments: Moments) -> dict[int, Moment]:
    """The first of these moments for each entity, by the entity's GUID."""
    found = map(Moment, moments.timestamp.tolist()[::-1], moments.offset.tolist()[::-1])
    return dict(zip(moments.entity.tolist()[::-1], found, strict=True))
