"""Capture files, and file-only mode, in which an in-process stand-in replaces the host."""

import os
import stat
from contextlib import suppress
from pathlib import Path

from pipeprof_ref.transport import Connection, Connector, RecordingConnection
from pipeprof_ref.wire import (
    ConnectionAck,
    CounterDirectory,
    Decoder,
    Framer,
    PacketType,
    PeriodicCounterSelection,
    encode,
)

from ..protocol.log import Troubles
from ..protocol.options import Options

_parents_files: set[Path] = set()
"""In a forked child, the capture files of the services that it inherited."""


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
    _parents_files.update(path.absolute() for path in _capture_files(options) if path)
    if isinstance(connection, RecordingConnection):
        connection.stop_recording()
    if connection and (descriptor := connection.fileno()) is not None:
        # `close` would shut the socket down for the parent too. So the descriptor, which the
        # connection still takes for its own, is pointed at nothing.
        with suppress(OSError), Path(os.devnull).open("rb") as nothing:
            if stat.S_ISSOCK(os.fstat(descriptor).st_mode):
                os.dup2(nothing.fileno(), descriptor, inheritable=False)


def _capture_files(options: Options) -> list[Path | None]:
    names = (options.outgoing_capture_file, options.incoming_capture_file)
    return [Path(os.fsdecode(name)) if name else None for name in names]


def _own_file(path: Path, earlier_hosts: int) -> Path:
    """A capture file holds one connection, so each child and each later host gets its own."""
    process = f".pid{os.getpid()}" if _parents_files and path.absolute() in _parents_files else ""
    host = f".{earlier_hosts + 1}" if earlier_hosts else ""
    return Path(f"{path}{process}{host}")


class _LocalHost(Connection):
    """Acknowledges, selects all counters if there is a period, and feeds the local handlers."""

    def __init__(self, options: Options) -> None:
        self._options = options
        self._framer = Framer(options.byte_order)
        self._decoder = Decoder()
        self._commands = encode(ConnectionAck(), options.byte_order)
        self._troubles = Troubles()

    def receive(self) -> bytes:
        commands, self._commands = self._commands, b""
        return commands

    def send(self, data: bytes) -> int:
        handlers, period = self._options.local_packet_handlers, self._options.capture_period
        for frame in self._framer.feed(data):
            if not handlers and frame.header.packet_type is not PacketType.COUNTER_DIRECTORY:
                continue
            packet = self._decoder.decode(frame)
            if isinstance(packet, CounterDirectory) and period:
                selection = PeriodicCounterSelection(period, tuple(packet.by_uid()))
                self._commands += encode(selection, self._options.byte_order)
            for number, handler in enumerate(handlers):
                with self._troubles.surviving(f"local packet handler {number}"):
                    handler(packet)
        return len(data)

    def deadline(self) -> int | None:
        return 0 if self._commands else None

    def close(self) -> None:
        self._commands = b""
