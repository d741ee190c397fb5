"""The part of a host that chooses the commands, and uses the data."""

from collections.abc import Callable

from pipeprof_ref.wire import CounterDirectory, Packet, StreamMetadata

from .session import Session


class Observer:
    """Callbacks that receive one target's packets, and send it commands through `session`.

    Subclass it and override the methods that you need.
    """

    is_finished = False
    """Set this to hang up, once the commands given so far have been written."""

    def on_packet(self, session: Session, packet: Packet) -> None:
        """Handle a packet. The first is the stream metadata, which is already acknowledged."""

    def poll(self, session: Session, now: int) -> int | None:
        """Called after each batch of packets, and at the time in nanoseconds that it returns."""
        return None

    def on_close(self, session: Session) -> None:
        """The connection has ended, for whatever reason."""


class Profiler(Observer):
    """An observer that selects all counters, activates the timeline, and passes on packets.

    `consume` is called with each packet. `period` is in microseconds.
    """

    def __init__(self, consume: Callable[[Session, Packet], object], period: int = 10_000) -> None:
        self._consume = consume
        self._period = period

    def on_packet(self, session: Session, packet: Packet) -> None:
        if isinstance(packet, StreamMetadata) and packet.offers_timeline:
            session.activate_timeline()
        elif isinstance(packet, CounterDirectory):
            session.select(self._period)
        self._consume(session, packet)
