"""Sorts the packets that a host can send into the commands of the behaviour model."""

from collections.abc import Container

from pipeprof_ref import wire
from pipeprof_ref.wire import PacketType

from .behaviour import CommandKind

_BY_CLASS: dict[type, CommandKind] = {
    wire.ConnectionAck: "ack",
    wire.RequestCounterDirectory: "request",
    wire.PeriodicCounterSelection: "select",
    wire.PerJobCounterSelection: "per_job",
    wire.ActivateTimeline: "activate",
    wire.DeactivateTimeline: "deactivate",
}
_BY_TYPE: dict[int, CommandKind] = {
    PacketType.CONNECTION_ACK: "ack",
    PacketType.REQUEST_COUNTER_DIRECTORY: "request",
    PacketType.PERIODIC_COUNTER_SELECTION: "select",
    PacketType.PER_JOB_COUNTER_SELECTION: "per_job",
    PacketType.ACTIVATE_TIMELINE: "activate",
    PacketType.DEACTIVATE_TIMELINE: "deactivate",
}


def classify(
    packet: wire.Packet, declared: Container[int], *, has_timeline: bool
) -> tuple[CommandKind, CommandKind]:
    """The model's command for a packet to a target with the `declared` uids, and the intended command.

    The two differ only for a malformed command, which a target may obey as it was meant. Such a
    command is given as a RawPacket.
    """
    is_raw = isinstance(packet, wire.RawPacket)
    if isinstance(packet, wire.RawPacket):
        meant = _BY_TYPE.get(packet.family << 10 | packet.packet_id, "unknown")
    else:
        meant = _BY_CLASS[type(packet)]
    if meant == "unknown" or (meant in ("activate", "deactivate") and not has_timeline):
        return "unknown", "unknown"
    if isinstance(packet, wire.PeriodicCounterSelection):
        is_running = packet.period and any(uid in declared for uid in packet.uids)
        meant = "select" if is_running else "stop"
    return "malformed" if is_raw else meant, meant
