"""What the reference target is assembled from, and the ways to exchange each part."""

import signal
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any, NoReturn, Protocol, TypeAlias, TypeVar

from pipeprof_conformance.target.reference import (
    Application,
    SimulatedApplication,
    SimulatedBackend,
    initialise,
)
from pipeprof_ref import wire
from pipeprof_ref.target import (
    Backend,
    BufferPool,
    GuidGenerator,
    Handler,
    HandlerRegistry,
    Options,
    Service,
    TimelineRecorder,
    standard_handlers,
)
from pipeprof_ref.transport import Clock, Connection, Connector
from pipeprof_ref.wire import Frame, Packet, PacketType

Filter: TypeAlias = Callable[[Frame], bytes]
"""Gives the bytes that go out in place of a packet."""


class _Clearable(Protocol):
    def clear(self) -> None: ...


_Packet = TypeVar("_Packet", bound=Packet)
_Memory = TypeVar("_Memory", bound=_Clearable)

_TYPE_OF: dict[type, PacketType] = {
    wire.StreamMetadata: PacketType.STREAM_METADATA,
    wire.CounterDirectory: PacketType.COUNTER_DIRECTORY,
    wire.PeriodicCounterSelection: PacketType.PERIODIC_COUNTER_SELECTION,
    wire.PeriodicCounterCapture: PacketType.PERIODIC_COUNTER_CAPTURE,
    wire.TimelineDirectory: PacketType.TIMELINE_DIRECTORY,
    wire.TimelineMessages: PacketType.TIMELINE_MESSAGES,
}


def _exit_in_memory(status: int) -> NoReturn:
    raise SystemExit(status)


@dataclass
class Parts:
    """As it is made, this assembles to the reference. A fault or a variant changes it first."""

    options: Options
    connect: Connector
    clock: Clock
    exit: Callable[[int], NoReturn] = _exit_in_memory
    """Ends the program at once, from any thread."""
    sleep: Callable[[float], object] = lambda seconds: None
    """Blocks the calling thread. In memory there is no thread to block."""
    handlers: HandlerRegistry = field(default_factory=standard_handlers)
    backend: Callable[[], Backend] = SimulatedBackend
    initialiser: Callable[[Service], object] | None = None
    """By default the reference's, with `backend`."""
    reporter: Callable[[TimelineRecorder], object] | None = None
    guids: GuidGenerator = field(default_factory=GuidGenerator)
    buffers: Callable[[int], BufferPool] | None = None
    """By default a pool that applies `filters`."""
    application: Callable[[Service], Application] = SimulatedApplication
    filters: dict[PacketType | None, Filter] = field(default_factory=dict)
    service: Service = field(init=False)
    """The assembled service, for the parts that need it once it runs."""
    _memories: list[_Clearable] = field(default_factory=list)

    def assemble(self) -> tuple[Service, Application]:
        self.service = Service(
            self.options,
            initialiser=self.initialiser or (lambda service: initialise(service, self.backend)),
            connect=self._connect_afresh,
            clock=self.clock,
            handlers=self.handlers,
            reporter=self.reporter,
            guids=self.guids,
            buffers=self.buffers or (lambda limit: _FilteringPool(limit, self)),
        )
        return self.service, self.application(self.service)

    def configure(self, **options: Any) -> None:
        self.options = replace(self.options, **options)

    def wrap(self, wrapper: Callable[[Connection], Connection]) -> None:
        """Put each connection inside a wrapper."""
        connect = self.connect
        self.connect = lambda: wrapper(connect())

    def around(
        self, command: PacketType, handler: Callable[[Service, Packet, Handler], object]
    ) -> None:
        """Replace a command's handler by one that is also given the one before."""
        before = self.handlers[command]

        def handle(service: Service, packet: Packet) -> None:
            handler(service, packet, before)

        self.handlers[command] = handle

    def rewrite(
        self, kind: type[_Packet], change: Callable[[_Packet], Packet | list[Packet]]
    ) -> None:
        """Send what `change` makes of each packet of this kind: one packet, several or none."""

        def rewritten(frame: Frame) -> bytes:
            packet = wire.decode(frame, wire.TimelineDirectory(self.options.thread_id_size))
            assert isinstance(packet, kind)
            changed = change(packet)
            return self.encode(changed if isinstance(changed, list) else [changed])

        self.filters[_TYPE_OF[kind]] = rewritten

    def encode(self, packets: Iterable[Packet]) -> bytes:
        order, size = self.options.byte_order, self.options.thread_id_size
        return b"".join(wire.encode(each, order, thread_id_size=size) for each in packets)

    def per_connection(self, memory: _Memory) -> _Memory:
        """Have a collection emptied for each new connection."""
        self._memories.append(memory)
        return memory

    def crash(self, cause: signal.Signals = signal.SIGABRT) -> NoReturn:
        """End with the status that a shell gives for a signal, and leave no core file."""
        self.exit(128 + cause)

    def _connect_afresh(self) -> Connection:
        for memory in self._memories:
            memory.clear()
        return self.connect()


def bytes_of(frame: Frame, body: bytes | None = None, *, type_word: int | None = None) -> bytes:
    """A packet as it was, or with another body or type word. Its length is the true one."""
    body = frame.body if body is None else body
    word = frame.header.type_word if type_word is None else type_word
    return wire.Header(word, len(body)).to_bytes(frame.byte_order) + body


class _FilteringPool(BufferPool):
    def __init__(self, limit: int, parts: Parts) -> None:
        super().__init__(limit)
        self._filters = parts.filters
        self._framer = wire.Framer(parts.options.byte_order)

    def commit(self, packets: bytes) -> None:
        if self._filters:
            self.release(len(packets))
            packets = b"".join(
                self._filters.get(frame.header.packet_type, bytes_of)(frame)
                for frame in self._framer.feed(packets)
            )
            self.reserve(len(packets), essential=True)
        super().commit(packets)
