"""The base of both roles' planted faults and legal variants, and their names for `--fault`."""

import inspect
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any, Generic, Self, TypeVar

from pipeprof_conformance.support.errors import UsageError
from pipeprof_conformance.support.text import quoted

_Change = TypeVar("_Change")


@dataclass(frozen=True)
class Modified(Generic[_Change]):
    """A reference end with one change: a planted fault, or a legal variant."""

    change: _Change
    """A function or a class, whose name and docstring are the fault's."""
    violates: frozenset[str] = frozenset()
    """Exactly the ids that a driven run must report as violated. Empty for a legal variant."""

    @property
    def name(self) -> str:
        """Such as `never-acks`, for the class NeverAcks or the function never_acks."""
        return re.sub(r"_|(?<=.)(?=[A-Z])", "-", getattr(self.change, "__name__", "")).lower()

    @property
    def description(self) -> str:
        return (inspect.getdoc(self.change) or "").partition("\n")[0]

    def add_to(self, table: dict[str, Self]) -> _Change:
        if self.name in table:
            raise ValueError(f"there is already a fault or a variant called {self.name}")
        table[self.name] = self
        return self.change


_Modified = TypeVar("_Modified", bound=Modified[Any])


def find(name: str, choices: Mapping[str, _Modified], command: str) -> _Modified:
    """The fault or variant that a user of `pipeprof COMMAND --fault` means. Raises UsageError."""
    wanted = name.strip().lower().replace("_", "-")
    if wanted in choices:
        return choices[wanted]
    violators = [key for key, each in choices.items() if wanted.upper() in each.violates]
    nearest = (violators or get_close_matches(wanted, choices, n=1, cutoff=0))[0]
    raise UsageError(
        f"no fault or variant is called {quoted(name)}. "
        f"The nearest is {nearest}, and `pipeprof {command} --fault list` lists them all."
    )


def listing(choices: Mapping[str, Modified[Any]]) -> Iterator[str]:
    """A line for each fault, with what it violates, and one for each variant."""
    width = max(map(len, choices))
    for name, each in choices.items():
        violates = ", ".join(sorted(each.violates)) or "legal"
        yield f"{name:{width}}  {violates}: {each.description}"
