"""Test doubles, with which a service or a host runs in memory: no socket, thread or sleep."""

from collections import Counter as Tally
from collections.abc import Callable, Iterable, Mapping, Sequence

from pipeprof_ref.target import Backend, BufferPool, Counters, Reading
from pipeprof_ref.transport import Connection
from pipeprof_ref.wire import ByteOrder, Counter, Decoder, Framer, Packet, byte_order_of, encode

__all__ = ["FakeBackend", "FakeBufferPool", "FakeConnection", "FakeConnector", "VirtualClock"]


class VirtualClock:
    """A clock that moves only when it is told to."""

    def __init__(self, now: int = 1_000_000_000) -> None:
        self.now = now

    def __call__(self) -> int:
        return self.now

    def advance(self, nanoseconds: int, poll: Callable[[], int | None] | None = None) -> None:
        """Advance the time, calling `poll` now, at each deadline that it returns, and at the end."""
        end = self.now + nanoseconds
        while poll and (deadline := poll()) is not None and deadline < end:
            self.now = max(self.now, deadline)
        self.now = end
        while poll and (deadline := poll()) is not None and deadline <= end:
            continue


class FakeConnection(Connection):
    """An in-memory connection that records what is sent, and delivers what a test injects."""

    def __init__(self, byte_order: ByteOrder = "little") -> None:
        self.sent = bytearray()
        self.writes: list[bytes] = []
        """The bytes of `sent`, with one item for each call to `send` that took any."""
        self.received = bytearray()
        """All that `receive` has delivered."""
        self.room: int | None = None
        """How many more bytes `send` takes. None is no limit, and 0 is a peer that has stalled."""
        self.is_closed = False
        self._byte_order = byte_order
        self._incoming = bytearray()
        self._peer_has_gone = False
        self._taken = 0

    @property
    def byte_order(self) -> ByteOrder:
        """The byte order of the stream metadata that was sent, or else the constructor's."""
        return byte_order_of(self.sent) or self._byte_order

    def inject(self, *packets: Packet | bytes) -> None:
        """Have the peer send packets, or any bytes."""
        for each in packets:
            self._incoming += each if isinstance(each, bytes) else encode(each, self.byte_order)

    def hang_up(self) -> None:
        """Have the peer close. What it has injected can still be read."""
        self._peer_has_gone = True

    def packets(self) -> list[Packet]:
        """All the whole packets that were sent, decoded."""
        decoder = Decoder()
        return [decoder.decode(frame) for frame in Framer(self.byte_order).feed(bytes(self.sent))]

    def take(self) -> list[Packet]:
        """The packets that were sent since the last call."""
        packets = self.packets()[self._taken :]
        self._taken += len(packets)
        return packets

    def counts(self) -> Tally[str]:
        """How many packets of each type were sent, by names such as `counter_directory`."""
        return Tally(frame.header.label for frame in Framer(self.byte_order).feed(bytes(self.sent)))

    def receive(self) -> bytes:
        if self.is_closed or (self._peer_has_gone and not self._incoming):
            raise ConnectionError("the connection is closed")
        data = bytes(self._incoming)
        self._incoming.clear()
        self.received += data
        return data

    def send(self, data: bytes) -> int:
        if self.is_closed or self._peer_has_gone:
            raise BrokenPipeError("the connection is closed")
        if self.room is not None:
            data = data[: self.room]
            self.room -= len(data)
        if data:
            self.sent += data
            self.writes.append(data)
        return len(data)

    def close(self) -> None:
        self.is_closed = True


class FakeConnector:
    """A `Connector` that returns a new `FakeConnection` on each call, while `is_listening`."""

    def __init__(self, *, is_listening: bool = True) -> None:
        self.is_listening = is_listening
        self.attempts = 0
        self.connections: list[FakeConnection] = []

    @property
    def latest(self) -> FakeConnection:
        return self.connections[-1]

    def __call__(self) -> FakeConnection:
        self.attempts += 1
        if not self.is_listening:
            raise ConnectionRefusedError("no host is listening")
        self.connections.append(FakeConnection())
        return self.latest


class FakeBufferPool(BufferPool):
    """A buffer pool that copies each commit, and acts as if full while `is_exhausted` is set."""

    def __init__(self, limit: int = 2**30) -> None:
        super().__init__(limit)
        self.commits: list[bytes] = []
        self.is_exhausted = False

    @property
    def is_full(self) -> bool:
        return self.is_exhausted or super().is_full

    def reserve(self, size: int, *, essential: bool = False) -> bool:
        return (essential or not self.is_exhausted) and super().reserve(size, essential=essential)

    def commit(self, packets: bytes) -> None:
        self.commits.append(packets)
        super().commit(packets)


class FakeBackend(Backend):
    """A backend with one delta counter for each key of `values`, which records calls to it."""

    def __init__(self, name: str = "Fake", values: Mapping[int, int] | None = None) -> None:
        self.name = name
        self.values = dict({0: 1} if values is None else values)
        self.calls: list[tuple[object, ...]] = []
        """The calls so far, each as a method's name followed by its arguments."""
        self.refuses: set[str] = set()
        """The names of the methods that raise."""

    def register_counters(self, counters: Counters) -> Mapping[int, Counter]:
        self._note("register_counters")
        counters.add_category(self.name)
        return {
            own_id: counters.add_counter(self.name, f"Counter {own_id}", "A counter for tests")
            for own_id in self.values
        }

    def select(self, period: int, ids: Sequence[int]) -> None:
        self._note("select", period, tuple(ids))

    def report(self, now: int) -> Iterable[Reading]:
        self._note("report", now)
        return [Reading(now, self.values)]

    def enable_profiling(self, enabled: bool) -> None:
        self._note("enable_profiling", enabled)

    def enable_timeline(self, enabled: bool) -> None:
        self._note("enable_timeline", enabled)

    def _note(self, method: str, *arguments: object) -> None:
        self.calls.append((method, *arguments))
        if method in self.refuses:
            raise RuntimeError(f"{self.name} refuses {method}")
