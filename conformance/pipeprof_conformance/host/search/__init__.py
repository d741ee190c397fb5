"""The search on a host."""

from collections.abc import Iterator
from dataclasses import dataclass
from dataclasses import replace as with_fields

from msgspec.structs import replace

from pipeprof_conformance.harness.performer import Attempt, Bench, Script
from pipeprof_conformance.harness.run import Run
from pipeprof_conformance.harness.search import Search
from pipeprof_conformance.host.judge import HostTrace
from pipeprof_conformance.host.running import HostCapabilities
from pipeprof_conformance.host.steps import (
    SendDirectory,
    SendMessages,
    SendMetadata,
    SendSamples,
    SendUnknown,
    SplitWrites,
    Step,
)
from pipeprof_ref import wire

from .machine import HostMachine

_OUT_OF_REACH = {"H-ACK-WAIT", "H-META-REJECT", "H-DRAIN", "H-CONCURRENT"}
"""The requirements that no generated script bears on."""

_HAZARDS = {"H-BYTE-ORDER", "H-READ-SPLIT", "H-READ-UNKNOWN", "H-META-REPEAT"}


@dataclass(frozen=True)
class _IsolatingBench(Bench[Step]):
    """A script mixes stimuli, so one is blamed only if the host copes without it."""

    inner: Bench[Step]

    def attempt(self, script: Script[Step]) -> Attempt[Step]:
        attempt = self.inner.attempt(script)
        failure = HostTrace(attempt.transcript).failure
        if failure and failure.requirement in _HAZARDS:
            usable = (
                HostCapabilities().avoiding(step, {failure.requirement}) for step in script.steps
            )
            steps = tuple(step for step in usable if step is not None)
            if steps != script.steps:
                without = self.attempt(Script(script.name, script.aims, steps))
                return without if HostTrace(without.transcript).failure else attempt
        return attempt


def search_host(
    bench: Bench[Step], host: HostCapabilities, run: Run, examples: int, shrink_seconds: float
) -> None:
    if run.selected - _OUT_OF_REACH and not host.broken & {"H-ACK", "H-DRAIN", "H-SURVIVE"}:
        isolating = _IsolatingBench(bench.subject, bench.performer, bench)
        search = Search(isolating, HostMachine, simpler, host.avoiding, rules_per_script=10)
        search.explore(run, examples, shrink_seconds)


def simpler(step: Step) -> Iterator[Step]:
    match step:
        case SendMetadata():
            plain = SendMetadata(max_body_length=step.max_body_length)
            for name in ("byte_order", "thread_id_size", "is_short", "copies"):
                if getattr(step, name) != getattr(plain, name):
                    yield replace(step, **{name: getattr(plain, name)})
        case SendDirectory(directory):
            yield from map(SendDirectory, _smaller(directory))
        case SendSamples(values) if len(values) > 1:
            yield from (SendSamples((value,)) for value in values)
        case SendMessages(labels, events) if len(labels) + len(events) > 1:
            yield from (SendMessages(labels=(label,)) for label in labels)
            yield from (SendMessages(events=(event,)) for event in events)
        case SplitWrites(cuts) if len(cuts) > 1:
            yield from (SplitWrites((cut,)) for cut in cuts)
        case SendUnknown(length=length) if length:
            yield replace(step, length=0)


def _smaller(directory: wire.CounterDirectory) -> Iterator[wire.CounterDirectory]:
    """Directories that are still valid: each counter alone, and then less of what is left."""
    counters = directory.counters
    for counter in counters if len(counters) > 1 or len(directory.categories) > 1 else ():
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
