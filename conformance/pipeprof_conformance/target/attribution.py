"""Holds a target to the behaviour model: every command gets its replies, and none kills it.

Which requirement a lost reply or a crash violates depends on what was done to the target just
before, so the requirements about replies and survival are all judged here.
"""

from collections.abc import Mapping

from pipeprof_conformance.judging.describe import seconds
from pipeprof_conformance.judging.ending import UnexpectedEnd, describe_exit
from pipeprof_conformance.judging.tally import Breach, Tally
from pipeprof_conformance.judging.transcript import MILLISECOND

from .stressors import MAX_BATCH, Stressor, suspect
from .trace import TargetTrace
from .trace.alignment import ECHO, Reply, UnsolicitedReply
from .trace.order import answered_out_of_turn

WATCH = 900 * MILLISECOND
"""How long a target must be seen alive after something that no reply can follow."""

BURST = 200

_OVERTAKEN = "the answer to a later command came in its place"

_IGNORED_WHEN = {
    "T-ACK-WAIT": "before the ack",
    "T-ACK-REPEAT": "after the first",
    "T-TL-ACTIVATE-REPEAT": "while the timeline is on",
}

_SHOWN_BY_A_REPLY = (
    "T-READ-SPLIT",
    "T-READ-BATCH",
    "T-READ-UNKNOWN",
    "T-READ-MALFORMED",
    "T-ACK-REPEAT",
    "T-SEL-PER-JOB",
    "T-TL-ACTIVATE-REPEAT",
)
_SHOWN_BY_LIVING = ("T-READ-OVERSIZE", "T-HANGUP", "T-HANGUP-HALF")
_SHOWN_BY_ITS_REPLY = ("T-ACK-DIRECTORY", "T-DIR-REQUEST", "T-SEL-ECHO")

JUDGED_HERE = (*_SHOWN_BY_A_REPLY, *_SHOWN_BY_LIVING, *_SHOWN_BY_ITS_REPLY, "T-READ-BURST")


def judge_obligations(
    trace: TargetTrace, stressors: list[Stressor], tallies: Mapping[str, Tally]
) -> list[str]:
    """Returns what went wrong without any one requirement to blame."""
    if trace.alignment is None:
        return ["the target's replies can't be matched with the host's commands"]
    out_of_turn = answered_out_of_turn(trace)
    _judge_replies(trace, stressors, out_of_turn, tallies)
    explained = {reply.offset for reply in out_of_turn.values()}
    for unsolicited in trace.alignment.unsolicited:
        if unsolicited.reply.offset not in explained:
            _judge_stray(trace, unsolicited, tallies)
    failure = trace.ending.failure
    is_blamed = not failure or _blame(trace, failure, stressors, tallies)
    for stressor in stressors:
        _credit(trace, stressor, tallies[stressor.requirement])
    may_hang_up = not trace.ending.exit and any(
        h.requirement == "T-READ-OVERSIZE" for h in stressors
    )
    if trace.ending.link_dropped and not may_hang_up:
        exit_ = trace.ending.exit
        cause = f": the launcher {describe_exit(exit_.status)}\n{exit_.stderr}" if exit_ else ""
        for stressor in stressors:
            if stressor.survived is None:
                tallies[stressor.requirement].unsure("the link to the target dropped")
        return [f"the link to the target dropped{cause}"]
    if failure and failure.is_death and not is_blamed:
        cause = (
            ", perhaps because the link to it dropped"
            if trace.setting.bridged
            else ", with nothing under way"
        )
        return [f"the target {failure.text}{cause}\n{failure.stderr}"]
    return []


def _judge_replies(
    trace: TargetTrace,
    stressors: list[Stressor],
    out_of_turn: Mapping[int, Reply],
    tallies: Mapping[str, Tally],
) -> None:
    for index, each in enumerate(trace.exchanges):
        if reply := out_of_turn.get(index):
            together = each.command.together
            expected = f"expected {together} commands in one write to be answered in order"
            message = f"{expected}, and the answer to {each.command} came out of turn"
            tally = tallies["T-READ-BURST" if together > MAX_BATCH else "T-READ-BATCH"]
            tally.broken(Breach(message, reply.offset))
            continue
        if not each.missing:
            if each.row.required and each.row.requirement in _SHOWN_BY_ITS_REPLY:
                tallies[each.row.requirement].held()
            continue
        stressor = suspect(stressors, index)
        tally = tallies[stressor.requirement if stressor else each.row.requirement]
        window = None if each.confirmed else trace.reply_window(each.command)
        owed = "an echo of" if ECHO in each.missing else f"{each.missing[0]} in answer to"
        expected = f"expected {owed} {each.command}"
        if stressor and stressor.text.startswith(str(each.command)):
            expected = f"expected {owed} {stressor.text}"
        elif stressor:
            expected = f"after {stressor.text}, {expected}"
        if not (each.confirmed or window):
            if not trace.ending.failure:
                tally.waiting(f"{expected}, and the recording ends first")
            return
        if why_unread := trace.why_unread() or _unfinished_packet(trace):
            tally.unsure(why_unread)
        else:
            came = f"none came in {seconds(window[1] - window[0])}" if window else _OVERTAKEN
            tally.broken(
                Breach(f"{expected}, and {came}", each.command.frame.offset, "host", window=window)
            )
        if window:  # The target has gone silent, which says nothing more about later commands.
            return


def _unfinished_packet(trace: TargetTrace) -> str:
    cut = next((gap for gap in trace.stream.gaps if gap.kind == "cut"), None)
    is_stuck = cut and trace.waited_since(trace.target.time_of(cut.start))
    return f"the packet at byte {cut.start} never ended" if cut and is_stuck else ""


def _judge_stray(
    trace: TargetTrace, unsolicited: UnsolicitedReply, tallies: Mapping[str, Tally]
) -> None:
    reply = unsolicited.reply
    if trace.setting.timed and reply.arrived < (trace.acknowledged or reply.arrived + 1):
        return  # The rule for T-ACK-WAIT sees all that comes before the ack.
    if reply.is_news:
        return
    if reply.packet is None and reply.label.endswith("directory"):
        return  # It is blamed for its form, and may not have been meant as a directory at all.
    exchanges = trace.exchanges
    # Commands that were held back until the ack are answered behind the ack's own reply.
    only_ack_answered = (
        unsolicited.after and exchanges[unsolicited.after - 1].row.requirement == "T-ACK-DIRECTORY"
    )
    suspects: dict[str, str] = {}
    for each in exchanges[0 if only_ack_answered else unsolicited.after :]:
        if each.command.sent > reply.arrived:
            break
        if reply.label in each.row.forbidden:
            when = _IGNORED_WHEN.get(each.row.requirement, "here")
            message = f"expected {each.command} to be ignored {when}, and {reply.label} came"
            suspects.setdefault(each.row.requirement, message)
        if any(later.offset > reply.offset for later in each.replies.values()):
            break
    for requirement, message in suspects.items():
        if len(suspects) == 1:
            tallies[requirement].broken(Breach(message, reply.offset))
        else:
            tallies[requirement].unsure(f"{message}, perhaps for another command", firmly=True)
    if not (suspects or reply.label.endswith("directory")):
        message = f"expected one echo for each request, and this {reply.label} answers none"
        tally = tallies["T-SEL-ECHO" if reply.label == ECHO else "T-SEL-PER-JOB"]
        tally.broken(Breach(message, reply.offset))


def _blame(
    trace: TargetTrace,
    failure: UnexpectedEnd,
    stressors: list[Stressor],
    tallies: Mapping[str, Tally],
) -> bool:
    """Charge a death or a hang-up to what was under way. Returns whether anything was."""
    unanswered = next(
        (each for each in trace.exchanges if each.missing and not each.confirmed), None
    )
    busy = next((each for each in trace.actions if each.answered is None), None)
    if stressor := suspect(stressors, len(trace.exchanges)):
        requirement, occasion = stressor.requirement, f"after {stressor.text}"
        if requirement == "T-READ-OVERSIZE" and not failure.is_death:
            return True
    elif trace.setting.bridged:  # A target can die of losing its bridge, at any moment.
        if unanswered:
            tallies[unanswered.row.requirement].unsure(
                f"the target {failure.text}, or its link dropped"
            )
        return False
    elif unanswered:
        requirement, occasion = unanswered.row.requirement, f"after {unanswered.command}"
    elif busy and trace.exchanges and trace.exchanges[-1].after.timeline:
        requirement = "T-TL-UNLOAD" if busy.verb == "unload" else "T-TL-COMPLETE"
        occasion = f"during `{busy.line}`"
    elif failure.is_death and trace.exchanges and trace.exchanges[-1].after.capture and not busy:
        if trace.ending.input_ended or len(trace.stream.captures):
            return False
        requirement, occasion = "T-CAP-COMPLETE", "when its first samples were due"
    else:
        return False
    message = f"expected the target to carry on {occasion}, and it {failure.text}"
    # An application may end its profiling, and a bridge may drop, at any time. So those must recur.
    window = (
        None
        if failure.is_death and not trace.setting.bridged
        else (trace.connected.time, failure.time)
    )
    tallies[requirement].broken(Breach(message, window=window, stderr=failure.stderr))
    return True


def _credit(trace: TargetTrace, stressor: Stressor, tally: Tally) -> None:
    """Count a hazard that the target was seen to come through."""
    if tally.violations:
        return
    if stressor.requirement in _SHOWN_BY_A_REPLY:
        tally.held(stressor.survived is not None)
    elif stressor.requirement == "T-READ-BURST":
        command = trace.exchanges[stressor.first].command
        burst = trace.exchanges[stressor.first : stressor.first + command.together]
        tally.held(len(burst) >= BURST and not any(each.missing for each in burst))
    elif stressor.requirement in _SHOWN_BY_LIVING:
        if not trace.setting.watched:  # Only by connecting again can it show that it lives.
            tally.held(trace.connected.connection < trace.transcript.connections()[-1])
        elif exit_ := trace.ending.exit:
            tally.unsure(
                f"the program exited with status {exit_.status} soon after {stressor.text}"
            )
        elif trace.ending.end - stressor.time >= trace.transcript.scaled(WATCH):
            tally.held()
