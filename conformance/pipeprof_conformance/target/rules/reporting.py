"""Rules for what the timeline must report, given the commands and what a driven application did."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from pipeprof_conformance.judging.observations import (
    DATA_LOST,
    Breach,
    Held,
    Observation,
    Observations,
    Undecided,
)
from pipeprof_conformance.model.thresholds import (
    HOST_PAUSE,
    INFERENCES_IN_PAUSE,
    LARGE_NETWORK,
    MANY_UNLOADS,
)
from pipeprof_conformance.support.text import numbers, seconds
from pipeprof_conformance.target.stressors import large_loads
from pipeprof_conformance.target.trace import TargetTrace, once_per_trace
from pipeprof_conformance.target.trace.activations import activations, timeline_during
from pipeprof_conformance.target.trace.comparison import Pair, comparison_of
from pipeprof_conformance.target.trace.differences import (
    Difference,
    inferences_with_actions,
    structures_due,
)
from pipeprof_conformance.target.trace.reported import reported_on_activation
from pipeprof_ref.timeline import EVENT_CLASSES, WELL_KNOWN_LABELS, is_in
from pipeprof_ref.wire import LinkType

from .graph import SOUND_LINKS
from .registry import rule
from .timeline import unread_messages


def _missing(trace: TargetTrace, breach: Breach, since: int) -> Observation:
    """Judge a report that was due at `since` and hasn't come. It is lost once the timeline is quiet."""
    if trace.ending.is_clean_exit:
        return replace(breach, is_missing=True)
    if window := trace.waited_since(max(since, trace.last_message if trace.setting.driven else 0)):
        return replace(breach, window=window)
    return trace.not_yet(f"{breach.message} so far")


def _in_time(trace: TargetTrace, what: str, since: int, offset: int, kind: str) -> Held | Breach:
    """Check that a report that was due at `since`, and came at `offset`, wasn't late.

    A late report has the same `kind` of breach as a missing report.
    """
    if not (window := trace.lateness(since, trace.target.time_of(offset))):
        return Held()
    took = f"it took {seconds(window[1] - window[0])}"
    message = f"expected {what} within {seconds(trace.transcript.deadline)}, and {took}"
    return Breach(message, offset, window=window, kind=kind)


@rule("T-TL-ACTIVATE")
def well_known_labels(trace: TargetTrace) -> Observations:
    timeline = trace.stream.timeline
    labels, classes = timeline.labels, timeline.event_classes
    is_well_known = np.array([text in WELL_KNOWN_LABELS for text in timeline.texts], np.bool_)
    for exchange, start, stop in activations(trace):
        end = stop or len(trace.stream.data)
        first, last = trace.message_packets.searchsorted([start, end])
        if exchange.command.meant != "activate" and first >= last:
            continue  # The ack's timeline directory promises nothing unless messages follow it.
        own = labels.take(labels.rows_between(start, end))
        # Backwards, so that the first label with each text stays.
        rows = np.flatnonzero(is_well_known[own.text])[::-1]
        texts = (timeline.texts[number] for number in own.text[rows].tolist())
        sent = dict(zip(texts, own.offset[rows].tolist(), strict=True))
        names = classes.name_guid[classes.rows_between(start, end)]
        missing = [text for text in WELL_KNOWN_LABELS if text not in sent] or [
            f"the event class {text}"
            for text in EVENT_CLASSES
            if not is_in(names, trace.graph.label_guids(text)).any()
        ]
        message = (
            f"expected the well-known labels after activation, and {numbers(missing)} didn't come"
        )
        since = exchange.replies["timeline_directory"].arrived
        if not missing:
            offset = max(sent[text] for text in WELL_KNOWN_LABELS)
            yield _in_time(trace, "the well-known labels", since, offset, "missing-labels")
        elif reason := unread_messages(trace):
            yield Undecided(reason)
        else:
            breach = Breach(message, start, is_missing=True, kind="missing-labels")
            yield breach if stop else _missing(trace, breach, since)


@once_per_trace
def _observations(trace: TargetTrace) -> list[tuple[str, Observation]]:
    """The observations from comparing the timeline with the application's work, with their ids."""
    comparison = comparison_of(trace)
    # A report in the wrong place is also missing from the right place. Count that as one defect.
    misplaced = {each.topic for each in comparison.differences if each.due is None} - {"structure"}
    found: list[tuple[str, Observation]] = []
    for pair in comparison.pairs:
        for each in pair.differences:
            if each.due is None or each.topic not in misplaced:
                # An inference of a large network is a large report too.
                is_large = each.requirement == "T-TL-COMPLETE" and any(large_loads(trace.actions))
                overload = _overload(trace, each.requirement) or "T-TL-STRUCTURE-LARGE" * is_large
                found.append(_charge(trace, each, overload * each.can_be_a_loss))
        for requirement, observation in _reports_that_came(trace, pair):
            overload = _overload(trace, requirement)
            if overload and isinstance(observation, Breach):
                observation = replace(observation, kind=DATA_LOST)
            found.append((overload or requirement, observation))
    found += (_charge(trace, each, "") for each in comparison.extra)
    if comparison.pairs and not any(id_ == "T-TL-ACCURATE" for id_, _ in found):
        found.append(("T-TL-ACCURATE", Held(sum(bool(e.reported) for e in comparison.pairs))))
    return found


def _overload(trace: TargetTrace, requirement: str) -> str:
    """The overload's requirement that is charged in place of `requirement`, or an empty text."""
    if requirement in ("T-TL-STRUCTURE", "T-TL-LOAD") and any(large_loads(trace.actions)):
        return "T-TL-STRUCTURE-LARGE"
    return "T-SLOW-HOST" if requirement == "T-TL-COMPLETE" and trace.ending.resumed else ""


def _charge(trace: TargetTrace, difference: Difference, overload: str) -> tuple[str, Observation]:
    requirement, _, kind, message, offset, due, _ = difference
    # A gap in a network's report looks the same, whether a load or an activation brought it.
    symptom = "T-TL-STRUCTURE" if requirement == "T-TL-LOAD" else requirement
    breach = Breach(
        message,
        offset,
        is_provoked=bool(overload),
        symptom=symptom,
        kind=DATA_LOST if overload else kind,
    )
    # While a report is missing, the networks can have been paired wrongly.
    dues = [each.due for each in comparison_of(trace).differences if each.due is not None]
    observation = _missing(trace, breach, max(dues)) if dues else breach
    if isinstance(observation, Breach):
        observation = observation if due else replace(breach, is_missing=bool(dues))
        if reason := unread_messages(trace):
            observation = Undecided(reason)
    return overload or requirement, observation


def _reports_that_came(trace: TargetTrace, pair: Pair) -> Iterator[tuple[str, Observation]]:
    """The observations about the reports of one network that were due, and came."""
    loaded, reported, differences = pair
    topics = {each.topic for each in differences}
    if not reported or unread_messages(trace):
        return
    for due in structures_due(trace, loaded) if "structure" not in topics else ():
        offset = reported.offset
        if due.activation is not None:
            graph, _ = reported_on_activation(trace)[due.activation]
            members = graph.links(LinkType.RETENTION, "child")
            offset = int(members.offset[members.head == reported.guid].max())
        is_large_enough = due.activation is not None and loaded.load.number() >= LARGE_NETWORK
        if is_large_enough or not _overload(trace, due.requirement):
            what = f"the structure of {loaded}"
            yield due.requirement, _in_time(trace, what, due.since, offset, "missing-network")
    runs = inferences_with_actions(loaded, reported) if topics <= {"end"} else []
    is_slow = any(stop and stop - start >= HOST_PAUSE for start, stop in trace.ending.pauses)
    if not trace.ending.resumed or (is_slow and len(runs) >= INFERENCES_IN_PAUSE):
        for inference, action in runs:
            what, offset = f"inference {inference.guid}", inference.end.offset
            came = _in_time(trace, what, action.done or 0, offset, "missing-inference")
            yield "T-TL-COMPLETE", came
    if loaded.unload and reported.end and timeline_during(trace, loaded.unload):
        since, offset = loaded.unload.done or 0, reported.end.offset
        ended = _in_time(trace, f"the end of {loaded}", since, offset, "missing-end")
        unloads = sum(each.verb == "unload" for each in trace.actions)
        if isinstance(ended, Breach) or unloads >= MANY_UNLOADS:
            yield "T-TL-UNLOAD", ended
    # An inference that ran while off would have come by the time of a later reply.
    asked = max((each.command.sent for each in trace.exchanges if each.replies), default=0)
    stops = [each.sent for each in trace.commands if each.kind == "deactivate"]
    for action in loaded.runs if stops and "inference" not in topics else ():
        is_off = stops[0] < action.told and timeline_during(trace, action) is False
        yield "T-TL-DEACTIVATE", Held(is_off and (action.done or asked) < asked)


_WRONG_GRAPH = (*SOUND_LINKS, "T-TL-CYCLE")
_HOLES = (*_WRONG_GRAPH, "T-TL-REFERENCES", "T-TL-PARTS", "T-TL-ONE-PARENT/no-layer")
_HIDDEN_BY = {
    "T-TL-LOAD": (*_HOLES, "T-TL-ORDER"),  # Wrong connections also put executions out of order.
    "T-TL-STRUCTURE": (*_HOLES, "T-TL-ORDER"),
    "T-TL-COMPLETE": _HOLES,
    "T-TL-UNLOAD": _HOLES,
    "T-TL-DEACTIVATE": _HOLES,
    "T-TL-ACCURATE": _HOLES,
    # Under overload, a lost packet leaves all sorts of holes. Otherwise the hole is the defect.
    "T-TL-STRUCTURE-LARGE": (*_WRONG_GRAPH, "T-TL-ORDER"),
    "T-SLOW-HOST": _WRONG_GRAPH,
}


def _declare(requirement: str, hidden_by: tuple[str, ...]) -> None:
    @rule(requirement, hidden_by=hidden_by)
    def graph_is_what_the_application_did(trace: TargetTrace) -> Observations:
        if reason := comparison_of(trace).unknown:
            yield Undecided(reason)
        yield from (each for id_, each in _observations(trace) if id_ == requirement)


for _requirement, _hidden_by in _HIDDEN_BY.items():
    _declare(_requirement, _hidden_by)
