"""The host's side of the protocol, for one target: bytes in, packets out, and commands to bytes."""

import logging
from collections import deque
from collections.abc import Iterable, Iterator

from pipeprof_ref import wire
from pipeprof_ref.machines import machine
from pipeprof_ref.wire import Frame, Packet, PacketType, ProtocolError

log = logging.getLogger("pipeprof_ref.host")

SESSION = machine(
    "state",
    states=[
        {"name": "WaitingForMetadata"},
        {"name": "Serving", "on_enter": ["_acknowledge"]},
        "Closed",
    ],
    transitions=[
        {"trigger": "greet", "source": "WaitingForMetadata", "dest": "Serving"},
        {"trigger": "close", "source": "*", "dest": "Closed"},
    ],
)


class Session:
    """The host's protocol state, of which each target has its own (H-SEPARATE).

    Pass the target's bytes to `receive`, and write `outbox` to the target. The session queues the
    ack by itself, and any other command only when asked.
    """

    def __init__(self) -> None:
        self.state = "WaitingForMetadata"
        self.metadata: wire.StreamMetadata | None = None
        self.directory: wire.CounterDirectory | None = None
        """The latest counter directory that the target sent."""
        self.counters: dict[int, wire.Counter] = {}
        """The counters of the latest directory, by uid."""
        self.selection = wire.PeriodicCounterSelection(0)
        """The latest echo, which is what the target really samples (H-ECHO)."""
        self.directories_due = 0
        """How many commands still wait for a counter directory."""
        self.echoes_due = 0
        """How many selections still wait for their echo."""
        self.outbox: deque[bytes] = deque()
        """Encoded commands, oldest first, for the caller to write in one piece each."""
        self._framer = wire.Framer()
        self._decoder = wire.Decoder()
        self._has_skipped = False

    def receive(self, data: bytes) -> Iterator[Packet]:
        """Take bytes in any portions (H-READ-SPLIT), and iterate over the packets that they complete.

        Repeated metadata, unknown packets and malformed ones are left out. Iteration raises
        ProtocolError if the stream can't be served: then hang up.
        """
        frames = self.frames(data)
        return (packet for frame in frames if (packet := self.read(frame)) is not None)

    def frames(self, data: bytes) -> Iterator[Frame]:
        """Like `receive`, but yield undecoded frames, of which the caller may `read` some."""
        return self._framer.feed(data)

    def read(self, frame: Frame) -> Packet | None:
        """Decode one packet and act on it. None means that it was skipped.

        A capture is passed on whatever is selected (H-RACES, H-PER-JOB), and a timeline message
        whatever has been declared (H-TIMELINE-ORDER).
        """
        packet_type = frame.header.packet_type
        if self.metadata is None:
            if packet_type is not PacketType.STREAM_METADATA:
                raise ProtocolError(f"expected stream_metadata first, and got {frame.header.label}")
        elif packet_type is PacketType.STREAM_METADATA:  # H-META-REPEAT
            return None
        elif packet_type not in wire.TARGET_PACKET_TYPES:  # H-READ-UNKNOWN
            self._skip(frame, "no target sends that type")
            return None
        try:
            packet = self._decoder.decode(frame)
        except wire.MalformedPacket as error:
            if self.metadata is None:
                raise
            self._skip(frame, str(error))
            return None
        match packet:
            case wire.StreamMetadata():
                self.greet(packet)
            case wire.CounterDirectory():
                self.directory, self.counters = packet, packet.by_uid()
                self.directories_due = max(self.directories_due - 1, 0)
            case wire.PeriodicCounterSelection():
                self.selection = packet
                self.echoes_due = max(self.echoes_due - 1, 0)
        return packet

    def greet(self, metadata: wire.StreamMetadata) -> None:
        """Acknowledge the first metadata, unless it is of a version that this host can't read."""
        if metadata.version.major != 1:  # H-META-REJECT. The framer has checked the magic number.
            raise ProtocolError(f"expected stream version 1, and got {metadata.version}")
        SESSION.events["greet"].trigger(self, metadata)

    def close(self) -> None:
        SESSION.events["close"].trigger(self)

    def request_directory(self) -> None:
        self.send(wire.RequestCounterDirectory())
        self.directories_due += 1

    def select(self, period: int, uids: Iterable[int] | None = None) -> None:
        """Sample `uids`, by default all, every `period` microseconds. Period 0 stops capture.

        A uid that the target hasn't declared is left out, with a warning (H-SELECT-KNOWN).
        """
        self.send(wire.PeriodicCounterSelection(period, self._declared(uids)))
        self.echoes_due += 1

    def select_per_job(self, object_id: int, uids: Iterable[int] | None = None) -> None:
        self.send(wire.PerJobCounterSelection(object_id, self._declared(uids)))

    def activate_timeline(self) -> None:
        self.send(wire.ActivateTimeline())

    def deactivate_timeline(self) -> None:
        self.send(wire.DeactivateTimeline())

    def send(self, command: Packet) -> None:
        """Queue a packet as it is (H-COMMANDS), in the target's byte order (H-BYTE-ORDER)."""
        if self.metadata is None or self._framer.byte_order is None:  # H-ACK-WAIT
            raise RuntimeError("a host sends nothing before the target's metadata")
        self.outbox.append(wire.encode(command, self._framer.byte_order))

    def _acknowledge(self, metadata: wire.StreamMetadata) -> None:
        self.metadata = metadata
        self.send(wire.ConnectionAck())  # H-ACK
        self.directories_due += 1

    def _declared(self, uids: Iterable[int] | None) -> tuple[int, ...]:
        wanted = set(self.counters if uids is None else uids)
        if unknown := sorted(wanted - self.counters.keys()):
            listed = ", ".join(map(str, unknown))
            log.warning("not selecting uid %s, which the target hasn't declared", listed)
        return tuple(sorted(wanted & self.counters.keys()))

    def _skip(self, frame: Frame, reason: str) -> None:
        # Only the first is a warning, so that a target can't flood the log.
        level = logging.DEBUG if self._has_skipped else logging.WARNING
        log.log(level, "skipping %s at byte %d: %s", frame.header.label, frame.offset, reason)
        self._has_skipped = True
