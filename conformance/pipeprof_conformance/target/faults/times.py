"""Faults in the times of events and samples, and in how soon things are sent."""

from collections.abc import Callable
from dataclasses import replace

from pipeprof_conformance.judging.transcript import MILLISECOND, SECOND
from pipeprof_conformance.target.reference import SimulatedApplication
from pipeprof_ref.target import Inference, Network
from pipeprof_ref.wire import (
    Entity,
    Event,
    Frame,
    Message,
    Packet,
    PacketType,
    PeriodicCounterCapture,
    PeriodicCounterSelection,
    Relationship,
    TimelineMessages,
)

from .connections import delay_by
from .edits import change_messages, types_seen
from .parts import Parts
from .registry import fault


def change_event_times(parts: Parts, change: Callable[[int], int]) -> None:
    change_messages(
        parts, lambda m: replace(m, timestamp=change(m.timestamp)) if isinstance(m, Event) else m
    )


@fault("T-TL-TIME")
def events_in_microseconds(parts: Parts) -> None:
    """Stamps events in microseconds."""
    change_event_times(parts, lambda time: time // 1000)


@fault("T-TL-TIME")
def executions_take_no_time(parts: Parts) -> None:
    """Stamps the end of each execution with the time of its start."""
    types, end = types_seen(parts), parts.guids.of_event_class("end_of_life")

    def instant(packet: TimelineMessages) -> Packet:
        messages: list[Message] = []
        for each in packet.messages:
            is_execution = types(each) == "workload_execution"
            if is_execution and isinstance(each, Relationship) and each.attribute == end:
                match messages[-3:]:
                    case [Event() as started, _, Event() as ended]:
                        messages[-1] = replace(ended, timestamp=started.timestamp)
            messages.append(each)
        return TimelineMessages(tuple(messages))

    parts.rewrite(TimelineMessages, instant)


@fault("T-TL-CLOCK")
def events_on_the_wall_clock(parts: Parts) -> None:
    """Stamps events with the time since 1970, and samples with the time since boot."""
    change_event_times(parts, lambda time: time + 1_600_000_000 * SECOND)


@fault("T-TL-NESTING")
def inference_ends_on_submission(parts: Parts) -> None:
    """Ends each inference as soon as it has started, while its executions run on."""
    types, end = types_seen(parts), parts.guids.of_event_class("end_of_life")
    starts: dict[int, int] = {}

    def early(packet: TimelineMessages) -> Packet:
        messages: list[Message] = []
        for each in packet.messages:
            if types(each) == "inference" and isinstance(each, Relationship):
                match messages[-1:]:
                    case [Event() as event] if each.attribute == end:
                        messages[-1] = replace(
                            event, timestamp=starts.pop(each.head, event.timestamp)
                        )
                    case [Event() as event] if each.tail == event.guid:
                        starts[each.head] = event.timestamp
            messages.append(each)
        return TimelineMessages(tuple(messages))

    parts.rewrite(TimelineMessages, early)


@fault("T-TL-ORDER")
def executions_in_reverse(parts: Parts) -> None:
    """Charges the first execution to the last layer, the second to the one before, and so on."""

    class Reversed(SimulatedApplication):
        def run_layers(self, network: Network, inference: Inference) -> None:
            for position in reversed(range(len(network.layers))):
                with inference.span(position):
                    pass

    parts.application = Reversed


@fault("T-CAP-TIME")
def samples_stamped_once(parts: Parts) -> None:
    """Stamps all the samples of a connection with the time of the first."""
    first = parts.per_connection(list[int]())

    def stale(capture: PeriodicCounterCapture) -> Packet:
        first[:] = first or [capture.timestamp]
        return replace(capture, timestamp=first[0])

    parts.rewrite(PeriodicCounterCapture, stale)


@fault("T-CAP-TIME")
def clock_stops_with_capture(parts: Parts) -> None:
    """Leaves out of its samples' clock the time for which capture was off, up to 0.9 s in all."""
    stops, pauses = parts.per_connection(list[int]()), parts.per_connection(list[int]())

    def note(echo: PeriodicCounterSelection) -> Packet:
        pauses.extend(parts.clock() - each for each in stops)
        stops[:] = [] if echo.is_running else [parts.clock()]
        return echo

    parts.rewrite(PeriodicCounterSelection, note)
    parts.rewrite(
        PeriodicCounterCapture,
        lambda each: replace(each, timestamp=each.timestamp - min(sum(pauses), 900 * MILLISECOND)),
    )


@fault("T-DIR-REQUEST")
def answers_requests_late(parts: Parts) -> None:
    """Answers a request for the directory, a moment after its 3 s have passed."""
    due = parts.per_connection(list[int]())

    def delay(frame: Frame) -> int:
        if frame.header.packet_type is PacketType.COUNTER_DIRECTORY:
            due.append(parts.clock() + 3050 * MILLISECOND * bool(due))
        is_held = due[1:] and frame.header.packet_type is not PacketType.PERIODIC_COUNTER_CAPTURE
        return max(due[-1] - parts.clock() + 1000, 0) if is_held else 0

    delay_by(parts, delay)


@fault("T-TL-CLOCK")
def backend_spans_on_the_wall_clock(parts: Parts) -> None:
    """Adds spans with no type to each inference, as a backend's firmware does, stamped since 1970."""

    class WithFirmware(SimulatedApplication):
        def run_layers(self, network: Network, inference: Inference) -> None:
            super().run_layers(network, inference)
            if activation := self.service.timeline.activation:
                span, time = parts.guids.next(), parts.clock() + 1_600_000_000 * SECOND
                writer = self.service.timeline.writer()
                writer.messages.append(Entity(span))
                writer.start(span, time, 0)
                writer.end(span, time + 1000, 0)
                activation.link.send_messages(writer.messages)

    parts.application = WithFirmware
