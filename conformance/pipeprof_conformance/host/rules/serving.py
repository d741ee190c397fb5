"""The rules for hosts: one small function for each requirement, applied to each connection.

A lapse is charged before its rule runs. So most rules only say what counts as evidence that the
requirement held, and the others look at the host's own bytes.
"""

from collections.abc import Callable
from typing import TypeAlias

from pipeprof_conformance.host.attribution import HostTrace
from pipeprof_conformance.host.trace.commands import Command
from pipeprof_conformance.host.trace.connection import BUSY, HostConnection
from pipeprof_conformance.host.trace.printout import READ_UNDER
from pipeprof_conformance.judging.describe import numbers, seconds
from pipeprof_conformance.judging.tally import Breach, Tally
from pipeprof_conformance.judging.transcript import MILLISECOND
from pipeprof_conformance.support.text import plural
from pipeprof_ref import wire

Rule: TypeAlias = Callable[[HostTrace, HostConnection, Tally], None]

RULES: list[tuple[str, Rule]] = []

_LONG_ENOUGH_TO_SPEAK = 200 * MILLISECOND
_ATOMIC_WRITE = 4096
"""A longer write can be cut by the kernel."""
_ACKS = tuple(wire.encode(wire.ConnectionAck(), order) for order in ("little", "big"))
_NO_SIGN = "the host gave no sign of what it read: it selected no counter and printed no line"


def rule(requirement: str) -> Callable[[Rule], Rule]:
    """Declare a function to be the rule for a requirement."""

    def register(check: Rule) -> Rule:
        RULES.append((requirement, check))
        return check

    return register


def _spoke_first(connection: HostConnection) -> bool:
    return bool(connection.host.data) and connection.host.time_of(0) < (
        connection.metadata_sent or connection.until
    )


@rule("H-ACK")
def acknowledges_once_and_first(trace: HostTrace, connection: HostConnection, tally: Tally) -> None:
    if not (connection.is_good and connection.commands) or _spoke_first(connection):
        return
    acks = [each for each in connection.commands if isinstance(each.packet, wire.ConnectionAck)]
    if (first := connection.commands[0]) not in acks:
        label = first.frame.header.label
        tally.broken(Breach(f"expected connection_ack first, and got {label}", 0, "host"))
    elif extra := acks[max(len(connection.metadata), 1) :]:
        copies = plural(len(connection.metadata), "metadata packet")
        tally.broken(
            Breach(f"it sent {len(acks)} acks for {copies}", extra[0].frame.offset, "host")
        )
    else:
        tally.held()


@rule("H-ACK-WAIT")
def waits_for_the_metadata(trace: HostTrace, connection: HostConnection, tally: Tally) -> None:
    if connection.misbehaviour and connection.stream.data and not connection.wrong_metadata:
        return
    if _spoke_first(connection):
        tally.broken(Breach("it wrote before the metadata was complete", 0, "host"))
    elif (
        connection.is_answered
        and (connection.metadata_sent or 0) - connection.opened >= _LONG_ENOUGH_TO_SPEAK
    ):
        tally.held()


@rule("H-META-REPEAT")
def tolerates_repeated_metadata(trace: HostTrace, connection: HostConnection, tally: Tally) -> None:
    if connection.stressor("H-META-REPEAT") and trace.served_well(connection):
        tally.held()


@rule("H-META-REJECT")
def refuses_wrong_metadata(trace: HostTrace, connection: HostConnection, tally: Tally) -> None:
    if not (connection.wrong_metadata and connection.metadata_sent) or _spoke_first(connection):
        return
    successor = trace.next_good(connection)
    is_over = (
        connection.hung_up
        or connection.until - connection.metadata_sent >= trace.transcript.deadline
    )
    if connection.host.data.startswith(_ACKS):
        tally.broken(
            Breach(f"it acknowledged metadata with {connection.wrong_metadata}", 0, "host")
        )
    elif is_over and successor and successor.is_answered:  # Else it may acknowledge nobody.
        tally.held()


def _has_swapped_uids(connection: HostConnection, command: Command) -> bool:
    declared = connection.declared_before(command.arrived)
    swapped = {uid >> 8 | uid << 8 & 0xFF00 for uid in command.uids}
    return swapped <= declared and not set(command.uids) <= declared


@rule("H-BYTE-ORDER")
def follows_the_byte_order(trace: HostTrace, connection: HostConnection, tally: Tally) -> None:
    if not connection.is_good or _spoke_first(connection):
        return
    swapped = next(
        (each for each in connection.commands if _has_swapped_uids(connection, each)), None
    )
    if connection.commands.flaw and connection.commands.is_swapped:
        tally.broken(connection.commands.flaw)
    elif swapped:
        text = f"it selected {numbers(swapped.uids)}: declared uids with their bytes swapped"
        tally.broken(Breach(text, swapped.frame.offset, "host"))
    elif (
        connection.stressor("H-BYTE-ORDER")
        and connection.commands
        and trace.served_well(connection)
    ):
        tally.held()


def _reads_on_after(
    requirement: str, trace: HostTrace, connection: HostConnection, tally: Tally
) -> None:
    if (stressor := connection.stressor(requirement)) and trace.served_well(connection):
        if trace.read_past(connection, stressor.offset or 0):
            tally.held()
        else:
            tally.note = _NO_SIGN


@rule("H-READ-SPLIT")
def reads_split_packets(trace: HostTrace, connection: HostConnection, tally: Tally) -> None:
    _reads_on_after("H-READ-SPLIT", trace, connection, tally)


@rule("H-READ-UNKNOWN")
def skips_unknown_packets(trace: HostTrace, connection: HostConnection, tally: Tally) -> None:
    _reads_on_after("H-READ-UNKNOWN", trace, connection, tally)


@rule("H-COMMANDS")
def sends_only_commands(trace: HostTrace, connection: HostConnection, tally: Tally) -> None:
    if not connection.is_good or _spoke_first(connection):
        return
    commands, host = connection.commands, connection.host
    tally.held(len(commands))
    if commands.flaw and not commands.is_swapped:
        tally.broken(commands.flaw)
    elif not commands.flaw and commands.end < len(host.data) and connection.is_answered:
        window = (host.times[-1], connection.closed)
        if (waited := window[1] - window[0]) >= trace.transcript.deadline:
            text = f"it left a packet unfinished for {seconds(waited)}"
            tally.broken(Breach(text, commands.end, "host", window=window))


@rule("H-WHOLE-WRITE")
def writes_commands_whole(trace: HostTrace, connection: HostConnection, tally: Tally) -> None:
    if trace.setting.remote:
        tally.note = "a bridge can split writes, and join them"
        return
    commands = [each for each in connection.commands if len(each.frame.body) < _ATOMIC_WRITE]
    tally.check_all(
        len(commands),
        [each for each in commands if each.pieces > 1],
        lambda each: Breach(
            f"its {each.frame.header.label} came in pieces", each.frame.offset, "host"
        ),
    )


@rule("H-SELECT-KNOWN")
def selects_declared_counters(trace: HostTrace, connection: HostConnection, tally: Tally) -> None:
    tally.note = "the host selected no counter"
    for command in connection.commands if connection.is_good else ():
        if not command.uids or _has_swapped_uids(connection, command):
            continue
        if unknown := sorted(set(command.uids) - connection.declared_before(command.arrived)):
            text = f"it selected the uids {numbers(unknown)}, which the target hadn't declared"
            tally.broken(Breach(text, command.frame.offset, "host"))
        else:
            tally.held()


def _prints_what_it_read(
    requirement: str, trace: HostTrace, connection: HostConnection, tally: Tally
) -> None:
    if not trace.setting.driven:
        tally.note = "only a --driven host shows what it has read"
    elif trace.served_well(connection):
        shown = trace.printout.shown(connection)
        tally.held(len({item.offset for item in shown if READ_UNDER[item.kind] == requirement}))


@rule("H-DIRECTORY")
def reads_directories(trace: HostTrace, connection: HostConnection, tally: Tally) -> None:
    _prints_what_it_read("H-DIRECTORY", trace, connection, tally)


@rule("H-CAPTURE")
def reads_captures(trace: HostTrace, connection: HostConnection, tally: Tally) -> None:
    tally.note = "the host selected no counter"
    _prints_what_it_read("H-CAPTURE", trace, connection, tally)


@rule("H-TIMELINE")
def reads_the_timeline(trace: HostTrace, connection: HostConnection, tally: Tally) -> None:
    _prints_what_it_read("H-TIMELINE", trace, connection, tally)


@rule("H-DRAIN")
def keeps_reading(trace: HostTrace, connection: HostConnection, tally: Tally) -> None:
    if len(connection.target.data) > BUSY and trace.served_well(connection):
        tally.held()


@rule("H-SURVIVE")
def outlives_a_bad_target(trace: HostTrace, connection: HostConnection, tally: Tally) -> None:
    successor = trace.next_good(connection)
    if connection.misbehaviour and successor and successor.is_answered and not trace.failure:
        tally.held()


@rule("H-CONCURRENT")
def serves_two_at_once(trace: HostTrace, connection: HostConnection, tally: Tally) -> None:
    if connection.is_good and connection.is_answered and not trace.failure:
        company = trace.open_beside(connection)
        tally.held(
            any(
                e.opened < connection.opened and e.closed > connection.host.time_of(0)
                for e in company
            )
        )
