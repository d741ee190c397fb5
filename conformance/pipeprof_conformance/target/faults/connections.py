"""Wrappers that change which bytes pass a connection, and when."""

from bisect import insort
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import TypeAlias

from pipeprof_conformance.judging.transcript import MILLISECOND
from pipeprof_ref.transport import Connection, ConnectionWrapper, earliest
from pipeprof_ref.wire import Frame, Framer

from .parts import Parts, bytes_of

Reader: TypeAlias = Callable[[list[Frame], int], Iterable[Frame]]
"""Given the commands that one read completed and that read's offset, gives those to obey."""

Delay: TypeAlias = Callable[[Frame], int | None]
"""For how long a packet is held back. None sends it at once, behind all that are held."""

_RETRY_WHEN_FULL = 5 * MILLISECOND


class FilteredReads(ConnectionWrapper):
    """Lets a reader decide what becomes of the commands."""

    def __init__(self, inner: Connection, parts: Parts, reader: Reader) -> None:
        super().__init__(inner)
        self._framer = Framer(parts.options.byte_order)
        self._reader = reader
        self._offset = 0

    def receive(self) -> bytes:
        while data := self.inner.receive():
            frames = self._reader(list(self._framer.feed(data)), self._offset)
            self._offset += len(data)
            if obeyed := b"".join(map(bytes_of, frames)):
                return obeyed
        return b""


class Delaying(ConnectionWrapper):
    """Holds each packet back for its own time, so one can overtake another."""

    def __init__(self, inner: Connection, parts: Parts, delay: Delay) -> None:
        super().__init__(inner)
        self._framer = Framer(parts.options.byte_order)
        self._clock = parts.clock
        self._delay = delay
        self._held: list[tuple[int, bytes]] = []
        self._due = bytearray()

    def send(self, data: bytes) -> int:
        now = self._clock()
        for frame in self._framer.feed(data):
            if (delay := self._delay(frame)) is None:
                self._held = [(now, packet) for _, packet in self._held]
            insort(self._held, (now + (delay or 0), bytes_of(frame)), key=lambda held: held[0])
        self._release(now)
        return len(data)

    def receive(self) -> bytes:
        self._release(self._clock())
        return self.inner.receive()

    def deadline(self) -> int | None:
        retry = self._clock() + _RETRY_WHEN_FULL if self._due else None
        return earliest(retry, self._held[0][0] if self._held else None, self.inner.deadline())

    def close(self) -> None:
        with suppress(OSError):
            self._release(self._held[-1][0] if self._held else 0)
            while self._due and self.inner.linger():
                self._release(0)
        self.inner.close()

    def _release(self, now: int) -> None:
        while self._held and self._held[0][0] <= now:
            self._due += self._held.pop(0)[1]
        if self._due:
            del self._due[: self.inner.send(bytes(self._due))]


class Ticking(ConnectionWrapper):
    """Calls `tick` at a fixed interval, for as long as the connection lasts."""

    def __init__(
        self, inner: Connection, parts: Parts, interval: int, tick: Callable[[], object]
    ) -> None:
        super().__init__(inner)
        self._clock = parts.clock
        self._interval = interval
        self._tick = tick
        self._next = self._clock() + interval

    def receive(self) -> bytes:
        if self._clock() >= self._next:
            self._next = self._clock() + self._interval
            self._tick()
        return self.inner.receive()

    def deadline(self) -> int | None:
        return earliest(self._next, self.inner.deadline())


def read_with(parts: Parts, reader: Reader) -> None:
    parts.wrap(lambda inner: FilteredReads(inner, parts, reader))


def delay_by(parts: Parts, delay: Delay) -> None:
    parts.wrap(lambda inner: Delaying(inner, parts, delay))


def every(parts: Parts, interval: int, tick: Callable[[], object]) -> None:
    parts.wrap(lambda inner: Ticking(inner, parts, interval, tick))
