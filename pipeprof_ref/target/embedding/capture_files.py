"""Capture files, and file-only mode, in which an in-process stand-in replaces the host."""

import os
import stat
from contextlib import suppress
from pathlib import Path

from pipeprof_ref import wire
from pipeprof_ref.transport import Connection, Connector, RecordingConnection

from ..protocol.log import ProblemLog
from .options import Options

_owners: dict[Path, int] = {}
"""For each capture file, the pid of the process that opened it, or named it before a fork."""


def open_connection(options: Options, connect: Connector, earlier_hosts: int) -> Connection:
    """The connection that `options` ask for. Raises OSError if no host is there."""
    paths = _capture_files(options)
    connection = _LocalHost(options) if options.file_only else connect()
    if not any(paths):
        return connection
    outgoing, incoming = (path and _own_file(path, earlier_hosts) for path in paths)
    return RecordingConnection(connection, outgoing, incoming)


def leave_to_the_parent(options: Options, connection: Connection | None) -> None:
    """In a forked child, keep off the parent's capture files, and let go of its connection."""
    for path in filter(None, _capture_files(options)):
        _owners.setdefault(path.absolute(), os.getppid())
    if isinstance(connection, RecordingConnection):
        connection.stop_recording()
    if connection and (descriptor := connection.fileno()) is not None:
        # `close` would shut the socket down for the parent too. So the child's descriptor is
        # pointed at /dev/null, where it stays valid for the connection that still refers to it.
        with suppress(OSError), Path(os.devnull).open("rb") as nothing:
            if stat.S_ISSOCK(os.fstat(descriptor).st_mode):
                os.dup2(nothing.fileno(), descriptor, inheritable=False)


def _capture_files(options: Options) -> list[Path | None]:
    names = (options.outgoing_capture_file, options.incoming_capture_file)
    return [Path(os.fsdecode(name)) if name else None for name in names]


def _own_file(path: Path, earlier_hosts: int) -> Path:
    """A capture file holds one connection, so each child and each later host gets its own."""
    pid = os.getpid()
    process = "" if _owners.setdefault(path.absolute(), pid) == pid else f".pid{pid}"
    host = f".{earlier_hosts + 1}" if earlier_hosts else ""
    return Path(f"{path}{process}{host}")


class _LocalHost(Connection):
    """Acknowledges, selects all counters if there is a period, and feeds the local handlers."""

    def __init__(self, options: Options) -> None:
        self._options = options
        self._framer = wire.Framer(options.byte_order)
        self._decoder = wire.Decoder()
        self._commands = wire.encode(wire.ConnectionAck(), options.byte_order)
        self._problems = ProblemLog()

    def receive(self) -> bytes:
        commands, self._commands = self._commands, b""
        return commands

    def send(self, data: bytes) -> int:
        handlers, period = self._options.local_packet_handlers, self._options.capture_period
        for frame in self._framer.feed(data):
            if not handlers and frame.header.packet_type is not wire.PacketType.COUNTER_DIRECTORY:
                continue
            packet = self._decoder.decode(frame)
            if isinstance(packet, wire.CounterDirectory) and period:
                selection = wire.PeriodicCounterSelection(period, tuple(packet.by_uid()))
                self._commands += wire.encode(selection, self._options.byte_order)
            for number, handler in enumerate(handlers):
                with self._problems.log_exceptions(f"local packet handler {number}"):
                    handler(packet)
        return len(data)

    def deadline(self) -> int | None:
        return 0 if self._commands else None

    def close(self) -> None:
        self._commands = b""
