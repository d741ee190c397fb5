"""Plays the listening end to real targets: programs that we start, and ones that run already."""

import errno
import os
import socket
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress

import psutil

from pipeprof_conformance.judging.ending import describe_exit
from pipeprof_conformance.judging.transcript import Setting, Wrote
from pipeprof_conformance.model.thresholds import (
    LAUNCH_WITHIN,
    START_WITHIN,
    TARGET_ATTACHES_WITHIN,
)
from pipeprof_conformance.support.errors import UsageError
from pipeprof_conformance.support.text import seconds
from pipeprof_ref.host import is_own_user
from pipeprof_ref.transport import Address, peer_of

from .keeper import let_go, starts_with_reconnects
from .link import StartError, Subject
from .program import ProcessTree, Program
from .socket_link import SocketLink


@contextmanager
def listen(address: Address) -> Iterator[socket.socket]:
    """Listen for the length of the block, without blocking. Raises UsageError if that fails."""
    try:
        listener = address.listen()
    except OSError as error:
        if error.errno != errno.EADDRINUSE:
            raise UsageError(f"can't listen on {address}: {error.strerror or error}") from None
        raise UsageError(
            f"the address {address} is taken: another profiler, such as gatord, may be running.\n"
            "Stop it, or choose another --address."
        ) from None
    try:
        with listener:
            listener.setblocking(False)
            try:
                yield listener
            finally:
                stop_listening(listener)
    finally:
        address.remove_if_stale()


def stop_listening(listener: socket.socket) -> None:
    """Refuse further targets, and let go of those that wait. A close would hang up on them."""
    with suppress(OSError):
        accept(listener, lambda _: False)
        listener.shutdown(socket.SHUT_RD)
        accept(listener, lambda _: False)  # A Unix socket still has any that came in between.


def accept(
    listener: socket.socket, is_wanted: Callable[[socket.socket], bool]
) -> socket.socket | None:
    """The first waiting connection that is wanted. Those before it are let go, unanswered."""
    with suppress(BlockingIOError, ConnectionError):
        while True:
            connection, _ = listener.accept()
            try:
                if is_wanted(connection):
                    return connection
                let_go(connection)
            except KeyboardInterrupt:
                let_go(connection)
                raise
    return None


def is_from_our_user(connection: socket.socket) -> bool:
    return is_own_user(peer_of(connection))


def is_from(program: ProcessTree, connection: socket.socket) -> bool:
    """Whether the program or a descendant made this connection. Any process could have."""
    if peer := peer_of(connection):
        return program.owns(peer.pid)
    for process in program.family():
        with suppress(psutil.Error, OSError):
            theirs = connection.getpeername()[:2]
            if any(tuple(each.laddr) == theirs for each in process.net_connections("tcp")):
                return True
    return False


def why_no_connection(program: Program, status: int | None, address: Address, waited: int) -> str:
    what = "didn't connect" if status is None else f"{describe_exit(status)} before it connected"
    within = f" within {seconds(waited)}" if status is None else ""
    return "\n".join(
        [
            f"{program.name} {what} to {address}{within}.",
            *program.last_words(),
            "The usual causes:",
            "  - Profiling isn't enabled in the program (in Arm NN, m_EnableProfiling).",
            "  - The socket's name isn't padded with NULs to 108 bytes.",
            "  - It connects elsewhere: it doesn't read PIPEPROF_ADDRESS, or a bridge is down.",
            "  - It runs elsewhere, which needs --remote, or starts slowly, which needs --time-scale.",
        ]
    )


class StartedTarget(Subject):
    """A command that is started afresh for each case."""

    def __init__(
        self, command: Sequence[str], address: Address, listener: socket.socket, setting: Setting
    ) -> None:
        self.setting = setting
        self._command, self._address, self.listener = command, address, listener
        self._is_listening = True

    def _set_listening(self, listening: bool) -> None:
        """A socket that has stopped listening keeps its name, and only a new one can listen again."""
        if self._is_listening and not listening:
            stop_listening(self.listener)
        elif listening and not self._is_listening:
            with socket.socket() as unbound:
                os.dup2(unbound.fileno(), self.listener.fileno(), inheritable=False)
            try:
                with self._address.listen() as fresh:
                    fresh.setblocking(False)
                    os.dup2(fresh.fileno(), self.listener.fileno(), inheritable=False)
            except OSError as error:
                raise StartError(
                    f"can't listen on {self._address} again: {error.strerror}"
                ) from None
        self._is_listening = listening

    @contextmanager
    def start(self) -> Iterator[SocketLink]:
        self._set_listening(True)
        accept(self.listener, lambda _: False)  # None of these can be the new instance's.
        remote = self.setting.remote
        with Program(self._command, self._address) as program:

            def is_wanted(connection: socket.socket) -> bool:
                return is_from_our_user(connection) if remote else is_from(program, connection)

            def open_socket() -> socket.socket | None:
                return accept(self.listener, is_wanted) if self._is_listening else None

            # A bridge would go on accepting the target's connections.
            set_listening = None if self.setting.bridged else self._set_listening
            with SocketLink(self.setting, program, open_socket, set_listening) as link:
                timeout = int((LAUNCH_WITHIN if remote else START_WITHIN) * self.setting.time_scale)
                if link.connect(timeout) is None:
                    status = link.exit.status if link.exit else None
                    reason = why_no_connection(program, status, self._address, timeout)
                    raise StartError(f"the launcher {reason}" if remote else reason)
                yield link


class AttachedTarget(Subject):
    """A target that runs already. Each case takes its next connection.

    Only a hang-up could show whether it connects again, and a hang-up can kill a target. So
    unless the user or its metadata says that it `reconnects`, its connection is left open.
    """

    def __init__(
        self,
        address: Address,
        listener: socket.socket,
        setting: Setting,
        announce: Callable[[str], object],
        *,
        reconnects: bool,
    ) -> None:
        self.setting = setting
        self.reconnects = reconnects
        self._announce = announce
        self._address, self._listener = address, listener
        self._pid: int | None = None

    @contextmanager
    def start(self) -> Iterator[SocketLink]:
        with SocketLink(
            self.setting, None, lambda: accept(self._listener, self._is_wanted)
        ) as link:
            timeout = int(TARGET_ATTACHES_WITHIN * self.setting.time_scale)
            if link.connect(timeout) is None:
                raise StartError(
                    f"no target connected to {self._address} within {seconds(timeout)}. One that "
                    "tries only once, as Arm NN does, must create its runtime while pipeprof waits."
                )
            try:
                yield link
            finally:
                still_open = link.sockets.keys() - link.closed_by_subject
                for number in () if self.will_reconnect(link) else sorted(still_open):
                    if notice := let_go(link.sockets[number]):
                        self._announce(notice)

    def will_reconnect(self, link: SocketLink) -> bool:
        if not self.reconnects:
            sent = (
                each.data
                for each in link.events
                if isinstance(each, Wrote) and each.sender == "target"
            )
            self.reconnects = starts_with_reconnects(sent)
        return self.reconnects

    def _is_wanted(self, connection: socket.socket) -> bool:
        """Whether a connection is the subject's. The first process to connect is the subject."""
        if not is_from_our_user(connection):
            return False
        peer = peer_of(connection)
        if peer is None or self.setting.remote:
            return True
        self._pid = self._pid or peer.pid
        return peer.pid == self._pid
