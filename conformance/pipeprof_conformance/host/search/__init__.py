"""The search on a host."""

from collections.abc import Iterator
from dataclasses import replace as with_fields

from msgspec.structs import replace

from pipeprof_conformance.harness.run import Run
from pipeprof_conformance.harness.search import Search
from pipeprof_conformance.harness.shrinking import Magnitude, Simplifications
from pipeprof_conformance.host.capabilities import HostCapabilities
from pipeprof_conformance.host.steps import (
    KeepSilent,
    SendBulk,
    SendDirectory,
    SendMany,
    SendMessages,
    SendMetadata,
    SendSamples,
    SendUnknown,
    SplitWrites,
    Step,
)
from pipeprof_ref import wire

from .machine import HostMachine
from .plan import ONLY_SHOWN_BY, plan

_ESSENTIAL = {"H-ACK", "H-DRAIN", "H-SURVIVE"}
"""If the host breaks one of these with a plain target, no generated script would get far."""


def search_for(run: Run[Step]) -> Search[Step] | None:
    """The search for this run's host, or None if it could show nothing."""
    host = run.capabilities
    assert isinstance(host, HostCapabilities)
    if not _ESSENTIAL & host.fails_plain_use:
        return Search(
            HostMachine,
            plan,
            Simplifications(_simpler, _magnitude),
            ONLY_SHOWN_BY,
            moves_per_script=15,
        )
    return None


def _magnitude(step: Step) -> Magnitude | None:
    match step:
        case KeepSilent(ms):
            return Magnitude(ms, "a silence of {:,} ms", KeepSilent, precision=0.1)
        case SplitWrites(cuts, gap_ms) if cuts:
            return Magnitude(gap_ms, "a pause of {:,} ms", lambda ms: SplitWrites(cuts, ms), 0.1)
        case SendMany(what, count):
            return Magnitude(count, "{:,} " + what, lambda n: replace(step, count=n))
        case SendBulk(kib):
            return Magnitude(kib, "{:,} KiB", lambda n: replace(step, kib=n))
        case SendUnknown(length=length) | SendDirectory(length=length):
            return Magnitude(length, "a body of {:,} bytes", lambda n: replace(step, length=n))
    return None


def _simpler(step: Step) -> Iterator[Step]:
    match step:
        case SendMetadata():
            plain = SendMetadata(max_body_length=step.max_body_length)
            for name in ("byte_order", "thread_id_size", "is_short", "copies"):
                if getattr(step, name) != getattr(plain, name):
                    yield replace(step, **{name: getattr(plain, name)})
        case SendDirectory(directory):
            if step.is_scattered:
                yield replace(step, is_scattered=False)
            yield from (replace(step, directory=each) for each in _smaller(directory))
        case SendSamples(values) if len(values) > 1:
            yield from (replace(step, values=(value,)) for value in values)
        case SendMessages(labels, events):
            if step.links_first or step.has_further:
                yield SendMessages(labels, events)
            if len(labels) + len(events) > 1:
                yield from (replace(step, labels=(each,), events=()) for each in labels)
                yield from (replace(step, labels=(), events=(each,)) for each in events)
        case SplitWrites(cuts) if len(cuts) > 1:
            yield from (SplitWrites((cut,)) for cut in cuts)


def _smaller(directory: wire.CounterDirectory) -> Iterator[wire.CounterDirectory]:
    """Smaller valid directories: each counter alone, and then without unused devices and sets."""
    counters = directory.counters
    for counter in counters[:8] if len(counters) > 1 or len(directory.categories) > 1 else ():
        category = next(each for each in directory.categories if counter in each.counters)
        yield with_fields(directory, categories=(wire.Category(category.name, (counter,)),))
    used = with_fields(
        directory,
        devices=tuple(d for d in directory.devices if d.uid in {c.device_uid for c in counters}),
        counter_sets=tuple(
            s for s in directory.counter_sets if s.uid in {c.counter_set_uid for c in counters}
        ),
    )
    if used != directory:
        yield used
