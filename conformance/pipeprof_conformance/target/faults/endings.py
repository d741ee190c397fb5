"""Faults that show only when a connection ends at one stage, or in one way."""

from collections.abc import Callable
from contextlib import suppress

from pipeprof_conformance.judging.transcript import MILLISECOND
from pipeprof_conformance.target.reference import SimulatedApplication
from pipeprof_ref.target import State
from pipeprof_ref.transport import Connection, ConnectionWrapper
from pipeprof_ref.wire import Framer, LimitExceeded, PacketType

from .connections import Delaying
from .parts import Parts
from .registry import fault


def _abort_at_the_end_if(parts: Parts, is_fatal: Callable[[Framer], object]) -> None:
    """Abort on reading the end of the host's stream, if `is_fatal` says so of what came before."""

    class Fragile(ConnectionWrapper):
        def receive(self) -> bytes:
            try:
                data = self.inner.receive()
            except OSError:
                if is_fatal(framers[-1]):
                    parts.crash()
                raise
            with suppress(LimitExceeded):
                list(framers[-1].feed(data))
            return data

    def wrap(inner: Connection) -> Connection:
        framers[:] = [Framer(parts.options.byte_order)]
        return Fragile(inner)

    framers: list[Framer] = []
    parts.wrap(wrap)


@fault("T-HANGUP")
def aborts_if_never_acknowledged(parts: Parts) -> None:
    """Aborts when the host closes the connection before its ack."""
    _abort_at_the_end_if(parts, lambda _: parts.service.state is State.WAITING_FOR_ACK)


@fault("T-HANGUP")
def aborts_on_a_cut_command(parts: Parts) -> None:
    """Aborts when the host's stream ends inside a command."""
    _abort_at_the_end_if(parts, lambda framer: 0 < framer.pending < 64)


@fault("T-HANGUP")
def aborts_on_an_inference_without_host(parts: Parts) -> None:
    """Aborts when it runs an inference after it has lost its host."""

    class Careless(SimulatedApplication):
        def infer(self, count: int) -> None:
            self.service.poll()
            if self.service.state is State.NOT_CONNECTED:
                parts.crash()
            super().infer(count)

    parts.application = Careless


@fault("T-HANGUP")
def forgets_networks_with_the_host(parts: Parts) -> None:
    """Drops its networks when it has lost its host, so that the application can't run them."""

    class Forgetful(SimulatedApplication):
        def infer(self, count: int) -> None:
            self.service.poll()
            if self.service.state is State.NOT_CONNECTED:
                self.networks.clear()
            super().infer(count)

    parts.application = Forgetful


@fault("T-TL-COMPLETE")
def exit_loses_the_last_messages(parts: Parts) -> None:
    """Sends timeline messages 50 ms late, and exits without those that are still waiting."""

    class Hasty(Delaying):
        def close(self) -> None:
            self.inner.close()

    delays = {PacketType.TIMELINE_MESSAGES: 50 * MILLISECOND, PacketType.TIMELINE_DIRECTORY: None}
    parts.wrap(
        lambda inner: Hasty(
            inner, parts, lambda f: delays.get(PacketType(f.header.type_word >> 16), 0)
        )
    )
