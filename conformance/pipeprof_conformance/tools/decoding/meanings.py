"""What the GUIDs of one stream stand for, so that its timeline messages can be put into words."""

from collections.abc import Iterable

from pipeprof_conformance.support.text import printable, quoted
from pipeprof_ref import wire
from pipeprof_ref.wire import LinkType

_SAYS = {
    (LinkType.LABEL, "name"): "is named",
    (LinkType.LABEL, "backendId"): "runs on the backend",
    (LinkType.LABEL, "processId"): "is in the process",
    (LinkType.EXECUTION, "start_of_life"): "starts at",
    (LinkType.EXECUTION, "end_of_life"): "ends at",
    (LinkType.RETENTION, "child"): "has the child",
    (LinkType.RETENTION, "connection"): "feeds",
    (LinkType.RETENTION, "execution_of"): "is run as",
}
"""By a link's type and attribute, what it says of its head."""
_SHORT_LIVED = ("inference", "workload_execution")


def guid_text(guid: int) -> str:
    return hex(guid) if guid >= wire.STATIC_GUID_BIT else str(guid)


class Meanings:
    def __init__(self) -> None:
        self.texts: dict[int, str] = {}
        self.times: dict[int, int] = {}
        """By the GUID of an event."""
        self._class_names: dict[int, int] = {}
        self._labels: dict[int, dict[int, int]] = {}
        """By an entity, the tail of its label link for each attribute."""

    def learn(self, messages: Iterable[wire.Message]) -> None:
        for message in messages:
            match message:
                case wire.Label(guid, text):
                    self.texts[guid] = text
                case wire.EventClass(guid, name_guid):
                    self._class_names[guid] = name_guid
                case wire.Event(timestamp, _, guid):
                    self.times[guid] = timestamp
                case wire.Relationship(LinkType.LABEL, _, head, tail, attribute):
                    self._labels.setdefault(head, {}).setdefault(attribute, tail)

    def forget_what_ends(self, messages: Iterable[wire.Message]) -> None:
        """Drop the events, inferences and executions that these messages are the last use of."""
        for link in (each for each in messages if isinstance(each, wire.Relationship)):
            if link.link_type == LinkType.EXECUTION:
                self.times.pop(link.tail, None)
                if (
                    self.attribute_of(link) == "end_of_life"
                    and self.label(link.head, "type") in _SHORT_LIVED
                ):
                    del self._labels[link.head]

    def attribute_of(self, link: wire.Relationship) -> str | None:
        """The text of the label, or the name of the event class, that gives a link its meaning."""
        return self.texts.get(self._class_names.get(link.attribute, link.attribute))

    def label(self, entity: int, attribute: str) -> str | None:
        """An entity's `type`, `name`, `backendId` or `processId`."""
        links = self._labels.get(entity, {}).items()
        return next(
            (self.texts.get(tail) for e, tail in links if self.texts.get(e) == attribute), None
        )

    def thing(self, guid: int, *, with_name: bool = True) -> str:
        """Such as `layer 3 'conv'`, or a label's text in quotes."""
        if guid in self.texts:
            return quoted(self.texts[guid], 200)
        if guid in self.times:
            return f"event {guid_text(guid)}"
        kind, name = self.label(guid, "type"), self.label(guid, "name")
        words = [printable(kind or "GUID")[:60], guid_text(guid)]
        return " ".join([*words, quoted(name)] if name is not None and with_name else words)

    def words(self, message: wire.Message) -> tuple[str, str]:
        """The kind of a message, and what it says."""
        match message:
            case wire.Label(_, text):
                return "label", quoted(text, 200)
            case wire.Entity(guid):
                return "entity", self.thing(guid, with_name=False)
            case wire.EventClass(guid, name_guid):
                return "event class", self.thing(name_guid or guid)
            case wire.Event(timestamp, thread_id, guid):
                return "event", f"{guid_text(guid)} is at {timestamp} ns, on thread {thread_id}"
            case wire.Relationship():
                return "link", self._link(message)
            case wire.OtherMessage(declaration_id, arguments):
                return "other", f"of declaration {declaration_id}, with {arguments!a}"

    def _link(self, link: wire.Relationship) -> str:
        attribute, tail = self.attribute_of(link), self.thing(link.tail)
        if (link.link_type, attribute) == (LinkType.LABEL, "type"):
            return f"{guid_text(link.head)} has the type {tail}"
        head = self.thing(link.head, with_name=attribute != "name")
        if says := _SAYS.get((link.link_type, attribute)):  # type: ignore[arg-type]
            return f"{head} {says} {tail}"
        kind = {each.value: each.name.lower() for each in LinkType}.get(link.link_type)
        named = quoted(attribute) if attribute is not None else guid_text(link.attribute)
        return (
            f"{head} has a {kind or f'type {link.link_type}'} link to {tail}"
            + f", with the attribute {named}" * bool(link.attribute)
        )
