"""The planned scripts for a host: every pair, many targets, and long lives."""

from collections.abc import Callable, Iterator
from typing import TypeAlias

from msgspec.structs import replace

from pipeprof_conformance.harness.situation import LONG_SILENCE, LONG_SILENCE_MS
from pipeprof_conformance.host import situation as the
from pipeprof_conformance.host.directories import NEXT, simple
from pipeprof_conformance.host.situation import HostSituation
from pipeprof_conformance.host.steps import (
    CLOSE_AT_ONCE,
    CONNECT,
    DECLARE,
    STOP_WRITING,
    SWITCH,
    AnswerSelections,
    HoldBack,
    KeepSilent,
    SendDirectory,
    SendMany,
    SendMessages,
    SendMetadata,
    SendSamples,
    SendTimelineDirectory,
    SplitWrites,
)
from pipeprof_conformance.model.thresholds import TARGETS_AT_ONCE
from pipeprof_ref.wire import STATIC_GUID_BIT, Label

from .machine import WAYS_TO_MISBEHAVE, HostMachine

New: TypeAlias = Callable[[str], HostMachine]

_PAIRS_PER_SCRIPT = 10
_REPEATS_WITHIN_MS = 4000
_ROOMY = SendMetadata(thread_id_size=4, max_body_length=1_000_000)

_SHORT = "script-* pairs-*"
ONLY_SHOWN_BY = {
    "H-ACK-WAIT H-META-REJECT": "many-bad-targets-* long-handshake",
    "H-BYTE-ORDER H-ECHO H-RACES H-TIMELINE-FURTHER": f"{_SHORT} further-messages many-races",
    "H-READ-UNKNOWN H-PER-JOB": f"{_SHORT} many-packets",
    "H-COMMANDS H-WHOLE-WRITE H-SELECT-KNOWN": f"{_SHORT} many-packets many-counters",
    "H-READ-LARGE": f"{_SHORT} many-counters long-labels",
}
"""For `--only`: by globs of requirements, the scripts that do what those are about. Any script can
bear on a requirement that has no entry."""


def plan(new: New) -> Iterator[tuple[str, HostMachine]]:
    pairs = [each for each in HostSituation.pairs() if each[1] != LONG_SILENCE]
    new("pairs").random.shuffle(pairs)
    # After a target has misbehaved, a host may print anything. So those pairs come last.
    pairs.sort(key=lambda pair: the.AFTER_BAD_TARGETS in pair or _makes_a_bad_target(*pair))
    for number, start in enumerate(range(0, len(pairs), _PAIRS_PER_SCRIPT), 1):
        (machine := new(name := f"pairs-{number}")).arrive()
        for pair in pairs[start : start + _PAIRS_PER_SCRIPT]:
            _meet(machine, *pair)
        yield name, machine
    for way in range(WAYS_TO_MISBEHAVE):
        _many_bad_targets(machine := new(name := f"many-bad-targets-{way + 1}"), way)
        yield name, machine
    for script in _SCRIPTS:
        script(machine := new(name := script.__name__.strip("_").replace("_", "-")))
        yield name, machine


def _makes_a_bad_target(condition: str, stimulus: str) -> bool:
    is_cut = condition == the.HALF_SENT and stimulus in the.ENDINGS
    return is_cut or stimulus in (the.CUT, the.BROKEN_PIPE, the.RUBBISH)


def _meet(machine: HostMachine, condition: str, other: str) -> None:
    if (condition, other) == (the.JUST_REPEATED, the.CLOSE_AT_ONCE):
        machine.make(condition)
        machine.add(CLOSE_AT_ONCE)
        machine.check()
    else:
        machine.meet(condition, other)
    machine.add(DECLARE)


def _many_bad_targets(machine: HostMachine, way: int) -> None:
    machine.add(SendMetadata(), STOP_WRITING)
    with machine.repeated(40 * machine.scale, _REPEATS_WITHIN_MS * machine.scale):
        machine.misbehave(way)
        machine.add(CONNECT, SendMetadata(), STOP_WRITING)


def _many_packets(machine: HostMachine) -> None:
    """Each kind of packet more than 2^8 times, and more than 2^16 samples."""
    machine.add(_ROOMY, SendDirectory(NEXT))
    machine.contents.directory = NEXT
    with machine.repeated(260 * machine.scale, _REPEATS_WITHIN_MS * machine.scale):
        machine.make(the.METADATA, the.UNKNOWN, the.JOB, the.LONE_HEADER)
        machine.add(SendTimelineDirectory(4), SendDirectory(NEXT))
    machine.check()
    machine.add(SendDirectory(simple(400, 8)), SendMany("captures", 8300 * machine.scale))


def _many_counters(machine: HostMachine) -> None:
    machine.add(_ROOMY, *(SendDirectory(simple(0, count)) for count in (3, 70, 1100)))


def _long_labels(machine: HostMachine) -> None:
    machine.add(_ROOMY, SendDirectory(NEXT))
    for length in (256, 4096, 65_536):
        machine.add(SendMessages((Label(STATIC_GUID_BIT + (length << 8), "x" * length + "y"),)))


def _further_messages(machine: HostMachine) -> None:
    """Each new timeline directory gives the ids of the further messages to other layouts."""
    machine.arrive()
    for _ in range(3):
        machine.add(replace(machine.contents.messages(1, 1), has_further=True))
        machine.make(the.TIMELINE_DIRECTORY)


def _many_closes(machine: HostMachine) -> None:
    """Whether data is still unread at the close is a race, so it is run often."""
    for _ in range(12):
        machine.arrive()
        machine.make(the.MESSAGES, the.CLOSE_AT_ONCE)


def _many_races(machine: HostMachine) -> None:
    """Each new directory brings a selection, whose echo is crossed by old and new counters."""
    machine.arrive()
    machine.add(AnswerSelections(has_races=True))
    for _ in range(4):
        machine.make(the.DIRECTORY, the.CAPTURE)


def _flood(machine: HostMachine) -> None:
    machine.arrive()
    machine.make("a flood beside another target")


def _keep_silent(machine: HostMachine, times: int = 1) -> None:
    machine.add(KeepSilent(times * LONG_SILENCE_MS * machine.scale))


def _long_and_busy(machine: HostMachine) -> None:
    """More than 8 MiB and 100,000 GUIDs, long pauses, 40 targets in turn and 16 at once."""
    scale = min(machine.scale, 8)
    machine.add(_ROOMY)
    machine.make(the.DIRECTORY, the.SECOND_DIRECTORY, the.COARSE_CLOCK)
    machine.add(SendMany("early links", 4200 * scale), SendMany("entities", 66_000 * scale))
    machine.add(SendMany("events", 8300 * scale), SendMany("labels", 4200 * scale, 1700))
    machine.make(the.JUST_REPEATED)
    _keep_silent(machine)
    machine.add(DECLARE, HoldBack(20), machine.contents.messages(1, 1))
    _keep_silent(machine)
    machine.check()
    machine.add(STOP_WRITING)
    with machine.repeated(40 * machine.scale, _REPEATS_WITHIN_MS * machine.scale):
        machine.add(CONNECT, _ROOMY, SendDirectory(NEXT), SendSamples((1, 2)), STOP_WRITING)
    for _ in range(TARGETS_AT_ONCE):
        machine.arrive()
    machine.check()
    for _ in range(TARGETS_AT_ONCE // 2):  # Some leave from among the others, and new ones come.
        machine.add(SWITCH, SWITCH, STOP_WRITING)
        machine.arrive()


def _long_and_idle(machine: HostMachine) -> None:
    """One target pauses inside a header, and another between packets."""
    machine.arrive()
    machine.add(HoldBack(5), machine.contents.messages(1, 1))
    machine.arrive()
    machine.make(the.MESSAGES)
    _keep_silent(machine, times=2)


def _long_handshake(machine: HostMachine) -> None:
    """After a target that says nothing, the next pauses inside its metadata, and after it."""
    machine.add(CLOSE_AT_ONCE, CONNECT, SplitWrites((14,), LONG_SILENCE_MS))
    machine.add(SendMetadata(), SplitWrites(()))
    machine.make(the.DIRECTORY)
    _keep_silent(machine)


_SCRIPTS = (
    _many_packets,
    _many_counters,
    _long_labels,
    _further_messages,
    _many_closes,
    _many_races,
    _flood,
    _long_and_busy,
    _long_and_idle,
    _long_handshake,
)
