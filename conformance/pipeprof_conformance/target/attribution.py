"""Says which requirement a lost reply or a crash of a target is charged to.

By the behaviour model, every command gets its replies and no command kills the target. If a reply
is lost or the target dies right after a stressor, the stressor's requirement is charged, and the
policy then asks for a control without the stressor. Otherwise the command's own requirement is.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple, TypeAlias

from pipeprof_conformance.judging.ending import UnexpectedEnd, describe_exit, is_crash
from pipeprof_conformance.judging.judgement import NO_REQUIREMENT, Charge
from pipeprof_conformance.judging.observations import (
    CRASH,
    DATA_LOST,
    NO_REPLY,
    Breach,
    Held,
    Observation,
    Observations,
    Undecided,
)
from pipeprof_conformance.judging.trace import ConnectionTrace
from pipeprof_conformance.model.thresholds import ACTION_WITHIN, BURST, MAX_BATCH, MIN_SURVIVAL_TIME
from pipeprof_conformance.support.text import quoted, seconds

from .stressors import (
    OVERLOADS,
    Stressor,
    Stressors,
    earlier_hang_up,
    stressor_survived_at,
    suspect,
)
from .trace import TargetTrace
from .trace.actions import INFERS, LOADS, Action
from .trace.alignment import ECHO, Exchange, Reply, UnsolicitedReply
from .trace.order import answered_out_of_turn

Attributed: TypeAlias = Iterator[tuple[str, Observation]]
"""Observations, each with the requirement that it is about."""


SURVIVE = "T-SURVIVE"
_FATAL_KINDS = ("crash", "application-stuck", "application-fails")

_OVERTAKEN = "the answer to a later command came in its place"

_IGNORED_WHEN = {
    "T-ACK-WAIT": "before the ack",
    "T-ACK-REPEAT": "after the first",
    "T-READ-UNKNOWN": "as no known command",
    "T-TL-ACTIVATE-REPEAT": "while the timeline is on",
}

_REPORTED_UNDER = {
    **dict.fromkeys(LOADS, "T-TL-LOAD"),
    **dict.fromkeys(INFERS, "T-TL-COMPLETE"),
    "unload": "T-TL-UNLOAD",
}

_HELD_BY_A_LATER_REPLY = (
    "T-READ-SPLIT",
    "T-READ-BATCH",
    "T-READ-UNKNOWN",
    "T-READ-MALFORMED",
    "T-READ-LONG",
    "T-ACK-REPEAT",
    "T-SEL-PER-JOB",
    "T-TL-ACTIVATE-REPEAT",
)
_HELD_BY_STAYING_ALIVE = ("T-READ-OVERSIZE", "T-HANGUP", "T-HANGUP-HALF")
_HELD_BY_ITS_OWN_REPLY = ("T-ACK-DIRECTORY", "T-DIR-REQUEST", "T-SEL-ECHO")

JUDGED_HERE = (
    *_HELD_BY_A_LATER_REPLY,
    *_HELD_BY_STAYING_ALIVE,
    *_HELD_BY_ITS_OWN_REPLY,
    "T-READ-BURST",
)


def attribute(trace: TargetTrace, stressors: Stressors) -> Attributed:
    """The observations that follow from the target's replies, and from its survival or death."""
    if trace.alignment is None:
        return
    out_of_turn = answered_out_of_turn(trace)
    yield from _replies(trace, stressors, out_of_turn)
    explained = {reply.offset for reply in out_of_turn.values()}
    for each in trace.alignment.unsolicited:
        if each.reply.offset not in explained:
            yield from _unsolicited(trace, each, stressors)
    if failure := trace.ending.failure:
        yield from _crash(trace, failure, stressors)
    is_link_down = why_link_dropped(trace, stressors)
    for stressor in stressors:
        yield from ((stressor.requirement, each) for each in _survival(trace, stressor))
        if is_link_down and stressor.survived is None:
            yield stressor.requirement, Undecided("the link to the target dropped")


def _may_hang_up(trace: TargetTrace, stressors: Stressors) -> bool:
    """A target may hang up on an oversize header, or on a host that leaves it unread for long."""
    lengths = ((each.stop or trace.ending.end) - each.start for each in trace.ending.pauses)
    return bool(stressors.oversize) or max(lengths, default=0) > trace.transcript.deadline


def why_link_dropped(trace: TargetTrace, stressors: Stressors) -> str:
    """A message if a launcher or a bridge ended the connection, or else an empty text."""
    exit_ = trace.ending.exit
    if (not exit_ and _may_hang_up(trace, stressors)) or not trace.ending.link_dropped:
        return ""
    cause = f": the launcher {describe_exit(exit_.status)}\n{exit_.stderr}" if exit_ else ""
    return f"the link to the target dropped{cause}"


def _replies(
    trace: TargetTrace, stressors: Stressors, out_of_turn: Mapping[int, Reply]
) -> Attributed:
    answered = 0
    for index, each in enumerate(trace.exchanges):
        if reply := out_of_turn.get(index):
            together = each.command.together
            expected = f"expected {together} commands in one write to be answered in order"
            message = f"{expected}, and the answer to {each.command} came out of turn"
            requirement = "T-READ-BURST" if together > MAX_BATCH else "T-READ-BATCH"
            yield requirement, Breach(message, reply.offset, kind="out-of-turn")
            continue
        if not each.missing:
            yield from _check_reply_times(trace, index, answered, stressors)
            for label in each.row.required:
                answered = max(answered, each.replies[label].arrived)
            continue
        stressor = suspect(stressors, index)
        requirement = stressor.requirement if stressor else each.row.requirement
        window = None if each.confirmed else trace.reply_window(each.command)
        owed = "an echo of" if ECHO in each.missing else f"{each.missing[0]} in answer to"
        expected = f"expected {owed} {each.command}"
        if stressor and stressor.text.startswith(str(each.command)):
            expected = f"expected {owed} {stressor.text}"
        elif stressor:
            expected = f"after {stressor.text}, {expected}"
        if not (each.confirmed or window):
            if not trace.ending.failure:
                yield requirement, trace.not_yet(f"{expected}, and the recording ends first")
            return
        if reason := trace.why_unread() or _unfinished_packet(trace):
            yield requirement, Undecided(reason)
        else:
            came = f"none came in {seconds(window[1] - window[0])}" if window else _OVERTAKEN
            breach = Breach(
                f"{expected}, and {came}",
                each.command.frame.offset,
                "host",
                window=window,
                is_missing=True,
                is_provoked=bool(stressor),
                symptom=each.row.requirement,
                kind=_kind_of_loss(stressor),
            )
            yield requirement, breach
            yield from _charge_unless_excused(trace, stressor, breach, each.row.requirement)
        if window:  # The target has gone silent, which says nothing more about later commands.
            return


def _check_reply_times(
    trace: TargetTrace, index: int, answered: int, stressors: Stressors
) -> Attributed:
    """Check that a command's replies came in time. `answered` is when the previous reply came."""
    command, row = trace.exchanges[index].command, trace.exchanges[index].row
    for reply in map(trace.exchanges[index].replies.__getitem__, row.required):
        if command.kind == "malformed":  # It was owed no answer, so none can be late.
            return
        since = max(command.sent, answered, trace.excused_until(reply.arrived))
        if window := trace.lateness(since, reply.arrived):
            # A late reply doesn't show that the stressor just before it was harmless.
            stressor = suspect(stressors, index) or stressor_survived_at(stressors, index)
            expected = f"an answer to {command} within {seconds(trace.transcript.deadline)}"
            message = f"expected {expected}, and it took {seconds(window[1] - window[0])}"
            breach = Breach(
                f"after {stressor.text}, {message}" if stressor else message,
                reply.offset,
                window=window,
                is_provoked=bool(stressor),
                symptom=row.requirement,
                kind=_kind_of_loss(stressor),
            )
            yield stressor.requirement if stressor else row.requirement, breach
            yield from _charge_unless_excused(trace, stressor, breach, row.requirement)
        elif row.requirement in _HELD_BY_ITS_OWN_REPLY:
            yield row.requirement, Held()


def _charge_unless_excused(
    trace: TargetTrace, stressor: Stressor | None, breach: Breach, must: str
) -> Attributed:
    """Charge a lost reply to the command's MUST too, if the stressor's SHOULD excuses only a delay."""
    if stressor and (since := stressor.excused_until) is not None:
        waited_until = breach.window[1] if breach.window else None
        if waited_until is None or waited_until - since >= trace.transcript.deadline:
            yield must, breach.beyond(stressor.requirement)


def _kind_of_loss(stressor: Stressor | None) -> str:
    return DATA_LOST if stressor and stressor.requirement in OVERLOADS else NO_REPLY


def _unfinished_packet(trace: TargetTrace) -> str:
    cut = next((gap for gap in trace.stream.gaps if gap.kind == "cut"), None)
    is_stuck = cut and trace.waited_since(trace.target.time_of(cut.start))
    return f"the packet at byte {cut.start} never ended" if cut and is_stuck else ""


def _unsolicited(
    trace: TargetTrace, unsolicited: UnsolicitedReply, stressors: Stressors
) -> Attributed:
    """Charge a reply that answers nothing to the command that should have been ignored."""
    reply = unsolicited.reply
    if trace.setting.timed and reply.arrived < (trace.acknowledged or reply.arrived + 1):
        return  # The rule for T-ACK-WAIT sees all that comes before the ack.
    if reply.is_changed_directory:
        return
    if reply.packet is None and reply.label.endswith("directory"):
        return  # A rule reports the malformed packet, which may not have been meant as a directory.
    for header in stressors.oversize:
        if reply.label == ECHO and reply.arrived > header.time:
            message = f"expected no answer to {header.text}, and an echo came"
            yield header.requirement, Breach(message, reply.offset, kind="not-ignored")
            return
    exchanges, first = trace.exchanges, unsolicited.after
    # Commands that were held back until the ack are answered behind the ack's own reply.
    only_ack_answered = first and exchanges[first - 1].row.requirement == "T-ACK-DIRECTORY"
    suspects: dict[str, str] = {}
    for index in range(0 if only_ack_answered else first, len(exchanges)):
        each = exchanges[index]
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
            yield requirement, Breach(message, reply.offset, kind="not-ignored")
        else:
            yield requirement, Undecided(f"{message}, perhaps for another command", is_firm=True)
    if not (suspects or reply.label.endswith("directory")):
        message = f"expected one echo for each request, and this {reply.label} answers none"
        requirement = "T-SEL-ECHO" if reply.label == ECHO else "T-SEL-PER-JOB"
        yield requirement, Breach(message, reply.offset, kind="unrequested-echo")


class _Occasion(NamedTuple):
    """What was under way when the target failed, and the requirement that covers that."""

    requirement: str
    text: str


def _unanswered(trace: TargetTrace) -> Exchange | None:
    return next((each for each in trace.exchanges if each.missing and not each.confirmed), None)


def _behind_a_bridge(trace: TargetTrace) -> _Occasion | None:
    """A target can die of losing its bridge, at any moment."""
    occasion = _Occasion(NO_REQUIREMENT, "perhaps because the link to it dropped")
    return occasion if trace.setting.bridged else None


def _during_a_command(trace: TargetTrace) -> _Occasion | None:
    exchange = _unanswered(trace)
    return _Occasion(exchange.row.requirement, f"after {exchange.command}") if exchange else None


def _during_an_adapter_line(trace: TargetTrace) -> _Occasion | None:
    if not (action := trace.unanswered_action):
        return None
    is_reported = trace.exchanges and trace.exchanges[-1].after.timeline
    requirement = _REPORTED_UNDER.get(action.verb) if is_reported else None
    return _Occasion(requirement or NO_REQUIREMENT, f"during `{action.line[:60]}`")


def _at_the_first_samples(trace: TargetTrace) -> _Occasion | None:
    is_capturing = trace.exchanges and trace.exchanges[-1].after.capture
    is_due = is_capturing and not (trace.ending.input_ended or len(trace.stream.captures))
    occasion = _Occasion("T-CAP-COMPLETE", "when its first samples were due")
    return occasion if is_due and trace.ending.exit else None


def _during_exit(trace: TargetTrace) -> _Occasion | None:
    occasion = _Occasion(NO_REQUIREMENT, "when it was told to exit")
    return occasion if trace.ending.input_ended else None


OCCASIONS = (
    _behind_a_bridge,
    _during_a_command,
    _during_an_adapter_line,
    _at_the_first_samples,
    _during_exit,
)
"""If no stressor is suspected, a death or a hang-up is charged to the first occasion that applies."""


def _crash(trace: TargetTrace, failure: UnexpectedEnd, stressors: Stressors) -> Attributed:
    """Charge a death or a hang-up to a suspected stressor, or else to one of the `OCCASIONS`."""
    if not failure.is_death and _may_hang_up(trace, stressors):
        return
    stressor, unanswered = suspect(stressors, len(trace.exchanges)), _unanswered(trace)
    if failure.is_death:
        stressor = stressor or earlier_hang_up(trace)
    occasions = filter(None, (find(trace) for find in OCCASIONS))
    requirement, occasion = next(occasions, (NO_REQUIREMENT, "with nothing under way"))
    if stressor:
        requirement, occasion = stressor.requirement, f"after {stressor.text}"
    elif unanswered and not requirement:
        yield unanswered.row.requirement, Undecided(f"the target {failure.text}, {occasion}")
    if not (requirement or failure.is_death):
        return  # An application may end its profiling at any time.
    breach = Breach(
        f"expected the target to carry on {occasion}, and it {failure.text}"
        if requirement
        else f"the target {failure.text}, {occasion}",
        is_provoked=bool(stressor),
        symptom=CRASH,
        stderr=failure.stderr,
        kind="crash" if failure.is_death else "hang-up",
    )
    yield requirement, breach
    if unanswered and not failure.is_death:
        yield from _charge_unless_excused(trace, stressor, breach, unanswered.row.requirement)


def loss_in_a_pause(trace: TargetTrace, charges: list[Charge]) -> Observations:
    """The first loss among these charges as a breach of T-SLOW-HOST, if we had stopped reading."""
    own = [each for each in charges if each.trace is trace]
    if trace.ending.resumed and not any(each.requirement == "T-SLOW-HOST" for each in own):
        for requirement, loss, _ in [each for each in own if each.breach.is_missing][:1]:
            yield replace(
                loss,
                message=f"after the host paused, {loss.message}",
                is_provoked=True,
                symptom=loss.symptom or requirement,
                kind=DATA_LOST,
            )


def with_deaths_charged(charges: list[Charge]) -> list[Charge]:
    """The charges, with T-SURVIVE charged for an application's death that no other MUST covers."""
    deaths = [each for each in charges if each.breach.kind in _FATAL_KINDS]
    if should := next((each for each in reversed(deaths) if each.is_to_a_should), None):
        return [*charges, Charge(SURVIVE, should.breach.beyond(should.requirement), should.trace)]
    uncovered = [e for e in deaths if e.requirement == NO_REQUIREMENT and _is_involuntary(e.trace)]
    kept = [each for each in charges if each not in uncovered]
    if uncovered and len(uncovered) == len(deaths):
        _, breach, trace = uncovered[0]
        kept.append(Charge(SURVIVE, replace(breach, kind="unprovoked-crash"), trace))
    return kept


def _is_involuntary(trace: ConnectionTrace) -> bool:
    """Whether a death is neither a bridge's doing, nor a program's exit with an error of its own."""
    setting, exit_ = trace.setting, trace.ending.exit
    is_unwilling = setting.driven or bool(exit_ and is_crash(exit_.status))
    return is_unwilling and not (setting.bridged or setting.relayed)


def _survival(trace: TargetTrace, stressor: Stressor) -> Observations:
    """Whether the target was seen to come through a stressor."""
    if stressor.requirement in _HELD_BY_A_LATER_REPLY:
        yield Held(stressor.survived is not None)
    elif stressor.requirement == "T-READ-BURST":
        command = trace.exchanges[stressor.first].command
        burst = trace.exchanges[stressor.first : stressor.first + command.together]
        yield Held(len(burst) >= BURST and not any(each.missing for each in burst))
    elif stressor.requirement in _HELD_BY_STAYING_ALIVE:
        if not trace.setting.watched:  # We can't see its process, so it must connect again.
            yield Held(trace.ending.is_followed)
        elif trace.ending.is_followed:
            yield Held()
        elif stuck := trace.unanswered_action:
            yield from _stuck(trace, stressor, stuck)
        elif failed := _fails_only_afterwards(trace, stressor):
            expected = f"expected the application to run on after {stressor.text}"
            got = f"it answered `{failed.line}` with {quoted(failed.answer, 200)}"
            yield Breach(f"{expected}, and {got}", is_provoked=True, kind="application-fails")
        elif (exit_ := trace.ending.exit) and (exit_.status or not trace.ending.input_ended):
            yield Undecided(f"the program {describe_exit(exit_.status)} soon after {stressor.text}")
        elif trace.ending.end - stressor.time >= trace.transcript.scaled(MIN_SURVIVAL_TIME):
            yield Held()


def _fails_only_afterwards(trace: TargetTrace, stressor: Stressor) -> Action | None:
    """An `infer` that gives an error, on the network that ran well just before the stressor."""
    for before, after in pairwise(trace.actions):
        is_repeat = before.verb == after.verb == "infer" and before.done
        is_across = before.told < stressor.time < after.told
        if is_repeat and is_across and after.answer.startswith("error"):
            return after
    return None


def _stuck(trace: TargetTrace, stressor: Stressor, action: Action) -> Observations:
    """An application that stops answering adapter lines hasn't survived, even if it still runs."""
    start, stop = max(stressor.time, action.told), trace.ending.end
    if trace.ending.exit or stop - start < trace.transcript.scaled(ACTION_WITHIN):
        yield Undecided(f"the adapter didn't get to answer `{action.line}`")
    else:
        got = f"it didn't answer `{action.line}` in {seconds(stop - start)}"
        message = f"expected the application to run on after {stressor.text}, and {got}"
        yield Breach(
            message,
            window=(start, stop),
            is_provoked=True,
            symptom="T-TL-COMPLETE",
            kind="application-stuck",
        )
