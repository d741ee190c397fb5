"""A simulated application that obeys adapter lines. It does no I/O, and never sleeps."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from pipeprof_conformance.support.text import quoted
from pipeprof_ref.target import (
    Backend,
    Network,
    Options,
    Service,
    UnknownCounter,
    register_runtime_counters,
)

from .backend import SimulatedBackend

_MAX_LAYERS = 100_000
_MAX_NUMBER = 2**32 - 1
_USAGE = {
    "load": "load N",
    "infer": "infer N",
    "unload": "unload",
    "add": "add UID N",
    "set": "set UID N",
}


def initialise(service: Service, backend: Callable[[], Backend] = SimulatedBackend) -> None:
    """Register Arm NN's five counters, two that only `add` and `set` change, and a backend."""
    register_runtime_counters(service)
    service.counters.publish("Requests", "Requests that were served", units="requests")
    service.counters.publish("Memory in use", "Memory that is held", units="bytes", absolute=True)
    service.backends.add(backend())
    _count(service, "Backends registered")


def reference_service(options: Options | None = None, **parts: Any) -> Service:
    """A service with the reference's counters. `parts` are Service's keyword arguments."""
    return Service(options, **{"initialiser": initialise, **parts})


class _Refused(Exception):
    """A line that can't be obeyed."""


class SimulatedApplication:
    """Loads and runs chain networks that compute nothing, and reports them as Arm NN does."""

    def __init__(self, service: Service) -> None:
        self.service = service
        self.networks: list[Network] = []

    def obey(self, line: str) -> str:
        verb, *words = line.split() or [""]
        if verb not in _USAGE:
            return "unsupported"
        try:
            match verb, [_number(word) for word in words]:
                case "load", [inner_layers]:
                    self.load(inner_layers)
                case "infer", [count]:
                    self.infer(count)
                case "unload", []:
                    self.unload()
                case (("add" | "set"), [uid, _]) if self.service.backends.owner_of(uid):
                    return "unsupported"  # A backend's counter counts by itself.
                case "add", [uid, amount]:
                    self.service.counters.value(uid).add(amount)
                case "set", [uid, value]:
                    self.service.counters.value(uid).set(value)
                case _:
                    return f"error expected `{_USAGE[verb]}`"
        except (_Refused, UnknownCounter) as error:
            return f"error {error}"
        return "ok"

    def load(self, inner_layers: int) -> None:
        if inner_layers > _MAX_LAYERS:
            raise _Refused(f"a network has at most {_MAX_LAYERS:,} inner layers")
        names = ["input", *(f"layer{index}" for index in range(inner_layers)), "output"]
        self.networks.append(self.service.timeline.load(names, SimulatedBackend.name))
        _count(self.service, "Network loads")

    def infer(self, count: int) -> None:
        network = self._newest()
        for _ in range(count):
            with network.inference() as inference:
                for position in range(len(network.layers)):
                    with inference.span(position):
                        pass
            _count(self.service, "Inferences run")

    def unload(self) -> None:
        self._newest().unload()
        self.networks.pop()
        _count(self.service, "Network unloads")

    def _newest(self) -> Network:
        if not self.networks:
            raise _Refused("no network is loaded")
        return self.networks[-1]


def _count(service: Service, name: str) -> None:
    with suppress(UnknownCounter):  # The service isn't initialised, or has other counters.
        service.counters.value(service.counters.find(name).uid).increment()


def _number(word: str) -> int:
    if not (word.isascii() and word.isdecimal() and len(word) <= 10 and int(word) <= _MAX_NUMBER):
        raise _Refused(f"expected a whole number from 0 to {_MAX_NUMBER}, and got {quoted(word)}")
    return int(word)
