"""The host's bytes, as the commands of the behaviour model."""

from collections import Counter
from collections.abc import Container
from contextlib import suppress
from dataclasses import dataclass

from pipeprof_conformance.judging.describe import describe_frame
from pipeprof_conformance.judging.direction import Direction
from pipeprof_conformance.model.behaviour import CommandKind
from pipeprof_ref import wire
from pipeprof_ref.wire import PacketType

_KINDS: dict[PacketType | None, CommandKind] = {
    PacketType.CONNECTION_ACK: "ack",
    PacketType.REQUEST_COUNTER_DIRECTORY: "request",
    PacketType.PERIODIC_COUNTER_SELECTION: "select",
    PacketType.PER_JOB_COUNTER_SELECTION: "per_job",
    PacketType.ACTIVATE_TIMELINE: "activate",
    PacketType.DEACTIVATE_TIMELINE: "deactivate",
}


@dataclass(frozen=True)
class Command:
    frame: wire.Frame
    kind: CommandKind
    meant: CommandKind
    """What a malformed command amounts to if the target obeys it."""
    selection: wire.PeriodicCounterSelection | None
    sent: int
    """When its last byte was written."""
    is_split: bool
    write: int
    """The number of the write that it ended in."""
    together: int
    """How many commands ended in that write."""

    def __str__(self) -> str:
        label, _, content = describe_frame(self.frame).partition(": ")
        return f"{label} ({content})" if content else label


def read_commands(
    host: Direction, byte_order: wire.ByteOrder, declared: Container[int], has_timeline: bool
) -> list[Command]:
    frames: list[wire.Frame] = []
    with suppress(wire.LimitExceeded):  # An oversize header, after which nothing is a command.
        frames.extend(wire.Framer(byte_order).feed(host.data))
    per_write = Counter(host.write_of(frame.end - 1) for frame in frames)
    commands = []
    for frame in frames:
        kind = meant = _KINDS.get(frame.header.packet_type, "unknown")
        selection = None
        if kind in ("activate", "deactivate") and not has_timeline:
            kind = meant = "unknown"
        if kind != "unknown":
            try:
                packet = wire.decode(frame)
            except wire.MalformedPacket:
                kind = "malformed"
            else:
                if isinstance(packet, wire.PeriodicCounterSelection):
                    selection = packet
                    runs = packet.period and any(uid in declared for uid in packet.uids)
                    kind = meant = "select" if runs else "stop"
        write = host.write_of(frame.end - 1)
        is_split = host.write_of(frame.offset) != write
        sent = host.times[write]
        commands.append(
            Command(frame, kind, meant, selection, sent, is_split, write, per_write[write])
        )
    return commands
