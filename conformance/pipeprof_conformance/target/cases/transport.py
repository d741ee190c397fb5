"""How commands arrive: in batches, in pieces, in bursts, unknown or malformed."""

from pipeprof_conformance.model.thresholds import BURST
from pipeprof_conformance.target.capabilities import TargetCapabilities
from pipeprof_conformance.target.steps import (
    Ack,
    Activate,
    Await,
    Deactivate,
    PerJob,
    Raw,
    Request,
    Select,
    Send,
    Step,
    encoded,
    send,
)

from .registry import case


def _selection(target: TargetCapabilities, number: int) -> Select:
    """A selection whose period depends on `number`, so that its echo can be told from the others."""
    return Select(target.period + number, target.uids[:2])


@case("T-READ-BATCH", harmless=True)
def batch(target: TargetCapabilities) -> list[Step]:
    """Send five commands in one write: each must be obeyed, in order."""
    return [send(Ack()), target.barrier, send(*(_selection(target, number) for number in range(5)))]


@case("T-READ-BATCH", harmless=True)
def batches_that_repeat_or_undo(target: TargetCapabilities) -> list[Step]:
    """Send a command twice in one write, or with its opposite: neither must stand for the other."""
    selection = _selection(target, 0)
    batches = [send(Request(), Request()), send(selection, selection), send(selection, Select(0))]
    if target.has_timeline:
        batches += [send(Activate()), send(Deactivate(), Activate())]
    usable = target.without([send(Ack()), *batches], target.violated)
    return [step for each in usable for step in (each, target.barrier)]


@case("T-READ-BATCH", harmless=True)
def idle_gatord(target: TargetCapabilities) -> list[Step]:
    """Send what an idle gatord sends, right behind the ack."""
    return [send(Ack(), Deactivate(), Select(), PerJob()), target.barrier]


@case("T-READ-BATCH", "timeline", harmless=True)
def capturing_gatord(target: TargetCapabilities) -> list[Step]:
    """Send what gatord sends during a capture, right behind the ack."""
    return [send(Ack(), Activate(), Select()), send(Select(1000, target.uids)), Await("samples")]


@case("T-READ-SPLIT")
def split_commands(target: TargetCapabilities) -> list[Step]:
    """Split commands in the header, behind it, in the body, at every byte, and over a second."""
    ways = [((3,), 40), ((8,), 40), ((10,), 40), (tuple(range(1, 16)), 5), ((5,), 1100)]
    splits = [Send((_selection(target, n),), *way) for n, way in enumerate(ways, 1)]
    return [send(Ack()), send(_selection(target, 0)), *splits]


@case("T-READ-SPLIT")
def split_batches(target: TargetCapabilities) -> list[Step]:
    """End a write inside the command behind a whole one: the piece must be kept for the next."""
    steps: list[Step] = [send(Ack()), target.barrier]
    for number, into_second in enumerate((3, 8, 11)):
        first, second = Select(target.period + 10 + number), _selection(target, number)
        cut = len(encoded(first, "little")) + into_second
        steps.append(Send((first, second, Select(0)), (cut,)))
    return steps


@case("T-READ-UNKNOWN")
def unknown_packets(target: TargetCapabilities) -> list[Step]:
    """Send unknown ids and families, with and without a body: each must be skipped."""
    unknown = (Raw(0, 99), Raw(0, 1023, 13), Raw(42, 1, 6000))
    return [send(Ack()), target.barrier, *target.one_by_one(*unknown)]


@case("T-READ-MALFORMED")
def malformed_commands(target: TargetCapabilities) -> list[Step]:
    """Send each command with a body of the wrong size: the target must go on serving."""
    sizes = [(4, 2), (4, 5), (5, 3), (5, 9), (3, 4), (1, 4), (6, 1), (7, 4)]
    malformed = [Raw(0, id_, length) for id_, length in sizes if id_ < 6 or target.has_timeline]
    return [send(Ack()), target.barrier, *target.one_by_one(*malformed)]


@case("T-READ-BURST T-SURVIVE")
def burst(target: TargetCapabilities) -> list[Step]:
    """Send 200 commands in one write, several times: every one must be answered."""
    selections = [Select(target.period + number) for number in range(BURST)]
    return [send(Ack()), target.barrier, *[send(*selections)] * target.race_tries]
