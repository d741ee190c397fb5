"""The figures of one or more profiles. These records are also the layout of the summary's JSON."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeVar

from .attribution import Attribution
from .comparison import Change, NetworkChange, compare
from .counters import Series
from .figures import Figures, figures_of
from .profile import Profile, warnings_of
from .times import NetworkTimes, pool, times_of

Order = Literal["order", "mean", "total"]


@dataclass(frozen=True)
class ProcessSummary:
    """One run of a target. Other records refer to it by its number."""

    number: int
    """From 1."""
    label: str
    pid: int | None
    name: str | None
    file: str
    offset: int
    """Where its recording begins in the file."""


@dataclass(frozen=True)
class LayerSummary:
    guid: int | None
    """The layer's GUID or, if the attribution is ambiguous, the workload's."""
    name: str
    backend: str | None
    time_ns: Figures
    share: float | None
    """Its share of the time in all of the network's layers, from 0 to 1."""
    attribution: Attribution
    candidates: tuple[str, ...]
    """The layers that an ambiguous workload may belong to."""
    label: str
    """The name, with the place added if that is needed to tell it from another layer's."""
    place: int | None


@dataclass(frozen=True)
class BackendSummary:
    name: str | None
    time_ns: Figures
    """The figures of its executions' sum in each inference that used it."""
    share: float | None
    """Its share of the time in all of the network's layers."""


@dataclass(frozen=True)
class NetworkSummary:
    guid: int
    inference_time_ns: Figures
    layers: list[LayerSummary]
    label: str
    processes: tuple[int, ...]
    backends: list[BackendSummary]
    outside_layers_ns: Figures
    """The figures of the part of each inference during which none of its layers ran."""
    outside_layers_share: float | None
    """That part's share of the time in the network's inferences."""
    layers_left_out: int
    """How many rows `--top` has cut from `layers`."""
    first_inference_ns: Figures
    """Of the first inference that each process shows, which is often a warm-up. None with --skip-first."""
    later_inferences_ns: Figures


@dataclass(frozen=True)
class SpanSummary:
    """A backend's own spans, or its instants, of one name."""

    name: str
    """Without the number that it may end in."""
    is_instant: bool
    time_ns: Figures
    """For instants, only their count."""
    process: int


@dataclass(frozen=True)
class CounterSummary:
    uid: int | None
    name: str
    units: str | None
    samples: Figures
    """Scaled by the multiplier. Only a delta counter has a total."""
    process: int | None
    """None for a counter in gatord's folder, which has neither a uid nor a process."""
    file: str


@dataclass(frozen=True)
class BackendTotal:
    """The time of one backend in all networks and processes."""

    name: str | None
    total_ns: float
    share: float | None


@dataclass(frozen=True)
class Summary:
    schema: int
    networks: list[NetworkSummary]
    """The networks of each process in turn."""
    counters: list[CounterSummary]
    warnings: list[str]
    processes: list[ProcessSummary]
    pooled: list[NetworkSummary]
    """Each network that several processes have, with all their inferences, and one process's GUIDs."""
    backends: list[BackendTotal]
    changes: list[NetworkChange]
    backend_spans: list[SpanSummary]


def summarise(
    *profiles: Profile,
    sort: Order | None = None,
    top: int | None = None,
    skip_first: int = 0,
    against: Sequence[Profile] = (),
) -> Summary:
    """The keywords are the options of `pipeprof summary`. With `top`, the default order is `total`."""
    order = sort or ("order" if top is None else "total")
    warnings = warnings_of(profiles, name_files=bool(against))
    processes = [each for each in profiles if each.is_process]
    times = _times(processes, skip_first, warnings)
    networks = [_network(each, order, top) for each in times]
    pooled = pool(times)
    changes = []
    if against:
        warnings += warnings_of(against, name_files=True)
        changes = compare(pooled, pool(_times(against, skip_first, warnings)), warnings)
    numbered = list(enumerate(processes, start=1))
    owners = [*numbered, *((None, each) for each in profiles if not each.is_process)]
    return Summary(
        schema=1,
        networks=networks,
        counters=[
            _counter(series, n, each.source.file) for n, each in owners for series in each.series
        ],
        warnings=warnings,
        processes=[_process(each, number) for number, each in numbered],
        pooled=[_network(each, order, top) for each in pooled if len(each.processes) > 1],
        backends=_backend_totals(networks),
        changes=[replace(each, layers=_arranged(each.layers, order, top)) for each in changes],
        backend_spans=[span for number, each in numbered for span in _spans(each, number)],
    )


def _times(profiles: Sequence[Profile], skip_first: int, warnings: list[str]) -> list[NetworkTimes]:
    times = []
    for number, profile in enumerate(profiles, start=1):
        own = times_of(profile, number, skip_first)
        if len(profile.inferences.guid) and not any(len(each.inferences) for each in own):
            warnings.append(f"--skip-first {skip_first} leaves no inference of {profile.label}.")
        times += own
    return times


def _process(profile: Profile, number: int) -> ProcessSummary:
    metadata, source = profile.metadata, profile.source
    pid, name = (metadata.pid, metadata.process_name) if metadata else (None, None)
    return ProcessSummary(number, profile.label, pid, name, source.file, source.offset)


def _network(network: NetworkTimes, order: Order, top: int | None) -> NetworkSummary:
    times = [figures_of(layer.executions) for layer in network.layers]
    in_layers = sum(time.total or 0 for time in times)
    layers = [
        LayerSummary(
            layer.owner.guid,
            layer.owner.name,
            layer.backend,
            time,
            _share(time.total, in_layers),
            layer.owner.attribution,
            tuple(each.label for each in layer.owner.candidates),
            layer.owner.label,
            layer.owner.place,
        )
        for layer, time in zip(network.layers, times, strict=True)
    ]
    shown = _arranged(layers, order, top)
    backends = {name: figures_of(each) for name, each in network.backends.items()}
    inferences, outside = figures_of(network.inferences), figures_of(network.outside)
    return NetworkSummary(
        network.guid,
        inferences,
        shown,
        network.label,
        network.processes,
        [BackendSummary(name, t, _share(t.total, in_layers)) for name, t in backends.items()],
        outside,
        _share(outside.total, inferences.total),
        len(layers) - len(shown),
        figures_of(network.first),
        figures_of(network.later),
    )


_Row = TypeVar("_Row", LayerSummary, Change)


def _arranged(rows: list[_Row], order: Order, top: int | None) -> list[_Row]:
    def size(row: _Row) -> float:
        is_gone = isinstance(row, Change) and not row.time_ns.count
        time = row.against_time_ns if isinstance(row, Change) and is_gone else row.time_ns
        return (time.mean if order == "mean" else time.total) or 0

    return (rows if order == "order" else sorted(rows, key=size, reverse=True))[:top]


def _backend_totals(networks: list[NetworkSummary]) -> list[BackendTotal]:
    totals: Counter[str | None] = Counter()
    for network in networks:
        totals.update({each.name: int(each.time_ns.total or 0) for each in network.backends})
    whole = totals.total()
    return [BackendTotal(name, each, _share(each, whole)) for name, each in totals.most_common()]


def _spans(profile: Profile, process: int) -> Iterator[SpanSummary]:
    spans = profile.backend_spans
    for (name, is_instant), rows in spans.by_kind().items():
        times = (
            Figures(len(rows)) if is_instant else figures_of(spans.end[rows] - spans.start[rows])
        )
        yield SpanSummary(name, is_instant, times, process)


def _counter(series: Series, process: int | None, file: str) -> CounterSummary:
    figures = figures_of(series.values, series.multiplier, adds_up=series.is_delta)
    return CounterSummary(series.uid, series.name, series.units, figures, process, file)


def _share(part: float | None, whole: float | None) -> float | None:
    return part / whole if part is not None and whole else None
