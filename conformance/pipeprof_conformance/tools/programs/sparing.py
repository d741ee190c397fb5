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
    sessions: dict[socket.socket, Session] = {}

    with listen(address) as listening:

        class Listener(socket.socket):
            def accept(self) -> tuple[socket.socket, Any]:
                if not (connection := accept(listening, is_from_our_user)):
                    raise OSError(errno.EPERM, "it isn't this user's, and runs on unprofiled")
                for closed in [each for each in sessions if each.fileno() < 0]:
                    del sessions[closed]
                sessions[connection] = session()
                return connection, None

        bound = _Bound(
            address.kind,
            address.name,
            address.port,
            listener=Listener(fileno=listening.dup().detach()),
        )
        with Server(
            observer, bound, session=lambda: next(reversed(sessions.values())), **parts
        ) as server:
            try:
                yield server
            finally:
                for connection, each in sessions.items():
                    if connection.fileno() >= 0:
                        _switch_off_and_let_go(connection, each)


@dataclass(frozen=True, kw_only=True)
class _Bound(Address):
    """An address at which we listen already."""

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
