"""Rules that a host keeps serving: busy targets, bad targets, and several at once."""

from pipeprof_conformance.host.trace import HostConnection, HostTrace
from pipeprof_conformance.judging.observations import Breach, Held, NotApplicable, Observations
from pipeprof_conformance.model.thresholds import MORE_THAN_A_SOCKET, TARGETS_AT_ONCE
from pipeprof_conformance.support.text import numbers, seconds

from .registry import rule


@rule("H-DRAIN")
def keeps_reading(trace: HostTrace, connection: HostConnection) -> Observations:
    is_busy = len(connection.target.data) > MORE_THAN_A_SOCKET and connection.stressor("H-DRAIN")
    if is_busy and trace.served_well(connection):
        yield Held()


@rule("H-SURVIVE")
def outlives_a_bad_target(trace: HostTrace, connection: HostConnection) -> Observations:
    successor = trace.next_good(connection)
    if connection.misbehaviour and successor and successor.is_answered and not trace.first_symptom:
        yield Held()


@rule("H-CONCURRENT")
def serves_many_at_once(trace: HostTrace, connection: HostConnection) -> Observations:
    if connection.is_good and connection.is_answered and not trace.first_symptom:
        older = (each for each in trace.open_beside(connection) if each.opened < connection.opened)
        beside = sum(each.closed > connection.host.time_of(0) for each in older)
        if beside + 1 >= TARGETS_AT_ONCE:
            yield Held()
        elif beside:
            yield NotApplicable(f"fewer than {TARGETS_AT_ONCE} targets were connected at once")


@rule("H-SEPARATE")
def keeps_targets_apart(trace: HostTrace, connection: HostConnection) -> Observations:
    if not trace.setting.driven:
        yield NotApplicable("only a --driven host shows what it has read")
    elif (since := trace.shared_uid_sent(connection)) and trace.served_well(connection):
        yield Held(any(item.sent >= since for item in trace.printout.shown(connection)))


@rule("H-SEPARATE")
def selects_no_other_targets_counters(trace: HostTrace, connection: HostConnection) -> Observations:
    """A control is needed, since a host might select these uids whatever any target declared."""
    if trace.setting.relayed or not connection.is_good or connection.may_have_unknown_counters:
        return
    others = trace.open_beside(connection)
    for each in connection.commands:
        uids = connection.undeclared(each.uids, each.arrived)
        if uids and any(not other.undeclared(uids, each.arrived) for other in others):
            yield Breach(
                f"it selected the uids {numbers(sorted(uids))}, which another target had declared",
                each.frame.offset,
                is_provoked=True,
                symptom="H-SELECT-KNOWN",
                kind="another-targets-uids",
            )


@rule("H-CLOSE")
def closes_after_the_target(trace: HostTrace, connection: HostConnection) -> Observations:
    ending = connection.ending
    ours, theirs = ending.our_close, ending.their_close
    if not (ours and ours.writing_only and trace.served_well(connection)):
        return
    # We watch from the end of our stream until either end closes the connection.
    window = (ours.time, next((each.time for each in ending.closes[1:]), ending.end))
    if trace.setting.remote:
        yield NotApplicable("a bridge can close in the host's place, or hold its close back")
    elif (waited := window[1] - window[0]) >= trace.transcript.deadline:
        text = f"it still held the connection {seconds(waited)} after the target's stream had ended"
        yield Breach(text, window=window, kind="connection-held")
    elif theirs:
        yield Held()
