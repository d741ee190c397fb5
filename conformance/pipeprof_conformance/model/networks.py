"""How adapter lines and their answers describe a network: `NAME:INPUTS:BACKENDS` for each layer."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from pipeprof_conformance.support.text import quoted

ANY = "*"
"""Stands for a name or a backend that is left unspecified."""

_LAYER = re.compile(r"([^:]+)(?::((?:\d{1,9},)*\d{1,9})?(?::((?:[^:,]+,)*[^:,]+)?)?)?")


class LayerPlan(NamedTuple):
    name: str
    inputs: tuple[int, ...] = ()
    """The positions of the earlier layers that feed it."""
    backends: tuple[str, ...] = ()
    """The backend of each of its workloads."""

    def __str__(self) -> str:
        fields = (self.name, ",".join(map(str, self.inputs)), ",".join(self.backends))
        return ":".join(fields).rstrip(":")


def parse_layers(words: Sequence[str]) -> list[LayerPlan]:
    """The layers that the words describe. Raises ValueError, which says what is wrong."""
    layers: list[LayerPlan] = []
    for word in words:
        if not (found := _LAYER.fullmatch(word)):
            raise ValueError(f"expected NAME:INPUTS:BACKENDS, and got {quoted(word)}")
        inputs, backends = ((field or "").replace(",", " ").split() for field in found.groups()[1:])
        if any(int(position) >= len(layers) for position in inputs):
            raise ValueError(f"an input of {quoted(word)} is no earlier layer")
        layers.append(LayerPlan(found[1], tuple(map(int, inputs)), tuple(backends)))
    return layers


def chain(inner_layers: int) -> list[LayerPlan]:
    """A network of an input, `inner_layers` layers and an output, each feeding the next."""
    return [LayerPlan(ANY), *(LayerPlan(ANY, (each,)) for each in range(inner_layers + 1))]


def inner_positions(layers: Sequence[LayerPlan]) -> set[int]:
    """The layers that are neither an input nor an output."""
    return {position for each in layers for position in each.inputs if layers[position].inputs}


def with_workloads(layers: Sequence[LayerPlan], backend: str = ANY) -> list[LayerPlan]:
    """The layers, with one workload for each inner one."""
    inner = inner_positions(layers)
    return [each._replace(backends=(backend,) * (n in inner)) for n, each in enumerate(layers)]
