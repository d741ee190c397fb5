"""Finds and lists the planted faults and legal variants of either role, for `--fault`."""

from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from typing import Protocol, TypeVar

from pipeprof_conformance.support.errors import UsageError
from pipeprof_conformance.support.text import quoted


class _Listed(Protocol):
    @property
    def description(self) -> str: ...

    @property
    def violates(self) -> frozenset[str]: ...


_Specimen = TypeVar("_Specimen", bound=_Listed)


def find(name: str, specimens: Mapping[str, _Specimen], command: str) -> _Specimen:
    wanted = name.strip().lower().replace("_", "-")
    if wanted in specimens:
        return specimens[wanted]
    violators = [key for key, each in specimens.items() if wanted.upper() in each.violates]
    nearest = (violators or get_close_matches(wanted, specimens, n=1, cutoff=0))[0]
    raise UsageError(
        f"no fault or variant is called {quoted(name)}. "
        f"The nearest is {nearest}, and `pipeprof {command} --fault list` lists them all."
    )


def listing(specimens: Mapping[str, _Listed]) -> Iterator[str]:
    """A line for each fault, with what it violates, and one for each variant."""
    width = max(map(len, specimens))
    for name, each in specimens.items():
        violates = ", ".join(sorted(each.violates)) or "legal"
        yield f"{name:{width}}  {violates}: {each.description}"
