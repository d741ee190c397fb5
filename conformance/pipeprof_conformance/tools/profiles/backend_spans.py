"""The work that a backend reports by itself: entities that have a name, and none of the five types."""

import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pipeprof_conformance.target.trace.kinds import SPECIFIED
from pipeprof_ref.timeline import Graph, GuidSet, is_in, look_up, rows_in
from pipeprof_ref.wire import LinkType

Times = NDArray[np.uint64]


@dataclass(frozen=True)
class BackendSpans:
    """Columns in the order of their starts. An instant has only one time, and ends as it starts."""

    names: list[str]
    start: Times
    end: Times
    is_instant: NDArray[np.bool_]
    left_out: int = 0
    """How many further ones end before they start."""

    def by_kind(self) -> dict[tuple[str, bool], list[int]]:
        """The rows of each kind of span, and of instant. Ethos-N ends each name with a serial number."""
        kinds: dict[tuple[str, bool], list[int]] = {}
        for row, (name, is_instant) in enumerate(
            zip(self.names, self.is_instant.tolist(), strict=True)
        ):
            kinds.setdefault((re.sub(r"(?<=\S) \d+$", "", name), is_instant), []).append(row)
        return kinds


def read_backend_spans(graph: Graph) -> BackendSpans:
    named = graph.links(LinkType.LABEL, "name")
    specified = GuidSet(*(graph.of_type(str(kind)) for kind in SPECIFIED))
    guids, first = np.unique(named.head, return_index=True)
    is_own = ~specified.holds(guids)
    guids, named_at = guids[is_own], named.offset[first[is_own]]
    start, has_start = look_up(guids, graph.starts.entity, graph.starts.timestamp)
    end, has_end = look_up(guids, graph.ends.entity, graph.ends.timestamp)
    other, has_other = _other_times(graph, guids, named_at) if len(guids) else (start, has_start)
    start = np.where(has_start, start, np.where(has_end, end, other))
    end = np.where(has_start & has_end, end, start)
    has_time = has_start | has_end | has_other
    rows = np.flatnonzero(has_time & (start <= end))
    rows = rows[np.argsort(start[rows], kind="stable")]
    names = [each or "" for each in graph.texts_of(guids[rows], "name")]
    is_instant = ~(has_start & has_end)[rows]
    return BackendSpans(names, start[rows], end[rows], is_instant, int(has_time.sum()) - len(rows))


def _other_times(
    graph: Graph, guids: Times, named_at: NDArray[np.int64]
) -> tuple[Times, NDArray[np.bool_]]:
    """The time of an event that is no start or end, and which entities have one.

    Ethos-N links an instant to no event. Its event is the first with no link between its name and the
    next such name. Other threads' messages can come in between.
    """
    links, events = graph.timeline.relationships, graph.timeline.events
    if not len(events.guid):
        return np.zeros(len(guids), np.uint64), np.zeros(len(guids), np.bool_)
    is_event = links.link_type == LinkType.EXECUTION.value
    linked, is_linked = look_up(guids, links.head[is_event], links.tail[is_event])
    loose = np.flatnonzero(~is_in(events.guid, links.tail[is_event]))
    rows = np.append(loose, -1)[np.searchsorted(events.offset[loose], named_at)]
    names = np.sort(named_at)
    is_next = np.searchsorted(names, events.offset[rows]) == np.searchsorted(names, named_at) + 1
    rows = np.where(is_linked, rows_in(linked, events.guid), np.where(is_next, rows, -1))
    return events.timestamp[rows].astype(np.uint64), rows >= 0
