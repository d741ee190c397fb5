"""What a target does with each of the six commands.

Every handler first checks its packet and the state, and raises if either is wrong. They use only
the service's public interface, so a replacement can do all that they do.
"""

from collections import Counter as Tally
from collections.abc import Iterable
from typing import TYPE_CHECKING, TypeVar

from pipeprof_ref.wire import (
    ActivateTimeline,
    ConnectionAck,
    DeactivateTimeline,
    Packet,
    PacketType,
    PeriodicCounterSelection,
    PerJobCounterSelection,
    RequestCounterDirectory,
    TimelineDirectory,
)

from .errors import WrongPacket
from .handlers import HandlerRegistry
from .lifecycle import State
from .per_job_capture import JobSelection

if TYPE_CHECKING:
    from ..embedding.service import Service

_Command = TypeVar("_Command", bound=Packet)


def standard_handlers() -> HandlerRegistry:
    """Return a new registry with a handler for each of the six specified commands."""
    handlers = HandlerRegistry()
    handlers[PacketType.CONNECTION_ACK] = acknowledge
    handlers[PacketType.REQUEST_COUNTER_DIRECTORY] = send_directories
    handlers[PacketType.PERIODIC_COUNTER_SELECTION] = select_counters
    handlers[PacketType.PER_JOB_COUNTER_SELECTION] = select_per_job_counters
    handlers[PacketType.ACTIVATE_TIMELINE] = activate_timeline
    handlers[PacketType.DEACTIVATE_TIMELINE] = deactivate_timeline
    return handlers


def acknowledge(service: "Service", packet: Packet) -> None:
    """The first ack makes the service active, and is answered with the counter directory."""
    _expect(service, packet, ConnectionAck)
    if service.state is State.ACTIVE:
        return
    service.become_active()
    service.send_counter_directory()
    if service.link.options.timeline_enabled:
        service.timeline.activate(service.link)


def send_directories(service: "Service", packet: Packet) -> None:
    """A request is answered with both directories, even while the timeline is off."""
    _expect(service, packet, RequestCounterDirectory)
    service.send_counter_directory()
    if service.link.options.offer_timeline:
        service.link.send(TimelineDirectory(service.link.options.thread_id_size))


def select_counters(service: "Service", packet: Packet) -> None:
    """A selection replaces the one before. The echo tells the host what it really gets."""
    request = _expect(service, packet, PeriodicCounterSelection)
    link = service.link
    granted = PeriodicCounterSelection(
        period=max(request.period, link.options.min_period) if request.period else 0,
        uids=_granted_uids(service, request.uids),
    )
    if not granted.is_running:
        service.capture.send_last_round(link)
    service.capture.select(granted)
    link.send(granted)


def select_per_job_counters(service: "Service", packet: Packet) -> None:
    """Per-job capture is optional. Without the option, the command is ignored, as Arm NN does.

    A job is sampled on the application's thread, so the echo leaves out the counters that only the
    service's thread may read: a backend's, and those with a `source`.
    """
    request = _expect(service, packet, PerJobCounterSelection)
    link, counters = service.link, service.counters
    if not link.options.per_job_capture:
        return
    readable = (
        uid
        for uid in link.declared_uids.intersection(request.uids)
        if not (service.backends.owner_of(uid) or counters.value(uid).source)
    )
    uids = _granted_uids(service, readable)
    service.timeline.job_selection = None
    link.send(PerJobCounterSelection(request.object_id, uids))
    if uids:
        values = [counters.value(uid) for uid in uids]
        service.timeline.job_selection = JobSelection(link, request.object_id or 0, values)


def activate_timeline(service: "Service", packet: Packet) -> None:
    """Turn the timeline on, if it is offered and off, and declare what later messages need."""
    _expect(service, packet, ActivateTimeline)
    service.timeline.activate(service.link)


def deactivate_timeline(service: "Service", packet: Packet) -> None:
    """Deactivation has no reply."""
    _expect(service, packet, DeactivateTimeline)
    service.timeline.turn_off()


def _granted_uids(service: "Service", requested: Iterable[int]) -> tuple[int, ...]:
    """The uids that are declared. If limits are enforced, the lowest that each set has room for."""
    uids = sorted(service.link.declared_uids.intersection(requested))
    if not service.link.options.enforce_set_limits:
        return tuple(uids)
    limits = {each.uid: each.count for each in service.counters.directory().counter_sets}
    granted, wanted = [], Tally[int]()
    for uid in uids:
        its_set = service.counters.counter(uid).counter_set_uid
        wanted[its_set] += 1
        if not limits.get(its_set) or wanted[its_set] <= limits[its_set]:
            granted.append(uid)
    return tuple(granted)


def _expect(service: "Service", packet: Packet, kind: type[_Command]) -> _Command:
    if not isinstance(packet, kind):
        raise WrongPacket(f"expected {kind.__name__}, and got {type(packet).__name__}")
    service.lifecycle.admit(packet)
    return packet
