"""The networks that a driven application loaded, ran and unloaded, by its own answers."""

from dataclasses import dataclass, field

from pipeprof_conformance.model.networks import LayerPlan, chain, parse_layers, with_workloads
from pipeprof_conformance.model.thresholds import MAX_LAYERS
from pipeprof_conformance.support.text import plural, quoted

from .actions import INFERS, LOADS, Action, was_reset


class UnknownWork(Exception):
    """The timeline can't be compared with what the application did. Any message says why."""


@dataclass(eq=False)
class LoadedNetwork:
    load: Action
    layers: list[LayerPlan]
    runs: dict[Action, tuple[int, ...]] = field(default_factory=dict)
    """Each line that ran it, with how often each of its workloads ran in each inference."""
    unload: Action | None = None

    @property
    def actions(self) -> list[Action]:
        return [self.load, *self.runs, *filter(None, [self.unload])]

    def __str__(self) -> str:
        return f"the network of `{self.load.line[:60]}`"


def networks_of(actions: list[Action]) -> list[LoadedNetwork]:
    """The networks in load order. A line that failed may have had any part of its effect."""
    if was_reset(actions):
        raise UnknownWork  # No message, so no Undecided.
    networks: list[LoadedNetwork] = []
    loaded: list[LoadedNetwork] = []
    layers = 0
    for action in (each for each in actions if each.answer != "unsupported"):
        has_failed = action.answer.startswith("error")
        if action.verb in LOADS and (loaded or action.verb != "reload"):
            networks.append(LoadedNetwork(action, _layers_of(action, loaded)))
            loaded += [] if has_failed else networks[-1:]
            if (layers := layers + len(networks[-1].layers)) > MAX_LAYERS:
                raise UnknownWork("the adapter loaded more layers than are compared")
        elif action.verb in INFERS and loaded:
            loaded[-1].runs[action] = _runs_of(action, loaded[-1])
        elif action.verb == "unload" and loaded:
            (loaded[-1] if has_failed else loaded.pop()).unload = action
    return networks


def _layers_of(action: Action, loaded: list[LoadedNetwork]) -> list[LayerPlan]:
    try:
        if action.answer.startswith("ok built "):
            return parse_layers(action.answer.split()[2:])
        if action.verb == "reload":
            return loaded[-1].layers
        if action.verb == "build":
            return with_workloads(parse_layers(action.line.split()[1:]))
    except ValueError as error:
        raise UnknownWork(f"in `{action.line[:60]}` or the adapter's answer, {error}") from None
    return with_workloads(chain(min(action.number(), MAX_LAYERS)))


def _runs_of(action: Action, network: LoadedNetwork) -> tuple[int, ...]:
    workloads = sum(len(layer.backends) for layer in network.layers)
    if action.answer.split()[:2] != ["ok", "ran"]:
        return (1,) * workloads
    words = action.answer.split()[2:]
    if len(words) != workloads or not all(word.isdecimal() and len(word) < 10 for word in words):
        expected = f"a count for each of {plural(workloads, 'workload')}"
        raise UnknownWork(f"expected {expected}, and the adapter said {quoted(action.answer)}")
    return tuple(map(int, words))
