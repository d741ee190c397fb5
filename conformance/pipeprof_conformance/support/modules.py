"""Loads the modules whose decorators fill a package's list of rules, cases or faults."""

import pkgutil
from importlib import import_module


def import_all(package: str, first: tuple[str, ...] = ()) -> None:
    """Import these modules of a package in this order, and then all the others by name."""
    others = (each.name for each in pkgutil.iter_modules(import_module(package).__path__))
    for name in (*first, *others):
        import_module(f"{package}.{name}")
