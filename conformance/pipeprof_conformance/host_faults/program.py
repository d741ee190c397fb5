"""`pipeprof host --fault`."""

from collections.abc import Iterator
from difflib import get_close_matches

from pipeprof_conformance.errors import UsageError
from pipeprof_conformance.reference import run_host, say
from pipeprof_conformance.text import quoted
from pipeprof_ref.transport import Address, SocketConnection, monotonic_raw

from .registry import HOST_FAULTS, HOST_VARIANTS, Specimen


def find(name: str) -> Specimen:
    specimens = HOST_FAULTS | HOST_VARIANTS
    if name not in specimens:
        nearest = get_close_matches(name.lower(), specimens, n=1, cutoff=0)[0]
        raise UsageError(
            f"there is no fault or variant called {quoted(name)}. The nearest is {nearest}, "
            "and `pipeprof host --fault list` lists them all."
        )
    return specimens[name]


def listing() -> Iterator[str]:
    specimens = HOST_FAULTS | HOST_VARIANTS
    width = max(map(len, specimens))
    for name, each in specimens.items():
        yield f"{name:{width}}  {' '.join(sorted(each.violates)) or 'legal':14}  {each.description}"


def run(specimen: Specimen, address: Address, *, driven: bool, echo: bool) -> None:
    if driven and not specimen.can_be_driven:
        raise UsageError(f"--fault {specimen.name} selects no counter, so it can't be --driven")
    parts = specimen.parts(monotonic_raw, say)
    parts.driven, parts.echo = driven, echo
    run_host(
        parts.observer,
        address,
        driven=driven,
        session=parts.session,
        connection=lambda accepted: parts.wrap(SocketConnection(accepted)),
    )
