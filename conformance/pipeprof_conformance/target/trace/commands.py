"""The host's bytes, as the commands of the behaviour model."""

from collections import Counter
from collections.abc import Container
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

from pipeprof_conformance.judging.describe import describe_frame
from pipeprof_conformance.judging.direction import Direction
from pipeprof_conformance.model.behaviour import CommandKind
from pipeprof_conformance.model.commands import classify
from pipeprof_ref import wire


@dataclass(frozen=True, slots=True)
class SentCommand:
    """One packet from the host, with when and how it was written."""

    frame: wire.Frame
    kind: CommandKind
    meant: CommandKind
    """The kind that a malformed command has if the target obeys it. Otherwise the same as `kind`."""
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
) -> list[SentCommand]:
    frames: list[wire.Frame] = []
    with suppress(wire.LimitExceeded):  # An oversize header, after which nothing is a command.
        frames.extend(wire.Framer(byte_order).feed(host.data[:]))
    per_write = Counter(host.write_of(frame.end - 1) for frame in frames)
    commands = []
    for frame in frames:
        packet = _packet_in(frame.header, frame.body, byte_order)
        kind, meant = classify(packet, declared, has_timeline=has_timeline)
        selection = packet if isinstance(packet, wire.PeriodicCounterSelection) else None
        write = host.write_of(frame.end - 1)
        is_split = host.write_of(frame.offset) != write
        sent = host.times[write]
        commands.append(
            SentCommand(frame, kind, meant, selection, sent, is_split, write, per_write[write])
        )
    return commands


@lru_cache(maxsize=256)  # The same commands come again and again, and some are slow to parse.
def _packet_in(header: wire.Header, body: bytes, byte_order: wire.ByteOrder) -> wire.Packet:
    """The command, or a RawPacket if it is unknown or malformed."""
    with suppress(wire.MalformedPacket):
        if header.packet_type in wire.HOST_PACKET_TYPES and not header.has_reserved_bits:
            return wire.decode(wire.Frame(header, body, byte_order))
    return wire.RawPacket(header.family, header.packet_id, body)
