"""The lists of planted faults and legal variants of the reference host."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

from pipeprof_conformance.harness.faults import Modified
from pipeprof_conformance.harness.memory_host import Accept
from pipeprof_ref.host import Conversation, Session
from pipeprof_ref.transport import Clock

from .parts import HostParts, Wrapper

Part: TypeAlias = type[Session] | type[Wrapper]


@dataclass(frozen=True)
class ModifiedHost(Modified[Part]):
    """The reference host, with its session or its connection exchanged."""

    can_be_driven: bool = True
    """False for one that doesn't do what --driven asks of a host."""

    def parts(self, clock: Clock, show: Callable[[str], object]) -> HostParts:
        parts = HostParts(clock, show)
        if issubclass(self.change, Session):
            parts.session = self.change
            parts.printed = getattr(self.change, "printed", parts.printed)
        else:
            parts.connection = self.change
        return parts

    def build(self, clock: Clock, show: Callable[[str], object]) -> Accept:
        """Make it for the harness that runs hosts in memory."""
        parts = self.parts(clock, show)
        return lambda inner: Conversation(parts.wrap(inner), parts.observer(), parts.session())


HOST_FAULTS: dict[str, ModifiedHost] = {}
HOST_VARIANTS: dict[str, ModifiedHost] = {}


def fault(violates: str) -> Callable[[Part], Part]:
    """Declare a faulty session or connection. The class's name and docstring are the fault's."""
    ids = frozenset(violates.split())
    return lambda part: ModifiedHost(part, ids).add_to(HOST_FAULTS)


def variant(*, can_be_driven: bool = True) -> Callable[[Part], Part]:
    """Declare a session or connection that is unusual, and legal."""
    return lambda part: ModifiedHost(part, frozenset(), can_be_driven).add_to(HOST_VARIANTS)
