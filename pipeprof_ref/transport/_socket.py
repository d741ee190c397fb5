"""A connection over a socket."""

import os
import select
import socket
import time
from contextlib import suppress

from ._address import Address, peer_of
from .interface import Connection, Connector

_READ_SIZE = 64 * 1024
_MAX_DRAINING_READS = 256
_CONNECT_SECONDS = 1.0
_STALL_SECONDS = 1.0
_LINGER_SECONDS = 5.0


class SocketConnection(Connection):
    """A connection over a connected socket, which it owns and makes non-blocking."""

    def __init__(self, connected: socket.socket) -> None:
        connected.setblocking(False)
        self.socket = connected
        self._give_up_at: float | None = None

    def receive(self) -> bytes:
        try:
            data = self.socket.recv(_READ_SIZE)
        except BlockingIOError:
            return b""
        if not data:
            raise ConnectionError("the peer closed the connection")
        return data

    def send(self, data: bytes) -> int:
        try:
            return self.socket.send(data, socket.MSG_NOSIGNAL)
        except BlockingIOError:
            return 0

    def linger(self) -> bool:
        """Wait up to 1 s for a peer that has stalled, and 5 s in all for a slow one (T-SURVIVE)."""
        self._give_up_at = self._give_up_at or time.monotonic() + _LINGER_SECONDS
        seconds = min(_STALL_SECONDS, self._give_up_at - time.monotonic())
        poller = select.poll()
        poller.register(self.socket, select.POLLOUT)
        return seconds > 0 and bool(poller.poll(seconds * 1000))

    def close(self) -> None:
        # Closing with bytes unread resets the connection, and gatord exits when that happens.
        # After the shutdown no more can arrive, so what is read here is all that there is.
        with suppress(OSError):
            self.socket.shutdown(socket.SHUT_RDWR)
            for _ in range(_MAX_DRAINING_READS):
                if not self.socket.recv(_READ_SIZE):
                    break
        with suppress(OSError):
            self.socket.close()

    def fileno(self) -> int | None:
        descriptor = self.socket.fileno()
        return None if descriptor < 0 else descriptor


def socket_connector(address: Address | str | None = None, *, any_user: bool = False) -> Connector:
    """Return a `Connector` to `address`: by default PIPEPROF_ADDRESS, or else gatord's.

    Any user can listen on an abstract name. So without `any_user`, a host on a Unix socket must
    belong to this process's user or to root. TCP names no user.
    """
    parsed = address if isinstance(address, Address) else Address.parse(address)

    def connect() -> Connection:
        try:
            connected = parsed.connect(_CONNECT_SECONDS)
        except OSError as error:
            raise ConnectionError(f"{parsed}: {error.strerror or error}") from error
        peer = peer_of(connected)
        if peer and not any_user and peer.uid not in (0, os.geteuid()):
            connected.close()
            raise PermissionError(
                f"{parsed}: the host there belongs to user {peer.uid}, so it is sent nothing. "
                "Run it as this program's user, or connect with socket_connector(any_user=True)"
            )
        return SocketConnection(connected)

    return connect
