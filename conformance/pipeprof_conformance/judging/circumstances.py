"""Tempers what the rules found by how the transcript came about."""

from .describe import seconds
from .tally import Judgement, Tally
from .transcript import Ended, Stalled, Transcript

MASKED_BY_A_BRIDGE = {
    "T-READ-SPLIT": "a bridge can join split writes",
    "T-HANGUP-HALF": "a bridge can hide a half-close",
    "T-SLOW-HOST": "a bridge's buffers can hide the pause",
    "H-READ-SPLIT": "a bridge can join split writes",
    "H-WHOLE-WRITE": "a bridge can join split writes",
    "H-DRAIN": "a bridge's buffers can hide that the host stopped reading",
}


def excuse_stalls(tally: Tally, transcript: Transcript) -> None:
    """Withdraw the breaches that rest on a time for much of which the machine didn't run."""
    stalls = [event for event in transcript.events if isinstance(event, Stalled)]
    is_excused = False
    for breach in list(tally.breaches):
        start, stop = breach.window or (0, 0)
        lost = sum(max(min(stop, e.time) - max(start, e.time - e.duration), 0) for e in stalls)
        if lost * 5 > stop - start:
            tally.breaches.remove(breach)
            tally.violations -= 1
            is_excused = True
            tally.unsure(f"the machine stalled for {seconds(lost)}", firmly=True)
    if tally.violations and not tally.breaches:
        tally.violations = 0
    tally.stalled = is_excused and not tally.violations


def allow_for_circumstances(judgement: Judgement, transcript: Transcript) -> None:
    """Show nothing as held that a bridge can have masked, or that a case didn't get to."""
    setting, last = transcript.setting, transcript.events[-1] if transcript.events else None
    for id_ in setting.aims:
        tally = judgement.tallies[id_]
        if isinstance(last, Ended) and last.abandoned and not tally.applied:
            if last.unsupported:
                tally.note = last.abandoned
            else:
                tally.unsure(f"in case {setting.case}, {last.abandoned}")
        tally.is_firm |= bool(tally.doubt)
    if setting.bridged:
        for id_, reason in MASKED_BY_A_BRIDGE.items():
            if judgement.tallies[id_].verdict == "held":
                judgement.tallies[id_] = Tally(note=reason)
