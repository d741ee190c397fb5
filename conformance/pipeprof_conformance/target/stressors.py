"""The unusual things that were done to a target, which take the blame for what follows them."""

from collections.abc import Iterator
from dataclasses import dataclass

from pipeprof_conformance.judging.describe import seconds
from pipeprof_conformance.judging.transcript import SECOND
from pipeprof_ref import wire

from .trace import Conversation
from .trace.alignment import ECHO, Served

MAX_BATCH = 5
MAX_ORDINARY_LAYERS = 10
MAX_ORDINARY_UNLOADS = 3
LONG_PERIOD = 2 * SECOND

OVERLOADS = ("T-READ-BURST", "T-SLOW-HOST", "T-TL-STRUCTURE-LARGE", "T-TL-UNLOAD")
"""A transcript with one of these is judged under that requirement only."""

_ORDINARY_COMMANDS = ("T-ACK-REPEAT", "T-SEL-PER-JOB", "T-TL-ACTIVATE-REPEAT", "T-TL-DEACTIVATE")
"""These are well-formed and only have no reply. In a batch, it is the batch that is unusual."""


@dataclass(frozen=True)
class Hazard:
    requirement: str
    text: str
    """Completes `after ...`."""
    time: int
    first: int
    """The first command whose reply it can have cost."""
    survived: int | None = None
    """The command whose reply shows that the target came through it."""


def find_hazards(seen: Conversation) -> list[Hazard]:
    """In the order in which they happened."""
    return sorted([*_in_commands(seen), *_elsewhere(seen)], key=lambda hazard: hazard.time)


def culprit(hazards: list[Hazard], command: int) -> Hazard | None:
    """The latest hazard that the target hadn't come through when this command was its next."""
    open_ones = [
        each
        for each in hazards
        if each.first <= command and (each.survived is None or each.survived > command)
    ]
    if overload := next((each for each in open_ones if each.requirement in OVERLOADS), None):
        return overload
    batches = {each.time: each for each in open_ones if each.requirement == "T-READ-BATCH"}
    latest = open_ones[-1] if open_ones else None
    if latest and latest.requirement in _ORDINARY_COMMANDS:
        return batches.get(latest.time, latest)
    return latest


def shortens_long_period(seen: Conversation) -> Iterator[tuple[int, Served]]:
    """The selections that stop or shorten a long period."""
    period = 0
    for index, each in enumerate(seen.served):
        request = each.command.selection
        is_shorter = request and (each.command.kind == "stop" or (request.period or 0) < period)
        if is_shorter and period * 1000 >= LONG_PERIOD and seen.setting.timed:
            yield index, each
        echo = each.replies[ECHO].packet if ECHO in each.replies else None
        if isinstance(echo, wire.PeriodicCounterSelection):
            period = (echo.period or 0) if echo.is_running else 0


def _in_commands(seen: Conversation) -> Iterator[Hazard]:
    served = seen.served
    next_answered: list[int | None] = [None] * (len(served) + 1)
    for index in reversed(range(len(served))):
        is_answered = served[index].row.required and not served[index].missing
        next_answered[index] = index if is_answered else next_answered[index + 1]

    for index, each in shortens_long_period(seen):
        text = "a long period was cut short"
        # A target can echo first, and only then wait for its sampling thread.
        yield Hazard("T-SEL-PROMPT", text, each.command.sent, index, next_answered[index + 1])
    for index, each in enumerate(served):
        command, later = each.command, next_answered[index + 1]
        starts_write = not index or served[index - 1].command.write != command.write
        if seen.setting.timed and starts_write and command.together > 1:
            last = index + command.together - 1
            is_burst = command.together > MAX_BATCH
            yield Hazard(
                "T-READ-BURST" if is_burst else "T-READ-BATCH",
                f"{command.together} commands in one write",
                command.sent,
                index if is_burst else index + 1,
                None if is_burst else next_answered[last],
            )
        if each.row.state.connection == "waiting_for_ack" and command.meant != "ack":
            yield Hazard("T-ACK-WAIT", f"{command} before the ack", command.sent, index, later)
        elif command.kind in ("unknown", "malformed"):
            requirement = "T-READ-UNKNOWN" if command.kind == "unknown" else "T-READ-MALFORMED"
            yield Hazard(requirement, str(command), command.sent, index, later)
        elif not each.row.required:
            yield Hazard(each.row.requirement, str(command), command.sent, index, later)
        if command.is_split:
            text = f"{command} in several writes"
            yield Hazard("T-READ-SPLIT", text, command.sent, index, next_answered[index])


def _elsewhere(seen: Conversation) -> Iterator[Hazard]:
    def hazard(requirement: str, text: str, time: int) -> Hazard:
        return Hazard(requirement, text, time, sum(each.sent < time for each in seen.commands))

    whole = seen.commands[-1].frame.end if seen.commands else 0
    if seen.setting.timed and (rest := seen.host.data[whole:]):
        header = rest[: wire.HEADER_SIZE].ljust(wire.HEADER_SIZE, b"\0")
        length = wire.Header.read(header, seen.stream.byte_order).body_length
        if length > wire.MAX_BODY_LENGTH:
            text = f"a header that announces {length:,} bytes"
            yield hazard("T-READ-OVERSIZE", text, seen.host.times[-1])
        else:
            yield hazard(
                "T-READ-SPLIT", f"the first {len(rest)} bytes of a command", seen.host.times[-1]
            )
    if close := seen.ending.our_close:
        if close.half:
            yield hazard("T-HANGUP-HALF", "the host shut its reading side", close.time)
        else:
            yield hazard("T-HANGUP", "the host closed the connection", close.time)
    if (paused := seen.ending.paused) is not None:
        length = (seen.ending.resumed or seen.ending.end) - paused
        yield hazard("T-SLOW-HOST", f"the host paused for {seconds(length)}", paused)
    for action in seen.actions:
        if action.verb == "load" and action.number() > MAX_ORDINARY_LAYERS:
            yield hazard("T-TL-STRUCTURE-LARGE", f"`{action.line}`", action.told)
    unloads = [action for action in seen.actions if action.verb == "unload"]
    if len(unloads) > MAX_ORDINARY_UNLOADS:
        yield hazard("T-TL-UNLOAD", f"{len(unloads)} unloads", unloads[MAX_ORDINARY_UNLOADS].told)
