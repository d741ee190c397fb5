"""Faults in the stream metadata, and around the ack."""

from pipeprof_conformance.judging.transcript import MILLISECOND, SECOND
from pipeprof_ref import wire
from pipeprof_ref.target import Handler, Service, State
from pipeprof_ref.wire import Frame, Packet, PacketType, StreamMetadata, Version

from .connections import every, read_with
from .edits import STOPPED, change_metadata
from .parts import Parts, bytes_of
from .registry import fault, variant


@fault("T-META-FIRST")
def no_metadata(parts: Parts) -> None:
    """Connects, and waits for the host to speak first."""
    parts.rewrite(StreamMetadata, lambda metadata: [])


@fault("T-META-FIRST T-ACK-WAIT")
def directory_before_metadata(parts: Parts) -> None:
    """Opens with its counter directory, and only then sends its metadata."""
    sent = parts.per_connection(list[StreamMetadata]())

    def reorder(metadata: StreamMetadata) -> list[Packet]:
        sent.append(metadata)
        return [parts.service.counters.directory(), metadata] if len(sent) == 1 else [metadata]

    parts.rewrite(StreamMetadata, reorder)


@fault("T-META-MAGIC")
def wrong_magic(parts: Parts) -> None:
    """Sends a magic number that is one too high."""
    change_metadata(parts, magic=wire.MAGIC + 1)


@fault("T-META-VERSION")
def version_2(parts: Parts) -> None:
    """Announces stream version 2.0.0."""
    change_metadata(parts, version=Version(2))


@fault("T-META-LAYOUT")
def empty_text_at_offset_0(parts: Parts) -> None:
    """Gives its empty hardware version the offset 0, in place of a lone NUL."""
    change_metadata(parts, hardware_version=None)


@fault("T-META-LAYOUT")
def version_table_cut_short(parts: Parts) -> None:
    """Leaves the last entry of its version table out of the body, and still counts it."""
    parts.filters[PacketType.STREAM_METADATA] = lambda frame: bytes_of(frame, frame.body[:-8])


@fault("T-META-TABLE")
def captures_not_listed(parts: Parts) -> None:
    """Leaves periodic captures out of its version table."""
    listed = (each for each in PacketType if each is not PacketType.PERIODIC_COUNTER_CAPTURE)
    change_metadata(parts, packet_versions=tuple(wire.PacketVersion(each.word) for each in listed))


@fault("T-META-ENTRIES T-META-TABLE")
def commands_not_listed(parts: Parts) -> None:
    """Lists only the types that it sends unasked, and so no command, nor its echo."""
    commands = wire.HOST_PACKET_TYPES
    sent = sorted(each for each in wire.TARGET_PACKET_TYPES if each not in commands)
    change_metadata(parts, packet_versions=tuple(wire.PacketVersion(each.word) for each in sent))


def _list_at_version_2(parts: Parts, odd_one: PacketType) -> None:
    table = (wire.PacketVersion(e.word, Version(2 if e is odd_one else 1)) for e in PacketType)
    change_metadata(parts, packet_versions=tuple(table))


@fault("T-META-ENTRIES")
def request_at_version_2(parts: Parts) -> None:
    """Lists request_counter_directory, which it never sends, at version 2.0.0."""
    _list_at_version_2(parts, PacketType.REQUEST_COUNTER_DIRECTORY)


@variant
def activation_at_version_2(parts: Parts) -> None:
    """Lists activate_timeline at version 2.0.0, which gatord ignores."""
    _list_at_version_2(parts, PacketType.ACTIVATE_TIMELINE)


@fault("T-META-PID")
def pid_0(parts: Parts) -> None:
    """Gives 0 as its pid."""
    change_metadata(parts, pid=0)


@fault("T-META-REPEAT")
def metadata_once(parts: Parts) -> None:
    """Sends its metadata only once."""
    parts.filters[PacketType.STREAM_METADATA] = lambda f: b"" if f.offset else bytes_of(f)


def repeat_metadata(parts: Parts, interval: int, *states: State) -> None:
    """Send the metadata at this interval in place of the reference's, in these states."""
    first = parts.per_connection(list[bytes]())
    is_repeating = False

    def keep_first(frame: Frame) -> bytes:
        first[:] = [bytes_of(frame)]
        return first[0] if is_repeating or not frame.offset else b""

    def repeat() -> None:
        nonlocal is_repeating
        if parts.service.state in states:
            is_repeating = True
            parts.service.link.send_bytes(first[0])
            is_repeating = False

    parts.filters[PacketType.STREAM_METADATA] = keep_first
    every(parts, interval, repeat)


@fault("T-META-REPEAT")
def metadata_flood(parts: Parts) -> None:
    """Repeats its metadata ten times a second."""
    repeat_metadata(parts, 100 * MILLISECOND, State.WAITING_FOR_ACK)


@fault("T-META-REPEAT")
def early_command_ends_the_metadata(parts: Parts) -> None:
    """Stops repeating its metadata when a deactivation comes before the ack."""

    def deactivate(service: Service, packet: Packet, obey: Handler) -> None:
        service.metadata_at = None
        obey(service, packet)

    parts.around(PacketType.DEACTIVATE_TIMELINE, deactivate)


@fault("T-META-REPEAT")
def early_commands_put_off_the_metadata(parts: Parts) -> None:
    """Waits a second anew for the ack after each other command."""

    def read(frames: list[Frame], start: int) -> list[Frame]:
        if frames and parts.service.state is State.WAITING_FOR_ACK:
            parts.service.metadata_at = parts.clock() + SECOND
        return frames

    read_with(parts, read)


@fault("T-META-REPEAT")
def metadata_backs_off(parts: Parts) -> None:
    """Doubles its wait after each copy of the metadata."""
    copies = parts.per_connection(list[int]())

    def keep(frame: Frame) -> bytes:
        copies.append(frame.offset)
        return bytes_of(frame) if len(copies).bit_count() == 1 else b""

    parts.filters[PacketType.STREAM_METADATA] = keep


@fault("T-META-STOP")
def metadata_for_ever(parts: Parts) -> None:
    """Goes on repeating its metadata after the ack."""
    repeat_metadata(parts, SECOND, State.WAITING_FOR_ACK, State.ACTIVE)


@fault("T-ACK-WAIT")
def answers_before_ack(parts: Parts) -> None:
    """Answers a request for the directory before it is acknowledged."""

    def answer(service: Service, packet: Packet, obey: Handler) -> None:
        if service.state is State.ACTIVE:
            obey(service, packet)
        else:
            service.link.send(service.counters.directory())

    parts.around(PacketType.REQUEST_COUNTER_DIRECTORY, answer)


def _keep_until_the_ack(parts: Parts, command: PacketType) -> None:
    kept = parts.per_connection(list[tuple[Handler, Packet]]())

    def keep(service: Service, packet: Packet, obey: Handler) -> None:
        if service.state is State.ACTIVE:
            obey(service, packet)
        else:
            kept.append((obey, packet))

    def catch_up(service: Service, ack: Packet, acknowledge: Handler) -> None:
        acknowledge(service, ack)
        while kept:
            obey, packet = kept.pop(0)
            obey(service, packet)

    parts.around(command, keep)
    parts.around(PacketType.CONNECTION_ACK, catch_up)


@fault("T-ACK-WAIT")
def keeps_early_commands(parts: Parts) -> None:
    """Keeps the selections that come before the ack, and obeys them after it."""
    _keep_until_the_ack(parts, PacketType.PERIODIC_COUNTER_SELECTION)


@fault("T-ACK-WAIT")
def keeps_early_activation(parts: Parts) -> None:
    """Keeps an activation that comes before the ack, so that its timeline comes on with the ack."""
    _keep_until_the_ack(parts, PacketType.ACTIVATE_TIMELINE)


@fault("T-ACK-DIRECTORY")
def directory_only_on_request(parts: Parts) -> None:
    """Sends no counter directory until it is asked for one."""
    parts.handlers[PacketType.CONNECTION_ACK] = lambda service, _: service.become_active()


@fault("T-ACK-REPEAT")
def answers_every_ack(parts: Parts) -> None:
    """Answers a further ack with its counter directory again."""

    def answer(service: Service, packet: Packet, obey: Handler) -> None:
        service.send_counter_directory()  # This does nothing at the first ack.
        obey(service, packet)

    parts.around(PacketType.CONNECTION_ACK, answer)


@fault("T-ACK-REPEAT")
def ack_turns_timeline_on(parts: Parts) -> None:
    """Takes a further ack as an activation of the timeline."""

    def answer(service: Service, packet: Packet, obey: Handler) -> None:
        if service.state is State.ACTIVE:
            service.handlers[PacketType.ACTIVATE_TIMELINE](service, wire.ActivateTimeline())
        obey(service, packet)

    parts.around(PacketType.CONNECTION_ACK, answer)


@fault("T-ACK-REPEAT T-CAP-COMPLETE")
def ack_stops_capture(parts: Parts) -> None:
    """Stops sampling at a further ack, so the counters of its echo go silent."""

    def answer(service: Service, packet: Packet, obey: Handler) -> None:
        service.capture.select(STOPPED)
        obey(service, packet)

    parts.around(PacketType.CONNECTION_ACK, answer)
