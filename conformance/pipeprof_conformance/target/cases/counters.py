"""Selection and capture."""

from pipeprof_conformance.target.capabilities import TargetCapabilities
from pipeprof_conformance.target.steps import (
    Ack,
    Await,
    PerJob,
    Select,
    Step,
    Tell,
    Wait,
    send,
)
from pipeprof_ref.wire import CounterClass

from .registry import case

_LONG_PERIOD = 4_000_000


@case("T-SEL-FILTER", "counters", harmless=True)
def unknown_uids(target: TargetCapabilities) -> list[Step]:
    """Mix in a uid that the target lacks, out of order: only its own must be echoed."""
    choices = (
        (target.unknown_uid, *reversed(target.uids)),
        target.uids[-1:],
        (target.unknown_uid,),
    )
    return [send(Ack()), *(send(Select(target.period, uids)) for uids in choices)]


@case(
    "T-CAP-LAYOUT T-CAP-COMPLETE T-CAP-RATE T-CAP-ORDER T-CAP-CLOCK T-FRAME-KNOWN T-META-TABLE",
    "counters",
    harmless=True,
)
def steady_capture(target: TargetCapabilities) -> list[Step]:
    """Select everything: all of it must be sampled, at the period, by a monotonic clock."""
    period = max(target.period, 50_000)
    return [
        send(Ack()),
        send(Select(period, target.uids)),
        Await("samples"),
        Wait(17 * period // 1000),
        Await("samples"),
    ]


@case("T-CAP-SELECTED T-SEL-STOP T-CAP-COMPLETE", "counters", harmless=True)
def reselection(target: TargetCapabilities) -> list[Step]:
    """Narrow the selection, stop in each way, and select again: sampling must follow."""
    period, uids = target.period, target.uids
    steps: list[Step] = [send(Ack())]
    for selection in (target.everything, Select(period, uids[:1]), Select(period, uids[-1:])):
        steps += [send(selection), Await("samples", 4)]
    pause = Wait(6 * period // 1000)
    for stop in (Select(0, uids), Select(period), Select()):
        steps += [send(stop), pause, send(target.everything), Await("samples", 2)]
    return steps


@case("T-CAP-TIME", "counters", harmless=True)
def pause_in_capture(target: TargetCapabilities) -> list[Step]:
    """Stop capture for a while, and start it again: the timestamps must show the pause."""
    rounds = max(200_000 // target.period, 5)
    capture: list[Step] = [send(target.everything), Await("samples", rounds)]
    pause = Wait(3 * rounds * target.period // 1000)
    return [send(Ack()), *capture, send(Select(0)), pause, *capture]


@case("T-SEL-DISTINCT", "counters", harmless=True)
def repeated_uid(target: TargetCapabilities) -> list[Step]:
    """Select a uid twice, side by side and apart: it must be echoed and sampled once."""
    steps: list[Step] = [send(Ack())]
    for uids in (target.uids[:1] * 2, (target.uids[-1], *target.uids[:1] * 2, *target.uids)):
        steps += [send(Select(target.period, uids)), Await("samples", 3)]
    return steps


@case("T-SEL-PROMPT T-SURVIVE", "counters")
def long_period(target: TargetCapabilities) -> list[Step]:
    """Stop a long period, and then shorten one: neither must wait for the period to end."""
    long: list[Step] = [
        send(Select(max(_LONG_PERIOD, 2 * target.period), target.uids)),
        Wait(200, scaled=True),
    ]
    return [
        send(Ack()),
        send(target.everything),
        Await("samples"),
        *long,
        send(Select(0)),
        target.barrier,
        *long,
        send(target.everything),
        Await("samples", 2),
    ]


@case("T-SEL-PER-JOB", harmless=True)
def per_job_selection(target: TargetCapabilities) -> list[Step]:
    """Send per-job selections: the target must go on serving."""
    return [send(Ack()), target.barrier, *target.one_by_one(PerJob(), PerJob(7, target.uids[:2]))]


def _sampled(target: TargetCapabilities) -> list[Step]:
    """Wait for samples that were surely read after all earlier actions."""
    return [target.barrier, Await("samples", 3)]


@case("T-CAP-DELTA", "counters", "adapter")
def deltas(target: TargetCapabilities) -> list[Step]:
    """Count before, during and between selections: the deltas must add up to it all."""
    uids = target.of_class(CounterClass.DELTA)
    select = send(Select(target.period, uids))

    def add(amount: int) -> list[Step]:
        return [Tell(f"add {uid} {amount + index}", "try") for index, uid in enumerate(uids)]

    return [
        *(send(Ack()), *add(5), select, Await("samples"), *add(70_000), *_sampled(target)),
        *(send(Select(0)), *add(11), select, *_sampled(target)),
    ]


@case("T-CAP-DELTA", "counters", "adapter")
def inferences_counted(target: TargetCapabilities) -> list[Step]:
    """Run inferences: `Inferences run`, where there is such a counter, must add up to them."""
    select = send(Select(target.period, target.of_class(CounterClass.DELTA)))
    runs = (Tell("infer 2"), select, Await("samples"), Tell("infer 7"))
    return [send(Ack()), Tell("load 2"), *runs, *_sampled(target)]


@case("T-CAP-ABSOLUTE", "counters", "adapter")
def absolute_values(target: TargetCapabilities) -> list[Step]:
    """Set and raise absolute counters: every sample must be the current value."""
    uids = target.of_class(CounterClass.ABSOLUTE)
    steps: list[Step] = [send(Ack()), send(Select(target.period, uids))]
    for verb, amount in (("set", 4_000_000_000), ("set", 17), ("add", 3)):
        steps += [*(Tell(f"{verb} {uid} {amount}", "try") for uid in uids), *_sampled(target)]
    return steps
