"""Opens captures and transcripts, and says what a file looks like when it is neither."""

import codecs
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from pipeprof_conformance.model.requirements import Role
from pipeprof_conformance.support.errors import UsageError
from pipeprof_conformance.support.files import read_file
from pipeprof_ref.stream import Bytes, likely_byte_order
from pipeprof_ref.wire import (
    HEADER_SIZE,
    HOST_PACKET_TYPES,
    TARGET_PACKET_TYPES,
    ByteOrder,
    Header,
    PacketType,
    byte_order_of,
)

from .direction import Direction
from .file_bytes import FileBytes, open_bytes
from .folders import folder_of
from .long_transcript import read_long_transcript
from .transcript import FORMAT, Transcript

_LONGEST_SETTING = 64 * 1024
_HOW_TO_RECORD = (
    "A capture is the target's packets end to end, as `pipeprof record -o FILE -- COMMAND` "
    "or Arm NN's m_OutgoingCaptureFile writes them."
)


def is_transcript(data: Bytes) -> bool:
    """Whether the file starts with a JSON object that names the format, among keys in any order."""
    start = data[:_LONGEST_SETTING].removeprefix(codecs.BOM_UTF8).lstrip()
    return start.startswith(b"{") and f'"{FORMAT}"'.encode() in start


def parse_transcript(data: Bytes, path: Path) -> Transcript:
    if isinstance(data, FileBytes):
        return read_long_transcript(data, str(path))
    return Transcript.parse(data[:], str(path))


def sender_of(data: Bytes, path: Path) -> Role:
    """Which end wrote this capture. Raises UsageError if the data isn't a capture."""
    if not data:
        raise UsageError(
            f"{path} is empty. Nothing was recorded: was profiling enabled, and did a host "
            f"acknowledge the target?\n{_HOW_TO_RECORD}"
        )
    if byte_order_of(data[: HEADER_SIZE + 4]):
        return "target"
    headers = list(islice(_headers(data, likely_byte_order(data)), 50))
    types = {header.packet_type for header in headers}
    starts_with_a_command = headers and headers[0].packet_type in HOST_PACKET_TYPES
    if starts_with_a_command and types <= HOST_PACKET_TYPES | {None}:
        return "host"
    if headers and headers[0].packet_type is PacketType.STREAM_METADATA:
        if headers[0].body_length >= 40:  # Only its magic number is wrong.
            return "target"
    elif any(each.packet_type in TARGET_PACKET_TYPES and each.body_length for each in headers[:2]):
        return "target"
    raise UsageError(f"{path} is no capture: {_why_no_capture(data)}.\n{_HOW_TO_RECORD}")


def load_transcript(path: Path, host_path: Path | None = None) -> Transcript:
    """Load a saved transcript, or make a transcript from a target's capture and its host's."""
    if folder_of(path):
        raise UsageError(
            f"{path} stands for a capture folder of gatord's, which keeps neither a host's "
            "commands nor all that a target sent"
        )
    data = open_bytes(path)
    if is_transcript(data):
        if host_path:
            raise UsageError(f"{path} is a transcript, with both directions: leave out --host-file")
        return parse_transcript(data, path)
    if sender_of(data, path) == "host":
        raise UsageError(
            f"{path} looks like a host's capture: it holds only commands. Give the target's capture "
            f"instead. To judge the two together: pipeprof check TARGET-FILE --host-file {path}"
        )
    host = read_file(host_path) if host_path else None
    if host_path and host:
        orders = _command_orders(host)
        if is_transcript(host) or not (orders or sender_of(host, host_path) == "host"):
            raise UsageError(f"--host-file {host_path} holds what a target sent, not its host")
        # A host that answers in the wrong byte order gets nothing but metadata from its target.
        order = likely_byte_order(data)
        sent = {header.packet_type for header in islice(_headers(data, order), 50)}
        if PacketType.COUNTER_DIRECTORY in sent and orders and order not in orders:
            raise UsageError(f"{host_path} and {path} differ in byte order, so they are no pair")
    return Transcript.of_capture(data, host)


def _command_orders(data: bytes) -> set[ByteOrder]:
    """The byte orders in which the data starts with commands, even those of a faulty host."""
    orders: tuple[ByteOrder, ...] = ("little", "big")
    if len(data) < HEADER_SIZE or byte_order_of(data):
        return set()
    return {
        order
        for order in orders
        if Header.read(data, order).packet_type in HOST_PACKET_TYPES - TARGET_PACKET_TYPES
        or any(e.packet_type is PacketType.CONNECTION_ACK for e in islice(_headers(data, order), 5))
    }


def load_target_bytes(path: Path) -> bytes:
    """The target's bytes, from its capture or from a transcript's first connection."""
    transcript = load_transcript(path)
    first = next(iter(transcript.connections()), 0)
    return Direction(transcript, "target", first).data[:]


def _headers(data: Bytes, byte_order: ByteOrder) -> Iterator[Header]:
    """The headers of the whole packets at the start."""
    offset = 0
    while offset + HEADER_SIZE <= len(data):
        header = Header.read(data[offset : offset + HEADER_SIZE], byte_order)
        offset += header.size + header.body_length
        if offset > len(data) or header.has_reserved_bits:
            return
        yield header


def _why_no_capture(data: Bytes) -> str:
    start = data[:512]
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "it looks like UTF-16 text"
    if not start.translate(None, bytes(range(32, 256)) + b"\t\r\n") and b"\xff" not in start:
        kind = "JSON text, and not a transcript" if start.lstrip()[:1] in b"{[" else "text"
        return f"it looks like {kind}"
    if len(data) < HEADER_SIZE + 4:
        return f"it has only {len(data)} bytes, which is less than the start of any"
    if not any(start):
        return "it starts with nothing but zeros"
    if start.startswith(b"\x1f\x8b"):
        return "it looks gzip-compressed, so unpack it first"
    return f"it starts with {start[:12].hex(' ')}, which is no packet"
