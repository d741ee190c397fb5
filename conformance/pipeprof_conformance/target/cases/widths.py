"""Each field of each command, over its whole width.

The values are chosen so that a target which drops some of their bits is left with a valid value.
"""

from itertools import islice

from pipeprof_conformance.target.capabilities import TargetCapabilities
from pipeprof_conformance.target.steps import Ack, Await, PerJob, Raw, Select, Step, Wait, send
from pipeprof_ref.wire import PacketType

from .registry import case

_ALL_UIDS = range(1 << 16)
_LONGEST_BODY = 131_080


def lookalikes(command: PacketType, length: int = 0) -> list[Raw]:
    """The unknown types that differ from a command's in one bit of the family or the id."""
    types = (command ^ 1 << bit for bit in range(3, 16))
    return [Raw(each >> 10, each & 0x3FF, length) for each in types]


@case("T-READ-UNKNOWN")
def types_like_commands(target: TargetCapabilities) -> list[Step]:
    """Send types that are one bit away from a command's: none must be obeyed."""
    steps: list[Step] = [send(Ack()), send(Select(target.period))]
    for unknown in zip(
        lookalikes(PacketType.PERIODIC_COUNTER_SELECTION, 4),
        lookalikes(PacketType.REQUEST_COUNTER_DIRECTORY),
        lookalikes(PacketType.ACTIVATE_TIMELINE),
        strict=True,
    ):
        steps += [*map(send, unknown), target.barrier]
    # The types that only a target sends, and bodies that read as no packet if they aren't skipped.
    others = (Raw(0, 0), Raw(0, 2, 24), Raw(3, 0, 8), Raw(0, 9, 259, 0xFF), Raw(5, 4, 4100, 0xFF))
    return [*steps, *target.one_by_one(*others)]


@case("T-ACK-WAIT")
def types_like_the_ack(target: TargetCapabilities) -> list[Step]:
    """Before the ack, send types that are one bit away from it: the target must go on waiting."""
    unknown = [] if "T-READ-UNKNOWN" in target.violated else lookalikes(PacketType.CONNECTION_ACK)
    early = [step for each in unknown for step in (send(each), Wait(5))]
    return [*early, Wait(100, scaled=True), send(Ack()), target.barrier]


@case("T-READ-MALFORMED")
def reserved_bits_and_sizes(target: TargetCapabilities) -> list[Step]:
    """Send commands with reserved bits, or with bytes to spare: the target must go on serving."""
    reserved = (Raw(0, 3, reserved=0xFFFF), Raw(0, 4, 4, reserved=0x8001))
    sizes = (Raw(0, 4, 1, 0xFF), Raw(0, 5, 7, 0xFF), Raw(0, 3, 8, 0xFF), Raw(0, 1, 256, 0xFF))
    return [send(Ack()), send(Select(target.period)), *target.one_by_one(*reserved, *sizes)]


@case("T-SEL-PERIOD")
def wide_periods(target: TargetCapabilities) -> list[Step]:
    """Ask for periods in all 32 bits, with no uid to sample: each must be echoed exactly."""
    periods = (1, 2**16, 2**16 + 20_001, 2**24 + 20_001, 2**31, 2**31 + 20_001, 2**32 - 1)
    return [send(Ack()), send(Select(1000)), *(send(Select(period)) for period in periods)]


@case("T-SEL-FILTER", "counters")
def uids_like_counters(target: TargetCapabilities) -> list[Step]:
    """Select unknown uids next to a counter's, or one bit away: none must be echoed or sampled."""
    ends = (min(target.counters), max(target.counters))
    near = {uid ^ 1 << bit for uid in ends for bit in range(16)}
    near |= {(uid + step) % len(_ALL_UIDS) for uid in target.counters for step in (-1, 1)}
    unknown = tuple(sorted(near - target.counters.keys())[:1000])
    return [
        *(send(Ack()), send(Select(target.period, unknown)), Wait(4 * target.period // 1000)),
        *(send(Select(target.period, (*unknown, ends[1]))), Await("samples", 2)),
    ]


@case("T-SEL-FILTER T-SEL-ECHO", "counters")
def many_uids(target: TargetCapabilities) -> list[Step]:
    """Put known uids behind hundreds of unknown ones: they must still be echoed and sampled."""
    steps: list[Step] = [send(Ack())]
    for known, total in ((target.uids[:1], 256), (target.uids[-1:], 257), (target.uids, 2046)):
        unknown = (uid for uid in _ALL_UIDS if uid not in target.counters)
        uids = (*islice(unknown, total - len(known)), *known)
        steps += [send(Select(target.period, uids)), Await("samples")]
    return steps


@case("T-SEL-PER-JOB")
def wide_object_ids(target: TargetCapabilities) -> list[Step]:
    """Select for jobs with ids in all 64 bits: an answer, if one comes, must name the same job."""
    jobs = (2**32 + 5, 2**63 + 2**53 + 9, 2**64 - 1)
    selections = (PerJob(job, target.uids[:number]) for number, job in enumerate(jobs))
    return [send(Ack()), target.barrier, *target.one_by_one(*selections)]


@case("T-READ-LONG T-SURVIVE")
def long_bodies(target: TargetCapabilities) -> list[Step]:
    """Send bodies whose length needs more than 16 bits: each must be read to its end."""
    # Every uid, apart from the counters that a selection of everything leaves out.
    uids = (*(uid for uid in _ALL_UIDS if uid not in target.counters), *target.uids)
    long = (Raw(0, 99, 2**16 + 8, 0xFF), Raw(9, 0, _LONGEST_BODY, 0xFF), PerJob(3, uids))
    steps = [send(Ack()), target.barrier, *target.one_by_one(*long)]
    return [*steps, send(Select(target.period, uids)), Await("samples")]
