"""The networks, layers, workloads and inferences that a timeline describes."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from pipeprof_ref.wire import LinkType

from ._columns import Guids, Offsets, Timeline
from ._lookup import is_in, look_up


@dataclass(frozen=True)
class Links:
    """Some relationships, in stream order."""

    offset: Offsets
    head: Guids
    tail: Guids

    def where(self, keep: NDArray[np.bool_]) -> "Links":
        return Links(self.offset[keep], self.head[keep], self.tail[keep])


@dataclass(frozen=True)
class Moments:
    """When things started, or ended, in stream order."""

    offset: Offsets
    entity: Guids
    timestamp: NDArray[np.uint64]
    thread_id: NDArray[np.uint64]


@dataclass(frozen=True)
class Spans:
    """Inferences, or executions of workloads, by GUID. Only those whose facts all came are here."""

    guid: Guids
    subject: Guids
    """The network or the workload that ran."""
    parent: Guids
    """The network of an inference, or the inference of an execution."""
    start: NDArray[np.uint64]
    end: NDArray[np.uint64]
    thread_id: NDArray[np.uint64]


@dataclass(frozen=True)
class Layer:
    guid: int
    name: str | None
    inputs: tuple[int, ...]
    """The layers that feed it."""
    workloads: Guids
    """An input or an output layer gets a new one for each inference."""
    backends: tuple[str, ...]
    """The distinct backends of its workloads."""


@dataclass(frozen=True)
class Network:
    guid: int
    layers: tuple[Layer, ...]
    """In the order in which they were reported."""


class Graph:
    """Reads a timeline's meaning from the links in the bytes from `start` up to `stop`.

    Labels are found by their declared text, wherever in the stream they were declared.
    """

    def __init__(self, timeline: Timeline, start: int = 0, stop: int | None = None) -> None:
        self.timeline = timeline
        offsets = timeline.relationships.offset
        last = len(offsets) if stop is None else int(np.searchsorted(offsets, stop))
        self._rows = slice(int(np.searchsorted(offsets, start)), last)
        self._links: dict[tuple[LinkType, str], Links] = {}

    def label_guids(self, text: str) -> Guids:
        """The GUIDs that were declared with this text."""
        texts, labels = self.timeline.texts, self.timeline.labels
        index = texts.index(text) if text in texts else -1
        return np.unique(labels.guid[labels.text == index])

    def links(self, link_type: LinkType, attribute: str) -> Links:
        """The links whose attribute is this label or, for execution, the event class it names."""
        if (link_type, attribute) not in self._links:
            table, rows, guids = (
                self.timeline.relationships,
                self._rows,
                self.label_guids(attribute),
            )
            if link_type is LinkType.EXECUTION:
                classes = self.timeline.event_classes
                guids = np.unique(classes.guid[is_in(classes.name_guid, guids)])
            keep = is_in(table.attribute[rows], guids) & (table.link_type[rows] == link_type.value)
            links = Links(table.offset[rows], table.head[rows], table.tail[rows])
            self._links[link_type, attribute] = links.where(keep)
        return self._links[link_type, attribute]

    def of_type(self, type_name: str) -> Guids:
        """The entities of one type, such as `layer`, sorted."""
        types = self.links(LinkType.LABEL, "type")
        return np.unique(types.head[is_in(types.tail, self.label_guids(type_name))])

    def texts_of(self, entities: Guids, attribute: str) -> list[str | None]:
        """Each entity's `name`, `backendId` or `processId`."""
        links, labels = self.links(LinkType.LABEL, attribute), self.timeline.labels
        links = links.where(is_in(links.tail, labels.guid))
        link_texts, _ = look_up(links.tail, labels.guid, labels.text)
        indexes, found = look_up(entities, links.head, link_texts)
        pairs = zip(indexes.tolist(), found.tolist(), strict=True)
        return [self.timeline.texts[index] if is_found else None for index, is_found in pairs]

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
    def networks(self) -> tuple[Network, ...]:
        layer_guids = self.of_type("layer")
        children = self.links(LinkType.RETENTION, "child")
        connections = self.links(LinkType.RETENTION, "connection")
        members = children.where(is_in(children.tail, layer_guids))
        layers_of = _grouped(members.head, members.tail)
        inputs_of = _grouped(connections.tail, connections.head)
        work = children.where(is_in(children.tail, self.of_type("workload")))
        workloads_of = _grouped(work.head, work.tail)
        backends = self.texts_of(work.tail, "backendId")
        backends_of = defaultdict(list)
        for layer, backend in dict.fromkeys(zip(work.head.tolist(), backends, strict=True)):
            if backend is not None:
                backends_of[layer].append(backend)
        layers = {
            guid: Layer(
                guid,
                name,
                tuple(inputs_of[guid]),
                np.array(workloads_of[guid], np.uint64),
                tuple(backends_of[guid]),
            )
            for guid, name in zip(
                layer_guids.tolist(), self.texts_of(layer_guids, "name"), strict=True
            )
        }
        return tuple(
            Network(guid, tuple(layers[layer] for layer in layers_of[guid]))
            for guid in self.of_type("network").tolist()
        )

    def _moments(self, event_class: str) -> Moments:
        links, events = self.links(LinkType.EXECUTION, event_class), self.timeline.events
        rows, found = look_up(links.tail, events.guid, np.arange(len(events.guid)))
        links, rows = links.where(found), rows[found]
        return Moments(links.offset, links.head, events.timestamp[rows], events.thread_id[rows])

    def _spans(self, type_name: str, parents: Links) -> Spans:
        guid, runs = self.of_type(type_name), self.links(LinkType.RETENTION, "execution_of")
        subject, has_subject = look_up(guid, runs.tail, runs.head)
        parent, has_parent = look_up(guid, parents.tail, parents.head)
        start, has_start = look_up(guid, self.starts.entity, self.starts.timestamp)
        thread_id, _ = look_up(guid, self.starts.entity, self.starts.thread_id)
        end, has_end = look_up(guid, self.ends.entity, self.ends.timestamp)
        whole = has_subject & has_parent & has_start & has_end
        return Spans(*(column[whole] for column in (guid, subject, parent, start, end, thread_id)))


def _grouped(keys: Guids, values: Guids) -> defaultdict[int, list[int]]:
    """The distinct values of each key, in order."""
    groups = defaultdict(list)
    for key, value in dict.fromkeys(zip(keys.tolist(), values.tolist(), strict=True)):
        groups[key].append(value)
    return groups
