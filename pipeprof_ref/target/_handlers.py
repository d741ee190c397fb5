"""What a target does with each of the six commands.

Every handler first checks its packet and the state, and raises if either is wrong. They use only
the service's public interface, so a replacement can do all that they do.
"""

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

from ._errors import WrongPacket
from ._lifecycle import State
from ._registry import HandlerRegistry

if TYPE_CHECKING:
    from ._service import Service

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
        uids=tuple(sorted(link.declared_uids.intersection(request.uids))),
    )
    service.capture.select(granted)
    link.send(granted)


def select_per_job_counters(service: "Service", packet: Packet) -> None:
    """Per-job capture is optional. Like Arm NN, this target takes the command and does nothing."""
    _expect(service, packet, PerJobCounterSelection)


def activate_timeline(service: "Service", packet: Packet) -> None:
    """Turn the timeline on, if it is offered and off, and declare what later messages need."""
    _expect(service, packet, ActivateTimeline)
    service.timeline.activate(service.link)


def deactivate_timeline(service: "Service", packet: Packet) -> None:
    """Deactivation has no reply."""
    _expect(service, packet, DeactivateTimeline)
    service.timeline.turn_off()


def _expect(service: "Service", packet: Packet, kind: type[_Command]) -> _Command:
    if not isinstance(packet, kind):
        raise WrongPacket(f"expected {kind.__name__}, and got {type(packet).__name__}")
    service.lifecycle.admit(packet)
    return packet
