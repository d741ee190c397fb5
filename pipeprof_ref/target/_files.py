"""Capture files, and file-only mode, in which an in-process stand-in replaces the host."""

import os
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

from ._log import Troubles
from ._options import Options


def open_connection(options: Options, connect: Connector, earlier_hosts: int) -> Connection:
    """The connection that `options` ask for. Raises OSError if no host is there."""
    connection = _LocalHost(options) if options.file_only else connect()
    names = (options.outgoing_capture_file, options.incoming_capture_file)
    if not any(names):
        return connection
    # A capture file holds one connection, so each later host gets files of its own.
    suffix = f".{earlier_hosts + 1}" if earlier_hosts else ""
    outgoing, incoming = (Path(os.fspath(name) + suffix) if name else None for name in names)
    return RecordingConnection(connection, outgoing, incoming)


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
