"""How a network in the timeline differs from a network that the application loaded and ran."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from pipeprof_conformance.model.thresholds import MAX_PAIRINGS, MAX_RUNS_IN_A_LINE
from pipeprof_conformance.support.text import numbers, plural, quoted
from pipeprof_ref.timeline import GraphLayer

from . import TargetTrace
from .actions import Action
from .activations import activations, timeline_during
from .reported import ReportedInference, ReportedNetwork, reported_on_activation
from .shapes import difference, pairings
from .work import LoadedNetwork, UnknownWork


class Difference(NamedTuple):
    requirement: str
    topic: str
    """`structure`, `inference`, `execution` or `end`."""
    kind: str
    """The kind of breach."""
    message: str
    offset: int | None = None
    due: int | None = None
    """When the missing report became due. None if the timeline has something that it shouldn't."""
    can_be_a_loss: bool = True
    """Whether lost packets can explain the difference, so that an overload can be to blame."""


class Due(NamedTuple):
    """A report of a network's structure that the target owes."""

    requirement: str
    since: int
    activation: int | None
    """The index of the activation that made the report due, or None if the load did."""


def structures_due(trace: TargetTrace, loaded: LoadedNetwork) -> Iterator[Due]:
    if not (done := loaded.load.done):
        return
    if timeline_during(trace, loaded.load):
        yield Due("T-TL-LOAD", done, None)
    for number, (exchange, _, _) in enumerate(activations(trace)):
        until = exchange.confirmed or trace.ending.end
        is_loaded = done < exchange.command.sent and not (
            loaded.unload and loaded.unload.told < until
        )
        if is_loaded and exchange.command.kind != "malformed":
            yield Due("T-TL-STRUCTURE", exchange.command.sent, number)


def runs_due(trace: TargetTrace, loaded: LoadedNetwork) -> list[Action]:
    """For each inference that ran while the timeline was surely on, the line that asked for it."""
    on = (each for each in loaded.runs if timeline_during(trace, each))
    return [each for each in on for _ in range(min(each.inferences, MAX_RUNS_IN_A_LINE))]


def differences_if_absent(trace: TargetTrace, loaded: LoadedNetwork) -> Iterator[Difference]:
    """What is missing if the timeline doesn't have this network at all."""
    for due in islice(structures_due(trace, loaded), 1):
        message = f"expected {_occasion(due)} to report {loaded}, and it didn't come"
        yield Difference(due.requirement, "structure", "missing-network", message, None, due.since)
        return
    if runs := runs_due(trace, loaded):
        message = f"expected {plural(len(runs), 'inference')} of {loaded}, and none came"
        yield Difference(
            "T-TL-COMPLETE", "inference", "missing-inference", message, None, runs[-1].done
        )


def differences(loaded: LoadedNetwork, reported: ReportedNetwork) -> list[Difference]:
    """All the differences. There are none if `reported` can be the report of `loaded`."""
    found = [*_structure(loaded, reported), *_lifetime(loaded, reported)]
    found += _inferences(loaded, reported)
    if not inferences_with_actions(loaded, reported):
        return found
    wrong_runs: list[Difference] = []
    for layers in pairings(loaded.layers, reported.shape):
        if not (wrong := next(_executions(loaded, reported, layers), None)):
            return found
        wrong_runs.append(wrong)
        if len(wrong_runs) > MAX_PAIRINGS:
            raise UnknownWork(f"{loaded} has too many layers that are alike to compare their runs")
    return found + wrong_runs[:1]


def _occasion(due: Due) -> str:
    return "the load" if due.activation is None else "the activation"


def _structure(loaded: LoadedNetwork, reported: ReportedNetwork) -> Iterator[Difference]:
    trace, guid = reported.trace, reported.guid
    for due in structures_due(trace, loaded):
        offset, shape = reported.offset, reported.shape if due.activation is None else None
        if due.activation is not None:
            offset = activations(trace)[due.activation].start
            shape = reported_on_activation(trace)[due.activation][1].get(guid)
        absent = "missing-network", f"its GUID {guid} didn't come"
        kind, got = difference(loaded.layers, shape) if shape else absent
        if not got and due.activation is None and not (reported.start and reported.has_process):
            part = "process" if reported.start else "start"
            kind, got = f"missing-{part}", f"it has no {part}"
        if got:
            message = f"expected {_occasion(due)} to report {loaded}, and {got}"
            lacks_name = shape is None or any(each.name is None for each in shape.layers)
            is_wrong = kind == "extra-layer" or (kind == "wrong-layer-name" and not lacks_name)
            yield Difference(
                due.requirement, "structure", kind, message, offset, due.since, not is_wrong
            )
            return
    # A report that wasn't due may be unfinished, but can't have too much.
    if loaded.load.done and len(reported.shape.layers) > len(loaded.layers):
        kind, got = difference(loaded.layers, reported.shape)
        message = f"expected {loaded}, and {got}"
        yield Difference("T-TL-ACCURATE", "structure", kind, message, reported.offset)


def _lifetime(loaded: LoadedNetwork, reported: ReportedNetwork) -> Iterator[Difference]:
    """Check that a network appears only while loaded with the timeline on, and ends at its unload."""
    trace, unload, offset = reported.trace, loaded.unload, reported.offset
    if trace.target.time_of(offset) < loaded.load.told:
        message = f"expected {loaded} after its load, and network {reported.guid} came before"
        yield Difference("T-TL-ACCURATE", "structure", "network-before-load", message, offset)
    later = [e for e in activations(trace) if e.exchange.command.sent > (loaded.load.done or 0)]
    is_early = all(offset < each.start for each in later)
    if timeline_during(trace, loaded.load) is False and is_early and _stays_off(trace, loaded.load):
        message = f"expected nothing of {loaded} until the timeline is on, and it came"
        requirement = _requirement_while_off(trace, loaded.load)
        yield Difference(requirement, "structure", "network-while-off", message, offset)
    for each, (graph, shapes) in zip(
        activations(trace), reported_on_activation(trace), strict=True
    ):
        is_gone = unload and unload.done and unload.done < each.exchange.command.sent
        # A report that has the network's start event is that of the load, which can be delayed.
        if is_gone and reported.guid in shapes and reported.guid not in graph.starts.entity:
            message = f"expected only loaded networks on activation, and {loaded} is unloaded"
            yield Difference("T-TL-ACCURATE", "structure", "unloaded-network", message, each.start)
    told = trace.ending.input_ended
    if not unload and told and reported.end and reported.end.offset >= trace.target.length_at(told):
        unload = Action("unload", told, told, "ok")  # An adapter may unload as it exits.
    was_on = timeline_during(trace, unload) if unload else False
    if unload and was_on and not reported.end:
        message = f"expected the end of {loaded} when it was unloaded, and none came"
        yield Difference("T-TL-UNLOAD", "end", "missing-end", message, None, unload.done)
    elif reported.end and was_on is False:
        why = "was unloaded while the timeline was off" if unload else "is still loaded"
        requirement = _requirement_while_off(trace, unload) if unload else "T-TL-ACCURATE"
        message = f"expected no end of {loaded}, which {why}, and one came"
        kind = "end-while-off" if unload else "end-while-loaded"
        yield Difference(requirement, "end", kind, message, reported.end.offset)


def _stays_off(trace: TargetTrace, action: Action) -> bool:
    """Whether each activation after the action was well-formed and answered, so that none is hidden."""
    later = (each for each in trace.exchanges if each.command.sent > action.told)
    return not any(
        each.command.meant == "activate" and (each.missing or each.command.kind == "malformed")
        for each in later
    )


def _requirement_while_off(trace: TargetTrace, action: Action) -> str:
    """The requirement that is broken by reporting an action that was done with the timeline off."""
    stops = (each for each in trace.commands if each.kind == "deactivate")
    return "T-TL-DEACTIVATE" if any(each.sent < action.told for each in stops) else "T-TL-ACCURATE"


def _inferences(loaded: LoadedNetwork, reported: ReportedNetwork) -> Iterator[Difference]:
    trace, due, whole = reported.trace, runs_due(reported.trace, loaded), len(reported.inferences)
    off = [each for each in loaded.runs if timeline_during(trace, each) is False]
    all_run = sum(each.inferences for each in loaded.runs)
    most = all_run - sum(each.inferences for each in off)
    if reported.begun > most:
        requirement, kind = "T-TL-ACCURATE", "extra-inference"
        if reported.begun <= all_run:
            requirement, kind = _requirement_while_off(trace, off[-1]), "inference-while-off"
        expected = (
            f"only the {plural(most, 'inference')} that {loaded} ran while the timeline was on"
        )
        offset = reported.inferences[-1].start.offset if whole else reported.offset
        yield Difference(
            requirement, "inference", kind, f"expected {expected}, and got {reported.begun}", offset
        )
    elif whole < len(due):
        message = f"expected {plural(len(due), 'inference')} of {loaded}, and {whole} came whole"
        yield Difference(
            "T-TL-COMPLETE", "inference", "missing-inference", message, None, due[-1].done
        )


def inferences_with_actions(
    loaded: LoadedNetwork, reported: ReportedNetwork
) -> list[tuple[ReportedInference, Action]]:
    """Each inference with the line that asked for it. Empty unless that is certain for all."""
    due = runs_due(reported.trace, loaded)
    is_sure = all(timeline_during(reported.trace, each) is not None for each in loaded.runs)
    is_paired = is_sure and len(due) == len(reported.inferences) == reported.begun
    return list(zip(reported.inferences, due, strict=True)) if is_paired else []


def _executions(
    loaded: LoadedNetwork, reported: ReportedNetwork, layers: list[GraphLayer]
) -> Iterator[Difference]:
    """Check that each inference ran each workload as often as the application says."""
    pairs = inferences_with_actions(loaded, reported)
    workloads = [set(layer.workloads.tolist()) for layer in layers]
    known = reported.shape.backends.keys()
    shared = set().union(*workloads) - known
    # An input or output layer needn't have a workload. If a workload is reported, it must run.
    optional = [
        n for n, plan in enumerate(loaded.layers) if not plan.backends and workloads[n] - shared
    ]
    for inference, action in pairs:
        runs, counts, of_shared = inference.runs, iter(loaded.runs[action]), []
        checks = []
        for position, plan in enumerate(loaded.layers):
            wanted = list(islice(counts, len(plan.backends)))
            what = f"layer {position} ({quoted(layers[position].name or '')})"
            if position in optional:
                total = sum(runs[each] for each in runs.keys() & workloads[position])
                checks.append((what, [1], [total]))
            elif workloads[position] & shared:
                of_shared += wanted
            else:
                checks.append((what, wanted, [runs[each] for each in workloads[position]]))
        if len(of_shared) == len(shared):  # Shared workloads can be counted, but not told apart.
            checks.append(("the inner layers", of_shared, [runs[each] for each in shared]))
        wrong = [(what, sorted(a), sorted(b)) for what, a, b in checks if sorted(a) != sorted(b)]
        too_many = [each for each in wrong if any(map(int.__lt__, each[1], each[2]))]
        for what, wanted, got in (too_many or wrong)[:1]:
            expected = f"the workloads of {what} to run {numbers(wanted)} times in inference {inference.guid}"
            message = f"expected {expected}, and they ran {numbers(got)} times"
            requirement = "T-TL-ACCURATE" if too_many else "T-TL-COMPLETE"
            due = None if too_many else action.done
            kind = "extra-execution" if too_many else "missing-execution"
            yield Difference(requirement, "execution", kind, message, inference.start.offset, due)
