"""The things that can be done to a target. Cases, the search and saved failures all use these.

A script starts once the target has connected, so its first step is usually `send(Ack())`.
"""

from typing import Annotated, Literal, TypeAlias

import msgspec

from pipeprof_conformance.harness.steps import Repetition, StoredStep
from pipeprof_conformance.support.text import numbers, plural
from pipeprof_ref import wire

__all__ = [
    "Ack",
    "Activate",
    "Await",
    "Barrier",
    "Deactivate",
    "Do",
    "KeepSilent",
    "PerJob",
    "Raw",
    "Repeat",
    "Request",
    "Select",
    "Send",
    "SendPart",
    "Step",
    "Tell",
    "Wait",
    "send",
]


class _StoredCommand(
    msgspec.Struct, frozen=True, tag_field="command", omit_defaults=True, forbid_unknown_fields=True
):
    def __str__(self) -> str:
        return str(self.__struct_config__.tag)


class Ack(_StoredCommand, frozen=True, tag="ack"):
    """The command connection_ack."""


class Request(_StoredCommand, frozen=True, tag="request"):
    """The command request_counter_directory."""


class Activate(_StoredCommand, frozen=True, tag="activate"):
    """The command activate_timeline."""


class Deactivate(_StoredCommand, frozen=True, tag="deactivate"):
    """The command deactivate_timeline."""


class Select(_StoredCommand, frozen=True, tag="select"):
    """The command periodic_counter_selection."""

    period: int | None = None
    """In microseconds. None for an empty body."""
    uids: tuple[int, ...] = ()

    def __str__(self) -> str:
        if self.period is None:
            return "an empty selection"
        return f"select {numbers(self.uids)} every {self.period} µs"


class PerJob(_StoredCommand, frozen=True, tag="perjob"):
    """The command per_job_counter_selection. With no object id, its body is empty."""

    object_id: int | None = None
    uids: tuple[int, ...] = ()

    def __str__(self) -> str:
        if self.object_id is None:
            return "an empty per-job selection"
        return f"select {numbers(self.uids)} for job {self.object_id}"


class Raw(_StoredCommand, frozen=True, tag="raw"):
    """An unknown packet, or a known one with a body of the wrong size or with reserved bits set."""

    family: int
    packet_id: int
    length: int = 0
    """The length of the body."""
    fill: int = 0
    """Each byte of the body. A target that doesn't skip the body can read zeros as empty packets."""
    reserved: int = 0
    """Bits 0-15 of its type word."""

    @property
    def is_known(self) -> bool:
        return self.family << 10 | self.packet_id in wire.HOST_PACKET_TYPES

    def __str__(self) -> str:
        kind = "a malformed" if self.is_known else "an unknown"
        bits = f", with the reserved bits {self.reserved:#06x}" if self.reserved else ""
        return f"{kind} {self.family}/{self.packet_id} of {plural(self.length, 'byte')}{bits}"


Command: TypeAlias = Ack | Request | Activate | Deactivate | Select | PerJob | Raw


class Send(StoredStep, frozen=True, tag="send"):
    """Write commands, and wait for the counter directories and echoes that they are owed."""

    commands: tuple[Command, ...]
    cuts: tuple[int, ...] = ()
    """The byte offsets at which the write is split."""
    gap_ms: int = 40

    def __str__(self) -> str:
        if len(self.commands) > 5:
            return f"send {len(self.commands)} commands in one write, first {self.commands[0]}"
        how = " in one write" if len(self.commands) > 1 else ""
        how = f", split before the bytes {numbers(self.cuts)}" if self.cuts else how
        return f"send {'; '.join(map(str, self.commands))}{how}"


class SendPart(StoredStep, frozen=True, tag="part"):
    """Write only the start of a command. The rest goes with the next write."""

    command: Command
    length: Annotated[int, msgspec.Meta(ge=1)]

    def __str__(self) -> str:
        return f"send only the first {plural(self.length, 'byte')} of {self.command}"


class Barrier(StoredStep, frozen=True, tag="barrier"):
    """Wait until every earlier command has had its effect, by sending one that has a reply."""

    by: Literal["selection", "request"] = "selection"

    def __str__(self) -> str:
        how = "repeat the selection" if self.by == "selection" else "request the directory"
        return f"{how}, and wait for the answer"


class Await(StoredStep, frozen=True, tag="await"):
    """Wait until something has come from the target."""

    what: Literal["metadata", "samples", "answers", "silence", "connections", "everything"]
    """`samples` of every selected counter, `answers` to all adapter lines, `silence` for so many
    of the intervals at which the metadata was repeated, so many `connections` at once, or
    `everything` that is due, until it has come or is late."""
    count: int = 1

    def __str__(self) -> str:
        return (
            "wait for "
            + {
                "metadata": plural(self.count, "metadata packet"),
                "samples": f"{plural(self.count, 'sample')} of each selected counter",
                "connections": plural(self.count, "connection"),
                "everything": "everything that is due",
                "answers": "the adapter's answers",
                "silence": f"longer than {self.count} repeats of the metadata would take",
            }[self.what]
        )


class Wait(StoredStep, frozen=True, tag="wait"):
    """Let time pass."""

    ms: int
    scaled: bool = False
    """Whether --time-scale stretches it."""

    def __str__(self) -> str:
        return f"wait {self.ms} ms"


class KeepSilent(StoredStep, frozen=True, tag="silence"):
    """Send nothing until this long after our last write."""

    ms: int

    def __str__(self) -> str:
        return f"keep silent for {self.ms:,} ms"


class Tell(StoredStep, frozen=True, tag="act"):
    """Give the adapter a line."""

    line: str
    then: Literal["need", "try", "go_on"] = "need"
    """Wait for `ok`, wait for any answer, or don't wait."""

    def __str__(self) -> str:
        return f"tell the adapter `{self.line}`"


class Do(StoredStep, frozen=True, tag="do"):
    """Do something to the connection, or to the adapter's standard input."""

    what: Literal[
        "stop reading",
        "read again",
        "read slowly",
        "refuse connections",
        "announce 64 MiB",
        "announce 2 GiB",
        "announce 4 GiB",
        "hang up",
        "shut the reading side",
        "shut the writing side",
        "send half a command",
        "send the rest",
        "accept a new connection",
        "accept a new connection if one comes",
        "end the adapter's input",
    ]

    def __str__(self) -> str:
        return self.what


class Repeat(Repetition, frozen=True, tag="repeat"):
    """Do some steps so many times, or as often as fits `within_ms`."""

    steps: "tuple[Step, ...]"


Step: TypeAlias = Send | SendPart | Barrier | Await | Wait | KeepSilent | Tell | Do | Repeat
"""Any step for a target."""

SETTLE, EXIT = Await("everything"), Do("end the adapter's input")
HALF_A_SELECTION = SendPart(Select(1, (0,) * 6), 12)
"""What `Do("send half a command")` sends."""


def send(*commands: Command) -> Send:
    """The step that writes these commands together."""
    return Send(commands)


def packet_of(command: Command) -> wire.Packet:
    match command:
        case Ack():
            return wire.ConnectionAck()
        case Request():
            return wire.RequestCounterDirectory()
        case Activate():
            return wire.ActivateTimeline()
        case Deactivate():
            return wire.DeactivateTimeline()
        case Select(period, uids):
            return wire.PeriodicCounterSelection(period, uids)
        case PerJob(object_id, uids):
            return wire.PerJobCounterSelection(object_id, uids)
        case Raw(family, packet_id, length, fill):
            body = bytes([fill & 0xFF]) * min(length, wire.MAX_BODY_LENGTH)
            return wire.RawPacket(family, packet_id, body)


def encoded(command: Command, byte_order: wire.ByteOrder) -> bytes:
    """The command's header and body."""
    data = wire.encode(packet_of(command), byte_order)
    reserved = command.reserved & 0xFFFF if isinstance(command, Raw) else 0
    return (int.from_bytes(data[:4], byte_order) | reserved).to_bytes(4, byte_order) + data[4:]
