"""Decodes a host's bytes into commands, up to the first malformed command."""

from dataclasses import dataclass

from pipeprof_conformance.judging.direction import Direction
from pipeprof_conformance.judging.observations import Breach, kind_name
from pipeprof_ref import wire

_SELECTIONS = (wire.PeriodicCounterSelection, wire.PerJobCounterSelection)


@dataclass(frozen=True, slots=True)
class HostCommand:
    frame: wire.Frame
    packet: wire.Packet
    arrived: int
    """When its first byte came."""
    pieces: int
    """How many reads it took."""

    @property
    def uids(self) -> tuple[int, ...]:
        return self.packet.uids if isinstance(self.packet, _SELECTIONS) else ()


def is_command(header: wire.Header) -> bool:
    return header.packet_type in wire.HOST_PACKET_TYPES and not header.has_reserved_bits


class Commands(list[HostCommand]):
    def __init__(self, host: Direction, byte_order: wire.ByteOrder) -> None:
        self.end = 0
        """Where the well-formed commands stop."""
        self.flaw: Breach | None = None
        self.is_swapped = False
        """Whether the flaw is a header in the other byte order."""
        data = host.data[:]
        decoded: dict[tuple[int, bytes], wire.Packet] = {}  # A host repeats itself.
        while len(data) - self.end >= wire.HEADER_SIZE:
            header = wire.Header.read(data, byte_order, self.end)
            start = self.end + wire.HEADER_SIZE
            if not is_command(header) or header.body_length > wire.MAX_BODY_LENGTH:
                self._refuse(header, data, byte_order)
                return
            if len(data) < start + header.body_length:
                return
            body = data[start : start + header.body_length]
            frame = wire.Frame(header, body, byte_order, self.end)
            try:
                if (key := (header.type_word, frame.body)) not in decoded:
                    decoded[key] = wire.decode(frame)
            except wire.MalformedPacket as error:
                text = f"its {header.label} is malformed: {error}"
                self.flaw = Breach(text, self.end, kind=kind_name("malformed", header.label))
                return
            pieces = host.write_of(frame.end - 1) - host.write_of(frame.offset) + 1
            self.append(HostCommand(frame, decoded[key], host.time_of(frame.offset), pieces))
            self.end = frame.end

    def _refuse(self, header: wire.Header, data: bytes, byte_order: wire.ByteOrder) -> None:
        other: wire.ByteOrder = "big" if byte_order == "little" else "little"
        swapped = wire.Header.read(data, other, self.end)
        if is_command(swapped):
            self.is_swapped = True
            kind = "swapped-header"
            text = (
                f"expected {byte_order}-endian commands, and got a {other}-endian {swapped.label}"
            )
        elif header.packet_type not in wire.HOST_PACKET_TYPES:
            kind, text = "no-command", f"it sent {header.label}, which no host may send"
        elif header.has_reserved_bits:
            kind = "reserved-bits"
            text = f"its {header.label} has reserved bits set: {header.type_word:#010x}"
        else:
            kind, text = "too-long", f"its {header.label} announces {header.body_length:,} bytes"
        self.flaw = Breach(text, self.end, kind=kind)
