"""A profile's figures. These records are also the layout of the summary's JSON."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pipeprof_ref.timeline import Network

from .attribution import Attribution, layer_name
from .counters import Series
from .profile import Part, Profile


@dataclass(frozen=True)
class Figures:
    """Of some values. With no values, only the count is known."""

    count: int = 0
    total: float | None = None
    mean: float | None = None
    median: float | None = None
    p95: float | None = None
    """Interpolated between the two nearest values, as the median is."""
    min: float | None = None
    max: float | None = None


@dataclass(frozen=True)
class LayerSummary:
    guid: int | None
    """The layer's or, if the attribution is ambiguous, the workload's."""
    name: str
    backend: str | None
    time_ns: Figures
    share: float | None
    """Of the time in all of the network's layers, from 0 to 1."""
    attribution: Attribution = "certain"
    candidates: tuple[str, ...] = ()
    """The layers that an ambiguous workload may belong to."""


@dataclass(frozen=True)
class NetworkSummary:
    guid: int
    inference_time_ns: Figures
    layers: list[LayerSummary]


@dataclass(frozen=True)
class CounterSummary:
    uid: int
    name: str
    units: str | None
    samples: Figures
    """Scaled by the multiplier. Only a delta counter has a total."""


@dataclass(frozen=True)
class Summary:
    schema: int
    networks: list[NetworkSummary]
    counters: list[CounterSummary]
    warnings: list[str]


def summarise(profile: Profile) -> Summary:
    parts: dict[int, list[Part]] = {network.guid: [] for network in profile.networks}
    for part in profile.parts:
        parts[part.network].append(part)
    networks = [_network(network, parts[network.guid], profile) for network in profile.networks]
    return Summary(1, networks, [_counter(series) for series in profile.series], profile.warnings)


def _network(network: Network, parts: list[Part], profile: Profile) -> NetworkSummary:
    inferences, executions = profile.inferences, profile.executions
    times = [_figures(executions.end[part.rows] - executions.start[part.rows]) for part in parts]
    whole = sum(time.total or 0 for time in times)
    layers = [
        LayerSummary(
            part.owner.guid,
            part.owner.name,
            part.backend,
            time,
            (time.total or 0) / whole if whole else None,
            part.owner.attribution,
            tuple(map(layer_name, part.owner.candidates)),
        )
        for part, time in zip(parts, times, strict=True)
    ]
    may_have_run = {part.owner.guid for part in parts}
    may_have_run |= {layer.guid for part in parts for layer in part.owner.candidates}
    layers += [
        LayerSummary(
            layer.guid, layer_name(layer), ", ".join(layer.backends) or None, Figures(), None
        )
        for layer in network.layers
        if layer.guid not in may_have_run
    ]
    mine = inferences.subject == np.uint64(network.guid)
    return NetworkSummary(
        network.guid, _figures(inferences.end[mine] - inferences.start[mine]), layers
    )


def _counter(series: Series) -> CounterSummary:
    figures = _figures(series.values, series.multiplier, adds_up=series.is_delta)
    return CounterSummary(series.uid, series.name, series.units, figures)


def _figures(
    values: NDArray[np.uint32] | NDArray[np.uint64], scale: float = 1, *, adds_up: bool = True
) -> Figures:
    if not len(values):
        return Figures()
    scale = 1 if scale == 1 else scale  # Whole numbers stay whole.
    # Summed in halves, which can't overflow.
    wide = values.astype(np.uint64, copy=False)
    total = ((int((wide >> 32).sum()) << 32) + int((wide & 0xFFFF_FFFF).sum())) * scale
    median, p95 = np.percentile(values, [50, 95 if scale > 0 else 5]).tolist()
    low, high = sorted((int(values.min()) * scale, int(values.max()) * scale))
    count = len(values)
    return Figures(
        count, total if adds_up else None, total / count, median * scale, p95 * scale, low, high
    )
