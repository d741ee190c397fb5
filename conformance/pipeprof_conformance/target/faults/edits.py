"""Changes that several faults and variants share."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeAlias

from pipeprof_ref import wire
from pipeprof_ref.target import Service
from pipeprof_ref.wire import (
    WELL_KNOWN_LABELS,
    Counter,
    Message,
    Packet,
    PacketType,
    PeriodicCounterSelection,
    Relationship,
)

from .parts import Parts

Selection: TypeAlias = PeriodicCounterSelection
Change: TypeAlias = Callable[[Selection, Selection], Selection]
"""From a request and what the reference would grant, to something else."""

STOPPED = Selection(0)


def change_metadata(parts: Parts, **fields: Any) -> None:
    parts.rewrite(wire.StreamMetadata, lambda metadata: replace(metadata, **fields))


def with_counters(
    directory: wire.CounterDirectory, change: Callable[[Counter], list[Counter]]
) -> wire.CounterDirectory:
    """The directory with its counters changed. Arm NN's five stay, as T-DIR-RUNTIME asks."""
    categories = tuple(
        each
        if each.name == "ArmNN_Runtime"
        else replace(each, counters=tuple(new for old in each.counters for new in change(old)))
        for each in directory.categories
    )
    return replace(directory, categories=categories)


def change_counters(parts: Parts, change: Callable[[Counter], Counter]) -> None:
    """Change what the directory says of each counter but Arm NN's five."""
    parts.rewrite(wire.CounterDirectory, lambda old: with_counters(old, lambda c: [change(c)]))


def change_messages(parts: Parts, change: Callable[[Message], Message | None]) -> None:
    """Change each timeline message, or leave it out."""

    def changed(packet: wire.TimelineMessages) -> list[Packet]:
        messages = tuple(filter(None, map(change, packet.messages)))
        return [wire.TimelineMessages(messages)] if messages else []

    parts.rewrite(wire.TimelineMessages, changed)


def change_links(
    parts: Parts, attribute: str, change: Callable[[Relationship], Relationship | None]
) -> None:
    """Change each link that has this label as its attribute, or leave it out."""
    guid = parts.guids.of_label(attribute)
    change_messages(
        parts, lambda m: change(m) if isinstance(m, Relationship) and m.attribute == guid else m
    )


def types_seen(parts: Parts) -> Callable[[Message], str | None]:
    """A function to show each message to, which gives the type of a link's head."""
    names = {parts.guids.of_label(text): text for text in WELL_KNOWN_LABELS}
    types: dict[int, str | None] = {}

    def type_of_head(message: Message) -> str | None:
        if not isinstance(message, Relationship):
            return None
        if names.get(message.attribute) == "type":
            types[message.head] = names.get(message.tail)
        return types.get(message.head)

    return type_of_head


def on_selection(parts: Parts, obey: Callable[[Service, Selection, Selection], object]) -> None:
    """Replace the handler. `obey` gets the request and what the reference would grant."""

    def handle(service: Service, request: Packet) -> None:
        assert isinstance(request, Selection)
        service.admit(request)
        period = max(request.period, service.options.min_period) if request.period else 0
        uids = sorted(service.link.declared_uids.intersection(request.uids))
        obey(service, request, Selection(period, tuple(uids)))

    parts.handlers[PacketType.PERIODIC_COUNTER_SELECTION] = handle


def _unchanged(request: Selection, granted: Selection) -> Selection:
    return granted


def change_selection(
    parts: Parts, *, echo: Change = _unchanged, sample: Change = _unchanged
) -> None:
    """Change what is echoed, what is sampled, or each in its own way."""

    def obey(service: Service, request: Selection, granted: Selection) -> None:
        service.capture.select(sample(request, granted))
        service.link.send(echo(request, granted))

    on_selection(parts, obey)


def change_grant(parts: Parts, change: Change) -> None:
    """Change what is granted. The echo and the samples still agree."""
    change_selection(parts, echo=change, sample=change)


def send_round(service: Service, selection: Selection) -> None:
    """Sample a selection once, now, and leave capture stopped."""
    service.capture.select(STOPPED)
    service.capture.select(selection)
    service.capture.poll(service.link)
    service.capture.select(STOPPED)
