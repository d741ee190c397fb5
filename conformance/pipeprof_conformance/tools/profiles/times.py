"""Sorts a profile's times by network, layer and backend, and pools those of several processes."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from pipeprof_ref.timeline import GraphNetwork, rows_in

from .attribution import Owner
from .inferences import in_lots
from .labels import LayerLabel, label_network
from .profile import Part, Profile

Durations = NDArray[np.uint64]
_Key = TypeVar("_Key", bound=Hashable)
_NEVER_RAN: Durations = np.empty(0, np.uint64)


@dataclass(frozen=True)
class LayerTimes:
    owner: Owner
    backend: str | None
    executions: Durations


@dataclass(frozen=True)
class NetworkTimes:
    """Every time that was measured of one network, in nanoseconds."""

    guid: int
    label: str
    graph: tuple[LayerLabel, ...]
    processes: tuple[int, ...]
    """The numbers of the processes that the times are from."""
    inferences: Durations
    outside: Durations
    """The part of each inference during which none of its layers ran."""
    backends: dict[str | None, Durations]
    """The sum of a backend's executions, in each inference that used it."""
    layers: list[LayerTimes]
    """In the order in which they first ran, and then those that never did."""
    first: Durations
    """The time of each process's first inference, unless that is skipped."""
    later: Durations
    """The other times in `inferences`."""


def times_of(profile: Profile, process: int, skip_first: int = 0) -> list[NetworkTimes]:
    """The times of each network, without its first `skip_first` inferences."""
    inferences, executions = profile.inferences, profile.executions
    parents = rows_in(executions.parent, inferences.guid)
    inference_times = inferences.end - inferences.start
    outside = inference_times - _time_in_layers(profile, parents)

    kept: dict[int, NDArray[np.intp]] = {}
    is_kept = np.zeros(len(inferences.guid), np.bool_)
    order = np.lexsort((inferences.start, inferences.subject))
    for rows in np.split(order, _starts_of_runs(inferences.subject[order])[1:]):
        if len(rows) > skip_first:
            kept[int(inferences.subject[rows[0]])] = rows[skip_first:]
            is_kept[rows[skip_first:]] = True

    parts: dict[int, list[Part]] = defaultdict(list)
    for part in profile.parts:
        left = part.rows[is_kept[parents[part.rows]]] if skip_first else part.rows
        parts[part.network].append(replace(part, rows=left))

    def of_network(network: GraphNetwork) -> NetworkTimes:
        rows, own = kept.get(network.guid, order[:0]), parts[network.guid]
        ran = [
            LayerTimes(e.owner, e.backend, executions.end[e.rows] - executions.start[e.rows])
            for e in own
        ]
        return NetworkTimes(
            network.guid,
            label_network(network),
            tuple(profile.labels[layer.guid] for layer in network.layers),
            (process,),
            inference_times[rows],
            outside[rows],
            _by_backend(ran, (parents[each.rows] for each in own), np.sort(rows)),
            [*ran, *_never_ran(network, own, profile)],
            *np.split(inference_times[rows], [0 if skip_first else 1]),
        )

    return [of_network(network) for network in profile.networks]


def pool(networks: Iterable[NetworkTimes]) -> list[NetworkTimes]:
    """Join the times of networks that have the same graph and names, in different processes.

    If a process loads a network several times, its nth load is joined with the others' nth.
    """
    alike: dict[Hashable, list[NetworkTimes]] = defaultdict(list)
    loaded: Counter[Hashable] = Counter()
    for network in networks:
        graph = frozenset(network.graph)
        loaded[graph, network.processes] += 1
        alike[graph, loaded[graph, network.processes]].append(network)
    return [each[0] if len(each) == 1 else _joined(each) for each in alike.values()]


def _joined(networks: Sequence[NetworkTimes]) -> NetworkTimes:
    layers = [layer for network in networks for layer in network.layers]
    ran = [layer for layer in layers if len(layer.executions)]
    ran_somewhere = {layer.owner.label for layer in ran}
    layers = ran + [layer for layer in layers if layer.owner.label not in ran_somewhere]
    owners = {layer.owner.label: layer.owner for layer in reversed(layers)}
    times = _grouped(((layer.owner.label, layer.backend), layer.executions) for layer in layers)
    return replace(
        max(networks, key=lambda network: bool(network.backends)),  # The first that ran.
        processes=tuple(number for network in networks for number in network.processes),
        inferences=np.concatenate([network.inferences for network in networks]),
        first=np.concatenate([network.first for network in networks]),
        later=np.concatenate([network.later for network in networks]),
        outside=np.concatenate([network.outside for network in networks]),
        backends=dict(_grouped(each for network in networks for each in network.backends.items())),
        layers=[LayerTimes(owners[label], backend, each) for (label, backend), each in times],
    )


def _never_ran(network: GraphNetwork, parts: list[Part], profile: Profile) -> Iterator[LayerTimes]:
    may_have_run = {part.owner.guid for part in parts}
    may_have_run |= {layer.guid for part in parts for layer in part.owner.candidates}
    for layer in network.layers:
        if layer.guid not in may_have_run:
            owner = Owner.of_layer(layer.guid, profile.labels[layer.guid])
            yield LayerTimes(owner, ", ".join(layer.backends) or None, _NEVER_RAN)


def _time_in_layers(profile: Profile, parents: NDArray[np.int32]) -> Durations:
    """For how long, within each inference, at least one of its executions was running."""
    inferences, executions = profile.inferences, profile.executions
    covered = np.zeros(len(inferences.guid), np.uint64)
    for rows in in_lots(parents):
        own = parents[rows]
        bounds = inferences.start[own], inferences.end[own]
        starts, ends = (
            np.clip(executions.start[rows], *bounds),
            np.clip(executions.end[rows], *bounds),
        )
        # Pairing the nth start of an inference with its nth end gives intervals that cover the same
        # time, and of which each can overlap earlier ones only up to the end of the one before.
        by_start = np.lexsort((starts, own))
        starts, ends, own = starts[by_start], ends[np.lexsort((ends, own))], own[by_start]
        np.maximum(starts[1:], ends[:-1], out=starts[1:], where=own[1:] == own[:-1])
        np.add.at(covered, own, ends - starts)
    return covered


def _by_backend(
    layers: list[LayerTimes], parents: Iterable[NDArray[np.int32]], inferences: NDArray[np.intp]
) -> dict[str | None, Durations]:
    """Each backend's sum in each inference that used it. `parents` has each layer's inferences."""
    sums: dict[str | None, Durations] = defaultdict(lambda: np.zeros(len(inferences), np.uint64))
    is_used: dict[str | None, NDArray[np.bool_]] = defaultdict(
        lambda: np.zeros(len(inferences), np.bool_)
    )
    for layer, own in zip(layers, parents, strict=True):
        if len(places := inferences.searchsorted(own)):
            np.add.at(sums[layer.backend], places, layer.executions)
            is_used[layer.backend][places] = True
    return {name: each[is_used[name]] for name, each in sums.items()}


def _starts_of_runs(ordered: NDArray[np.integer]) -> NDArray[np.intp]:
    return np.flatnonzero(np.concatenate([[True], ordered[1:] != ordered[:-1]]))


_Item = TypeVar("_Item", bound=np.generic)


def _grouped(pairs: Iterable[tuple[_Key, NDArray[_Item]]]) -> list[tuple[_Key, NDArray[_Item]]]:
    """Each key once, with all its arrays joined."""
    groups: dict[_Key, list[NDArray[_Item]]] = defaultdict(list)
    for key, values in pairs:
        groups[key].append(values)
    return [(key, np.concatenate(each)) for key, each in groups.items()]
