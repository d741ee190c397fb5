"""Pairs the networks in the timeline with those that a driven application loaded.

Nothing on the wire says which is which, so this takes the pairing that is kindest to the target.
A program with several connections may report each network on any of them.
"""

from dataclasses import dataclass, field
from itertools import permutations
from typing import NamedTuple

from pipeprof_conformance.model.thresholds import FEW_NETWORKS, MAX_NETWORKS
from pipeprof_conformance.support.text import plural

from . import TargetTrace, once_per_trace
from .activations import timeline_during
from .differences import Difference, differences, differences_if_absent, runs_due
from .reported import ReportedNetwork, reported_networks
from .work import LoadedNetwork, UnknownWork, networks_of


class Pair(NamedTuple):
    loaded: LoadedNetwork
    reported: ReportedNetwork | None
    differences: list[Difference]


@dataclass
class NetworkComparison:
    """The loaded networks, each paired with its report on one connection."""

    pairs: list[Pair] = field(default_factory=list)
    extra: list[Difference] = field(default_factory=list)
    """A difference for each reported network that was never loaded."""
    doubtful: set[ReportedNetwork] = field(default_factory=set)
    """The reported networks that would equally fit a loaded network that was left unpaired."""
    unknown: str = ""
    """Why nothing could be compared, or an empty text."""

    @property
    def differences(self) -> list[Difference]:
        return [*(each for pair in self.pairs for each in pair.differences), *self.extra]


def comparison_of(trace: TargetTrace) -> NetworkComparison:
    return _compare(trace.concurrent[0])[trace.number]


@once_per_trace
def _compare(first: TargetTrace) -> dict[int, NetworkComparison]:
    try:
        return _kindest_comparison(first, networks_of(first.actions))
    except UnknownWork as why:
        return {each.number: NetworkComparison(unknown=str(why)) for each in first.concurrent}


def _kindest_comparison(
    first: TargetTrace, loaded: list[LoadedNetwork]
) -> dict[int, NetworkComparison]:
    traces = [each for each in first.concurrent if each.has_timeline] or [first]

    def sure_differences(way: dict[int, NetworkComparison]) -> int:
        return sum(not _may_still_come(t, e) for t in traces for e in way[t.number].differences)

    result = _compare_together(loaded, traces)
    if len(traces) > 1 and sure_differences(result):
        # A target can reconnect before we see the old connection close. So try each by itself too.
        apart = {each.number: _compare_together(loaded, [each])[each.number] for each in traces}
        guids = [network.guid for each in traces for network in reported_networks(each)]
        likeliest_first = [apart, result] if len(set(guids)) < len(guids) else [result, apart]
        result = min(likeliest_first, key=sure_differences)
    return {each.number: result.get(each.number, NetworkComparison()) for each in first.concurrent}


def _compare_together(
    loaded: list[LoadedNetwork], traces: list[TargetTrace]
) -> dict[int, NetworkComparison]:
    """Compare on the assumption that each network is reported on just one of these connections."""
    result = {each.number: NetworkComparison() for each in traces}
    # Of networks that are alike, the earlier ones are paired with each other.
    loaded = sorted(loaded, key=lambda each: _loaded_sort_key(traces[0], each))
    reported = sorted((e for t in traces for e in reported_networks(t)), key=_reported_sort_key)
    total = len(loaded)
    if total > FEW_NETWORKS:
        for pair in _exact_in_order(loaded, reported):
            assert pair.reported
            result[pair.reported.trace.number].pairs.append(pair)
            loaded.remove(pair.loaded)
            reported.remove(pair.reported)
    if len(loaded) * len(reported) > 2 * MAX_NETWORKS**2:
        raise UnknownWork("the timeline has more networks than are compared")
    found = {(a, b): differences(a, b) for a in loaded for b in reported}
    partners = _pair_up(loaded, found)
    for each in loaded:
        if partner := partners.get(each):
            result[partner.trace.number].pairs.append(Pair(each, partner, found[each, partner]))
        elif all(absences := [list(differences_if_absent(trace, each)) for trace in traces]):
            result[traces[0].number].pairs.append(Pair(each, None, absences[0]))
    for (network, candidate), some in found.items():
        if network not in partners and all(_may_still_come(candidate.trace, e) for e in some):
            result[candidate.trace.number].doubtful.add(candidate)
    for other in [each for each in reported if each not in partners.values()][:MAX_NETWORKS]:
        got = f"network {other.guid}, of {plural(len(other.shape.layers), 'layer')}, is one more"
        message = (
            f"expected only the {plural(total, 'network')} that the application loaded, and {got}"
        )
        result[other.trace.number].extra.append(
            Difference("T-TL-ACCURATE", "structure", "extra-network", message, other.offset)
        )
    return result


def _exact_in_order(loaded: list[LoadedNetwork], reported: list[ReportedNetwork]) -> list[Pair]:
    """Pair each network that had to be reported with the first report that is left and fits exactly.

    Only the first few are looked at, which spares comparing each network with every other.
    """
    pairs, left = [], list(reported)
    for each in loaded:
        fitting = (
            other
            for other in left[:FEW_NETWORKS]
            if any(differences_if_absent(other.trace, each)) and not differences(each, other)
        )
        if partner := next(fitting, None):
            left.remove(partner)
            pairs.append(Pair(each, partner, []))
    return pairs


def _loaded_sort_key(trace: TargetTrace, loaded: LoadedNetwork) -> int:
    unloads = [each for each in [loaded.unload] if each and timeline_during(trace, each)]
    return [*runs_due(trace, loaded)[:1], *unloads, loaded.load][0].told


def _reported_sort_key(reported: ReportedNetwork) -> tuple[int, int]:
    moments = [*(each.start for each in reported.inferences[:1]), reported.end, reported.start]
    return next(filter(None, moments), (0, reported.offset))


def _pair_up(
    loaded: list[LoadedNetwork],
    found: dict[tuple[LoadedNetwork, ReportedNetwork], list[Difference]],
) -> dict[LoadedNetwork, ReportedNetwork]:
    """Make as many exact pairs as possible, and then pair the most alike of the other networks."""
    owners: dict[ReportedNetwork, LoadedNetwork] = {}
    alike = {
        each: [b for (a, b), some in found.items() if a is each and not some] for each in loaded
    }

    def place(network: LoadedNetwork, tried: set[ReportedNetwork]) -> bool:
        """Give the network a free partner, or take the partner of a network that can have another."""
        for partner in sorted(alike[network], key=lambda each: each in owners):
            if partner not in tried:
                tried.add(partner)
                if partner not in owners or place(owners[partner], tried):
                    owners[partner] = network
                    return True
        return False

    def is_owed(network: LoadedNetwork) -> bool:
        return any(any(differences_if_absent(b.trace, network)) for a, b in found if a is network)

    def is_overdue(network: LoadedNetwork) -> bool:
        traces = {b.trace for a, b in found if a is network}
        absences = ((t, each) for t in traces for each in differences_if_absent(t, network))
        return any(not _may_still_come(t, each) for t, each in absences)

    def place_the_rest() -> None:
        for each in [each for each in loaded if each not in owners.values()]:
            place(each, set())

    def unlikeness(pair: tuple[LoadedNetwork, ReportedNetwork]) -> tuple[int, int]:
        gap = abs(len(pair[0].layers) - len(pair[1].shape.layers))
        return gap, len(found[pair])

    def pair_the_most_alike(networks: list[LoadedNetwork]) -> None:
        for network, partner in sorted(found, key=unlikeness):
            if partner not in owners and network in networks and network not in owners.values():
                owners[partner] = network

    # A network that needn't be reported differs from nothing, so it chooses last.
    owed = [each for each in loaded if is_owed(each)]
    for each in owed:
        place(each, set())
    # A network whose report may still be on its way mustn't take another network's report.
    pair_the_most_alike([each for each in owed if is_overdue(each)])
    place_the_rest()
    for (network, partner), some in found.items():
        if some and all(_may_still_come(partner.trace, each) for each in some):
            alike[network].append(partner)
    place_the_rest()
    pair_the_most_alike(loaded)
    return _with_kinder_swaps({network: partner for partner, network in owners.items()}, found)


def _with_kinder_swaps(
    partners: dict[LoadedNetwork, ReportedNetwork],
    found: dict[tuple[LoadedNetwork, ReportedNetwork], list[Difference]],
) -> dict[LoadedNetwork, ReportedNetwork]:
    """An exact pair can be a coincidence, which leaves another network the wrong report."""

    def faults(network: LoadedNetwork, partner: ReportedNetwork) -> int:
        return sum(not _may_still_come(partner.trace, each) for each in found[network, partner])

    for one, other in permutations(partners, 2):
        its, others = partners[one], partners[other]
        now = faults(one, its) and faults(one, its) + faults(other, others)
        if now and faults(one, others) + faults(other, its) < now:
            partners[one], partners[other] = others, its
    return partners


def _may_still_come(trace: TargetTrace, difference: Difference) -> bool:
    """Whether the difference is only something missing that isn't late yet."""
    due = difference.due
    return due is not None and not (trace.ending.is_clean_exit or trace.waited_since(due))
