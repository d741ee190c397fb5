"""Faults that show only under load, and are no loss: the bytes are wrong, whatever the load."""

from collections.abc import Callable
from dataclasses import replace

from pipeprof_ref.wire import (
    STATIC_GUID_BIT,
    Entity,
    Event,
    Frame,
    Message,
    PacketType,
    Relationship,
)

from .edits import change_messages
from .parts import Parts, bytes_of
from .registry import fault


def _set_reserved_bit(parts: Parts, packet_type: PacketType, when: Callable[[], object]) -> None:
    parts.filters[packet_type] = lambda frame: bytes_of(
        frame, type_word=frame.header.type_word | bool(when())
    )


@fault("T-FRAME-RESERVED")
def reserved_bit_in_a_burst(parts: Parts) -> None:
    """Sets a reserved header bit in its 150th echo."""
    echoes = parts.per_connection(list[None]())

    def is_due() -> bool:
        echoes.append(None)
        return len(echoes) == 150

    _set_reserved_bit(parts, PacketType.PERIODIC_COUNTER_SELECTION, is_due)


@fault("T-FRAME-RESERVED")
def reserved_bit_in_a_large_network(parts: Parts) -> None:
    """Sets a reserved header bit in its timeline messages while a large network is loaded."""
    _set_reserved_bit(
        parts,
        PacketType.TIMELINE_MESSAGES,
        lambda: any(len(each.layers) > 50 for each in parts.service.timeline.networks),
    )


@fault("T-FRAME-RESERVED")
def reserved_bit_for_a_slow_host(parts: Parts) -> None:
    """Sets a reserved header bit in its timeline messages once it has sent 400 KiB of them."""
    sent = parts.per_connection(list[int]())

    def flagged(frame: Frame) -> bytes:
        sent[:] = [sum(sent) + len(frame.body)]
        return bytes_of(frame, type_word=frame.header.type_word | (sent[0] > 400 * 1024))

    parts.filters[PacketType.TIMELINE_MESSAGES] = flagged


@fault("T-FRAME-RESERVED")
def reserved_bit_after_many_unloads(parts: Parts) -> None:
    """Sets a reserved header bit in its timeline messages after ten unloads that no host sampled."""

    def is_due() -> bool:
        counters = parts.service.counters
        return counters.value(counters.find("Network unloads").uid).read() >= 10

    _set_reserved_bit(parts, PacketType.TIMELINE_MESSAGES, is_due)


@fault("T-TL-GUID-UNIQUE")
def guids_wrap(parts: Parts) -> None:
    """Counts its GUIDs up to 1,000, and then starts again."""

    def wrapped(guid: int) -> int:
        return guid if guid >= STATIC_GUID_BIT else guid % 1000

    def reused(each: Message) -> Message:
        if isinstance(each, Relationship):
            each = replace(each, head=wrapped(each.head), tail=wrapped(each.tail))
        if isinstance(each, Entity | Event | Relationship):
            return replace(each, guid=wrapped(each.guid))
        return each

    change_messages(parts, reused)
