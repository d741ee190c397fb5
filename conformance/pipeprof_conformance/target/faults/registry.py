"""The lists of planted faults and legal variants of the reference target."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

from pipeprof_conformance.harness.faults import Modified
from pipeprof_conformance.target.reference import Application
from pipeprof_ref.target import Options, Service
from pipeprof_ref.transport import Clock, Connector

from .parts import Parts

Change: TypeAlias = Callable[[Parts], None]


@dataclass(frozen=True)
class ModifiedTarget(Modified[Change]):
    """The reference target, with some of its parts exchanged."""

    needs_process: bool = False
    """Whether it shows only in a process of its own, and not in memory."""

    def build(self, connect: Connector, clock: Clock) -> tuple[Service, Application]:
        """Make it for the harness that runs targets in memory."""
        parts = Parts(Options(), connect, clock)
        self.change(parts)
        return parts.assemble()


TARGET_FAULTS: dict[str, ModifiedTarget] = {}
TARGET_VARIANTS: dict[str, ModifiedTarget] = {}
SEQUENCE_FAULTS: dict[str, ModifiedTarget] = {}
"""The faults that it is up to the search to find."""


def fault(violates: str, *, needs_process: bool = False) -> Callable[[Change], Change]:
    """Declare a function that plants a fault. Its name and docstring are the fault's."""
    ids = frozenset(violates.split())
    return lambda change: ModifiedTarget(change, ids, needs_process).add_to(TARGET_FAULTS)


def sequence_fault(violates: str) -> Callable[[Change], Change]:
    """Declare a fault that no scripted case is meant to bring out."""
    return lambda change: ModifiedTarget(change, frozenset({violates})).add_to(SEQUENCE_FAULTS)


def variant(change: Change) -> Change:
    """Declare a function that makes the reference unusual, and leaves it legal."""
    return ModifiedTarget(change).add_to(TARGET_VARIANTS)
