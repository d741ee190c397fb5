"""The search on a target: when generated scripts are run, and how their steps are shrunk."""

from collections.abc import Iterator
from fnmatch import fnmatchcase

from msgspec.structs import replace

from pipeprof_conformance.harness.run import Run
from pipeprof_conformance.harness.search import Search
from pipeprof_conformance.target.capabilities import TargetCapabilities
from pipeprof_conformance.target.steps import (
    Await,
    Select,
    Send,
    Step,
    Tell,
    Wait,
)

from .machine import TargetMachine

_WITHIN_REACH = (
    "T-FRAME-*", "T-READ-SPLIT", "T-READ-BATCH", "T-READ-UNKNOWN", "T-READ-MALFORMED", "T-ACK-*",
    "T-DIR-STABLE", "T-DIR-REQUEST", "T-SEL-*", "T-CAP-*", "T-TL-*",
)  # fmt: skip
"""The requirements that a sequence of ordinary steps can bear on."""

_ESSENTIAL = {"T-FRAME-WHOLE", "T-ACK-DIRECTORY"}
"""If one of these requirements is violated, no generated script can show anything."""


def search_for(run: Run[Step]) -> Search[Step] | None:
    """The search for this run's target, or None if it can test no selected requirement."""
    target = run.probed
    assert isinstance(target, TargetCapabilities)
    is_needed = any(fnmatchcase(id_, pattern) for id_ in run.selected for pattern in _WITHIN_REACH)
    if is_needed and target.has_directory and not _ESSENTIAL & run.policy.violated:
        return Search(lambda: TargetMachine(target, driven=target.setting.driven), simpler)
    return None


def simpler(step: Step) -> Iterator[Step]:
    """The simpler steps that the shrinker may put in a step's place."""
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
        case Tell(line) if line.startswith(("load", "infer", "add", "set")):
            *words, number = line.split()
            for smaller in range(1, min(int(number), 3)):
                yield replace(step, line=" ".join([*words, str(smaller)]))
        case Await(count=count) if count > 1:
            yield replace(step, count=count - 1)
        case Wait(ms) if ms > 20:
            yield replace(step, ms=ms // 2)


def _fewer(uids: tuple[int, ...]) -> list[tuple[int, ...]]:
    half = len(uids) // 2
    return [uids[:half], uids[half:]] if len(uids) > 1 else [()] * len(uids)
