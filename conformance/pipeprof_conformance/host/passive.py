"""Judges a host whose targets we didn't play: from `watch`, or from its capture file.

Nothing can be tried again, and there is no control. A real host also hangs up when its user stops
it. So a hang-up is charged only if it comes in place of the ack, or right after a rare stressor.
"""

from collections.abc import Iterator, Mapping

import msgspec

from pipeprof_conformance.judging.judgement import Charge, Judgement
from pipeprof_conformance.judging.observations import CRASH, Breach, NotApplicable, OtherCause
from pipeprof_conformance.judging.relayed import Delays, split
from pipeprof_conformance.judging.transcript import (
    Blocked,
    Connected,
    Ended,
    Event,
    Gone,
    Transcript,
)
from pipeprof_conformance.model.thresholds import WATCHED_HOST_REACTS_WITHIN
from pipeprof_ref import wire
from pipeprof_ref.stream import Stream

from .rules import RULES
from .trace import HostConnection, HostTrace
from .trace.connection import CONTENT
from .trace.stressors import HostStressor
from .trace.symptoms import Symptom

_RARE_STRESSORS = (
    "H-BYTE-ORDER",
    "H-READ-SPLIT",
    "H-READ-UNKNOWN",
    "H-READ-LARGE",
    "H-META-REPEAT",
    "H-PER-JOB",
    "H-TIMELINE-FURTHER",
)
"""Most sessions have none of these, so a hang-up right after one is hardly chance."""

_NEED_TIMES = {"H-ACK-WAIT", "H-WHOLE-WRITE", "H-DRAIN", "H-CLOSE", "H-SURVIVE", "H-CONCURRENT"}


class _RealTarget(HostConnection):
    @property
    def is_good(self) -> bool:
        """Whether its metadata is valid. If so, it is owed an ack and well-formed commands."""
        return bool(self.metadata) and not (self.metadata[0].offset or self.wrong_metadata)

    @property
    def rubbish_sent(self) -> int | None:
        """When it first sent something that can't be read."""
        stream = self.stream
        offsets = [each.offset for each in (*stream.flaws, stream.refusal) if each]
        offsets += [each.start for each in stream.gaps if each.kind == "garbled"]
        offsets += [0] if self.target.times and not self.is_good else []
        return self.target.time_of(min(offsets)) if offsets else None

    @property
    def is_switched_off(self) -> bool:
        """Whether the host's last command turned profiling off, as it does before it leaves."""
        last = self.commands[-1].packet if self.commands else None
        selections = (wire.PeriodicCounterSelection, wire.PerJobCounterSelection)
        is_empty = isinstance(last, selections) and not last.uids
        return is_empty or isinstance(last, wire.DeactivateTimeline)


def judge(
    transcript: Transcript, streams: Mapping[int, Stream], faults: Mapping[int, int]
) -> Judgement:
    """Judge the host. `streams` has each target's decoded stream, by connection.

    `faults` has the offset at which each target first broke a MUST, if it did.
    """
    setting = msgspec.structs.replace(transcript.setting, role="host", remote=False)
    if setting.timed:
        end = Ended(transcript.events[-1].time + 1)
        events = split(transcript, {number: number for number in streams})
        views = {n: Transcript(setting, (*own, end)) for n, own in events.items()}
    else:
        views = {0: Transcript(setting, _target_first(transcript))}
    connections = [_RealTarget(view, n, stream=streams[n]) for n, view in views.items()]
    own = (e for view in views.values() for e in view.all_of(Blocked))
    trace = HostTrace(Transcript(setting, tuple(own)), list(connections))
    judgement = Judgement(Transcript(setting, ()))
    deaths = [e.time for e in transcript.events if isinstance(e, Gone) and e.role == "host"]
    for connection in connections:
        first = len(judgement.charges)
        symptom = next((each for each in trace.symptoms if each.connection is connection), None)
        fault = faults.get(connection.number)
        if symptom and (charge := _attribute(trace, connection, symptom, fault, deaths)):
            judgement.charges.append(charge)
        for id_, rule in RULES:
            if id_ in _NEED_TIMES and not setting.timed:
                judgement.add(id_, [NotApplicable("files don't show when bytes came")], connection)
            else:
                judgement.add(id_, rule(trace, connection), connection)
        delays = Delays(connection.transcript, "host")
        judgement.charges[first:] = map(delays.mark, judgement.charges[first:])
    judgement.charges += _deaths_after_bad_targets(deaths, connections)
    return judgement


def _target_first(transcript: Transcript) -> tuple[Event, ...]:
    """Two files' events, the target's first: it is kindest to assume that the host had read it all."""
    target = (msgspec.structs.replace(each, time=1) for each in transcript.writes("target", 0))
    host = (msgspec.structs.replace(each, time=2) for each in transcript.writes("host", 0))
    return (Connected(0), *target, *host, Ended(3))


def _attribute(
    trace: HostTrace,
    connection: _RealTarget,
    symptom: Symptom,
    fault: int | None,
    deaths: list[int],
) -> Charge | None:
    """The charge for a connection's first symptom, if there is any."""
    time, text = symptom.time, symptom.text
    deadline = trace.transcript.deadline
    has_died = symptom.is_gone and any(abs(each - time) < deadline for each in deaths)
    text += ", and its process ended" * has_died
    sent = connection.target.length_at(time)
    is_ack_due = not connection.is_answered or connection.host.time_of(0) > time
    other_cause: OtherCause = ""
    cause = _rare_stressor_before(connection, time, is_ack_due=is_ack_due)
    if symptom.requirement == "H-DRAIN":
        cause = connection.lone_header_before(time) or HostStressor(time, "H-DRAIN", "")
        other_cause = "other_end" if connection.rubbish_sent else ""
    elif not connection.is_good:
        return None
    elif is_ack_due and not cause:
        if any(each.opened < connection.opened for each in trace.open_beside(connection)):
            cause = HostStressor(time, "H-CONCURRENT", "a second target connected")
        else:
            cause = HostStressor(time, "H-ACK", "valid metadata" * symptom.is_gone, 0)
    elif not cause:
        cause, other_cause = _first_content_before(connection, time), "finished"
        if not cause and has_died:
            cause = connection.content_before(time)
        if not cause or connection.is_switched_off:
            return None
    may_refuse = symptom.requirement != "H-DRAIN" and cause.requirement != "H-READ-UNKNOWN"
    if may_refuse and fault is not None and fault < sent:
        other_cause = "other_end"
    window = None
    if symptom.since is not None:  # The whole wait counts, since we may have caused some of it.
        answered = connection.host.time_of(0) if connection.is_answered else connection.closed
        window = (symptom.since, answered if symptom.requirement == "H-ACK" else time)
    breach = Breach(
        f"after {cause.text}, the host {text}" if cause.text else f"the host {text}",
        max(sent - 1, 0) if cause.offset is None else cause.offset,
        "target",
        window=window,
        symptom=symptom.requirement or CRASH,
        other_cause=other_cause,
        kind=symptom.kind,
    )
    return Charge(cause.requirement, breach, connection)


def _rare_stressor_before(
    connection: HostConnection, time: int, *, is_ack_due: bool
) -> HostStressor | None:
    since = 0 if is_ack_due else time - connection.transcript.scaled(WATCHED_HOST_REACTS_WITHIN)
    found = [each for each in map(connection.stressor, _RARE_STRESSORS) if each]
    # A late ack is the cause of repeated metadata, and an ack shows that the byte order was read.
    innocent = "H-META-REPEAT" if is_ack_due else "H-BYTE-ORDER"
    recent = (e for e in found if since <= e.time <= time and e.requirement != innocent)
    return max(recent, key=lambda each: each.time, default=None)


def _first_content_before(connection: HostConnection, time: int) -> HostStressor | None:
    """The first packet of a CONTENT type, if it was sent to the host just before `time`."""
    reaction = connection.transcript.scaled(WATCHED_HOST_REACTS_WITHIN)
    since = connection.target.length_at(time - reaction)
    recent = [
        HostStressor(connection.target.time_of(offset), *about, offset)
        for packet_type, about in CONTENT.items()
        for offset in connection.stream.frames.offsets_of(packet_type)[:1].tolist()
        if since <= offset < connection.target.length_at(time)
    ]
    return max(recent, key=lambda each: each.offset or 0, default=None)


def _deaths_after_bad_targets(
    deaths: list[int], connections: list[_RealTarget]
) -> Iterator[Charge]:
    """Each end of a host's process within a deadline of a target's rubbish or abrupt close."""
    for time in deaths:
        for each in reversed(connections):
            what, since = each.misbehaviour, each.rubbish_sent or each.left
            if not what and (close := each.ending.our_close) and close.unread:
                what = "closed with commands unread"
            if what and since and since < time < since + each.transcript.deadline:
                message = f"after a target {what}, the host's process ended"
                yield Charge("H-SURVIVE", Breach(message, symptom=CRASH, kind="crash"), each)
                break
