"""Matches the networks and layers of two sets of captures, and tells a change from noise."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

import numpy as np

from .figures import Figures, figures_of, percentiles
from .times import Durations, LayerTimes, NetworkTimes

FEWEST_VALUES = 5
"""With fewer times than this on either side, there is no verdict."""

ENOUGH_VALUES = 40
"""A shorter run sees too little of the machine's noise, so its spread is widened in proportion."""

LEAST_SPREAD = 0.05
"""However steady each run is within itself, two runs differ by some percent."""

Verdict = Literal["faster", "slower", "within spread", "too few", "only now", "only before"]
_Item = TypeVar("_Item")
_NONE: Durations = np.empty(0, np.uint64)


@dataclass(frozen=True)
class Change:
    """How one time differs from that in the captures given with `--against`."""

    label: str
    backend: str | None
    against_backend: str | None
    time_ns: Figures
    against_time_ns: Figures
    change: float | None
    """The change of the median, as a fraction of the earlier median. Below 0 is faster."""
    spread: float | None
    """How large a change may be noise, as the same fraction.

    It is twice as far as the two sides reach toward each other. A standard error would be far
    narrower, and wrong: the times within one run aren't independent of each other.
    """
    verdict: Verdict


@dataclass(frozen=True)
class NetworkChange:
    label: str | None
    against_label: str | None
    """One of the two labels is None if that side lacks the network."""
    inference: Change
    outside_layers: Change
    layers: list[Change]


def compare(
    now: list[NetworkTimes], before: list[NetworkTimes], warnings: list[str]
) -> list[NetworkChange]:
    """The changes of each network that ran. What couldn't be matched is added to `warnings`."""
    now, before = ([each for each in side if len(each.inferences)] for side in (now, before))
    changes = []
    for new, old in _match_networks(now, before):
        is_same_shape = bool(new and old and _shape(new) == _shape(old))
        if new and old and not is_same_shape and not all(each.is_unique for each in new.graph):
            warnings.append(
                f"The graph of the network {new.label} has changed, so its layers that have no "
                "name of their own can't be matched."
            )
        layers = _match_layers(new, old, is_same_shape) if new and old else []
        changes.append(
            NetworkChange(
                new.label if new else None,
                old.label if old else None,
                _change("inference", *(each.inferences if each else _NONE for each in (new, old))),
                _change(
                    "outside layers", *(each.outside if each else _NONE for each in (new, old))
                ),
                [_layer_change(*pair) for pair in layers],
            )
        )
    return changes


def _change(
    label: str,
    now: Durations,
    before: Durations,
    *,
    backend: str | None = None,
    against_backend: str | None = None,
) -> Change:
    new, old = figures_of(now), figures_of(before)
    change = spread = None
    verdict: Verdict = "only before" if new.median is None else "only now"
    if new.median is not None and old.median is not None:
        difference, fewest = new.median - old.median, min(new.count, old.count)
        noise = max(
            2 * _reach(*((now, before) if difference < 0 else (before, now))),
            LEAST_SPREAD * old.median,
        )
        noise *= max(ENOUGH_VALUES / fewest, 1)
        if old.median:
            change = difference / old.median
            spread = noise / old.median if fewest > 1 else None
        if fewest < FEWEST_VALUES:
            verdict = "too few"
        elif abs(difference) <= noise:
            verdict = "within spread"
        else:
            verdict = "faster" if difference < 0 else "slower"
    return Change(label, backend, against_backend, new, old, change, spread, verdict)


def _reach(faster: Durations, slower: Durations) -> float:
    """How far the sides reach toward each other, from their medians, without their outermost tenth."""
    (median, high), (low, other_median) = percentiles(faster, 50, 90), percentiles(slower, 10, 50)
    return high - median + other_median - low


def _layer_change(new: LayerTimes | None, old: LayerTimes | None) -> Change:
    return _change(
        next(each.owner.label for each in (new, old) if each),
        new.executions if new else _NONE,
        old.executions if old else _NONE,
        backend=new.backend if new else None,
        against_backend=old.backend if old else None,
    )


def _match_networks(
    now: list[NetworkTimes], before: list[NetworkTimes]
) -> Iterator[tuple[NetworkTimes | None, NetworkTimes | None]]:
    """Pair networks by graph and names, then by a layer's name, then by shape, or as the only two."""
    matching = _Matching(now, before)
    matching.pair_by(lambda each: [(frozenset(each.graph), frozenset(each.backends))])
    matching.pair_by(lambda each: [frozenset(each.graph)])
    matching.pair_by(lambda net: [each.name for each in net.graph if each.is_unique], sole=True)
    matching.pair_by(lambda each: [_shape(each)], sole=True)
    if len(now) == len(before) == 1:
        matching.pair_by(lambda _: [None])
    return matching.pairs()


def _match_layers(
    new: NetworkTimes, old: NetworkTimes, is_same_shape: bool
) -> list[tuple[LayerTimes | None, LayerTimes | None]]:
    """Pair layers by name, on any backend, and then by place if the graphs are alike."""

    def name(layer: LayerTimes) -> list[Hashable]:
        owner = layer.owner
        has_own_name = owner.attribution == "certain" and owner.label in own_names
        return [owner.label] if has_own_name or owner.attribution == "unknown" else []

    def place(layer: LayerTimes) -> list[Hashable]:
        return [layer.owner.place or layer.owner.label] if is_same_shape else []

    own_names = {each.name for each in (*new.graph, *old.graph) if each.is_unique}
    matching = _Matching(*([e for e in side.layers if len(e.executions)] for side in (new, old)))
    matching.pair_by(lambda layer: [(key, layer.backend) for key in name(layer)])
    matching.pair_by(name)
    matching.pair_by(lambda layer: [(key, layer.backend) for key in place(layer)])
    matching.pair_by(place)
    return list(matching.pairs())


def _shape(network: NetworkTimes) -> Hashable:
    return frozenset((layer.place, layer.inputs) for layer in network.graph)


class _Matching(Generic[_Item]):
    """Pairs the items of two lists, in rounds from the surest sign of a match to the weakest."""

    def __init__(self, now: list[_Item], before: list[_Item]) -> None:
        self._now = now
        self._unpaired = dict(enumerate(before))
        self._partners: dict[int, _Item] = {}

    def pair_by(self, keys: Callable[[_Item], Iterable[Hashable]], *, sole: bool = False) -> None:
        """Pair unpaired items that share a key: in order, or if `sole` only where no third has it."""
        holders: dict[Hashable, deque[int]] = defaultdict(deque)
        for number, item in self._unpaired.items():
            for key in keys(item):
                holders[key].append(number)
        seekers = {
            number: list(keys(item))
            for number, item in enumerate(self._now)
            if number not in self._partners
        }
        if sole:
            uses = Counter(key for each in seekers.values() for key in each)
            holders = {key: each for key, each in holders.items() if len(each) == uses[key] == 1}
        for number, wanted in seekers.items():
            for key in wanted:
                if holders.get(key) and (found := holders[key].popleft()) in self._unpaired:
                    self._partners[number] = self._unpaired.pop(found)
                    break

    def pairs(self) -> Iterator[tuple[_Item | None, _Item | None]]:
        yield from ((item, self._partners.get(number)) for number, item in enumerate(self._now))
        yield from ((None, item) for item in self._unpaired.values())
