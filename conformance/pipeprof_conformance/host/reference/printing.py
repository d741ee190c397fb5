"""The lines that `pipeprof host` prints for a packet. A target's texts are escaped in all."""

from collections.abc import Iterator

from pipeprof_conformance.support.text import plural, printable, quoted
from pipeprof_ref.wire import (
    CounterDirectory,
    Entity,
    Event,
    EventClass,
    Label,
    Message,
    Packet,
    PeriodicCounterCapture,
    PeriodicCounterSelection,
    PerJobCounterCapture,
    Relationship,
    StreamMetadata,
    TimelineMessages,
)


def driven_lines(packet: Packet) -> Iterator[str]:
    """Every line that the specification has for a driven host, the optional ones too."""
    match packet:
        case CounterDirectory():
            yield from _directory_lines(packet)
        case PeriodicCounterSelection(period):
            yield f"period {period or 0}"
        case PeriodicCounterCapture(time, samples):
            for uid, value in samples:
                yield f"sample {uid} {value}"
                yield f"sample-time {uid} {time}"
        case PerJobCounterCapture(time, job, samples, after):
            for uid, value in samples:
                yield f"sample {uid} {value}"
                yield f"job {job} {time} {uid} {value} {'after' if after else 'before'}"
        case TimelineMessages(messages):
            for message in messages:
                yield from _message_lines(message)


def _directory_lines(directory: CounterDirectory) -> Iterator[str]:
    for device in directory.devices:
        yield f"device {device.uid} {device.cores} {printable(device.name)}"
    for group in directory.counter_sets:
        yield f"counter-set {group.uid} {group.count} {printable(group.name)}"
    categories = {c.uid: each.name for each in directory.categories for c in each.counters}
    for uid, counter in directory.by_uid().items():
        yield f"counter {uid} {printable(counter.name)}"
        yield f"category {uid} {printable(categories[counter.uid])}"
        yield (
            f"traits {uid} {counter.device_uid} {counter.counter_set_uid} "
            f"{counter.counter_class:d} {counter.interpolation:d}"
        )
        yield f"multiplier {uid} {counter.multiplier}"
        if counter.units:
            yield f"units {uid} {printable(counter.units)}"


def _message_lines(message: Message) -> Iterator[str]:
    match message:
        case Relationship(link_type, guid, head, tail, attribute):
            yield f"link {guid} {link_type:d} {head} {tail} {attribute}"
        case Label(guid, text):
            yield f"label {guid} {printable(text)}"
        case Entity(guid):
            yield f"entity {guid}"
        case EventClass(guid, name_guid):
            yield f"event-class {guid} {name_guid}"
        case Event(time, thread_id, guid):
            yield f"event {guid} {time}"
            yield f"thread {guid} {thread_id}"


def echo_lines(packet: Packet) -> Iterator[str]:
    """The whole packet, with a line for each timeline message."""
    parts = packet.messages if isinstance(packet, TimelineMessages) else (packet,)
    return (printable(repr(part)) for part in parts)


def progress_lines(packet: Packet) -> Iterator[str]:
    """Only who has connected, what it has, and what it has agreed to."""
    match packet:
        case StreamMetadata(pid=pid, process_name=name, software_version=version):
            yield f"connected: {quoted(name or '')}, pid {pid}, {quoted(version or '')}"
        case CounterDirectory():
            yield f"declared: {plural(len(packet.by_uid()), 'counter')}"
        case PeriodicCounterSelection(period, uids) if packet.is_running:
            yield f"sampling: {plural(len(uids), 'counter')} every {period} microseconds"
        case PeriodicCounterSelection():
            yield "sampling: stopped"
