"""Judges the targets in a transcript from `watch`.

We didn't choose what the host did, and can try nothing again. So a death is charged only if it
follows closely on something that the host did, and the application may end whenever it likes.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace

import msgspec

from pipeprof_conformance.judging.ending import describe_exit, is_crash
from pipeprof_conformance.judging.judgement import NO_REQUIREMENT, Charge, Judgement
from pipeprof_conformance.judging.observations import CRASH
from pipeprof_conformance.judging.relayed import Delays, split
from pipeprof_conformance.judging.transcript import (
    Blocked,
    Closed,
    Connected,
    Ended,
    Event,
    Exited,
    Gone,
    Transcript,
    Wrote,
)
from pipeprof_conformance.model.thresholds import EXIT_SEEN_WITHIN, WATCHED_TARGET_REACTS_WITHIN
from pipeprof_ref.stream import Stream

from .judge import judge as judge_target
from .rules.busy import BUSY


def judge(transcript: Transcript, vet: Callable[[Stream], None]) -> Iterator[Judgement]:
    """A judgement of each process that connected. `vet` is shown its streams, in their order."""
    made = [each for each in transcript.events if isinstance(each, Connected)]
    processes = split(transcript, {each.connection: each.pids or each.connection for each in made})
    gone = [e for e in transcript.events if isinstance(e, Gone) and e.role == "target"]
    exit_ = next((each for each in transcript.events if isinstance(each, Exited)), None)
    for events in processes.values():
        own: list[Event] = [
            e for e in events if not isinstance(e, Blocked) and not _is_gone(e, "host")
        ]
        # The command's status is that of the last target to end, if the two ended together.
        is_last = gone and gone[-1] in own
        is_its_exit = exit_ and is_last and abs(gone[-1].time - exit_.time) < EXIT_SEEN_WITHIN
        view = _view(transcript, own, exit_ if is_its_exit else None)
        judgement, delays = judge_target(view, vet=vet), Delays(view, "target")
        judgement.charges = [
            delays.mark(_without_stale_stressor(each, view)) for each in judgement.charges
        ]
        judgement.transcript = Transcript(transcript.setting, view.events)
        yield judgement


def _is_gone(event: Event, role: str) -> bool:
    return isinstance(event, Gone) and event.role == role


def _view(transcript: Transcript, events: list[Event], exit_: Exited | None) -> Transcript:
    """One process's events, as if we had been its host."""
    gone = next((each.time for each in events if _is_gone(each, "target")), None)
    first_close = next((each for each in events if isinstance(each, Closed)), None)
    hung_up = first_close.time if first_close and first_close.by == "host" else None
    is_soon_gone = bool(hung_up and gone and gone - hung_up < transcript.deadline)
    end = events[-1].time if gone else transcript.events[-1].time
    if exit_ and (is_crash(exit_.status) or (exit_.status and is_soon_gone)):
        end += 1
        events = [*events, Exited(end, exit_.status)]
    has_pid = any(each.pids for each in events if isinstance(each, Connected))
    # Only after the host's hang-up does it matter that the process is seen to live on.
    is_seen_to_live = bool(has_pid and hung_up and not is_soon_gone)
    setting = msgspec.structs.replace(transcript.setting, watched=is_seen_to_live, bridged=False)
    return Transcript(setting, (*events, Ended(end + 1)))


def _without_stale_stressor(charge: Charge, view: Transcript) -> Charge:
    """The charge, with no requirement if it is for a crash long after the host's last action."""
    requirement, breach, trace = charge
    exit_ = trace.ending.exit
    is_under_load = BUSY in (requirement, breach.stressor)
    if is_under_load or not (breach.symptom == CRASH and breach.is_provoked and exit_):
        return charge
    acts = (e for e in reversed(view.events) if isinstance(e, Wrote | Closed))
    last = next((e for e in acts if (e.sender if isinstance(e, Wrote) else e.by) == "host"), None)
    allowed = (
        view.deadline if isinstance(last, Closed) else view.scaled(WATCHED_TARGET_REACTS_WITHIN)
    )
    if last and exit_.time - last.time <= allowed:
        return charge
    message = f"the target {describe_exit(exit_.status)}, with nothing under way"
    return Charge(NO_REQUIREMENT, replace(breach, message=message, is_provoked=False), trace)
