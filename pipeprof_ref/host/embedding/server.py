"""Serves any number of targets at once, on one thread (H-CONCURRENT)."""

import os
import socket
from collections.abc import Callable
from contextlib import ExitStack
from typing import Self

from pipeprof_ref.transport import Address, Peer, SocketConnection, Waiter, monotonic_raw, peer_of
from pipeprof_ref.transport.interface import Connection, earliest

from ..protocol.conversation import Conversation
from ..protocol.observer import Observer
from ..protocol.session import Session, log

_ACCEPT_PAUSE = 100_000_000
_LAST_POLLS = 8
"""How often each connection is polled after `stop`: enough to empty a socket's buffer."""


def is_own_user(peer: Peer | None) -> bool:
    """Return whether `peer` runs as the same user as this process.

    Every peer passes if this process is root. So does a TCP peer (None), whose user is unknown.
    """
    return peer is None or os.geteuid() in (0, peer.uid)


class Server:
    """A host that serves any number of targets on one thread. Use it in a `with` block.

    The constructor starts listening, or raises OSError. `observer`, `session` and `connection` are
    factories, each called once for every target that `admit` accepts.
    """

    def __init__(
        self,
        observer: Callable[[], Observer],
        address: Address | str | None = None,
        *,
        admit: Callable[[Peer | None], bool] = is_own_user,
        session: Callable[[], Session] = Session,
        connection: Callable[[socket.socket], Connection] = SocketConnection,
    ) -> None:
        self.address = address if isinstance(address, Address) else Address.parse(address)
        self._new_observer = observer
        self._admit = admit
        self._new_session = session
        self._new_connection = connection
        self._deadlines: dict[Conversation, int | None] = {}
        self._accept_at: int | None = None
        self._is_stopping = False
        self._listener = self.address.listen()
        self._listener.setblocking(False)
        self._waiter = Waiter()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def serve(self) -> None:
        """Serve targets until `stop` is called, then process the packets already received."""
        while not self._is_stopping:
            self._step()
        for conversation in self._deadlines:
            for _ in range(_LAST_POLLS):
                conversation.poll(monotonic_raw())

    def stop(self) -> None:
        """Make `serve` return. Any thread may call this, and so may an observer."""
        self._is_stopping = True
        self._waiter.wake()

    def close(self) -> None:
        """Stop listening, and hang up on every target. Call it when `serve` has returned."""
        self._listener.close()
        self.address.remove_if_stale()
        self._waiter.close()
        with ExitStack() as stack:  # Closes every conversation, even if an observer raises.
            while self._deadlines:
                stack.callback(self._deadlines.popitem()[0].close)

    def _step(self) -> None:
        watched = {
            descriptor: each.is_blocked
            for each in self._deadlines
            if (descriptor := each.connection.fileno()) is not None
        }
        if self._accept_at is None:
            watched[self._listener.fileno()] = False
        first = earliest(self._accept_at, *self._deadlines.values())
        ready = self._waiter.wait(watched, None if first is None else first - monotonic_raw())
        now = monotonic_raw()
        if self._accept_at is not None and now >= self._accept_at:
            self._accept_at = None
        if self._listener.fileno() in ready:
            self._accept(now)
        for each, deadline in list(self._deadlines.items()):
            if each.connection.fileno() in ready or (deadline is not None and deadline <= now):
                self._deadlines[each] = each.poll(monotonic_raw())
            if each.is_closed:
                del self._deadlines[each]

    def _accept(self, now: int) -> None:
        try:
            accepted, _ = self._listener.accept()
        except OSError as error:  # Most likely out of descriptors, until some target leaves.
            log.warning("can't accept a target: %s", error.strerror)
            self._accept_at = now + _ACCEPT_PAUSE
            return
        if not self._admit(peer := peer_of(accepted)):
            who = f"process {peer.pid} of user {peer.uid}" if peer else "a target over TCP"
            log.warning("refusing %s", who)
            accepted.close()
            return
        connection = self._new_connection(accepted)
        self._deadlines[Conversation(connection, self._new_observer(), self._new_session())] = now
