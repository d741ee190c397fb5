"""What a target does with each of the six commands.

Each reply is queued by the handler itself, so replies come in the order of their commands.
"""

from typing import TypeVar

from pipeprof_ref import wire
from pipeprof_ref.wire import Packet, PacketType

from .handlers import HandlerRegistry
from .lifecycle import State
from .per_job_capture import JobSelection
from .selection_and_capture import granted_period, granted_uids
from .target import Target

_Command = TypeVar("_Command", bound=Packet)


def acknowledge(target: Target, packet: Packet) -> None:
    """The first ack makes the target active, and is answered with the counter directory."""
    _expect(target, packet, wire.ConnectionAck)
    if target.state is State.ACTIVE:  # T-ACK-REPEAT
        return
    target.become_active()
    target.link.send(target.counters.directory())  # T-ACK-DIRECTORY
    if target.link.options.timeline_enabled:
        target.timeline.activate(target.link)


def send_directories(target: Target, packet: Packet) -> None:
    """A request is answered with both directories, even while the timeline is off."""
    _expect(target, packet, wire.RequestCounterDirectory)
    target.link.send(target.counters.directory())  # T-DIR-REQUEST
    if target.link.options.offer_timeline:
        target.link.send(wire.TimelineDirectory(target.link.options.thread_id_size))


def select_counters(target: Target, packet: Packet) -> None:
    """A selection replaces the one before. The reply, or echo, is the selection as it is granted.

    Period 0, an empty body, or no granted uid stops capture, after a last round. An empty body is
    echoed as period 0, in 4 bytes.
    """
    request = _expect(target, packet, wire.PeriodicCounterSelection)
    link = target.link
    granted = wire.PeriodicCounterSelection(
        granted_period(request.period, link), granted_uids(request.uids, link, target.counters)
    )
    if not granted.is_running:
        target.capture.send_last_round(link)
    target.capture.select(granted)
    link.send(granted)  # T-SEL-ECHO


def select_per_job_counters(target: Target, packet: Packet) -> None:
    """Per-job capture is optional, and by default the command is ignored (T-SEL-PER-JOB).

    A job is sampled inside the application's inference, which mustn't wait for a backend or for a
    counter's `source`. So the echo leaves those counters out.
    """
    request = _expect(target, packet, wire.PerJobCounterSelection)
    link, counters = target.link, target.counters
    if not link.options.per_job_capture:
        return
    readable = (
        uid
        for uid in link.declared_uids.intersection(request.uids)
        if not (target.backends.owner_of(uid) or counters.value(uid).source)
    )
    uids = granted_uids(readable, link, counters)
    link.send(wire.PerJobCounterSelection(request.object_id, uids))
    values = [counters.value(uid) for uid in uids]
    selection = JobSelection(link, request.object_id or 0, values)
    target.timeline.job_selection = selection if uids else None


def activate_timeline(target: Target, packet: Packet) -> None:
    """Turn the timeline on, if it is offered and off. `TIMELINE` lists what is sent then."""
    _expect(target, packet, wire.ActivateTimeline)
    target.timeline.activate(target.link)


def deactivate_timeline(target: Target, packet: Packet) -> None:
    """Turn the timeline off. There is no reply."""
    _expect(target, packet, wire.DeactivateTimeline)
    target.timeline.turn_off()


STANDARD_HANDLERS = {
    PacketType.CONNECTION_ACK: acknowledge,
    PacketType.REQUEST_COUNTER_DIRECTORY: send_directories,
    PacketType.PERIODIC_COUNTER_SELECTION: select_counters,
    PacketType.PER_JOB_COUNTER_SELECTION: select_per_job_counters,
    PacketType.ACTIVATE_TIMELINE: activate_timeline,
    PacketType.DEACTIVATE_TIMELINE: deactivate_timeline,
}


def standard_handlers() -> HandlerRegistry:
    """Return a new registry with a handler for each of the six specified commands."""
    handlers = HandlerRegistry()
    for command, handler in STANDARD_HANDLERS.items():
        handlers[command] = handler
    return handlers


def _expect(target: Target, packet: Packet, kind: type[_Command]) -> _Command:
    """Return `packet`. Raises if it is of another kind, or if the state doesn't accept it."""
    if not isinstance(packet, kind):
        raise TypeError(f"expected {kind.__name__}, and got {type(packet).__name__}")
    target.admit(packet)
    return packet
