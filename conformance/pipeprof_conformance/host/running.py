"""Runs the scripted cases on a host, without the stimuli that it is known to trip over."""

from dataclasses import dataclass, field

from msgspec.structs import replace

from pipeprof_conformance.harness.link import StartError
from pipeprof_conformance.harness.performer import Bench, Script
from pipeprof_conformance.harness.run import Run

from .cases.catalogue import HOST_CASES, HostCase
from .judge import HostTrace
from .steps import (
    CLOSE,
    REPEAT,
    SendBulk,
    SendDirectory,
    SendMessages,
    SendMetadata,
    SendSamples,
    SendUnknown,
    SplitWrites,
    Step,
    Wait,
)


@dataclass
class HostCapabilities:
    """What the basic cases showed. A fault in plain use must not be blamed on a harder one."""

    broken: set[str] = field(default_factory=set)
    """The requirements under which the host failed even a target that did nothing unusual."""

    def avoiding(self, step: Step, violated: set[str]) -> Step | None:
        """The step without the stimuli whose requirements are violated, if anything is left."""
        match step:
            case SendMetadata():
                if "H-BYTE-ORDER" in violated:
                    step = replace(step, byte_order="little")
                if "H-META-REPEAT" in violated:
                    step = replace(step, copies=1)
                if "H-TIMELINE" in violated:
                    size = 0 if "H-TIMELINE" in self.broken else step.thread_id_size and 4
                    step = replace(step, thread_id_size=4 if size else 0, is_short=False)
                return step
            case SendDirectory(directory):
                has_parts = directory.devices or directory.counter_sets
                is_simple = not has_parts and 0 < len(directory.by_uid()) == len(directory.counters)
                is_avoided = "H-DIRECTORY" in (self.broken if is_simple else violated)
            case SendSamples():
                is_avoided = "H-CAPTURE" in violated
            case SendMessages() | SendBulk():
                is_avoided = "H-TIMELINE" in self.broken
            case SplitWrites():
                is_avoided = "H-READ-SPLIT" in violated
            case SendUnknown():
                is_avoided = "H-READ-UNKNOWN" in violated
            case _:
                is_avoided = step == REPEAT and "H-META-REPEAT" in violated
        return None if is_avoided else step

    def obstacle(self, steps: tuple[Step, ...]) -> str | None:
        """A broken requirement without which these steps show nothing."""
        needed = {
            "H-ACK",
            "H-DRAIN",
            *("H-TIMELINE" for step in steps if isinstance(step, SendBulk)),
        }
        return min(needed & self.broken, default=None)

    def steps_of(self, case: HostCase, violated: set[str]) -> tuple[Step, ...]:
        steps = case.steps
        if "H-SURVIVE" in self.broken:  # No target may leave.
            steps = (*steps[: steps.index(CLOSE)], Wait(100))
        usable = (self.avoiding(step, violated) for step in steps)
        return tuple(step for step in usable if step is not None)


def run_host_cases(bench: Bench[Step], run: Run) -> HostCapabilities:
    host = HostCapabilities()
    wanted = [case for case in HOST_CASES if case.is_basic or run.selected.intersection(case.aims)]
    for number, case in enumerate(wanted, 1):
        if run.violated.issuperset(case.aims) and not case.is_basic:
            continue
        if obstacle := host.obstacle(case.steps):
            run.give_up(case.aims, f"its case relies on {obstacle}, which is violated")
            continue
        run.announce(f"case {number} of {len(wanted)}: {case.name}")
        script = Script(case.name, case.aims, host.steps_of(case, run.violated))
        try:
            attempt = bench.confirmed(script, known=run.violated)
        except StartError:
            for left in wanted[number - 1 :] if run.cases else ():
                run.give_up(left.aims, "the host couldn't be reached any more")
            raise
        run.cases += 1
        run.add(attempt)
        failure = HostTrace(attempt.transcript).failure if case.is_basic else None
        is_plain = failure and (case is HOST_CASES[0] or failure.requirement == "H-TIMELINE")
        if failure and is_plain and failure.requirement in attempt.judgement.violated:
            host.broken.add(failure.requirement)
    return host
