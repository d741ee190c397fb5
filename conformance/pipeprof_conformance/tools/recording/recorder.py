"""Records one target. Arm NN drops packets if we read slowly, so most packets aren't decoded."""

import socket
from collections import Counter

from pipeprof_conformance.support.errors import UsageError
from pipeprof_conformance.support.text import plural
from pipeprof_ref.host import Session
from pipeprof_ref.wire import CounterDirectory, Packet, PacketType, ProtocolError, StreamMetadata

from .capture import TargetRecording

TICK_SECONDS = 0.1
"""The longest wait between two checks for a request to stop."""

_READ_SIZE = 64 * 1024
_NEEDS_DECODING = {
    PacketType.STREAM_METADATA,
    PacketType.COUNTER_DIRECTORY,
    PacketType.PERIODIC_COUNTER_SELECTION,
}
_TIMELINE = {PacketType.TIMELINE_DIRECTORY, PacketType.TIMELINE_MESSAGES}


class Recorder:
    """Selects all of a target's counters, turns its timeline on or off, and writes what comes."""

    def __init__(
        self,
        connection: socket.socket,
        file: TargetRecording,
        period: int,
        *,
        timeline: bool = True,
    ) -> None:
        connection.settimeout(TICK_SECONDS)
        self.connection = connection
        self.file = file
        self.wants_timeline = timeline
        self.counts: Counter[PacketType | None] = Counter()
        self.is_connected = True
        self.problem = ""
        """Why the rest of the stream is read and thrown away."""
        self._period = period
        self._session = Session()
        self._unfinished = bytearray()
        self._last_type: PacketType | None = None
        self._target_reads = True

    @property
    def metadata(self) -> StreamMetadata | None:
        return self._session.metadata

    @property
    def is_armnn(self) -> bool:
        return bool(self.metadata and (self.metadata.software_version or "").startswith("Armnn"))

    @property
    def owes_an_echo(self) -> bool:
        """Whether the target may yet answer a selection of ours."""
        return self.is_connected and not self.problem and bool(self._session.echoes_due)

    @property
    def has_left_abruptly(self) -> bool:
        """Whether it hung up with no sample after its last work. Arm NN's clean exit is slower."""
        return not self.is_connected and self._last_type is not PacketType.PERIODIC_COUNTER_CAPTURE

    def pump(self) -> None:
        """Record what comes next, waiting at most one tick. Raises UsageError if a write fails."""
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
                self.problem = f"a target can't be recorded: {error}"
            except UsageError as error:
                self.problem = str(error)
                raise

    def switch_off(self) -> None:
        """Ask the target to send no more."""
        if self.metadata and self.is_connected:
            self._session.deactivate_timeline()
            self._session.select(0, ())
            self._send()

    def received(self) -> str:
        timeline = plural(self.counts[PacketType.TIMELINE_MESSAGES], "timeline packet")
        captures = plural(self.counts[PacketType.PERIODIC_COUNTER_CAPTURE], "counter capture")
        packets = f"{timeline} and {captures}" if self.wants_timeline else captures
        return f"{packets}, {plural(self.file.size, 'byte')}"

    def gaps(self) -> list[str]:
        """What the capture lacks, and why."""
        gaps = []
        if not self.wants_timeline:
            if sent := sum(self.counts[each] for each in _TIMELINE):
                gaps.append(f"left out {plural(sent, 'timeline packet')}, as --no-timeline asks")
        elif self.metadata and not self.metadata.offers_timeline:
            gaps.append("no timeline: the target offers none (Arm NN does from release 20.08)")
        elif not self.counts[PacketType.TIMELINE_MESSAGES]:
            gaps.append("no timeline: the target sent none after it was asked to activate it")
        if self._session.directory is None:
            gaps.append("no counters: the target sent no counter directory that could be read")
        if self._unfinished and not self.problem:
            gaps.append(f"left out {plural(len(self._unfinished), 'byte')} of an unfinished packet")
        return gaps

    def _take(self, data: bytes) -> None:
        self._unfinished += data
        packets = bytearray()
        try:
            for frame in self._session.frames(data):
                packet_type = frame.header.packet_type
                needs_decoding = packet_type in _NEEDS_DECODING or not self.metadata
                if needs_decoding and (packet := self._session.read(frame)):
                    self._answer(packet)
                self.counts[packet_type] += 1
                self._last_type = packet_type
                size = frame.end - frame.offset
                if self.wants_timeline or packet_type not in _TIMELINE:
                    packets += self._unfinished[:size]
                del self._unfinished[:size]
        finally:
            if packets:
                self.file.append(packets)

    def _answer(self, packet: Packet) -> None:
        if isinstance(packet, StreamMetadata) and packet.offers_timeline:
            if self.wants_timeline:
                self._session.activate_timeline()
            else:  # The application may have enabled it.
                self._session.deactivate_timeline()
        elif isinstance(packet, CounterDirectory):
            self._session.select(self._period)
        self._send()

    def _send(self) -> None:
        """Send all queued commands in one write.

        The ack lets Arm NN's application go on. Unless the activation is there with it, a network
        can be loaded first, and then Arm NN reports its structure wrongly.
        """
        commands = b"".join(self._session.outbox)
        self._session.outbox.clear()
        if commands and self._target_reads:
            try:
                self.connection.sendall(commands, socket.MSG_NOSIGNAL)
            except OSError:  # It has stopped reading. What it sends is still worth having.
                self._target_reads = False
