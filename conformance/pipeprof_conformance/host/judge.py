"""Judges a transcript in which we played target to a host."""

from pipeprof_conformance.judging.circumstances import allow_for_circumstances, excuse_stalls
from pipeprof_conformance.judging.evidence import illustrate
from pipeprof_conformance.judging.tally import Judgement
from pipeprof_conformance.judging.transcript import Transcript

from .attribution import Hearing
from .rules.serving import RULES

__all__ = ["RULES", "Hearing", "judge_host"]


def judge_host(transcript: Transcript) -> Judgement:
    judgement = Judgement()
    if transcript.connections():
        hearing = Hearing(transcript)
        for id_, check in RULES:
            tally = judgement.tallies[id_]
            for visit in hearing.visits:
                known = len(tally.breaches)
                hearing.charge(id_, visit, tally)
                check(hearing, visit, tally)
                tally.findings += [
                    illustrate(breach, transcript, visit.number, visit.sides())
                    for breach in tally.breaches[known:]
                ]
            findings = dict(zip(tally.breaches, tally.findings, strict=True))
            excuse_stalls(tally, transcript)
            tally.findings = [findings[breach] for breach in tally.breaches]
        if hearing.lapse and hearing.lapse.is_link_down:
            judgement.problems.append(hearing.lapse.doubt)
    allow_for_circumstances(judgement, transcript)
    return judgement
