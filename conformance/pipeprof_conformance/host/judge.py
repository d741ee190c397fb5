"""Runs the rules for hosts over each connection of a transcript."""

from pipeprof_conformance.judging.judgement import Judgement
from pipeprof_conformance.judging.reach import Reach, reach_of
from pipeprof_conformance.judging.transcript import Transcript

from .attribution import attribute, why_link_dropped
from .rules import RULES
from .trace import HostTrace
from .trace.stressors import early_links


def judge(transcript: Transcript) -> Judgement:
    judgement = Judgement(transcript)
    if transcript.connections():
        trace = HostTrace(transcript)
        if symptom := trace.first_symptom:
            judgement.charges += attribute(trace, symptom)
            judgement.problems += filter(None, [why_link_dropped(trace, symptom)])
        early = max(sum(1 for _ in early_links(each, each.commands)) for each in trace.connections)
        judgement.reach = reach_of(trace.connections, Reach(early_links=early))
        judgement.lines_done = trace.printout.kinds
        judgement.lines_refused = trace.printout.kinds_left_out
        for connection in trace.connections:
            for id_, rule in RULES:
                judgement.add(id_, rule(trace, connection), connection)
    judgement.add_unreached_aims()
    return judgement
