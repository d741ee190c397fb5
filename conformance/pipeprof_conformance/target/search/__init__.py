"""The search on a target."""

from collections.abc import Iterator
from fnmatch import fnmatchcase

from msgspec.structs import replace

from pipeprof_conformance.harness.performer import Bench
from pipeprof_conformance.harness.run import Run
from pipeprof_conformance.harness.search import Search
from pipeprof_conformance.target.capabilities import TargetCapabilities
from pipeprof_conformance.target.steps import (
    Ack,
    Await,
    Command,
    Select,
    Send,
    Step,
    Tell,
    Wait,
    relied_on,
    send,
)

from .machine import TargetMachine

_WITHIN_REACH = (
    "T-FRAME-*", "T-READ-SPLIT", "T-READ-BATCH", "T-READ-UNKNOWN", "T-READ-MALFORMED", "T-ACK-*",
    "T-DIR-STABLE", "T-DIR-REQUEST", "T-SEL-*", "T-CAP-*", "T-TL-*",
)  # fmt: skip
"""The requirements that a sequence of ordinary steps can bear on."""

_GROUND = {"T-FRAME-WHOLE", "T-ACK-DIRECTORY"}
"""Without these, no script gets anywhere."""


def search_target(
    bench: Bench[Step], target: TargetCapabilities, run: Run, examples: int, shrink_seconds: float
) -> None:
    is_needed = any(fnmatchcase(id_, pattern) for id_ in run.selected for pattern in _WITHIN_REACH)
    if is_needed and target.has_directory and not _GROUND & run.violated:
        driven = bench.subject.setting.driven
        search = Search(bench, lambda: TargetMachine(target, driven=driven), simpler, avoiding)
        search.explore(run, examples, shrink_seconds)


def avoiding(step: Step, violated: set[str]) -> Step | None:
    """So that one crash or stall doesn't use up the search."""
    match step:
        case Send():
            commands = [
                _distinct(each) if "T-SEL-DISTINCT" in violated else each for each in step.commands
            ]
            commands = [each for each in commands if not relied_on([send(each)]) & violated]
            if "T-READ-BATCH" in violated:
                commands = [Ack()] if Ack() in commands else commands[:1]
            cuts = () if "T-READ-SPLIT" in violated else step.cuts
            return replace(step, commands=tuple(commands), cuts=cuts) if commands else None
        case Await("samples"):
            return None if "T-CAP-COMPLETE" in violated else step
        case Tell(line):
            verb = line.partition(" ")[0]
            stalls = {
                "unload": {"T-TL-UNLOAD"},
                "infer": {"T-TL-COMPLETE"},
                "load": {"T-TL-STRUCTURE"},
            }
            is_avoided = stalls.get(verb, set()) & violated
            # With no network, there is nothing to run or unload.
            needs_network = verb in ("infer", "unload") and "T-TL-STRUCTURE" in violated
            return None if is_avoided or needs_network else step
    return None if relied_on([step]) & violated else step


def _distinct(command: Command) -> Command:
    if isinstance(command, Select):
        return Select(command.period, tuple(dict.fromkeys(command.uids)))
    return command


def simpler(step: Step) -> Iterator[Step]:
    match step:
        case Send(commands, cuts):
            if cuts:
                yield Send(commands)
            for index, command in enumerate(commands):
                before, after = commands[:index], commands[index + 1 :]
                if len(commands) > 1:
                    yield replace(step, commands=before + after)
                if isinstance(command, Select):
                    for uids in _fewer(command.uids):
                        yield replace(
                            step, commands=(*before, Select(command.period, uids), *after)
                        )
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
