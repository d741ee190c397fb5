"""The list of scripted cases."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from pipeprof_conformance.target.capabilities import TargetCapabilities
from pipeprof_conformance.target.steps import Step

Build: TypeAlias = Callable[[TargetCapabilities], Sequence[Step]]
Need: TypeAlias = Literal["counters", "timeline", "adapter"]


@dataclass(frozen=True)
class Case:
    """A stimulus. Its obligation is the requirements that it aims at."""

    name: str
    aims: tuple[str, ...]
    build: Build
    needs: tuple[Need, ...]
    is_harmless: bool
    """Whether it does only what gatord does, to a target that we can't restart."""
    is_probe: bool
    """Whether later cases are built on what it shows, so that it always runs."""


CASES: list[Case] = []


def case(
    aims: str, *needs: Need, harmless: bool = False, probe: bool = False
) -> Callable[[Build], Build]:
    """Declare a function that builds a case's steps. Cases run in the order of declaration."""

    def register(build: Build) -> Build:
        name = build.__name__.replace("_", "-")
        CASES.append(Case(name, tuple(aims.split()), build, needs, harmless, probe))
        return build

    return register
