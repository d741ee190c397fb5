"""Legal variants that work as real accelerators and larger programs do."""

from contextlib import ExitStack
from dataclasses import replace

from pipeprof_conformance.judging.transcript import MILLISECOND
from pipeprof_conformance.model.networks import chain
from pipeprof_conformance.target.reference import SimulatedApplication, reference_service
from pipeprof_ref import wire
from pipeprof_ref.target import Inference, Network, Service
from pipeprof_ref.transport import Connection, ConnectionWrapper, earliest
from pipeprof_ref.wire import Event, LinkType, Message, Relationship

from .edits import change_messages, types_seen
from .parts import Parts
from .registry import variant


@variant
def fuses_layers(parts: Parts) -> None:
    """Fuses the inner layers of a chain in pairs, and says so in its answer."""

    class Fusing(SimulatedApplication):
        def obey(self, line: str) -> str:
            verb, _, number = line.partition(" ")
            if verb != "load" or not number.isdecimal() or len(number) > 5:
                return super().obey(line)
            layers = enumerate(chain((int(number) + 1) // 2))
            return super().obey(
                " ".join(["build", *(str(e._replace(name=f"fused{n}")) for n, e in layers)])
            )

    parts.application = Fusing


@variant
def tiles_workloads(parts: Parts) -> None:
    """Runs each workload in three tiles, and says so in its answer."""

    class Tiling(SimulatedApplication):
        def obey(self, line: str) -> str:
            answer = super().obey(line)
            if answer != "ok" or not line.startswith(("infer", "rush")):
                return answer
            tiles = ["3" for layer in self.networks[-1].layers if layer.workload is not None]
            return " ".join(["ok", *["ran"] * bool(tiles), *tiles])

        def run_layers(self, network: Network, inference: Inference) -> None:
            for tile in range(3):  # Each tile goes through all the layers before the next one.
                for position, layer in enumerate(network.layers):
                    if layer.workload is not None or tile == (2 if layer.inputs else 0):
                        with inference.span(position):
                            pass

    parts.application = Tiling


@variant
def runs_in_parallel(parts: Parts) -> None:
    """Has all the layers of an inference running at once, and stamps each event on another thread."""

    class Overlapping(SimulatedApplication):
        def run_layers(self, network: Network, inference: Inference) -> None:
            depths: dict[int, int] = {}
            for layer in network.layers:
                depths[layer.guid] = max((depths[each] + 1 for each in layer.inputs), default=0)
            with ExitStack() as running:
                for position in sorted(range(len(depths)), key=list(depths.values()).__getitem__):
                    running.enter_context(inference.span(position))

    parts.application = Overlapping
    change_messages(
        parts, lambda m: replace(m, thread_id=m.guid % 7) if isinstance(m, Event) else m
    )


@variant
def no_workloads_for_inputs_and_outputs(parts: Parts) -> None:
    """Reports executions only for its inner layers."""

    class Inner(SimulatedApplication):
        spent = 0.0

        def run_layers(self, network: Network, inference: Inference) -> None:
            for position, layer in enumerate(network.layers):
                if layer.workload is not None:
                    with inference.span(position):
                        self.sleep(self.spent)

        def spend(self, milliseconds: int) -> None:
            self.spent = milliseconds / 1000
            self.infer(1)
            self.spent = 0

    parts.application = Inner


@variant
def coarse_clock(parts: Parts) -> None:
    """Stamps events and samples by a clock that ticks every 10 ms."""

    def coarse(time: int) -> int:
        return time - time % (10 * MILLISECOND)

    parts.rewrite(wire.PeriodicCounterCapture, lambda c: replace(c, timestamp=coarse(c.timestamp)))
    change_messages(
        parts, lambda m: replace(m, timestamp=coarse(m.timestamp)) if isinstance(m, Event) else m
    )


@variant
def says_more(parts: Parts) -> None:
    """Repeats each link with a fresh GUID, and adds types, links and events of its own."""
    guids, types = parts.guids, types_seen(parts)
    core, note, mark = guids.of_label("core"), guids.of_label("note"), guids.of_event_class("note")

    def extended(packet: wire.TimelineMessages) -> list[wire.Packet]:
        repeats = [
            replace(m, guid=guids.next()) for m in packet.messages if isinstance(m, Relationship)
        ]
        more: list[Message] = [
            wire.Label(core, "core"),
            wire.Label(note, "note"),
            wire.EventClass(mark, note),
        ]
        for workload in list({m.head for m in repeats if types(m) == "workload"})[:4]:
            place, event = guids.next(), guids.next()
            more += [
                wire.Entity(place),
                Event(7, 0, event),
                Relationship(LinkType.LABEL, guids.next(), place, core, guids.of_label("type")),
                Relationship(
                    LinkType.RETENTION, guids.next(), place, workload, guids.of_label("child")
                ),
                Relationship(LinkType.LABEL, guids.next(), workload, core, note),
                Relationship(LinkType.DATA, guids.next(), workload, workload),
                Relationship(LinkType.EXECUTION, guids.next(), workload, event, mark),
            ]
        return [packet, *(wire.TimelineMessages(tuple(each)) for each in (repeats, more))]

    parts.rewrite(wire.TimelineMessages, extended)


class _WithAnotherRuntime(ConnectionWrapper):
    """Keeps a second service going for as long as this connection lasts."""

    def __init__(self, inner: Connection, other: Service, starts: int) -> None:
        super().__init__(inner)
        self._other, self._starts = other, starts
        self._due = starts

    def receive(self) -> bytes:
        if (now := self._other.clock()) >= self._starts:
            self._other.update()
            self._due = earliest(self._other.poll(), now + 15 * MILLISECOND) or now
        return self.inner.receive()

    def deadline(self) -> int | None:
        return earliest(self._due, self.inner.deadline())

    def close(self) -> None:
        self._other.stop()
        self.inner.close()


def _add_an_idle_runtime(parts: Parts, *, is_first: bool) -> None:
    connect = parts.connect

    def connect_both() -> Connection:
        other = reference_service(
            parts.options, connect=connect, clock=parts.clock, guids=parts.guids
        )
        if is_first:
            other.update()
        return _WithAnotherRuntime(
            connect(), other, parts.clock() + 100 * MILLISECOND * (not is_first)
        )

    parts.connect = connect_both


@variant
def two_connections(parts: Parts) -> None:
    """Has two runtimes, each with a connection. The work is done by the one that connects second."""
    _add_an_idle_runtime(parts, is_first=True)


@variant
def second_connection_later(parts: Parts) -> None:
    """Has an idle second runtime, which connects a tenth of a second after the first."""
    _add_an_idle_runtime(parts, is_first=False)
