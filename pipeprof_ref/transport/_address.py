"""Where a host listens and a target connects."""

import errno
import os
import re
import socket
import struct
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

DEFAULT_ADDRESS = "gatord_namespace"
"""The abstract Unix socket name on which a host listens by default, as gatord does."""
ADDRESS_VARIABLE = "PIPEPROF_ADDRESS"
"""The name of the environment variable that overrides `DEFAULT_ADDRESS`."""

_SUN_PATH_SIZE = 108
_TCP = re.compile(r"tcp:.*|([^@/][^/]*:|:)?[0-9]+|[0-9]+(\.[0-9]+){3}", re.IGNORECASE | re.DOTALL)
"""What is meant as a TCP address. An abstract name of such a form has to start with `@`."""


class AddressError(ValueError):
    """A string can't be parsed as an address."""


class Peer(NamedTuple):
    """The process at the other end of a Unix socket."""

    pid: int
    uid: int


@dataclass(frozen=True)
class Address:
    """Where a host listens: an abstract Unix socket name, a socket path, or a TCP host and port."""

    kind: Literal["abstract", "path", "tcp"]
    name: str
    """The abstract name, the path, or the TCP host."""
    port: int = 0

    @classmethod
    def parse(cls, text: str | None = None) -> "Address":
        """Parse `[tcp:][HOST:]PORT`, a socket path (with a `/`), or `[@]NAME` for an abstract name.

        None stands for the variable PIPEPROF_ADDRESS or, without that, `DEFAULT_ADDRESS`.
        """
        if text is None:
            text = os.environ.get(ADDRESS_VARIABLE) or DEFAULT_ADDRESS
        if _TCP.fullmatch(text):
            host, _, port = re.sub(r"(?i)^tcp:(//)?", "", text).rpartition(":")
            if not (port.isdecimal() and 0 < int(port) < 65536):
                raise AddressError(f"{text!r} isn't tcp:HOST:PORT with a port from 1 to 65535")
            try:
                host.encode("idna")  # As the socket module does, which raises no OSError for it.
            except UnicodeError:
                raise AddressError(f"{host!r} is no host name") from None
            return cls("tcp", host.strip("[]") or "127.0.0.1", int(port))
        name = text if "/" in text else text.removeprefix("@")
        if not 0 < len(os.fsencode(name)) < _SUN_PATH_SIZE:
            raise AddressError(f"a socket's name or path has 1 to 107 bytes, unlike {text!r}")
        return cls("path" if "/" in name else "abstract", name)

    def __str__(self) -> str:
        """The text that `parse` turns into this address."""
        if self.kind == "tcp":
            return f"tcp:{self.name}:{self.port}"
        return f"@{self.name}" if _TCP.fullmatch(self.name) else self.name

    def listen(self) -> socket.socket:
        """A listening socket. Raises OSError, with EADDRINUSE if another host has the address."""
        if self.kind == "tcp":
            family = socket.AF_INET6 if ":" in self.name else socket.AF_INET
            listener = socket.create_server((self.name, self.port), family=family)
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            return listener
        self.remove_if_stale()
        listener = socket.socket(socket.AF_UNIX)
        try:
            listener.bind(self._unix_name())
            listener.listen()
        except OSError:
            listener.close()
            raise
        return listener

    def connect(self, timeout: float) -> socket.socket:
        """A connected socket that has this time-out. Raises OSError if nobody accepts."""
        if self.kind == "tcp":
            connection = socket.create_connection((self.name, self.port), timeout)
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            return connection
        connection = socket.socket(socket.AF_UNIX)
        try:
            connection.settimeout(timeout)
            connection.connect(self._unix_name())
        except OSError:
            connection.close()
            raise
        return connection

    def remove_if_stale(self) -> None:
        """Remove a socket file that nobody listens on any more."""
        if self.kind == "path" and Path(self.name).is_socket():
            # A datagram socket learns whether the name is bound, and disturbs no listener.
            with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as probe:
                if probe.connect_ex(self.name) == errno.ECONNREFUSED:
                    with suppress(FileNotFoundError):
                        Path(self.name).unlink()

    def _unix_name(self) -> bytes:
        name = os.fsencode(self.name)
        # The padding is part of an abstract name, and Arm NN and gatord both include it.
        return name if self.kind == "path" else (b"\0" + name).ljust(_SUN_PATH_SIZE, b"\0")


def peer_of(connection: socket.socket) -> Peer | None:
    """Return the process at the other end of a Unix socket, or None for any other socket."""
    if connection.family != socket.AF_UNIX:
        return None
    credentials = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
    pid, uid, _ = struct.unpack("iII", credentials)
    return Peer(pid, uid)
