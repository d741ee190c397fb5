"""Accepts any number of targets, and records them side by side on one thread."""

import selectors
import socket
from collections.abc import Callable
from contextlib import ExitStack
from typing import Self

from pipeprof_conformance.harness.keeper import let_go
from pipeprof_conformance.harness.listening import accept, stop_listening
from pipeprof_conformance.support.errors import UsageError
from pipeprof_conformance.support.text import plural, quoted

from .recorder import TICK_SECONDS, Recorder


class Targets:
    """The connections of one recording. A connection becomes a target when it first sends something."""

    def __init__(
        self,
        listener: socket.socket,
        admits: Callable[[socket.socket], bool],
        new_recorder: Callable[[socket.socket], Recorder],
        say: Callable[[str], None],
    ) -> None:
        self.recorders: list[Recorder] = []
        self.silent: set[socket.socket] = set()
        """The connections that have sent nothing yet."""
        self.has_newcomer = False
        """Whether a connection came, or first spoke, in the last `pump`."""
        self.failure = ""
        """Why the recording as a whole can't go on, such as a full disk."""
        self._listener, self._admits = listener, admits
        self._new_recorder, self._say = new_recorder, say
        self._open = ExitStack()
        self._selector = self._open.enter_context(selectors.DefaultSelector())
        self._selector.register(listener, selectors.EVENT_READ, lambda _: self._accept())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """Let go of each connection that is still open."""
        with self._open:
            for each in self.recorders:  # First, since letting go needs a few descriptors.
                each.file.close()
            for connection in self.silent:
                let_go(connection)
            for each in self.recorders:
                if each.is_connected and (notice := let_go(each.connection, each.metadata)):
                    self._say(notice)

    @property
    def is_recording(self) -> bool:
        return any(each.is_connected and not each.problem for each in reversed(self.recorders))

    def pump(self) -> None:
        """Give each connection that is ready one turn, waiting at most one tick for any."""
        ready = self._selector.select(TICK_SECONDS)
        self.has_newcomer = any(
            key.fileobj is self._listener or key.fileobj in self.silent for key, _ in ready
        )
        for key, _ in ready:
            key.data(key.fileobj)

    def stop_listening(self) -> None:
        """A target that comes later finds no host, and runs on without one."""
        if self._listener in self._selector.get_map():
            self._selector.unregister(self._listener)
            stop_listening(self._listener)

    def progress(self) -> str:
        if len(self.recorders) == 1:
            return self.recorders[0].received()
        size = sum(each.file.size for each in self.recorders)
        return f"{plural(len(self.recorders), 'target')}, {plural(size, 'byte')}"

    def _accept(self) -> None:
        try:
            connection = accept(self._listener, self._admits)
        except OSError as error:
            self.failure = self.failure or f"can't accept another target: {error.strerror}"
            self.stop_listening()
            return
        if connection:
            self.silent.add(self._open.enter_context(connection))
            self._selector.register(connection, selectors.EVENT_READ, self._start)

    def _start(self, connection: socket.socket) -> None:
        self.silent.remove(connection)
        if not _has_spoken(connection):  # It only looked whether a host is there.
            self._close(connection)
            return
        self.recorders.append(recorder := self._new_recorder(connection))
        self._selector.modify(connection, selectors.EVENT_READ, lambda _: self._record(recorder))
        self._record(recorder)

    def _record(self, recorder: Recorder) -> None:
        had_begun, had_problem = recorder.file.size, recorder.problem
        try:
            recorder.pump()
        except UsageError as error:
            self.failure = self.failure or str(error)
        if not had_begun and recorder.file.size and (metadata := recorder.metadata):
            name, software = metadata.process_name or "", metadata.software_version or ""
            self._say(
                f"recording {quoted(name)}, pid {metadata.pid}, {quoted(software)}, "
                f"in {recorder.file.path}"
            )
        if recorder.problem and not had_problem and not self.failure:
            self._say(recorder.problem)
        if not recorder.is_connected:
            recorder.file.close()
            self._close(recorder.connection)

    def _close(self, connection: socket.socket) -> None:
        self._selector.unregister(connection)
        connection.close()


def _has_spoken(connection: socket.socket) -> bool:
    try:
        return bool(connection.recv(1, socket.MSG_PEEK))
    except OSError:
        return False
