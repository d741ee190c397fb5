"""Rules for a host's answer to a target's metadata."""

from pipeprof_conformance.host.trace import HostConnection, HostTrace
from pipeprof_conformance.judging.observations import Breach, Held, Observations
from pipeprof_conformance.model.thresholds import TIME_TO_SPEAK_FIRST
from pipeprof_conformance.support.text import plural
from pipeprof_ref import wire

from .registry import rule

_ACKS = tuple(wire.encode(wire.ConnectionAck(), order) for order in ("little", "big"))


@rule("H-ACK")
def acknowledges_once_and_first(trace: HostTrace, connection: HostConnection) -> Observations:
    if not (connection.is_good and connection.commands) or connection.spoke_first:
        return
    acks = [each for each in connection.commands if isinstance(each.packet, wire.ConnectionAck)]
    if (first := connection.commands[0]) not in acks:
        text = f"expected connection_ack first, and got {first.frame.header.label}"
        yield Breach(text, 0, kind="other-command-first")
    elif extra := acks[max(len(connection.metadata), 1) :]:
        text = f"it sent {len(acks)} acks for {plural(len(connection.metadata), 'metadata packet')}"
        yield Breach(text, extra[0].frame.offset, kind="extra-ack")
    elif not connection.is_answer_late:
        yield Held()


@rule("H-ACK-WAIT")
def waits_for_the_metadata(trace: HostTrace, connection: HostConnection) -> Observations:
    if connection.misbehaviour and connection.stream.data and not connection.wrong_metadata:
        return
    held_back = (connection.metadata_sent or 0) - connection.opened
    if connection.spoke_first:
        yield Breach("it wrote before the metadata was complete", 0, kind="wrote-first")
    elif connection.is_answered and held_back >= TIME_TO_SPEAK_FIRST:
        yield Held()


@rule("H-META-REPEAT")
def tolerates_repeated_metadata(trace: HostTrace, connection: HostConnection) -> Observations:
    if (repeat := connection.stressor("H-META-REPEAT")) and trace.served_well(connection):
        # Files don't show whether it hung up.
        yield Held(trace.setting.timed or trace.read_past(connection, repeat.offset or 0))


@rule("H-META-REJECT")
def refuses_wrong_metadata(trace: HostTrace, connection: HostConnection) -> Observations:
    if not (connection.wrong_metadata and connection.metadata_sent) or connection.spoke_first:
        return
    successor = trace.next_good(connection)
    waited = connection.until - connection.metadata_sent
    is_over = connection.hung_up or waited >= trace.transcript.deadline
    if connection.host.data[:].startswith(_ACKS):
        text = f"it acknowledged metadata with {connection.wrong_metadata}"
        yield Breach(text, 0, kind="acknowledged")
    elif is_over and successor and successor.is_answered:  # Else it may acknowledge nobody.
        yield Held()
