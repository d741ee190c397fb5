"""Answers the adapter lines with which `pipeprof test target --driven` drives an application."""

import re
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from .embedding.driver import running
from .embedding.service import Service
from .protocol.counter_values import CounterValue
from .protocol.errors import UnknownCounter
from .protocol.inferences import Inference
from .protocol.networks import Layer
from .protocol.timeline import Network

_MAX_LAYERS = 100_000
_MAX_SPENT = 10_000
_WRAP = 2**32
_LAYER = re.compile(r"([^:]+)(?::((?:\d{1,9},)*\d{1,9})?:?)?")
_USAGE = {
    "load": "load N",
    "build": "build NAME:INPUTS...",
    "reload": "reload",
    "infer": "infer N",
    "rush": "rush N",
    "spend": "spend MILLISECONDS",
    "unload": "unload",
    "add": "add UID N",
    "set": "set UID N",
    "register": "register",
}


class Adapter:
    """Loads networks, runs them and counts on `service`, as the lines of `spec/adapters.md` ask.

    Its layers compute nothing. Override `run_layers` to test your own way of timing them.
    """

    backend = "Python"
    """The name of the backend on which it loads networks."""

    sleep: Callable[[float], object] = staticmethod(time.sleep)
    """Lets so many seconds pass on the service's clock."""

    def __init__(self, service: Service) -> None:
        self.service = service
        self.networks: list[Network] = []
        self._models: dict[int, Sequence[Layer]] = {}
        self._own_uids = self.add_counters()

    def add_counters(self) -> list[int]:
        """Add a counter of each class for the lines `add` and `set`, and return their uids."""
        publish = partial(self.service.counters.publish, category="Adapter")
        return [publish("Delta").uid, publish("Absolute", absolute=True).uid]

    def run(self) -> None:
        """Run the service, and answer each line of standard input until that ends."""
        with running(self.service, wait=0):
            for line in sys.stdin:
                print(self.obey(line), flush=True)

    def obey(self, line: str) -> str:
        """Act on one line, and return the answer: `ok`, `unsupported` or `error TEXT`."""
        verb, *words = line.split() or [""]
        if verb not in _USAGE:
            return "unsupported"
        try:
            if verb == "build" and words:
                layers = [_layer(word) for word in words]
                self.build(layers)
                return f"ok built {self._as_built(layers)}"
            match verb, [_number(word) for word in words]:
                case "load", [inner_layers]:
                    self.load(inner_layers)
                case "reload", []:
                    self.reload()
                case "infer", [count]:
                    self.infer(count)
                case "rush", [count]:
                    self.rush(count)
                case "spend", [milliseconds] if milliseconds <= _MAX_SPENT:
                    self.spend(milliseconds)
                case "unload", []:
                    self.unload()
                case (("add" | "set"), [uid, _]) if not self.may_change(uid):
                    return "unsupported"
                case "add", [uid, amount]:
                    self.add(uid, amount)
                case "set", [uid, value]:
                    self.value(uid).set(value)
                case "register", []:
                    self.register()
                case _:
                    return f"error expected `{_USAGE[verb]}`"
        except (ValueError, UnknownCounter) as error:
            return f"error {error}"
        return "ok"

    def may_change(self, uid: int) -> bool:
        """Whether `add` and `set` may change a counter, which nothing else must do then."""
        return uid in self._own_uids

    def value(self, uid: int) -> CounterValue:
        return self.service.counters.value(uid)

    def add(self, uid: int, amount: int) -> None:
        """The line `add` wraps at 32 bits, unlike the application's own counting."""
        value = self.value(uid)
        if value.is_delta:
            value.add(amount)  # A job under way sees only what is added.
        value.exchange(lambda old: (old if value.is_delta else old + amount) % _WRAP)

    def register(self) -> None:
        number = len(self.service.counters.directory().counters)
        self.service.counters.publish(f"Late {number}", category="Adapter")

    def load(self, inner_layers: int) -> None:
        if inner_layers > _MAX_LAYERS:
            raise ValueError(f"a network has at most {_MAX_LAYERS:,} inner layers")
        names = ["input", *(f"layer{index}" for index in range(inner_layers)), "output"]
        self.build([Layer(name, (n - 1,) if n else ()) for n, name in enumerate(names)])

    def build(self, layers: Sequence[Layer]) -> None:
        self.networks.append(self.service.timeline.load(layers, self.backend))
        self._models[self.networks[-1].guid] = layers
        self._count("Network loads")

    def reload(self) -> None:
        self.build(self._models[self._newest().guid])

    def infer(self, count: int) -> None:
        network = self._newest()
        for _ in range(count):
            with network.inference() as inference:
                self.run_layers(network, inference)
            self._count("Inferences run")

    def rush(self, count: int) -> None:
        """The same as `infer`, which never rests between inferences anyway."""
        self.infer(count)

    def run_layers(self, network: Network, inference: Inference) -> None:
        """Run each layer once, in order."""
        for position in range(len(network.layers)):
            with inference.span(position):
                pass

    def spend(self, milliseconds: int) -> None:
        """Run one inference, in which each inner layer takes so long."""
        network, clock = self._newest(), self.service.clock
        with network.inference() as inference:
            for position, layer in enumerate(network.layers):
                with inference.span(position):
                    until = clock() + milliseconds * 1_000_000
                    while layer.workload is not None and (left := until - clock()) > 0:
                        self.sleep(left / 1e9)
        self._count("Inferences run")

    def unload(self) -> None:
        self._newest().unload()
        del self._models[self.networks.pop().guid]
        self._count("Network unloads")

    def _as_built(self, layers: Sequence[Layer]) -> str:
        """The layers as `NAME:INPUTS:BACKEND`. Only an inner layer has a workload, and so a backend."""
        feeding = {position for each in layers for position in each.inputs}
        words = []
        for position, layer in enumerate(layers):
            backend = self.backend if layer.inputs and position in feeding else ""
            words.append(f"{layer.name}:{','.join(map(str, layer.inputs))}:{backend}".rstrip(":"))
        return " ".join(words)

    def _newest(self) -> Network:
        if not self.networks:
            raise ValueError("no network is loaded")
        return self.networks[-1]

    def _count(self, name: str) -> None:
        """Count in one of Arm NN's five counters, if the service has it."""
        with suppress(UnknownCounter):
            self.service.counters.value(self.service.counters.find(name).uid).increment()


def _layer(word: str) -> Layer:
    if not (found := _LAYER.fullmatch(word)):
        raise ValueError(f"expected NAME:INPUTS, and got {word[:60]!a}")
    return Layer(found[1], [int(each) for each in found[2].split(",")] if found[2] else [])


def _number(word: str) -> int:
    if not (word.isascii() and word.isdecimal() and len(word) <= 10 and int(word) < _WRAP):
        raise ValueError(f"expected a whole number from 0 to {_WRAP - 1}, and got {word[:60]!a}")
    return int(word)
