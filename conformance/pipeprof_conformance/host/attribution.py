"""Says which requirement a host's failure is charged to.

A host that fails shows it in a few ways only: it hangs up, dies, falls silent or prints something
wrong. If that follows a stressor, the stressor's requirement is charged, and the policy then asks
for a control without it. Otherwise the requirement about what it was reading is charged.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import TypeAlias

from pipeprof_conformance.judging.ending import describe_exit
from pipeprof_conformance.judging.judgement import Charge
from pipeprof_conformance.judging.observations import CRASH, Breach
from pipeprof_conformance.judging.transcript import Exited
from pipeprof_conformance.model.thresholds import BUSY_STREAM

from .trace import HostConnection, HostTrace
from .trace.stressors import HostStressor
from .trace.symptoms import Symptom

Suspect: TypeAlias = tuple[HostConnection, HostStressor]
"""A stressor, and the connection that it was on."""


def attribute(trace: HostTrace, symptom: Symptom) -> Iterator[Charge]:
    """The charges for a symptom. A death is never charged to a SHOULD alone."""
    suspects = filter(None, (find(trace, symptom) for find in SUSPECTS))
    connection, cause = next(suspects, (symptom.connection, None))
    is_provoked = cause is not None and cause.requirement != symptom.requirement
    cause = cause or _ordinary_cause(symptom)
    exit_ = _final_exit(trace, symptom)
    text = describe_exit(exit_.status) if exit_ else symptom.text
    is_about = symptom.offset is not None and connection is symptom.connection
    breach = Breach(
        f"after {cause.text}, the host {text}" if cause.text else f"the host {text}",
        symptom.offset if is_about else cause.offset,
        "target",
        window=None if symptom.since is None else (symptom.since, symptom.time),
        is_provoked=is_provoked,
        symptom=symptom.requirement or CRASH,
        stderr=exit_.stderr if exit_ else "",
        kind="crash" if exit_ else symptom.kind,
    )
    has_worked = connection.is_good and len(connection.commands) > 1 and not trace.setting.driven
    if symptom.is_gone and trace.setting.remote:
        # From afar, a host that has gone and a link that has dropped look much alike.
        if exit_ is None or why_link_dropped(trace, symptom):
            breach = replace(breach, other_cause="link")
    elif exit_ and not exit_.status and has_worked:
        breach = replace(breach, other_cause="finished")
    yield (charge := Charge(cause.requirement, breach, connection))
    if exit_ and charge.is_to_a_should:
        yield Charge("H-SURVIVE", breach.beyond(cause.requirement), connection)


def why_link_dropped(trace: HostTrace, symptom: Symptom) -> str:
    """The evidence that a launcher or a bridge has gone for good, in words. Empty if there is none."""
    if not (symptom.is_gone and trace.setting.remote) or _serves_after(trace, symptom):
        return ""
    if not trace.exit:
        return "the link dropped: the connection ended, and no new one was served"
    if trace.exit.status and not trace.connections[-1].ending.link_dropped:
        return ""
    return f"the link dropped: the launcher {describe_exit(trace.exit.status)}\n{trace.exit.stderr}"


def _serves_after(trace: HostTrace, symptom: Symptom) -> bool:
    return any(each.is_answered for each in trace.connections if each.opened > symptom.time)


def _final_exit(trace: HostTrace, symptom: Symptom) -> Exited | None:
    """The host's exit, if the symptom was only the first sign of that."""
    return trace.exit if symptom.is_gone and not _serves_after(trace, symptom) else None


def _earlier(trace: HostTrace, symptom: Symptom) -> list[HostConnection]:
    return [each for each in trace.connections if each.opened < symptom.connection.opened]


def _beside(trace: HostTrace, symptom: Symptom) -> list[HostConnection]:
    return [each for each in trace.open_beside(symptom.connection) if each.opened < symptom.time]


def _suspect_on_this_connection(symptom: Symptom, requirement: str, text: str) -> Suspect:
    return symptom.connection, HostStressor(symptom.time, requirement, text)


def _a_target_that_misbehaved(trace: HostTrace, symptom: Symptom) -> Suspect | None:
    served_beside = [each for each in _beside(trace, symptom) if each.is_answered]
    targets = (symptom.connection, *reversed(_earlier(trace, symptom)), *served_beside)
    if bad := next((each for each in targets if each.misbehaviour), None):
        return bad, HostStressor(symptom.time, "H-SURVIVE", f"a target {bad.misbehaviour}")
    return None


def _a_lone_header(trace: HostTrace, symptom: Symptom) -> Suspect | None:
    lone = symptom.requirement == "H-DRAIN" and symptom.connection.lone_header_before(symptom.time)
    return (symptom.connection, lone) if lone else None


def _a_flood_beside_it(trace: HostTrace, symptom: Symptom) -> Suspect | None:
    if symptom.kind == "stopped-reading" and (since := symptom.since):
        others = (each.target for each in trace.open_beside(symptom.connection))
        if any(
            each.length_at(symptom.time) - each.length_at(since) > BUSY_STREAM for each in others
        ):
            return _suspect_on_this_connection(symptom, "H-DRAIN", "another target began a flood")
    return None


def _a_close_right_behind_data(trace: HostTrace, symptom: Symptom) -> Suspect | None:
    if symptom.kind == "not-printed" and symptom.time > symptom.connection.closed:
        return _suspect_on_this_connection(
            symptom, "H-DRAIN", "a target closed right behind its data"
        )
    return None


def _a_long_gap(trace: HostTrace, symptom: Symptom) -> Suspect | None:
    connection = symptom.connection
    gap = connection.long_gap_before(symptom.time) if symptom.time <= connection.until else None
    if gap and gap.offset and symptom.is_misreading and symptom.offset is not None:
        row_at = connection.stream.frames.row_at
        if row_at(symptom.offset) < row_at(gap.offset):  # It has misread an earlier packet.
            return None
    return (connection, gap) if gap else None


def _a_second_target_left_waiting(trace: HostTrace, symptom: Symptom) -> Suspect | None:
    connection = symptom.connection
    is_refused = symptom.kind == "refusal" and connection.closed >= symptom.time
    is_waiting = _beside(trace, symptom) and not connection.is_answered
    if is_refused or (is_waiting and not connection.stressors):
        return _suspect_on_this_connection(symptom, "H-CONCURRENT", "a second target connected")
    return None


def _another_target(trace: HostTrace, symptom: Symptom) -> Suspect | None:
    connection, shared = symptom.connection, trace.shared_uid_sent(symptom.connection)
    if shared and shared < symptom.time <= connection.closed:
        return _suspect_on_this_connection(symptom, "H-SEPARATE", "two targets used the same uids")
    if _beside(trace, symptom) and not connection.stressors:
        return _suspect_on_this_connection(
            symptom, "H-SEPARATE", "two targets were connected at once"
        )
    return None


def _an_unusual_target_that_left(trace: HostTrace, symptom: Symptom) -> Suspect | None:
    """A death can take its time, and the plain target that came meanwhile is no suspect."""
    is_plain = symptom.connection.is_plain or not symptom.connection.stream.data
    unusual = [each for each in _earlier(trace, symptom) if each.left and not each.is_plain]
    if unusual and is_plain and _final_exit(trace, symptom):
        return unusual[-1], _departure(unusual[-1], symptom.time)
    return None


def _any_target_that_left(trace: HostTrace, symptom: Symptom) -> Suspect | None:
    connection, earlier = symptom.connection, _earlier(trace, symptom)
    if connection.left and connection.left < symptom.time:
        return connection, _departure(connection, symptom.time)
    if connection.is_answered or connection.stressors:
        return None
    is_dead, has_served_many = _final_exit(trace, symptom), trace.setting.earlier_cases
    # A host that has served one target after another has shown that it outlives a departure.
    if earlier and (is_dead or (len(earlier) == 1 and not has_served_many)):
        return earlier[-1], _departure(earlier[-1], symptom.time)
    if is_dead and has_served_many:
        return _suspect_on_this_connection(symptom, "H-SURVIVE", "a target closed its connection")
    return None


def _the_last_stressor(trace: HostTrace, symptom: Symptom) -> Suspect | None:
    connection, time = symptom.connection, symptom.time
    if symptom.offset is not None and symptom.is_misreading:
        frame = connection.stream.frame(connection.stream.frames.row_at(symptom.offset))
        time = connection.target.time_of(frame.end - 1)
    stressors = [each for each in connection.stressors if each.time <= time]
    if symptom.is_misreading:  # The host did read on, so it is at fault over what it read.
        stressors = [each for each in stressors if each.requirement != "H-DRAIN"]
    return (connection, stressors[-1]) if stressors else None


SUSPECTS = (
    _a_target_that_misbehaved,
    _a_lone_header,
    _a_flood_beside_it,
    _a_close_right_behind_data,
    _a_long_gap,
    _a_second_target_left_waiting,
    _another_target,
    _an_unusual_target_that_left,
    _any_target_that_left,
    _the_last_stressor,
)
"""The functions that each look for one cause of a host's failure. The first cause found is charged."""


def _departure(connection: HostConnection, time: int) -> HostStressor:
    """The stressor to blame when the host fails after a target has closed in good order."""
    if connection.is_plain or not connection.is_good:
        return HostStressor(time, "H-SURVIVE", "a target closed its connection")
    cause = connection.stressors[-1] if connection.stressors else connection.content_before(time)
    return cause._replace(text=f"a target that sent {cause.text} had left")


def _ordinary_cause(symptom: Symptom) -> HostStressor:
    """The ordinary packet or event to blame, when no stressor came before the symptom."""
    if symptom.requirement:
        return HostStressor(symptom.time, symptom.requirement, "")
    if not symptom.connection.stream.data:
        return HostStressor(symptom.time, "H-ACK", "a target connected")
    return symptom.connection.content_before(symptom.time)
