"""The target's metadata and capabilities for the report, as one connection shows them."""

from pipeprof_conformance.judging.provenance import Capabilities, Metadata
from pipeprof_ref.wire import CounterClass

from .trace import TargetTrace


def metadata_of(trace: TargetTrace) -> Metadata:
    packet = trace.metadata[0].packet
    texts = (packet.info, packet.hardware_version, packet.software_version, packet.process_name)
    info, hardware, software, process = (each or "" for each in texts)
    return Metadata(info, hardware, software, process, str(packet.version))


def capabilities_of(trace: TargetTrace) -> Capabilities:
    has_messages = bool(len(trace.message_packets))
    return Capabilities(
        trace.stream.byte_order,
        trace.stream.dialect,
        trace.metadata[0].packet.max_body_length,
        # An old dialect's metadata doesn't tell.
        timeline=trace.has_timeline or has_messages or (None if trace.is_old else False),
        thread_id_size=next((e.packet.thread_id_size for e in trace.timeline_directories), None),
        period_floor_us=_floor(trace),
        **_directory_counts(trace),
    )


def _floor(trace: TargetTrace) -> int | None:
    for each in trace.exchanges:
        asked = each.command.selection and each.command.selection.period
        if asked and each.echo and asked < (each.echo.period or 0):
            return each.echo.period
    return None


def _directory_counts(trace: TargetTrace) -> dict[str, int]:
    if not trace.directories:
        return {}
    directory, counters = trace.directories[-1].packet, trace.counters.values()
    return {
        "counters": len(counters),
        "delta_counters": sum(e.counter_class == CounterClass.DELTA for e in counters),
        "absolute_counters": sum(e.counter_class == CounterClass.ABSOLUTE for e in counters),
        "per_core_counters": sum(each.max_uid > each.uid for each in counters),
        "devices": len(directory.devices),
        "counter_sets": len(directory.counter_sets),
    }
