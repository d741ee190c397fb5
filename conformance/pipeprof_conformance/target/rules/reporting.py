"""What the timeline must report, given the commands and what a driven application did."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pipeprof_conformance.judging.observations import (
    Breach,
    Held,
    Observations,
    Undecided,
)
from pipeprof_conformance.judging.transcript import SECOND
from pipeprof_conformance.support.text import numbers, plural
from pipeprof_conformance.target.stressors import MAX_ORDINARY_LAYERS
from pipeprof_conformance.target.trace import TargetTrace
from pipeprof_conformance.target.trace.actions import Action
from pipeprof_conformance.target.trace.alignment import Exchange
from pipeprof_ref.timeline import EVENT_CLASSES, WELL_KNOWN_LABELS, Graph, Network, is_in
from pipeprof_ref.wire import LinkType, PacketType

from .graph import why_graph_is_unreliable
from .registry import rule
from .timeline import unread_messages

LARGE_NETWORK, UNLOADS = 100, 20
PAUSE, INFERENCES_IN_PAUSE = 2 * SECOND, 300


def _timeline_during(trace: TargetTrace, action: Action) -> bool | None:
    """Whether the timeline was on for the whole of an action. None if that isn't certain."""
    state = None
    for each in trace.exchanges:
        is_toggle = each.command.meant in ("activate", "deactivate")
        if each.command.sent > (action.done or trace.ending.end):
            break
        if is_toggle and each.command.kind == "malformed":
            state = None
        elif each.row.requirement == "T-ACK-DIRECTORY" or (
            is_toggle and each.after.timeline != state
        ):
            is_sure = each.confirmed and each.confirmed < action.told and not each.missing
            state = each.after.timeline if is_sure else None
    return state if action.done else None


def _while(trace: TargetTrace, verb: str, *, on: bool) -> list[Action]:
    return [
        each for each in trace.actions if each.verb == verb and _timeline_during(trace, each) is on
    ]


def _expect(trace: TargetTrace, breach: Breach, since: int) -> Observations:
    """Something that was due at `since` hasn't come. It is lost once the timeline has gone quiet."""
    packets = trace.stream.frames.offsets_of(PacketType.TIMELINE_MESSAGES)
    if trace.setting.driven and len(packets):
        since = max(since, trace.target.time_of(int(packets[-1])))
    if reason := why_graph_is_unreliable(trace):
        yield Undecided(reason)
    elif window := trace.waited_since(since):
        yield replace(breach, window=window)
    elif not trace.ending.failure:
        yield trace.not_yet(f"{breach.message} so far")


def _activations(trace: TargetTrace) -> Iterator[tuple[Exchange, int, int | None]]:
    """Each activation that was answered, and the bytes from its answer up to the next one's."""
    found = [
        (each, reply.offset)
        for each in trace.exchanges
        if each.row.requirement == "T-TL-ACTIVATE"
        and (reply := each.replies.get("timeline_directory"))
    ]
    stops = [*(offset for _, offset in found[1:]), None]
    return ((each, start, stop) for (each, start), stop in zip(found, stops, strict=False))


@rule("T-TL-ACTIVATE")
def well_known_labels(trace: TargetTrace) -> Observations:
    timeline = trace.stream.timeline
    labels, classes = timeline.labels, timeline.event_classes
    for each, start, stop in _activations(trace):
        limits = (start, stop or len(trace.stream.data))
        texts = labels.text[slice(*np.searchsorted(labels.offset, limits))]
        names = classes.name_guid[slice(*np.searchsorted(classes.offset, limits))]
        sent = {timeline.texts[index] for index in np.unique(texts)}
        missing = [text for text in WELL_KNOWN_LABELS if text not in sent] or [
            f"the event class {text}"
            for text in EVENT_CLASSES
            if not is_in(names, trace.graph.label_guids(text)).any()
        ]
        message = (
            f"expected the well-known labels after activation, and {numbers(missing)} didn't come"
        )
        breach = Breach(message, start, is_missing=True)
        if not missing or (stop and not unread_messages(trace)):
            yield breach if missing else Held()
        else:
            yield from _expect(trace, breach, each.replies["timeline_directory"].arrived)


def _loaded_during(trace: TargetTrace, start: int, stop: int) -> list[int]:
    """The sizes of the networks that were loaded before `start`, and still were at `stop`."""
    loaded: list[Action] = []
    for action in trace.actions:
        if (
            action.told > stop
            or action.answer == "unsupported"
            or action.answer.startswith("error")
        ):
            continue
        if action.verb == "load":
            loaded.append(action)
        elif action.verb == "unload":
            del loaded[-1:]
        elif "reset" in action.line:
            loaded.clear()
    return [action.number() for action in loaded if action.done and action.done < start]


class _Shape(NamedTuple):
    """How many of a network's layers have each part of their structure."""

    named: int
    fed: int
    working: int

    @classmethod
    def of(cls, network: Network, graph: Graph) -> "_Shape":
        """By the links alone. Whether their labels are declared is up to T-TL-REFERENCES."""
        named = set(graph.links(LinkType.LABEL, "name").head.tolist())
        placed = set(graph.links(LinkType.LABEL, "backendId").head.tolist())
        return cls(
            sum(layer.guid in named for layer in network.layers),
            sum(bool(layer.inputs) for layer in network.layers),
            sum(not placed.isdisjoint(layer.workloads.tolist()) for layer in network.layers),
        )

    @property
    def inner_layers(self) -> int:
        """The most inner layers of a chain that it can stand for, or less than 0."""
        return min(self.named - 2, self.fed - 1, self.working)

    def __str__(self) -> str:
        layers = plural(self.named, "named layer")
        return f"one of {layers}, {self.fed} with an input and {self.working} with a workload"


def _structure(trace: TargetTrace, *, large: bool) -> Observations:
    for each, start, stop in _activations(trace):
        sizes = _loaded_during(trace, each.command.sent, each.confirmed or trace.ending.end)
        if not sizes or (max(sizes) > MAX_ORDINARY_LAYERS) != large:
            continue
        wanted = sorted(sizes, reverse=True)
        graph = Graph(trace.stream.timeline, start, stop)
        shapes = [_Shape.of(network, graph) for network in graph.networks]
        got = sorted((shape.inner_layers for shape in shapes), reverse=True)
        message = (
            f"expected activation to report {plural(len(wanted), 'loaded network')} with "
            f"{numbers(wanted)} inner layers, and got {'; '.join(map(str, shapes[:4])) or 'none'}"
        )
        breach = Breach(
            message, start, is_missing=True, is_provoked=large, symptom="T-TL-STRUCTURE"
        )
        if len(got) >= len(wanted) and all(a >= b for a, b in zip(got, wanted, strict=False)):
            yield Held(not large or wanted[0] >= LARGE_NETWORK)
        elif stop and not why_graph_is_unreliable(trace):
            yield breach
        else:
            yield from _expect(trace, breach, each.command.sent)


@rule("T-TL-STRUCTURE")
def structure(trace: TargetTrace) -> Observations:
    yield from _structure(trace, large=False)


@rule("T-TL-STRUCTURE-LARGE")
def large_structure(trace: TargetTrace) -> Observations:
    yield from _structure(trace, large=True)


def _whole_inferences(graph: Graph) -> int:
    """How many inferences came with their start and end, and those of all their workloads."""
    children = graph.links(LinkType.RETENTION, "child")
    unfinished = children.head[~is_in(children.tail, graph.executions.guid)]
    guids = graph.inferences.guid
    return int((is_in(guids, graph.executions.parent) & ~is_in(guids, unfinished)).sum())


def _what_they_lack(graph: Graph, whole: int) -> str:
    declared, timed = len(graph.of_type("inference")), len(graph.inferences.guid)
    lacks = {
        "with no link to a network, no start or no end": declared - timed,
        "with workload executions missing or unfinished": timed - whole,
    }
    return "".join(f", and {count} {what}" for what, count in lacks.items() if count)


def _all_inferences(trace: TargetTrace, enough: int) -> Observations:
    actions = _while(trace, "infer", on=True)
    if run := sum(each.number() for each in actions):
        if (whole := _whole_inferences(trace.graph)) >= run:
            yield Held(run if run >= enough else 0)
        else:
            message = f"expected {plural(run, 'inference')} in the timeline, and {whole} came whole"
            message += _what_they_lack(trace.graph, whole)
            breach = Breach(message, is_provoked=enough > 1, symptom="T-TL-COMPLETE")
            yield from _expect(trace, breach, actions[-1].done or 0)


@rule("T-TL-COMPLETE")
def every_inference(trace: TargetTrace) -> Observations:
    yield from _all_inferences(trace, enough=1)


@rule("T-SLOW-HOST")
def every_inference_despite_a_pause(trace: TargetTrace) -> Observations:
    if (paused := trace.ending.paused) is not None and trace.ending.resumed - paused >= PAUSE:
        yield from _all_inferences(trace, enough=INFERENCES_IN_PAUSE)


@rule("T-TL-DEACTIVATE")
def nothing_while_off(trace: TargetTrace) -> Observations:
    stops = [each.command.sent for each in trace.exchanges if each.command.kind == "deactivate"]
    unseen = [each for each in _while(trace, "infer", on=False) if stops and each.told > stops[0]]
    if not unseen:
        return
    allowed = sum(
        each.number() for each in trace.actions if each.verb == "infer" and each not in unseen
    )
    types = trace.graph.links(LinkType.LABEL, "type")
    reported = trace.graph.of_type("inference")
    if len(reported) > allowed:
        expected = (
            f"expected only the {plural(allowed, 'inference')} that ran while the timeline was on"
        )
        later = types.offset[is_in(types.head, reported)]
        first = later[later >= trace.target.length_at(unseen[0].told)][:1].tolist()
        yield (Breach(f"{expected}, and got {len(reported)}", *first))
    elif reason := unread_messages(trace):
        yield Undecided(reason)
    else:
        asked = [each.command.sent for each in trace.exchanges if each.replies]
        yield Held(sum((each.done or 0) < max(asked) for each in unseen))


@rule("T-TL-UNLOAD")
def ends_of_networks(trace: TargetTrace) -> Observations:
    if actions := _while(trace, "unload", on=True):
        graph = trace.graph
        ended = int(is_in(graph.of_type("network"), graph.ends.entity).sum())
        if ended >= len(actions):
            yield Held(len(actions) if len(actions) >= UNLOADS else 0)
        else:
            message = (
                f"expected the end of {plural(len(actions), 'unloaded network')}, and {ended} came"
            )
            yield from _expect(trace, Breach(message), actions[-1].done or 0)
