"""Parts from a target that we didn't start, without hanging up on it.

A target may not survive a hang-up: Arm NN 20.08 aborts. So its connection goes to the keeper, a
process that outlives the command. The keeper throws away all that it reads, and sends nothing, so
a target that we never acknowledged never starts to profile. The keeper exits once the command has
exited and the last target has closed its connection.

A target whose metadata says `reconnects` is hung up on, which frees it for the next host.
"""

import os
import select
import socket
import subprocess
import sys
import threading
from collections.abc import Iterable
from contextlib import closing, suppress
from functools import cache, partial

from pipeprof_ref import wire
from pipeprof_ref.transport import SocketConnection

_READ_SIZE = 64 * 1024


def _announces_reconnects(metadata: wire.Packet | None) -> bool:
    info = metadata.info if isinstance(metadata, wire.StreamMetadata) else None
    return "reconnects" in (info or "").split()


def starts_with_reconnects(blocks: Iterable[bytes]) -> bool:
    """Read a target's bytes as far as its first packet, and see whether that says `reconnects`."""
    framer = wire.Framer()
    with suppress(wire.ProtocolError):  # Such as when the metadata was read before.
        first = next((frame for block in blocks for frame in framer.feed(block)), None)
        return first is not None and _announces_reconnects(wire.decode(first))
    return False


def has_hung_up(connection: socket.socket) -> bool:
    poll = select.poll()
    poll.register(connection, select.POLLRDHUP)
    return bool(poll.poll(0))


def let_go(connection: socket.socket, metadata: wire.Packet | None = None) -> str:
    """Close our end of a connection. `metadata` is the target's first packet, if we have read it.

    Returns a notice for the user if the keeper has taken the connection, and else an empty text.
    """
    if connection.fileno() < 0 or has_hung_up(connection) or _announces_reconnects(metadata):
        with suppress(OSError):  # It is closed already.
            SocketConnection(connection).close()
        return ""
    if _keeper_for(os.getpid())[0].poll() is not None:  # Somebody has killed it.
        _keeper_for.cache_clear()
    keeper, channel = _keeper_for(os.getpid())
    socket.send_fds(channel, [b" "], [connection.fileno()])
    connection.close()
    return f"a hang-up can kill the target, so process {keeper.pid} holds its connection until it exits"


@cache
def _keeper_for(pid: int) -> tuple[subprocess.Popen[bytes], socket.socket]:
    """Start the keeper of this process, and return it with the socket that takes connections to it."""
    ours, theirs = socket.socketpair()
    with theirs:
        keeper = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=theirs.fileno(),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            cwd="/",
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
            start_new_session=True,
        )
    return keeper, ours


def _keep(channel: socket.socket) -> None:
    while (received := socket.recv_fds(channel, 1, 1))[0]:
        for descriptor in received[1]:
            threading.Thread(target=_drain, args=[socket.socket(fileno=descriptor)]).start()


def _drain(connection: socket.socket) -> None:
    with closing(SocketConnection(connection)), suppress(OSError):
        connection.setblocking(True)
        blocks = iter(partial(connection.recv, _READ_SIZE), b"")
        if not starts_with_reconnects(blocks):
            for _ in blocks:
                pass


if __name__ == "__main__":
    _keep(socket.socket(fileno=0))
