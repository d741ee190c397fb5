"""The networks, layers, workloads and inferences that a timeline describes."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from pipeprof_ref.wire import LinkType

from ._columns import Guids, Offsets, Relationships, Table, Timeline, in_stream_order
from ._lookup import GuidMap, distinct, is_in, look_up, rows_in
from ._search import firsts

_Value = TypeVar("_Value", bound=np.generic)


@dataclass(frozen=True)
class Links(Table):
    """The relationships that `Graph.links` selected, as columns in stream order."""

    offset: Offsets
    head: Guids
    tail: Guids

    def where(self, keep: NDArray[np.bool_]) -> "Links":
        if keep.all():
            return self
        rows = keep.nonzero()[0]
        return Links(self.offset.take(rows), self.head.take(rows), self.tail.take(rows))


@dataclass(frozen=True)
class Moments:
    """The start-of-life or the end-of-life events of entities, as columns in stream order."""

    offset: Offsets
    entity: Guids
    timestamp: NDArray[np.uint64]
    thread_id: NDArray[np.uint64]


@dataclass(frozen=True)
class Spans:
    """Inferences or workload executions with their start and end times, as columns sorted by GUID.

    One is left out if the timeline lacks its start, its end, its subject or its parent.
    """

    guid: Guids
    subject: Guids
    """The network or the workload that ran."""
    parent: Guids
    """The network of an inference, or the inference of an execution."""
    start: NDArray[np.uint64]
    end: NDArray[np.uint64]
    thread_id: NDArray[np.uint64]


@dataclass(frozen=True)
class GraphLayer:
    """One layer of a network, as the timeline describes it."""

    guid: int
    name: str | None
    inputs: tuple[int, ...]
    """The GUIDs of the layers that feed this one."""
    workloads: Guids
    """The GUIDs of its workloads. An input or output layer gets a new one for each inference."""
    backends: tuple[str, ...]
    """The distinct backends of its workloads."""


@dataclass(frozen=True)
class GraphNetwork:
    """A network that the target loaded, as the timeline describes it."""

    guid: int
    layers: tuple[GraphLayer, ...]
    """The network's layers, in the order in which the target reported them."""


class _LabelIndex:
    """Finds a timeline's labels and event classes by their texts, and texts by their GUIDs."""

    def __init__(self, timeline: Timeline) -> None:
        self._timeline = timeline
        self._guids: dict[str, Guids] = {}
        self._classes: dict[str, Guids] = {}

    def guids(self, text: str) -> Guids:
        if text not in self._guids:
            texts, labels = self._timeline.texts, self._timeline.labels
            index = texts.index(text) if text in texts else -1
            self._guids[text] = distinct(labels.guid[labels.text == index])
        return self._guids[text]

    def event_classes(self, name: str) -> Guids:
        if name not in self._classes:
            classes = self._timeline.event_classes
            self._classes[name] = distinct(classes.guid[is_in(classes.name_guid, self.guids(name))])
        return self._classes[name]

    @cached_property
    def text_numbers(self) -> GuidMap[np.int32]:
        return GuidMap(self._timeline.labels.guid, self._timeline.labels.text, -1)


class Graph:
    """The networks, layers, workloads and inferences that a timeline describes.

    Only the relationships at stream offsets from `start` up to `stop` count. Labels are found by
    their text, wherever in the stream they were declared.
    """

    def __init__(self, timeline: Timeline, start: int = 0, stop: int | None = None) -> None:
        self.timeline = timeline
        self._start, self._stop = start, stop
        self._labels = _LabelIndex(timeline)
        self._links: dict[tuple[LinkType, str], Links] = {}

    def between(self, start: int, stop: int | None) -> "Graph":
        """Return the graph of another range of offsets, without indexing the labels again."""
        graph = Graph(self.timeline, start, stop)
        graph._labels = self._labels
        return graph

    def label_guids(self, text: str) -> Guids:
        """The GUIDs that were declared with this text."""
        return self._labels.guids(text)

    def links(self, link_type: LinkType, attribute: str) -> Links:
        """Return the relationships of `link_type` whose attribute is the label with this text.

        For execution links, the attribute is the event class that the label names.
        """
        if (link_type, attribute) not in self._links:
            is_event = link_type is LinkType.EXECUTION
            guids = (self._labels.event_classes if is_event else self._labels.guids)(attribute)
            groups = self.timeline.relationships.groups_with(link_type.value, guids)
            found = [self._links_in(each, link_type, guids) for each in groups]
            self._links[link_type, attribute] = in_stream_order(found)
        return self._links[link_type, attribute]

    def of_type(self, type_name: str) -> Guids:
        """The entities of one type, such as `layer`, sorted."""
        types = self.links(LinkType.LABEL, "type")
        return distinct(types.head[is_in(types.tail, self.label_guids(type_name))])

    def texts_of(self, entities: Guids, attribute: str) -> list[str | None]:
        """Each entity's `name`, `backendId` or `processId`."""
        texts, numbers = self.timeline.texts, self.text_numbers(entities, attribute).tolist()
        return [texts[number] if number >= 0 else None for number in numbers]

    def text_numbers(self, entities: Guids, attribute: str) -> NDArray[np.int32]:
        """Like `texts_of`, but return indexes into `Timeline.texts`, with -1 for none."""
        links = self.links(LinkType.LABEL, attribute)
        link_texts = self._labels.text_numbers.get(links.tail)
        is_declared = link_texts >= 0
        numbers, found = look_up(entities, links.head[is_declared], link_texts[is_declared])
        numbers[~found] = -1
        return numbers

    @cached_property
    def starts(self) -> Moments:
        return self._moments("start_of_life")

    @cached_property
    def ends(self) -> Moments:
        return self._moments("end_of_life")

    @cached_property
    def inferences(self) -> Spans:
        runs = self.links(LinkType.RETENTION, "execution_of")
        return self._spans("inference", runs)

    @cached_property
    def executions(self) -> Spans:
        return self._spans("workload_execution", self.links(LinkType.RETENTION, "child"))

    @cached_property
    def networks(self) -> tuple[GraphNetwork, ...]:
        layer_guids = self.of_type("layer")
        children = self.links(LinkType.RETENTION, "child")
        connections = self.links(LinkType.RETENTION, "connection")
        members = children.where(is_in(children.tail, layer_guids))
        layers_of = _grouped(members.head, members.tail)
        inputs_of = _grouped(connections.tail, connections.head)
        work = children.where(is_in(children.tail, self.of_type("workload")))
        workloads_of = _grouped(work.head, work.tail)
        backends = self.text_numbers(work.tail, "backendId")
        backends_of = _grouped(work.head[backends >= 0], backends[backends >= 0])
        names, texts = self.texts_of(layer_guids, "name"), self.timeline.texts
        layers = {
            guid: GraphLayer(
                guid,
                name,
                tuple(inputs_of[guid].tolist()),
                workloads_of[guid],
                tuple(texts[number] for number in backends_of[guid].tolist()),
            )
            for guid, name in zip(layer_guids.tolist(), names, strict=True)
        }
        return tuple(
            GraphNetwork(guid, tuple(layers[layer] for layer in layers_of[guid].tolist()))
            for guid in self.of_type("network").tolist()
        )

    def _links_in(self, table: Relationships, link_type: LinkType, attributes: Guids) -> Links:
        if self._start or self._stop is not None:
            table = table.take(table.rows_between(self._start, self._stop))
        keep = is_in(table.attribute, attributes) & (table.link_type == link_type.value)
        return Links(table.offset, table.head, table.tail).where(keep)

    def _moments(self, event_class: str) -> Moments:
        links, events = self.links(LinkType.EXECUTION, event_class), self.timeline.events
        rows = rows_in(links.tail, events.guid)
        if not (is_declared := rows >= 0).all():
            links, rows = links.where(is_declared), rows[is_declared]
        return Moments(links.offset, links.head, events.timestamp[rows], events.thread_id[rows])

    def _spans(self, type_name: str, parents: Links) -> Spans:
        guid, runs = self.of_type(type_name), self.links(LinkType.RETENTION, "execution_of")
        starts, ends = self.starts, self.ends
        keys = (runs.tail, parents.tail, starts.entity, ends.entity)
        rows = [rows_in(guid, each) for each in keys]
        if not (is_whole := np.logical_and.reduce([each >= 0 for each in rows])).all():
            guid, rows = guid[is_whole], [each[is_whole] for each in rows]
        run, parent, start, end = rows
        return Spans(
            guid,
            runs.head[run],
            parents.head[parent],
            starts.timestamp[start],
            ends.timestamp[end],
            starts.thread_id[start],
        )


def _grouped(keys: Guids, values: NDArray[_Value]) -> defaultdict[int, NDArray[_Value]]:
    """The distinct values of each key, in order."""
    groups: defaultdict[int, NDArray[_Value]] = defaultdict(lambda: values[:0])
    if len(keys):
        rows = np.lexsort((values, keys))
        rows = np.sort(rows[firsts(keys[rows]) | firsts(values[rows])])
        rows = rows[np.argsort(keys[rows], kind="stable")]
        starts = np.flatnonzero(firsts(keys[rows]))
        ordered = values[rows]
        parts = (ordered[start:stop] for start, stop in pairwise([*starts.tolist(), len(rows)]))
        groups.update(zip(keys[rows[starts]].tolist(), parts, strict=True))
    return groups
