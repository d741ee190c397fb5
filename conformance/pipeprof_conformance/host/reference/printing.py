"""The lines that `pipeprof host` prints for a packet. A target's texts are escaped in all."""

from collections.abc import Iterator

from pipeprof_conformance.support.text import plural, printable, quoted
from pipeprof_ref.wire import (
    CounterDirectory,
    Event,
    Label,
    Packet,
    PeriodicCounterCapture,
    PeriodicCounterSelection,
    PerJobCounterCapture,
    StreamMetadata,
    TimelineMessages,
)


def driven_lines(packet: Packet) -> Iterator[str]:
    """What a driven host must show that it has decoded."""
    match packet:
        case CounterDirectory():
            for uid, counter in packet.by_uid().items():
                yield f"counter {uid} {printable(counter.name)}"
        case PeriodicCounterCapture() | PerJobCounterCapture():
            for uid, value in packet.samples:
                yield f"sample {uid} {value}"
        case TimelineMessages(messages):
            for message in messages:
                if isinstance(message, Label):
                    yield f"label {message.guid} {printable(message.text)}"
                elif isinstance(message, Event):
                    yield f"event {message.guid} {message.timestamp}"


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
