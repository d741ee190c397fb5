"""Stressors: the unusual things done to a target, which are suspected when it then fails."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from pipeprof_conformance.model.thresholds import (
    LONG_PERIOD,
    MAX_BATCH,
    MAX_ORDINARY_BODY,
    MAX_ORDINARY_LAYERS,
    MAX_ORDINARY_LOADED,
    MAX_ORDINARY_UNLOADS,
)
from pipeprof_conformance.support.text import plural, seconds
from pipeprof_ref import wire

from .trace import TargetTrace
from .trace.actions import LOADS, Action
from .trace.alignment import Exchange

OVERLOADS = ("T-READ-BURST", "T-SLOW-HOST", "T-TL-STRUCTURE-LARGE", "T-TL-UNLOAD")
"""The stressors that ask for more than a target may have room for."""

_ORDINARY_COMMANDS = ("T-ACK-REPEAT", "T-SEL-PER-JOB", "T-TL-ACTIVATE-REPEAT", "T-TL-DEACTIVATE")
"""Stressors that are well-formed commands with no reply. In a batch, the batch is suspected first."""


@dataclass(frozen=True)
class Stressor:
    """Something unusual that we did, and the requirement under which a target must cope."""

    requirement: str
    text: str
    """The stressor in words, to follow `after` in a message."""
    time: int
    first: int
    """The index of the first command whose reply the stressor can have made the target lose."""
    survived: int | None = None
    """The index of the command whose reply shows that the target survived the stressor."""
    excused_until: int | None = None
    """For a SHOULD that excuses a delay at most: when the deadline for a reply starts to run."""


class Stressors(list[Stressor]):
    """The stressors of one connection, in the order in which they happened."""

    def __init__(self, stressors: Iterable[Stressor]) -> None:
        super().__init__(sorted(stressors, key=lambda stressor: stressor.time))
        self.oversize = [each for each in self if each.requirement == "T-READ-OVERSIZE"]
        self._to_come = sorted(enumerate(self), key=lambda each: -each[1].first)
        self._open: list[tuple[int, Stressor]] = []

    def open_at(self, command: int) -> list[Stressor]:
        """The stressors that can have cost this command its reply. Call it in the commands' order."""
        while self._to_come and self._to_come[-1][1].first <= command:
            self._open.append(self._to_come.pop())
        self._open = sorted(
            (number, each)
            for number, each in self._open
            if each.survived is None or each.survived > command
        )
        return [each for _, each in self._open]


def find_stressors(trace: TargetTrace) -> Stressors:
    return Stressors([*_command_stressors(trace), *_other_stressors(trace)])


def suspect(stressors: Stressors, command: int) -> Stressor | None:
    """The stressor to blame for a command's lost reply: an overload, or the last one not survived."""
    open_ones = stressors.open_at(command)
    if overload := next((each for each in open_ones if each.requirement in OVERLOADS), None):
        return overload
    batches = {each.time: each for each in open_ones if each.requirement == "T-READ-BATCH"}
    latest = open_ones[-1] if open_ones else None
    if latest and latest.requirement in _ORDINARY_COMMANDS:
        return batches.get(latest.time, latest)
    return latest


def stressor_survived_at(stressors: Stressors, command: int) -> Stressor | None:
    """The last stressor after which this command was the first to be answered."""
    return next((e for e in reversed(stressors) if e.survived == command), None)


def earlier_hang_up(trace: TargetTrace) -> Stressor | None:
    """The stressor to blame for a death on a later connection, if it has none of its own."""
    if not (closes := [e.ending.our_close for e in trace.earlier if e.ending.our_close]):
        return None
    text = f"the host had closed {plural(len(closes), 'earlier connection')}"
    return Stressor("T-HANGUP", text, closes[-1].time, 0)


def shortens_long_period(trace: TargetTrace) -> Iterator[tuple[int, Exchange, int]]:
    """The selections that stop or shorten a long period: index, exchange and period in ns."""
    period = 0
    for index, each in enumerate(trace.exchanges):
        request = each.command.selection
        is_shorter = request and (each.command.kind == "stop" or (request.period or 0) < period)
        if is_shorter and period * 1000 >= LONG_PERIOD and trace.setting.timed:
            yield index, each, 1000 * period
        if echo := each.echo:
            period = (echo.period or 0) if echo.is_running else 0


def large_loads(actions: list[Action]) -> Iterator[tuple[Action, str]]:
    """Each load that is large by itself or makes the total large, with its words for a message."""
    loaded: list[int] = []
    for action in actions:
        if action.verb == "unload":
            del loaded[-1:]
        elif action.verb in LOADS:
            before = sum(loaded)
            loaded.append(action.layers or sum(loaded[-1:]))
            if action.verb == "load" and action.number() > MAX_ORDINARY_LAYERS:
                yield action, f"`{action.line}`"
            elif before <= MAX_ORDINARY_LOADED < sum(loaded):
                yield action, f"loading more than {MAX_ORDINARY_LOADED} layers in all"


def _command_stressors(trace: TargetTrace) -> Iterator[Stressor]:
    exchanges = trace.exchanges
    next_answered: list[int | None] = [None] * (len(exchanges) + 1)
    for index in reversed(range(len(exchanges))):
        is_answered = exchanges[index].row.required and not exchanges[index].missing
        next_answered[index] = index if is_answered else next_answered[index + 1]

    for index, each, period in shortens_long_period(trace):
        text, sent = "a long period was cut short", each.command.sent
        # A target can echo first, and only then wait for its sampling thread.
        yield Stressor("T-SEL-PROMPT", text, sent, index, next_answered[index + 1], sent + period)
    for index, each in enumerate(exchanges):
        command, later = each.command, next_answered[index + 1]
        starts_write = not index or exchanges[index - 1].command.write != command.write
        if trace.setting.timed and starts_write and command.together > 1:
            last = index + command.together - 1
            is_burst = command.together > MAX_BATCH
            yield Stressor(
                "T-READ-BURST" if is_burst else "T-READ-BATCH",
                f"{command.together} commands in one write",
                command.sent,
                index if is_burst else index + 1,
                None if is_burst else next_answered[last],
            )
        if len(command.frame.body) > MAX_ORDINARY_BODY:  # No socket passes it in one piece.
            text = f"a body of {len(command.frame.body):,} bytes"
            yield Stressor("T-READ-LONG", text, command.sent, index, next_answered[index])
            continue
        if each.row.state.connection == "waiting_for_ack" and command.meant != "ack":
            yield Stressor("T-ACK-WAIT", f"{command} before the ack", command.sent, index, later)
        elif command.kind in ("unknown", "malformed"):
            requirement = "T-READ-UNKNOWN" if command.kind == "unknown" else "T-READ-MALFORMED"
            yield Stressor(requirement, str(command), command.sent, index, later)
        elif not each.row.required:
            requirement = each.row.requirement
            excused = command.sent if requirement == "T-TL-ACTIVATE-REPEAT" else None
            yield Stressor(requirement, str(command), command.sent, index, later, excused)
        if command.is_split:
            text = f"{command} in several writes"
            yield Stressor("T-READ-SPLIT", text, command.sent, index, next_answered[index])


def _other_stressors(trace: TargetTrace) -> Iterator[Stressor]:
    def stressor(requirement: str, text: str, time: int) -> Stressor:
        return Stressor(requirement, text, time, sum(each.sent < time for each in trace.commands))

    whole = trace.commands[-1].frame.end if trace.commands else 0
    if trace.setting.timed and (rest := trace.host.data[whole:]):
        header = rest[: wire.HEADER_SIZE].ljust(wire.HEADER_SIZE, b"\0")
        length = wire.Header.read(header, trace.stream.byte_order).body_length
        if length > wire.MAX_BODY_LENGTH:
            text = f"a header that announces {length:,} bytes"
            yield stressor("T-READ-OVERSIZE", text, trace.host.times[-1])
        else:
            text = f"the first {len(rest)} bytes of a command"
            yield stressor("T-READ-SPLIT", text, trace.host.times[-1])
    if close := trace.ending.our_close:
        if close.half:
            yield stressor("T-HANGUP-HALF", "the host shut its reading side", close.time)
        else:
            what = "shut its writing side" if close.writing_only else "closed the connection"
            yield stressor("T-HANGUP", f"the host {what}", close.time)
    # A pause that ends in a close only makes that close an abrupt one.
    for start, stop in (each for each in trace.ending.pauses if each.stop or not close):
        length = (stop or trace.ending.end) - start
        yield stressor("T-SLOW-HOST", f"the host paused for {seconds(length)}", start)
    for action, text in large_loads(trace.actions):
        yield stressor("T-TL-STRUCTURE-LARGE", text, action.told)
    unloads = [action for action in trace.actions if action.verb == "unload"]
    if len(unloads) > MAX_ORDINARY_UNLOADS:
        yield stressor("T-TL-UNLOAD", f"{len(unloads)} unloads", unloads[MAX_ORDINARY_UNLOADS].told)
