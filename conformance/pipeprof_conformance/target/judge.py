"""Runs the rules for targets over each connection of a transcript."""

from collections import defaultdict
from collections.abc import Callable

from pipeprof_conformance.judging.circumstances import allow_for_circumstances, excuse_stalls
from pipeprof_conformance.judging.evidence import finding_of
from pipeprof_conformance.judging.report import StreamSummary
from pipeprof_conformance.judging.tally import Judgement, Tally
from pipeprof_conformance.judging.transcript import Transcript
from pipeprof_conformance.model.requirements import REQUIREMENTS
from pipeprof_ref.stream import read_stream

from .attribution import judge_obligations
from .rules import RULES
from .stressors import OVERLOADS, find_stressors
from .trace import TargetTrace


def is_beyond_old_dialects(requirement: str) -> bool:
    """Whether it is about something that the old dialects do differently."""
    others = ("T-META-LAYOUT", "T-META-TABLE", "T-DIR-LAYOUT", "T-CAP-DELTA", "T-SLOW-HOST")
    return requirement.startswith("T-TL-") or requirement in others


def judge_target(transcript: Transcript, progress: Callable[[int], None] | None) -> Judgement:
    judgement = Judgement()
    for connection in transcript.connections():
        trace = TargetTrace(transcript, connection, progress)
        for id_, tally in _judge_connection(trace, judgement).items():
            excuse_stalls(tally, transcript)
            if tally.breaches:
                host = read_stream(trace.host.data, trace.stream.byte_order)
                sides = [(trace.target, trace.stream), (trace.host, host)]
                tally.findings = [
                    finding_of(b, transcript, connection, sides) for b in tally.breaches
                ]
            judgement.tallies[id_].add(tally)
        stream = trace.stream
        if judgement.stream is None:
            judgement.stream = StreamSummary(
                stream.dialect, stream.packet_counts(), stream.timeline.counts()
            )
        if trace.metadata:
            judgement.software = trace.metadata[0].packet.software_version or ""
        if stream.refusal:
            judgement.problems.append(trace.why_unread())
    allow_for_circumstances(judgement, transcript)
    return judgement


def _judge_connection(trace: TargetTrace, judgement: Judgement) -> dict[str, Tally]:
    tallies: defaultdict[str, Tally] = defaultdict(Tally)
    stressors = find_stressors(trace)
    judgement.problems += judge_obligations(trace, stressors, tallies)
    for id_, check in RULES:
        is_judgeable = trace.setting.driven or REQUIREMENTS[id_].needs != "driven"
        if is_judgeable and not (trace.is_old and is_beyond_old_dialects(id_)):
            check(trace, tallies[id_])
    for id_, tally in tallies.items():
        if trace.stream.refusal and REQUIREMENTS[id_].needs == "file":
            tally.unsure(trace.why_unread())
        if not trace.ending.is_open and tally.open_question:
            tally.note = tally.note or tally.open_question
            tally.open_question = ""
    judgement.coverage.update(
        (each.row.state, each.command.kind)
        for each in trace.exchanges
        if each.replies or each.confirmed
    )
    if overload := next((h.requirement for h in stressors if h.requirement in OVERLOADS), None):
        return {overload: tallies[overload]}
    return {
        id_: tally
        for id_, tally in tallies.items()
        if not (trace.is_old and is_beyond_old_dialects(id_))
    }
