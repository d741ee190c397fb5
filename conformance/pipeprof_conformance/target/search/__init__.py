"""The search on a target: when generated scripts are run, and how their steps are shrunk."""

from collections.abc import Iterator
from functools import partial

from msgspec.structs import replace

from pipeprof_conformance.harness.run import Run
from pipeprof_conformance.harness.search import Search
from pipeprof_conformance.harness.shrinking import Magnitude, Simplifications
from pipeprof_conformance.target.capabilities import TargetCapabilities
from pipeprof_conformance.target.steps import (
    Await,
    KeepSilent,
    Raw,
    Select,
    Send,
    Step,
    Tell,
    Wait,
    send,
)

from .machine import TargetMachine
from .plan import ONLY_SHOWN_BY, plan

_ESSENTIAL = {"T-FRAME-WHOLE", "T-ACK-DIRECTORY"}
"""If one of these requirements is violated, no generated script can show anything."""

_AMOUNTS = {
    "load": "{:,} layers",
    "infer": "{:,} inferences",
    "rush": "{:,} inferences",
    "spend": "executions of {:,} ms",
    "add": "a count of {:,}",
    "set": "a value of {:,}",
}
"""By an adapter line's verb, what its last number means."""


def search_for(run: Run[Step]) -> Search[Step] | None:
    """The search for this run's target, or None if it could show nothing."""
    target = run.probed
    assert isinstance(target, TargetCapabilities)
    if target.has_directory and not _ESSENTIAL & run.policy.violated:
        return Search(partial(TargetMachine, target), plan, SIMPLIFICATIONS, ONLY_SHOWN_BY)
    return None


def _simpler(step: Step) -> Iterator[Step]:
    match step:
        case Send(commands, cuts):
            if cuts:
                yield Send(commands)
            for index, command in enumerate(commands):
                before, after = commands[:index], commands[index + 1 :]
                if len(commands) > 1:
                    yield replace(step, commands=before + after)
                if isinstance(command, Select):
                    for fewer in (Select(command.period, uids) for uids in _fewer(command.uids)):
                        yield replace(step, commands=(*before, fewer, *after))
            if len(cuts) > 1:
                yield from (replace(step, cuts=(cut,)) for cut in cuts)
        case Tell(line) if line.startswith("build"):
            yield replace(step, line="load 1")
        case Await(count=count) if count > 1:
            yield replace(step, count=count - 1)


def _fewer(uids: tuple[int, ...]) -> list[tuple[int, ...]]:
    half = len(uids) // 2
    return [uids[:half], uids[half:]] if len(uids) > 1 else [()] * len(uids)


def _magnitude(step: Step) -> Magnitude | None:
    match step:
        case KeepSilent(ms):
            return Magnitude(ms, "a silence of {:,} ms", KeepSilent, precision=0.1)
        case Wait(ms):
            return Magnitude(ms, "a wait of {:,} ms", Wait, precision=0.5)
        case Send((Raw(length=length) as raw,), ()) if not raw.is_known:
            return Magnitude(length, "a body of {:,} bytes", lambda n: send(replace(raw, length=n)))
        case Send(commands, ()) if len(commands) > 2:
            return Magnitude(len(commands), "{:,} commands", lambda n: Send(commands[:n]))
        case Tell(line) if words := _AMOUNTS.get(line.partition(" ")[0]):
            start, _, number = line.rpartition(" ")
            precision = 0.1 * (start == "spend")
            return Magnitude(
                int(number), words, lambda n: replace(step, line=f"{start} {n}"), precision
            )
    return None


SIMPLIFICATIONS = Simplifications(_simpler, _magnitude)
