"""Counters' exact values, and the periods at which they are sampled."""

from pipeprof_conformance.target.capabilities import TargetCapabilities
from pipeprof_conformance.target.steps import Ack, Await, Request, Select, Step, Tell, Wait, send
from pipeprof_ref.wire import CounterClass

from .registry import case

_U32 = 1 << 32


def counted_uids(target: TargetCapabilities) -> tuple[int, ...]:
    """The counters whose values are put to the test."""
    return tuple(sorted(uid for each in CounterClass for uid in target.of_class(each)))


def tell_each(verb: str, uids: tuple[int, ...], amount: int) -> list[Step]:
    """Add or set about this amount. No two counters get the same, so that a mix-up shows."""
    return [
        Tell(f"{verb} {uid} {(amount + 514 * index) % _U32}", "try")
        for index, uid in enumerate(uids)
    ]


def sampled(target: TargetCapabilities) -> list[Step]:
    """Wait for samples that were surely read after all earlier actions, without selecting again."""
    return [target.passive_barrier, Await("samples", 3)]


@case("T-CAP-DELTA T-CAP-ABSOLUTE", "counters", "adapter")
def wide_values(target: TargetCapabilities) -> list[Step]:
    """Count in all 32 bits, and past them: each sample must be exact, the first one too."""
    uids = counted_uids(target)
    select = send(Select(target.period, uids))
    steps = [send(Ack()), *tell_each("set", uids, 0x8765_4321), select, *sampled(target)]
    for amount in (1, 0x0100_0001, 0xFEDC_BA99, 0x7FFF_FFFF):
        steps += [*tell_each("add", uids, amount), *sampled(target)]
    absolute = target.of_class(CounterClass.ABSOLUTE)
    for value in (_U32 - 1, 0):
        steps += [*tell_each("set", absolute, value), *sampled(target)]
    wrapping = [*tell_each("add", uids, 0xC000_0003), *tell_each("add", uids, 0x9000_0005)]
    return [*steps, send(Select(0)), target.barrier, *wrapping, select, *sampled(target)]


@case("T-CAP-DELTA T-CAP-ABSOLUTE T-CAP-SELECTED T-CAP-COMPLETE", "counters", "adapter")
def partial_selections(target: TargetCapabilities) -> list[Step]:
    """Select some counters at a time while all count: each must keep its own value."""
    uids = counted_uids(target)
    steps = [send(Ack()), *tell_each("set", uids, 1001)]
    for number, some in enumerate((uids[-1:], uids[1::2], uids[::2], uids[:1], uids[::-1]), 1):
        steps += [send(Select(target.period, some)), *sampled(target)]
        steps += [*tell_each("add", uids, 100_003 * number), *sampled(target)]
    return steps


@case("T-CAP-DELTA T-CAP-ABSOLUTE", "counters", "adapter")
def counting_while_sampled(target: TargetCapabilities) -> list[Step]:
    """Count without a pause over many rounds, and across selections: nothing must be lost."""
    uids = counted_uids(target)
    steps = [send(Ack()), *tell_each("set", uids, 0)]
    # Each selection comes with counts waiting: the same again, then with another period.
    for period in (target.period, target.period, target.period + 5000):
        steps.append(send(Select(period, uids)))
        for amount in range(1, 2 + 60 // len(uids or (0,))):
            steps += [Wait(2), *tell_each("add", uids, amount)]
    return [*steps, *sampled(target)]


@case("T-CAP-DELTA T-CAP-COMPLETE T-SURVIVE", "counters", "adapter")
def networks_come_and_go(target: TargetCapabilities) -> list[Step]:
    """Load and unload before and during capture: counts must stay true, and sampling go on."""
    work = [Tell(line, "try") for line in ("load 1", "infer 3", "load 2", "infer 2", "unload")]
    select = send(target.everything)
    return [send(Ack()), *work, select, *sampled(target), *work, *sampled(target)]


@case("T-CAP-RATE T-CAP-ORDER", "counters", harmless=True)
def shorter_period(target: TargetCapabilities) -> list[Step]:
    """Change nothing but the period: the new one must be kept to."""
    period = max(target.period, 50_000)
    before: list[Step] = []
    if period < 500_000:  # Cutting a long period short is another requirement's business.
        before = [send(Select(period * 5 // 2, target.uids)), Await("samples")]
    return [send(Ack()), *before, send(Select(period, target.uids)), Wait(18 * period // 1000)]


def _wake_repeatedly(target: TargetCapabilities, times: int, ms: int) -> list[Step]:
    """Wake the target `times` times, `ms` apart, with commands and with work."""
    request = [] if "T-DIR-REQUEST" in target.violated else [send(Request())]
    load = [Tell("load 1", "try")] * target.setting.driven
    # A slow adapter mustn't space the commands out, so its answers aren't awaited.
    infer = [Tell("infer 10", "go_on")] * target.setting.driven
    once: list[Step] = [*request, *infer, Wait(ms)]
    return [Await("samples", 3), *load, *once * times, Await("samples", 2)]


@case("T-CAP-RATE", "counters")
def period_of_a_busy_target(target: TargetCapabilities) -> list[Step]:
    """Wake the target several times in each period: that must neither bring a round nor put one off."""
    period = max(target.period, 50_000)
    select = send(Select(period, target.uids))
    return [send(Ack()), select, *_wake_repeatedly(target, 45, period // 3000)]


@case("T-CAP-COMPLETE T-CAP-RATE", "counters")
def period_below_the_floor(target: TargetCapabilities) -> list[Step]:
    """Ask for 1 us: rounds must come, and no faster than was echoed, whatever wakes the target."""
    return [
        send(Ack()),
        send(Select(1, target.uids)),
        *_wake_repeatedly(target, 20, 0),
        Wait(max(750, 2 * target.floor // 1000)),
        send(Select(0)),
    ]


def _lengthened(target: TargetCapabilities, period: int, ms: int) -> list[Step]:
    """Go from a short period to a long period, which looks short to a target that truncates it."""
    long = send(Select(period, target.uids))
    return [send(Ack()), send(target.everything), Await("samples"), long, Wait(ms)]


@case("T-CAP-RATE T-CAP-COMPLETE", "counters")
def period_above_a_second(target: TargetCapabilities) -> list[Step]:
    """Select 2.15 s, which is negative in 32 bits of nanoseconds: rounds must come, and not early."""
    return [*_lengthened(target, 2_150_000, 1200), Await("samples")]


@case("T-CAP-RATE T-SEL-PERIOD", "counters")
def period_with_bit_31(target: TargetCapabilities) -> list[Step]:
    """Select 36 minutes, which is 20 ms in 16, 24 or 31 bits, and in 32 bits of nanoseconds."""
    period = 2**31 + 20_000
    if "T-SEL-PROMPT" in target.violated and (target.setting.remote or not target.setting.watched):
        return [send(Ack()), send(Select(period))]  # It would sleep on, and we can't kill it.
    # Long enough for three rounds of a second, or of its shortest period if that is longer.
    return _lengthened(target, period, max(3300, 33 * target.period // 10_000))
