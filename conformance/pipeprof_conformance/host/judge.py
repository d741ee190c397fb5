"""Judges a transcript in which we played target to a host."""

from pipeprof_conformance.judging.circumstances import allow_for_circumstances, excuse_stalls
from pipeprof_conformance.judging.evidence import finding_of
from pipeprof_conformance.judging.tally import Judgement
from pipeprof_conformance.judging.transcript import Transcript

from .attribution import HostTrace
from .rules.serving import RULES

__all__ = ["RULES", "HostTrace", "judge_host"]


def judge_host(transcript: Transcript) -> Judgement:
    judgement = Judgement()
    if transcript.connections():
        trace = HostTrace(transcript)
        for id_, check in RULES:
            tally = judgement.tallies[id_]
            for connection in trace.connections:
                known = len(tally.breaches)
                trace.charge(id_, connection, tally)
                check(trace, connection, tally)
                tally.findings += [
                    finding_of(breach, transcript, connection.number, connection.sides())
                    for breach in tally.breaches[known:]
                ]
            findings = dict(zip(tally.breaches, tally.findings, strict=True))
            excuse_stalls(tally, transcript)
            tally.findings = [findings[breach] for breach in tally.breaches]
        if trace.failure and trace.failure.is_link_down:
            judgement.problems.append(trace.failure.doubt)
    allow_for_circumstances(judgement, transcript)
    return judgement
