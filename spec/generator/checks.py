"""The formal model's properties and searches, from model/checks.yaml, as tables."""

from spec.verifier.checks import CHECKS

from .markdown import code, table
from .requirements import by_id, linked


def properties() -> str:
    rows = (
        (linked(name) if name in by_id() else name.replace("-", " ").capitalize(), fault.what)
        for checks in CHECKS.values()
        for name, fault in checks.faults.items()
    )
    return table(("Property", "Planted fault"), rows)


def searches() -> str:
    titles = ("Search", "Moves", "In flight", "Queue", "Networks", "Liveness too")
    rows = (
        (
            f"{role}: {each.name}",
            code(each.moves),
            *map(str, (each.in_flight, each.queue, each.networks)),
            "yes" if each.liveness else "no",
        )
        for role, checks in CHECKS.items()
        for each in checks.searches
    )
    return table(titles, rows)
