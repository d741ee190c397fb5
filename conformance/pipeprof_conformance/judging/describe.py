"""Describes a packet in one line of text."""

from pipeprof_conformance.support.text import numbers, plural, quoted
from pipeprof_ref import wire


def describe(packet: wire.Packet) -> str:
    """A packet's content, without the name of its type."""
    match packet:
        case wire.StreamMetadata():
            return (
                f"version {packet.version}, pid {packet.pid}, "
                f"{quoted(packet.software_version or '')} in {quoted(packet.process_name or '')}"
            )
        case wire.CounterDirectory():
            return (
                f"{plural(len(packet.counters), 'counter')}, "
                f"{plural(len(packet.devices), 'device')}, {plural(len(packet.counter_sets), 'set')}"
            )
        case wire.PeriodicCounterSelection(None) | wire.PerJobCounterSelection(None):
            return "empty"
        case wire.PeriodicCounterSelection(period, uids):
            return f"period {period} µs, uids {numbers(uids)}"
        case wire.PerJobCounterSelection(object_id, uids):
            return f"object {object_id}, uids {numbers(uids)}"
        case wire.PeriodicCounterCapture() | wire.PerJobCounterCapture():
            samples = [f"{uid}={value}" for uid, value in packet.samples]
            return f"at {packet.timestamp} ns, {numbers(samples)}"
        case wire.TimelineDirectory():
            short = f", {packet.missing_bytes} bytes short" if packet.missing_bytes else ""
            declarations = plural(len(packet.declarations), "declaration")
            return f"{declarations}, {packet.thread_id_size}-byte thread ids{short}"
        case wire.TimelineMessages(messages):
            return plural(len(messages), "message")
        case wire.RawPacket(body=body):
            return plural(len(body), "byte")
    return ""


def describe_frame(frame: wire.Frame, directory: wire.TimelineDirectory | None = None) -> str:
    """A packet's type and content, or why its body can't be read."""
    try:
        content = describe(wire.decode(frame, directory))
    except wire.ProtocolError as error:
        content = f"malformed: {error}"
    return f"{frame.header.label}: {content}" if content else frame.header.label


def field_value(field: wire.Field) -> str:
    """The value of an annotated field, as people read it."""
    if isinstance(field.value, bytes):
        text = field.value.rstrip(b"\0")
        return quoted(text.decode("latin-1")) if field.name and text else ""
    is_bits = field.name.endswith(("word", "magic")) or field.value >= 1 << 63
    return f"{field.value:#x}" if is_bits and isinstance(field.value, int) else str(field.value)
