"""The probes: the first cases, which learn the target's capabilities."""

from pipeprof_conformance.target.capabilities import TargetCapabilities
from pipeprof_conformance.target.steps import (
    Ack,
    Activate,
    Await,
    Select,
    Step,
    Wait,
    send,
)

from .registry import case


@case(
    """T-DIALECT T-FRAME-WHOLE T-FRAME-KNOWN T-FRAME-RESERVED T-FRAME-MAX-LENGTH
    T-FRAME-LARGE T-FRAME-LIMIT T-META-ENTRIES T-DIR-RUNTIME
    T-META-FIRST T-META-MAGIC T-META-VERSION T-META-LAYOUT T-META-TABLE T-META-PID T-ACK-DIRECTORY
    T-DIR-LAYOUT T-DIR-STRINGS T-DIR-UID-UNIQUE T-DIR-NAME-UNIQUE T-DIR-REFERENCES T-DIR-CORES
    T-DIR-VALUES""",
    harmless=True,
    probe=True,
)
def handshake(target: TargetCapabilities) -> list[Step]:
    """Acknowledge the metadata: the counter directory must follow."""
    return [send(Ack()), Wait(300, scaled=True)]  # A second connection gets time to show.


@case("T-SEL-ECHO T-SEL-PERIOD", harmless=True, probe=True)
def periods(target: TargetCapabilities) -> list[Step]:
    """Ask for periods around any likely floor: each must be echoed, or raised to one floor."""
    one = target.uids[:1]
    asked = [Select(period, one) for period in (1000, 9999, 10_000, 33_333)]
    return [send(Ack()), *map(send, asked), send(Select(0, one)), send(Select()), send(Select(0))]


@case("", "own workload", harmless=True, probe=True)
def pace(target: TargetCapabilities) -> list[Step]:
    """Count the application's inferences with the timeline off, to see whether it is busy."""
    rounds = max(240_000 // target.period, 2)
    return [send(Ack()), send(target.inference_counter), Await("samples", rounds)]


@case("", "own workload", "timeline", probe=True)
def size(target: TargetCapabilities) -> list[Step]:
    """Turn the timeline on for a moment, to see whether the application's networks are large."""
    return [send(Ack()), target.barrier, Wait(50), send(Activate()), Wait(200, scaled=True)]
