"""Rules for the commands that a host writes."""

from pipeprof_conformance.host.trace import HostConnection, HostTrace
from pipeprof_conformance.host.trace.commands import HostCommand
from pipeprof_conformance.judging.observations import (
    Breach,
    Held,
    NotApplicable,
    Observations,
    check_all,
)
from pipeprof_conformance.model.thresholds import ATOMIC_WRITE
from pipeprof_conformance.support.text import numbers, seconds

from .registry import rule


def _has_swapped_uids(connection: HostConnection, command: HostCommand) -> bool:
    if not connection.undeclared(command.uids, command.arrived):
        return False
    swapped = (uid >> 8 | uid << 8 & 0xFF00 for uid in command.uids)
    return not connection.undeclared(swapped, command.arrived)


@rule("H-BYTE-ORDER")
def follows_the_byte_order(trace: HostTrace, connection: HostConnection) -> Observations:
    if not connection.is_good or connection.spoke_first:
        return
    commands = connection.commands
    swapped = next((each for each in commands if _has_swapped_uids(connection, each)), None)
    if commands.flaw and commands.is_swapped:
        yield commands.flaw
    elif swapped:
        text = f"it selected {numbers(swapped.uids)}: declared uids with their bytes swapped"
        yield Breach(text, swapped.frame.offset, kind="swapped-uids")
    elif connection.stressor("H-BYTE-ORDER") and commands and trace.served_well(connection):
        yield Held()


@rule("H-COMMANDS")
def sends_only_commands(trace: HostTrace, connection: HostConnection) -> Observations:
    if not connection.is_good or connection.spoke_first:
        return
    commands, host = connection.commands, connection.host
    yield Held(len(commands))
    if commands.flaw and not commands.is_swapped:
        yield commands.flaw
    elif not commands.flaw and commands.end < len(host.data) and connection.is_answered:
        window = (host.times[-1], connection.closed)
        if not trace.setting.timed:
            text = "its stream ends inside a packet"
            yield Breach(text, commands.end, kind="unfinished-packet")
        elif (waited := window[1] - window[0]) >= trace.transcript.deadline:
            text = f"it left a packet unfinished for {seconds(waited)}"
            yield Breach(text, commands.end, window=window, kind="unfinished-packet")


@rule("H-WHOLE-WRITE")
def writes_commands_whole(trace: HostTrace, connection: HostConnection) -> Observations:
    if trace.setting.remote:
        yield NotApplicable("a bridge can split writes, and join them")
        return

    def breach(command: HostCommand) -> Breach:
        text = f"its {command.frame.header.label} came in pieces"
        return Breach(text, command.frame.offset, kind="command-in-pieces")

    commands = [each for each in connection.commands if len(each.frame.body) < ATOMIC_WRITE]
    yield from check_all(len(commands), [each for each in commands if each.pieces > 1], breach)


@rule("H-SELECT-KNOWN")
def selects_declared_counters(trace: HostTrace, connection: HostConnection) -> Observations:
    if not any(command.uids for command in connection.commands):
        yield NotApplicable("the host selected no counter")
    if not connection.is_good or connection.may_have_unknown_counters:
        return

    def undeclared(command: HostCommand) -> list[int]:
        return sorted(connection.undeclared(command.uids, command.arrived))

    def breach(command: HostCommand) -> Breach:
        uids = numbers(undeclared(command))
        text = f"it selected the uids {uids}, which the target hadn't declared"
        return Breach(text, command.frame.offset, kind="undeclared-uid")

    selections = [e for e in connection.commands if e.uids and not _has_swapped_uids(connection, e)]
    yield from check_all(len(selections), list(filter(undeclared, selections)), breach)
