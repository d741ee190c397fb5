"""Sends a recorded target's stream to a host, as `pipeprof target --play` does."""

import os
import time
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from select import POLLIN, POLLOUT, poll
from socket import SHUT_WR

from pipeprof_conformance.harness.address import parse_address
from pipeprof_conformance.harness.host_link import unread_by_peer
from pipeprof_conformance.harness.program import is_alive
from pipeprof_conformance.judging.ending import describe_exit
from pipeprof_conformance.judging.inputs import load_target_bytes
from pipeprof_conformance.support.console import complain
from pipeprof_conformance.support.errors import UsageError
from pipeprof_ref.stream import likely_byte_order
from pipeprof_ref.transport import Address, SocketConnection, peer_of
from pipeprof_ref.wire import HEADER_SIZE, ByteOrder, Framer, Header, PacketType, ProtocolError

PATIENCE = 5.0
"""Seconds to wait for a host to listen, and then for its ack."""

_STALL_FACTOR = 6
"""A host may stop reading for this many times as long."""
_SECONDS_BETWEEN_TRIES = 0.1
_SECONDS_TO_REACT = 1.0
"""How long the stream stays open after the host has read its last byte."""
_SECONDS_FOR_GOODBYE = 2.0
_GLANCE_SECONDS = 0.005
_WRITE_SIZE = 256 * 1024


@dataclass(frozen=True)
class Recording:
    data: bytes
    byte_order: ByteOrder
    opening: int
    """The length of the metadata packets at its start, which go out before the ack."""

    @classmethod
    def load(cls, path: Path) -> "Recording":
        data = load_target_bytes(path)
        byte_order, opening = likely_byte_order(data), 0
        while opening + HEADER_SIZE <= len(data):
            header = Header.read(data, byte_order, opening)
            end = opening + HEADER_SIZE + header.body_length
            is_metadata = header.packet_type is PacketType.STREAM_METADATA and header.body_length
            if not is_metadata or end > len(data):
                break
            opening = end
        if not opening:
            raise UsageError(
                f"the target's stream in {path} doesn't start with a whole stream_metadata, "
                "so no host would acknowledge it"
            )
        return cls(data, byte_order, opening)


def play_file(path: Path, address: str | None, byte_order: ByteOrder | None) -> None:
    """Play a capture or a transcript. `byte_order` is the one that the user expects, if any."""
    recording = Recording.load(path)
    if byte_order and byte_order != recording.byte_order:
        raise UsageError(
            f"{path} is {recording.byte_order}-endian, and is sent as it is: "
            f"leave out --byte-order {byte_order}"
        )
    play(recording, parse_address(address))


def play(recording: Recording, address: Address, patience: float = PATIENCE) -> None:
    """Send it as fast as the host reads. The host's commands are read, and not obeyed.

    Raises UsageError if the host hangs up before the stream has ended, or dies soon after that.
    """
    with closing(_connect(address, patience)) as connection:
        peer = peer_of(connection.socket)
        pid = peer.pid if peer and peer.pid != os.getpid() and is_alive(peer.pid) else None
        player = _Player(recording, connection, patience)
        try:
            player.send_up_to(recording.opening)
            player.await_ack()
            player.send_up_to(len(recording.data))
            player.await_reading()
        except OSError as error:
            place = "without acknowledging the metadata"
            if player.is_acknowledged:
                place = f"when {player.sent:,} of {len(recording.data):,} bytes had been sent"
            what = str(error) if isinstance(error, TimeoutError) else "closed the connection"
            if pid and _await_end(pid, time.monotonic() + _SECONDS_BETWEEN_TRIES):
                what = "died" if (status := _exit_status(pid)) is None else describe_exit(status)
            raise UsageError(f"the host at {address} {what} {place}") from None
        except ProtocolError as error:
            raise UsageError(f"the host at {address} sent no ack: {error}") from None
        deadline = time.monotonic() + _SECONDS_FOR_GOODBYE
        player.take_leave(deadline)
    if pid and _await_end(pid, deadline):
        # A host may have been waiting for just one target, so only its status tells.
        if status := _exit_status(pid):
            raise UsageError(f"the host at {address} {describe_exit(status)} after the last byte")
        if status is None:
            complain(f"the host at {address} ended after the last byte, with an unknown status")


def _await_end(pid: int, deadline: float) -> bool:
    while is_alive(pid):
        if time.monotonic() >= deadline:
            return False
        time.sleep(_GLANCE_SECONDS)
    return True


def _exit_status(pid: int) -> int | None:
    """The status of a process that has ended, until its parent collects it."""
    with suppress(OSError, ValueError):
        return os.waitstatus_to_exitcode(int(Path(f"/proc/{pid}/stat").read_bytes().split()[-1]))
    return None


def _connect(address: Address, patience: float) -> SocketConnection:
    deadline = time.monotonic() + patience
    while True:
        try:
            return SocketConnection(address.connect(patience))
        except OSError as error:
            if time.monotonic() >= deadline:
                raise UsageError(
                    f"no host listened at {address} within {patience:g} s "
                    f"({error.strerror or error}). Start the host first, or give its --address."
                ) from None
        time.sleep(_SECONDS_BETWEEN_TRIES)


class _Player:
    def __init__(self, recording: Recording, connection: SocketConnection, patience: float) -> None:
        self.sent = 0
        self.is_acknowledged = False
        self._data = recording.data
        self._connection = connection
        self._patience = patience
        self._framer = Framer(recording.byte_order)

    def send_up_to(self, stop: int) -> None:
        limit = _STALL_FACTOR * self._patience
        deadline = time.monotonic() + limit
        while self.sent < stop:
            if not self._wait(POLLIN | POLLOUT, deadline):
                raise TimeoutError(f"read nothing for {limit:g} s")
            self._read()
            chunk = self._data[self.sent : min(self.sent + _WRITE_SIZE, stop)]
            if size := self._connection.send(chunk):
                self.sent += size
                deadline = time.monotonic() + limit

    def await_ack(self) -> None:
        deadline = time.monotonic() + self._patience
        while not self.is_acknowledged:
            if not self._wait(POLLIN, deadline):
                raise TimeoutError(f"let {self._patience:g} s pass")
            self._read()

    def await_reading(self) -> None:
        """Wait until the host has read everything. A short recording fits in the socket unread."""
        limit, unread, since = _STALL_FACTOR * self._patience, -1, 0.0
        while unread or time.monotonic() - since < _SECONDS_TO_REACT:
            if (left := unread_by_peer(self._connection.socket)) != unread:
                unread, since = left, time.monotonic()
            elif unread and time.monotonic() - since > limit:
                raise TimeoutError(f"read nothing for {limit:g} s")
            if self._wait(POLLIN, time.monotonic() + _GLANCE_SECONDS):
                self._read()

    def take_leave(self, deadline: float) -> None:
        """End the stream, and read on until the host closes: unread commands make gatord exit."""
        with suppress(OSError):
            self._connection.socket.shutdown(SHUT_WR)
            while self._wait(POLLIN, deadline):
                self._read()

    def _read(self) -> None:
        data = self._connection.receive()
        if not self.is_acknowledged:
            types = (frame.header.packet_type for frame in self._framer.feed(data))
            self.is_acknowledged = PacketType.CONNECTION_ACK in types

    def _wait(self, events: int, deadline: float) -> bool:
        poller = poll()
        poller.register(self._connection.socket, events)
        seconds = deadline - time.monotonic()
        return seconds > 0 and bool(poller.poll(seconds * 1000))
