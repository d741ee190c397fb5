"""Takes the finished inferences out of a timeline, and keeps of them only what the figures need."""

from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from pipeprof_ref.stream import Stream
from pipeprof_ref.timeline import (
    Graph,
    Growing,
    GuidMap,
    GuidSet,
    Spans,
    Timeline,
    is_in,
    look_up,
    repeated,
    rows_in,
)
from pipeprof_ref.wire import LinkType

from .inferences import spans_where, whole_inferences

Guids = NDArray[np.uint64]


@dataclass(frozen=True)
class Ends:
    """Where the stream reports the ends of inferences, and their times."""

    offset: NDArray[np.int64]
    timestamp: NDArray[np.uint64]


@dataclass(frozen=True)
class Split:
    inferences: Spans
    executions: Spans
    ends: Ends
    rest: Timeline
    guids: Guids
    """If a later message mentions one of these, the inferences weren't finished after all."""
    left_out: int
    """How many inferences weren't whole. `rest` has to show as many."""


class Finished:
    """The inferences that were taken out of a stream so far."""

    def __init__(self, first: Split) -> None:
        self._inferences, self._executions = Growing(first.inferences), Growing(first.executions)
        self._ends = Growing(first.ends)

    def add(self, split: Split, progress: float) -> None:
        """`progress` is the share of the stream that is done."""
        self._inferences.extend(split.inferences, progress)
        self._executions.extend(split.executions, progress)
        self._ends.extend(split.ends, progress)

    def together_with(
        self, inferences: Spans, executions: Spans, ends: Ends
    ) -> tuple[Spans, Spans, Ends]:
        """These and the finished ones, in the order that reading the whole stream gives. Call it once."""
        return (
            _sorted(self._inferences, inferences),
            _sorted(self._executions, executions),
            _sorted(self._ends, ends),
        )


_Table = TypeVar("_Table", Spans, Ends)


def _sorted(growing: Growing[_Table], more: _Table) -> _Table:
    """Sorted by the first column, in place."""
    growing.extend(more, 1)
    columns = list(vars(table := growing.table()).values())
    order = np.argsort(columns[0], kind="stable")
    for column in columns:
        column[:] = column[order]
    return table


def ends_of(graph: Graph, inferences: Guids) -> Ends:
    rows = is_in(graph.ends.entity, inferences)
    return Ends(graph.ends.offset[rows], graph.ends.timestamp[rows])


def split_finished(stream: Stream, start: int, stop: int) -> Split:
    """Take out the whole inferences that were reported between these offsets.

    One stays if anything else is linked to it, such as a backend's span. So do each network's
    first and last, with which the rules compare its own start and end.
    """
    timeline, graph = stream.timeline, Graph(stream.timeline)
    links, whole = timeline.relationships, whole_inferences(stream, graph)
    inferences, executions = whole.inferences, whole.executions
    count = len(inferences.guid)
    parents = rows_in(executions.parent, inferences.guid)
    workloads, stand_ins = _own_workloads(graph, executions.subject, inferences.subject[parents])

    # Each thing that belongs to an inference, with the row of that inference.
    is_own = is_in(executions.subject, workloads[workloads != stand_ins])
    parts = np.concatenate([inferences.guid, executions.guid, executions.subject[is_own]])
    rows = np.concatenate([np.arange(count, dtype=np.int32), parents, parents[is_own]])
    timed = links.take(np.flatnonzero(links.link_type == LinkType.EXECUTION.value))
    of_events = GuidMap(parts, rows, -1).get(timed.head)
    owner = GuidMap(
        np.concatenate([parts, timed.tail[of_events >= 0]]),
        np.concatenate([rows, of_events[of_events >= 0]]),
        -1,
    )

    heads, tails = owner.get(links.head), owner.get(links.tail)
    lasting = GuidSet(timeline.labels.guid, *map(graph.of_type, ("network", "layer", "workload")))
    is_lasting = (np.minimum(heads, tails) < 0) & lasting.holds(
        np.where(heads < 0, links.head, links.tail)
    )
    is_foreign = (heads != tails) & ~is_lasting
    is_foreign |= (links.offset < start) | (links.offset >= stop)
    goes = np.ones(count + 1, np.bool_)  # The last place stands for no inference.
    goes[heads[is_foreign]] = goes[tails[is_foreign]] = goes[-1] = False
    goes[_first_and_last(inferences)] = False

    link_goes = goes[heads] | goes[tails]
    entity_goes, event_goes = (
        goes[owner.get(e.guid)] for e in (timeline.entities, timeline.events)
    )
    rest = replace(
        _without_repeated_backends(graph),
        entities=timeline.entities.take(np.flatnonzero(~entity_goes)),
        relationships=links.take(np.flatnonzero(~link_goes)),
        events=timeline.events.take(np.flatnonzero(~event_goes)),
    )
    inferences = spans_where(inferences, goes[:-1])
    executions = spans_where(executions, goes[parents])
    subjects, is_replaced = look_up(executions.subject, workloads, stand_ins)
    executions = replace(executions, subject=np.where(is_replaced, subjects, executions.subject))
    guids = [links.guid[link_goes], timeline.entities.guid[entity_goes], subjects[is_replaced]]
    guids += [timeline.events.guid[event_goes]]
    ends = ends_of(graph, inferences.guid)
    return Split(inferences, executions, ends, rest, np.concatenate(guids), whole.left_out)


def _own_workloads(graph: Graph, run: Guids, networks: Guids) -> tuple[Guids, Guids]:
    """Of the workloads `run` in these networks, those made for one inference, as an input's are.

    With each comes the first such workload of its layer and backend, which can stand in for it.
    """
    entities, children = graph.timeline.entities, graph.links(LinkType.RETENTION, "child")
    declared, _ = look_up(run, entities.guid, entities.offset)
    runs = graph.links(LinkType.RETENTION, "execution_of")
    first_run, _ = look_up(networks, runs.head, runs.offset)
    workloads = run[(declared > first_run) & ~is_in(run, repeated(run))]
    workloads = workloads[is_in(workloads, graph.of_type("workload"))]
    parents = children.where(is_in(children.tail, workloads))
    workloads, first, count = np.unique(parents.tail, return_index=True, return_counts=True)
    in_order = np.sort(first[count == 1])
    workloads, layers = parents.tail[in_order], parents.head[in_order]
    backends = graph.text_numbers(workloads, "backendId") + 1
    keys = (rows_in(layers, layers).astype(np.int64) << 32 | backends).view(np.uint64)
    return workloads, workloads[rows_in(keys, keys)]


def _first_and_last(inferences: Spans) -> NDArray[np.intp]:
    """The rows of each network's inferences that start first, and that end last."""
    orders = np.argsort(inferences.start, kind="stable"), np.argsort(inferences.end)[::-1]
    return np.concatenate(
        [e[np.unique(inferences.subject[e], return_index=True)[1]] for e in orders]
    )


def _without_repeated_backends(graph: Graph) -> Timeline:
    """Arm NN declares a backend's label again with each workload."""
    labels = graph.timeline.labels
    first = rows_in(labels.guid, labels.guid)
    is_repeat = (first != np.arange(len(first))) & (labels.text == labels.text[first])
    is_repeat &= is_in(labels.guid, graph.links(LinkType.LABEL, "backendId").tail)
    return replace(graph.timeline, labels=labels.take(np.flatnonzero(~is_repeat)))
