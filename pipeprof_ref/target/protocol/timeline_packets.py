"""The timeline's messages, and the GUIDs by which they refer to each other.

The timeline is a graph. *Entities*, such as layers and inferences, are its nodes. *Labels* are its
texts, and *events* its points in time. *Relationships*, or links, join a head to a tail, and a
link's attribute says what it means.
"""

import hashlib
import itertools
from collections.abc import Callable
from functools import lru_cache

from pipeprof_ref import wire
from pipeprof_ref.wire import EVENT_CLASSES, STATIC_GUID_BIT, WELL_KNOWN_LABELS, LinkType

from .stream_metadata import escaped


@lru_cache(maxsize=1024)
def _blake2(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest())


class GuidGenerator:
    """A source of GUIDs: hashes for labels and event classes, and a sequence for all the rest.

    Only the hashes have bit 63 set (T-TL-GUID-RANGE), so the two never meet (T-TL-GUID-UNIQUE).
    Any hash will do, because a host finds labels by their declared text.
    """

    def __init__(self, first: int = 0, label_hash: Callable[[str], int] = _blake2) -> None:
        self._label_hash = label_hash
        self._sequence = itertools.count(first)

    def next(self) -> int:
        """A GUID for an entity, an event or a relationship."""
        return next(self._sequence)

    def of_label(self, text: str) -> int:
        return self._label_hash(text) % STATIC_GUID_BIT | STATIC_GUID_BIT

    def of_event_class(self, name: str) -> int:
        # No label has a tab in it, so none shares this GUID.
        return self.of_label(f"event class\t{name}")


class TimelineWriter:
    """A builder of timeline messages that are to be sent together.

    Each label is declared before its first use here, apart from the well-known ones, which
    activation declares. So the messages refer to nothing that may be dropped (T-TL-REFERENCES).
    """

    def __init__(self, guids: GuidGenerator) -> None:
        self.messages: list[wire.Message] = []
        self._guids = guids
        self._labels: dict[str, int] = {}

    def declare_well_known(self) -> None:
        """Declare the well-known labels and the two event classes."""
        for text in WELL_KNOWN_LABELS:
            self.messages.append(wire.Label(self.label(text), text))
        for name in EVENT_CLASSES:
            guid = self._guids.of_event_class(name)
            self.messages.append(wire.EventClass(guid, self.label(name)))

    def label(self, text: str) -> int:
        """Return a text's GUID, declaring its label if need be. The text is escaped to ASCII."""
        if text not in self._labels:
            safe = escaped(text) or "<Unnamed>"
            self._labels[text] = self._guids.of_label(safe)
            if safe not in WELL_KNOWN_LABELS:
                self.messages.append(wire.Label(self._labels[text], safe))
        return self._labels[text]

    def entity(self, type_name: str, guid: int | None = None) -> int:
        """Declare an entity of a type such as `layer`, and return its GUID, by default a new one."""
        guid = self._guids.next() if guid is None else guid
        self.messages.append(wire.Entity(guid))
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
        self.messages.append(
            wire.Relationship(link_type, self._guids.next(), head, tail, attribute)
        )

    def _event(self, event_class: str, entity: int, timestamp: int, thread_id: int) -> None:
        event = self._guids.next()
        self.messages.append(wire.Event(timestamp, thread_id, event))
        self.link(LinkType.EXECUTION, entity, event, self._guids.of_event_class(event_class))
