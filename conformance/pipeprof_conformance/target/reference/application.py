"""A simulated application that obeys adapter lines. It does no I/O, and never sleeps."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from pipeprof_conformance.model.networks import LayerPlan, parse_layers, with_workloads
from pipeprof_conformance.support.text import quoted
from pipeprof_ref.target import (
    Backend,
    CounterValue,
    Inference,
    Layer,
    Network,
    Options,
    Service,
    UnknownCounter,
    register_runtime_counters,
)

from .backend import SimulatedBackend

_TIGHT_LIMIT = 2
"""The count of the backend's set where limits are enforced, so that a host can exceed it."""
_MAX_LAYERS = 100_000
_MAX_SPENT = 10_000
_MAX_NUMBER = 2**32 - 1
_USAGE = {
    "load": "load N",
    "build": "build NAME:INPUTS...",
    "infer": "infer N",
    "rush": "rush N",
    "spend": "spend MILLISECONDS",
    "unload": "unload",
    "add": "add UID N",
    "set": "set UID N",
}


def initialise(service: Service, backend: Callable[[], Backend] = SimulatedBackend) -> None:
    """Register Arm NN's five counters, two that only `add` and `set` change, and a backend."""
    if backend is SimulatedBackend and service.options.enforce_set_limits:
        backend = partial(SimulatedBackend, _TIGHT_LIMIT)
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
    """Loads and runs networks that compute nothing, and reports them as Arm NN does."""

    def __init__(self, service: Service) -> None:
        self.service = service
        self.networks: list[Network] = []

    def obey(self, line: str) -> str:
        verb, *words = line.split() or [""]
        if verb not in _USAGE:
            return "unsupported"
        try:
            if verb == "build" and words:
                return f"ok built {' '.join(map(str, self.build(_layers(words))))}"
            match verb, [_number(word) for word in words]:
                case "load", [inner_layers]:
                    self.load(inner_layers)
                case "infer", [count]:
                    self.infer(count)
                case "rush", [count]:
                    self.rush(count)
                case "spend", [milliseconds] if milliseconds <= _MAX_SPENT:
                    self.spend(milliseconds)
                case "unload", []:
                    self.unload()
                case (("add" | "set"), [uid, _]) if self._counts_by_itself(uid):
                    return "unsupported"
                case "add", [uid, amount]:
                    self.add(uid, amount)
                case "set", [uid, value]:
                    self.value(uid).set(value)
                case _:
                    return f"error expected `{_USAGE[verb]}`"
        except (_Refused, UnknownCounter) as error:
            return f"error {error}"
        return "ok"

    def value(self, uid: int) -> CounterValue:
        return self.service.counters.value(uid)

    def add(self, uid: int, amount: int) -> None:
        """The line `add` wraps at 32 bits, unlike the application's own counting."""
        value = self.value(uid)
        if value.is_delta:
            value.add(amount)  # A job under way sees only what is added.
        value.exchange(lambda old: (old if value.is_delta else old + amount) % 2**32)

    def load(self, inner_layers: int) -> None:
        if inner_layers > _MAX_LAYERS:
            raise _Refused(f"a network has at most {_MAX_LAYERS:,} inner layers")
        names = ["input", *(f"layer{index}" for index in range(inner_layers)), "output"]
        self.build([LayerPlan(name, (n - 1,) if n else ()) for n, name in enumerate(names)])

    def build(self, layers: list[LayerPlan]) -> list[LayerPlan]:
        """Load a network, and return its layers with their workloads."""
        described = [Layer(each.name, each.inputs) for each in layers]
        self.networks.append(self.service.timeline.load(described, SimulatedBackend.name))
        _count(self.service, "Network loads")
        return with_workloads(layers, SimulatedBackend.name)

    def infer(self, count: int) -> None:
        network = self._newest()
        for _ in range(count):
            with network.inference() as inference:
                self.run_layers(network, inference)
            _count(self.service, "Inferences run")

    def rush(self, count: int) -> None:
        """This application never rests between inferences anyway."""
        self.infer(count)

    def run_layers(self, network: Network, inference: Inference) -> None:
        """Run each layer once, in order."""
        for position in range(len(network.layers)):
            with inference.span(position):
                pass

    def spend(self, milliseconds: int) -> None:
        """Run one inference, in which each inner layer is busy for so long."""
        network, clock = self._newest(), self.service.clock
        with network.inference() as inference:
            for position, layer in enumerate(network.layers):
                with inference.span(position):
                    until = clock() + milliseconds * 1_000_000
                    while layer.workload is not None and clock() < until:
                        pass
        _count(self.service, "Inferences run")

    def unload(self) -> None:
        self._newest().unload()
        self.networks.pop()
        _count(self.service, "Network unloads")

    def _counts_by_itself(self, uid: int) -> bool:
        owner = self.service.backends.owner_of(uid)
        return owner is not None and owner[0] == SimulatedBackend.name

    def _newest(self) -> Network:
        if not self.networks:
            raise _Refused("no network is loaded")
        return self.networks[-1]


def _count(service: Service, name: str) -> None:
    with suppress(UnknownCounter):  # The service isn't initialised, or has other counters.
        service.counters.value(service.counters.find(name).uid).increment()


def _layers(words: list[str]) -> list[LayerPlan]:
    try:
        return parse_layers(words)
    except ValueError as error:
        raise _Refused(error) from None


def _number(word: str) -> int:
    if not (word.isascii() and word.isdecimal() and len(word) <= 10 and int(word) <= _MAX_NUMBER):
        raise _Refused(f"expected a whole number from 0 to {_MAX_NUMBER}, and got {quoted(word)}")
    return int(word)
