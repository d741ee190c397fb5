"""Says which requirement a host's failure is charged to.

A host that fails shows it in a few ways only: it hangs up, dies, falls silent or prints something
wrong. If that follows a stressor, the stressor's requirement is charged, and the policy then asks
for a control without it. Otherwise the requirement about what it was reading is charged.
"""

from dataclasses import replace

from pipeprof_conformance.judging.ending import describe_exit
from pipeprof_conformance.judging.judgement import Charge
from pipeprof_conformance.judging.observations import CRASH, Breach
from pipeprof_conformance.judging.transcript import Exited

from .trace import HostConnection, HostTrace
from .trace.stressors import Stressor
from .trace.symptoms import Symptom


def attribute(trace: HostTrace, symptom: Symptom) -> Charge:
    """The breach that a symptom amounts to."""
    connection, cause = _stressor_before(trace, symptom) or (symptom.connection, None)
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
        kind="crash" if exit_ else symptom.breach_kind,
    )
    has_worked = connection.is_good and len(connection.commands) > 1 and not trace.setting.driven
    if symptom.is_gone and trace.setting.remote:
        # From afar, a host that has gone and a link that has dropped look much alike.
        if exit_ is None or why_link_dropped(trace, symptom):
            breach = replace(breach, other_cause="link")
    elif exit_ and not exit_.status and has_worked:
        breach = replace(breach, other_cause="finished")
    return Charge(cause.requirement, breach, connection)


def why_link_dropped(trace: HostTrace, symptom: Symptom) -> str:
    """What shows that a launcher or a bridge has gone for good, or an empty text."""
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


def _stressor_before(trace: HostTrace, symptom: Symptom) -> tuple[HostConnection, Stressor] | None:
    """The stressor that is the likeliest cause of a symptom, and the connection that it was on."""
    connection, time = symptom.connection, symptom.time
    earlier = [each for each in trace.connections if each.opened < connection.opened]
    beside = [each for each in trace.open_beside(connection) if each.opened < time]
    intruders = [each for each in beside if each.is_answered]
    suspects = (connection, *earlier[::-1], *intruders)
    if bad := next((each for each in suspects if each.misbehaviour), None):
        return bad, Stressor(time, "H-SURVIVE", f"a target {bad.misbehaviour}")
    if symptom.requirement == "H-DRAIN" and (lone := connection.lone_header_before(time)):
        return connection, lone
    shared = trace.shared_uid_sent(connection)
    if shared and shared < time <= connection.closed:
        return connection, Stressor(time, "H-SEPARATE", "two targets used the same uids")
    is_refused_beside = symptom.kind == "refusal" and connection.closed >= time
    if is_refused_beside or (beside and not connection.stressors):
        return connection, Stressor(time, "H-CONCURRENT", "a second target connected")
    if _final_exit(trace, symptom) and (connection.is_plain or not connection.stream.data):
        # A death can take its time, and the plain target that came meanwhile is no suspect.
        unusual = [each for each in earlier if each.left and not each.is_plain]
        if unusual:
            return unusual[-1], _departure(unusual[-1], time)
    if connection.left and connection.left < time:
        return connection, _departure(connection, time)
    if not (connection.is_answered or connection.stressors):
        is_dead = _final_exit(trace, symptom)
        # A host that has served one target after another has shown that it outlives a departure.
        is_first_departure = len(earlier) == 1 and not trace.setting.earlier_cases
        if earlier and (is_dead or is_first_departure):
            return earlier[-1], _departure(earlier[-1], time)
        if is_dead and trace.setting.earlier_cases:
            return connection, Stressor(time, "H-SURVIVE", "a target closed its connection")
    if symptom.offset is not None and symptom.kind == "misreading":
        frame = connection.stream.frame(connection.stream.frames.row_at(symptom.offset))
        time = connection.target.time_of(frame.end - 1)
    stressors = [each for each in connection.stressors if each.time <= time]
    return (connection, stressors[-1]) if stressors else None


def _departure(connection: HostConnection, time: int) -> Stressor:
    """What to blame when the host fails after a target has closed its connection in good order."""
    if connection.is_plain or not connection.is_good:
        return Stressor(time, "H-SURVIVE", "a target closed its connection")
    cause = connection.stressors[-1] if connection.stressors else connection.content_before(time)
    return cause._replace(text=f"a target that sent {cause.text} had left")


def _ordinary_cause(symptom: Symptom) -> Stressor:
    """What the host was busy with, when nothing unusual had been done to it."""
    if symptom.requirement:
        return Stressor(symptom.time, symptom.requirement, "")
    if not symptom.connection.stream.data:
        return Stressor(symptom.time, "H-ACK", "a target connected")
    return symptom.connection.content_before(symptom.time)
