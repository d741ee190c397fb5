"""Finds the layer that each workload's time belongs to, where the stream shows that."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from pipeprof_ref.timeline import Graph, distinct, is_in, look_up, rows_in

from .labels import LayerLabel

Attribution = Literal["certain", "ambiguous", "unknown"]


@dataclass(frozen=True)
class Owner:
    """What time is charged to: a layer if that is certain, or else a workload."""

    guid: int | None
    name: str
    label: str
    place: int | None = None
    attribution: Attribution = "certain"
    candidates: tuple["Owner", ...] = ()
    """The layers that an ambiguous workload was put under."""

    @classmethod
    def of_layer(cls, guid: int, layer: LayerLabel) -> "Owner":
        return cls(guid, layer.name, layer.label, layer.place)


def owners_of(
    workloads: NDArray[np.uint64], graph: Graph, labels: dict[int, LayerLabel]
) -> tuple[list[Owner], NDArray[np.int32]]:
    """Return a list of owners, and for each workload the index of its owner in that list."""
    layers = list({each.guid: each for net in graph.networks for each in net.layers}.values())
    owners = [Owner.of_layer(layer.guid, labels[layer.guid]) for layer in layers]
    children = np.concatenate([workloads[:0], *(layer.workloads for layer in layers)])
    parents = np.repeat(
        np.arange(len(layers), dtype=np.int32), [len(layer.workloads) for layer in layers]
    )
    numbers, has_layer = look_up(workloads, children, parents)
    numbers[~has_layer] = len(owners)
    owners.append(Owner(None, "no layer reported", "no layer reported", None, "unknown"))

    ordered = np.sort(children)
    shared = distinct(ordered[1:][ordered[1:] == ordered[:-1]])
    candidates: dict[int, list[Owner]] = {guid: [] for guid in shared.tolist()}
    rows = is_in(children, shared)
    for guid, parent in zip(children[rows].tolist(), parents[rows].tolist(), strict=True):
        candidates[guid].append(owners[parent])
    own_numbers = rows_in(workloads, shared)
    np.add(own_numbers, len(owners), out=numbers, where=own_numbers >= 0)
    for guid, found in candidates.items():
        name = f"workload {guid} (ambiguous)"
        owners.append(Owner(guid, name, name, None, "ambiguous", tuple(found)))
    return owners, numbers
