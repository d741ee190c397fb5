"""Legal variants with unusual timing, among them each of the legal races."""

from contextlib import suppress

from pipeprof_conformance.judging.transcript import MILLISECOND
from pipeprof_ref.target import Handler, Service, State, WrongState
from pipeprof_ref.transport import Connection, ConnectionWrapper
from pipeprof_ref.wire import Frame, MalformedPacket, Packet, PacketType, decode

from .connections import delay_by, every, read_with
from .edits import STOPPED, Selection, on_selection, send_round
from .handshake import repeat_metadata
from .legal_counters import BufferingBackend
from .parts import Parts, bytes_of
from .registry import variant


@variant
def stale_round(parts: Parts) -> None:
    """Sends one round for the old selection after each echo."""

    def obey(service: Service, request: Selection, granted: Selection) -> None:
        service.link.send(granted)
        if service.selection != granted:
            send_round(service, service.selection)
        service.capture.select(granted)

    on_selection(parts, obey)


@variant
def stale_round_of_several_timestamps(parts: Parts) -> None:
    """Sends a round for the old selection after each echo, in which a backend has four times."""
    stale_round(parts)
    parts.backend = BufferingBackend


@variant
def round_two_selections_old(parts: Parts) -> None:
    """When two selections come within a period, follows them with a round of the one before."""
    history = parts.per_connection(list[tuple[int, Selection]]())

    def obey(service: Service, request: Selection, granted: Selection) -> None:
        now = service.clock()
        service.link.send(granted)
        if len(history) == 2 and service.selection != granted:
            (_, oldest), (replaced, _) = history
            if now - replaced < 1000 * (oldest.period or 0):
                send_round(service, oldest)
        history[:] = [*history[-1:], (now, granted)]
        service.capture.select(granted)

    on_selection(parts, obey)


@variant
def early_round(parts: Parts) -> None:
    """Sends the first round of a new selection just before its echo."""

    def obey(service: Service, request: Selection, granted: Selection) -> None:
        service.capture.select(granted)
        service.capture.poll(service.link)
        service.link.send(granted)

    on_selection(parts, obey)


@variant
def several_early_rounds(parts: Parts) -> None:
    """Starts on a new selection at once, and echoes it 70 ms later, behind its first rounds."""
    waiting = parts.per_connection(list[tuple[int, Selection]]())

    def echo_when_due() -> None:
        while waiting and waiting[0][0] <= parts.clock():
            parts.service.link.send(waiting.pop(0)[1])

    def obey(service: Service, request: Selection, granted: Selection) -> None:
        is_shortened = granted.is_running and (service.selection.period or 0) > 1_000_000
        service.capture.select(granted)
        waiting.append((parts.clock() + 70 * MILLISECOND * is_shortened, granted))
        echo_when_due()

    def echo_first(service: Service, packet: Packet, answer: Handler) -> None:
        while waiting:  # Replies must keep their order.
            service.link.send(waiting.pop(0)[1])
        answer(service, packet)

    on_selection(parts, obey)
    for each in (PacketType.REQUEST_COUNTER_DIRECTORY, PacketType.ACTIVATE_TIMELINE):
        parts.around(each, echo_first)
    every(parts, 35 * MILLISECOND, echo_when_due)


@variant
def metadata_crosses_ack(parts: Parts) -> None:
    """Sends its metadata once more, behind its answer to the ack."""
    metadata = parts.per_connection(list[bytes]())

    def keep(frame: Frame) -> bytes:
        metadata[:] = [bytes_of(frame)]
        return metadata[0]

    def acknowledge(service: Service, packet: Packet, obey: Handler) -> None:
        is_first = service.state is State.WAITING_FOR_ACK
        obey(service, packet)
        if is_first:
            service.link.send_bytes(metadata[0])

    parts.filters[PacketType.STREAM_METADATA] = keep
    parts.around(PacketType.CONNECTION_ACK, acknowledge)


def _hold_messages(parts: Parts, duration: int) -> None:
    """Replies overtake the messages, which still keep their place among the directories."""
    delays = {PacketType.TIMELINE_MESSAGES: duration, PacketType.TIMELINE_DIRECTORY: None}
    delay_by(parts, lambda frame: delays.get(PacketType(frame.header.type_word >> 16), 0))


@variant
def inference_under_way(parts: Parts) -> None:
    """Takes 30 ms to report an inference, so one can follow a deactivation and later replies."""
    _hold_messages(parts, 30 * MILLISECOND)


@variant
def lazy_timeline(parts: Parts) -> None:
    """Keeps its timeline messages for two seconds before it sends them."""
    _hold_messages(parts, 2000 * MILLISECOND)


@variant
def captures_between_replies(parts: Parts) -> None:
    """Takes 25 ms over each command, so that captures come between any two replies."""
    waiting = parts.per_connection(list[Frame]())

    def queue(frames: list[Frame], start: int) -> list[Frame]:
        waiting.extend(frames)
        return []

    def obey_one() -> None:
        while waiting:
            frame = waiting.pop(0)
            handler = parts.handlers.find(frame.header.family, frame.header.packet_id)
            with suppress(MalformedPacket, WrongState):
                if handler:
                    handler(parts.service, decode(frame))
            if parts.service.state is State.ACTIVE:  # It takes no time to ignore a command.
                return

    read_with(parts, queue)
    every(parts, 25 * MILLISECOND, obey_one)


@variant
def slow_replies(parts: Parts) -> None:
    """Sends everything 700 ms late."""
    delay_by(parts, lambda frame: 700 * MILLISECOND)


@variant
def first_sample_after_a_period(parts: Parts) -> None:
    """Starts a whole period anew at every selection, even a repeated one, before it samples."""

    def obey(service: Service, request: Selection, granted: Selection) -> None:
        service.capture.select(STOPPED)
        service.capture.select(granted)
        if granted.is_running:
            service.capture.deadline = service.clock() + 1000 * (granted.period or 0)
        service.link.send(granted)

    on_selection(parts, obey)


@variant
def quick_metadata(parts: Parts) -> None:
    """Repeats its metadata every half second."""
    repeat_metadata(parts, 500 * MILLISECOND, State.WAITING_FOR_ACK)


@variant
def slow_metadata(parts: Parts) -> None:
    """Repeats its metadata every three seconds."""
    repeat_metadata(parts, 2990 * MILLISECOND, State.WAITING_FOR_ACK)


@variant
def tiny_writes(parts: Parts) -> None:
    """Writes its first 400 bytes one at a time, then 7 at a time, and after 4 KiB, 501."""

    class Dribbling(ConnectionWrapper):
        sent = 0

        def send(self, data: bytes) -> int:
            size = self.inner.send(data[: 1 if self.sent < 400 else 7 if self.sent < 4096 else 501])
            self.sent += size
            return size

    parts.wrap(Dribbling)


@variant
def connects_once(parts: Parts) -> None:
    """Never comes back after it has lost its host, like Arm NN."""
    connect, made = parts.connect, list[Connection]()

    def once() -> Connection:
        if made:
            raise ConnectionRefusedError("this target connects only once")
        made.append(connect())
        return made[0]

    parts.connect = once
    parts.configure(info="pipeprof reference target")


@variant
def gives_up_on_a_stalled_host(parts: Parts) -> None:
    """Hangs up, in the middle of a packet, on a host that has read nothing for four seconds."""

    class Impatient(ConnectionWrapper):
        _blocked_since = 0

        def send(self, data: bytes) -> int:
            sent = self.inner.send(data)
            self._blocked_since = 0 if sent else self._blocked_since or parts.clock()
            if not sent and parts.clock() - self._blocked_since > 4000 * MILLISECOND:
                raise TimeoutError
            return sent

    parts.wrap(Impatient)
