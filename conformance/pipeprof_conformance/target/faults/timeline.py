"""Faults in the form of the timeline, and in its graph."""

from dataclasses import replace

from pipeprof_ref import wire
from pipeprof_ref.target import GuidGenerator, TimelineRecorder
from pipeprof_ref.wire import (
    STATIC_GUID_BIT,
    WELL_KNOWN_LABELS,
    Event,
    Frame,
    Label,
    LinkType,
    Message,
    PacketType,
    Relationship,
)

from .edits import change_messages
from .parts import Parts, bytes_of
from .registry import fault


@fault("T-TL-DIRECTORY-FIRST")
def label_before_directory(parts: Parts) -> None:
    """Declares a label right after its counter directory, before any timeline directory."""
    label = wire.TimelineMessages((Label(parts.guids.of_label("name"), "name"),))
    parts.rewrite(wire.CounterDirectory, lambda directory: [directory, label])


@fault("T-TL-DIRECTORY-LENGTH")
def short_timeline_directory(parts: Parts) -> None:
    """Cuts its timeline directory 4 bytes short, as every release of Arm NN does."""
    parts.filters[PacketType.TIMELINE_DIRECTORY] = lambda frame: bytes_of(frame, frame.body[:-4])


@fault("T-TL-DECLARATIONS")
def declarations_disagree(parts: Parts) -> None:
    """Declares an event's arguments in another order than it sends them."""
    *others, event = wire.SPECIFIED_DECLARATIONS
    event = replace(event, argument_types="p@t", argument_names="eventGuid,timestamp,threadId")
    parts.rewrite(wire.TimelineDirectory, lambda old: replace(old, declarations=(*others, event)))


@fault("T-TL-LAYOUT")
def wrong_thread_id_size(parts: Parts) -> None:
    """Declares 8-byte thread ids, and sends 4-byte ones."""
    parts.rewrite(wire.TimelineDirectory, lambda old: replace(old, thread_id_size=8))


@fault("T-TL-LAYOUT")
def undeclared_message(parts: Parts) -> None:
    """Ends each packet of messages with one that its directory doesn't declare."""

    def extended(frame: Frame) -> bytes:
        return bytes_of(frame, frame.body + (9).to_bytes(4, frame.byte_order))

    parts.filters[PacketType.TIMELINE_MESSAGES] = extended


@fault("T-TL-LAYOUT")
def link_type_4(parts: Parts) -> None:
    """Gives a fifth link type to the link between a network and its pid."""
    pid = parts.guids.of_label("processId")

    def retype(each: Message) -> Message:
        is_pid = isinstance(each, Relationship) and each.attribute == pid
        return replace(each, link_type=4) if isinstance(each, Relationship) and is_pid else each

    change_messages(parts, retype)


@fault("T-TL-REFERENCES")
def undeclared_labels(parts: Parts) -> None:
    """Uses the labels of names, backends and pids without declaring them."""
    change_messages(
        parts, lambda m: None if isinstance(m, Label) and m.text not in WELL_KNOWN_LABELS else m
    )


@fault("T-TL-GUID-UNIQUE")
def colliding_labels(parts: Parts) -> None:
    """Hashes a label without its digits, so `layer0` and `layer1` share a GUID."""
    of_label = parts.guids.of_label
    parts.guids = GuidGenerator(
        label_hash=lambda text: of_label("".join("#" if c.isdigit() else c for c in text))
    )


@fault("T-TL-GUID-UNIQUE")
def links_share_guids(parts: Parts) -> None:
    """Gives each link of an event the event's own GUID."""

    def shared(each: Message) -> Message:
        if isinstance(each, Relationship) and each.link_type == LinkType.EXECUTION:
            return replace(each, guid=each.tail)
        return each

    change_messages(parts, shared)


@fault("T-TL-GUID-RANGE")
def entities_with_bit_63(parts: Parts) -> None:
    """Counts its entities, events and relationships up from 2^63."""
    parts.guids = GuidGenerator(first=STATIC_GUID_BIT)


@fault("T-TL-LIFETIME")
def events_count_down(parts: Parts) -> None:
    """Stamps events from a timer that counts down, so everything ends before it starts."""
    change_messages(
        parts, lambda m: replace(m, timestamp=2**48 - m.guid) if isinstance(m, Event) else m
    )


@fault("T-TL-ONE-PARENT")
def workloads_under_every_layer(parts: Parts) -> None:
    """On activation, puts every workload under every inner layer, as Arm NN does."""

    def report(timeline: TimelineRecorder) -> None:
        timeline.describe_networks()
        writer = timeline.writer()
        for network in timeline.networks:
            inner = {each.guid: each.workload for each in network.layers if each.workload}
            for layer in inner:
                for workload in inner.values():
                    writer.retain(layer, workload, "child")
        timeline.send(writer)

    parts.reporter = report
