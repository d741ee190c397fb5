"""The type of each entity in a timeline, such as network or layer, and the links between types."""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from pipeprof_ref.timeline import Graph, GuidMap, Links, distinct, is_in, rows_in
from pipeprof_ref.wire import LinkType

from . import TargetTrace, once_per_trace


class Kind(IntEnum):
    """An entity's type. Most are named after their well-known labels."""

    UNTYPED = 0
    NETWORK = 1
    LAYER = 2
    WORKLOAD = 3
    INFERENCE = 4
    WORKLOAD_EXECUTION = 5
    OTHER = 6
    """A type to which the specification gives no meaning."""

    def __str__(self) -> str:
        return self.name.lower()


SPECIFIED = tuple(Kind)[1:-1]


class Kinds:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._types = graph.links(LinkType.LABEL, "type")
        self._kinds = np.full(len(self._types.head), Kind.OTHER, np.uint8)
        for kind in SPECIFIED:
            self._kinds[is_in(self._types.tail, graph.label_guids(str(kind)))] = kind
        self._by_guid = GuidMap(self._types.head, self._kinds, Kind.UNTYPED)
        self._declarations: dict[Kind, Links] = {}
        self._links: dict[tuple[Kind, str, Kind], Links] = {}
        self._ends: dict[str, tuple[NDArray[np.uint8], NDArray[np.uint8]]] = {}

    def of(self, guids: NDArray[np.uint64]) -> NDArray[np.uint8]:
        """The Kind of each GUID."""
        return self._by_guid.get(guids)

    def declarations(self, kind: Kind) -> Links:
        """Where entities are given this type. Each entity is both the head and the tail of its row."""
        if kind not in self._declarations:
            rows = np.flatnonzero(self._kinds == kind.value)
            things = self._types.head.take(rows)
            self._declarations[kind] = Links(self._types.offset.take(rows), things, things)
        return self._declarations[kind]

    def ends_of(self, attribute: str) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
        """The Kind of the head, and of the tail, of each retention link with this attribute."""
        if attribute not in self._ends:
            links = self._graph.links(LinkType.RETENTION, attribute)
            self._ends[attribute] = self.of(links.head), self.of(links.tail)
        return self._ends[attribute]

    def links(self, head: Kind, attribute: str, tail: Kind) -> Links:
        """The retention links with this attribute between entities of these kinds."""
        if (key := (head, attribute, tail)) not in self._links:
            heads, tails = self.ends_of(attribute)
            links = self._graph.links(LinkType.RETENTION, attribute)
            self._links[key] = links.where((heads == head.value) & (tails == tail.value))
        return self._links[key]


@once_per_trace
def kinds_of(trace: TargetTrace) -> Kinds:
    return Kinds(trace.graph)


def first_rows(guids: NDArray[np.uint64]) -> NDArray[np.intp]:
    """The row in which each GUID first appears, in order."""
    return np.flatnonzero(rows_in(guids, guids) == np.arange(len(guids)))


def conflicts(guids: NDArray[np.uint64], *facts: NDArray[np.generic]) -> NDArray[np.intp]:
    """The rows that repeat a GUID, and differ from its first row in one of the columns `facts`."""
    if (guids[1:] > guids[:-1]).all():
        return np.zeros(0, np.intp)
    first = rows_in(guids, guids)
    repeats = np.flatnonzero(first != np.arange(len(guids), dtype=first.dtype))
    differs = np.zeros(len(repeats), np.bool_)
    for column in facts:
        differs |= column[repeats] != column[first[repeats]]
    return repeats[differs]


@once_per_trace
def shared_workloads(trace: TargetTrace) -> NDArray[np.uint64]:
    """The workloads that are under several layers, so that their own layer isn't known."""
    parents = kinds_of(trace).links(Kind.LAYER, "child", Kind.WORKLOAD)
    return distinct(parents.tail[conflicts(parents.tail, parents.head)])


@once_per_trace
def layers_of_workloads(trace: TargetTrace) -> tuple[NDArray[np.uint64], GuidMap[np.signedinteger]]:
    """The layers that have a workload of their own, and each workload's row among them, or -1."""
    parents = kinds_of(trace).links(Kind.LAYER, "child", Kind.WORKLOAD)
    parents = parents.where(~is_in(parents.tail, shared_workloads(trace)))
    layers = distinct(parents.head)
    # Each inference has new workloads, so the map spans all GUIDs. Its values are as narrow as can be.
    rows = rows_in(parents.head, layers).astype(np.min_scalar_type(-1 - len(layers)))
    return layers, GuidMap(parents.tail, rows, -1)
