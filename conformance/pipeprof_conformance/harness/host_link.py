"""A link to a real host, to which we connect as its targets."""

import fcntl
import socket
import sys
import termios
from contextlib import suppress
from multiprocessing.connection import wait

import psutil

from pipeprof_conformance.judging.transcript import MILLISECOND, SECOND, Closed, Setting
from pipeprof_ref.transport import Address, SocketConnection, peer_of

from .link import StartError
from .program import Program
from .socket_link import SocketLink

_CONNECT_SECONDS = 1.0
_BRIDGE_SECONDS = 0.25
_HOST_CLOSES_WITHIN = 200 * MILLISECOND


class HostLink(SocketLink):
    """The link to a real host. It never connects only to see if the host is ready, which upsets some."""

    def __init__(self, setting: Setting, program: Program | None, address: Address) -> None:
        super().__init__(setting, program, self._dial)
        self._address = address
        self.refusal = ""
        """Why the last attempt to connect failed."""

    def __exit__(self, *_: object) -> None:
        """Close the connections only. Waiting commands are read first, or gatord dies."""
        for connection in self.sockets.values():
            SocketConnection(connection).close()

    def unread(self, connection: int) -> int:
        return unread_by_peer(self.sockets[connection]) if connection in self.sockets else 0

    def close(self, connection: int, *, half: bool = False) -> None:
        """Close a connection. If we are reading, first let the host finish, and read it all."""
        if half or not self.is_reading or connection not in self.sockets:
            super().close(connection, half=half)
            return
        self.record(Closed, self.ours, connection)
        with suppress(OSError):
            self.sockets[connection].shutdown(socket.SHUT_WR)
        timeout = int(_HOST_CLOSES_WITHIN * self.setting.time_scale)
        self.wait(lambda: connection in self.closed_by_subject or self.exit, timeout)
        self._readable.discard(connection)
        SocketConnection(self.sockets.pop(connection)).close()

    def close_at_once(self, connection: int) -> None:
        self.record(Closed, self.ours, connection)
        self._readable.discard(connection)
        SocketConnection(self.sockets.pop(connection)).close()

    def _dial(self) -> socket.socket | None:
        try:
            connection = self._address.connect(_CONNECT_SECONDS * self.setting.time_scale)
        except OSError as error:
            self.refusal = error.strerror or str(error)
            return None
        if self._leads_nowhere(connection):
            connection.close()
            return None
        if (
            self._program
            and not self.setting.remote
            and not _is_connected_to(self._program, connection)
        ):
            SocketConnection(connection).close()
            if self._program.status() is None:
                raise StartError(why_taken(self._address))
            return None
        return connection

    def _leads_nowhere(self, connection: socket.socket) -> bool:
        """Whether no host is there. A bridge accepts before its host listens, and hangs up."""
        try:
            if self._address.kind == "tcp" and connection.getsockname() == connection.getpeername():
                return True  # TCP can join a socket to itself while nobody listens.
            if self.setting.earlier_cases or self.connections or not self.setting.remote:
                return False
            self.refusal = "something accepts connections, and closes them at once"
            seconds = _BRIDGE_SECONDS * self.setting.time_scale
            ready = wait([connection], seconds)
            self._notice_stall(slept=int(seconds * SECOND))
            return bool(ready) and not connection.recv(1, socket.MSG_PEEK)
        except OSError:
            return True


def unread_by_peer(connection: socket.socket) -> int:
    """About how many of our bytes the peer has yet to read or, over TCP, to receive."""
    return int.from_bytes(fcntl.ioctl(connection, termios.TIOCOUTQ, bytes(4)), sys.byteorder)


def _is_connected_to(program: Program, connection: socket.socket) -> bool:
    if peer := peer_of(connection):
        # A host that became a daemon has outlived the process that began to listen.
        return program.owns(peer.pid) or not psutil.pid_exists(peer.pid)
    for process in program.family():
        with suppress(psutil.Error, OSError):
            port = connection.getpeername()[1]
            if any(each.laddr[1:] == (port,) for each in process.net_connections("tcp")):
                return True
    return False


def why_taken(address: Address) -> str:
    return (
        f"the address {address} is taken by a process that isn't the host under test.\n"
        "Stop it, test it with --attach, or choose another --address. If it is a bridge to the\n"
        "host, pass --remote."
    )
