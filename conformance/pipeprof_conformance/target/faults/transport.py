"""Faults in how commands are read, and in how connections end."""

import signal
from contextlib import suppress
from itertools import groupby

from pipeprof_ref import wire
from pipeprof_ref.transport import ConnectionWrapper
from pipeprof_ref.wire import HOST_PACKET_TYPES, Frame, PacketType

from .connections import read_with
from .parts import Parts
from .registry import fault


@fault("T-READ-SPLIT")
def loses_split_command(parts: Parts) -> None:
    """Forgets a command that one read doesn't bring whole, as Arm NN 23.08 does."""
    read_with(parts, lambda frames, start: [each for each in frames if each.offset >= start])


@fault("T-READ-SPLIT")
def aborts_on_split_body(parts: Parts) -> None:
    """Aborts when a command's body doesn't come with its header."""

    def read(frames: list[Frame], start: int) -> list[Frame]:
        if any(each.body_offset <= start for each in frames):
            parts.crash()
        return frames

    read_with(parts, read)


@fault("T-READ-SPLIT")
def loses_piece_behind_a_command(parts: Parts) -> None:
    """Keeps a piece of a command for the next read only if no whole one came before it."""
    ends = parts.per_connection(list[int]())

    def read(frames: list[Frame], start: int) -> list[Frame]:
        is_lost = bool(frames and ends) and frames[0].offset == ends[0] < start
        ends[:] = [each.end for each in frames[-1:]]
        return frames[is_lost:]

    read_with(parts, read)


@fault("T-READ-BATCH")
def discards_behind_ack(parts: Parts) -> None:
    """Throws away whatever came in the same read as the ack."""

    def read(frames: list[Frame], start: int) -> list[Frame]:
        is_ack = frames and frames[0].header.packet_type is PacketType.CONNECTION_ACK
        return frames[:1] if is_ack and not start else frames

    read_with(parts, read)


@fault("T-READ-BATCH")
def swaps_commands(parts: Parts) -> None:
    """Of five commands that come together, obeys the last two the other way round."""
    read_with(
        parts, lambda frames, start: frames[:3] + frames[:2:-1] if len(frames) == 5 else frames
    )


@fault("T-READ-BATCH")
def joins_repeated_commands(parts: Parts) -> None:
    """Obeys a command once if the same one comes right behind it."""
    read_with(
        parts,
        lambda frames, start: [
            next(same) for _, same in groupby(frames, lambda f: (f.header, f.body))
        ],
    )


@fault("T-READ-BATCH")
def obeys_only_the_last_switch(parts: Parts) -> None:
    """Skips a deactivation if an activation comes right behind it, and so never declares anew."""
    undone = (PacketType.DEACTIVATE_TIMELINE, PacketType.ACTIVATE_TIMELINE)

    def read(frames: list[Frame], start: int) -> list[Frame]:
        types = [each.header.packet_type for each in frames]
        return [each for n, each in enumerate(frames) if tuple(types[n : n + 2]) != undone]

    read_with(parts, read)


@fault("T-READ-BURST")
def burst_backwards(parts: Parts) -> None:
    """Obeys more than five commands that come together from the last to the first."""
    read_with(parts, lambda frames, start: frames[::-1] if len(frames) > 5 else frames)


@fault("T-READ-BURST")
def queue_of_sixteen(parts: Parts) -> None:
    """Has room for 16 commands, and drops the rest of a burst."""
    read_with(parts, lambda frames, start: frames[:16])


@fault("T-READ-UNKNOWN")
def hangs_up_on_unknown(parts: Parts) -> None:
    """Closes the connection at a packet that it doesn't know."""

    def read(frames: list[Frame], start: int) -> list[Frame]:
        if any(each.header.packet_type not in HOST_PACKET_TYPES for each in frames):
            raise ConnectionAbortedError("an unknown packet came")
        return frames

    read_with(parts, read)


@fault("T-READ-UNKNOWN")
def deaf_after_unknown_body(parts: Parts) -> None:
    """Obeys nothing more after an unknown packet that has a body."""
    unknown = parts.per_connection(list[Frame]())

    def read(frames: list[Frame], start: int) -> list[Frame]:
        unknown.extend(each for each in frames if each.body and each.header.packet_type is None)
        return [each for each in frames if not unknown or each.offset < unknown[0].offset]

    read_with(parts, read)


@fault("T-READ-MALFORMED")
def aborts_on_malformed(parts: Parts) -> None:
    """Aborts at a command whose body has the wrong size."""

    def read(frames: list[Frame], start: int) -> list[Frame]:
        try:
            for each in frames:
                if each.header.packet_type in HOST_PACKET_TYPES:
                    wire.decode(each)
        except wire.MalformedPacket:
            parts.crash()
        return frames

    read_with(parts, read)


@fault("T-READ-OVERSIZE T-SURVIVE")
def aborts_on_oversize(parts: Parts) -> None:
    """Aborts when a header announces more than it can allocate."""

    class Allocating(ConnectionWrapper):
        def receive(self) -> bytes:
            try:
                return self.inner.receive()
            except wire.LimitExceeded:
                parts.crash()

    read_with(parts, lambda frames, start: frames)
    parts.wrap(Allocating)


@fault("T-HANGUP")
def aborts_on_hang_up(parts: Parts) -> None:
    """Aborts when it reads the end of the host's stream."""

    class Throwing(ConnectionWrapper):
        def receive(self) -> bytes:
            try:
                return self.inner.receive()
            except OSError:
                parts.crash()

        def send(self, data: bytes) -> int:
            with suppress(OSError):  # Only reading tells it that the host has gone.
                return self.inner.send(data)
            return len(data)

    parts.wrap(Throwing)


@fault("T-HANGUP-HALF T-SURVIVE")
def dies_of_sigpipe(parts: Parts) -> None:
    """Notices a host that has gone, and dies of writing to one that only doesn't read."""

    class Signalled(ConnectionWrapper):
        def send(self, data: bytes) -> int:
            try:
                return self.inner.send(data)
            except OSError:
                while self.inner.receive():  # This raises if the host has gone altogether.
                    pass
                parts.crash(signal.SIGPIPE)

    parts.wrap(Signalled)


@fault("T-SLOW-HOST")
def small_buffer(parts: Parts) -> None:
    """Drops inferences once 192 KiB wait for the host."""
    parts.configure(buffer_limit=192 * 1024)


@fault("T-EXIT-PROMPT", needs_process=True)
def exit_waits_out_period(parts: Parts) -> None:
    """Sleeps for the period that was selected before it exits."""
    periods = parts.per_connection(list[int]())

    def remember(echo: wire.PeriodicCounterSelection) -> wire.Packet:
        periods[:] = [echo.period or 0] if echo.is_running else []
        return echo

    class Joining(ConnectionWrapper):
        def close(self) -> None:
            self.inner.close()
            parts.sleep(sum(periods) / 1e6)

    parts.rewrite(wire.PeriodicCounterSelection, remember)
    parts.wrap(Joining)
