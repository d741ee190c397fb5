"""The lists of planted faults and legal variants."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

from pipeprof_conformance.target.reference import Application
from pipeprof_ref.target import Options, Service
from pipeprof_ref.transport import Clock, Connector

from .parts import Parts

Alteration: TypeAlias = Callable[[Parts], None]


@dataclass(frozen=True)
class ModifiedTarget:
    """The reference target, with some of its parts exchanged."""

    name: str
    description: str
    violates: frozenset[str]
    """Exactly what a driven run must report as violated. Empty for a legal variant."""
    needs_process: bool
    """Whether it shows only in a process of its own, and not in memory."""
    alter: Alteration

    def build(self, connect: Connector, clock: Clock) -> tuple[Service, Application]:
        """Make it for the harness that runs targets in memory."""
        parts = Parts(Options(), connect, clock)
        self.alter(parts)
        return parts.assemble()


TARGET_FAULTS: dict[str, ModifiedTarget] = {}
TARGET_VARIANTS: dict[str, ModifiedTarget] = {}
SEQUENCE_FAULTS: dict[str, ModifiedTarget] = {}
"""The faults that it is up to the search to find."""


def fault(violates: str, *, needs_process: bool = False) -> Callable[[Alteration], Alteration]:
    """Declare a function that plants a fault. Its name and docstring are the fault's."""

    def register(alter: Alteration) -> Alteration:
        _add(TARGET_FAULTS, alter, frozenset(violates.split()), needs_process)
        return alter

    return register


def sequence_fault(violates: str) -> Callable[[Alteration], Alteration]:
    """Declare a fault that no scripted case is meant to bring out."""

    def register(alter: Alteration) -> Alteration:
        _add(SEQUENCE_FAULTS, alter, frozenset({violates}), needs_process=False)
        return alter

    return register


def variant(alter: Alteration) -> Alteration:
    """Declare a function that makes the reference unusual, and leaves it legal."""
    _add(TARGET_VARIANTS, alter, frozenset(), needs_process=False)
    return alter


def _add(
    table: dict[str, ModifiedTarget],
    alter: Alteration,
    violates: frozenset[str],
    needs_process: bool,
) -> None:
    name = alter.__name__.replace("_", "-")
    if name in TARGET_FAULTS or name in TARGET_VARIANTS:
        raise ValueError(f"there is already a fault or a variant called {name}")
    description = (inspect.getdoc(alter) or "").partition("\n")[0]
    table[name] = ModifiedTarget(name, description, violates, needs_process, alter)
