"""Faults in how a host reads the timeline."""

from dataclasses import replace

from pipeprof_ref import wire
from pipeprof_ref.host import Session
from pipeprof_ref.wire import PacketType

from .parts import Rewriting
from .registry import fault


class _RewritingMessages(Rewriting):
    def rewrite_message(self, message: wire.Message) -> wire.Message | None:
        """What the host takes a message to be, or None if it drops it."""
        return message

    def rewrite(self, packet: wire.Packet) -> wire.Packet:
        if not isinstance(packet, wire.TimelineMessages):
            return packet
        return wire.TimelineMessages(
            tuple(filter(None, map(self.rewrite_message, packet.messages)))
        )


@fault("H-TIMELINE")
class NeedsTheWholeDirectory(Rewriting):
    """Hangs up on Arm NN's short timeline directory."""

    def rewrite(self, packet: wire.Packet) -> wire.Packet:
        if isinstance(packet, wire.TimelineDirectory) and packet.missing_bytes:
            raise wire.ProtocolError("its timeline directory is cut short")
        return packet


@fault("H-TIMELINE")
class AssumesShortThreadIds(Session):
    """Reads 4-byte thread ids, whatever the timeline directory says."""

    def read(self, frame: wire.Frame) -> wire.Packet | None:
        if frame.header.packet_type is PacketType.TIMELINE_DIRECTORY:
            frame = replace(frame, body=frame.body[:2] + b"\4" + frame.body[3:])
        return super().read(frame)


@fault("H-TIMELINE")
class ReversesLinks(_RewritingMessages):
    """Swaps the head of a link with its tail."""

    def rewrite_message(self, message: wire.Message) -> wire.Message | None:
        if isinstance(message, wire.Relationship):
            return replace(message, head=message.tail, tail=message.head)
        return message


@fault("H-TIMELINE")
class DropsLinksFromZero(_RewritingMessages):
    """Takes the GUID 0 for none, even as the head of a link."""

    def rewrite_message(self, message: wire.Message) -> wire.Message | None:
        return None if isinstance(message, wire.Relationship) and not message.head else message


@fault("H-TIMELINE")
class CutsThreadIds(_RewritingMessages):
    """Steps over an 8-byte thread id rightly, and keeps only its low half."""

    def rewrite_message(self, message: wire.Message) -> wire.Message | None:
        if isinstance(message, wire.Event):
            return replace(message, thread_id=message.thread_id % 2**32)
        return message


@fault("H-TIMELINE")
class TimesInDoubles(_RewritingMessages):
    """Keeps the time of an event in a double, as JavaScript would."""

    def rewrite_message(self, message: wire.Message) -> wire.Message | None:
        if isinstance(message, wire.Event):
            return replace(message, timestamp=int(float(message.timestamp)))
        return message


@fault("H-TIMELINE-FURTHER")
class RefusesASixthMessage(Rewriting):
    """Hangs up on a timeline directory with a further message, on which GatordMock aborts."""

    def rewrite(self, packet: wire.Packet) -> wire.Packet:
        if isinstance(packet, wire.TimelineDirectory) and len(packet.declarations) > 5:
            raise wire.ProtocolError("it declares more than five messages")
        return packet


@fault("H-TIMELINE-FURTHER")
class ReadsEightBitDeclarationIds(_RewritingMessages):
    """Takes a further message whose id ends in a zero byte for a label."""

    def rewrite_message(self, message: wire.Message) -> wire.Message | None:
        match message:
            case wire.OtherMessage(id_, (int(guid), str(text))) if not id_ & 0xFF:
                return wire.Label(guid, text)
        return message


@fault("H-TIMELINE-ORDER")
class DropsEarlyLinks(_RewritingMessages):
    """Drops a link whose head hasn't been declared yet."""

    def __init__(self) -> None:
        super().__init__()
        self._entities: set[int] = set()

    def rewrite_message(self, message: wire.Message) -> wire.Message | None:
        if isinstance(message, wire.Entity):
            self._entities.add(message.guid)
        is_early = isinstance(message, wire.Relationship) and message.head not in self._entities
        return None if is_early else message
