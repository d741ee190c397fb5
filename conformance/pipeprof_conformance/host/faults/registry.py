"""The lists of planted faults and legal variants."""

import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from pipeprof_conformance.harness.memory_host import Accept
from pipeprof_ref.host import Conversation, Session
from pipeprof_ref.transport import Clock

from .parts import Parts, Wrapper

_Part = TypeVar("_Part", bound=type[Session] | type[Wrapper])


@dataclass(frozen=True)
class ModifiedHost:
    """The reference host, with its session or its connection exchanged."""

    name: str
    description: str
    violates: frozenset[str]
    """Exactly what a run must report as violated. Empty for a legal variant."""
    part: type[Session] | type[Wrapper]
    can_be_driven: bool
    """False for one that doesn't do what --driven asks of a host."""

    def parts(self, clock: Clock, show: Callable[[str], object]) -> Parts:
        parts = Parts(clock, show)
        if issubclass(self.part, Session):
            parts.session = self.part
            parts.more_lines = getattr(self.part, "more_lines", parts.more_lines)
        else:
            parts.connection = self.part
        return parts

    def build(self, clock: Clock, show: Callable[[str], object]) -> Accept:
        """Make it for the harness that runs hosts in memory."""
        parts = self.parts(clock, show)
        return lambda inner: Conversation(parts.wrap(inner), parts.observer(), parts.session())


HOST_FAULTS: dict[str, ModifiedHost] = {}
HOST_VARIANTS: dict[str, ModifiedHost] = {}


def fault(violates: str) -> Callable[[_Part], _Part]:
    """Declare a faulty session or connection. The class's name and docstring are the fault's."""
    return _registrar(HOST_FAULTS, violates, can_be_driven=True)


def variant(*, can_be_driven: bool = True) -> Callable[[_Part], _Part]:
    """Declare a session or connection that is unusual, and legal."""
    return _registrar(HOST_VARIANTS, "", can_be_driven)


def _registrar(
    table: dict[str, ModifiedHost], violates: str, can_be_driven: bool
) -> Callable[[_Part], _Part]:
    def register(part: _Part) -> _Part:
        name = re.sub(r"(?<=.)(?=[A-Z])", "-", part.__name__).lower()
        description = (inspect.getdoc(part) or "").partition("\n")[0]
        table[name] = ModifiedHost(
            name, description, frozenset(violates.split()), part, can_be_driven
        )
        return part

    return register
