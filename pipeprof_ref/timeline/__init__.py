"""Timeline messages as NumPy columns, and the graph that they describe. It serves only the suite."""

from pipeprof_ref.wire import EVENT_CLASSES, STATIC_GUID_BIT, WELL_KNOWN_LABELS

from ._building import Growing, TimelineBuilder
from ._columns import Entities, EventClasses, Events, Labels, Relationships, Timeline
from ._graph import Graph, GraphLayer, GraphNetwork, Links, Moments, Spans
from ._lookup import GuidMap, GuidSet, distinct, is_in, look_up, repeated, rows_in
from ._search import blocks

__all__: list[str] = []
