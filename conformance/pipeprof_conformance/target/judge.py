"""Runs the rules for targets over each connection of a transcript."""

from collections.abc import Callable, Mapping
from itertools import pairwise

from pipeprof_conformance.judging.judgement import Judgement
from pipeprof_conformance.judging.observations import Undecided
from pipeprof_conformance.judging.reach import Reach, reach_of
from pipeprof_conformance.judging.report import StreamSummary
from pipeprof_conformance.judging.transcript import MILLISECOND, Transcript
from pipeprof_conformance.model.requirements import REQUIREMENTS
from pipeprof_ref.stream import Stream

from .attribution import SURVIVE, attribute, loss_in_a_pause, why_link_dropped, with_deaths_charged
from .description import capabilities_of, metadata_of
from .rules import observe
from .rules.busy import BUSY, failures_under_load, is_overloaded
from .stressors import OVERLOADS, find_stressors
from .trace import TargetTrace
from .trace.actions import LOADS, refusals
from .trace.spans import running_spans


def judge(
    transcript: Transcript,
    progress: Callable[[int], None] | None = None,
    vet: Callable[[Stream], None] | None = None,
    streams: Mapping[int, Stream] | None = None,
) -> Judgement:
    """Run the rules and the attribution on each connection.

    `progress` is told how many of the target's bytes have been decoded.
    `vet` is shown each decoded stream before any rule runs, and may refuse it by raising.
    `streams` are those that are decoded already, by connection.
    """
    judgement = Judgement(transcript)
    for trace in (traces := traces_of(transcript, progress, streams)):
        if vet:
            vet(trace.stream)
        _observe(trace, judgement)
        _describe(trace, judgement)
        judgement.add("T-SLOW-HOST", list(loss_in_a_pause(trace, judgement.charges)), trace)
        if is_overloaded(trace):
            judgement.overloads.append(BUSY)
            judgement.add(BUSY, list(failures_under_load(trace, judgement.charges)), trace)
            # The other aims are left to their cases with the timeline off.
            judgement.aims = tuple(e for e in judgement.aims if e.startswith(("T-TL-", SURVIVE)))
    if transcript.setting.timed and not transcript.setting.relayed:
        judgement.reach = _reach(traces)
    judgement.charges = with_deaths_charged(judgement.charges)
    if not judgement.broken.isdisjoint(OVERLOADS):  # Cases without the overload decide the rest.
        judgement.aims = tuple(each for each in judgement.aims if each in (*OVERLOADS, SURVIVE))
    judgement.add_unreached_aims()
    return judgement


def traces_of(
    transcript: Transcript,
    progress: Callable[[int], None] | None = None,
    streams: Mapping[int, Stream] | None = None,
) -> list[TargetTrace]:
    """A trace of each connection, which knows the others that were open together with it."""
    numbers, known = transcript.connections(), streams or {}
    traces = [TargetTrace(transcript, each, progress, known.get(each)) for each in numbers]
    for before, trace in pairwise(traces):
        ends = (each.ending.closes for each in before.concurrent)
        if any(not closes or closes[0].time > trace.connected.time for closes in ends):
            trace.concurrent = before.concurrent
            trace.concurrent.append(trace)
    for number, trace in enumerate(traces):
        trace.earlier = [each for each in traces[:number] if each not in trace.concurrent]
    return traces


def _observe(trace: TargetTrace, judgement: Judgement) -> None:
    stressors = find_stressors(trace)
    judgement.overloads += [each.requirement for each in stressors if each.requirement in OVERLOADS]
    if trace.alignment is None:
        judgement.problems.append("the target's replies can't be matched with the host's commands")
    elif reason := why_link_dropped(trace, stressors):
        judgement.problems.append(reason)
    for id_, observation in attribute(trace, stressors):
        judgement.add(id_, [observation], trace)
    for id_, observations in observe(trace):
        judgement.add(id_, observations, trace)
        if trace.stream.refusal and REQUIREMENTS[id_].needs == "file":
            judgement.add(id_, [Undecided(trace.why_unread())], trace)


def _reach(traces: list[TargetTrace]) -> Reach:
    done = [action for each in traces[:1] for action in each.actions if action.done]
    periods = (span.period for each in traces for span in running_spans(each))
    own = Reach(
        period_ms=max(periods, default=0) // MILLISECOND,
        execution_ms=max((each.number() for each in done if each.verb == "spend"), default=0),
        commands=max((len(each.commands) for each in traces), default=0),
        networks=sum(each.verb in LOADS for each in done),
    )
    return reach_of(traces, own)


def _describe(trace: TargetTrace, judgement: Judgement) -> None:
    """Add what the report says about the target, besides the verdicts."""
    stream = trace.stream
    judgement.coverage.update(
        (each.row.state, each.command.kind)
        for each in trace.exchanges
        if each.replies or each.confirmed
    )
    judgement.lines_refused.update(each.verb for each in refusals(trace.actions))
    # An adapter may refuse these for a counter that counts by itself, or for one too many.
    judgement.lines_done.update(
        {e.verb for e in trace.actions if e.done} & {"add", "set", "register"}
    )
    if judgement.stream is None:
        judgement.stream = StreamSummary(
            stream.dialect, stream.packet_counts(), stream.timeline.counts()
        )
    if trace.metadata:
        judgement.metadata = judgement.metadata or metadata_of(trace)
        judgement.capabilities.append(capabilities_of(trace))
    if stream.refusal:
        judgement.problems.append(trace.why_unread())
