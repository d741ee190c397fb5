"""Compares a network's structure in the timeline with the one that the application loaded."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import lru_cache
from graphlib import CycleError, TopologicalSorter
from itertools import islice
from typing import NamedTuple

from pipeprof_conformance.model.networks import ANY, LayerPlan, inner_positions
from pipeprof_conformance.model.thresholds import MAX_BACKTRACKS
from pipeprof_conformance.support.text import numbers, plural, quoted, quoted_apart
from pipeprof_ref.timeline import GraphLayer, GraphNetwork

from .work import UnknownWork


class Shape(NamedTuple):
    """A network's structure, as the timeline reports it."""

    layers: tuple[GraphLayer, ...]
    backends: dict[int, str | None]
    """The backend of each workload, except the workloads that are under several layers."""
    backends_under: dict[int, tuple[str | None, ...] | None]
    """By a layer's GUID, the backend of each of its workloads, or None if those aren't known."""
    fed_by: dict[frozenset[int], list[GraphLayer]]
    """The layers that have each set of inputs."""

    @classmethod
    def of(cls, network: GraphNetwork, backends: Mapping[int, str | None]) -> "Shape":
        """A network's shape. `backends` lacks the workloads that are under several layers."""
        shape = cls(network.layers, {}, {}, {})
        for layer in network.layers:
            own = {guid: backends[guid] for guid in layer.workloads.tolist() if guid in backends}
            shape.backends.update(own)
            is_known = len(own) == len(layer.workloads)
            shape.backends_under[layer.guid] = tuple(own.values()) if is_known else None
            shape.fed_by.setdefault(frozenset(layer.inputs), []).append(layer)
        return shape


def pairings(plan: Sequence[LayerPlan], shape: Shape) -> Iterator[list[GraphLayer]]:
    """Each way to pair every loaded layer with a reported layer of the same inputs, name and workloads.

    Raises UnknownWork if the search for them takes too long.
    """
    inner = inner_positions(plan)

    def fits(position: int, layer: GraphLayer) -> bool:
        wanted, got = plan[position], shape.backends_under[layer.guid]
        is_optional = position not in inner and not wanted.backends
        has_workloads = got is None or is_optional or _same_backends(wanted.backends, got)
        return has_workloads and _same_name(wanted, layer)

    return _pairings(plan, shape, fits, by_name=True)


def difference(plan: Sequence[LayerPlan], shape: Shape) -> tuple[str, str]:
    """How the reported structure differs from the loaded one: the kind of breach, and a message.

    Both are empty if it doesn't.
    """
    if len(plan) != len(shape.layers):
        kind = "missing-layer" if len(shape.layers) < len(plan) else "extra-layer"
        return kind, f"it has {plural(len(shape.layers), 'layer')} in place of {len(plan)}"
    if any(islice(pairings(plan, shape), 1)):
        return "", ""
    by_name = _pairings(plan, shape, lambda n, layer: _same_name(plan[n], layer), by_name=True)
    by_inputs = _pairings(plan, shape, lambda *_: True, by_name=False)
    if not (layers := next(by_name, None) or next(by_inputs, None)):
        names = {each.guid: quoted(each.name or "") for each in shape.layers}
        got = [f"{names.get(i, i)} to {names[e.guid]}" for e in shape.layers for i in e.inputs]
        return "wrong-connections", f"its layers are connected otherwise: {numbers(got)}"
    inner = inner_positions(plan)
    for position, (wanted, layer) in enumerate(zip(plan, layers, strict=True)):
        if not _same_name(wanted, layer):
            its, right = quoted_apart(layer.name or "", wanted.name)
            name = "no name" if layer.name is None else f"the name {its}"
            instead = f" in place of {right}" * (wanted.name != ANY)
            return "wrong-layer-name", f"layer {position} has {name}{instead}"
        backends = shape.backends_under[layer.guid]
        is_compared = position in inner or wanted.backends
        if is_compared and backends is not None and not _same_backends(wanted.backends, backends):
            places = numbers([quoted(each) if each else "no backend" for each in backends])
            expected = plural(len(wanted.backends), "workload")
            if {*wanted.backends} != {ANY}:
                expected += f" on {numbers(wanted.backends)}"
            words = f"layer {position} has workloads on {places} in place of {expected}"
            return "wrong-workloads", words
    return "wrong-connections", "its layers can't be paired with those that were loaded"


def _same_name(wanted: LayerPlan, layer: GraphLayer) -> bool:
    return layer.name is not None and wanted.name in (ANY, layer.name)


@lru_cache(maxsize=256)
def _same_backends(wanted: tuple[str, ...], got: tuple[str | None, ...]) -> bool:
    named = Counter[str | None](each for each in wanted if each != ANY)
    return len(wanted) == len(got) and None not in got and not named - Counter(got)


def _signatures(
    layers: Mapping[int, tuple[str | None, Collection[int]]], known: dict[object, int]
) -> dict[int, int]:
    """For each layer, a number that stands for its name and those of all the layers downstream.

    Two layers can be paired only if their numbers are the same. Raises CycleError.
    """
    fed: dict[int, set[int]] = {key: set() for key in layers}
    for key, (_, inputs) in layers.items():
        for source in fed.keys() & inputs:
            fed[source].add(key)
    found: dict[int, int] = {}
    for key in TopologicalSorter(fed).static_order():
        signature = (layers[key][0], *sorted(found[each] for each in fed[key]))
        found[key] = known.setdefault(signature, len(known))
    return found


def _pairings(
    plan: Sequence[LayerPlan],
    shape: Shape,
    fits: Callable[[int, GraphLayer], bool],
    *,
    by_name: bool,
) -> Iterator[list[GraphLayer]]:
    """Find pairings by backtracking, in load order, so that a layer's inputs are paired before it."""
    if len(plan) != len(shape.layers) or not plan:
        return
    by_name, known = by_name and all(each.name != ANY for each in plan), dict[object, int]()
    wanted = _signatures(
        {n: (e.name if by_name else "", e.inputs) for n, e in enumerate(plan)}, known
    )
    try:
        got = _signatures(
            {e.guid: (e.name if by_name else "", e.inputs) for e in shape.layers}, known
        )
    except CycleError:
        return
    if sorted(wanted.values()) != sorted(got.values()):
        return
    paired: dict[int, GraphLayer] = {}
    guids: list[int] = []
    choices = [iter(shape.fed_by.get(frozenset(), ()))]
    for _ in range(MAX_BACKTRACKS + 2 * len(plan)):
        free = (
            e for e in choices[-1] if e.guid not in paired and got[e.guid] == wanted[len(guids)]
        )
        found = next((each for each in free if fits(len(guids), each)), None)
        if found and len(guids) + 1 == len(plan):
            yield [*paired.values(), found]
        elif found:
            paired[found.guid] = found
            guids.append(found.guid)
            inputs = frozenset([guids[n] for n in plan[len(guids)].inputs])
            choices.append(iter(shape.fed_by.get(inputs, ())))
        elif guids:
            del paired[guids.pop()], choices[-1]
        else:
            return
    raise UnknownWork("a network has too many layers that are alike to pair them all")
