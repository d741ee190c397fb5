"""The rules for hosts: one small function for each requirement, applied to each connection.

A lapse is charged before its rule runs. So most rules only say what counts as evidence that the
requirement held, and the others look at the host's own bytes.
"""

from collections.abc import Callable
from typing import TypeAlias

from pipeprof_conformance.host.attribution import Hearing
from pipeprof_conformance.host.trace.commands import Command
from pipeprof_conformance.host.trace.connection import BUSY, Visit
from pipeprof_conformance.host.trace.printout import READ_UNDER
from pipeprof_conformance.judging.describe import numbers, seconds
from pipeprof_conformance.judging.tally import Breach, Tally
from pipeprof_conformance.judging.transcript import MILLISECOND
from pipeprof_conformance.support.text import plural
from pipeprof_ref import wire

Rule: TypeAlias = Callable[[Hearing, Visit, Tally], None]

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


def _spoke_first(visit: Visit) -> bool:
    return bool(visit.host.data) and visit.host.time_of(0) < (visit.introduced or visit.until)


@rule("H-ACK")
def acknowledges_once_and_first(hearing: Hearing, visit: Visit, tally: Tally) -> None:
    if not (visit.is_good and visit.commands) or _spoke_first(visit):
        return
    acks = [each for each in visit.commands if isinstance(each.packet, wire.ConnectionAck)]
    if (first := visit.commands[0]) not in acks:
        label = first.frame.header.label
        tally.broken(Breach(f"expected connection_ack first, and got {label}", 0, "host"))
    elif extra := acks[max(len(visit.metadata), 1) :]:
        copies = plural(len(visit.metadata), "metadata packet")
        tally.broken(
            Breach(f"it sent {len(acks)} acks for {copies}", extra[0].frame.offset, "host")
        )
    else:
        tally.held()


@rule("H-ACK-WAIT")
def waits_for_the_metadata(hearing: Hearing, visit: Visit, tally: Tally) -> None:
    if visit.misconduct and visit.stream.data and not visit.wrong_metadata:
        return
    if _spoke_first(visit):
        tally.broken(Breach("it wrote before the metadata was complete", 0, "host"))
    elif visit.is_answered and (visit.introduced or 0) - visit.opened >= _LONG_ENOUGH_TO_SPEAK:
        tally.held()


@rule("H-META-REPEAT")
def tolerates_repeated_metadata(hearing: Hearing, visit: Visit, tally: Tally) -> None:
    if visit.hazard("H-META-REPEAT") and hearing.coped(visit):
        tally.held()


@rule("H-META-REJECT")
def refuses_wrong_metadata(hearing: Hearing, visit: Visit, tally: Tally) -> None:
    if not (visit.wrong_metadata and visit.introduced) or _spoke_first(visit):
        return
    successor = hearing.next_good(visit)
    is_over = visit.hung_up or visit.until - visit.introduced >= hearing.transcript.patience
    if visit.host.data.startswith(_ACKS):
        tally.broken(Breach(f"it acknowledged metadata with {visit.wrong_metadata}", 0, "host"))
    elif is_over and successor and successor.is_answered:  # Else it may acknowledge nobody.
        tally.held()


def _has_swapped_uids(visit: Visit, command: Command) -> bool:
    declared = visit.declared_before(command.arrived)
    swapped = {uid >> 8 | uid << 8 & 0xFF00 for uid in command.uids}
    return swapped <= declared and not set(command.uids) <= declared


@rule("H-BYTE-ORDER")
def follows_the_byte_order(hearing: Hearing, visit: Visit, tally: Tally) -> None:
    if not visit.is_good or _spoke_first(visit):
        return
    swapped = next((each for each in visit.commands if _has_swapped_uids(visit, each)), None)
    if visit.commands.flaw and visit.commands.is_swapped:
        tally.broken(visit.commands.flaw)
    elif swapped:
        text = f"it selected {numbers(swapped.uids)}: declared uids with their bytes swapped"
        tally.broken(Breach(text, swapped.frame.offset, "host"))
    elif visit.hazard("H-BYTE-ORDER") and visit.commands and hearing.coped(visit):
        tally.held()


def _reads_on_after(requirement: str, hearing: Hearing, visit: Visit, tally: Tally) -> None:
    if (hazard := visit.hazard(requirement)) and hearing.coped(visit):
        if hearing.read_past(visit, hazard.offset or 0):
            tally.held()
        else:
            tally.note = _NO_SIGN


@rule("H-READ-SPLIT")
def reads_split_packets(hearing: Hearing, visit: Visit, tally: Tally) -> None:
    _reads_on_after("H-READ-SPLIT", hearing, visit, tally)


@rule("H-READ-UNKNOWN")
def skips_unknown_packets(hearing: Hearing, visit: Visit, tally: Tally) -> None:
    _reads_on_after("H-READ-UNKNOWN", hearing, visit, tally)


@rule("H-COMMANDS")
def sends_only_commands(hearing: Hearing, visit: Visit, tally: Tally) -> None:
    if not visit.is_good or _spoke_first(visit):
        return
    commands, host = visit.commands, visit.host
    tally.held(len(commands))
    if commands.flaw and not commands.is_swapped:
        tally.broken(commands.flaw)
    elif not commands.flaw and commands.end < len(host.data) and visit.is_answered:
        window = (host.times[-1], visit.closed)
        if (waited := window[1] - window[0]) >= hearing.transcript.patience:
            text = f"it left a packet unfinished for {seconds(waited)}"
            tally.broken(Breach(text, commands.end, "host", window=window))


@rule("H-WHOLE-WRITE")
def writes_commands_whole(hearing: Hearing, visit: Visit, tally: Tally) -> None:
    if hearing.setting.remote:
        tally.note = "a bridge can split writes, and join them"
        return
    commands = [each for each in visit.commands if len(each.frame.body) < _ATOMIC_WRITE]
    tally.check_all(
        len(commands),
        [each for each in commands if each.pieces > 1],
        lambda each: Breach(
            f"its {each.frame.header.label} came in pieces", each.frame.offset, "host"
        ),
    )


@rule("H-SELECT-KNOWN")
def selects_declared_counters(hearing: Hearing, visit: Visit, tally: Tally) -> None:
    tally.note = "the host selected no counter"
    for command in visit.commands if visit.is_good else ():
        if not command.uids or _has_swapped_uids(visit, command):
            continue
        if unknown := sorted(set(command.uids) - visit.declared_before(command.arrived)):
            text = f"it selected the uids {numbers(unknown)}, which the target hadn't declared"
            tally.broken(Breach(text, command.frame.offset, "host"))
        else:
            tally.held()


def _prints_what_it_read(requirement: str, hearing: Hearing, visit: Visit, tally: Tally) -> None:
    if not hearing.setting.driven:
        tally.note = "only a --driven host shows what it has read"
    elif hearing.coped(visit):
        shown = hearing.printout.shown(visit)
        tally.held(len({item.offset for item in shown if READ_UNDER[item.kind] == requirement}))


@rule("H-DIRECTORY")
def reads_directories(hearing: Hearing, visit: Visit, tally: Tally) -> None:
    _prints_what_it_read("H-DIRECTORY", hearing, visit, tally)


@rule("H-CAPTURE")
def reads_captures(hearing: Hearing, visit: Visit, tally: Tally) -> None:
    tally.note = "the host selected no counter"
    _prints_what_it_read("H-CAPTURE", hearing, visit, tally)


@rule("H-TIMELINE")
def reads_the_timeline(hearing: Hearing, visit: Visit, tally: Tally) -> None:
    _prints_what_it_read("H-TIMELINE", hearing, visit, tally)


@rule("H-DRAIN")
def keeps_reading(hearing: Hearing, visit: Visit, tally: Tally) -> None:
    if len(visit.target.data) > BUSY and hearing.coped(visit):
        tally.held()


@rule("H-SURVIVE")
def outlives_a_bad_target(hearing: Hearing, visit: Visit, tally: Tally) -> None:
    successor = hearing.next_good(visit)
    if visit.misconduct and successor and successor.is_answered and not hearing.lapse:
        tally.held()


@rule("H-CONCURRENT")
def serves_two_at_once(hearing: Hearing, visit: Visit, tally: Tally) -> None:
    if visit.is_good and visit.is_answered and not hearing.lapse:
        company = hearing.company_of(visit)
        tally.held(
            any(e.opened < visit.opened and e.closed > visit.host.time_of(0) for e in company)
        )
