"""Turns the violations that `check` finds into warnings, if they bear on a profile's figures."""

from collections.abc import Iterable, Iterator

from pipeprof_conformance.judging.judgement import Charge
from pipeprof_conformance.support.text import printable

BEAR_ON_FIGURES = {
    *("T-DIR-UID-UNIQUE", "T-DIR-CORES", "T-DIR-VALUES", "T-DIR-STABLE"),
    *("T-CAP-COMPLETE", "T-CAP-ORDER", "T-CAP-TIME", "T-CAP-DELTA", "T-CAP-ABSOLUTE"),
    *("T-TL-DECLARATIONS", "T-TL-REFERENCES", "T-TL-GUID-UNIQUE", "T-TL-LINKS", "T-TL-SINGLE"),
    *("T-TL-PARTS", "T-TL-CYCLE", "T-TL-STRUCTURE", "T-TL-COMPLETE", "T-TL-ACCURATE"),
    *("T-TL-LIFETIME", "T-TL-NESTING", "T-TL-ORDER", "T-TL-TIME", "T-TL-CLOCK"),
}
"""Malformed packets, lost inferences and ambiguous workloads have warnings of their own."""


def warnings_about(charges: Iterable[Charge]) -> Iterator[str]:
    """One warning for each such requirement. Lateness changes no figure."""
    messages: dict[str, str] = {}
    for requirement, breach, _ in charges:
        if requirement in BEAR_ON_FIGURES and (breach.is_missing or not breach.window):
            messages.setdefault(requirement, printable(breach.message))
    for requirement, message in messages.items():
        yield f"The target violates {requirement}, so figures may be wrong: {message}."
