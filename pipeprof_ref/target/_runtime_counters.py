"""Arm NN's own five counters."""

from pipeprof_ref.wire import Counter

from ._service import Service

_CATEGORY = "ArmNN_Runtime"
_COUNTERS = (
    ("Network loads", "Networks that were loaded", "networks"),
    ("Network unloads", "Networks that were unloaded", "networks"),
    ("Backends registered", "Backends that were registered", "backends"),
    ("Backends unregistered", "Backends that were unregistered", "backends"),
    ("Inferences run", "Inferences that were run", "inferences"),
)


def register_runtime_counters(service: Service) -> tuple[Counter, ...]:
    """Register Arm NN's five runtime counters, under Arm NN's names, and return them.

    Pass this as a service's `initialiser`. The application updates the values.

    `Backends registered` starts at the number of backends that the service already has.
    """
    counters = service.counters
    counters.add_category(_CATEGORY)
    added = tuple(
        counters.add_counter(_CATEGORY, name, description, units=units)
        for name, description, units in _COUNTERS
    )
    counters.value(counters.find("Backends registered", _CATEGORY).uid).set(len(service.backends))
    return added
