"""Before the ack, and just after it."""

from itertools import cycle, islice

from pipeprof_conformance.target.capabilities import TargetCapabilities
from pipeprof_conformance.target.steps import (
    Ack,
    Activate,
    Await,
    Command,
    Deactivate,
    Request,
    Select,
    Step,
    Wait,
    send,
)

from .registry import case


@case("T-DIR-REQUEST T-DIR-STABLE T-DIALECT T-META-TABLE", harmless=True)
def directory_request(target: TargetCapabilities) -> list[Step]:
    """Ask for the directory twice: it must come each time, unchanged."""
    return [send(Ack()), send(Request()), send(Request())]


@case("T-META-REPEAT T-META-STOP")
def late_ack(target: TargetCapabilities) -> list[Step]:
    """Hold the ack back: the metadata must be repeated until it comes, and no longer."""
    return [Await("metadata", 3), send(Ack()), Await("silence", 2)]


def _usable(target: TargetCapabilities, *commands: Command) -> list[Step]:
    """A step for each command, except those that the target is known to get wrong after the ack."""
    steps = map(send, commands)
    return [step for step in steps if step in target.without([send(Ack()), step], target.violated)]


@case("T-ACK-WAIT")
def commands_before_the_ack(target: TargetCapabilities) -> list[Step]:
    """Send commands too early: they must be ignored, and not kept for later."""
    usable = _usable(target, Select(target.period + 1, target.uids), Request(), Activate())
    return [*usable, Wait(300, scaled=True), send(Ack()), Wait(100), target.barrier]


@case("T-META-REPEAT")
def late_ack_among_other_commands(target: TargetCapabilities) -> list[Step]:
    """Send other commands, and hold the ack back for long: the metadata must be repeated as at first."""
    # A command that the target gets wrong, before the ack or after it, would hide what it does here.
    early = () if "T-ACK-WAIT" in target.violated else (Request(), Select(), Deactivate())
    usable = _usable(target, *early)
    spaced = [step for each in islice(cycle(usable), 7) for step in (each, Wait(480, scaled=True))]
    return [*spaced, Await("metadata", 6), send(Ack())]


@case("T-ACK-REPEAT")
def repeated_ack(target: TargetCapabilities) -> list[Step]:
    """Acknowledge again, when idle and when capturing: nothing must come of it."""
    return [
        *(send(Ack()), target.barrier, send(Ack()), target.barrier),
        *(send(target.everything), Await("samples", 3)),
        *(send(Ack()), Await("samples", 3), target.barrier),
    ]
