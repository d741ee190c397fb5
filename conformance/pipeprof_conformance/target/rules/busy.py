"""Rules that a busy application neither dies of its timeline nor loses any of it.

A target that runs out of room can drop any packet, or die at any moment. The other rules report
that as missing data or a crash, under their own requirements. Here it is charged to T-TL-BUSY too,
and the policy then keeps only that charge.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pipeprof_conformance.judging.judgement import Charge
from pipeprof_conformance.judging.observations import (
    CRASH,
    DATA_LOST,
    Breach,
    Held,
    NotApplicable,
    Observations,
)
from pipeprof_conformance.model.thresholds import (
    BACK_TO_BACK,
    MIN_SURVIVAL_TIME,
    SAMPLES_UNDER_WAY,
    SHARE_REPORTED,
)
from pipeprof_conformance.support.text import quoted, seconds
from pipeprof_conformance.target.trace import TargetTrace
from pipeprof_conformance.target.trace.actions import INFERENCES_RUN
from pipeprof_conformance.target.trace.activations import activations, timeline_during
from pipeprof_conformance.target.trace.pace import (
    back_to_back_runs,
    inferences_counted,
    is_busy,
    timeline_intervals,
    timeline_shows_busy,
)

from .registry import rule

BUSY = "T-TL-BUSY"


def is_overloaded(trace: TargetTrace) -> bool:
    """Whether the timeline of a busy application was on."""
    return is_busy(trace) and bool(timeline_intervals(trace))


def failures_under_load(trace: TargetTrace, charges: Sequence[Charge]) -> Observations:
    """The crash among these charges, or else the first loss, as a breach of T-TL-BUSY."""
    suspects = [each for each in charges if _is_under_load(trace, each)]
    failure = trace.ending.failure
    if failure and (crash := next((e for e in suspects if e.breach.symptom == CRASH), None)):
        message = f"the application is busy, and it {failure.text} once its timeline was on"
        yield replace(crash.breach, message=message, is_provoked=True)
    elif suspects:
        requirement, loss, _ = min(suspects, key=lambda each: bool(each.breach.window))
        yield replace(
            loss,
            message=f"the application is busy, and lost data with its timeline on: {loss.message}",
            is_provoked=True,
            symptom=loss.symptom or requirement,
            times=1,
            kind=DATA_LOST,
        )


def _is_under_load(trace: TargetTrace, charge: Charge) -> bool:
    """Whether a breach is a loss or a crash, and came while the timeline could have caused it."""
    requirement, breach, _ = charge
    if charge.trace is not trace or requirement in (BUSY, "T-SURVIVE", "T-EXIT-PROMPT"):
        return False
    if breach.symptom == CRASH:
        time = trace.ending.failure.time if trace.ending.failure else trace.ending.end
    elif not (breach.window or breach.is_missing):
        return False
    elif requirement.startswith("T-TL-"):
        time = None
    elif breach.window:
        time = breach.window[1]
    else:
        sender = trace.host if breach.sender == "host" else trace.target
        time = sender.time_of(breach.offset or 0)
    since = min((each.told for each in back_to_back_runs(trace)), default=0)
    return time is None or any(
        max(start, since) <= time <= (stop or time) for start, stop in timeline_intervals(trace)
    )


@rule(BUSY)
def busy_application_keeps_its_timeline(trace: TargetTrace) -> Observations:
    if trace.setting.driven:
        for each in (each for each in trace.actions if each.verb == "rush"):
            if each.answer and not each.done:
                reason = f"the adapter answered `{each.line}` with {quoted(each.answer)}"
                yield NotApplicable(reason)
            yield Held(bool(timeline_during(trace, each)) and each.inferences >= BACK_TO_BACK)
    elif is_overloaded(trace) and trace.last_message:
        enough = timeline_intervals(trace)[0][0] + MIN_SURVIVAL_TIME
        is_watched, since = trace.ending.listened_until >= enough, _unreported_since(trace)
        if timeline_shows_busy(trace):
            yield from _check_against_counter(trace)
        if since and (window := trace.waited_since(since)):
            got = (
                f"`{INFERENCES_RUN}` counted on, and none came in {seconds(window[1] - window[0])}"
            )
            message = f"the application is busy, and its timeline messages stopped: {got}"
            yield Breach(message, window=window, is_missing=True, kind=DATA_LOST)
        elif since and is_watched and trace.last_message < enough:
            yield trace.not_yet("inferences were counted that the timeline has yet to report")
        else:
            yield Held(is_watched and timeline_shows_busy(trace))


def _unreported_since(trace: TargetTrace) -> int | None:
    """When the target's counter showed inferences that ran after its last timeline message."""
    turned_on = activations(trace)
    if len(turned_on) != 1 or any(
        each.meant == "deactivate" and each.sent >= turned_on[0].exchange.command.sent
        for each in trace.commands
    ):
        return None
    counted = inferences_counted(trace)
    last = trace.message_packets[-1]
    # The first samples after the last timeline packet can still count inferences that it reported.
    later = counted.offset[(counted.offset > last) & (counted.value > 0)][SAMPLES_UNDER_WAY - 1 :]
    return trace.target.time_of(int(later[0])) if len(later) else None


def _check_against_counter(trace: TargetTrace) -> Observations:
    """Compare the timeline with `Inferences run`: nothing else shows an inference that is lost whole."""
    counted, ends = inferences_counted(trace), trace.graph.ends
    if len(turned_on := activations(trace)) != 1:
        return
    is_inference = np.isin(ends.entity, trace.graph.of_type("inference"))
    times = np.sort(ends.timestamp[is_inference & (ends.offset > turned_on[0].start)])
    if not len(times):
        return
    # Inferences were reported before the first of these samples, and after the last.
    rows = np.flatnonzero((counted.timestamp > times[0]) & (counted.timestamp < times[-1]))
    if len(rows) < SAMPLES_UNDER_WAY:
        return
    expected = int(counted.value[rows[1:]].sum())
    reported = int(np.ptp(np.searchsorted(times, counted.timestamp[rows[[0, -1]]])))
    # A counter needn't be read at the very time of its sample, and reports can be under way.
    under_way = SAMPLES_UNDER_WAY * int(counted.value[rows[1:]].max())
    if reported < SHARE_REPORTED * expected - under_way:
        got = f"`{INFERENCES_RUN}` counted {expected:,} while the timeline has {reported:,}"
        message = f"the application is busy, and lost inferences from its timeline: {got}"
        yield Breach(message, int(counted.offset[rows[-1]]), is_missing=True, kind=DATA_LOST)
