"""Rules that the application stays alive, and exits when it is told to."""

from pipeprof_conformance.judging.observations import (
    Breach,
    Held,
    NotApplicable,
    Observations,
    Undecided,
)
from pipeprof_conformance.model.thresholds import ACTION_WITHIN, LATEST_EXIT, PROMPT_EXIT
from pipeprof_conformance.support.text import seconds
from pipeprof_conformance.target.trace import TargetTrace
from pipeprof_conformance.target.trace.spans import spans

from .registry import rule


def _late_exit(trace: TargetTrace, limit: int, kind: str) -> Breach | None:
    told, exit_ = trace.ending.input_ended, trace.ending.exit
    stop = exit_.time if exit_ else trace.ending.end
    if told is None or trace.ending.link_dropped or trace.ending.is_followed:
        return None
    told = max(told, trace.ending.resumed, *(each.answered or 0 for each in trace.actions))
    if stop - told <= limit:
        return None
    if trace.acknowledged is None and not trace.ending.our_close:
        return None  # It may be waiting for the ack that we owe.
    got = "it took" if exit_ else "it was still running after"
    message = f"expected an exit within {seconds(limit)}, and {got} {seconds(stop - told)}"
    return Breach(message, window=(told, stop), kind=kind)


def _unanswered_line(trace: TargetTrace) -> Undecided | None:
    """An adapter that is still at work hasn't read the end of its input."""
    action = trace.unanswered_action
    line = action.line[:60] if action else ""
    return Undecided(f"the adapter didn't get to answer `{line}`") if line else None


def _stuck(trace: TargetTrace) -> Breach | None:
    """An adapter that is past its deadline for a line, and reports no work either, has hung."""
    if not (action := trace.unanswered_action) or trace.ending.exit:
        return None
    start, stop = max(action.told, trace.last_message, trace.ending.resumed), trace.ending.end
    if stop - start < trace.transcript.scaled(ACTION_WITHIN):
        return None
    got = f"it neither answered `{action.line[:60]}` nor exited in {seconds(stop - start)}"
    return Breach(
        f"expected the application to run on, and {got}", window=(start, stop), kind="no-exit"
    )


@rule("T-EXIT-PROMPT")
def prompt_exit(trace: TargetTrace) -> Observations:
    limit, exit_ = trace.transcript.scaled(PROMPT_EXIT), trace.ending.exit
    if late := _late_exit(trace, limit, "late-exit"):
        yield _unanswered_line(trace) or late
    elif trace.ending.input_ended and exit_ and not exit_.status:
        # Only a period that outlasts the limit shows that the target doesn't wait it out.
        yield Held(spans(trace)[-1].period > limit or not trace.counters)


@rule("T-SURVIVE")
def lives_until_told_to_exit(trace: TargetTrace) -> Observations:
    """A crash is left to attribution, which knows whether another MUST covers it."""
    ending, scaled = trace.ending, trace.transcript.scaled
    has_died = ending.failure and ending.failure.is_death
    if not trace.setting.timed or ending.link_dropped or has_died:
        return
    if not trace.setting.watched:
        yield NotApplicable("only a program that we started can be seen to die")
        return
    # A target that waits out its period still needs a moment to exit afterwards.
    period = max(span.period for span in spans(trace))
    limit = max(scaled(LATEST_EXIT), period + scaled(PROMPT_EXIT))
    if late := _late_exit(trace, limit, "no-exit"):
        if not ending.is_left_unread:
            yield _stuck(trace) or _unanswered_line(trace) or late
    elif ending.input_ended and trace.acknowledged:
        yield Held(bool(ending.exit))
    else:
        yield Held(bool(ending.input_ended or (trace.commands and not ending.exit)))
