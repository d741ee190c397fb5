"""Faults in how selections are answered and obeyed."""

from dataclasses import replace

from pipeprof_conformance.target.reference import SimulatedBackend
from pipeprof_ref.target import Service
from pipeprof_ref.transport import ConnectionWrapper, earliest
from pipeprof_ref.wire import Packet, PacketType, RawPacket

from .edits import Selection, change_grant, change_selection, on_selection
from .parts import Parts, bytes_of
from .registry import fault


@fault("T-SEL-ECHO")
def no_echo(parts: Parts) -> None:
    """Obeys selections, and echoes none."""
    parts.rewrite(Selection, lambda echo: [])


@fault("T-SEL-ECHO")
def no_echo_of_empty_selection(parts: Parts) -> None:
    """Obeys a selection with an empty body, and doesn't echo it."""

    def obey(service: Service, request: Selection, granted: Selection) -> None:
        service.capture.select(granted)
        if request.period is not None:
            service.link.send(granted)

    on_selection(parts, obey)


@fault("T-SEL-ECHO")
def echoes_twice(parts: Parts) -> None:
    """Echoes each selection twice."""
    parts.rewrite(Selection, lambda echo: [echo, echo])


@fault("T-SEL-ECHO")
def padded_echo(parts: Parts) -> None:
    """Ends the body of each echo with one more byte."""
    parts.filters[PacketType.PERIODIC_COUNTER_SELECTION] = lambda f: bytes_of(f, f.body + b"\0")


@fault("T-SEL-FILTER")
def drops_backend_uids(parts: Parts) -> None:
    """Leaves its backends' counters out of every selection."""

    def own_only(request: Selection, granted: Selection) -> Selection:
        owner_of = parts.service.backends.owner_of
        return replace(granted, uids=tuple(uid for uid in granted.uids if not owner_of(uid)))

    change_grant(parts, own_only)


@fault("T-SEL-FILTER")
def no_limit_taken_as_no_room(parts: Parts) -> None:
    """Declares a counter set with the count 0, which is no limit, and grants none of its counters."""
    parts.backend = lambda: SimulatedBackend(limit=0)
    drops_backend_uids(parts)


@fault("T-SEL-FILTER T-CAP-COMPLETE")
def echoes_unknown_uids(parts: Parts) -> None:
    """Echoes uids that it doesn't have, and so never samples them."""
    change_selection(
        parts, echo=lambda request, granted: replace(granted, uids=tuple(sorted({*request.uids})))
    )


@fault("T-SEL-PERIOD")
def period_in_whole_milliseconds(parts: Parts) -> None:
    """Rounds the period down to whole milliseconds."""
    change_grant(parts, lambda _, old: replace(old, period=(old.period or 0) // 1000 * 1000))


@fault("T-SEL-PERIOD")
def period_0_raised(parts: Parts) -> None:
    """Raises period 0 to its floor, like any other short period."""
    change_grant(parts, lambda _, old: replace(old, period=old.period or parts.options.min_period))


@fault("T-CAP-RATE")
def floor_not_echoed(parts: Parts) -> None:
    """Echoes any period, and samples at most five times a second."""
    change_selection(
        parts, sample=lambda _, old: replace(old, period=old.period and max(old.period, 200_000))
    )


def _with_duplicates(request: Selection, granted: Selection) -> Selection:
    return replace(granted, uids=tuple(sorted(uid for uid in request.uids if uid in granted.uids)))


@fault("T-SEL-DISTINCT")
def keeps_duplicates(parts: Parts) -> None:
    """Echoes and samples a uid as often as it was requested, as Arm NN does."""
    change_grant(parts, _with_duplicates)


@fault("T-SEL-DISTINCT")
def samples_duplicates(parts: Parts) -> None:
    """Echoes a uid once, and samples it as often as it was requested."""
    change_selection(parts, sample=_with_duplicates)


@fault("T-SEL-STOP")
def never_stops(parts: Parts) -> None:
    """Echoes a selection that stops capture, and samples on."""
    change_selection(
        parts, sample=lambda _, new: new if new.is_running else parts.service.selection
    )


@fault("T-SEL-STOP")
def period_0_samples_on(parts: Parts) -> None:
    """Stops capture only when no uid is selected, and samples on at period 0."""
    change_selection(
        parts,
        sample=lambda _, new: parts.service.selection if new.uids and not new.period else new,
    )


@fault("T-SEL-PROMPT")
def sleeps_through_period(parts: Parts) -> None:
    """Reads commands only between the periods of capture."""

    class Sleeping(ConnectionWrapper):
        unread = b""

        def receive(self) -> bytes:
            self.unread += self.inner.receive()
            if parts.clock() < (parts.service.capture.deadline or 0):
                return b""
            data, self.unread = self.unread, b""
            return data

        def deadline(self) -> int | None:
            is_free = self.unread and parts.service.capture.deadline is None
            return earliest(parts.clock() if is_free else None, self.inner.deadline())

    parts.wrap(Sleeping)


@fault("T-SEL-PER-JOB")
def aborts_on_per_job(parts: Parts) -> None:
    """Aborts at a per-job selection, even at the empty one that gatord sends."""
    parts.handlers[PacketType.PER_JOB_COUNTER_SELECTION] = lambda service, packet: parts.crash()


@fault("T-SEL-PER-JOB")
def short_per_job_echo(parts: Parts) -> None:
    """Answers a per-job selection with four bytes, like a periodic one."""

    def answer(service: Service, packet: Packet) -> None:
        service.admit(packet)
        service.link.send(RawPacket(0, PacketType.PER_JOB_COUNTER_SELECTION.packet_id, bytes(4)))

    parts.handlers[PacketType.PER_JOB_COUNTER_SELECTION] = answer
