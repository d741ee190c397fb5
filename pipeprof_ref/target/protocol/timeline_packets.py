"""Turns facts about the graph into timeline messages."""

from pipeprof_ref.wire import Entity, Event, EventClass, Label, LinkType, Message, Relationship

from .guids import GuidGenerator
from .stream_metadata import escaped

_ATTRIBUTES = ("name", "type", "index", "backendId", "child", "execution_of", "processId")
_TYPES = ("layer", "workload", "network", "connection", "inference", "workload_execution")
_EVENT_CLASSES = ("start_of_life", "end_of_life")
_WELL_KNOWN = frozenset(_ATTRIBUTES + _TYPES + _EVENT_CLASSES)


class TimelineWriter:
    """A builder of timeline messages that are to be sent together.

    Each label is declared before its first use here, apart from the well-known ones, which
    activation declares. So one writer's messages don't depend on another's being sent.
    """

    def __init__(self, guids: GuidGenerator) -> None:
        self.messages: list[Message] = []
        self._guids = guids
        self._labels: dict[str, int] = {}

    def declare_well_known(self) -> None:
        """Declare the well-known labels and the two event classes."""
        for text in _ATTRIBUTES + _TYPES + _EVENT_CLASSES:
            self.messages.append(Label(self.label(text), text))
        for name in _EVENT_CLASSES:
            self.messages.append(EventClass(self._guids.of_event_class(name), self.label(name)))

    def label(self, text: str) -> int:
        """Return a text's GUID, declaring its label if need be. The text is escaped to ASCII."""
        if text not in self._labels:
            safe = escaped(text) or "<Unnamed>"
            self._labels[text] = self._guids.of_label(safe)
            if safe not in _WELL_KNOWN:
                self.messages.append(Label(self._labels[text], safe))
        return self._labels[text]

    def entity(self, type_name: str, guid: int | None = None) -> int:
        """Declare a thing of some type, such as `layer`. Without `guid`, it is a new one."""
        guid = self._guids.next() if guid is None else guid
        self.messages.append(Entity(guid))
        self.attach(guid, "type", type_name)
        return guid

    def attach(self, entity: int, attribute: str, text: str) -> None:
        """Give an entity its `name`, `backendId` or `processId`."""
        self.link(LinkType.LABEL, entity, self.label(text), self.label(attribute))

    def retain(self, head: int, tail: int, attribute: str) -> None:
        """Say that `tail` is a `child` of `head`, an `execution_of` it, or its `connection`."""
        self.link(LinkType.RETENTION, head, tail, self.label(attribute))

    def start(self, entity: int, timestamp: int, thread_id: int) -> None:
        self._event("start_of_life", entity, timestamp, thread_id)

    def end(self, entity: int, timestamp: int, thread_id: int) -> None:
        self._event("end_of_life", entity, timestamp, thread_id)

    def link(self, link_type: LinkType, head: int, tail: int, attribute: int = 0) -> None:
        self.messages.append(Relationship(link_type, self._guids.next(), head, tail, attribute))

    def _event(self, event_class: str, entity: int, timestamp: int, thread_id: int) -> None:
        event = self._guids.next()
        self.messages.append(Event(timestamp, thread_id, event))
        self.link(LinkType.EXECUTION, entity, event, self._guids.of_event_class(event_class))
