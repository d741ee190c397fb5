"""Finds, lists and equips faults and variants for `pipeprof target --fault`."""

import os
import time
from collections.abc import Iterator
from difflib import get_close_matches

from pipeprof_conformance.errors import UsageError
from pipeprof_conformance.text import quoted
from pipeprof_ref.target import Options
from pipeprof_ref.transport import Connector, monotonic_raw

from .parts import Parts
from .registry import SEQUENCE_FAULTS, TARGET_FAULTS, TARGET_VARIANTS, Specimen

_SPECIMENS = TARGET_FAULTS | SEQUENCE_FAULTS | TARGET_VARIANTS


def find(name: str) -> Specimen:
    wanted = name.strip().lower().replace("_", "-")
    if wanted in _SPECIMENS:
        return _SPECIMENS[wanted]
    violators = [each.name for each in _SPECIMENS.values() if wanted.upper() in each.violates]
    nearest = (violators or get_close_matches(wanted, _SPECIMENS, n=1, cutoff=0))[0]
    raise UsageError(
        f"no fault or variant is called {quoted(name)}. "
        f"The nearest is {nearest}, and `pipeprof target --fault list` lists them all."
    )


def listing() -> Iterator[str]:
    """A line for each fault, with what it violates, and one for each variant."""
    width = max(map(len, _SPECIMENS))
    for each in _SPECIMENS.values():
        violates = ", ".join(sorted(each.violates)) or "legal"
        yield f"{each.name:{width}}  {violates}: {each.description}"


def parts_of(specimen: Specimen, options: Options, connect: Connector) -> Parts:
    """Its parts for a real process, which a crash really ends."""
    parts = Parts(options, connect, monotonic_raw, exit=os._exit, sleep=time.sleep)
    specimen.alter(parts)
    return parts
