"""Gives the reference host its sockets, so that neither stopping nor refusing kills a target."""

import errno
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from pipeprof_conformance.harness.keeper import let_go
from pipeprof_conformance.harness.listening import accept, is_from_our_user, listen
from pipeprof_conformance.support.console import complain
from pipeprof_ref.host import Observer, Server, Session
from pipeprof_ref.transport import Address


@contextmanager
def sparing_server(
    observer: Callable[[], Observer],
    address: Address,
    session: Callable[[], Session] = Session,
    **parts: Any,
) -> Iterator[Server]:
    """A `Server` whose targets run on when the block ends. `parts` are its further arguments."""
    with listen(address) as listening:
        listener = _Listener(listening, session)
        bound = _Bound(address.kind, address.name, address.port, listener=listener)
        with Server(observer, bound, session=listener.latest_session, **parts) as server:
            try:
                yield server
            finally:
                for connection, each in listener.sessions.items():
                    _switch_off_and_let_go(connection, each)


class _Listener(socket.socket):
    """A copy of a listening socket that accepts only the user's targets, and remembers them."""

    def __init__(self, listening: socket.socket, new_session: Callable[[], Session]) -> None:
        super().__init__(fileno=listening.dup().detach())
        self._listening, self._new_session = listening, new_session
        self.sessions: dict[socket.socket, Session] = {}

    def accept(self) -> tuple[socket.socket, None]:
        if not (connection := accept(self._listening, is_from_our_user)):
            raise OSError(errno.EPERM, "it isn't this user's, and runs on unprofiled")
        self.sessions = {key: each for key, each in self.sessions.items() if key.fileno() >= 0}
        self.sessions[connection] = self._new_session()
        return connection, None

    def latest_session(self) -> Session:
        return next(reversed(self.sessions.values()))


@dataclass(frozen=True, kw_only=True)
class _Bound(Address):
    """An address that hands a `Server` our own listener."""

    listener: socket.socket

    def listen(self) -> socket.socket:
        return self.listener


def _switch_off_and_let_go(connection: socket.socket, session: Session) -> None:
    if session.metadata:
        if session.metadata.offers_timeline:
            session.deactivate_timeline()
        session.select(0, ())
        with suppress(OSError):
            connection.sendall(b"".join(session.outbox), socket.MSG_NOSIGNAL)
    if notice := let_go(connection, session.metadata):
        complain(notice)
