"""Applications that run their inferences back to back."""

from pipeprof_conformance.target.capabilities import TargetCapabilities
from pipeprof_conformance.target.steps import (
    Ack,
    Activate,
    Await,
    Deactivate,
    Step,
    Tell,
    Wait,
    send,
)

from .registry import case


@case("T-TL-BUSY T-SURVIVE", "timeline", "busy application")
def busy_timeline(target: TargetCapabilities) -> list[Step]:
    """Do nothing but turn the timeline on: the application must live on, and lose none of it."""
    # The samples show a busy application even if it dies at once, and how many inferences are due.
    counting: list[Step] = [send(target.inference_counter), Await("samples", 3)]
    off: list[Step] = [send(Ack()), send(Deactivate()), target.barrier]
    return [*off, *counting, send(Activate()), target.barrier, Wait(1200)]


@case("T-TL-BUSY T-SURVIVE", "timeline", "adapter")
def unpaced_inferences(target: TargetCapabilities) -> list[Step]:
    """Run inferences with no pause between them: the application must live on, and lose none."""
    on: list[Step] = [send(Ack()), send(Deactivate()), target.barrier, send(Activate())]
    return [*on, target.barrier, Tell("load 8"), Tell(f"rush {50 * target.race_tries}", "try")]
