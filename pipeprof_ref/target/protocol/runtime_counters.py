"""The five counters of Arm NN, the inference library whose protocol this is."""

from pipeprof_ref.wire import Counter

from .target import Target

_CATEGORY = "ArmNN_Runtime"
# T-DIR-RUNTIME: Arm's host, gatord, drops a counter that two targets describe differently.
_COUNTERS = (
    ("Network loads", "The number of networks loaded at runtime", "networks"),
    ("Network unloads", "The number of networks unloaded at runtime", "networks"),
    ("Backends registered", "The number of registered backends", "backends"),
    ("Backends unregistered", "The number of unregistered backends", "backends"),
    ("Inferences run", "The number of inferences run", "inferences"),
)


def register_runtime_counters(service: Target) -> tuple[Counter, ...]:
    """Register Arm NN's five runtime counters, as Arm NN declares them, and return them.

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
