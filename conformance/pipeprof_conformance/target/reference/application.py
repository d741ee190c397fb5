"""The reference target's counters, and the simulated application that obeys adapter lines."""

from collections.abc import Callable
from functools import partial
from typing import Any

from pipeprof_ref.target import Adapter, Backend, Options, Service, register_runtime_counters

from .backend import SimulatedBackend

_TIGHT_LIMIT = 2
"""The count of the backend's set where limits are enforced, so that a host can exceed it."""


def initialise(service: Service, backend: Callable[[], Backend] = SimulatedBackend) -> None:
    """Register Arm NN's five counters, two that only `add` and `set` change, and a backend."""
    if backend is SimulatedBackend and service.options.enforce_set_limits:
        backend = partial(SimulatedBackend, _TIGHT_LIMIT)
    register_runtime_counters(service)
    counters = service.counters
    counters.publish("Requests", "Requests that were served", units="requests")
    counters.publish("Memory in use", "Memory that is held", units="bytes", absolute=True)
    service.backends.add(backend())
    counters.value(counters.find("Backends registered").uid).increment()


def reference_service(options: Options | None = None, **parts: Any) -> Service:
    """A service with the reference's counters. `parts` are Service's keyword arguments."""
    return Service(options, **{"initialiser": initialise, **parts})


class SimulatedApplication(Adapter):
    """Runs its networks on the simulated backend, and can change all counters but that backend's."""

    backend = SimulatedBackend.name

    def add_counters(self) -> list[int]:
        return []  # `initialise` has added them.

    def may_change(self, uid: int) -> bool:
        owner = self.service.backends.owner_of(uid)
        return owner is None or owner[0] != SimulatedBackend.name
