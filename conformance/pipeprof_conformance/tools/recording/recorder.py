"""Serves one target. Arm NN drops what we are slow to read, so its data is framed and no more."""

import socket
from collections import Counter

from pipeprof_conformance.support.errors import UsageError
from pipeprof_conformance.support.text import plural
from pipeprof_ref.host import Profiler, Session
from pipeprof_ref.wire import PacketType, ProtocolError, StreamMetadata

from .capture import CaptureFile

TICK_SECONDS = 0.1
"""The longest that anything waits before it looks whether it should stop."""

_READ_SIZE = 64 * 1024
_NEEDS_DECODING = {
    PacketType.STREAM_METADATA,
    PacketType.COUNTER_DIRECTORY,
    PacketType.PERIODIC_COUNTER_SELECTION,
}


class Recorder:
    def __init__(self, connection: socket.socket, file: CaptureFile, period: int) -> None:
        connection.settimeout(TICK_SECONDS)
        self.connection = connection
        self.counts: Counter[PacketType | None] = Counter()
        self.is_connected = True
        self.problem = ""
        """Why the rest of the stream is read and thrown away."""
        self._file = file
        self._session = Session()
        self._profiler = Profiler(lambda *_: None, period)
        self._unwritten = bytearray()
        self._is_heard = True

    @property
    def metadata(self) -> StreamMetadata | None:
        return self._session.metadata

    @property
    def is_answered(self) -> bool:
        """Whether the target has obeyed every command so far."""
        return not self._session.echoes_due

    def pump(self) -> None:
        """Record what comes next, waiting at most one tick for it."""
        try:
            data = self.connection.recv(_READ_SIZE)
        except TimeoutError:
            return
        except OSError:
            data = b""
        self.is_connected = bool(data)
        if data and not self.problem:
            try:
                self._take(data)
            except ProtocolError as error:
                self.problem = f"the target can't be recorded: {error}"
            except UsageError as error:
                self.problem = str(error)

    def switch_off(self) -> None:
        """Ask the target to send no more."""
        if self.metadata:
            self._session.deactivate_timeline()
            self._session.select(0, ())
            self._send()

    def received(self) -> str:
        return (
            f"{plural(self.counts[PacketType.TIMELINE_MESSAGES], 'timeline packet')} and "
            f"{plural(self.counts[PacketType.PERIODIC_COUNTER_CAPTURE], 'counter capture')}, "
            f"{plural(self._file.size, 'byte')}"
        )

    def gaps(self) -> list[str]:
        """What the capture lacks, and why."""
        gaps = []
        if self.metadata and not self.metadata.offers_timeline:
            gaps.append("no timeline: the target offers none (Arm NN does from release 20.08)")
        elif not self.counts[PacketType.TIMELINE_MESSAGES]:
            gaps.append("no timeline: the target sent none after it was asked to activate it")
        if self._session.directory is None:
            gaps.append("no counters: the target sent no counter directory that could be read")
        if self._unwritten and not self.problem:
            gaps.append(f"left out {plural(len(self._unwritten), 'byte')} of an unfinished packet")
        return gaps

    def _take(self, data: bytes) -> None:
        self._unwritten += data
        whole = 0
        try:
            for frame in self._session.frames(data):
                packet_type = frame.header.packet_type
                needs_decoding = packet_type in _NEEDS_DECODING or not self.metadata
                if needs_decoding and (packet := self._session.read(frame)):
                    self._profiler.on_packet(self._session, packet)
                    self._send()
                self.counts[packet_type] += 1
                whole = frame.end - self._file.size
        finally:
            if whole:
                self._file.append(self._unwritten[:whole])
                del self._unwritten[:whole]

    def _send(self) -> None:
        """One write for all that is due.

        The ack lets Arm NN's application go on. Unless the activation is there with it, a network
        can be loaded first, and then Arm NN reports its structure wrongly.
        """
        commands = b"".join(self._session.outbox)
        self._session.outbox.clear()
        if commands and self._is_heard:
            try:
                self.connection.sendall(commands, socket.MSG_NOSIGNAL)
            except OSError:  # It has stopped reading. What it sends is still worth having.
                self._is_heard = False
