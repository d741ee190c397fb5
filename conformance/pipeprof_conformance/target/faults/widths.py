"""Faults that drop some bits of a command's field."""

from collections.abc import Callable
from dataclasses import replace

from pipeprof_ref import wire
from pipeprof_ref.target import Handler, Service
from pipeprof_ref.transport import ConnectionWrapper
from pipeprof_ref.wire import HEADER_SIZE, Frame, Header, Packet, PacketType

from .connections import read_with
from .edits import Selection
from .legal_forms import per_job_capture
from .parts import Parts
from .registry import fault, variant


def _mask_headers(parts: Parts, *, type_word: int = -1, length_word: int = -1) -> None:
    """Read only these bits of each command's header."""
    order = parts.options.byte_order

    class Masking(ConnectionWrapper):
        unread = b""
        body_left = 0

        def receive(self) -> bytes:
            taken = b""
            while not taken and (data := self.inner.receive()):
                self.unread += data
                while len(self.unread) >= (1 if self.body_left else HEADER_SIZE):
                    if size := min(self.body_left, len(self.unread)):
                        taken += self.unread[:size]
                        self.body_left -= size
                    else:
                        old, size = Header.read(self.unread, order), HEADER_SIZE
                        new = Header(old.type_word & type_word, old.length_word & length_word)
                        taken += new.to_bytes(order)
                        self.body_left = new.body_length
                    self.unread = self.unread[size:]
            return taken

    parts.wrap(Masking)


def _misread_selections(parts: Parts, change: Callable[[Selection], Selection]) -> None:
    def select(service: Service, packet: Packet, obey: Handler) -> None:
        assert isinstance(packet, Selection)
        obey(service, change(packet))

    parts.around(PacketType.PERIODIC_COUNTER_SELECTION, select)


@fault("T-READ-UNKNOWN")
def id_in_8_bits(parts: Parts) -> None:
    """Reads only the low 8 bits of a packet's id."""
    _mask_headers(parts, type_word=~0x0300_0000)


@fault("T-READ-UNKNOWN")
def family_in_5_bits(parts: Parts) -> None:
    """Drops bit 31 of the type word."""
    _mask_headers(parts, type_word=0x7FFF_FFFF)


@fault("T-READ-OVERSIZE")
def length_in_31_bits(parts: Parts) -> None:
    """Drops bit 31 of the length word, and so echoes a selection that never came whole."""
    _mask_headers(parts, length_word=0x7FFF_FFFF)


@fault("T-READ-LONG")
def length_without_bit_16(parts: Parts) -> None:
    """Loses bit 16 of the length word, and takes the rest of such a body for commands."""
    _mask_headers(parts, length_word=~0x1_0000)


@fault("T-READ-LONG")
def room_for_64_kib(parts: Parts) -> None:
    """Hangs up on a body of more than 64 KiB."""

    def read(frames: list[Frame], start: int) -> list[Frame]:
        if any(len(each.body) > 1 << 16 for each in frames):
            raise ConnectionAbortedError("the body is too long")
        return frames

    read_with(parts, read)


@fault("T-READ-MALFORMED")
def aborts_on_reserved_bits(parts: Parts) -> None:
    """Aborts at a command whose reserved bits are not zero."""

    def read(frames: list[Frame], start: int) -> list[Frame]:
        if any(each.header.has_reserved_bits for each in frames):
            parts.crash()
        return frames

    read_with(parts, read)


@variant
def skips_reserved_bits(parts: Parts) -> None:
    """Compares the whole type word, and so skips a command whose reserved bits are not zero."""
    read_with(parts, lambda frames, start: [e for e in frames if not e.header.has_reserved_bits])


@fault("T-SEL-PERIOD")
def period_in_31_bits(parts: Parts) -> None:
    """Drops bit 31 of the period."""
    _misread_selections(parts, lambda old: replace(old, period=old.period and old.period % 2**31))


@fault("T-SEL-FILTER")
def uids_in_8_bits(parts: Parts) -> None:
    """Reads only the low byte of each selected uid."""
    _misread_selections(parts, lambda old: replace(old, uids=tuple(u % 256 for u in old.uids)))


@fault("T-SEL-FILTER")
def first_256_uids(parts: Parts) -> None:
    """Looks at only the first 256 uids of a selection."""
    _misread_selections(parts, lambda old: replace(old, uids=old.uids[:256]))


@fault("T-SEL-PER-JOB")
def object_id_in_32_bits(parts: Parts) -> None:
    """Answers a per-job selection with the low half of its object id."""
    per_job_capture(parts)

    def select(service: Service, packet: Packet, obey: Handler) -> None:
        assert isinstance(packet, wire.PerJobCounterSelection)
        obey(service, replace(packet, object_id=packet.object_id and packet.object_id % 2**32))

    parts.around(PacketType.PER_JOB_COUNTER_SELECTION, select)
