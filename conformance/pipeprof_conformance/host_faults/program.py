"""`pipeprof host --fault`."""

from pipeprof_conformance.errors import UsageError
from pipeprof_conformance.reference import run_host, say
from pipeprof_ref.transport import Address, SocketConnection, monotonic_raw

from .registry import HOST_FAULTS, HOST_VARIANTS, Specimen

SPECIMENS = HOST_FAULTS | HOST_VARIANTS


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
